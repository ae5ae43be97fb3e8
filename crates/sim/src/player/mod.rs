//! The thread that advances a simulator by the wall clock, so that the window never waits for it.

mod messages;
mod playback_loop;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use messages::{Playback, PlayerCommand};
use playback_loop::PlaybackLoop;
use talweg_core::CancelFlag;
use talweg_gpu::Gpu;
use talweg_graph::{Context, Result};

use crate::SimulationSetup;

/// How often it looks at the wall clock, once it has caught up.
const POLL_INTERVAL: Duration = Duration::from_millis(4);

/// The most turns from one frame to the next, at a speed that the device cannot keep up with.
const MAX_TURNS_A_FRAME: f32 = 6.0;

/// What has not been looked at yet.
type Unseen = Mutex<Option<Playback>>;

pub struct Player {
    commands: Option<Sender<PlayerCommand>>,
    unseen: Arc<Unseen>,
    cancel: CancelFlag,
    thread: Option<JoinHandle<()>>,
}

fn lock(unseen: &Unseen) -> MutexGuard<'_, Option<Playback>> {
    unseen.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Player {
    /// It starts paused. `wake` is called, on its thread, whenever `latest` has something new.
    pub fn start(gpu: &Gpu, setup: SimulationSetup, wake: impl Fn() + Send + 'static) -> Self {
        let (commands, inbox) = mpsc::channel();
        let unseen = Arc::<Unseen>::default();
        let cancel = CancelFlag::default();
        let gpu = gpu.clone();
        let outbox = Arc::clone(&unseen);
        let flag = cancel.clone();
        let thread = std::thread::spawn(move || {
            let context = Context { gpu: &gpu, cancel: &flag, progress: &|_, _| {} };
            PlayerThread { context, setup, reads_depths: false, commands: inbox, unseen: &outbox, wake: &wake }.run();
        });
        Self { commands: Some(commands), unseen, cancel, thread: Some(thread) }
    }

    pub fn send(&self, command: PlayerCommand) {
        _ = self.commands.as_ref().map(|commands| commands.send(command));
    }

    /// What has happened since the last call, if anything has.
    pub fn latest(&self) -> Option<Playback> {
        lock(&self.unseen).take()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.commands = None;
        self.cancel.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct PlayerThread<'a> {
    context: Context<'a>,
    /// The newest that it has been given.
    setup: SimulationSetup,
    reads_depths: bool,
    commands: Receiver<PlayerCommand>,
    unseen: &'a Unseen,
    wake: &'a dyn Fn(),
}

impl PlayerThread<'_> {
    /// Runs until the player is dropped. After an error, nothing on the device can be trusted, so all of it is made anew.
    fn run(mut self) {
        let mut first = None;
        while let Err(failure) = self.play(first.take()) {
            self.publish(Playback { failure: Some(Arc::new(failure)), ..Playback::default() });
            // Pausing is the answer to a failure, and no reason to try again.
            match self.commands.iter().find(|command| !matches!(command, PlayerCommand::Pace(0.0))) {
                Some(PlayerCommand::Follow(newer)) => self.setup = *newer,
                None => return,
                other => first = other,
            }
        }
    }

    fn publish(&self, playback: Playback) {
        *lock(self.unseen) = Some(playback);
        (self.wake)();
    }

    fn play(&mut self, first: Option<PlayerCommand>) -> Result<()> {
        // A software adapter draws and simulates by turns, and a frame is worth many steps.
        let turn = Duration::from_millis(if self.context.gpu.is_software() { 300 } else { 12 });
        let mut playback_loop = PlaybackLoop::new(self.context, &self.setup)?;
        let mut is_stale = true;
        [PlayerCommand::ReadDepths(self.reads_depths)]
            .into_iter()
            .chain(first)
            .try_for_each(|command| playback_loop.apply_command(command))?;
        let mut published_at = Instant::now();
        loop {
            is_stale |= playback_loop.catch_up(turn)?;
            // Whoever asks for a high speed wants the end sooner, so the time that frames would take goes to steps.
            let turns_a_frame = playback_loop.pace.sqrt().floor().clamp(1.0, MAX_TURNS_A_FRAME);
            let is_skipped = playback_loop.is_behind && published_at.elapsed() < turn.mul_f32(turns_a_frame);
            // While playing, a frame that nobody has looked at yet is not worth replacing.
            if is_stale && (!playback_loop.is_running() || (!is_skipped && lock(self.unseen).is_none())) {
                self.publish(playback_loop.playback()?);
                published_at = Instant::now();
                is_stale = false;
            }
            let wait = match (playback_loop.is_running(), playback_loop.is_behind) {
                (true, true) => Duration::ZERO,
                (true, false) => POLL_INTERVAL,
                (false, _) => Duration::MAX,
            };
            let first = match self.commands.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => first.ok(),
            };
            // A brush may send them faster than they are carried out, so those that come meanwhile wait for a frame.
            let queue: Vec<_> = first.into_iter().chain(self.commands.try_iter()).collect();
            let mut queue = queue.into_iter().peekable();
            while let Some(command) = queue.next() {
                match &command {
                    PlayerCommand::Follow(newer) => self.setup = SimulationSetup::clone(newer),
                    PlayerCommand::ReadDepths(is_wanted) => self.reads_depths = *is_wanted,
                    _ => {}
                }
                if !queue.peek().is_some_and(|next| supersedes(next, &command)) {
                    playback_loop.apply_command(command)?;
                    is_stale = true;
                }
            }
        }
    }
}

fn supersedes(later: &PlayerCommand, earlier: &PlayerCommand) -> bool {
    use PlayerCommand::{Follow, Seek};
    matches!((later, earlier), (Follow(_), Follow(_)) | (Seek(_), Seek(_)))
}
