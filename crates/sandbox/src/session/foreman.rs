//! The thread that plans, hands land to the digger, and dresses what comes back.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Instant;

use talweg_core::components::{Clouds, Daylight, Terrain};
use talweg_core::{CancelFlag, Diagnostic, Key, Stroke, limits};
use talweg_erosion::ErosionError;
use talweg_fields::{Dims, Grid, Land};
use talweg_gpu::Gpu;
use talweg_shader::{FileVersion, Watcher, spawn_with_big_stack};

use super::digger::{self, Job, Outcome};
use super::sketch::Sketch;
use super::{GRACE_FOR_ERRORS, Options, Progress, Request, Status, Update};
use crate::StageReport;
use crate::stack::{Built, StackPlan, Step, Surroundings};
use crate::viewport::Preview;
use crate::workshop::{Finishing, Plan, Purpose, Workshop};

pub enum Message {
    Request(Request),
    FilesChanged(Vec<PathBuf>),
    Reject(Key, Diagnostic),
    Cancel,
    Resume,
    Sketch(Option<Stroke>),
    Preview(Built, Preview),
    Dug(Outcome),
    Stop,
}

/// Tells the foreman when the digger is gone, even by a panic.
struct StopOnDrop(Sender<Message>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        _ = self.0.send(Message::Stop);
    }
}

pub(super) fn start(
    gpu: &Gpu,
    options: &Options,
    progress: Progress,
    publish: Box<dyn Fn(Update) + Send>,
) -> std::io::Result<(Sender<Message>, JoinHandle<()>)> {
    let (sender, messages) = mpsc::channel();
    let (jobs, job_queue) = mpsc::channel();
    let digger = {
        let (gpu, options, foreman) = (gpu.clone(), options.clone(), StopOnDrop(sender.clone()));
        spawn_with_big_stack("digger", move || {
            let foreman = foreman;
            digger::run(&gpu, &options, &job_queue, &foreman.0, &progress);
        })?
    };
    let changes = sender.clone();
    let watch = || Watcher::new(options.polls, move |paths| _ = changes.send(Message::FilesChanged(paths)));
    let foreman = Foreman {
        workshop: Workshop::new(gpu, options),
        watcher: options.watches.then(watch).transpose()?,
        is_interactive: options.is_interactive,
        publish,
        jobs,
        request: None,
        plan: None,
        due: Due::Nothing,
        job: None,
        dug: None,
        built: None,
        sketch: Sketch::default(),
        status: Status::default(),
    };
    let thread = spawn_with_big_stack("foreman", move || {
        foreman.run(&messages);
        digger.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    })?;
    Ok((sender, thread))
}

/// What the messages so far call for, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Nothing,
    Dress,
    Plan,
    PlanAfterSave,
    /// The scene file has changed, and the session is reading it.
    AwaitRequest,
}

struct Foreman {
    workshop: Workshop,
    watcher: Option<Watcher>,
    is_interactive: bool,
    publish: Box<dyn Fn(Update) + Send>,
    jobs: Sender<Job>,
    request: Option<Request>,
    plan: Option<Plan>,
    due: Due,
    /// The latest job given to the digger, and how it ended.
    job: Option<(Key, CancelFlag)>,
    dug: Option<Outcome>,
    /// The latest land, of whatever job.
    built: Option<(Built, Option<Preview>)>,
    sketch: Sketch,
    status: Status,
}

impl Foreman {
    fn run(mut self, messages: &Receiver<Message>) {
        let mut next = messages.recv().ok();
        while let Some(message) = next.filter(|message| !matches!(message, Message::Stop)) {
            self.take(message);
            next = messages.try_recv().ok().or_else(|| self.catch_up(messages)).or_else(|| messages.recv().ok());
        }
        self.job.iter().for_each(|(_, cancel)| cancel.cancel());
    }

