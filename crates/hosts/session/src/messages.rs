//! What a session's threads tell each other.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use talweg_core::{CancelFlag, Diagnostic, Key};
use talweg_engine::{BuiltLand, LandOutcome, Request};
use talweg_platform::{ChangedFiles, threads};
use talweg_runtime::Frame;
use talweg_scene::Stroke;

use crate::Status;

/// A copy of the document, and what is wanted of it.
pub struct NumberedRequest {
    pub number: u64,
    /// The key of the scene file's content on the disk, for the watcher.
    pub disk_key: Option<Key>,
    pub request: Request,
}

/// A message to the coordinator.
pub enum Message {
    Request(Box<NumberedRequest>),
    ShowFrame {
        request_number: u64,
        frame: Box<Frame>,
    },
    FilesChanged(ChangedFiles),
    /// A bound shader, by its key, failed when it was drawn.
    Reject(Key, Diagnostic),
    Cancel,
    Resume,
    PreviewStroke(Option<Stroke>),
    Preview(Box<BuiltLand>),
    Built {
        number: u64,
        outcome: Box<LandOutcome>,
    },
    Stop,
}

/// A message from the coordinator.
pub enum Update {
    Status(Box<Status>),
    SceneFileChanged,
}

/// Sends messages, and interrupts the coordinator's baking for those that make it pointless.
#[derive(Clone)]
pub struct Mailbox {
    sender: Sender<Message>,
    interrupt: Arc<Mutex<CancelFlag>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mailbox {
    pub fn new() -> (Self, Receiver<Message>) {
        let (sender, receiver) = mpsc::channel();
        (Self { sender, interrupt: Arc::default() }, receiver)
    }

    pub fn send(&self, message: Message) {
        // Holding the lock keeps a message from cancelling the very work that it asks for.
        let interrupt = lock(&self.interrupt);
        if matches!(message, Message::Request(_) | Message::FilesChanged(_) | Message::Cancel | Message::Stop) {
            interrupt.cancel();
        }
        _ = self.sender.send(message);
    }

    /// A flag that only later messages set.
    pub fn fresh_flag(&self) -> CancelFlag {
        let flag = threads::flag_for_long_work();
        *lock(&self.interrupt) = flag.clone();
        flag
    }
}

#[derive(Clone, Copy)]
pub enum Worker {
    Stack,
    Coordinator,
}

/// An operator's name, and the share of it that is done.
type Running = Option<(String, f32)>;

/// What each `Worker` is running.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<[Running; 2]>>);

impl Progress {
    pub fn set(&self, worker: Worker, running: Running) {
        lock(&self.0)[worker as usize] = running;
        threads::give_way();
    }

    pub fn get(&self) -> Running {
        lock(&self.0).iter().flatten().next().cloned()
    }
}
