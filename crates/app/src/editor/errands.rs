//! Work that would hold up the window, on threads of its own.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use talweg_core::CancelFlag;
use talweg_gpu::Gpu;
use talweg_sandbox::{Errand, Options};
use talweg_ui::Progress;
use winit::event_loop::EventLoopProxy;

use super::Wake;
use super::workspace::Workspace;

/// Hands a result back to the window's thread.
#[derive(Clone)]
pub struct Courier(pub EventLoopProxy<Wake>);

impl Courier {
    pub fn deliver(&self, finish: impl FnOnce(&mut Workspace) -> anyhow::Result<()> + Send + 'static) {
        _ = self.0.send_event(Wake::Finish(Box::new(finish)));
    }

    pub fn waker(&self) -> impl Fn() + Send + 'static {
        let proxy = self.0.clone();
        move || _ = proxy.send_event(Wake::News)
    }
}

struct Running {
    /// One without a title is not shown.
    title: Option<&'static str>,
    cancel: CancelFlag,
    progress: Arc<Mutex<(String, f32)>>,
    thread: JoinHandle<()>,
}

pub struct Errands {
    pub gpu: Gpu,
    pub options: Options,
    pub courier: Courier,
    running: Vec<Running>,
}

impl Errands {
    pub fn new(gpu: &Gpu, options: &Options, courier: Courier) -> Self {
        Self { gpu: gpu.clone(), options: options.clone(), courier, running: Vec::new() }
    }

    /// It takes the place of any other with the same title.
    pub fn start(&mut self, title: Option<&'static str>, work: impl FnOnce(&Errand, &Courier) + Send + 'static) {
        title.into_iter().for_each(|title| self.cancel_titled(title));
        self.running.retain(|errand| !errand.thread.is_finished());
        let (cancel, progress) = (CancelFlag::default(), Arc::<Mutex<(String, f32)>>::default());
        let (gpu, options, courier, flag, shared) =
            (self.gpu.clone(), self.options.clone(), self.courier.clone(), cancel.clone(), Arc::clone(&progress));
        let thread = std::thread::spawn(move || {
            let progress =
                |step: &str, share| *shared.lock().unwrap_or_else(PoisonError::into_inner) = (step.to_owned(), share);
            work(&Errand { gpu: &gpu, options: &options, cancel: &flag, progress: &progress }, &courier);
        });
        self.running.push(Running { title, cancel, progress, thread });
    }

    /// For something whose threads must be waited for.
    pub fn dispose(&mut self, spent: impl Send + 'static) {
        self.start(None, move |_, _| drop(spent));
    }

    fn shown(&self) -> impl Iterator<Item = &Running> {
        self.running
            .iter()
            .filter(|errand| errand.title.is_some() && errand.cancel.check().is_ok() && !errand.thread.is_finished())
    }

    pub fn progress(&self) -> Vec<Progress> {
        let of = |errand: &Running| {
            let ((step, share_done), title) = (
                errand.progress.lock().unwrap_or_else(PoisonError::into_inner).clone(),
                errand.title.unwrap_or_default(),
            );
            Progress { what: if step.is_empty() { title.to_owned() } else { format!("{title}: {step}") }, share_done }
        };
        self.shown().map(of).collect()
    }

    /// By its position in `progress`.
    pub fn cancel(&self, index: usize) {
        self.shown().nth(index).into_iter().for_each(|errand| errand.cancel.cancel());
    }

    pub fn cancel_titled(&self, title: &str) {
        self.shown().filter(|errand| errand.title == Some(title)).for_each(|errand| errand.cancel.cancel());
    }
}

impl Drop for Errands {
    /// A driver may crash if the program ends while a thread is using it.
    fn drop(&mut self) {
        self.running.iter().for_each(|errand| errand.cancel.cancel());
        self.running.drain(..).for_each(|errand| _ = errand.thread.join());
    }
}