    fn take(&mut self, message: Message) {
        let due = match message {
            Message::Request(request) => {
                self.request = Some(request);
                self.due = self.due.min(Due::PlanAfterSave);
                Due::Plan
            }
            Message::FilesChanged(paths) => {
                self.workshop.files.forget(&paths);
                let is_scene =
                    self.request.as_ref().is_some_and(|request| paths.iter().any(|path| path == request.file.path()));
                is_scene
                    .then(|| (self.publish)(Update::SceneFileChanged))
                    .map_or(Due::PlanAfterSave, |()| Due::AwaitRequest)
            }
            Message::Reject(tuning, why) => {
                self.workshop.stores.shaders.reject(tuning, why);
                Due::Plan
            }
            Message::Cancel => {
                self.job.iter().for_each(|(_, cancel)| cancel.cancel());
                Due::Nothing
            }
            Message::Resume => {
                self.job.take_if(|_| self.status.is_cancelled);
                Due::Plan
            }
            Message::Sketch(stroke) => {
                // Erosion would take the processor from the brush, for land that is about to change.
                self.job
                    .take_if(|_| stroke.is_some() && self.dug.is_none())
                    .iter()
                    .for_each(|(_, cancel)| cancel.cancel());
                self.sketch.draw(stroke);
                if self.sketch.is_drawing() { Due::Dress } else { Due::Plan }
            }
            Message::Preview(_, preview) if self.sketch.holds_land() => {
                preview.release();
                Due::Nothing
            }
            Message::Preview(built, preview) => {
                self.built = Some((built, Some(preview)));
                Due::Dress
            }
            Message::Dug(outcome) => {
                let is_awaited = self.job.as_ref().is_some_and(|(key, _)| *key == outcome.key);
                let usable = outcome.result.as_ref().ok().filter(|_| is_awaited || !self.sketch.holds_land());
                self.built = usable.map(|built| (built.clone(), None)).or(self.built.take());
                // An earlier job of the same key may have been cancelled after this one was given out.
                let was_cancelled = matches!(outcome.result, Err(ErosionError::Cancelled(_)));
                if self
                    .job
                    .as_ref()
                    .is_some_and(|(key, cancel)| *key == outcome.key && (!was_cancelled || cancel.check().is_err()))
                {
                    self.dug = Some(outcome);
                }
                Due::Dress
            }
            Message::Stop => Due::Nothing,
        };
        self.due = self.due.max(due);
    }

    /// Does what is due. Returns a message that came while an error was being held back.
    fn catch_up(&mut self, messages: &Receiver<Message>) -> Option<Message> {
        let request = self.request.as_ref().filter(|_| !matches!(self.due, Due::Nothing | Due::AwaitRequest))?;
        if self.due >= Due::Plan {
            let mut plan = self.workshop.plan(request);
            if is_other_land(&plan, self.plan.as_ref()) && self.workshop.stores.shaders.forget_rejections() {
                plan = self.workshop.plan(request);
            }
            request.fault.iter().for_each(|fault| plan.notes.fail(fault.clone()));
            let scene_file = (
                request.file.path().to_owned(),
                FileVersion { key: request.disk_key, limit_bytes: limits::SCENE_BYTES },
            );
            self.watcher.iter().for_each(|watcher| {
                watcher.track(plan.files.clone().into_iter().chain([scene_file.clone()]).collect())
            });
            let has_errors = plan.notes.diagnostics.iter().any(Diagnostic::is_error);
            if self.due == Due::PlanAfterSave
                && has_errors
                && let Ok(message) = messages.recv_timeout(GRACE_FOR_ERRORS)
            {
                return Some(message);
            }
            self.hand_out(&plan);
            self.plan = Some(plan);
        }
        self.due = Due::Nothing;
        self.update_status();
        (self.publish)(Update::Status(Box::new(self.status.clone())));
        None
    }

    fn hand_out(&mut self, plan: &Plan) {
        let Some((stack, _)) = plan.work.as_ref().filter(|_| self.is_interactive || !plan.notes.is_broken) else {
            return;
        };
        if self.sketch.is_drawing() {
            return;
        }
        self.sketch.note_plan(stack.key());
        if self.job.as_ref().is_some_and(|(key, _)| *key == stack.key()) {
            // Work that has been reported once counts as cached from then on.
            self.dug
                .iter_mut()
                .filter(|_| !self.status.is_broken)
                .for_each(|dug| dug.reports = digger::idle_reports(stack));
            return;
        }
        let cancel = CancelFlag::default();
        if let Some((_, older)) = self.job.replace((stack.key(), cancel.clone())) {
            older.cancel();
        }
        self.dug = None;
        _ = self.jobs.send(Job { plan: stack.clone(), cancel });
    }

