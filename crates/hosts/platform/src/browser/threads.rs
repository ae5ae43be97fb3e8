//! Threads that take turns. Each is a stack that the browser can suspend (JSPI), since real threads need headers that a plain
//! host does not send.
//!
//! A turn ends when a thread waits for another, or when long work gives way. A wait for the GPU ends none, so no thread meets
//! another's lock. Work that has given way may have error scopes open and jobs on rayon's queue, which are both stacks. So the
//! last to give way is the first to go on.

use std::cell::Cell;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use talweg_core::CancelFlag;
use web_time::Instant;

use super::host;

/// The wait of a thread that has more to do at once. With none, its turn would never end.
pub const BRIEFEST_WAIT: Duration = Duration::from_millis(1);
/// Long work gives way after this time.
const TURN: Duration = Duration::from_millis(25);

thread_local! {
    /// `None` between turns.
    static TURN_START: Cell<Option<Instant>> = const { Cell::new(None) };
    static GIVEN_WAY_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// Suspends until no other thread has the turn, and `ready` gives something or the deadline has passed.
fn take_turn<T>(deadline: Option<Instant>, mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    // The first look comes right after those of the threads that were waiting already.
    let mut wait = Some(Duration::ZERO);
    loop {
        host::wait_for(&host::next_wake(wait.map_or(f64::INFINITY, |wait| 1e3 * wait.as_secs_f64())));
        if TURN_START.get().is_none() {
            let value = ready();
            if value.is_some() || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                TURN_START.set(Some(Instant::now()));
                return value;
            }
        }
        // Another thread's turn ends with a wake.
        let deadline = deadline.filter(|_| TURN_START.get().is_none());
        wait = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    }
}

/// Whatever the turn has done may be what another thread waits for, so all of them look.
fn end_turn() {
    TURN_START.set(None);
    host::wake();
}

fn wait_until<T>(timeout: Duration, mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    let value = ready();
    if value.is_some() || timeout.is_zero() {
        return value;
    }
    end_turn();
    take_turn(Instant::now().checked_add(timeout), ready)
}

/// Runs the first thread, on a stack that the browser can suspend.
pub fn run_first<T>(work: impl FnOnce() -> T) -> T {
    take_turn(None, || Some(()));
    let value = work();
    end_turn();
    value
}

pub struct JoinHandle<T>(Arc<Mutex<Option<T>>>);

impl<T> JoinHandle<T> {
    pub fn is_finished(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub fn join(self) -> std::thread::Result<T> {
        let result = || self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        Ok(wait_until(Duration::MAX, result).expect("the wait has no end"))
    }
}

pub fn spawn<T: Send + 'static>(_name: &str, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    let result = Arc::new(Mutex::new(None));
    let handle = JoinHandle(Arc::clone(&result));
    js_sys::futures::spawn_local(async move {
        run_first(move || {
            let value = work();
            *result.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
        });
    });
    handle
}

/// All threads have the one stack that the linker has set aside.
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

pub fn sleep(time: Duration) {
    wait_until(time, || None::<()>);
}

pub fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    receive_within(receiver, Duration::MAX).ok()
}

pub fn receive_within<T>(receiver: &Receiver<T>, timeout: Duration) -> Result<T, RecvTimeoutError> {
    let ready = || match receiver.try_recv() {
        Err(TryRecvError::Empty) => None,
        received => Some(received.map_err(|_| RecvTimeoutError::Disconnected)),
    };
    wait_until(timeout, ready).unwrap_or(Err(RecvTimeoutError::Timeout))
}

/// Lets the other threads and the page's messages in, if this turn has been long.
pub fn give_way() {
    if TURN_START.get().is_none_or(|start| start.elapsed() < TURN) {
        return;
    }
    let depth = GIVEN_WAY_COUNT.get() + 1;
    GIVEN_WAY_COUNT.set(depth);
    end_turn();
    take_turn(None, || (GIVEN_WAY_COUNT.get() == depth).then_some(()));
    GIVEN_WAY_COUNT.set(depth - 1);
}

pub fn flag_for_long_work() -> CancelFlag {
    CancelFlag::calling(Some(give_way))
}
