//! The water's passes on a bed of a test's own, with no scene.

use std::sync::{Arc, LazyLock};

use glam::Vec2;
use talweg_core::{hash_u32, unit_float};
use talweg_fields::{Dims, Grid, Lattice};
use talweg_loader::engine_modules;
use talweg_runtime::{Rate, Tick};
use talweg_water::solver::{Bed, Water, WaterGrids, WaterKernels};
use talweg_water::{Borders, Simulation};

use crate::support::GPU;

static KERNELS: LazyLock<Arc<WaterKernels>> = LazyLock::new(|| {
    Arc::new(WaterKernels::new(&GPU, &engine_modules(&GPU, WaterKernels::SHADERS).expect("the shaders are valid")))
});

pub const CELL_METERS: f32 = 2.0;
pub const CELL_AREA: f64 = 4.0;

pub struct Tank {
    pub water: Water,
    pub settings: Simulation,
    pub tick: Tick,
}

pub fn bed(dims: Dims, height: impl Fn(Vec2) -> f32 + Sync) -> Bed {
    bed_of_cells(dims, CELL_METERS, height)
}

pub fn bed_of_cells(dims: Dims, cell_meters: f32, height: impl Fn(Vec2) -> f32 + Sync) -> Bed {
    let lattice = Lattice { dims, size_meters: dims.cells() * cell_meters };
    let heights = Grid::from_fn(dims, |column, row| height(lattice.position_meters(row * dims.columns + column)));
    Bed { lattice, heights: Arc::new(heights), hardness: None, sea_level_meters: None }
}

pub fn roughness(at: Vec2) -> f32 {
    unit_float(hash_u32(at.x.to_bits() ^ hash_u32(at.y.to_bits())))
}

/// A channel between banks, which falls to the east by a twentieth.
pub fn channel() -> Bed {
    bed(Dims::new(48, 17), |at| -0.05 * at.x + 0.02 * at.y * at.y + (-40.0 - at.x).max(0.0))
}

impl Tank {
    /// A tank whose water starts at rest. Nothing erodes until `settings` says so.
    pub fn new(has_momentum: bool, bed: Bed, borders: Borders, depths: Option<Grid>) -> Self {
        let start = depths.map(|depths| (depths, vec![Vec2::ZERO; bed.lattice.dims.samples()]));
        Self::moving(has_momentum, bed, borders, start)
    }

    pub fn moving(has_momentum: bool, bed: Bed, borders: Borders, start: Option<(Grid, Vec<Vec2>)>) -> Self {
        let water = Water::new(&KERNELS, bed, start).expect("the device is sound");
        Self {
            water,
            settings: Simulation { has_momentum, borders, erosion: 0.0, ..Simulation::default() },
            tick: Tick::default(),
        }
    }

    pub fn with_spring(mut self, x: f32, cubic_meters_per_sec: f32) -> Self {
        self.tick.add_source(Vec2::new(x, 0.0), 3.0, Rate::CubicMetersPerSec(cubic_meters_per_sec));
        self
    }

    pub fn run(&mut self, ticks: usize) -> WaterGrids {
        for _ in 0..ticks {
            self.water.tick(&self.tick, &self.settings).expect("the device is sound");
        }
        self.water.snapshot().expect("the device is sound")
    }

    /// How far the water and sediment budgets are from closing, as shares of the water added and of the ground cut.
    pub fn imbalances(&self, end: &WaterGrids) -> [f64; 2] {
        let budget = self.water.budget();
        let cut = end.shifts.map(|shift| (-shift).max(0.0)).sum() * CELL_AREA;
        [
            (budget.added - budget.drained - budget.evaporated - end.depths.sum() * CELL_AREA).abs() / budget.added,
            ((end.shifts.sum() + end.loads.sum()) * CELL_AREA + budget.carried_off).abs() / cut,
        ]
    }
}
