//! A session and a player, joined as the editor joins them, with the land as a read-out of the state.

use std::sync::mpsc;

use talweg_core::Diagnostic;
use talweg_session::{Changes, Playback, Player, PlayerCommand, Session};

use super::project;
use crate::support::{GPU, Project, elevation, live_session, playback_when, wait_until};

pub struct Playing {
    pub project: Project,
    pub session: Session,
    player: Player,
    pub playback: Playback,
}

impl Playing {
    pub fn new(components: &str, shader: &str) -> Self {
        let project = project(components, shader);
        project.write("elevation.wgsl", elevation("0.0"));
        Self::of(project)
    }

    pub fn of(project: Project) -> Self {
        let mut session = live_session(&project);
        let player = Player::start(&GPU, session.settle().simulation.clone(), || {});
        let playback = playback_when(&player, |_| true);
        Self { project, session, player, playback }
    }

    /// Sends `command`, and waits until the picture shows its result. A paused player answers each command with one
    /// playback.
    pub fn send(&mut self, command: PlayerCommand) {
        self.player.send(command);
        self.playback = playback_when(&self.player, |_| true);
        assert!(self.playback.failure.is_none(), "{:?}", self.playback.failure);
        self.session.show_frame(&self.playback.frame);
        self.session.settle();
    }

    /// Plays `steps` ticks, and returns the height in the middle of the land.
    pub fn play(&mut self, steps: u32) -> f32 {
        for _ in 0..steps {
            self.send(PlayerCommand::Step);
        }
        self.session
            .status()
            .drawable()
            .map_or(f32::NAN, |drawable| drawable.gpu_scene.ground.land.heights.read_back().at(4, 4))
    }

    pub fn save(&mut self, name: &str, text: &str) {
        let builds = self.session.status().build_number;
        self.project.write(name, text);
        wait_until(&mut self.session, |session| session.is_settled() && session.status().build_number > builds);
        self.send(PlayerCommand::Follow(Box::new(self.session.status().simulation.clone())));
    }

    pub fn changes(&mut self) -> Changes {
        let (reply, changes) = mpsc::channel();
        self.send(PlayerCommand::KeepCarving(reply));
        changes.recv().expect("something has moved the land")
    }

    pub fn errors(&self) -> Vec<String> {
        self.session.status().diagnostics.iter().map(Diagnostic::to_string).collect()
    }
}

/// A solver whose state has `members`. The statements `start` and `update` change that state as `s`.
pub fn rule(members: &str, start: &str, update: &str) -> String {
    format!(
        "struct State {{ {members} }}\nfn start(c: Cell) -> State {{ var s: State; {start} return s; }}\n\
         fn update(c: Cell) -> State {{ var s = state_at(0, 0); {update} return s; }}"
    )
}
