//! The thread that builds the stack.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use talweg_core::{CancelFlag, Key, ResultStore};
use talweg_engine::{BuiltLand, Control, LandBuilder, LandOutcome, LandRequest};
use talweg_gpu::{Gpu, LazyGpu};
use talweg_graph::Backend;
use talweg_platform::DiskCache;
use talweg_platform::Instant;
use talweg_platform::threads::{self, JoinHandle};

use crate::Options;
use crate::messages::{Mailbox, Message, Progress, Worker};

const DISK_BUDGET_BYTES: u64 = 2 << 30;
/// Land that is built sooner than this is not worth a file.
const LEAST_SAVED_BUILD: Duration = Duration::from_millis(250);
/// Land that an edit replaces within this time is not worth a file either.
const PAUSE_BEFORE_SAVING: Duration = Duration::from_secs(1);
/// The longest wait for a preview to be drawn. A window that is hidden draws nothing.
const LONGEST_WAIT_FOR_PREVIEW: Duration = Duration::from_millis(400);

struct QueuedBuild {
    land: LandRequest,
    scene_path: PathBuf,
    number: u64,
    cancel: CancelFlag,
}

/// The coordinator's end of the thread.
pub struct StackWorker {
    queue: Sender<QueuedBuild>,
    thread: JoinHandle<()>,
    /// The number of the latest build.
    number: u64,
    /// The key of the build that is wanted, and the flag that cancels it.
    wanted: Option<(Key, CancelFlag)>,
    /// How the wanted build ended, once it has.
    pub outcome: Option<LandOutcome>,
}

/// Tells the coordinator when the thread is gone, even by a panic.
struct StopOnDrop(Mailbox);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.send(Message::Stop);
    }
}

impl StackWorker {
    pub fn start(gpu: &LazyGpu, options: &Options, mailbox: &Mailbox, progress: &Progress) -> Self {
        let (queue, builds) = mpsc::channel();
        let gpu = gpu.clone();
        let options = options.clone();
        let progress = progress.clone();
        let coordinator = StopOnDrop(mailbox.clone());
        let thread = threads::spawn("stack worker", move || run(&gpu, &options, &builds, &coordinator, &progress));
        Self { queue, thread, number: 0, wanted: None, outcome: None }
    }

    pub fn has_been_asked_for(&self, key: Key) -> bool {
        self.wanted.as_ref().is_some_and(|(wanted, _)| *wanted == key)
    }

    /// Starts a build in place of any other.
    pub fn build(&mut self, land: LandRequest, scene_path: &Path) {
        self.cancel();
        let cancel = threads::flag_for_long_work();
        self.wanted = Some((land.key(), cancel.clone()));
        self.outcome = None;
        self.number += 1;
        _ = self.queue.send(QueuedBuild { land, scene_path: scene_path.to_owned(), number: self.number, cancel });
    }

    pub fn cancel(&self) {
        if let Some((_, cancel)) = &self.wanted {
            cancel.cancel();
        }
    }

    /// Makes the next request for the same land start again.
    pub fn forget(&mut self) {
        self.wanted = None;
    }

    /// Whether the build of this number is the one that is wanted.
    pub fn awaits(&self, number: u64) -> bool {
        self.wanted.is_some() && number == self.number
    }

    /// Waits for the thread, and passes on its panic.
    pub fn stop(self) {
        self.cancel();
        drop(self.queue);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}

fn run(
    gpu: &LazyGpu,
    options: &Options,
    builds: &Receiver<QueuedBuild>,
    coordinator: &StopOnDrop,
    progress: &Progress,
) {
    let settings = options.settings();
    let mut builder = LandBuilder::new(&options.host(gpu), settings);
    let mut next = None;
    while let Some(first) = next.take().or_else(|| threads::receive(builds)) {
        let QueuedBuild { land, scene_path, number, cancel } = builds.try_iter().last().unwrap_or(first);
        let report_progress = |name: &str, share| progress.set(Worker::Stack, Some((name.to_owned(), share)));
        let control = Control { cancel: &cancel, progress: &report_progress };
        let start = Instant::now();
        let store = disk_cache(gpu, options, &scene_path).map(|disk| Arc::new(disk) as Arc<dyn ResultStore>);
        let outcome =
            builder.build(&land, store.as_ref(), control, &|preview| show(preview, gpu, &cancel, &coordinator.0));
        progress.set(Worker::Stack, None);

        let is_worth_saving = !outcome.was_stored && start.elapsed() > LEAST_SAVED_BUILD;
        let unsaved = outcome.result.as_ref().ok().filter(|_| is_worth_saving).cloned();
        let reports = outcome.reports.clone();
        coordinator.0.send(Message::Built { number, outcome: Box::new(outcome) });
        if let Some(store) = store.as_deref()
            && let Some(built) = unsaved
        {
            if settings.builds_again {
                next = threads::receive_within(builds, PAUSE_BEFORE_SAVING).ok();
            }
            if next.is_none() {
                builder.save(store, &land, &built, &reports);
            }
        }
    }
}

/// A draft is of one driver alone. The program may save its land otherwise once it has been built again.
fn disk_cache(gpu: &LazyGpu, options: &Options, scene_path: &Path) -> Option<DiskCache> {
    let folder = options.cache_folder.as_ref()?;
    let drafting_gpu = gpu.opened().filter(|_| options.backend == Backend::Gpu);
    let driver = drafting_gpu.map(|gpu| talweg_adapters::driver_key(&gpu.adapter.get_info()));
    let built_at = std::env::current_exe().and_then(std::fs::metadata).and_then(|program| program.modified()).ok()?;
    let salt = Key::of(&(scene_path.canonicalize().ok()?, built_at, driver));
    Some(DiskCache::new(folder, DISK_BUDGET_BYTES, salt))
}

/// A software adapter shares the processor with erosion, so there erosion waits until the preview has been drawn.
fn show(land: BuiltLand, gpu: &LazyGpu, cancel: &CancelFlag, coordinator: &Mailbox) {
    let preview = land.preview.clone().unwrap_or_default();
    coordinator.send(Message::Preview(Box::new(land)));
    let start = Instant::now();
    while gpu.opened().is_some_and(Gpu::is_software)
        && !preview.is_released()
        && cancel.check().is_ok()
        && start.elapsed() < LONGEST_WAIT_FOR_PREVIEW
    {
        threads::sleep(Duration::from_millis(2));
    }
}
