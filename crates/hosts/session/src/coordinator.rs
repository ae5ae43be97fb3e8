//! The thread that decides what its engine does next. It hands the stack to the stack worker, and drops work that a newer
//! message has made pointless.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use talweg_core::CancelFlag;
use talweg_engine::{
    BuiltLand, Control, Engine, LandOutcome, Plan, StackState, StrokePreview, TiledExport, Unfinished,
};
use talweg_exporter::WorldPlan;
use talweg_gpu::LazyGpu;
use talweg_graph::BuildError;
use talweg_platform::threads::{self, JoinHandle};
use talweg_scene::Stroke;

use crate::file_changes::FileChanges;
use crate::messages::{Mailbox, Message, NumberedRequest, Progress, Update, Worker};
use crate::stack_worker::StackWorker;
use crate::{Options, Status};

pub fn start(
    gpu: &LazyGpu,
    options: &Options,
    progress: Progress,
    publish: Box<dyn Fn(Update) + Send>,
) -> std::io::Result<(Mailbox, JoinHandle<()>)> {
    let (mailbox, messages) = Mailbox::new();
    let mut coordinator = Coordinator {
        engine: Engine::new(options.host(gpu), options.settings()),
        worker: StackWorker::start(gpu, options, &mailbox, &progress),
        file_changes: FileChanges::new(options, mailbox.clone())?,
        outbox: Outbox { publish, progress, status: Status::default() },
        due: Due::Nothing,
        baking: Baking::Free,
        asked: None,
        plan: None,
        land: None,
        strokes: StrokePreview::default(),
    };
    let own_mailbox = mailbox.clone();
    let thread = threads::spawn("coordinator", move || {
        coordinator.run(&own_mailbox, &messages);
        coordinator.worker.stop();
    });
    Ok((mailbox, thread))
}

/// What the messages so far call for, from least to most. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Nothing,
    Assemble,
    /// The same plan, at another time.
    Build,
    Plan,
    PlanAfterSave,
    /// The scene file has changed, and the session is reading it.
    AwaitRequest,
}

/// The state of the baking of masks and colours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Baking {
    Free,
    /// A message that is yet to be read has stopped the baking.
    Interrupted,
    /// The user has stopped the baking.
    Cancelled,
}

/// What the session is told.
struct Outbox {
    publish: Box<dyn Fn(Update) + Send>,
    progress: Progress,
    status: Status,
}

struct Coordinator {
    engine: Engine,
    worker: StackWorker,
    file_changes: FileChanges,
    outbox: Outbox,
    due: Due,
    baking: Baking,
    asked: Option<NumberedRequest>,
    plan: Option<Plan>,
    /// The latest land, of whatever build.
    land: Option<BuiltLand>,
    strokes: StrokePreview,
}

impl Coordinator {
    fn run(&mut self, mailbox: &Mailbox, messages: &Receiver<Message>) {
        let mut first = threads::receive(messages);
        loop {
            let cancel = mailbox.fresh_flag();
            for message in first.into_iter().chain(messages.try_iter()) {
                if matches!(message, Message::Stop) {
                    return;
                }
                self.take(message);
            }
            first = self.catch_up(messages, &cancel);
            if first.is_none() && (self.asked.is_none() || matches!(self.due, Due::Nothing | Due::AwaitRequest)) {
                first = threads::receive(messages);
            }
        }
    }

    fn take(&mut self, message: Message) {
        let due = match message {
            Message::Request(asked) => {
                self.asked = Some(*asked);
                self.due = self.due.min(Due::PlanAfterSave);
                Due::Plan
            }
            Message::ShowFrame { request_number, frame } => {
                if let Some(asked) = &mut self.asked {
                    asked.number = request_number;
                    asked.request.frame = *frame;
                }
                Due::Build
            }
            Message::FilesChanged(changed) => self.take_changed_files(&self.file_changes.unplanned(changed)),
            Message::Reject(bound_shader, why) => {
                self.engine.reject_shader(bound_shader, why);
                Due::Plan
            }
            Message::Cancel => {
                self.worker.cancel();
                if self.baking == Baking::Interrupted {
                    self.baking = Baking::Cancelled;
                }
                Due::Nothing
            }
            Message::Resume => {
                if self.outbox.status.is_cancelled {
                    self.worker.forget();
                }
                Due::Plan
            }
            Message::PreviewStroke(stroke) => self.take_stroke(stroke),
            Message::Preview(land) if self.strokes.has_unbuilt_strokes() => {
                land.preview.unwrap_or_default().release();
                Due::Nothing
            }
            Message::Preview(land) => {
                self.land = Some(*land);
                Due::Assemble
            }
            Message::Built { number, outcome } => self.take_outcome(number, *outcome),
            Message::Stop => Due::Nothing,
        };
        if due >= Due::Plan {
            self.baking = Baking::Free;
        }
        self.due = self.due.max(due);
    }

