//! A simulator with its history, under a player's commands.

use std::sync::Arc;
use std::time::{Duration, Instant};

use talweg_core::components::Heightmap;
use talweg_core::{Budget, Diagnostic, Key};
use talweg_erosion::water::Shifts;
use talweg_fields::Grid;
use talweg_graph::{BuildError, Context, Result};
use talweg_processes::Totals;

use super::messages::{Playback, PlayerCommand};
use crate::{Changes, SimulationFrame, SimulationSetup, Simulator, TIMELINE_BUDGET_BYTES, Timeline};

/// The budget's history is thinned out to stay under this length.
const MAX_RECORDS: usize = 2048;
/// The most lag that the player tries to catch up on. A machine that falls further behind lets the clock run slow.
const MAX_LAG_SECS: f64 = 0.5;

struct KeptCarving {
    revision: u64,
    file: String,
    shifts: Shifts,
}

pub struct PlaybackLoop<'a> {
    context: Context<'a>,
    pub simulator: Simulator,
    timeline: Timeline,
    pub pace: f32,
    /// When the wall clock was last read.
    clock_read_at: Instant,
    /// How far the simulator was behind the wall clock at `clock_read_at`, in the scene's seconds.
    lag_secs: f64,
    /// Whether the last time slice ended before the simulator had caught up.
    pub is_behind: bool,
    /// Whether there has been a frame or a command since the timeline was last offered a checkpoint. A checkpoint is
    /// read back whole, so skipped frames get none.
    may_record: bool,
    /// A shader's fault, which holds the clock still until something changes.
    fault: Option<Diagnostic>,
    reads_depths: bool,
    budgets: Vec<(f64, Budget)>,
    totals: Arc<Totals>,
    /// The key of the live state that was last added to `totals`.
    totalled: Key,
    /// The water's carving, as `KeepCarving` last sent it.
    offered: Option<Shifts>,
    /// Carving that is in the scene, but not yet in the water's bed.
    kept: Option<KeptCarving>,
}

impl<'a> PlaybackLoop<'a> {
    pub fn new(context: Context<'a>, setup: &SimulationSetup) -> Result<Self> {
        Ok(Self {
            context,
            simulator: Simulator::new(context.gpu, setup)?,
            timeline: Timeline::new(TIMELINE_BUDGET_BYTES),
            pace: 0.0,
            clock_read_at: Instant::now(),
            lag_secs: 0.0,
            is_behind: false,
            may_record: true,
            fault: None,
            reads_depths: false,
            budgets: Vec::new(),
            totals: Arc::default(),
            totalled: Key::default(),
            offered: None,
            kept: None,
        })
    }

    pub fn is_running(&self) -> bool {
        self.pace > 0.0 && self.fault.is_none()
    }

    /// Catches up with the wall clock for about `time_slice` at most. Returns whether there is anything to show.
    pub fn catch_up(&mut self, time_slice: Duration) -> Result<bool> {
        if !self.is_running() {
            return Ok(false);
        }
        let pace = f64::from(self.pace);
        let before_secs = self.simulator.time_secs();
        let now = Instant::now();
        let most_secs = pace * MAX_LAG_SECS + self.simulator.water.as_ref().map_or(0.0, |water| water.step_secs());
        let due_secs = self.lag_secs + pace * (now - self.clock_read_at).as_secs_f64();
        let goal_secs = before_secs + due_secs.min(most_secs);
        self.run_until(goal_secs, Some(now + time_slice))?;
        self.is_behind = now.elapsed() >= time_slice;
        self.clock_read_at = now;
        self.lag_secs = goal_secs - self.simulator.time_secs();
        Ok(self.simulator.time_secs() != before_secs || self.fault.is_some())
    }

    fn run_until(&mut self, time_secs: f64, deadline: Option<Instant>) -> Result<()> {
        let recorded =
            if std::mem::take(&mut self.may_record) { self.timeline.record(&mut self.simulator) } else { Ok(()) };
        let now_secs = self.simulator.time_secs();
        self.budgets.retain(|(secs, _)| *secs < now_secs);
        if self.budgets.len() >= MAX_RECORDS {
            self.budgets = self.budgets.iter().copied().step_by(2).collect();
        }
        self.budgets.extend(self.simulator.budget().map(|budget| (now_secs, budget)));
        let outcome = recorded.and_then(|()| self.simulator.run_until(time_secs, deadline, self.context));
        self.hold_on_fault(outcome)
    }

    fn hold_on_fault(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(BuildError::Shader(fault)) = outcome else { return outcome };
        self.fault = Some(fault);
        self.simulator.recover()
    }

    pub fn playback(&mut self) -> Result<Playback> {
        self.may_record = true;
        // Some faults show only when the state is read.
        let read = self.simulator.live_state().map(drop);
        self.hold_on_fault(read)?;
        let frame = self.simulator.frame(self.reads_depths)?;
        let now_secs = self.simulator.time_secs();
        let live_key = frame.live.key();
        if live_key != self.totalled {
            self.totalled = live_key;
            frame.live.add_to_totals(Arc::make_mut(&mut self.totals), now_secs);
        }
        let earlier = self.budgets.iter().copied().filter(|(secs, _)| *secs < now_secs);
        Ok(Playback {
            frame: SimulationFrame { fault: self.fault.clone(), ..frame },
            budgets: earlier.chain(self.simulator.budget().map(|budget| (now_secs, budget))).collect(),
            totals: Arc::clone(&self.totals),
            checkpoints_secs: self.timeline.times_secs(),
            failure: None,
        })
    }

