//! What a session's threads tell each other.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use talweg_core::{CancelFlag, Diagnostic, Key, Stroke};
use talweg_graph::{BuildError, FieldSet, StageReport};
use talweg_sim::SimulationFrame;

use crate::Status;
use crate::preview::Preview;
use crate::request::Request;

/// To the coordinator.
pub enum Message {
    Request(Box<Request>),
    ShowFrame {
        request_number: u64,
        frame: Box<SimulationFrame>,
    },
    FilesChanged(Vec<PathBuf>),
    /// A bound shader, by its key, failed when it was drawn.
    Reject(Key, Diagnostic),
    Cancel,
    Resume,
    PreviewStroke(Option<Stroke>),
    Preview(FieldSet, Preview),
    Built(Box<Outcome>),
    Stop,
}

/// Land from the stack worker.
#[derive(Clone)]
pub struct BuiltLand {
    pub fields: FieldSet,
    /// The same on the terrain's own grid, for running water, if `fields` are on another.
    pub bed: Option<FieldSet>,
    /// The same as of the request's `last_step`, if it has one.
    pub partial: Option<FieldSet>,
    /// Set if it is only a step on the way.
    pub preview: Option<Preview>,
}

impl From<FieldSet> for BuiltLand {
    fn from(fields: FieldSet) -> Self {
        Self { fields, bed: None, partial: None, preview: None }
    }
}

/// How a build of the stack ended.
pub struct Outcome {
    /// That of its `QueuedBuild`.
    pub number: u64,
    pub result: Result<BuiltLand, BuildError>,
    pub reports: Vec<StageReport>,
}

/// From the coordinator.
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
        let flag = CancelFlag::default();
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
    }

    pub fn get(&self) -> Running {
        lock(&self.0).iter().flatten().next().cloned()
    }
}
