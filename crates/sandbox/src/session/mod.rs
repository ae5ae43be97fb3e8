//! The live loop: a document, and two threads that keep a result up to date with it and its files.
//!
//! The foreman compiles and dresses, which is quick. The digger runs the stack, which is not, and is interrupted only
//! when the land itself changes. So a colour edit shows at once while erosion carries on.

mod digger;
mod foreman;
mod sketch;

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use foreman::Message;
use talweg_core::{CancelFlag, Cancelled, Diagnostic, Edit, Key, Role, Scene, Stroke};
use talweg_gpu::Gpu;
use talweg_render::{GpuScene, View};
use talweg_scene::SceneFile;
use talweg_shader::{Library, UserShader};

use crate::viewport::Preview;
use crate::{BakedExport, Document, ExportRequest, StageReport, WaterSetup};

/// How long an error in a file that has just changed is held back, in case the rest of the save is still to come.
const GRACE_FOR_ERRORS: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// A hardware GPU if there is one, since the CPU kernels beat a software adapter.
    Auto,
    Gpu,
    Cpu,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub library: Library,
    pub backend: Backend,
    pub erodes: bool,
    pub watches: bool,
    /// Watch by looking, for file systems that send no events.
    pub polls: bool,
    /// Show land before erosion has finished, and carry on with stand-ins for what is broken.
    pub is_interactive: bool,
}

