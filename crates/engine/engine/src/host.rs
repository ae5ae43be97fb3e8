//! What an engine is given by whoever drives it.

use talweg_core::{CancelFlag, Clock, Storage};
use talweg_gpu::LazyGpu;
use talweg_graph::{Backend, Context};
use talweg_shader::Library;

/// All of the outside world that an engine can reach.
#[derive(Clone)]
pub struct Host {
    /// Opened only for a picture, a draft, or what runs under the clock.
    pub gpu: LazyGpu,
    pub storage: Storage,
    pub library: Library,
    pub clock: Clock,
}

impl Host {
    /// A host with Talweg's embedded shaders, which tells no time.
    pub fn new(gpu: LazyGpu, storage: Storage) -> Self {
        Self { gpu, storage, library: Library::EMBEDDED, clock: Clock::STOPPED }
    }

    pub fn context<'a>(&'a self, control: Control<'a>) -> Context<'a> {
        Context { gpu: &self.gpu, clock: self.clock, cancel: control.cancel, progress: control.progress }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub backend: Backend,
    pub erodes: bool,
    /// Whether to show land before erosion has finished, and to carry on with stand-ins for what is broken.
    pub is_interactive: bool,
    /// Whether results are kept for a later build.
    pub builds_again: bool,
}

impl Default for Settings {
    /// The settings for one build with nobody watching.
    fn default() -> Self {
        Self { backend: Backend::Auto, erodes: true, is_interactive: false, builds_again: false }
    }
}

/// How a host follows and stops one call.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub cancel: &'a CancelFlag,
    /// Takes the name of what is being done, and the share of it that is done.
    pub progress: &'a dyn Fn(&str, f32),
}

impl<'a> Control<'a> {
    pub fn silent(cancel: &'a CancelFlag) -> Self {
        Self { cancel, progress: &|_, _| {} }
    }
}
