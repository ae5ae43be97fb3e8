//! A runtime with its history, under a player's commands.

use std::sync::Arc;
use std::time::Duration;

use talweg_core::{Diagnostic, Key};
use talweg_fields::{FieldId, Grid, WaterBudget};
use talweg_graph::{BuildError, Context, Result};
use talweg_platform::Instant;
use talweg_processes::{LiveProcesses, LiveState, ProcessSetup, SystemsFrame, Totals, add_to_totals};
use talweg_runtime::{Continuity, Frame, FrameUse, LiveFields, Runtime, RuntimeSetup, TIMELINE_BUDGET_BYTES, Timeline};
use talweg_water::RunningWater;

use super::messages::{Playback, PlayerCommand};
use crate::Changes;

/// The budget's history is thinned out to stay under this length.
const MAX_RECORDS: usize = 2048;
/// The most lag that the player tries to catch up on. A machine that falls further behind lets the clock run slow.
const MAX_LAG_SECS: f64 = 0.5;

pub struct PlaybackLoop<'a> {
    context: Context<'a>,
    pub runtime: Runtime,
    timeline: Timeline,
    pub pace: f32,
    /// When the wall clock was last read.
    clock_read_at: Instant,
    /// How far the runtime was behind the wall clock at `clock_read_at`, in the scene's seconds.
    lag_secs: f64,
    /// Whether the last time slice ended before the runtime had caught up.
    pub is_behind: bool,
    /// Whether there has been a frame or a command since the timeline was last offered a checkpoint. A checkpoint is
    /// a whole copy, so skipped frames get none.
    may_record: bool,
    /// A shader's fault, which holds the clock still until something changes.
    fault: Option<Diagnostic>,
    shown: Option<FieldId>,
    budgets: Vec<(f64, WaterBudget)>,
    totals: Arc<Totals>,
    /// The key of the live state that was last added to `totals`.
    totalled: Option<Key>,
    /// Whether the next frame is one that the timeline has gone to.
    has_sought: bool,
}

