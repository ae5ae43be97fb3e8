//! Running water as a part of a runtime.

use std::sync::Arc;

use glam::DVec2;
use talweg_core::{Bits, Key, Keyed};
use talweg_fields::{Domain, Grid, LAKE, WATER, WaterBudget};
use talweg_gpu::{Gpu, GpuError};
use talweg_graph::{BuildError, Checkpoint, Result};
use talweg_runtime::{
    AddHeights, Continuity, FieldsRequest, FrameUse, Live, LiveFields, LiveSetup, Now, RuntimeWorld, Step, WaterMaps,
    downcast,
};
use talweg_scene::Value;
use talweg_scene::components::Heightmap;

use crate::solver::{SensedWater, Shifts, Water, WaterSnapshot};
use crate::{Simulation, WaterFrame, WaterOutcome, WaterSetup, floater, solver};

const MAX_TICKS: u64 = 10_000_000;

/// Carving that is in the scene, but not yet in the water's bed.
struct KeptCarving {
    revision: u64,
    file: String,
    shifts: Shifts,
}

struct SavedWater {
    water: WaterSnapshot,
    ticks: u64,
}

impl Checkpoint for SavedWater {
    fn size_bytes(&self) -> usize {
        self.water.size_bytes()
    }
}

pub struct RunningWater {
    gpu: Gpu,
    setup: WaterSetup,
    settings: Simulation,
    pub water: Water,
    pub ticks: u64,
    /// What other parts see of the water. It is made when one first asks.
    sensed: Option<SensedWater>,
    /// The carving as `offer_carving` last gave it.
    offered: Option<Shifts>,
    kept: Option<KeptCarving>,
}

impl RunningWater {
    pub(crate) fn new(gpu: &Gpu, setup: &WaterSetup, world: &mut RuntimeWorld) -> Result<Self, GpuError> {
        let WaterSetup { bed, kernels, scene, .. } = setup;
        let settings = Simulation::of(scene).unwrap_or_default();
        let fill = || solver::filled(bed, &world.run_systems(0.0, DVec2::ZERO).sources, settings.rain_mm_per_hour);
        let mut water = Water::new(kernels, bed.value.clone(), settings.starts_filled.then(fill))?;
        water.set_floaters(floater::launches(&world.entities))?;
        floater::track(&mut world.entities, &water)?;
        Ok(Self {
            gpu: gpu.clone(),
            setup: setup.clone(),
            settings,
            water,
            ticks: 0,
            sensed: None,
            offered: None,
            kept: None,
        })
    }

    pub fn budget(&self) -> WaterBudget {
        self.water.budget()
    }

    /// The water's own grid.
    pub fn domain(&self) -> Domain {
        self.setup.land.domain()
    }

    /// The length of a tick as the scene spells it, so that ten steps of 0.1 are a second.
    fn step_secs(&self) -> f64 {
        Value::decimal(self.settings.step_secs)
    }

    /// How far the ground has risen, in metres, since its carving was last kept.
    pub fn offer_carving(&mut self) -> Result<Grid, GpuError> {
        let shifts = self.offered.insert(self.water.shifts()?);
        Ok(shifts.meters_since(self.kept.as_ref().map(|kept| &kept.shifts)))
    }

    /// Says that what `offer_carving` gave is part of the scene from `revision` on, as a heightmap of this file.
    pub fn note_kept(&mut self, revision: u64, file: String) {
        if let Some(shifts) = self.offered.take().filter(|_| self.ticks > 0) {
            self.kept = Some(KeptCarving { revision, file, shifts });
        }
    }

    /// Takes kept carving out of the water's own, once `newer` has it in its bed.
    fn hand_over_carving(&mut self, newer: &WaterSetup) -> Result<Continuity, GpuError> {
        // If its layer is undone before it has been built, the water keeps the carving.
        let has_layer = |file: &String| newer.scene.all::<Heightmap>().iter().any(|layer| layer.file == *file);
        self.kept.take_if(|kept| newer.revision >= kept.revision && !has_layer(&kept.file));
        let is_new_bed = newer.bed.key != self.setup.bed.key;
        let Some(kept) = self.kept.take_if(|kept| newer.revision >= kept.revision && is_new_bed) else {
            return Ok(Continuity::Continued);
        };
        self.water.subtract_shifts(&kept.shifts)?;
        Ok(Continuity::Restarted)
    }

    fn frame(&self, request: &FieldsRequest) -> Result<WaterFrame, GpuError> {
        let WaterSetup { bed, land, revision, .. } = &self.setup;
        let WaterBudget { added, held, carried_off, .. } = self.budget();
        let earlier_keys: Vec<_> = request.earlier.iter().map(|part| part.key()).collect();
        let key = Key::of(&(bed, revision, self.ticks, Bits([added, held, carried_off]), earlier_keys));
        let mut moved_land = land.clone();
        for part in request.earlier {
            moved_land.heights = part.move_land(moved_land.heights);
        }
        let shows_depths = request.shown.is_some_and(|id| [LAKE, WATER].contains(id));
        let depths = shows_depths.then(|| self.water.depths()).transpose()?;
        Ok(WaterFrame {
            key,
            time_secs: request.time_secs as f32,
            land: moved_land,
            depths: depths.map(|depths| Keyed { key, value: Arc::new(depths) }),
            textures: self.water.textures()?,
            instances: request.world.instances(land),
            camera_mount: request.world.camera_mount(land),
        })
    }