    pub fn apply_command(&mut self, command: PlayerCommand) -> Result<()> {
        let was_running = self.is_running();
        self.may_record = true;
        let outcome = self.try_command(command);
        if !was_running {
            self.clock_read_at = Instant::now();
            self.lag_secs = 0.0;
        }
        if self.simulator.time_secs() == 0.0 {
            self.kept = None;
        }
        self.hold_on_fault(outcome)
    }

    fn try_command(&mut self, command: PlayerCommand) -> Result<()> {
        match command {
            PlayerCommand::Follow(setup) => self.follow(&setup)?,
            PlayerCommand::Pace(pace) => self.pace = pace,
            PlayerCommand::Step if self.fault.is_some() => {}
            PlayerCommand::Step => self.run_until(self.simulator.next_tick_secs(), None)?,
            PlayerCommand::Reset => {
                let pace = self.pace;
                let reads_depths = self.reads_depths;
                *self = Self { pace, reads_depths, ..Self::new(self.context, self.simulator.setup())? };
            }
            PlayerCommand::Seek(time_secs) => {
                self.fault = None;
                self.timeline.seek(&mut self.simulator, time_secs.into())?;
                // The plot keeps the later totals for as long as the timeline keeps those times.
                self.totalled = self.simulator.live_state()?.key();
            }
            PlayerCommand::Paint(field, stroke) => {
                self.fault = None;
                self.timeline.forget_from(self.simulator.time_secs());
                self.simulator.paint(&field, &stroke)?;
            }
            PlayerCommand::ReadDepths(is_wanted) => self.reads_depths = is_wanted,
            PlayerCommand::Capture(reply) => _ = reply.send(self.capture()?),
            PlayerCommand::KeepCarving(reply) => {
                self.pace = 0.0;
                if let Some(changes) = self.changes()? {
                    _ = reply.send(changes);
                }
            }
            PlayerCommand::CarvingKept { revision, file } => {
                if let Some(shifts) = self.offered.take() {
                    self.kept = Some(KeptCarving { revision, file, shifts });
                }
                // An earlier checkpoint would bring back carving that is now in the land.
                self.timeline.clear();
            }
        }
        Ok(())
    }

    fn follow(&mut self, setup: &SimulationSetup) -> Result<()> {
        if let Some(simulator) = &mut self.simulator.water
            && let Some(newer) = &setup.water
        {
            // If the kept carving's layer is undone before the layer is built, the water keeps the carving.
            let has_layer = |file: &String| newer.scene.all::<Heightmap>().iter().any(|layer| layer.file == *file);
            self.kept.take_if(|kept| newer.revision >= kept.revision && !has_layer(&kept.file));
            let is_new_bed = newer.bed.key != simulator.water_setup.bed.key;
            if let Some(kept) = self.kept.take_if(|kept| newer.revision >= kept.revision && is_new_bed) {
                simulator.water.forget(&kept.shifts)?;
                self.timeline.clear();
            }
        }
        self.fault = None;
        if !self.simulator.follow(setup)? {
            self.timeline.clear();
            self.totals = Arc::default();
            self.offered = None;
        }
        // The state at time 0 has been rebuilt. A run that was scrubbed back to 0 is still on the timeline.
        if self.simulator.time_secs() == 0.0 {
            self.timeline.replace_start(&mut self.simulator)?;
        }
        Ok(())
    }

    fn capture(&mut self) -> Result<SimulationFrame> {
        let kept = self.kept.as_ref().map(|kept| &kept.shifts);
        let time_secs = self.simulator.time_secs() as f32;
        // Water that has not begun is the same as an export starts with.
        let water = self.simulator.water.as_ref().filter(|water| water.ticks > 0);
        let water_outcome = water.map(|water| water.outcome(kept)).transpose()?;
        Ok(SimulationFrame { time_secs, water_outcome, live: self.simulator.live_state()?, ..Default::default() })
    }

    /// What the run has done to the land. `None` if nothing in the simulation moves the land.
    fn changes(&mut self) -> Result<Option<Changes>> {
        let live = self.simulator.live_state()?;
        let water = self.simulator.water.as_ref();
        self.offered = water.map(|simulator| simulator.water.shifts()).transpose()?;
        // A coarser layer would be sampled bicubically, and ring where the picture of the run did not.
        let shown = live
            .moved_domain()
            .zip(self.simulator.setup().live.as_ref())
            .map(|(domain, setup)| domain.on_grid(setup.land_dims));
        let of_water = water.map(|simulator| simulator.water_setup.land.domain());
        let domains = [live.moved_domain(), shown, of_water].into_iter().flatten();
        let Some(domain) = domains.max_by_key(|domain| domain.dims().samples()) else { return Ok(None) };
        let carved =
            self.offered.as_ref().map(|shifts| shifts.meters_since(self.kept.as_ref().map(|kept| &kept.shifts)));
        let carved = Arc::new(carved.unwrap_or_else(|| Grid::zeros(domain.dims()))).fitted_to(domain.dims());
        Ok(Some(Changes::new(carved, &live, domain)))
    }
}
