//! The clock of a scene with running water or live processes. The window and the command line both advance one
//! `Simulator`, so they get the same bytes.
//!
//! With water, the clock moves in whole ticks. Within a tick, the live steps that end by the tick's end run first, and
//! see the water as the previous tick left it. The water then runs over the land as those steps have left it.

use std::sync::Arc;
use std::time::Instant;

use talweg_core::{Bits, Budget, Diagnostic, Key, Keyed, Stroke};
use talweg_erosion::water::SensedWater;
use talweg_fields::{FieldId, FieldInfo, Grid, LAKE, WATER};
use talweg_gpu::Gpu;
use talweg_graph::{BuildError, Context, Result};
use talweg_processes::{LiveProcesses, LiveSetup, LiveState, WaterMaps};

use crate::water_simulator::SavedWater;
use crate::{WaterFrame, WaterOutcome, WaterSetup, WaterSimulator};

const MAX_TICKS: u64 = 10_000_000;

/// All that a simulator needs in order to run.
#[derive(Clone, Default)]
pub struct SimulationSetup {
    pub water: Option<WaterSetup>,
    pub live: Option<LiveSetup>,
}

impl SimulationSetup {
    pub fn is_empty(&self) -> bool {
        self.water.is_none() && self.live.is_none()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        both_or_neither(&self.water, &other.water, WaterSetup::is_same_as)
            && both_or_neither(&self.live, &other.live, LiveSetup::is_same_as)
    }
}

fn both_or_neither<T>(a: &Option<T>, b: &Option<T>, agree: fn(&T, &T) -> bool) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => agree(a, b),
        (None, None) => true,
        _ => false,
    }
}

/// A simulation at one time, ready to show.
#[derive(Clone, Default)]
pub struct SimulationFrame {
    pub time_secs: f32,
    pub water: Option<WaterFrame>,
    /// The depths of the running water, if they were asked for.
    pub depths: Option<Keyed<Arc<Grid>>>,
    /// What an export needs of the running water, in a frame from `PlayerCommand::Capture`.
    pub water_outcome: Option<WaterOutcome>,
    pub live: LiveState,
    /// The shader fault that has stopped the clock, if any.
    pub fault: Option<Diagnostic>,
}

impl SimulationFrame {
    /// A key for everything in the frame but `water`, which is drawn as it comes.
    pub fn key(&self) -> Key {
        Key::of(&(Bits(self.time_secs), &self.depths, self.live.key(), self.fault.is_some()))
    }
}

pub(crate) struct TimelineSnapshot {
    pub time_secs: f64,
    water: Option<SavedWater>,
    live: LiveState,
}

impl TimelineSnapshot {
    pub fn size_bytes(&self) -> usize {
        self.live.size_bytes() + self.water.as_ref().map_or(0, |saved| saved.water.size_bytes())
    }
}

/// Advances the water and the live processes on one clock.
///
/// After a shader's error, call `recover` before anything else. After any other error, the simulator is unusable.
pub struct Simulator {
    gpu: Gpu,
    setup: SimulationSetup,
    pub water: Option<WaterSimulator>,
    live: Option<LiveProcesses>,
    /// What `live` sees of `water`.
    sensed: Option<SensedWater>,
    time_secs: f64,
}

impl Simulator {
    pub fn new(gpu: &Gpu, setup: &SimulationSetup) -> Result<Self> {
        let water = setup.water.as_ref().map(|setup| WaterSimulator::new(gpu, setup)).transpose()?;
        let mut simulator =
            Self { gpu: gpu.clone(), setup: setup.clone(), water, live: None, sensed: None, time_secs: 0.0 };
        simulator.start_live()?;
        Ok(simulator)
    }

    fn start_live(&mut self) -> Result<()> {
        let Some(setup) = &self.setup.live else {
            self.sensed = None;
            self.live = None;
            return Ok(());
        };
        let mut maps = None;
        if let Some(WaterSimulator { water, .. }) = &self.water {
            let sensed = SensedWater::new(&self.gpu, water)?;
            maps = Some(WaterMaps {
                dims: water.bed().lattice.dims,
                running: sensed.running.clone(),
                with_sea: sensed.with_sea.clone(),
            });
            self.sensed = Some(sensed);
        } else {
            self.sensed = None;
        }
        self.live = Some(LiveProcesses::new(&self.gpu, setup, maps, self.time_secs));
        Ok(())
    }

    pub fn setup(&self) -> &SimulationSetup {
        &self.setup
    }

    pub fn time_secs(&self) -> f64 {
        self.time_secs
    }

    pub fn budget(&self) -> Option<Budget> {
        self.water.as_ref().map(WaterSimulator::budget)
    }

    /// Takes in a changed scene, keeping what is under way. Returns false if any of the run had to restart.
    pub fn follow(&mut self, newer: &SimulationSetup) -> Result<bool> {
        let older = std::mem::replace(&mut self.setup, newer.clone());
        if !both_or_neither(&newer.water, &older.water, WaterSetup::can_continue) {
            // The water and the clock start again, and the processes go on from where they are.
            let state = self.live_state()?;
            *self = Self::new(&self.gpu, newer)?;
            if let Some(live) = &mut self.live {
                live.restore(&state, 0.0)?;
            }
            self.recover()?;
            return Ok(false);
        }
        if let Some(water) = &mut self.water
            && let Some(setup) = &newer.water
        {
            water.follow(setup)?;
        }
        let kept_everything = if let Some(live) = &mut self.live
            && let Some(setup) = &newer.live
        {
            live.follow(setup, self.time_secs)?
        } else {
            self.start_live()?;
            true
        };
        // If a live process's `height` member has gone, its changes must leave the water's bed too.
        if older.live.is_some() {
            self.shift_bed()?;
        }
        Ok(kept_everything)
    }

