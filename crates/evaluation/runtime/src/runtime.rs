//! The clock, the world and the parts that run under them. The window and the command line both advance one `Runtime`,
//! so they get the same bytes.
//!
//! With water or systems, the clock moves in whole ticks. Within a tick, the steps that end by its end come first, and see the water
//! as the last tick left it. The water then runs over the land as they have left that.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::time::Duration;

use glam::DVec2;
use talweg_fields::FieldId;
use talweg_gpu::Gpu;
use talweg_graph::{Checkpoint, Context, Result};
use talweg_scene::Stroke;

use crate::setup::kind_of;
use crate::{
    Continuity, FieldsRequest, Frame, FrameUse, Live, Now, RuntimeSetup, RuntimeWorld, Step, Tick, WorldState,
};

struct Part {
    kind: TypeId,
    live: Box<dyn Live>,
}

/// All that is needed to go back to a time.
pub(crate) struct Snapshot {
    pub time_secs: f64,
    wind_travel_meters: DVec2,
    parts: Vec<(TypeId, Arc<dyn Checkpoint>)>,
    world: Option<WorldState>,
}

impl Snapshot {
    pub fn size_bytes(&self) -> usize {
        self.parts.iter().map(|(_, saved)| saved.size_bytes()).sum::<usize>()
            + self.world.as_ref().map_or(0, WorldState::size_bytes)
    }
}

/// After an error other than a shader's, a runtime is of no further use. After a shader's, call `recover` first.
pub struct Runtime {
    gpu: Gpu,
    setup: RuntimeSetup,
    world: RuntimeWorld,
    /// In the order of the setup's parts.
    parts: Vec<Part>,
    time_secs: f64,
    /// How far the air has moved so far.
    wind_travel_meters: DVec2,
}

impl Runtime {
    pub fn new(gpu: &Gpu, setup: &RuntimeSetup) -> Result<Self> {
        let mut runtime = Self {
            gpu: gpu.clone(),
            setup: setup.clone(),
            world: RuntimeWorld::resumed(&setup.scene, setup.schema(), None),
            parts: Vec::new(),
            time_secs: 0.0,
            wind_travel_meters: DVec2::ZERO,
        };
        runtime.start_missing_parts()?;
        Ok(runtime)
    }

    /// Starts the last part first, since the others may sense its water.
    fn start_missing_parts(&mut self) -> Result<()> {
        for setup in self.setup.parts().rev() {
            let kind = kind_of(setup);
            if self.parts.iter().all(|part| part.kind != kind) {
                let water = self.parts.last_mut().map(|part| part.live.share_water()).transpose()?.flatten();
                let now = Now { time_secs: self.time_secs, world: &mut self.world };
                self.parts.insert(0, Part { kind, live: setup.start(&self.gpu, now, water)? });
            }
        }
        self.parts.sort_by_key(|part| self.setup.parts().position(|setup| kind_of(setup) == part.kind));
        Ok(())
    }

    pub fn setup(&self) -> &RuntimeSetup {
        &self.setup
    }

    pub fn time_secs(&self) -> f64 {
        self.time_secs
    }

    pub fn part<T: Live>(&self) -> Option<&T> {
        self.parts.iter().find_map(|part| (&*part.live as &dyn Any).downcast_ref())
    }

    pub fn part_mut<T: Live>(&mut self) -> Option<&mut T> {
        self.parts.iter_mut().find_map(|part| (&mut *part.live as &mut dyn Any).downcast_mut())
    }

    /// The length of a tick, if the clock moves in whole ones.
    pub fn tick_secs(&self) -> Option<f64> {
        self.parts.last()?.live.tick_secs()
    }

    /// When the next tick ends or, with no ticks, the next step.
    pub fn next_tick_secs(&self) -> f64 {
        match self.tick_secs() {
            Some(tick_secs) => self.time_secs + tick_secs,
            None => {
                let steps = self.parts.iter().filter_map(|part| part.live.next_step_secs());
                steps.reduce(f64::min).unwrap_or(self.time_secs)
            }
        }
    }

