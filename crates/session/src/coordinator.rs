//! The thread that plans, hands builds to the stack worker, and assembles what comes back.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use talweg_core::{CancelFlag, Diagnostic, Key, limits};
use talweg_fields::{Dims, Domain};
use talweg_gpu::Gpu;
use talweg_graph::{BuildError, BuildRequest, Context, FieldSet, StageReport};
use talweg_shader::{FileVersion, Watcher, spawn_with_big_stack};

use crate::assembler::{Assembler, AssemblyInputs};
use crate::messages::{BuiltLand, Mailbox, Message, Outcome, Progress, Update, Worker};
use crate::plan::{Plan, PlanCache, Work};
use crate::request::Request;
use crate::stack_worker::{self, QueuedBuild};
use crate::stroke_preview::StrokePreview;
use crate::{Options, Status};

/// How long an error in a file that has just changed is held back, in case the rest of the save is still to come.
const GRACE_FOR_ERRORS: Duration = Duration::from_millis(200);

/// Tells the coordinator when the stack worker is gone, even by a panic.
struct StopOnDrop(Mailbox);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.send(Message::Stop);
    }
}

pub fn start(
    gpu: &Gpu,
    options: &Options,
    progress: Progress,
    publish: Box<dyn Fn(Update) + Send>,
) -> std::io::Result<(Mailbox, JoinHandle<()>)> {
    let (mailbox, messages) = Mailbox::new();
    let (jobs, job_queue) = mpsc::channel();
    let worker = {
        let gpu = gpu.clone();
        let options = options.clone();
        let progress = progress.clone();
        let coordinator = StopOnDrop(mailbox.clone());
        spawn_with_big_stack("stack worker", move || {
            let coordinator = coordinator;
            stack_worker::run(&gpu, &options, &job_queue, &coordinator.0, &progress);
        })?
    };
    let changes = mailbox.clone();
    let watch = || Watcher::new(options.polls, move |paths| changes.send(Message::FilesChanged(paths)));
    let coordinator = Coordinator {
        gpu: gpu.clone(),
        options: options.clone(),
        plan_cache: PlanCache::new(gpu),
        assembler: Assembler::new(gpu),
        watcher: options.watches.then(watch).transpose()?,
        mailbox: mailbox.clone(),
        publish,
        progress,
        jobs,
        request: None,
        plan: None,
        due: Due::Nothing,
        has_new_rejection: false,
        baking: Baking::Free,
        job: None,
        outcome: None,
        job_number: 0,
        error_held_since: None,
        land: None,
        strokes: StrokePreview::default(),
        status: Status::default(),
    };
    let thread = spawn_with_big_stack("coordinator", move || {
        coordinator.run(&messages);
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    })?;
    Ok((mailbox, thread))
}

/// What the messages so far call for, from least to most. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Nothing,
    Assemble,
    /// The same plan, at another time.
    BuildRequest,
    Plan,
    PlanAfterSave,
    /// The scene file has changed, and the session is reading it.
    AwaitRequest,
}

/// Of the masks and colours that assembling bakes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Baking {
    Free,
    /// By a message that is yet to be read.
    Interrupted,
    /// By the user.
    Cancelled,
}

/// Why there is no new status to publish yet.
enum Unfinished {
    Interrupted,
    ShaderRejected,
}

struct Coordinator {
    gpu: Gpu,
    options: Options,
    plan_cache: PlanCache,
    assembler: Assembler,
    watcher: Option<Watcher>,
    mailbox: Mailbox,
    publish: Box<dyn Fn(Update) + Send>,
    progress: Progress,
    jobs: Sender<QueuedBuild>,
    request: Option<Request>,
    plan: Option<Plan>,
    due: Due,
    has_new_rejection: bool,
    baking: Baking,
    /// The latest job given to the stack worker, and how it ended.
    job: Option<(Key, CancelFlag)>,
    outcome: Option<Outcome>,
    job_number: u64,
    /// Since when an error in the latest save has been held back.
    error_held_since: Option<Instant>,
    /// The latest, of whatever job.
    land: Option<BuiltLand>,
    strokes: StrokePreview,
    status: Status,
}

