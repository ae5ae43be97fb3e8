//! The thread that ticks a simulator by the wall clock, so that the window never waits for water.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use talweg_core::Budget;
use talweg_core::components::Heightmap;
use talweg_erosion::water::Shifts;
use talweg_gpu::{Gpu, GpuError};

use crate::{Changes, Simulator, WaterFrame, WaterSetup};

/// The budget's history is thinned out to stay under this length.
const MAX_RECORDS: usize = 2048;
/// A machine that falls further behind than this lets the clock run slow, and does not try to catch up.
const MAX_ARREARS: Duration = Duration::from_millis(500);

pub enum PlayerCommand {
    Follow(Box<WaterSetup>),
    /// Seconds of the scene for each real one. 0 pauses.
    Pace(f32),
    Step,
    Reset,
    /// Pauses, and sends what has been cut and laid since the last `CarvingKept`.
    KeepCarving(Sender<Changes>),
    /// What `KeepCarving` sent is part of the scene from this revision on, as a heightmap of this file.
    CarvingKept {
        revision: u64,
        file: String,
    },
}

#[derive(Clone, Default)]
pub struct Playback {
    pub water_frame: Option<WaterFrame>,
    /// At each of some times, the last being now.
    pub budgets: Vec<(f64, Budget)>,
    /// The water has stopped, and starts afresh at the next command.
    pub failure: Option<GpuError>,
}

#[derive(Default)]
struct Shared {
    playback: Playback,
    is_unseen: bool,
}

