//! The clock of a scene with running water. The window and the command line both tick one `Simulator`, so they get the
//! same bytes. Nothing here changes the document.

mod cast;
mod keep;
mod player;

use std::sync::Arc;

use cast::Cast;
use glam::DVec2;

pub use keep::Changes;
pub use player::{Playback, Player, PlayerCommand};
use talweg_core::components::Simulation;
use talweg_core::{Budget, Key, Scene, Tick};
use talweg_erosion::water::{self, Bed, Water, WaterKernels, WaterTextures};
use talweg_fields::{Dims, Grid, Land};
use talweg_gpu::{Gpu, GpuError};
use talweg_render::InstanceBatch;

use crate::Drawable;

/// All that water needs in order to run.
#[derive(Clone)]
pub struct WaterSetup {
    pub(crate) bed_key: Key,
    pub(crate) revision: u64,
    pub(crate) bed: Bed,
    /// On the bed's grid.
    pub(crate) land: Land,
    pub(crate) kernels: Arc<WaterKernels>,
    pub(crate) scene: Arc<Scene>,
}

impl WaterSetup {
    pub fn is_like(&self, other: &Self) -> bool {
        (self.bed_key, self.revision) == (other.bed_key, other.revision) && Arc::ptr_eq(&self.kernels, &other.kernels)
    }

    fn settings(&self) -> Simulation {
        self.scene.simulation().unwrap_or_default()
    }
}

/// `land` with the water that the scene starts with as its lakes, if it starts with any.
pub(crate) fn filled_at_start(scene: &Scene, land: &Land, sea_level_meters: Option<f32>) -> Option<Land> {
    let settings = scene.simulation().filter(|settings| settings.starts_filled)?;
    let Land { lattice, heights, .. } = land.at_most(water::MAX_SAMPLES_A_SIDE);
    let bed = Bed { lattice, heights, hardness: None, sea_level_meters };
    let (depths, _) = water::filled(&bed, &Tick::run(scene, 0.0, DVec2::ZERO).sources, settings.rain_mm_per_hour);
    Some(Land { lakes: Some(Arc::new(fitted(depths, land.lattice.dims))), ..land.clone() })
}

fn fitted(grid: Grid, dims: Dims) -> Grid {
    if grid.dims() == dims { grid } else { grid.resample_linear(dims) }
}

/// The water at one time, ready to draw.
#[derive(Clone)]
pub struct WaterFrame {
    key: Key,
    pub time_secs: f32,
    land: Land,
    textures: WaterTextures,
    batches: Vec<InstanceBatch>,
}

impl WaterFrame {
    pub fn key(&self) -> Key {
        self.key
    }
}

impl Drawable {
    pub fn with_water(&self, gpu: &Gpu, water_frame: &WaterFrame) -> Self {
        let (mut with_water, WaterTextures { heights, stream, .. }) = (self.clone(), water_frame.textures.clone());
        with_water.key = self.key.and(&water_frame.key);
        with_water.gpu_scene.ground = Arc::new(self.gpu_scene.ground.with_water(
            gpu,
            &self.gpu_scene.passes,
            water_frame.land.clone(),
            [heights, stream],
        ));
        with_water.gpu_scene.batches.extend(water_frame.batches.iter().cloned());
        with_water
    }
}

pub struct Simulator {
    gpu: Gpu,
    water_setup: WaterSetup,
    settings: Simulation,
    pub water: Water,
    cast: Cast,
    pub ticks: u64,
    time_secs: f64,
    wind_travel_meters: DVec2,
}

