//! How a session builds.

use std::path::PathBuf;

use talweg_engine::{Host, Settings};
use talweg_gpu::LazyGpu;
use talweg_graph::Backend;
use talweg_shader::Library;

#[derive(Clone, Debug)]
pub struct Options {
    pub library: Library,
    pub backend: Backend,
    pub erodes: bool,
    pub watches: bool,
    /// Whether to watch by looking, for file systems that send no events.
    pub polls: bool,
    /// Whether to show land before erosion has finished, and to carry on with stand-ins for what is broken.
    pub is_interactive: bool,
    /// Where finished land is kept for the next time that its scene is opened.
    pub cache_folder: Option<PathBuf>,
}

impl Options {
    /// The options for one build with nobody watching.
    pub fn batch(library: &Library) -> Self {
        Self {
            library: library.clone(),
            backend: Backend::Auto,
            erodes: true,
            watches: false,
            polls: false,
            is_interactive: false,
            cache_folder: None,
        }
    }

    /// What this desktop lends to an engine.
    pub fn host(&self, gpu: &LazyGpu) -> Host {
        Host {
            gpu: gpu.clone(),
            storage: talweg_platform::storage(),
            library: self.library.clone(),
            clock: talweg_platform::CLOCK,
        }
    }

    pub fn settings(&self) -> Settings {
        let Self { backend, erodes, is_interactive, watches, .. } = *self;
        Settings { backend, erodes, is_interactive, builds_again: watches || is_interactive }
    }
}