impl<'a> PlaybackLoop<'a> {
    pub fn new(context: Context<'a>, setup: &RuntimeSetup) -> Result<Self> {
        Ok(Self {
            context,
            runtime: Runtime::new(context.gpu.get()?, setup)?,
            timeline: Timeline::new(TIMELINE_BUDGET_BYTES),
            pace: 0.0,
            clock_read_at: Instant::now(),
            lag_secs: 0.0,
            is_behind: false,
            may_record: true,
            fault: None,
            shown: None,
            budgets: Vec::new(),
            totals: Arc::default(),
            totalled: None,
            has_sought: false,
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
        let before_secs = self.runtime.time_secs();
        let now = Instant::now();
        let most_secs = pace * MAX_LAG_SECS + self.runtime.tick_secs().unwrap_or(0.0);
        let due_secs = self.lag_secs + pace * (now - self.clock_read_at).as_secs_f64();
        let goal_secs = before_secs + due_secs.min(most_secs);
        self.run_until(goal_secs, Some(self.context.clock.now() + time_slice))?;
        self.is_behind = now.elapsed() >= time_slice;
        self.clock_read_at = now;
        self.lag_secs = goal_secs - self.runtime.time_secs();
        Ok(self.runtime.time_secs() != before_secs || self.fault.is_some())
    }

    fn run_until(&mut self, time_secs: f64, deadline: Option<Duration>) -> Result<()> {
        let recorded =
            if std::mem::take(&mut self.may_record) { self.timeline.record(&mut self.runtime) } else { Ok(()) };
        let now_secs = self.runtime.time_secs();
        self.budgets.retain(|(secs, _)| *secs < now_secs);
        if self.budgets.len() >= MAX_RECORDS {
            self.budgets = self.budgets.iter().copied().step_by(2).collect();
        }
        self.budgets.extend(self.budget().map(|budget| (now_secs, budget)));
        let outcome = recorded.and_then(|()| self.runtime.run_until(time_secs, deadline, self.context));
        self.hold_on_fault(outcome)
    }

    fn hold_on_fault(&mut self, outcome: Result<()>) -> Result<()> {
        let Err(BuildError::Shader(fault)) = outcome else { return outcome };
        self.fault = Some(fault);
        self.runtime.recover()
    }

    pub fn playback(&mut self) -> Result<Playback> {
        self.may_record = true;
        let frame_use = if self.is_running() { FrameUse::Playing } else { FrameUse::Still };
        let frame = match self.runtime.frame(frame_use, self.shown.as_ref()) {
            Ok(frame) => frame,
            // Some faults show only when a frame is made.
            Err(error) => {
                self.hold_on_fault(Err(error))?;
                self.runtime.frame(FrameUse::Still, self.shown.as_ref())?
            }
        };
        let now_secs = self.runtime.time_secs();
        let key = Some(Key::of(&(
            frame.part::<LiveState>().map(LiveFields::key),
            frame.part::<SystemsFrame>().map(LiveFields::key),
        )));
        // The plot keeps the later totals for as long as the timeline keeps those times.
        if std::mem::replace(&mut self.totalled, key) != key && !self.has_sought {
            add_to_totals(Arc::make_mut(&mut self.totals), &frame, now_secs)?;
        }
        self.has_sought = false;
        let earlier = self.budgets.iter().copied().filter(|(secs, _)| *secs < now_secs);
        Ok(Playback {
            frame: Frame { fault: self.fault.clone(), ..frame },
            budgets: earlier.chain(self.budget().map(|budget| (now_secs, budget))).collect(),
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
        self.hold_on_fault(outcome)
    }

    fn try_command(&mut self, command: PlayerCommand) -> Result<()> {
        match command {
            PlayerCommand::Follow(setup) => self.follow(&setup)?,
            PlayerCommand::Pace(pace) => self.pace = pace,
            PlayerCommand::Step if self.fault.is_some() => {}
            PlayerCommand::Step => self.run_until(self.runtime.next_tick_secs(), None)?,
            PlayerCommand::Reset => {
                let pace = self.pace;
                let shown = self.shown.take();
                *self = Self { pace, shown, ..Self::new(self.context, self.runtime.setup())? };
            }
            PlayerCommand::Seek(time_secs) => {
                self.fault = None;
                self.timeline.seek(&mut self.runtime, time_secs.into())?;
                self.has_sought = true;
            }
            PlayerCommand::Paint(field, stroke) => {
                self.fault = None;
                self.timeline.forget_from(self.runtime.time_secs());
                self.runtime.paint(&field, &stroke)?;
            }
            PlayerCommand::Show(shown) => self.shown = shown,
            PlayerCommand::Capture(reply) => _ = reply.send(self.runtime.frame(FrameUse::Export, None)?),
            PlayerCommand::KeepCarving(reply) => {
                self.pace = 0.0;
                if let Some(changes) = self.changes()? {
                    _ = reply.send(changes);
                }
            }
            PlayerCommand::CarvingKept { revision, file } => {
                if let Some(water) = self.runtime.part_mut::<RunningWater>() {
                    water.note_kept(revision, file);
                }
                // An earlier checkpoint would bring back carving that is now in the land.
                self.timeline.clear();
            }
        }
        Ok(())
    }

    fn follow(&mut self, setup: &RuntimeSetup) -> Result<()> {
        self.fault = None;
        if self.runtime.follow(setup)? == Continuity::Restarted {
            self.timeline.clear();
            self.totals = Arc::default();
        }
        // What starts at 0 has been made anew. A run that has been scrubbed back to there is still on the timeline.
        if self.runtime.time_secs() == 0.0 {
            self.timeline.replace_start(&mut self.runtime)?;
        }
        Ok(())
    }

    fn budget(&self) -> Option<WaterBudget> {
        self.runtime.part().map(RunningWater::budget)
    }

    /// The live processes, in main memory.
    fn live_state(&mut self) -> Result<LiveState> {
        match self.runtime.part_mut::<LiveProcesses>() {
            Some(live) => live.read_back().cloned(),
            None => Ok(LiveState::default()),
        }
    }

    /// What the run has done to the land. `None` if nothing in it moves the land.
    fn changes(&mut self) -> Result<Option<Changes>> {
        let live = self.live_state()?;
        let mut domains = Vec::from_iter(live.moved_domain());
        // A coarser layer would be sampled bicubically, and ring where the picture of the run did not.
        if let Some(domain) = live.moved_domain()
            && let Some(setup) = self.runtime.setup().part::<ProcessSetup>()
        {
            domains.push(domain.on_grid(setup.land_dims));
        }
        let mut carved = None;
        if let Some(water) = self.runtime.part_mut::<RunningWater>() {
            domains.push(water.domain());
            carved = Some(water.offer_carving()?);
        }
        let Some(domain) = domains.into_iter().max_by_key(|domain| domain.dims().samples()) else { return Ok(None) };
        let carved = Arc::new(carved.unwrap_or_else(|| Grid::zeros(domain.dims()))).fitted_to(domain.dims());
        Ok(Some(Changes::new(carved, &live, domain)))
    }
}
