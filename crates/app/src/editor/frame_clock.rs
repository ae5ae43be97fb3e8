//! The editor's clock. It is the wall's, unless there is running water, whose ticks it then follows.

use std::time::Instant;

use talweg_gpu::GpuError;
use talweg_session::Status;
use talweg_sim::{Playback, Player, PlayerCommand, WaterSetup};
use talweg_ui::Clock;

use super::jobs::BackgroundJobs;

/// What Step adds where no water, solver or agents set the tick.
const STEP_SECS: f32 = 1.0 / 30.0;

pub struct FrameClock {
    time_secs: f32,
    /// The user's choice, once they have made one.
    pub is_playing: Option<bool>,
    pub speed: f32,
    /// Whether what a simulation has cut is being written.
    pub is_keeping: bool,
    is_software: bool,
    step_secs: f32,
    last_tick: Option<Instant>,
    water: Option<Water>,
    pub playback: Playback,
}

/// A player, and what it was last told.
struct Water {
    player: Player,
    water_setup: WaterSetup,
    pace: f32,
}

impl FrameClock {
    pub fn new(is_software: bool) -> Self {
        Self {
            time_secs: 0.0,
            is_playing: None,
            speed: 1.0,
            is_keeping: false,
            is_software,
            step_secs: STEP_SECS,
            last_tick: None,
            water: None,
            playback: Playback::default(),
        }
    }

    pub fn clock(&self, status: &Status) -> Clock {
        let has_water = self.water.is_some();
        let simulates = has_water || status.live_step_secs.is_some();
        // Ripples alone are not worth keeping a software adapter at draft quality for, and a simulation waits to be asked.
        let is_playing = self.is_playing.unwrap_or(!simulates && (status.land_moves || !self.is_software));
        let matters = simulates || status.land_moves || status.look_moves;
        Clock {
            time_secs: self.time_secs,
            is_playing,
            speed: self.speed,
            matters,
            has_water,
            has_live_changes: status.unmoved_heights.is_some(),
            land_is_frozen: status.land_is_frozen,
        }
    }

    /// Moves time on, and returns whether it is the wall clock that does so.
    pub fn tick(&mut self, status: &Status, jobs: &mut BackgroundJobs) -> Result<bool, GpuError> {
        self.follow(status.water_setup.as_ref(), jobs);
        self.step_secs = status.live_step_secs.unwrap_or(STEP_SECS);
        let (clock, now) = (self.clock(status), Instant::now());
        let is_running = clock.is_playing && clock.matters && !clock.has_water;
        let last_tick = std::mem::replace(&mut self.last_tick, is_running.then_some(now));
        self.time_secs +=
            last_tick.filter(|_| is_running).map_or(0.0, |last| self.speed * (now - last).as_secs_f32().min(0.5));
        if let Some(water) = &mut self.water {
            let pace = if clock.is_playing { self.speed } else { 0.0 };
            if std::mem::replace(&mut water.pace, pace) != pace {
                water.player.send(PlayerCommand::Pace(pace));
            }
            water.player.latest().into_iter().for_each(|latest| self.playback = latest);
            self.time_secs = self.playback.water_frame.as_ref().map_or(0.0, |water_frame| water_frame.time_secs);
        }
        self.playback.failure.take().map_or(Ok(is_running), Err)
    }

    fn follow(&mut self, water_setup: Option<&WaterSetup>, jobs: &mut BackgroundJobs) {
        match (&mut self.water, water_setup) {
            (Some(water), Some(water_setup)) if !water_setup.is_same_as(&water.water_setup) => {
                water.water_setup = water_setup.clone();
                water.player.send(PlayerCommand::Follow(Box::new(water_setup.clone())));
            }
            (None, Some(water_setup)) => {
                let player = Player::start(&jobs.gpu, water_setup.clone(), jobs.waker());
                self.water = Some(Water { player, water_setup: water_setup.clone(), pace: 0.0 });
            }
            (Some(_), None) => {
                jobs.dispose(self.water.take());
                self.playback = Playback::default();
            }
            _ => {}
        }
    }

    pub fn send(&mut self, command: PlayerCommand) {
        if matches!(command, PlayerCommand::Step | PlayerCommand::KeepCarving(_)) {
            self.is_playing = Some(false);
        }
        match (&self.water, command) {
            (Some(water), command) => water.player.send(command),
            (None, PlayerCommand::Step) => self.time_secs += self.step_secs,
            (None, PlayerCommand::Reset) => self.time_secs = 0.0,
            (None, _) => {}
        }
    }
}
