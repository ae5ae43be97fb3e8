//! A grid that may have been made on the graphics device, and then is read back only if the CPU asks for it.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use glam::Vec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Dims, Grid, Window};

/// Each small read waits for the device, so after this many, one read of the whole is cheaper.
const MAX_SMALL_READS: usize = 64;

/// The copy on the device.
pub trait Remote: Any + Send + Sync {
    fn dims(&self) -> Dims;
    /// A device that cannot give its samples is lost, and says so itself. These are then 0.
    fn read(&self, window: Window) -> Grid;
    /// `Grid::sample` at each of these places, likewise.
    fn sample_each(&self, uvs: &[Vec2]) -> Vec<f32>;
}

struct Copies {
    dims: Dims,
    local: OnceLock<Arc<Grid>>,
    remote: Option<Box<dyn Remote>>,
    small_reads: AtomicUsize,
}

/// Clones share their copies. Dereferencing it reads it back, if that is needed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Arc<Grid>", into = "Arc<Grid>")]
pub struct SharedGrid(Arc<Copies>);

impl SharedGrid {
    pub fn of_remote(remote: impl Remote) -> Self {
        let dims = remote.dims();
        Self(Arc::new(Copies { dims, local: OnceLock::new(), remote: Some(Box::new(remote)), small_reads: 0.into() }))
    }

    pub fn dims(&self) -> Dims {
        self.0.dims
    }

    pub fn size_bytes(&self) -> usize {
        self.dims().samples() * size_of::<f32>()
    }

    /// Whether it was made on the device. That does not change, so a choice that goes by it is the same every time.
    pub fn is_remote(&self) -> bool {
        self.0.remote.is_some()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn remote<T: Remote>(&self) -> Option<&T> {
        (&**self.0.remote.as_ref()? as &dyn Any).downcast_ref()
    }

    /// Without a copy, if nothing else holds it.
    pub fn into_grid(self) -> Grid {
        let local = Arc::clone(&self);
        drop(self);
        Arc::unwrap_or_clone(local)
    }

    /// `Grid::sample`, which reads back no more than it must.
    pub fn sample(&self, uv: Vec2) -> f32 {
        let Copies { dims, local, remote, small_reads } = &*self.0;
        match remote.as_ref().filter(|_| local.get().is_none() && small_reads.fetch_add(1, Relaxed) < MAX_SMALL_READS) {
            Some(remote) => {
                let position = uv.clamp(Vec2::ZERO, Vec2::ONE) * dims.cells();
                let corner = position.min(dims.cells() - 1.0).floor();
                let window =
                    Window { first_column: corner.x as usize, first_row: corner.y as usize, dims: Dims::square(2) };
                remote.read(window).sample(position - corner)
            }
            None => Grid::sample(self, uv),
        }
    }

    /// `sample` at many places. Only their values are read back, if they are fewer than its own.
    pub fn sample_each(&self, uvs: &[Vec2]) -> Vec<f32> {
        match self.0.remote.as_ref().filter(|_| (1..self.dims().samples()).contains(&uvs.len())) {
            Some(remote) => remote.sample_each(uvs),
            None if uvs.is_empty() => Vec::new(),
            None => {
                let grid: &Grid = self;
                uvs.par_iter().map(|&uv| grid.sample(uv)).collect()
            }
        }
    }
}

impl Deref for SharedGrid {
    type Target = Arc<Grid>;

    fn deref(&self) -> &Arc<Grid> {
        let read = || self.0.remote.as_ref().expect("a grid is somewhere").read(Window::whole(self.0.dims));
        self.0.local.get_or_init(|| Arc::new(read()))
    }
}

impl From<Arc<Grid>> for SharedGrid {
    fn from(grid: Arc<Grid>) -> Self {
        Self(Arc::new(Copies { dims: grid.dims(), local: grid.into(), remote: None, small_reads: 0.into() }))
    }
}

impl From<Grid> for SharedGrid {
    fn from(grid: Grid) -> Self {
        Arc::new(grid).into()
    }
}

impl From<SharedGrid> for Arc<Grid> {
    fn from(shared: SharedGrid) -> Self {
        Self::clone(&shared)
    }
}

impl PartialEq for SharedGrid {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for SharedGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedGrid({})", self.dims())
    }
}