impl Coordinator {
    fn run(mut self, messages: &Receiver<Message>) {
        let mut first = messages.recv().ok();
        loop {
            let cancel = self.mailbox.fresh_flag();
            for message in first.into_iter().chain(messages.try_iter()) {
                if matches!(message, Message::Stop) {
                    return self.cancel_job();
                }
                self.take(message);
            }
            first = self.catch_up(messages, &cancel);
            if first.is_none() && (self.request.is_none() || matches!(self.due, Due::Nothing | Due::AwaitRequest)) {
                first = messages.recv().ok();
            }
        }
    }

    fn cancel_job(&self) {
        self.job.iter().for_each(|(_, cancel)| cancel.cancel());
    }

    fn take(&mut self, message: Message) {
        let due = match message {
            Message::Request(request) => {
                self.request = Some(*request);
                self.due = self.due.min(Due::PlanAfterSave);
                Due::Plan
            }
            Message::ShowFrame { request_number, frame } => {
                if let Some(request) = &mut self.request {
                    (request.number, request.frame) = (request_number, *frame);
                }
                Due::BuildRequest
            }
            Message::FilesChanged(paths) => {
                self.plan_cache.files.forget(&paths);
                self.error_held_since = None;
                let is_scene =
                    self.request.as_ref().is_some_and(|request| paths.iter().any(|path| path == request.file.path()));
                is_scene
                    .then(|| (self.publish)(Update::SceneFileChanged))
                    .map_or(Due::PlanAfterSave, |()| Due::AwaitRequest)
            }
            Message::Reject(bound_shader, why) => {
                self.plan_cache.shaders.reject(bound_shader, why);
                self.has_new_rejection = true;
                Due::Plan
            }
            Message::Cancel => {
                self.cancel_job();
                if self.baking == Baking::Interrupted {
                    self.baking = Baking::Cancelled;
                }
                Due::Nothing
            }
            Message::Resume => {
                self.job.take_if(|_| self.status.is_cancelled);
                Due::Plan
            }
            Message::PreviewStroke(stroke) => {
                // Erosion would take the processor from the brush, for land that is about to change.
                if stroke.is_some() && self.outcome.is_none() {
                    self.cancel_job();
                    self.job = None;
                }
                self.strokes.draw(stroke);
                if self.strokes.is_drawing() { Due::Assemble } else { Due::Plan }
            }
            Message::Preview(_, preview) if self.strokes.has_unbuilt_strokes() => {
                preview.release();
                Due::Nothing
            }
            Message::Preview(fields, preview) => {
                self.land = Some(BuiltLand { preview: Some(preview), ..fields.into() });
                Due::Assemble
            }
            Message::Built(outcome) => {
                let outcome = *outcome;
                self.take_outcome(outcome);
                Due::Assemble
            }
            Message::Stop => Due::Nothing,
        };
        if due >= Due::Plan {
            self.baking = Baking::Free;
        }
        self.due = self.due.max(due);
    }

    fn take_outcome(&mut self, outcome: Outcome) {
        let is_awaited = self.job.is_some() && outcome.number == self.job_number;
        if let Some(land) = outcome.result.as_ref().ok().filter(|_| is_awaited || !self.strokes.has_unbuilt_strokes()) {
            self.land = Some(land.clone());
        }
        if is_awaited {
            self.strokes.note_built();
            self.outcome = Some(outcome);
        }
    }

