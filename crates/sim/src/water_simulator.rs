//! Running water, ticked together with the runtime world that pours it and floats on it.

use std::sync::Arc;

use glam::DVec2;
use talweg_core::components::Simulation;
use talweg_core::{Bits, Budget, Instances, Key, Mount};
use talweg_erosion::water::{self, Shifts, Water, WaterSnapshot, WaterTextures};
use talweg_fields::{DEPOSIT, FLOW, Grid, HEIGHT, LAKE, Land, WEAR};
use talweg_gpu::{Gpu, GpuError};
use talweg_graph::FieldSet;

use crate::{Runtime, WaterSetup};

/// The water at one time, with everything that the water moves, ready to draw.
#[derive(Clone)]
pub struct WaterFrame {
    pub key: Key,
    pub time_secs: f32,
    pub land: Land,
    pub textures: WaterTextures,
    pub instances: Vec<Instances>,
    pub camera_mount: Option<Mount>,
}

pub struct WaterSimulator {
    gpu: Gpu,
    pub(crate) water_setup: WaterSetup,
    settings: Simulation,
    runtime: Runtime,
    pub water: Water,
    pub ticks: u64,
    time_secs: f64,
    wind_travel_meters: DVec2,
}

pub(crate) struct SavedWater {
    pub water: WaterSnapshot,
    ticks: u64,
    time_secs: f64,
    wind_travel_meters: DVec2,
}

impl WaterSimulator {
    pub fn new(gpu: &Gpu, water_setup: &WaterSetup) -> Result<Self, GpuError> {
        let WaterSetup { bed, kernels, scene, .. } = water_setup;
        let settings = scene.simulation().unwrap_or_default();
        let mut runtime = Runtime::spawn(scene);
        let fill = || water::filled(bed, &runtime.run_systems(0.0, DVec2::ZERO).sources, settings.rain_mm_per_hour);
        let water = Water::new(kernels, bed.value.clone(), settings.starts_filled.then(fill))?;
        let gpu = gpu.clone();
        let water_setup = water_setup.clone();
        let mut simulator = Self {
            gpu,
            water_setup,
            settings,
            runtime,
            water,
            ticks: 0,
            time_secs: 0.0,
            wind_travel_meters: DVec2::ZERO,
        };
        simulator.water.set_floaters(simulator.runtime.launches.clone())?;
        simulator.track_floaters()?;
        Ok(simulator)
    }

    /// Takes in a changed scene without draining the water. The water restarts only if its grid or kernels have
    /// changed, or if it has not begun.
    pub fn follow(&mut self, newer: &WaterSetup) -> Result<(), GpuError> {
        let older = &self.water_setup;
        if self.ticks == 0 || !newer.can_continue(older) {
            *self = Self::new(&self.gpu, newer)?;
            return Ok(());
        }
        if newer.bed.key != older.bed.key {
            self.water.set_bed(newer.bed.value.clone())?;
        }
        if newer.revision != older.revision {
            self.runtime = Runtime::spawn(&newer.scene);
            self.water.set_floaters(self.runtime.launches.clone())?;
        }
        self.settings = newer.scene.simulation().unwrap_or_default();
        self.water_setup = newer.clone();
        self.track_floaters()
    }

    pub(crate) fn save(&self) -> Result<SavedWater, GpuError> {
        let &Self { ticks, time_secs, wind_travel_meters, .. } = self;
        Ok(SavedWater { water: self.water.checkpoint()?, ticks, time_secs, wind_travel_meters })
    }

    pub(crate) fn restore(&mut self, saved: &SavedWater) -> Result<(), GpuError> {
        self.ticks = saved.ticks;
        self.time_secs = saved.time_secs;
        self.wind_travel_meters = saved.wind_travel_meters;
        self.water.restore(&saved.water)?;
        self.track_floaters()
    }

    fn track_floaters(&mut self) -> Result<(), GpuError> {
        self.runtime.track(|indices| self.water.poses_of(indices))
    }

    pub fn time_secs(&self) -> f64 {
        self.time_secs
    }

    /// The length of a tick, as the decimal that the scene spells, so that ten steps of 0.1 are a second.
    pub fn step_secs(&self) -> f64 {
        talweg_core::Value::decimal(self.settings.step_secs)
    }

    /// How many more ticks bring the clock nearest to `time_secs`.
    pub fn ticks_until(&self, time_secs: f64) -> u64 {
        ((time_secs - self.time_secs) / self.step_secs()).round() as u64
    }

    pub fn tick(&mut self) -> Result<(), GpuError> {
        let _span = tracing::trace_span!("tick", number = self.ticks).entered();
        let tick = self.runtime.run_systems(self.time_secs, self.wind_travel_meters);
        self.water.tick(&tick, &self.settings)?;
        self.wind_travel_meters += tick.wind_meters_per_sec.as_dvec2() * self.step_secs();
        self.time_secs += self.step_secs();
        self.ticks += 1;
        self.track_floaters()
    }

    pub fn budget(&self) -> Budget {
        self.water.budget()
    }

    pub fn water_frame(&mut self) -> Result<WaterFrame, GpuError> {
        self.runtime.run_systems(self.time_secs, self.wind_travel_meters);
        let WaterSetup { bed, land, revision, .. } = &self.water_setup;
        let Budget { added, held, carried_off, .. } = self.budget();
        Ok(WaterFrame {
            key: Key::of(&(bed, revision, self.ticks, Bits([added, held, carried_off]))),
            time_secs: self.time_secs as f32,
            land: land.clone(),
            textures: self.water.textures()?,
            instances: self.runtime.instances(land),
            camera_mount: self.runtime.camera_mount(land),
        })
    }

    /// Reads the water back from the GPU. `kept` is carving to leave out, because it is already part of the scene.
    pub fn outcome(&self, kept: Option<&Shifts>) -> Result<WaterOutcome, GpuError> {
        let shifts = if self.ticks > 0 { Some(self.water.shifts()?) } else { None };
        Ok(WaterOutcome {
            depths_meters: Arc::new(self.water.depths()?),
            shifts_meters: shifts.map(|shifts| Arc::new(shifts.meters_since(kept))),
        })
    }
}

/// The result of running the water, in main memory.
#[derive(Clone)]
pub struct WaterOutcome {
    depths_meters: Arc<Grid>,
    /// How far the ground has risen. `None` before the first tick.
    shifts_meters: Option<Arc<Grid>>,
}

impl WaterOutcome {
    pub fn has_run(&self) -> bool {
        self.shifts_meters.is_some()
    }

    /// `fields`, on any grid, as the water has left them. `lake` becomes the water's depths, and `flow` is dropped
    /// so that it is routed again.
    pub fn on(&self, fields: &FieldSet) -> FieldSet {
        let dims = fields.domain.dims();
        let depths = self.depths_meters.fitted_to(dims);
        let Some(shifts) = &self.shifts_meters else { return fields.clone().with(LAKE, depths) };
        let shifts = shifts.fitted_to(dims);
        let changes: [fn(f32) -> f32; 3] = [|shift| shift, |shift| (-shift).max(0.0), |shift| shift.max(0.0)];
        let mut outcome = fields.only(|id| *id != FLOW);
        for (id, change) in [HEIGHT, WEAR, DEPOSIT].into_iter().zip(changes) {
            let mut sum = shifts.map(change);
            if let Some(grid) = fields.get(&id) {
                sum.merge(grid, |change, value| value + change);
            }
            outcome = outcome.with(id, Arc::new(sum));
        }
        let cuts = shifts.map(|shift| (-shift).max(0.0));
        outcome.with_covers_cut(cuts).with(LAKE, depths)
    }
}
