//! The thread that builds the stack.

use std::sync::mpsc::Receiver;

use talweg_core::{CancelFlag, Key};
use talweg_fields::Domain;
use talweg_gpu::Gpu;
use talweg_graph::{Build, Cache, Context, Evaluator, FieldSet, Result, StageReport};

use crate::Options;
use crate::messages::{BuiltLand, Mailbox, Message, Outcome, Progress, Worker};
use crate::preview::Preview;

pub struct QueuedBuild {
    pub build: Build,
    pub bed_build: Option<Build>,
    pub number: u64,
    pub cancel: CancelFlag,
}

pub fn run(gpu: &Gpu, options: &Options, jobs: &Receiver<QueuedBuild>, coordinator: &Mailbox, progress: &Progress) {
    let (mut cache, mut last_uneroded) = (Cache::default(), None);
    let builds_again = options.watches || options.is_interactive;
    while let Ok(first) = jobs.recv() {
        let QueuedBuild { build, bed_build, number, cancel } = jobs.try_iter().last().unwrap_or(first);
        let _span = tracing::info_span!("stack").entered();
        match builds_again {
            true => cache.set_budget(Cache::budget_bytes_for(build.domain.dims())),
            false => cache = Cache::for_one_build(build.domain.dims()),
        }
        let report_progress = |name: &str, share| progress.set(Worker::Stack, Some((name.to_owned(), share)));
        let (context, mut reports) =
            (Context { gpu, cancel: &cancel, progress: &report_progress }, idle_reports(&build));
        let previews =
            if options.is_interactive { previews(context, &build, &mut cache, &mut last_uneroded) } else { Vec::new() };
        let mut evaluate =
            |build: &Build| -> Result<FieldSet> { Evaluator::build(context, build, &mut cache, &mut reports) };
        let previewed =
            previews.iter().try_for_each(|early| evaluate(early).map(|fields| show(context, fields, coordinator)));
        let result = previewed.and_then(|()| evaluate(&build)).and_then(|fields| {
            let bed =
                bed_build.map(|build| Evaluator::build(context, &build, &mut cache, &mut Vec::new())).transpose()?;
            Ok(BuiltLand { fields, bed, preview: None })
        });
        progress.set(Worker::Stack, None);
        if result.is_ok() {
            cache.sweep();
        }
        coordinator.send(Message::Built(Outcome { number, result, reports }));
    }
}

pub fn idle_reports(build: &Build) -> Vec<StageReport> {
    let mut reports: Vec<_> = build.graph.steps.iter().map(|step| StageReport::idle(&step.name, step.kind)).collect();
    // An entity may have planned several operators.
    reports.dedup();
    reports.push(StageReport::idle("maps", "maps"));
    reports
}

/// The land before erosion, if that has changed, and then each coarse level that has to be computed anyway.
fn previews(context: Context, build: &Build, cache: &mut Cache, last_uneroded: &mut Option<Key>) -> Vec<Build> {
    let (steps, mut previews) = (&build.graph.steps, Vec::new());
    let mut uneroded = build.keeping(|_, step| !step.simulates());
    uneroded.targets.retain(|id| !build.graph.is_derived(id));
    // Its results stay cached even when it is not shown, for the next stroke to start from.
    Evaluator::for_build(context, &uneroded, cache);
    let key = Some(uneroded.key());
    if std::mem::replace(last_uneroded, key) != key && uneroded.graph.steps.len() < steps.len() {
        previews.push(uneroded);
    }
    let Some(last_coarse_to_fine) = steps.iter().rposition(|step| step.is_coarse_to_fine()) else { return previews };
    // Droplets would need the finest level first, so those that come later wait for it.
    let coarse = build.keeping(|index, step| index <= last_coarse_to_fine || !step.simulates());
    let evaluator = Evaluator::for_build(context, &coarse, cache);
    let missing =
        (0..build.domain.ladder().len() - 1).filter(|&level| !evaluator.has_checkpoint(last_coarse_to_fine, level));
    previews.extend(
        missing.map(|level| Build { domain: Domain { last_level: Some(level), ..build.domain }, ..coarse.clone() }),
    );
    previews
}

fn show(context: Context, fields: FieldSet, coordinator: &Mailbox) {
    let preview = Preview::default();
    coordinator.send(Message::Preview(fields, preview.clone()));
    if context.gpu.is_software() {
        preview.wait_until_drawn(context.cancel);
    }
}
