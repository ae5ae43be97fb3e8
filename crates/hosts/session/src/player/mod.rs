//! The thread that advances a runtime by the wall clock, so that the window never waits for it.

mod messages;
mod playback_loop;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use talweg_fields::FieldId;
use talweg_gpu::LazyGpu;
use talweg_platform::Instant;
use talweg_platform::threads::{self, JoinHandle};

pub use messages::{Playback, PlayerCommand};
use playback_loop::PlaybackLoop;
use talweg_core::CancelFlag;
use talweg_gpu::Gpu;
use talweg_graph::{Context, Result};

use talweg_runtime::RuntimeSetup;

/// How often the player looks at the wall clock, once it has caught up.
const POLL_INTERVAL: Duration = Duration::from_millis(4);

/// The most time slices from one frame to the next, at a speed that the device cannot keep up with.
const MAX_SLICES_PER_FRAME: f32 = 6.0;

/// The newest `Playback`, until `Player::latest` takes it.
type Mailbox = Mutex<Option<Playback>>;

pub struct Player {
    commands: Option<Sender<PlayerCommand>>,
    mailbox: Arc<Mailbox>,
    cancel: CancelFlag,
    thread: Option<JoinHandle<()>>,
}

fn lock(mailbox: &Mailbox) -> MutexGuard<'_, Option<Playback>> {
    mailbox.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Player {
    /// Starts the player, paused. `wake` is called on the player's thread whenever `latest` has something new.
    pub fn start(gpu: &Gpu, setup: RuntimeSetup, wake: impl Fn() + Send + 'static) -> Self {
        let (commands, inbox) = mpsc::channel();
        let mailbox = Arc::<Mailbox>::default();
        let cancel = CancelFlag::default();
        let gpu = gpu.clone();
        let outbox = Arc::clone(&mailbox);
        let flag = cancel.clone();
        let thread = threads::spawn("player", move || {
            let context = Context {
                gpu: &LazyGpu::from(&gpu),
                clock: talweg_platform::CLOCK,
                cancel: &flag,
                progress: &|_, _| {},
            };
            PlayerThread { context, setup, shown: None, commands: inbox, mailbox: &outbox, wake: &wake }.run();
        });
        Self { commands: Some(commands), mailbox, cancel, thread: Some(thread) }
    }

    pub fn send(&self, command: PlayerCommand) {
        if let Some(commands) = &self.commands {
            _ = commands.send(command);
        }
    }

    /// What has happened since the last call, if anything has.
    pub fn latest(&self) -> Option<Playback> {
        lock(&self.mailbox).take()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.commands = None;
        self.cancel.cancel();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

struct PlayerThread<'a> {
    context: Context<'a>,
    /// The newest setup that the thread has been given.
    setup: RuntimeSetup,
    shown: Option<FieldId>,
    commands: Receiver<PlayerCommand>,
    mailbox: &'a Mailbox,
    wake: &'a dyn Fn(),
}

impl PlayerThread<'_> {
    /// Runs until the player is dropped. After an error, nothing on the device can be trusted, so the run is rebuilt.
    fn run(mut self) {
        let mut first = None;
        while let Err(failure) = self.play(first.take()) {
            self.publish(Playback { failure: Some(Arc::new(failure)), ..Playback::default() });
            // Pausing is the answer to a failure, and no reason to try again.
            match std::iter::from_fn(|| threads::receive(&self.commands))
                .find(|command| !matches!(command, PlayerCommand::Pace(0.0)))
            {
                Some(PlayerCommand::Follow(newer)) => self.setup = *newer,
                None => return,
                other => first = other,
            }
        }
    }

    fn publish(&self, playback: Playback) {
        *lock(self.mailbox) = Some(playback);
        (self.wake)();
    }

    fn play(&mut self, first: Option<PlayerCommand>) -> Result<()> {
        // A software adapter draws and simulates by turns, and a frame is worth many steps.
        let time_slice =
            Duration::from_millis(if self.context.gpu.opened().is_some_and(Gpu::is_software) { 300 } else { 12 });
        let mut playback_loop = PlaybackLoop::new(self.context, &self.setup)?;
        let mut is_stale = true;
        playback_loop.apply_command(PlayerCommand::Show(self.shown.clone()))?;
        if let Some(command) = first {
            playback_loop.apply_command(command)?;
        }
        let mut published_at = Instant::now();
        loop {
            is_stale |= playback_loop.catch_up(time_slice)?;
            // Whoever asks for a high speed wants the end sooner, so the time that frames would take goes to steps.
            let slices_per_frame = playback_loop.pace.sqrt().floor().clamp(1.0, MAX_SLICES_PER_FRAME);
            let is_skipped = playback_loop.is_behind && published_at.elapsed() < time_slice.mul_f32(slices_per_frame);
            // While playing, a frame that nobody has looked at yet is not worth replacing.
            if is_stale && (!playback_loop.is_running() || (!is_skipped && lock(self.mailbox).is_none())) {
                self.publish(playback_loop.playback()?);
                published_at = Instant::now();
                is_stale = false;
            }
            let wait = match (playback_loop.is_running(), playback_loop.is_behind) {
                (true, true) => threads::BRIEFEST_WAIT,
                (true, false) => POLL_INTERVAL,
                (false, _) => Duration::MAX,
            };
            let first = match threads::receive_within(&self.commands, wait) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => first.ok(),
            };
            // A brush may send commands faster than they are carried out, so later arrivals wait until after a frame.
            let queue: Vec<_> = first.into_iter().chain(self.commands.try_iter()).collect();
            let mut queue = queue.into_iter().peekable();
            while let Some(command) = queue.next() {
                match &command {
                    PlayerCommand::Follow(newer) => self.setup = RuntimeSetup::clone(newer),
                    PlayerCommand::Show(shown) => self.shown.clone_from(shown),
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