    /// Whether running on to this time gives what starting afresh would.
    pub fn can_reach(&self, time_secs: f64) -> bool {
        self.time_secs - self.tick_secs().unwrap_or(0.0) / 2.0 <= time_secs
    }

    /// Refuses a run that would all but never end.
    pub fn check_run(&self, time_secs: f64) -> Result<()> {
        for part in self.parts.iter().rev() {
            part.live.check_run(self.time_secs, time_secs)?;
        }
        Ok(())
    }

    /// Takes in a changed scene, and keeps what is under way.
    pub fn follow(&mut self, newer: &RuntimeSetup) -> Result<Continuity> {
        if !newer.keeps_clock(&self.setup) {
            self.restart_clock(newer)?;
            return Ok(Continuity::Restarted);
        }
        if newer.revision != self.setup.revision || newer.schema() != self.setup.schema() {
            self.world = RuntimeWorld::resumed(&newer.scene, newer.schema(), self.world.state().as_ref());
        }
        let had_ground_movers = self.parts.len() > 1;
        self.setup = newer.clone();
        self.parts.retain(|part| newer.of_kind(part.kind).is_some());
        let mut continuity = Continuity::Continued;
        for part in self.parts.iter_mut().rev() {
            let Some(setup) = newer.of_kind(part.kind) else { continue };
            let now = Now { time_secs: self.time_secs, world: &mut self.world };
            if part.live.follow(setup, now)? == Continuity::Restarted {
                continuity = Continuity::Restarted;
            }
        }
        self.start_missing_parts()?;
        // A change of height that has gone must leave the bed too.
        if had_ground_movers {
            self.shift_bed()?;
        }
        Ok(continuity)
    }

    /// The clock and the part that sets its ticks start again, and the other parts go on from where they are.
    fn restart_clock(&mut self, newer: &RuntimeSetup) -> Result<()> {
        self.parts.retain(|part| part.live.tick_secs().is_none());
        let saved = Snapshot { time_secs: 0.0, wind_travel_meters: DVec2::ZERO, ..self.snapshot()? };
        *self = Self::new(&self.gpu, newer)?;
        self.restore(&saved)?;
        self.recover()
    }

    /// Runs to `time_secs`, or to the nearest tick. It stops sooner once the context's clock has passed `deadline`, but
    /// always gets somewhere.
    pub fn run_until(&mut self, time_secs: f64, deadline: Option<Duration>, context: Context) -> Result<()> {
        let Some(tick_secs) = self.tick_secs() else {
            let mut end_secs = time_secs;
            for part in &mut self.parts {
                end_secs = part.live.step(Step {
                    end_secs,
                    deadline,
                    tick: None,
                    world: &mut self.world,
                    earlier: &[],
                    context,
                })?;
            }
            self.time_secs = end_secs;
            return Ok(());
        };
        let ticks = ((time_secs - self.time_secs) / tick_secs).round() as u64;
        for tick in 0..ticks {
            if tick > 0 && deadline.is_some_and(|at| context.clock.now() >= at) {
                break;
            }
            context.cancel.check()?;
            (context.progress)("simulate", tick as f32 / ticks as f32);
            self.tick(tick_secs, deadline, Context { progress: &|_, _| {}, ..context })?;
        }
        Ok(())
    }

    /// A tick that the deadline cuts short is taken up again by the next call.
    fn tick(&mut self, tick_secs: f64, deadline: Option<Duration>, context: Context) -> Result<()> {
        let end_secs = self.time_secs + tick_secs;
        let last = self.parts.len() - 1;
        for index in 0..last {
            if self.parts[index].live.senses_water() {
                self.parts[last].live.share_water()?;
            }
            let heights_before = self.parts[index].live.height_revision();
            let reached_secs = self.step_part(index, end_secs, deadline, None, context)?;
            if self.parts[index].live.height_revision() != heights_before {
                self.shift_bed()?;
            }
            if reached_secs != end_secs {
                return Ok(());
            }
        }
        let tick = self.world.run_systems(self.time_secs, self.wind_travel_meters);
        self.step_part(last, end_secs, deadline, Some(&tick), context)?;
        self.wind_travel_meters += tick.wind_meters_per_sec.as_dvec2() * tick_secs;
        self.time_secs = end_secs;
        Ok(())
    }