    fn update_status(&mut self) {
        let (Some(plan), Some(request)) = (&self.plan, &self.request) else { return };
        let mut notes = plan.notes.clone();
        let mut stages = vec![plan.report.clone()];
        let as_diagnostic = |error: &ErosionError| match error {
            ErosionError::Shader(diagnostic) => diagnostic.clone(),
            other => Diagnostic::in_file(request.file.path(), other),
        };
        let work = plan.work.as_ref().filter(|_| self.is_interactive || !notes.is_broken);
        let status = &mut self.status;
        status.is_finished = (work.is_none() || self.dug.is_some()) && !self.sketch.is_drawing();
        if status.is_finished {
            self.sketch.note_built();
        }
        status.water_setup.take_if(|_| plan.water_setup.is_none());
        status.is_cancelled = false;
        if let Some((stack, purpose)) = work {
            stages.extend(self.dug.iter().flat_map(|dug| dug.reports.clone()));
            match self.dug.as_ref().map(|dug| &dug.result) {
                Some(Err(ErosionError::Cancelled(_))) => status.is_cancelled = true,
                Some(Err(error)) => notes.fail(as_diagnostic(error)),
                Some(Ok(built)) => built.flaw.iter().for_each(|flaw| notes.fail(flaw.clone())),
                None => {}
            }
            // A scene that has never built still needs something to look at while it is mended.
            let stand_in = (self.built.is_none() && self.dug.is_some()).then(|| (level_ground(stack), None));
            let is_wanted = self.is_interactive || (status.is_finished && !notes.is_broken);
            if let Some((built, preview)) = self.built.as_ref().or(stand_in.as_ref()).filter(|_| is_wanted) {
                let start = Instant::now();
                let surroundings = Surroundings { time_secs: request.time_secs, ..stack.surroundings };
                let (sketched, painting) = (self.sketch.on(built), self.sketch.painting());
                let finishing =
                    Finishing { built, preview: preview.as_ref(), sketched, painting, request, surroundings };
                match self.workshop.finish(purpose, &finishing) {
                    Ok(product) => status.product = product,
                    Err(error) => notes.fail(as_diagnostic(&error)),
                }
                // Water that is running stays on the last finished land, and is not poured onto each preview.
                let water = plan.water_setup.as_ref().filter(|_| preview.is_none() || self.sketch.holds_land());
                match water.map(|water_setup| self.workshop.water_setup(water_setup, &finishing)).transpose() {
                    Ok(water_setup) => status.water_setup = water_setup.or(status.water_setup.take()),
                    Err(error) => notes.fail(as_diagnostic(&error)),
                }
                stages.push(StageReport::since("finish", start));
            }
            let drifts = request
                .scene
                .single::<Terrain>()
                .is_some_and(|terrain| terrain.drift_meters_per_sec != glam::Vec2::ZERO);
            let would_move =
                drifts || stack.steps.iter().flat_map(Step::kernels).any(|kernel| kernel.mentions(&[".time"]));
            let erodes = stack.steps.iter().any(Step::is_erosion) || request.scene.simulation().is_some();
            (status.land_moves, status.land_is_held) = (would_move && !erodes, would_move && erodes);
            let blows =
                request.scene.single::<Clouds>().is_some_and(|clouds| clouds.wind_meters_per_sec != glam::Vec2::ZERO);
            let turns = request.scene.single::<Daylight>().is_some_and(|daylight| daylight.day_secs > 0.0);
            let timed = [".time", "current_waves", "current_foam"];
            status.look_moves = blows || turns || matches!(purpose, Purpose::Picture(look) if look.mentions(&timed));
        }
        status.stamp_sizes_meters = notes.stamp_sizes_meters;
        status.request_number = request.number;
        status.build_number += u64::from(status.is_finished);
        (status.diagnostics, status.is_broken, status.shaders, status.stages) =
            (notes.diagnostics, notes.is_broken, notes.shaders, stages);
    }
}

/// Land that only moves with the clock is the same land.
fn is_other_land(plan: &Plan, earlier: Option<&Plan>) -> bool {
    let both = plan.work.as_ref().zip(earlier.and_then(|earlier| earlier.work.as_ref()));
    both.is_some_and(|((now, _), (then, _))| {
        now.key() != then.key() && now.surroundings.time_secs == then.surroundings.time_secs
    })
}

fn level_ground(stack: &StackPlan) -> Built {
    let lattice = stack.lattice.with_dims(Dims::square(2));
    Built { key: Key::of(&lattice), land: Land::new(lattice, Grid::zeros(lattice.dims)), flaw: None }
}