    /// Does what is due. Returns a message that came while an error was being held back.
    fn catch_up(&mut self, messages: &Receiver<Message>, cancel: &CancelFlag) -> Option<Message> {
        if matches!(self.due, Due::Nothing | Due::AwaitRequest) {
            return None;
        }
        if self.due >= Due::Plan {
            let plan = self.replan()?;
            if self.due == Due::PlanAfterSave
                && plan.findings.diagnostics.iter().any(Diagnostic::is_error)
                && let Some(left) =
                    GRACE_FOR_ERRORS.checked_sub(self.error_held_since.get_or_insert_with(Instant::now).elapsed())
                && let Ok(message) = messages.recv_timeout(left)
            {
                return Some(message);
            }
            (self.plan, self.has_new_rejection) = (Some(plan), false);
        } else if let Some(plan) = self.plan.as_mut().filter(|_| self.due == Due::BuildRequest) {
            plan.report = StageReport { counts: vec![("compiled", 0.0)], ..StageReport::idle("shaders", "shaders") };
        }
        if self.due >= Due::BuildRequest {
            self.start_build();
        }
        let updated = self.update_status(cancel);
        self.progress.set(Worker::Coordinator, None);
        if let Err(unfinished) = updated {
            match unfinished {
                Unfinished::Interrupted => (self.due, self.baking) = (Due::Assemble, Baking::Interrupted),
                Unfinished::ShaderRejected => (self.due, self.has_new_rejection) = (Due::Plan, true),
            }
            return None;
        }
        self.due = Due::Nothing;
        if self.baking == Baking::Interrupted {
            self.baking = Baking::Free;
        }
        (self.publish)(Update::Status(Box::new(self.status.clone())));
        None
    }

    fn replan(&mut self) -> Option<Plan> {
        let request = self.request.as_ref()?;
        let mut plan = self.plan_cache.plan(request, &self.options);
        let stack_key = |plan: &Plan| plan.work.as_ref().map(|work| Key::of(&work.stack));
        let is_other_land =
            !self.has_new_rejection && self.plan.as_ref().is_some_and(|earlier| stack_key(earlier) != stack_key(&plan));
        if is_other_land && self.plan_cache.shaders.forget_rejections() {
            plan = self.plan_cache.plan(request, &self.options);
        }
        if let Some(watcher) = &self.watcher {
            let scene_file = FileVersion { key: request.disk_key, limit_bytes: limits::SCENE_BYTES };
            watcher
                .track(plan.files.clone().into_iter().chain([(request.file.path().to_owned(), scene_file)]).collect());
        }
        Some(plan)
    }

    fn start_build(&mut self) {
        let (Some(plan), Some(request)) = (&self.plan, &self.request) else { return };
        let is_wanted = (self.options.is_interactive || !plan.findings.is_broken) && !self.strokes.is_drawing();
        let Some(build) = plan.work.as_ref().filter(|_| is_wanted).map(|work| work.build_at(request.land_time_secs()))
        else {
            return;
        };
        let bed_build = plan.work.as_ref().and_then(Work::bed_build);
        let partial_build = request.partial_build(&build);
        let key =
            Key::of(&(build.key(), [&bed_build, &partial_build].map(|other| other.as_ref().map(BuildRequest::key))));
        self.strokes.note_build(key);
        if self.job.as_ref().is_some_and(|(running, _)| *running == key) {
            // Work that has been reported once counts as cached from then on.
            if let Some(outcome) = self.outcome.as_mut().filter(|_| !self.status.is_broken) {
                let mut idle = stack_worker::idle_reports(&build);
                for (report, earlier) in idle.iter_mut().zip(&outcome.reports) {
                    report.thumbnail.clone_from(&earlier.thumbnail);
                }
                outcome.reports = idle;
            }
            return;
        }
        self.cancel_job();
        let cancel = CancelFlag::default();
        (self.job, self.outcome) = (Some((key, cancel.clone())), None);
        self.job_number += 1;
        _ = self.jobs.send(QueuedBuild {
            build,
            bed_build,
            partial_build,
            scene_path: request.file.path().to_owned(),
            number: self.job_number,
            cancel,
        });
    }

