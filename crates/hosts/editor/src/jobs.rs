//! Work that would hold up the window, on threads of its own.

use std::sync::{Arc, Mutex, PoisonError};

use talweg_core::CancelFlag;
use talweg_gpu::Gpu;
use talweg_platform::threads::{self, JoinHandle};
use talweg_session::{BackgroundJob, Options};
use talweg_ui::Progress;

struct Running {
    /// A job without a title is not shown.
    title: Option<&'static str>,
    cancel: CancelFlag,
    progress: Arc<Mutex<(String, f32)>>,
    thread: JoinHandle<()>,
}

pub struct BackgroundJobs {
    pub gpu: Gpu,
    pub options: Options,
    request_redraw: Arc<dyn Fn() + Send + Sync>,
    running: Vec<Running>,
}

impl BackgroundJobs {
    pub fn new(gpu: &Gpu, options: &Options, request_redraw: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { gpu: gpu.clone(), options: options.clone(), request_redraw, running: Vec::new() }
    }

    /// A callback for a thread to call when the window has something new to show.
    pub fn waker(&self) -> impl Fn() + Send + 'static {
        let request_redraw = Arc::clone(&self.request_redraw);
        move || request_redraw()
    }

    /// Runs `work` on a new thread, and cancels any other job with the same title.
    pub fn start(&mut self, title: Option<&'static str>, work: impl FnOnce(&BackgroundJob) + Send + 'static) {
        if let Some(title) = title {
            self.cancel_titled(title);
        }
        self.running.retain(|job| !job.thread.is_finished());
        let cancel = threads::flag_for_long_work();
        let progress = Arc::<Mutex<(String, f32)>>::default();
        let gpu = self.gpu.clone();
        let options = self.options.clone();
        let flag = cancel.clone();
        let shared = Arc::clone(&progress);
        let thread = threads::spawn("job", move || {
            let progress =
                |step: &str, share| *shared.lock().unwrap_or_else(PoisonError::into_inner) = (step.to_owned(), share);
            work(&BackgroundJob { gpu: &gpu, options: &options, cancel: &flag, progress: &progress });
        });
        self.running.push(Running { title, cancel, progress, thread });
    }

    /// Drops `value` in the background, for a value whose `Drop` waits for threads.
    pub fn dispose(&mut self, value: impl Send + 'static) {
        self.start(None, move |_| drop(value));
    }

    fn shown(&self) -> impl Iterator<Item = &Running> {
        self.running.iter().filter(|job| job.title.is_some() && !job.cancel.is_set() && !job.thread.is_finished())
    }

    pub fn progress(&self) -> Vec<Progress> {
        let progress_of = |job: &Running| {
            let (step, share_done) = job.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let title = job.title.unwrap_or_default();
            Progress { what: if step.is_empty() { title.to_owned() } else { format!("{title}: {step}") }, share_done }
        };
        self.shown().map(progress_of).collect()
    }

    /// Cancels the job at `index` in the list that `progress` returns.
    pub fn cancel(&self, index: usize) {
        if let Some(job) = self.shown().nth(index) {
            job.cancel.cancel();
        }
    }

    pub fn cancel_titled(&self, title: &str) {
        for job in self.shown().filter(|job| job.title == Some(title)) {
            job.cancel.cancel();
        }
    }
}

impl Drop for BackgroundJobs {
    /// Waits for the jobs, since a driver may crash if the program ends while a thread is using it.
    fn drop(&mut self) {
        for job in &self.running {
            job.cancel.cancel();
        }
        for job in self.running.drain(..) {
            _ = job.thread.join();
        }
    }
}
