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
/// A machine that falls further behind than this lets the clock run slow, and does not try to catch up.
const MAX_ARREARS_SECS: f64 = 0.5;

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
    /// When the wall clock was last read, and how far the simulator was behind it then, in the scene's seconds.
    arrears: (Instant, f64),
    /// Whether the last turn ended before it had caught up.
    pub is_behind: bool,
    /// Whether there has been a frame or a command since the timeline was last offered a checkpoint. Each is read back
    /// whole, so frames that are skipped have none.
    may_record: bool,
    /// It holds the clock still until something changes.
    fault: Option<Diagnostic>,
    reads_depths: bool,
    budgets: Vec<(f64, Budget)>,
    totals: Arc<Totals>,
    /// Of the state that `totals` last had.
    totalled: Key,
    /// What `KeepCarving` last sent of the water's, and what is in the scene and not yet in the bed.
    offered: Option<Shifts>,
    kept: Option<KeptCarving>,
}

impl<'a> PlaybackLoop<'a> {
    pub fn new(context: Context<'a>, setup: &SimulationSetup) -> Result<Self> {
        Ok(Self {
            context,
            simulator: Simulator::new(context.gpu, setup)?,
            timeline: Timeline::new(TIMELINE_BUDGET_BYTES),
            pace: 0.0,
            arrears: (Instant::now(), 0.0),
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

    /// Catches up with the wall clock for about `turn` at most. Returns whether there is anything new to show.
    pub fn catch_up(&mut self, turn: Duration) -> Result<bool> {
        if !self.is_running() {
            return Ok(false);
        }
        let pace = f64::from(self.pace);
        let before_secs = self.simulator.time_secs();
        let now = Instant::now();
        let most_secs = pace * MAX_ARREARS_SECS + self.simulator.water.as_ref().map_or(0.0, |water| water.step_secs());
        let goal_secs = before_secs + (self.arrears.1 + pace * (now - self.arrears.0).as_secs_f64()).min(most_secs);
        self.run_until(goal_secs, Some(now + turn))?;
        self.is_behind = now.elapsed() >= turn;
        self.arrears = (now, goal_secs - self.simulator.time_secs());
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
        if std::mem::replace(&mut self.totalled, frame.live.key()) != self.totalled {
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
            self.arrears = (Instant::now(), 0.0);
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
                self.changes()?.into_iter().for_each(|changes| _ = reply.send(changes));
            }
            PlayerCommand::CarvingKept { revision, file } => {
                self.kept =
                    self.offered.take().map(|shifts| KeptCarving { revision, file, shifts }).or(self.kept.take());
                // Going back would bring back what is now in the land.
                self.timeline.clear();
            }
        }
        Ok(())
    }

    fn follow(&mut self, setup: &SimulationSetup) -> Result<()> {
        if let Some((simulator, newer)) = self.simulator.water.as_mut().zip(setup.water.as_ref()) {
            // If its layer is undone before it has been built, the water keeps the carving.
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
            (self.totals, self.offered) = (Arc::default(), None);
        }
        // What starts at 0 has been made anew. A run that has been scrubbed back to there is still on the timeline.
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

    /// `None` if nothing here moves the land.
    fn changes(&mut self) -> Result<Option<Changes>> {
        let live = self.simulator.live_state()?;
        let water = self.simulator.water.as_ref();
        self.offered = water.map(|simulator| simulator.water.shifts()).transpose()?;
        // A coarser layer would be sampled bicubically, and ring where the picture of the run did not.
        let shown = live
            .moved_domain()
            .zip(self.simulator.setup().live.as_ref())
            .map(|(own, setup)| own.on_grid(setup.land_dims));
        let of_water = water.map(|simulator| simulator.water_setup.land.domain());
        let domains = [live.moved_domain(), shown, of_water].into_iter().flatten();
        let Some(domain) = domains.max_by_key(|domain| domain.dims().samples()) else { return Ok(None) };
        let carved =
            self.offered.as_ref().map(|shifts| shifts.meters_since(self.kept.as_ref().map(|kept| &kept.shifts)));
        let carved = Arc::new(carved.unwrap_or_else(|| Grid::zeros(domain.dims()))).fitted_to(domain.dims());
        Ok(Some(Changes::new(carved, &live, domain)))
    }
}