    fn step_part(
        &mut self,
        index: usize,
        end_secs: f64,
        deadline: Option<Duration>,
        tick: Option<&Tick>,
        context: Context,
    ) -> Result<f64> {
        let (earlier, rest) = self.parts.split_at_mut(index);
        let earlier: Vec<_> = earlier.iter().map(|part| &*part.live).collect();
        rest[0].live.step(Step { end_secs, deadline, tick, world: &mut self.world, earlier: &earlier, context })
    }

    /// Puts the part that sets the ticks on the land as the others have it.
    fn shift_bed(&mut self) -> Result<()> {
        let Some((last, others)) = self.parts.split_last_mut().filter(|(last, _)| last.live.tick_secs().is_some())
        else {
            return Ok(());
        };
        for part in others.iter_mut() {
            part.live.prepare_height_changes()?;
        }
        last.live.shift_bed(&|encoder, bed| {
            for part in others.iter() {
                part.live.add_height_changes(encoder, bed);
            }
        })
    }

    /// After a shader's error, takes the parts back to the last frame.
    pub fn recover(&mut self) -> Result<()> {
        for part in &mut self.parts {
            part.live.recover(self.time_secs)?;
        }
        self.shift_bed()
    }

    pub fn paint(&mut self, field: &FieldId, stroke: &Stroke) -> Result<()> {
        for part in &mut self.parts {
            part.live.paint(field, stroke)?;
        }
        self.shift_bed()
    }

    /// `shown` is the built-in field that the user is looking at, if any.
    pub fn frame(&mut self, mut frame_use: FrameUse, shown: Option<&FieldId>) -> Result<Frame> {
        if self.tick_secs().is_some() {
            self.world.run_systems(self.time_secs, self.wind_travel_meters);
            // What floats and rides is placed on heights in main memory.
            if frame_use == FrameUse::Playing && self.parts.iter().any(|part| part.live.height_revision().is_some()) {
                frame_use = FrameUse::Still;
            }
        }
        let mut frame = Frame::at(self.time_secs as f32);
        for part in &mut self.parts {
            let request = FieldsRequest {
                frame_use,
                shown,
                time_secs: self.time_secs,
                world: &self.world,
                earlier: &frame.parts,
            };
            let fields = part.live.fields(&request)?;
            frame.parts.push(fields);
        }
        Ok(frame)
    }

    pub(crate) fn snapshot(&mut self) -> Result<Snapshot> {
        let mut parts = Vec::new();
        for part in &mut self.parts {
            parts.push((part.kind, part.live.checkpoint()?));
        }
        Ok(Snapshot {
            time_secs: self.time_secs,
            wind_travel_meters: self.wind_travel_meters,
            parts,
            world: self.world.state(),
        })
    }

    /// Only the state goes back. The scene and the code stay those of now.
    pub(crate) fn restore(&mut self, saved: &Snapshot) -> Result<()> {
        self.time_secs = saved.time_secs;
        self.wind_travel_meters = saved.wind_travel_meters;
        if let Some(schema) = self.setup.schema() {
            self.world = RuntimeWorld::resumed(&self.setup.scene, Some(schema), saved.world.as_ref());
        }
        for index in (0..self.parts.len()).rev() {
            let part = &mut self.parts[index];
            match saved.parts.iter().find(|(kind, _)| *kind == part.kind) {
                Some((_, checkpoint)) => {
                    part.live.restore(&**checkpoint, Now { time_secs: saved.time_secs, world: &mut self.world })?;
                }
                // The part was added since, and starts again at that time.
                None if part.live.tick_secs().is_none() => _ = self.parts.remove(index),
                None => {}
            }
        }
        self.start_missing_parts()?;
        if self.parts.len() > 1 { self.shift_bed() } else { Ok(()) }
    }
}