impl Options {
    /// For one build with nobody watching.
    pub fn batch(library: &Library) -> Self {
        Self {
            library: library.clone(),
            backend: Backend::Auto,
            erodes: true,
            watches: false,
            polls: false,
            is_interactive: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Picture(View),
    Export(ExportRequest),
    /// A `WaterSetup`, and perhaps an export to make of what the water does.
    Simulation(Option<ExportRequest>),
}

pub(crate) struct Request {
    number: u64,
    pub file: Arc<SceneFile>,
    disk_key: Option<Key>,
    fault: Option<Diagnostic>,
    pub scene: Arc<Scene>,
    pub time_secs: f32,
    pub goal: Goal,
    pub revision: u64,
    pub shown_mask: Option<String>,
}

#[derive(Clone)]
pub struct Drawable {
    /// Differs whenever the picture would, for the same shot.
    pub key: Key,
    pub gpu_scene: GpuScene,
    pub scene: Arc<Scene>,
    /// The moment that it was built for.
    pub time_secs: f32,
    pub(crate) tunings: [Key; 2],
    pub(crate) preview: Option<Preview>,
}

#[derive(Clone)]
pub enum Product {
    Picture(Box<Drawable>),
    Export(Arc<BakedExport>),
}

#[derive(Clone, Default)]
pub struct Status {
    request_number: u64,
    is_finished: bool,
    /// Counts up each time that something new has been built or has failed.
    pub build_number: u64,
    /// The latest, even if the build after it failed.
    pub product: Option<Product>,
    /// For a scene with running water.
    pub water_setup: Option<WaterSetup>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the product is not what the scene and its shaders say.
    pub is_broken: bool,
    pub is_cancelled: bool,
    pub stages: Vec<StageReport>,
    /// The shader in use by each entity that has one.
    pub shaders: HashMap<String, Arc<UserShader>>,
    /// The extent of each heightmap.
    pub stamp_sizes_meters: HashMap<String, glam::Vec2>,
    /// Whether the land would change with time, and whether it is held still because it erodes or has running water.
    pub land_moves: bool,
    pub land_is_held: bool,
    /// Whether colours, water or clouds change with time.
    pub look_moves: bool,
}

impl Status {
    pub fn drawable(&self) -> Option<&Drawable> {
        if let Some(Product::Picture(drawable)) = &self.product { Some(drawable) } else { None }
    }

    pub fn export(&self) -> Option<&BakedExport> {
        if let Some(Product::Export(export)) = &self.product { Some(export) } else { None }
    }
}

enum Update {
    Status(Box<Status>),
    SceneFileChanged,
}

/// The step of the stack that is running, and the share of it that is done.
type Progress = Arc<Mutex<Option<(String, f32)>>>;

pub struct Session {
    document: Document,
    goal: Goal,
    time_secs: f32,
    request_number: u64,
    revision: u64,
    shown_mask: Option<String>,
    status: Status,
    messages: Sender<Message>,
    updates: Receiver<Update>,
    progress: Progress,
    foreman: Option<JoinHandle<()>>,
}

impl Session {
    /// `wake` is called, on another thread, whenever `poll` has something new.
    pub fn start(
        gpu: &Gpu,
        document: Document,
        options: &Options,
        (goal, time_secs): (Goal, f32),
        wake: impl Fn() + Send + 'static,
    ) -> std::io::Result<Self> {
        let (outbox, updates) = mpsc::channel();
        let progress = Progress::default();
        let publish = move |update| {
            _ = outbox.send(update);
            wake();
        };
        let (messages, foreman) = foreman::start(gpu, options, Arc::clone(&progress), Box::new(publish))?;
        let status = Status::default();
        let mut session = Self {
            document,
            goal,
            time_secs,
            request_number: 0,
            revision: 0,
            shown_mask: None,
            status,
            messages,
            updates,
            progress,
            foreman: Some(foreman),
        };
        session.request();
        Ok(session)
    }

    /// The same work on another device.
    pub fn restarted(&self, gpu: &Gpu, options: &Options) -> std::io::Result<Self> {
        Self::start(gpu, self.document.clone(), options, (self.goal.clone(), self.time_secs), || {})
    }

    fn request(&mut self) {
        self.request_number += 1;
        _ = self.messages.send(Message::Request(Request {
            number: self.request_number,
            file: Arc::clone(&self.document.file),
            disk_key: self.document.disk_key,
            fault: self.document.fault().cloned(),
            scene: Arc::new(self.document.scene().at_time(self.time_secs)),
            revision: self.revision,
            shown_mask: self.shown_mask.clone(),
            time_secs: self.time_secs,
            goal: self.goal.clone(),
        }));
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Whether the status answers everything that has been asked.
    pub fn is_settled(&self) -> bool {
        self.status.is_finished && self.status.request_number == self.request_number
    }

    pub fn progress(&self) -> Option<(String, f32)> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Takes in the threads' news, waiting up to `timeout` for the first of it. Returns whether there was any.
    pub fn poll(&mut self, timeout: Duration) -> bool {
        let mut next = self.updates.recv_timeout(timeout).map_err(|error| self.check_foreman(error)).ok();
        let has_update = next.is_some();
        while let Some(update) = next {
            match update {
                Update::Status(status) => self.status = *status,
                Update::SceneFileChanged => self.change(Document::reload),
            }
            next = self.updates.try_recv().ok();
        }
        has_update
    }

    /// A bug on a worker thread must end the program as it would have here, and not leave it waiting.
    fn check_foreman(&mut self, error: mpsc::RecvTimeoutError) {
        if let Some(Err(panic)) =
            self.foreman.take_if(|_| error == mpsc::RecvTimeoutError::Disconnected).map(JoinHandle::join)
        {
            std::panic::resume_unwind(panic);
        }
    }

    pub fn settle(&mut self) -> &Status {
        while !self.is_settled() {
            self.poll(Duration::from_secs(1));
        }
        &self.status
    }

    /// Waits for the build, and passes on its progress.
    pub fn settle_unless(&mut self, cancel: &CancelFlag, progress: &dyn Fn(&str, f32)) -> Result<&Status, Cancelled> {
        while !self.is_settled() {
            cancel.check()?;
            self.poll(Duration::from_millis(50));
            self.progress().into_iter().for_each(|(step, share_done)| progress(&step, share_done));
        }
        Ok(&self.status)
    }

    /// Counts up whenever the document may have changed, other than by looking around.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Shows a stroke at once, on the land as it stands. End it with `None`, after the edit that adds it to the scene.
    pub fn sketch(&self, stroke: Option<Stroke>) {
        _ = self.messages.send(Message::Sketch(stroke));
    }

    /// Puts a mask in the place of the land's probe.
    pub fn show_mask(&mut self, name: Option<String>) {
        if std::mem::replace(&mut self.shown_mask, name) != self.shown_mask {
            self.request();
        }
    }

    /// Edits, undoes or saves the document, and builds what comes of it.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Document) -> T) -> T {
        let outcome = change(&mut self.document);
        self.revision += 1;
        self.request();
        outcome
    }

    /// Moves the camera, which nothing is built from.
    pub fn look(&mut self, edits: &[Edit]) -> Result<(), String> {
        self.document.look(edits)
    }

    pub fn set_time(&mut self, time_secs: f32) {
        if std::mem::replace(&mut self.time_secs, time_secs) != time_secs {
            self.request();
        }
    }

    pub fn set_goal(&mut self, goal: Goal) {
        if std::mem::replace(&mut self.goal, goal.clone()) != goal {
            self.request();
        }
    }

    /// Stops the stack where it is, until the land changes or `resume` is called.
    pub fn cancel(&self) {
        _ = self.messages.send(Message::Cancel);
    }

    pub fn resume(&self) {
        _ = self.messages.send(Message::Resume);
    }

    /// Reports that a shader of `drawable` failed when it was drawn, so that the last good one comes back.
    pub fn reject(&self, drawable: &Drawable, role: Role, why: Diagnostic) {
        _ = self.messages.send(Message::Reject(drawable.tunings[usize::from(role == Role::Water)], why));
    }
}

impl Drop for Session {
    /// Waits for the threads, since a driver may crash if the program ends while they use it.
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
        _ = self.foreman.take().map(JoinHandle::join);
    }
}
