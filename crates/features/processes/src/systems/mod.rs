//! Users' systems, as a part of a runtime. What they change is in the runtime's world.

mod run;
mod setup;

use std::collections::BTreeSet;
use std::sync::Arc;

use run::{Scratch, SystemRun};
pub use setup::{SystemsPlan, SystemsSetup};
use talweg_core::Key;
use talweg_fields::FieldId;
use talweg_gpu::Gpu;
use talweg_graph::{BuildError, Checkpoint, FieldSet, Result};
use talweg_interpreter::Kernel;
use talweg_loader::Memo;
use talweg_runtime::{
    Continuity, FieldsRequest, LandChange, Live, LiveFields, LiveSetup, Now, Step, WaterMaps, WorldState, downcast,
};
use talweg_scene::running::SystemReport;
use talweg_scene::{Instances, Mount};

use crate::passes::{Dispatch, NO_SEA_METERS};
use crate::senses::{Senses, senses_water};

const MAX_TICKS: u64 = 10_000_000;

struct Ticks(u64);

impl Checkpoint for Ticks {}

struct RunningSystems {
    gpu: Gpu,
    setup: SystemsSetup,
    water: Option<WaterMaps>,
    ticks: u64,
    /// For each system in order, its kernel, once it has run, and its report.
    systems: Vec<(Option<Kernel>, SystemReport)>,
    scratch: Scratch,
    /// Changes whenever the world may have.
    key: Key,
}

impl RunningSystems {
    fn new(gpu: &Gpu, setup: &SystemsSetup, water: Option<WaterMaps>, time_secs: f64) -> Self {
        let mut systems = Vec::new();
        for rules in setup.plan.rules.iter() {
            let report = |name: &String| SystemReport {
                entity: rules.entity.clone(),
                name: name.clone(),
                matches: 0,
                secs: 0.0,
            };
            systems.extend(rules.layout().systems.iter().map(|system| (None, report(&system.name))));
        }
        let ticks = (time_secs / setup.plan.tick_secs).round() as u64;
        Self {
            gpu: gpu.clone(),
            setup: setup.clone(),
            water,
            ticks,
            systems,
            scratch: Scratch::default(),
            key: Key::unique(),
        }
    }
}

impl Live for RunningSystems {
    fn step(&mut self, Step { end_secs, world, earlier, context, .. }: Step) -> Result<f64> {
        let SystemsSetup { plan, surroundings, .. } = &self.setup;
        self.key = Key::unique();
        let mut systems = self.systems.iter_mut();
        for rules in plan.rules.iter() {
            let live_field = |id: &FieldId| earlier.iter().find_map(|part| part.read_field(id).transpose()).transpose();
            let senses = Senses::live(&rules.kernel, surroundings, &self.gpu, self.water.as_ref(), live_field)?;
            let dispatch = Dispatch {
                wind_meters_per_sec: rules.wind_meters_per_sec.0.to_array(),
                step: self.ticks as u32,
                time_secs: (end_secs - plan.tick_secs) as f32,
                step_secs: plan.tick_secs as f32,
                flood_level_meters: senses.flood_level_meters.unwrap_or(NO_SEA_METERS),
                ..bytemuck::Zeroable::zeroed()
            };
            for (index, (kernel, report)) in (0..rules.layout().systems.len()).zip(&mut systems) {
                let start = context.clock.now();
                let run = SystemRun { rules, index, senses: &senses, dispatch, cancel: context.cancel };
                report.matches = run.run(kernel, &mut self.scratch, world)?;
                report.secs = context.clock.since(start).as_secs_f64();
            }
        }
        self.ticks += 1;
        Ok(end_secs)
    }

    fn fields(&mut self, FieldsRequest { world, .. }: &FieldsRequest) -> Result<Arc<dyn LiveFields>> {
        let rules = self.setup.plan.rules.iter();
        let sources = rules.flat_map(|rules| rules.layout().lookups.iter().zip(&rules.lookups));
        let originals =
            sources.filter(|(lookup, _)| lookup.component.is_none()).filter_map(|(_, source)| Some((*source)? as u32));
        Ok(Arc::new(SystemsFrame {
            key: self.key,
            setup_key: self.setup.key,
            has_moved_on: self.ticks > 0,
            world: world.state().expect("a runtime with systems has a world for them"),
            originals: originals.collect(),
            instances: world.instances(&self.setup.land),
            camera_mount: world.camera_mount(&self.setup.land),
            reports: self.systems.iter().map(|(_, report)| report.clone()).collect(),
        }))
    }

    fn checkpoint(&mut self) -> Result<Arc<dyn Checkpoint>> {
        Ok(Arc::new(Ticks(self.ticks)))
    }

    fn restore(&mut self, saved: &dyn Checkpoint, _: Now) -> Result<()> {
        self.ticks = downcast::<Ticks>(saved).0;
        self.key = Key::unique();
        Ok(())
    }

    fn follow(&mut self, setup: &dyn LiveSetup, _: Now) -> Result<Continuity> {
        if self.setup.is_same_as(setup) {
            // Another part may have come or gone, and its fields have other sizes than the stack's.
            for (kernel, _) in &mut self.systems {
                *kernel = None;
            }
        } else {
            *self = Self { ticks: self.ticks, ..Self::new(&self.gpu, downcast(setup), self.water.take(), 0.0) };
        }
        Ok(Continuity::Continued)
    }

    fn check_run(&self, from_secs: f64, to_secs: f64) -> Result<()> {
        match ((to_secs - from_secs) / self.setup.plan.tick_secs).round() as u64 {
            0..=MAX_TICKS => Ok(()),
            ticks => Err(BuildError::PastLimit(format!(
                "{to_secs} s is {ticks} ticks of the `dt` of `systems`, and the limit is {MAX_TICKS}"
            ))),
        }
    }

    fn tick_secs(&self) -> Option<f64> {
        self.setup.plan.sets_ticks.then_some(self.setup.plan.tick_secs)
    }

    fn senses_water(&self) -> bool {
        self.setup.plan.rules.iter().any(|rules| senses_water(&rules.kernel))
    }
}

/// The running world at one moment.
pub struct SystemsFrame {
    key: Key,
    setup_key: Key,
    has_moved_on: bool,
    pub world: WorldState,
    /// The indices of the entities that may be spawned.
    originals: BTreeSet<u32>,
    pub instances: Vec<Instances>,
    pub camera_mount: Option<Mount>,
    pub reports: Vec<SystemReport>,
}

impl SystemsFrame {
    /// Whether the frame was made under exactly the code, scene and land of `setup`.
    pub fn is_of(&self, setup: &SystemsSetup) -> bool {
        self.setup_key == setup.key
    }
}

impl LiveFields for SystemsFrame {
    fn key(&self) -> Option<Key> {
        Some(self.key)
    }

    fn has_moved_on(&self) -> bool {
        self.has_moved_on
    }

    fn has_moved_land(&self) -> bool {
        false
    }

    fn overlay(&self, _: &mut FieldSet, _: &BTreeSet<FieldId>, _: &mut Memo) -> Result<LandChange> {
        Ok(LandChange::None)
    }

    fn totals(&self) -> Result<Vec<(String, f64)>> {
        let count_of = |&original: &u32| {
            let count = self.world.spawned().filter(|&[_, source]| source == original).count();
            (format!("{}.count", self.world.name_of_source(original)), count as f64)
        };
        Ok(self.originals.iter().map(count_of).chain(self.world.totals()).collect())
    }
}