impl Simulator {
    pub fn new(gpu: &Gpu, water_setup: &WaterSetup) -> Result<Self, GpuError> {
        let (settings, first) = (water_setup.settings(), Tick::run(&water_setup.scene, 0.0, DVec2::ZERO));
        let start =
            settings.starts_filled.then(|| water::filled(&water_setup.bed, &first.sources, settings.rain_mm_per_hour));
        let (mut water, mut cast) =
            (Water::new(&water_setup.kernels, water_setup.bed.clone(), start)?, Cast::default());
        water.set_floaters(cast.gather(&water_setup.scene))?;
        let (gpu, water_setup) = (gpu.clone(), water_setup.clone());
        Ok(Self { gpu, water_setup, settings, water, cast, ticks: 0, time_secs: 0.0, wind_travel_meters: DVec2::ZERO })
    }

    pub fn water_setup(&self) -> &WaterSetup {
        &self.water_setup
    }

    /// Takes in a changed scene without draining the water. It starts again only on another grid, or if it has not begun.
    pub fn follow(&mut self, water_setup: &WaterSetup) -> Result<(), GpuError> {
        if self.ticks == 0
            || water_setup.bed.lattice != self.water_setup.bed.lattice
            || !Arc::ptr_eq(&water_setup.kernels, &self.water_setup.kernels)
        {
            return Self::new(&self.gpu, water_setup).map(|fresh| *self = fresh);
        }
        if water_setup.bed_key != self.water_setup.bed_key {
            self.water.set_bed(water_setup.bed.clone())?;
        }
        if water_setup.revision != self.water_setup.revision {
            self.water.set_floaters(self.cast.gather(&water_setup.scene))?;
        }
        (self.settings, self.water_setup) = (water_setup.settings(), water_setup.clone());
        Ok(())
    }

    pub fn time_secs(&self) -> f64 {
        self.time_secs
    }

    /// As the scene spells it, so that ten steps of 0.1 are a second.
    pub fn step_secs(&self) -> f64 {
        talweg_core::Value::decimal(self.settings.step_secs)
    }

    /// How many more ticks bring the clock nearest to `time_secs`.
    pub fn ticks_until(&self, time_secs: f64) -> u64 {
        ((time_secs - self.time_secs) / self.step_secs()).round() as u64
    }

    pub fn tick(&mut self) -> Result<(), GpuError> {
        let tick = Tick::run(&self.water_setup.scene, self.time_secs, self.wind_travel_meters);
        self.water.tick(&tick, &self.settings)?;
        self.wind_travel_meters += tick.wind_meters_per_sec.as_dvec2() * self.step_secs();
        self.time_secs += self.step_secs();
        self.ticks += 1;
        Ok(())
    }

    pub fn budget(&self) -> Budget {
        self.water.budget()
    }

    pub fn water_frame(&mut self) -> Result<WaterFrame, GpuError> {
        let (textures, land) = (self.water.textures()?, self.water_setup.land.clone());
        let showers = Tick::run(&self.water_setup.scene, self.time_secs, self.wind_travel_meters).showers;
        let batches = self.cast.batches(&self.gpu, textures.poses.as_ref(), &showers, &land);
        let key = self.water_setup.bed_key.and(&(self.water_setup.revision, self.ticks, self.budget()));
        Ok(WaterFrame { key, time_secs: self.time_secs as f32, land, textures, batches })
    }

    /// `land`, on any grid, as the water has left it. Its lakes are the water's depths.
    pub fn outcome_on(&self, land: &Land) -> Result<Land, GpuError> {
        let (snapshot, dims) = (self.water.snapshot()?, land.lattice.dims);
        let shifts = fitted(snapshot.shifts, dims);
        let changed = |grid: Option<&Arc<Grid>>, change: fn(f32) -> f32| {
            let mut sum = shifts.map(change);
            grid.into_iter().for_each(|grid| sum.merge(grid, |change, value| value + change));
            Arc::new(sum)
        };
        Ok(Land {
            heights: changed(Some(&land.heights), |shift| shift),
            wear: Some(changed(land.wear.as_ref(), |shift| (-shift).max(0.0))),
            deposit: Some(changed(land.deposit.as_ref(), |shift| shift.max(0.0))),
            lakes: Some(Arc::new(fitted(snapshot.depths, dims))),
            ..land.clone()
        })
    }
}
