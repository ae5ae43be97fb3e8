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
    /// Set where the samples are built again for the sake of local edits.
    pub rebuild: Option<Rebuild>,
}

/// Which land a rebuild around local edits is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rebuild {
    Edited,
    /// The land without the edits, for an operator to compare with.
    Unedited,
}

impl Hash for Domain {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { map, offset_meters, window, last_level, rebuild } = self;
        (map, offset_meters.to_array().map(f32::to_bits), window, last_level, rebuild).hash(state);
    }
}

impl Domain {
    pub fn whole(map: Lattice, offset_meters: Vec2) -> Self {
        Self { map, offset_meters, window: Window::whole(map.dims), last_level: None, rebuild: None }
    }

    /// The whole map on another grid, with no preview and no local edits.
    pub fn on_grid(&self, dims: Dims) -> Self {
        Self::whole(self.map.with_dims(dims), self.offset_meters)
    }

    pub fn region(&self) -> Region {
        Region { map: self.map.dims, window: self.window }
    }

    /// The middle of the domain, measured from the terrain's middle, and its size.
    pub fn middle_and_size_meters(&self) -> (Vec2, Vec2) {
        let cell = self.map.size_meters.as_dvec2() / self.map.dims.cells().as_dvec2();
        let cells = self.dims().cells().as_dvec2();
        let middle = (self.window.corner().as_dvec2() + (cells - self.map.dims.cells().as_dvec2()) / 2.0) * cell;
        (middle.as_vec2(), (cells * cell).as_vec2())
    }

    /// Other samples of the same land, and no preview.
    pub fn on_region(&self, region: Region) -> Self {
        Self { window: region.window, rebuild: self.rebuild, ..self.on_grid(region.map) }
    }

    /// A rebuild never counts as whole, since it takes what it knows of the whole map from the unedited land.
    pub fn is_whole(&self) -> bool {
        self.region().is_whole() && self.rebuild.is_none()
    }

    pub fn unedited(&self) -> Self {
        Self { rebuild: Some(Rebuild::Unedited), ..*self }
    }

    /// The x and z of a column and row of the map, as shaders see them.
    #[inline]
    pub fn position_meters(&self, column: usize, row: usize) -> Vec2 {
        self.corner_meters() + Vec2::new(column as f32, row as f32) * self.cell_meters()
    }

    /// The dimensions of every grid that is read or written on this domain.
    pub fn dims(&self) -> Dims {
        self.region().dims()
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
