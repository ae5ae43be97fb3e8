//! The samples that an operator is asked for.

use std::hash::{Hash, Hasher};

use glam::Vec2;

use crate::{Dims, Lattice, Region, Window, levels};

/// The whole map on some grid, or a tile of that. A tile counts its samples from the map's corner, so that tiles agree
/// on every position to the bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    pub map: Lattice,
    /// Pan and drift: what shaders see added to each position.
    pub offset_meters: Vec2,
    /// The part of the map, halo included.
    pub window: Window,
    /// For a preview: the level of the pyramid at which coarse-to-fine operators stop.
    pub last_level: Option<usize>,
}

impl Hash for Domain {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { map, offset_meters, window, last_level } = self;
        (map, offset_meters.to_array().map(f32::to_bits), window, last_level).hash(state);
    }
}

impl Domain {
    pub fn whole(map: Lattice, offset_meters: Vec2) -> Self {
        Self { map, offset_meters, window: Window::whole(map.dims), last_level: None }
    }

    /// The whole map on another grid, and no preview.
    pub fn on_grid(&self, dims: Dims) -> Self {
        Self::whole(self.map.with_dims(dims), self.offset_meters)
    }

    pub fn region(&self) -> Region {
        Region { map: self.map.dims, window: self.window }
    }

    /// Other samples of the same land, and no preview.
    pub fn on_region(&self, region: Region) -> Self {
        Self { window: region.window, ..self.on_grid(region.map) }
    }

    pub fn is_whole(&self) -> bool {
        self.region().is_whole()
    }

    /// The dimensions of every grid that is read or written on this domain.
    pub fn dims(&self) -> Dims {
        self.window.dims
    }

    pub fn cell_meters(&self) -> Vec2 {
        self.map.cell_meters()
    }

    /// The grids that a coarse-to-fine operator works through, coarsest first.
    pub fn pyramid(&self) -> Vec<Dims> {
        let mut pyramid = levels(self.map);
        pyramid.truncate(self.last_level.map_or(usize::MAX, |last| last + 1));
        pyramid
    }

    /// The map's north-west sample, as shaders see it.
    pub fn corner_meters(&self) -> Vec2 {
        self.offset_meters - self.map.size_meters / 2.0
    }

    /// The domain's samples within `margin_meters` of the box around some positions, given as shaders see them. The
    /// window is counted from the map's corner.
    pub fn window_around(&self, positions_meters: &[Vec2], margin_meters: f32) -> Option<Window> {
        let samples = positions_meters.iter().map(|&position| (position - self.corner_meters()) / self.cell_meters());
        let margin = margin_meters / self.cell_meters();
        let first = (samples.clone().reduce(Vec2::min)? - margin).ceil().max(self.window.corner());
        let last = (samples.reduce(Vec2::max)? + margin).floor().min(self.window.corner() + self.dims().cells());
        let dims = Dims::new((last.x - first.x + 1.0) as usize, (last.y - first.y + 1.0) as usize);
        first.cmple(last).all().then_some(Window { first_column: first.x as usize, first_row: first.y as usize, dims })
    }
}