pub struct Player {
    commands: Option<Sender<PlayerCommand>>,
    shared: Arc<Mutex<Shared>>,
    thread: Option<JoinHandle<()>>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Player {
    /// It starts paused. `wake` is called, on its thread, whenever `latest` has something new.
    pub fn start(gpu: &Gpu, water_setup: WaterSetup, wake: impl Fn() + Send + 'static) -> Self {
        let ((commands, inbox), shared) = (mpsc::channel(), Arc::<Mutex<Shared>>::default());
        let (gpu, outbox) = (gpu.clone(), Arc::clone(&shared));
        let thread = std::thread::spawn(move || play(&gpu, water_setup, &inbox, &outbox, &wake));
        Self { commands: Some(commands), shared, thread: Some(thread) }
    }

    pub fn send(&self, command: PlayerCommand) {
        _ = self.commands.as_ref().map(|commands| commands.send(command));
    }

    /// What has happened since the last call, if anything has.
    pub fn latest(&self) -> Option<Playback> {
        let mut shared = lock(&self.shared);
        std::mem::take(&mut shared.is_unseen).then(|| shared.playback.clone())
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.commands = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Runs until the player is dropped. After an error, nothing on the device can be trusted, so all of it is made anew.
fn play(
    gpu: &Gpu,
    mut water_setup: WaterSetup,
    commands: &Receiver<PlayerCommand>,
    shared: &Mutex<Shared>,
    wake: &dyn Fn(),
) {
    let mut first = None;
    loop {
        let outcome = Simulator::new(gpu, &water_setup).and_then(|simulator| {
            let mut playback_loop =
                PlaybackLoop { simulator, pace: 0.0, budgets: Vec::new(), record_every: 1, offered: None, kept: None };
            let outcome = first
                .take()
                .map_or(Ok(()), |command| playback_loop.apply_command(command))
                .and_then(|()| playback_loop.run(commands, shared, wake));
            water_setup = playback_loop.simulator.water_setup;
            outcome
        });
        let Err(failure) = outcome else { return };
        *lock(shared) =
            Shared { playback: Playback { failure: Some(failure), ..Playback::default() }, is_unseen: true };
        wake();
        // Pausing is the answer to a failure, and no reason to try again.
        match commands.iter().find(|command| !matches!(command, PlayerCommand::Pace(0.0))) {
            Some(PlayerCommand::Follow(newer)) => water_setup = *newer,
            None => return,
            other => first = other,
        }
    }
}

struct KeptCarving {
    revision: u64,
    file: String,
    shifts: Shifts,
}

struct PlaybackLoop {
    simulator: Simulator,
    pace: f32,
    budgets: Vec<(f64, Budget)>,
    record_every: u64,
    /// What `KeepCarving` last sent, and what is in the scene and not yet in the bed.
    offered: Option<Shifts>,
    kept: Option<KeptCarving>,
}

impl PlaybackLoop {
    fn run(
        &mut self,
        commands: &Receiver<PlayerCommand>,
        shared: &Mutex<Shared>,
        wake: &dyn Fn(),
    ) -> Result<(), GpuError> {
        // A software adapter draws and ticks by turns, and a frame is worth many ticks.
        let turn = Duration::from_millis(if self.simulator.gpu.is_software() { 300 } else { 12 });
        let (mut due, mut is_stale) = (Instant::now(), true);
        loop {
            let mut turn_began = None;
            while self.pace > 0.0 && due <= Instant::now() && turn_began.is_none_or(|at: Instant| at.elapsed() < turn) {
                self.tick()?;
                let now = *turn_began.get_or_insert_with(Instant::now);
                due = due.max(now.checked_sub(MAX_ARREARS).unwrap_or(now))
                    + Duration::from_secs_f64(self.simulator.step_secs() / f64::from(self.pace));
                is_stale = true;
            }
            // While playing, a picture that nobody has looked at yet is not worth replacing.
            if is_stale && (self.pace == 0.0 || !lock(shared).is_unseen) {
                let now = (self.simulator.time_secs(), self.simulator.budget());
                let budgets = self.budgets.iter().copied().chain([now]).collect();
                let playback = Playback { water_frame: Some(self.simulator.water_frame()?), budgets, failure: None };
                (*lock(shared), is_stale) = (Shared { playback, is_unseen: true }, false);
                wake();
            }
            let wait = if self.pace > 0.0 { due.saturating_duration_since(Instant::now()) } else { Duration::MAX };
            let first = match commands.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => first.ok(),
            };
            let mut queue = first.into_iter().chain(commands.try_iter()).peekable();
            while let Some(command) = queue.next() {
                if !matches!((&command, queue.peek()), (PlayerCommand::Follow(_), Some(PlayerCommand::Follow(_)))) {
                    due = if matches!(command, PlayerCommand::Pace(_)) { Instant::now() } else { due };
                    self.apply_command(command)?;
                    is_stale = true;
                }
            }
        }
    }

    fn apply_command(&mut self, command: PlayerCommand) -> Result<(), GpuError> {
        let simulator = &mut self.simulator;
        match command {
            PlayerCommand::Follow(water_setup) => {
                // If its layer is undone before it has been built, the water keeps the carving.
                let has_layer =
                    |file: &String| water_setup.scene.all::<Heightmap>().iter().any(|layer| layer.file == *file);
                self.kept.take_if(|kept| water_setup.revision >= kept.revision && !has_layer(&kept.file));
                let is_in_bed = |kept: &mut KeptCarving| {
                    water_setup.revision >= kept.revision && water_setup.bed.key != simulator.water_setup.bed.key
                };
                let forgotten =
                    self.kept.take_if(is_in_bed).map_or(Ok(()), |kept| simulator.water.forget(&kept.shifts));
                forgotten
                    .and_then(|()| simulator.follow(&water_setup))
                    .inspect_err(|_| simulator.water_setup = *water_setup)?;
            }
            PlayerCommand::Pace(pace) => self.pace = pace,
            PlayerCommand::Step => self.tick()?,
            PlayerCommand::Reset => *simulator = Simulator::new(&simulator.gpu, &simulator.water_setup)?,
            PlayerCommand::KeepCarving(reply) => {
                let shifts = simulator.water.shifts()?;
                let shifts_meters = shifts.meters_since(self.kept.as_ref().map(|kept| &kept.shifts));
                _ = reply.send(Changes { shifts_meters, land: simulator.water_setup.land.clone() });
                (self.pace, self.offered) = (0.0, Some(shifts));
            }
            PlayerCommand::CarvingKept { revision, file } => {
                self.kept =
                    self.offered.take().map(|shifts| KeptCarving { revision, file, shifts }).or(self.kept.take())
            }
        }
        if self.simulator.ticks == 0 {
            (self.budgets, self.record_every, self.offered, self.kept) = (Vec::new(), 1, None, None);
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<(), GpuError> {
        if self.budgets.len() >= MAX_RECORDS {
            self.budgets = self.budgets.iter().copied().step_by(2).collect();
            self.record_every *= 2;
        }
        if self.simulator.ticks.is_multiple_of(self.record_every) {
            self.budgets.push((self.simulator.time_secs(), self.simulator.budget()));
        }
        self.simulator.tick()
    }
}
