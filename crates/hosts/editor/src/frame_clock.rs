//! The editor's clock. It follows the wall clock, or the simulation's player if the scene has a simulation.

use std::sync::mpsc;

use talweg_fields::FieldId;
use talweg_platform::Instant;
use talweg_platform::threads;
use talweg_runtime::{Frame, RuntimeSetup};
use talweg_session::{Moment, Playback, Player, PlayerCommand, Status};
use talweg_ui::Clock;
use talweg_water::WaterSetup;

use crate::jobs::BackgroundJobs;

/// The time that the Step button adds when no water, solver or agents set the length of a tick.
const STEP_SECS: f32 = 1.0 / 30.0;

pub struct FrameClock {
    /// `None` until the user has chosen to play or pause.
    pub is_playing: Option<bool>,
    pub speed: f32,
    /// Whether Keep is writing the simulation's changes to the land.
    pub is_keeping: bool,
    /// The built-in field that is being shown.
    pub shown: Option<FieldId>,
    last_tick: Option<Instant>,
    simulation: Option<Simulation>,
    /// The player's latest report. With no simulation, only the time is set.
    pub playback: Playback,
}

/// A player, and the settings that were last sent to it.
struct Simulation {
    player: Player,
    setup: RuntimeSetup,
    pace: f32,
    shown: Option<FieldId>,
}

impl Default for FrameClock {
    fn default() -> Self {
        Self {
            is_playing: None,
            speed: 1.0,
            is_keeping: false,
            shown: None,
            last_tick: None,
            simulation: None,
            playback: Playback::default(),
        }
    }
}

impl FrameClock {
    pub fn frame(&self) -> &Frame {
        &self.playback.frame
    }

    pub fn clock(&self, status: &Status) -> Clock {
        let simulates = !status.simulation.is_empty();
        let frame = self.frame();
        // Only moving land plays by default. A playing picture never refines, which is too high a price for ripples and
        // clouds alone, and a simulation waits for the user to press Play.
        let is_playing = self.is_playing.unwrap_or(!simulates && status.land_moves);
        Clock {
            time_secs: frame.time_secs,
            is_playing,
            speed: self.speed,
            matters: simulates || status.land_moves || status.look_moves,
            simulates,
            has_water: status.simulation.part::<WaterSetup>().is_some(),
            has_moved_land: frame.has_moved_land(),
            land_is_frozen: status.land_is_frozen,
        }
    }

    /// Advances the time, and returns whether the wall clock is driving it.
    pub fn tick(&mut self, status: &Status, jobs: &mut BackgroundJobs) -> anyhow::Result<bool> {
        self.follow(&status.simulation, jobs);
        let clock = self.clock(status);
        let now = Instant::now();
        let is_running = clock.is_playing && clock.matters && !clock.simulates;
        let last_tick = std::mem::replace(&mut self.last_tick, is_running.then_some(now)).filter(|_| is_running);
        self.playback.frame.time_secs += last_tick.map_or(0.0, |last| self.speed * (now - last).as_secs_f32().min(0.5));
        if let Some(Simulation { player, pace, shown, .. }) = &mut self.simulation {
            let wanted_pace = if clock.is_playing { self.speed } else { 0.0 };
            if std::mem::replace(pace, wanted_pace) != wanted_pace {
                player.send(PlayerCommand::Pace(wanted_pace));
            }
            if *shown != self.shown {
                shown.clone_from(&self.shown);
                player.send(PlayerCommand::Show(self.shown.clone()));
            }
            if let Some(latest) = player.latest() {
                self.playback = latest;
            }
        }
        match self.playback.failure.take() {
            Some(failure) => Err(failure.into()),
            None => Ok(is_running),
        }
    }

    fn follow(&mut self, setup: &RuntimeSetup, jobs: &mut BackgroundJobs) {
        match (&mut self.simulation, setup.is_empty()) {
            (Some(simulation), false) if !setup.is_same_as(&simulation.setup) => {
                simulation.setup = setup.clone();
                simulation.player.send(PlayerCommand::Follow(Box::new(setup.clone())));
            }
            (None, false) => {
                let player = Player::start(&jobs.gpu, setup.clone(), jobs.waker());
                self.simulation = Some(Simulation { player, setup: setup.clone(), pace: 0.0, shown: None });
            }
            (Some(_), true) => {
                jobs.dispose(self.simulation.take());
                let frame = Frame::at(self.frame().time_secs);
                self.playback = Playback { frame, ..Playback::default() };
            }
            _ => {}
        }
    }

    /// Asks for the present moment. The returned closure waits for the player's answer, so call it on another thread.
    pub fn capture(&self) -> impl FnOnce() -> Option<Moment> + Send + use<> {
        let time_secs = self.frame().time_secs;
        let answer = self.simulation.as_ref().map(|simulation| {
            let (reply, answer) = mpsc::channel();
            simulation.player.send(PlayerCommand::Capture(reply));
            answer
        });
        move || match answer {
            Some(answer) => threads::receive(&answer).map(Moment::of),
            None => Some(Moment::TimeSecs(time_secs)),
        }
    }

    pub fn send(&mut self, command: PlayerCommand) {
        if matches!(command, PlayerCommand::Step | PlayerCommand::Seek(_) | PlayerCommand::KeepCarving(_)) {
            self.is_playing = Some(false);
        }
        match (&mut self.simulation, command) {
            (Some(simulation), command) => {
                if self.is_playing == Some(false) && std::mem::take(&mut simulation.pace) != 0.0 {
                    simulation.player.send(PlayerCommand::Pace(0.0));
                }
                simulation.player.send(command);
            }
            (None, PlayerCommand::Step) => self.playback.frame.time_secs += STEP_SECS,
            (None, PlayerCommand::Reset) => self.playback.frame.time_secs = 0.0,
            (None, _) => {}
        }
    }
}
