//! The thread that builds the stack.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use talweg_core::{CancelFlag, Key};
use talweg_fields::{Domain, Grid, HEIGHT, Window};
use talweg_gpu::Gpu;
use talweg_graph::{BuildRequest, Cache, Context, DiskCache, Evaluator, FieldSet, Result, StageReport};

use crate::Options;
use crate::messages::{BuiltLand, Mailbox, Message, Outcome, Progress, Worker};
use crate::preview::Preview;

const THUMBNAIL_SAMPLES: usize = 96;
const DISK_BUDGET_BYTES: u64 = 2 << 30;
/// Land that is built sooner than this is not worth a file.
const LEAST_SAVED_BUILD: Duration = Duration::from_millis(250);
/// Nor is land that an edit replaces within this.
const PAUSE_BEFORE_SAVING: Duration = Duration::from_secs(1);

pub struct QueuedBuild {
    pub build: BuildRequest,
    pub bed_build: Option<BuildRequest>,
    /// The first steps alone, if the picture is to show only those.
    pub partial_build: Option<BuildRequest>,
    pub scene_path: PathBuf,
    pub number: u64,
    pub cancel: CancelFlag,
}

pub fn run(gpu: &Gpu, options: &Options, jobs: &Receiver<QueuedBuild>, coordinator: &Mailbox, progress: &Progress) {
    let mut cache = Cache::default();
    let mut last_uneroded = None;
    let builds_again = options.watches || options.is_interactive;
    let mut next = None;
    while let Some(first) = next.take().or_else(|| jobs.recv().ok()) {
        let QueuedBuild { build, bed_build, partial_build, scene_path, number, cancel } =
            jobs.try_iter().last().unwrap_or(first);
        let _span = tracing::info_span!("stack").entered();
        match builds_again {
            true => cache.set_budget(Cache::budget_bytes_for(build.domain.dims())),
            false => cache = Cache::for_one_build(build.domain.dims()),
        }
        let report_progress = |name: &str, share| progress.set(Worker::Stack, Some((name.to_owned(), share)));
        let context = Context { gpu, cancel: &cancel, progress: &report_progress };
        let mut reports = idle_reports(&build);
        let start = Instant::now();
        let disk = disk_cache(gpu, options, &scene_path);
        let saved = disk.as_ref().and_then(|disk| load_land(disk, &build, options, &mut reports));
        let is_new = saved.is_none();
        let previews = match &partial_build {
            _ if !options.is_interactive || !is_new => Vec::new(),
            Some(partial) => vec![partial.clone()],
            None => previews(context, &build, &mut cache, &mut last_uneroded),
        };
        let mut evaluate =
            |build: &BuildRequest| -> Result<FieldSet> { Evaluator::build(context, build, &mut cache, &mut reports) };
        let previewed =
            previews.iter().try_for_each(|early| evaluate(early).map(|fields| show(context, fields, coordinator)));
        let result = previewed.and_then(|()| saved.map_or_else(|| evaluate(&build), Ok)).and_then(|fields| {
            let mut evaluate = |build: BuildRequest| Evaluator::build(context, &build, &mut cache, &mut Vec::new());
            let bed = bed_build.map(&mut evaluate).transpose()?;
            let partial = partial_build.map(&mut evaluate).transpose()?;
            Ok(BuiltLand { fields, bed, partial, preview: None })
        });
        progress.set(Worker::Stack, None);
        if let Some(land) = result.as_ref().ok().filter(|_| options.is_interactive && is_new) {
            add_thumbnails(&mut Evaluator::for_build(context, &build, &mut cache), &build, &land.fields, &mut reports);
        }
        if result.is_ok() && is_new {
            cache.sweep();
        }
        let is_worth_saving = is_new && start.elapsed() > LEAST_SAVED_BUILD;
        let unsaved = disk.filter(|_| is_worth_saving).zip(result.as_ref().ok().map(|land| land.fields.clone()));
        coordinator.send(Message::Built(Box::new(Outcome { number, result, reports: reports.clone() })));
        if let Some((disk, fields)) = unsaved {
            next = builds_again.then(|| jobs.recv_timeout(PAUSE_BEFORE_SAVING).ok()).flatten();
            if next.is_none() {
                disk.save_land(gpu, &build, &fields, &reports);
            }
        }
    }
}

/// The editor passes over land that a command has saved, since that has no thumbnails.
fn load_land(
    disk: &DiskCache,
    build: &BuildRequest,
    options: &Options,
    reports: &mut Vec<StageReport>,
) -> Option<FieldSet> {
    let mut saved_reports = reports.clone();
    let fields = disk.load_land(build, &mut saved_reports)?;
    if options.is_interactive && saved_reports.iter().all(|report| report.thumbnail.is_none()) {
        return None;
    }
    *reports = saved_reports;
    Some(fields)
}

fn add_thumbnails(evaluator: &mut Evaluator, build: &BuildRequest, finished: &FieldSet, reports: &mut [StageReport]) {
    let steps = &build.graph.steps;
    let dims = build.domain.dims().at_most(THUMBNAIL_SAMPLES);
    let uvs: Vec<_> = Window::whole(dims).samples().map(|(column, row)| dims.uv_of(column, row)).collect();
    for report in reports {
        let Some(step) = steps.iter().rposition(|step| step.name == report.name) else { continue };
        let heights = if step + 1 == steps.len() {
            finished.get(&HEIGHT).cloned()
        } else {
            evaluator.heights_after(step, &build.domain)
        };
        report.thumbnail = heights.map(|heights| Grid::new(dims, heights.sample_each(&uvs)).into());
    }
}

/// Another driver may give other land, and so may the program once it has been built again.
fn disk_cache(gpu: &Gpu, options: &Options, scene_path: &Path) -> Option<DiskCache> {
    let folder = options.cache_folder.as_ref()?;
    let adapter = gpu.adapter.get_info();
    let built_at = std::env::current_exe().and_then(std::fs::metadata).and_then(|own| own.modified()).ok()?;
    let salt = Key::of(&(scene_path.canonicalize().ok()?, built_at, DiskCache::driver_key(&adapter), options.backend));
    Some(DiskCache::new(folder, DISK_BUDGET_BYTES, salt))
}

pub fn idle_reports(build: &BuildRequest) -> Vec<StageReport> {
    let mut reports: Vec<_> = build.graph.steps.iter().map(|step| StageReport::idle(&step.name, step.kind)).collect();
    // An entity may have planned several operators.
    let mut names = std::collections::HashSet::new();
    reports.retain(|report| names.insert(report.name.clone()));
    reports.push(StageReport::idle("maps", "maps"));
    reports
}

/// The land before erosion, if that has changed, and then each coarse level that has to be computed anyway.
fn previews(
    context: Context,
    build: &BuildRequest,
    cache: &mut Cache,
    last_uneroded: &mut Option<Key>,
) -> Vec<BuildRequest> {
    let steps = &build.graph.steps;
    let mut previews = Vec::new();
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
        (0..build.domain.pyramid().len() - 1).filter(|&level| !evaluator.has_checkpoint(last_coarse_to_fine, level));
    previews.extend(
        missing
            .map(|level| BuildRequest { domain: Domain { last_level: Some(level), ..build.domain }, ..coarse.clone() }),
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