    fn take_changed_files(&mut self, paths: &[PathBuf]) -> Due {
        if paths.is_empty() {
            return Due::Nothing;
        }
        self.engine.forget_files(paths);
        self.file_changes.note_save();
        if self.asked.as_ref().is_some_and(|asked| paths.iter().any(|path| path == asked.request.file.path())) {
            (self.outbox.publish)(Update::SceneFileChanged);
            return Due::AwaitRequest;
        }
        Due::PlanAfterSave
    }

    fn take_stroke(&mut self, stroke: Option<Stroke>) -> Due {
        // Erosion would take the processor from the brush, for land that is about to change.
        if stroke.is_some() && self.worker.outcome.is_none() {
            self.worker.cancel();
            self.worker.forget();
        }
        self.strokes.draw(stroke);
        if self.strokes.is_drawing() { Due::Assemble } else { Due::Plan }
    }

    fn take_outcome(&mut self, number: u64, outcome: LandOutcome) -> Due {
        let is_awaited = self.worker.awaits(number);
        if let Ok(land) = &outcome.result
            && (is_awaited || !self.strokes.has_unbuilt_strokes())
        {
            self.land = Some(land.clone());
        }
        if is_awaited {
            self.strokes.note_built();
            self.worker.outcome = Some(outcome);
        }
        Due::Assemble
    }

    /// Does what is due. Returns a message that came while an error was being held back.
    fn catch_up(&mut self, messages: &Receiver<Message>, cancel: &CancelFlag) -> Option<Message> {
        match self.due {
            Due::Nothing | Due::AwaitRequest => return None,
            Due::Assemble => {}
            Due::Build => {
                if let Some(plan) = &mut self.plan {
                    plan.mark_cached();
                }
                self.start_build();
            }
            Due::Plan | Due::PlanAfterSave => {
                let plan = self.replan()?;
                if self.due == Due::PlanAfterSave
                    && let Some(left) = self.file_changes.grace_left(&plan)
                    && let Ok(message) = threads::receive_within(messages, left)
                {
                    return Some(message);
                }
                self.plan = Some(plan);
                self.start_build();
            }
        }
        match self.finish(cancel) {
            Ok(()) => {
                self.due = Due::Nothing;
                if self.baking == Baking::Interrupted {
                    self.baking = Baking::Free;
                }
                (self.outbox.publish)(Update::Status(Box::new(self.outbox.status.clone())));
            }
            Err(Unfinished::Cancelled) => {
                self.due = Due::Assemble;
                self.baking = Baking::Interrupted;
            }
            Err(Unfinished::ShaderRejected) => self.due = Due::Plan,
        }
        None
    }

    fn replan(&mut self) -> Option<Plan> {
        let asked = self.asked.as_ref()?;
        let mut plan = self.engine.plan(&asked.request);
        self.file_changes.track(&plan, asked);
        let plan_world =
            |tiled: &TiledExport| WorldPlan::new(&tiled.plan, tiled.build.clone(), asked.request.file.path());
        self.outbox.status.world = None;
        match plan.tiled_export().map(plan_world) {
            Some(Ok(world)) => self.outbox.status.world = Some(Arc::new(world)),
            Some(Err(fault)) => plan.findings.fail(fault),
            None => {}
        }
        Some(plan)
    }

    fn start_build(&mut self) {
        let Some((plan, asked)) = self.plan.as_ref().zip(self.asked.as_ref()) else { return };
        let Some(land) = plan.land_request(&asked.request).filter(|_| !self.strokes.is_drawing()) else { return };
        let key = land.key();
        self.strokes.note_build(key);
        if !self.worker.has_been_asked_for(key) {
            self.worker.build(land, asked.request.file.path());
        } else if let Some(outcome) = &mut self.worker.outcome
            && !self.outbox.status.is_broken
        {
            // Work that has been reported once counts as cached from then on.
            outcome.mark_cached(&land);
        }
    }

    /// Has the engine finish the latest land, and brings the status up to date.
    fn finish(&mut self, cancel: &CancelFlag) -> Result<(), Unfinished> {
        let Some((plan, asked)) = self.plan.as_mut().zip(self.asked.as_ref()) else { return Ok(()) };
        let Outbox { progress, status, .. } = &mut self.outbox;
        let outcome = self.worker.outcome.as_ref();
        status.is_finished = (!plan.has_land() || outcome.is_some()) && !self.strokes.is_drawing();
        if status.is_finished {
            self.strokes.note_built();
        }
        let keeps_product = self.baking == Baking::Cancelled;
        let is_land_cancelled = outcome.is_some_and(|outcome| matches!(outcome.result, Err(BuildError::Cancelled(_))));
        status.is_cancelled = keeps_product || (plan.has_land() && is_land_cancelled);

        let state = StackState { land: self.land.as_ref(), outcome, strokes: &self.strokes, keeps_product };
        let report_progress = |name: &str, share| progress.set(Worker::Coordinator, Some((name.to_owned(), share)));
        let finished = self.engine.finish(plan, &asked.request, state, Control { cancel, progress: &report_progress });
        progress.set(Worker::Coordinator, None);
        finished?;
        status.report = self.engine.report().clone();
        status.request_number = asked.number;
        status.build_number += u64::from(status.is_finished);
        Ok(())
    }
}