    /// Whether running on to this time gives what starting afresh would.
    pub fn can_reach(&self, time_secs: f64) -> bool {
        self.time_secs - self.water.as_ref().map_or(0.0, WaterSimulator::step_secs) / 2.0 <= time_secs
    }

    /// Refuses a run that would all but never end.
    pub fn check_run(&self, time_secs: f64) -> Result<()> {
        let ticks = self.water.as_ref().map_or(0, |water| water.ticks_until(time_secs));
        if ticks > MAX_TICKS {
            return Err(BuildError::PastLimit(format!(
                "{time_secs} s is {ticks} ticks of the simulation's `step`, and the limit is {MAX_TICKS}"
            )));
        }
        if let Some(live) = &self.live {
            live.check_run(time_secs)?;
        }
        Ok(())
    }

    /// When the next tick ends or, with no water, the next step.
    pub fn next_tick_secs(&self) -> f64 {
        if let Some(water) = &self.water {
            return self.time_secs + water.step_secs();
        }
        self.live.as_ref().and_then(|live| live.next_step_secs()).unwrap_or(self.time_secs)
    }

    /// Runs to `time_secs` or, with water, to the nearest tick. The run stops sooner if the deadline passes, but always
    /// makes some progress.
    pub fn run_until(&mut self, time_secs: f64, deadline: Option<Instant>, context: Context) -> Result<()> {
        let Some(ticks) = self.water.as_ref().map(|water| water.ticks_until(time_secs)) else {
            self.time_secs = match &mut self.live {
                Some(live) => live.run_until(time_secs, deadline, context)?,
                None => time_secs,
            };
            return Ok(());
        };
        for tick in 0..ticks {
            if tick > 0 && deadline.is_some_and(|at| Instant::now() >= at) {
                break;
            }
            context.cancel.check()?;
            (context.progress)("simulate", tick as f32 / ticks as f32);
            self.tick(deadline, Context { progress: &|_, _| {}, ..context })?;
        }
        Ok(())
    }

    /// Runs one tick. A tick that the deadline cuts short is taken up again by the next call.
    fn tick(&mut self, deadline: Option<Instant>, context: Context) -> Result<()> {
        let end_secs = self.next_tick_secs();
        if let (Some(live), Some(water), Some(sensed)) = (&mut self.live, &self.water, &self.sensed) {
            if live.senses_water() {
                self.gpu.scoped(|| water.water.sense(sensed))?;
            }
            let steps_before = live.steps_done();
            let is_done = live.run_until(end_secs, deadline, context)? == end_secs;
            if live.has_height() && live.steps_done() > steps_before {
                self.shift_bed()?;
            }
            if !is_done {
                return Ok(());
            }
        }
        if let Some(water) = &mut self.water {
            water.tick()?;
        }
        self.time_secs = end_secs;
        Ok(())
    }

    /// Moves the water's bed by the height changes of the live processes.
    fn shift_bed(&mut self) -> Result<()> {
        let Some(WaterSimulator { water, .. }) = &mut self.water else { return Ok(()) };
        if let Some(live) = &mut self.live {
            live.upload()?;
        }
        water.shift_bed(|encoder, bed| {
            if let Some(live) = &self.live {
                live.add_height_changes(encoder, bed);
            }
        })?;
        Ok(())
    }

    /// Takes the live processes back to the last frame.
    pub fn recover(&mut self) -> Result<()> {
        if let Some(live) = &mut self.live {
            live.recover(self.time_secs);
        }
        self.shift_bed()
    }

    pub fn paint(&mut self, field: &FieldId, stroke: &Stroke) -> Result<()> {
        if let Some(live) = &mut self.live {
            live.paint(field, stroke)?;
        }
        self.shift_bed()
    }

    pub fn live_state(&mut self) -> Result<LiveState> {
        match &mut self.live {
            Some(live) => live.state().cloned(),
            None => Ok(LiveState::default()),
        }
    }

    pub fn frame(&mut self, wants_depths: bool) -> Result<SimulationFrame> {
        let mut frame =
            SimulationFrame { time_secs: self.time_secs as f32, live: self.live_state()?, ..Default::default() };
        if let Some(simulator) = &mut self.water {
            let mut water = simulator.water_frame()?;
            water.land.heights = frame.live.move_land(water.land.heights);
            water.key = Key::of(&(water.key, frame.live.key()));
            if wants_depths {
                frame.depths = Some(Keyed { key: water.key, value: Arc::new(simulator.water.depths()?) });
            }
            frame.water = Some(water);
        }
        Ok(frame)
    }

    pub(crate) fn checkpoint(&mut self) -> Result<TimelineSnapshot> {
        let water = self.water.as_ref().map(WaterSimulator::save).transpose()?;
        Ok(TimelineSnapshot { time_secs: self.time_secs, water, live: self.live_state()? })
    }

    /// Goes back to a checkpoint. Only the state is restored: the current scene and shaders stay.
    pub(crate) fn restore(&mut self, saved: &TimelineSnapshot) -> Result<()> {
        self.time_secs = saved.time_secs;
        if let Some(water) = &mut self.water
            && let Some(saved_water) = &saved.water
        {
            water.restore(saved_water)?;
        }
        let Some(live) = &mut self.live else { return Ok(()) };
        live.restore(&saved.live, saved.time_secs)?;
        self.shift_bed()
    }
}

/// Whether showing the field of this name calls for a frame's `depths`.
pub fn is_water_depth(name: &str) -> bool {
    FieldInfo::named(name).is_some_and(|info| [LAKE, WATER].contains(&info.id()))
}
