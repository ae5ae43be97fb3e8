//! The lattices of cells that local edits are built in, and the cells that each edit reaches.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use talweg_core::Key;
use talweg_fields::{Dims, Domain, Region, Window, ease};
use talweg_scene::{Outline, nearest_on_segment};

use super::EditPlace;

/// The weight of a cell that has a sample to itself, along one axis. Weights are whole numbers, so they add up exactly.
pub const FULL_WEIGHT: u32 = 256;
/// Cells stay this far inside an edit's reach, since slopes and plants look at the samples beside their own.
const MARGIN_SAMPLES: f32 = 3.0;

/// A cell's number from the west and from the north.
pub type Cell = [usize; 2];

/// Cells that cover the map, each fading into its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellLattice {
    /// The samples from one cell to the next, along the axis on which samples are closest.
    pub size: usize,
    spacing: [usize; 2],
    map: Dims,
}

impl CellLattice {
    fn of_size(size: usize, domain: &Domain) -> Self {
        let cell = domain.cell_meters();
        let spacing = [0, 1].map(|axis| ((size as f32 * cell.min_element() / cell[axis]) as usize).max(1));
        Self { size, spacing, map: domain.map.dims }
    }

    /// The coarsest lattice whose cells have no longer a diagonal than this, or else that of single samples.
    fn fitting(diagonal_meters: f32, domain: &Domain) -> Self {
        let sizes = (1..=domain.map.dims.longer_side().ilog2()).rev();
        let mut lattices = sizes.map(|power| Self::of_size(1 << power, domain));
        lattices.find(|lattice| lattice.diagonal_meters(domain) <= diagonal_meters).unwrap_or(Self::of_size(1, domain))
    }

    /// The samples that a cell shares with the next one along an axis.
    fn overlap(self, axis: usize) -> usize {
        3 * self.spacing[axis] / 8
    }

    /// From a cell's first sample to its last, in samples.
    fn extent(self) -> Vec2 {
        Vec2::from([0, 1].map(|axis| (self.spacing[axis] + self.overlap(axis) - 1) as f32))
    }

    fn diagonal_meters(self, domain: &Domain) -> f32 {
        (self.extent() * domain.cell_meters()).length()
    }

    fn middle_meters(self, [x, y]: Cell, domain: &Domain) -> Vec2 {
        domain.position_meters(x * self.spacing[0], y * self.spacing[1]) + self.extent() / 2.0 * domain.cell_meters()
    }

    /// The samples in which a cell has any weight.
    pub fn window(self, cell: Cell) -> Window {
        let [columns, rows] = [0, 1].map(|axis| {
            let first = cell[axis] * self.spacing[axis];
            first..self.map.along(axis).min(first + self.spacing[axis] + self.overlap(axis))
        });
        Window::spanning(columns, rows)
    }

    fn numbers_along(self, axis: usize, samples: Range<usize>) -> Range<usize> {
        samples.start.saturating_sub(self.overlap(axis)) / self.spacing[axis]
            ..(samples.end - 1) / self.spacing[axis] + 1
    }

    /// The cells that have any weight in `window`, north row first.
    pub fn cells_over(self, window: Window) -> impl Iterator<Item = Cell> {
        let columns = self.numbers_along(0, window.columns());
        self.numbers_along(1, window.rows()).flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    /// The weight of the cell of this number at a sample of its window, along an axis.
    pub fn weight(self, axis: usize, number: usize, sample: usize) -> u32 {
        let rising =
            |within: usize| (FULL_WEIGHT as f32 * ease((within + 1) as f32 / (self.overlap(axis) + 1) as f32)) as u32;
        match sample - number * self.spacing[axis] {
            within if within >= self.spacing[axis] => FULL_WEIGHT - rising(within - self.spacing[axis]),
            _ if number == 0 => FULL_WEIGHT,
            within => rising(within),
        }
    }

    /// The samples of the cells that are built together with `cell`, if they have the same edits.
    pub fn block_of(self, cell: Cell) -> Window {
        const LEAST_SAMPLES: usize = 16;
        let counts = self.spacing.map(|spacing| LEAST_SAMPLES.div_ceil(spacing));
        let first = [0, 1].map(|axis| cell[axis] / counts[axis] * counts[axis]);
        let last =
            [0, 1].map(|axis| (first[axis] + counts[axis] - 1).min((self.map.along(axis) - 1) / self.spacing[axis]));
        self.window(first).joined(self.window(last))
    }
}

/// The ground within an edit's reach.
pub struct Zone {
    pub edit: Arc<EditPlace>,
    /// The edit's index among the graph's, and its key.
    pub index: usize,
    pub key: Key,
    pub outline: Outline,
    pub lattice: CellLattice,
    /// The samples of the map in the box around the zone.
    pub window: Window,
    /// How far past the outline the edit's cells may lie.
    room_meters: f32,
}

impl Zone {
    /// Returns `None` for an edit that reaches no sample of `domain`.
    pub fn new(edit: &Arc<EditPlace>, index: usize, key: Key, outline: Outline, domain: &Domain) -> Option<Self> {
        let reach_meters = edit.reach_meters.0;
        let margin_meters = (MARGIN_SAMPLES * domain.cell_meters().max_element()).min(reach_meters / 2.0);
        let map = domain.on_grid(domain.map.dims);
        let window = map.window_around(&outline.points_meters, outline.radius_meters + reach_meters)?;
        window.overlap(domain.window)?;
        Some(Self {
            edit: Arc::clone(edit),
            index,
            key,
            outline,
            lattice: CellLattice::fitting(edit.widest_cell_meters.0 - margin_meters, domain),
            window,
            room_meters: reach_meters - margin_meters,
        })
    }

    /// The cells of `lattice` that lie wholly within the zone, and have any weight in `window`.
    pub fn cells(&self, lattice: CellLattice, window: Window, domain: &Domain) -> BTreeSet<Cell> {
        let furthest_meters = self.outline.radius_meters + self.room_meters - lattice.diagonal_meters(domain) / 2.0;
        let map = domain.on_grid(domain.map.dims);
        // A cell's middle may be off the map, or outside the window, though some of its samples are in.
        let around = |points: &[Vec2]| {
            let near = map.window_around(points, self.outline.radius_meters + self.room_meters);
            near.and_then(|near| near.overlap(window)).into_iter().flat_map(|near| lattice.cells_over(near))
        };
        let mut cells = BTreeSet::new();
        for [from, to] in self.outline.segments() {
            let is_near = |&cell: &Cell| {
                nearest_on_segment(lattice.middle_meters(cell, domain) - from, to - from).0 <= furthest_meters
            };
            cells.extend(around(&[from, to]).filter(is_near));
        }
        if self.outline.is_closed {
            cells.extend(
                around(&self.outline.points_meters)
                    .filter(|&cell| self.outline.encloses(lattice.middle_meters(cell, domain))),
            );
        }
        cells
    }

    /// The samples around `window` that water must be followed over, for its course in the window to be known.
    pub fn context_of(&self, window: Window) -> Window {
        let map = self.lattice.map;
        Region { map, window }.with_halo(2 * self.lattice.size.max(8)).window
    }
}
