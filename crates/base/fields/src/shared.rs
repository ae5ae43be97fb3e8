//! A grid that may have been made on the graphics device, and then is read back only if the CPU asks for it.

use std::any::Any;
use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use glam::Vec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Dims, Grid, Window};

/// Each small read waits for the device, so after this many it is cheaper to read the whole grid back.
const MAX_SMALL_READS: usize = 64;

/// A grid's copy on the graphics device.
pub trait Remote: Any + Send + Sync {
    fn dims(&self) -> Dims;
    /// Reads back a window. A device that cannot do so counts as lost and reports that itself, and the samples are 0.
    fn read(&self, window: Window) -> Grid;
    /// `Grid::sample` at each of `uvs`. As with `read`, a lost device gives 0.
    fn sample_each(&self, uvs: &[Vec2]) -> Vec<f32>;
}

struct Copies {
    dims: Dims,
    local: OnceLock<Arc<Grid>>,
    remote: Option<Box<dyn Remote>>,
    small_reads: AtomicUsize,
}

/// Clones share their copies.
#[derive(Clone, Deserialize)]
#[serde(from = "Arc<Grid>")]
pub struct SharedGrid(Arc<Copies>);

impl SharedGrid {
    pub fn of_remote(remote: impl Remote) -> Self {
        let dims = remote.dims();
        Self(Arc::new(Copies { dims, local: OnceLock::new(), remote: Some(Box::new(remote)), small_reads: 0.into() }))
    }

    pub fn dims(&self) -> Dims {
        self.0.dims
    }

    /// The grid in main memory. For a grid that was made on the device, the first call waits for the device.
    pub fn read_back(&self) -> &Arc<Grid> {
        let read = || self.0.remote.as_ref().expect("a grid is somewhere").read(Window::whole(self.0.dims));
        self.0.local.get_or_init(|| Arc::new(read()))
    }

    /// Like `read_back`, for a caller that keeps the grid.
    pub fn into_local(self) -> Arc<Grid> {
        Arc::clone(self.read_back())
    }

    pub fn size_bytes(&self) -> usize {
        self.dims().samples() * size_of::<f32>()
    }

    /// Whether the grid was made on the device. Reading it back does not change this, so choices based on it repeat.
    pub fn is_remote(&self) -> bool {
        self.0.remote.is_some()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn remote<T: Remote>(&self) -> Option<&T> {
        (&**self.0.remote.as_ref()? as &dyn Any).downcast_ref()
    }

    /// Takes the grid out, copying it only if something else holds it too.
    pub fn into_grid(self) -> Grid {
        let local = Arc::clone(self.read_back());
        drop(self);
        Arc::unwrap_or_clone(local)
    }

    /// Like `Grid::sample`, but reads back no more than it must.
    pub fn sample(&self, uv: Vec2) -> f32 {
        let Copies { dims, local, remote, small_reads } = &*self.0;
        if let Some(remote) = remote
            && local.get().is_none()
            && small_reads.fetch_add(1, Relaxed) < MAX_SMALL_READS
        {
            let position = uv.clamp(Vec2::ZERO, Vec2::ONE) * dims.cells();
            let corner = position.min(dims.cells() - 1.0).floor();
            let window =
                Window { first_column: corner.x as usize, first_row: corner.y as usize, dims: Dims::square(2) };
            return remote.read(window).sample(position - corner);
        }
        self.read_back().sample(uv)
    }

    /// `sample` at many places. Only their values are read back, if there are fewer places than samples.
    pub fn sample_each(&self, uvs: &[Vec2]) -> Vec<f32> {
        if uvs.is_empty() {
            return Vec::new();
        }
        if let Some(remote) = &self.0.remote
            && uvs.len() < self.dims().samples()
        {
            return remote.sample_each(uvs);
        }
        let grid = self.read_back();
        uvs.par_iter().map(|&uv| grid.sample(uv)).collect()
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

impl Serialize for SharedGrid {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.read_back().serialize(serializer)
    }
}

impl PartialEq for SharedGrid {
    fn eq(&self, other: &Self) -> bool {
        self.read_back() == other.read_back()
    }
}

impl fmt::Debug for SharedGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedGrid({})", self.dims())
    }
}