    fn update_status(&mut self, cancel: &CancelFlag) -> Result<(), Unfinished> {
        let (Some(plan), Some(request)) = (&mut self.plan, &self.request) else { return Ok(()) };
        let status = &mut self.status;
        let mut findings = plan.findings.clone();
        let mut stages = vec![plan.report.clone()];
        let located = |error: &BuildError| error.located(request.file.path());
        status.simulation.water.take_if(|_| plan.work.as_ref().is_some_and(|work| work.water.is_none()));
        status.simulation.live.take_if(|_| plan.work.as_ref().is_some_and(|work| work.live.is_none()));
        let work = plan.work.as_mut().filter(|_| self.options.is_interactive || !findings.is_broken);
        status.is_finished = (work.is_none() || self.outcome.is_some()) && !self.strokes.is_drawing();
        if status.is_finished {
            self.strokes.note_built();
        }
        status.is_cancelled = self.baking == Baking::Cancelled;
        if let Some(work) = work {
            stages.extend(self.outcome.iter().flat_map(|outcome| outcome.reports.clone()));
            match self.outcome.as_ref().map(|outcome| &outcome.result) {
                Some(Err(BuildError::Cancelled(_))) => status.is_cancelled = true,
                Some(Err(error)) => findings.fail(located(error)),
                Some(Ok(BuiltLand { fields, .. })) => {
                    fields.defect().into_iter().for_each(|defect| findings.fail(Diagnostic::clone(defect)))
                }
                None => {}
            }
            // A scene that has never built still needs something to look at while it is mended.
            let level_ground =
                FieldSet::new(Domain::whole(work.stack.map.with_dims(Dims::square(2)), glam::Vec2::ZERO));
            let stand_in = self.outcome.is_some().then(|| BuiltLand::from(level_ground));
            let is_wanted = self.options.is_interactive || (status.is_finished && !findings.is_broken);
            if let Some(land) =
                self.land.as_ref().or(stand_in.as_ref()).filter(|_| is_wanted && self.baking != Baking::Cancelled)
            {
                let progress =
                    |name: &str, share| self.progress.set(Worker::Coordinator, Some((name.to_owned(), share)));
                let inputs = AssemblyInputs {
                    context: Context { gpu: &self.gpu, cancel, progress: &progress },
                    land,
                    strokes: &self.strokes,
                    request,
                };
                let mut simulated = self.assembler.update_setup(work, inputs, &mut status.simulation);
                if !self.options.is_interactive && !request.is_frame_given {
                    simulated = simulated
                        .and_then(|()| self.assembler.simulate(&status.simulation, inputs))
                        .map(|run| status.run = run);
                    stages.extend(status.run.as_ref().map(|run| run.stage.clone()));
                }
                let start = Instant::now();
                let product = self.assembler.product(work, inputs).map(|product| status.product = product);
                for error in [simulated.err(), product.err()].into_iter().flatten() {
                    match error {
                        BuildError::Cancelled(_) => return Err(Unfinished::Interrupted),
                        // On land that is only a step on the way, the fault may be the land's.
                        BuildError::Bake(shader, why) if status.is_finished && self.options.is_interactive => {
                            if self.plan_cache.shaders.reject(shader, why.clone()) {
                                return Err(Unfinished::ShaderRejected);
                            }
                            findings.fail(why);
                        }
                        other => findings.fail(located(&other)),
                    }
                }
                // A save may have mended it, and the player be yet to say so.
                let is_current = status.simulation.live.as_ref().is_some_and(|setup| request.frame.live.is_of(setup));
                request.frame.fault.iter().filter(|_| is_current).for_each(|fault| findings.fail(fault.clone()));
                self.assembler.sweep();
                stages.push(StageReport::since("finish", start));
            }
            let would_move = work.stack.follows_time();
            (status.land_moves, status.land_is_frozen) =
                (would_move && !work.stack.is_frozen_in_time, would_move && work.stack.is_frozen_in_time);
            status.look_moves = work.picture.as_ref().is_some_and(|picture| picture.follows_time(&work.stack.graph));
        }
        status.request_number = request.number;
        status.build_number += u64::from(status.is_finished);
        (status.diagnostics, status.is_broken, status.stages) = (findings.diagnostics, findings.is_broken, stages);
        (status.shaders, status.heightmap_sizes_meters) = (findings.shaders, findings.heightmap_sizes_meters);
        Ok(())
    }
}
