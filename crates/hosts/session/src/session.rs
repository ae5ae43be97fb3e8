//! The handle that the window or a command holds: a document, and the latest news of its build.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use talweg_core::{CancelFlag, Cancelled, Diagnostic};
use talweg_document::Document;
use talweg_engine::{CloseUp, Goal, Request};
use talweg_gpu::LazyGpu;
use talweg_platform::threads::{self, JoinHandle};
use talweg_runtime::Frame;
use talweg_scene::components::Camera;
use talweg_scene::{Edit, Stroke};

use crate::messages::{Mailbox, Message, NumberedRequest, Progress, Update};
use crate::{Options, Status, coordinator};

pub struct Session {
    document: Document,
    goal: Goal,
    frame: Frame,
    is_frame_given: bool,
    request_number: u64,
    revision: u64,
    shown_field: Option<String>,
    last_step: Option<String>,
    close_ups: Vec<CloseUp>,
    status: Status,
    mailbox: Mailbox,
    updates: Receiver<Update>,
    progress: Progress,
    coordinator: Option<JoinHandle<()>>,
}

impl Session {
    /// `wake` is called, on another thread, whenever `poll` has something new.
    pub fn start(
        gpu: &LazyGpu,
        document: Document,
        options: &Options,
        goal: Goal,
        time_secs: f32,
        wake: impl Fn() + Send + 'static,
    ) -> std::io::Result<Self> {
        let mut session = Self::idle(gpu, document, options, goal, wake)?;
        session.frame.time_secs = time_secs;
        session.request();
        Ok(session)
    }

    /// Builds what a player has come to in `frame`, and simulates nothing itself.
    pub(crate) fn start_on_frame(
        gpu: &LazyGpu,
        document: Document,
        options: &Options,
        goal: Goal,
        frame: Frame,
    ) -> std::io::Result<Self> {
        let mut session = Self::idle(gpu, document, options, goal, || {})?;
        session.frame = frame;
        session.is_frame_given = true;
        session.request();
        Ok(session)
    }

    fn idle(
        gpu: &LazyGpu,
        document: Document,
        options: &Options,
        goal: Goal,
        wake: impl Fn() + Send + 'static,
    ) -> std::io::Result<Self> {
        let (outbox, updates) = mpsc::channel();
        let progress = Progress::default();
        let publish = move |update| {
            _ = outbox.send(update);
            wake();
        };
        let (mailbox, coordinator) = coordinator::start(gpu, options, progress.clone(), Box::new(publish))?;
        let status = Status::default();
        Ok(Self {
            document,
            goal,
            frame: Frame::default(),
            // The editor has a player, which gives the frames.
            is_frame_given: options.is_interactive,
            request_number: 0,
            revision: 0,
            shown_field: None,
            last_step: None,
            close_ups: Vec::new(),
            status,
            mailbox,
            updates,
            progress,
            coordinator: Some(coordinator),
        })
    }

    /// Returns a function that starts the same work on another device. The function holds nothing of this device.
    pub fn restarter(&self) -> impl FnOnce(&LazyGpu, &Options) -> std::io::Result<Self> + use<> {
        let document = self.document.clone();
        let goal = self.goal.clone();
        let time_secs = self.frame.time_secs;
        let shown_field = self.shown_field.clone();
        move |gpu, options| {
            let mut session = Self::start(gpu, document, options, goal, time_secs, || {})?;
            session.show_field(shown_field);
            Ok(session)
        }
    }

    fn request(&mut self) {
        self.request_number += 1;
        let request = Request {
            file: Arc::clone(&self.document.file),
            fault: self.document.fault().cloned(),
            scene: Arc::new(self.document.scene().clone()),
            revision: self.revision,
            shown_field: self.shown_field.clone(),
            last_step: self.last_step.clone(),
            close_ups: self.close_ups.clone(),
            frame: self.frame.clone(),
            is_frame_given: self.is_frame_given,
            goal: self.goal.clone(),
        };
        let asked = NumberedRequest { number: self.request_number, disk_key: self.document.disk_key, request };
        self.mailbox.send(Message::Request(Box::new(asked)));
    }