    fn outcome(&self) -> Result<WaterOutcome, GpuError> {
        let shifts = (self.ticks > 0).then(|| self.water.shifts()).transpose()?;
        let kept = self.kept.as_ref().map(|kept| &kept.shifts);
        Ok(WaterOutcome {
            key: Key::unique(),
            depths_meters: Arc::new(self.water.depths()?),
            meters_per_sec: self.water.velocities()?.map(Arc::new),
            shifts_meters: shifts.map(|shifts| Arc::new(shifts.meters_since(kept))),
        })
    }
}

impl WaterSetup {
    /// Compares the kernels by address. Their keys would not tell those of a lost device from those of its replacement.
    fn shares_kernels(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.kernels, &other.kernels)
    }
}

impl LiveSetup for WaterSetup {
    fn start(&self, gpu: &Gpu, now: Now, _: Option<WaterMaps>) -> Result<Box<dyn Live>> {
        Ok(Box::new(RunningWater::new(gpu, self, now.world)?))
    }

    fn is_same_as(&self, other: &dyn LiveSetup) -> bool {
        let other: &Self = downcast(other);
        self.bed.key == other.bed.key && self.revision == other.revision && self.shares_kernels(other)
    }

    fn sets_ticks(&self) -> bool {
        true
    }

    fn keeps_clock(&self, older: &dyn LiveSetup) -> bool {
        let older: &Self = downcast(older);
        self.bed.lattice == older.bed.lattice && self.shares_kernels(older)
    }
}

impl Live for RunningWater {
    fn step(&mut self, step: Step) -> Result<f64> {
        let _span = tracing::trace_span!("tick", number = self.ticks).entered();
        self.water.tick(step.tick.expect("the water sets the ticks"), &self.settings)?;
        self.ticks += 1;
        floater::track(&mut step.world.entities, &self.water)?;
        Ok(step.end_secs)
    }

    fn fields(&mut self, request: &FieldsRequest) -> Result<Arc<dyn LiveFields>> {
        match request.frame_use {
            FrameUse::Playing | FrameUse::Still => Ok(Arc::new(self.frame(request)?)),
            FrameUse::Export => Ok(Arc::new(self.outcome()?)),
        }
    }

    fn checkpoint(&mut self) -> Result<Arc<dyn Checkpoint>> {
        Ok(Arc::new(SavedWater { water: self.water.checkpoint()?, ticks: self.ticks }))
    }

    fn restore(&mut self, saved: &dyn Checkpoint, now: Now) -> Result<()> {
        let saved: &SavedWater = downcast(saved);
        self.ticks = saved.ticks;
        self.water.restore(&saved.water)?;
        Ok(floater::track(&mut now.world.entities, &self.water)?)
    }

    /// The water is not drained. It starts again only if it has not begun.
    fn follow(&mut self, setup: &dyn LiveSetup, now: Now) -> Result<Continuity> {
        let newer: &WaterSetup = downcast(setup);
        if self.ticks == 0 {
            *self = Self { sensed: self.sensed.take(), ..Self::new(&self.gpu, newer, now.world)? };
            return Ok(Continuity::Continued);
        }
        let continuity = self.hand_over_carving(newer)?;
        if newer.bed.key != self.setup.bed.key {
            self.water.set_bed(newer.bed.value.clone())?;
        }
        self.water.set_floaters(floater::launches(&now.world.entities))?;
        self.settings = Simulation::of(&newer.scene).unwrap_or_default();
        self.setup = newer.clone();
        floater::track(&mut now.world.entities, &self.water)?;
        Ok(continuity)
    }

    fn check_run(&self, from_secs: f64, to_secs: f64) -> Result<()> {
        match ((to_secs - from_secs) / self.step_secs()).round() as u64 {
            0..=MAX_TICKS => Ok(()),
            ticks => Err(BuildError::PastLimit(format!(
                "{to_secs} s is {ticks} ticks of the simulation's `step`, and the limit is {MAX_TICKS}"
            ))),
        }
    }

    fn tick_secs(&self) -> Option<f64> {
        Some(self.step_secs())
    }

    fn share_water(&mut self) -> Result<Option<WaterMaps>> {
        let sensed = match self.sensed.take() {
            Some(sensed) => sensed,
            None => SensedWater::new(&self.gpu, &self.water)?,
        };
        self.gpu.scoped(|| self.water.sense(&sensed))?;
        let SensedWater { running, with_sea } = self.sensed.insert(sensed);
        Ok(Some(WaterMaps {
            dims: self.water.bed().lattice.dims,
            running: running.clone(),
            with_sea: with_sea.clone(),
        }))
    }

    fn shift_bed(&mut self, add_heights: AddHeights) -> Result<()> {
        Ok(self.water.shift_bed(add_heights)?)
    }
}
