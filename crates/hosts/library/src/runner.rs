//! Running one call at a time on an engine's own threads, for callers on any thread.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use talweg_core::{CancelFlag, Storage};
use talweg_engine::{Engine, Host, Settings};
use talweg_gpu::LazyGpu;

use crate::{Failure, Worker};

/// How often a waiting caller is asked whether to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Any of the threads may come to compile a shader, and naga recurses over expressions. Only touched pages cost memory.
const STACK_BYTES: usize = 512 << 20;

struct Started {
    process_id: u32,
    pool: ThreadPool,
    engine: Engine,
    revision: u64,
}

pub struct Runner {
    storage: Storage,
    new_gpu: fn() -> LazyGpu,
    /// 0 means one for each core.
    thread_count: usize,
    /// `None` before the first call, and after a panic or a lost device.
    started: Mutex<Option<Started>>,
}

impl Runner {
    pub fn new(storage: Storage, new_gpu: fn() -> LazyGpu, thread_count: usize) -> Self {
        Self { storage, new_gpu, thread_count, started: Mutex::default() }
    }

    /// Waits for the calls before it, and then for `work`. Meanwhile the caller's thread asks `should_stop` now and then.
    pub fn run<T: Send>(
        &self,
        should_stop: &mut dyn FnMut() -> bool,
        work: impl FnOnce(&mut Worker) -> Result<T, Failure> + Send,
    ) -> Result<T, Failure> {
        // The lock is taken on this thread, since a thread of the pool could steal a second call while it held it.
        let mut slot = self.lock(should_stop)?;
        forget_if_forked(&mut slot);
        let mut started = slot.take().map_or_else(|| self.start(), Ok)?;
        let cancel = CancelFlag::default();
        let (sender, receiver) = mpsc::channel();
        let mut worker = Worker {
            engine: &mut started.engine,
            revision: &mut started.revision,
            cancel: &cancel,
            warnings: Vec::new(),
        };
        let outcome = started.pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(work(&mut worker)));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) if cancel.check().is_ok() && should_stop() => cancel.cancel(),
                    Err(RecvTimeoutError::Timeout) => {}
                    ended => return ended,
                }
            }
        });
        if started.engine.host.gpu.check_not_lost().is_ok() {
            *slot = Some(started);
        }
        match outcome.expect("the scope has passed on any panic") {
            Err(_) if cancel.check().is_err() => Err(Failure::Stopped),
            outcome => outcome,
        }
    }

    fn lock(&self, should_stop: &mut dyn FnMut() -> bool) -> Result<MutexGuard<'_, Option<Started>>, Failure> {
        while !should_stop() {
            match self.started.try_lock() {
                Ok(slot) => return Ok(slot),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) => std::thread::sleep(POLL_INTERVAL / 10),
            }
        }
        Err(Failure::Stopped)
    }

    fn start(&self) -> Result<Started, Failure> {
        let pool = ThreadPoolBuilder::new().num_threads(self.thread_count).stack_size(STACK_BYTES);
        let pool = pool.thread_name(|_| "talweg".to_owned()).build();
        let host = Host::new((self.new_gpu)(), self.storage.clone());
        Ok(Started {
            process_id: std::process::id(),
            pool: pool.map_err(|cause| Failure::NoThread(format!("cannot start a thread: {cause}")))?,
            engine: Engine::new(host, Settings { builds_again: true, ..Settings::default() }),
            revision: 0,
        })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Ok(slot) = self.started.get_mut() {
            forget_if_forked(slot);
        }
    }
}

/// The child of a fork has none of the pool's or the driver's threads, and would wait for them even to drop them.
fn forget_if_forked(slot: &mut Option<Started>) {
    std::mem::forget(slot.take_if(|started| started.process_id != std::process::id()));
}