    /// Shows the land as the step of this name leaves it. The document and any simulation stay as they are.
    pub fn stop_after(&mut self, step: Option<String>) {
        if std::mem::replace(&mut self.last_step, step) != self.last_step {
            self.request();
        }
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
        self.progress.get()
    }

    /// Takes in the threads' news, waiting up to `timeout` for the first of it. Returns whether there was any.
    pub fn poll(&mut self, timeout: Duration) -> bool {
        let mut next =
            threads::receive_within(&self.updates, timeout).map_err(|error| self.check_coordinator(error)).ok();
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
    fn check_coordinator(&mut self, error: mpsc::RecvTimeoutError) {
        if let Some(Err(panic)) =
            self.coordinator.take_if(|_| error == mpsc::RecvTimeoutError::Disconnected).map(JoinHandle::join)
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
            if let Some((step, share_done)) = self.progress() {
                progress(&step, share_done);
            }
        }
        Ok(&self.status)
    }

    /// Counts up whenever the document may have changed, other than by looking around.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Shows a stroke at once, on the land as it stands. End it with `None`, after the edit that adds it to the scene.
    pub fn preview_stroke(&self, stroke: Option<Stroke>) {
        self.mailbox.send(Message::PreviewStroke(stroke));
    }

    /// Puts a mask, or any other field, in the place of the land's probe.
    pub fn show_field(&mut self, name: Option<String>) {
        if std::mem::replace(&mut self.shown_field, name) != self.shown_field {
            self.request();
        }
    }

    /// Asks for finer land in parts of the picture.
    pub fn show_close_ups(&mut self, close_ups: Vec<CloseUp>) {
        if std::mem::replace(&mut self.close_ups, close_ups) != self.close_ups {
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

    /// Moves the camera, which nothing is built from unless it has children.
    pub fn look(&mut self, edits: &[Edit]) -> Result<(), String> {
        let scene = self.document.scene();
        let has_children =
            scene.each::<Camera>().any(|(camera, _)| scene.hierarchy().children(camera).next().is_some());
        if has_children {
            self.change(|document| document.edit_without_undo(edits))
        } else {
            self.document.edit_without_undo(edits)
        }
    }

    /// Shows another time, without copying or planning the scene again.
    pub fn set_time(&mut self, time_secs: f32) {
        self.show_frame(&Frame::at(time_secs));
    }

    /// Like `set_time`, with what a player has simulated by then.
    pub fn show_frame(&mut self, frame: &Frame) {
        if frame.key() != self.frame.key() {
            self.frame = frame.clone();
            self.request_number += 1;
            self.mailbox
                .send(Message::ShowFrame { request_number: self.request_number, frame: Box::new(frame.clone()) });
        }
    }

    pub fn set_goal(&mut self, goal: Goal) {
        if std::mem::replace(&mut self.goal, goal.clone()) != goal {
            self.request();
        }
    }

    /// Stops the stack, or the baking of masks and colours, until what that reads changes or `resume` is called.
    pub fn cancel(&self) {
        self.mailbox.send(Message::Cancel);
    }

    pub fn resume(&self) {
        self.mailbox.send(Message::Resume);
    }

    /// Reports that a shader failed when it was drawn, so that the last good one comes back. `key` is its `BoundShader`'s.
    pub fn reject_shader(&self, key: talweg_core::Key, why: Diagnostic) {
        self.mailbox.send(Message::Reject(key, why));
    }
}

impl Drop for Session {
    /// Waits for the threads, since a driver may crash if the program ends while they use it.
    fn drop(&mut self) {
        self.mailbox.send(Message::Stop);
        _ = self.coordinator.take().map(JoinHandle::join);
    }
}
