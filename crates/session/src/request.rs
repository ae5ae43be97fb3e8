//! What a session is asked for.

use std::path::PathBuf;
use std::sync::Arc;

use talweg_core::components::{Fluvial, Glacier, River};
use talweg_core::schema::Described;
use talweg_core::{Diagnostic, Key, Scene};
use talweg_export::ExportRequest;
use talweg_fields::LAKE;
use talweg_graph::{Backend, BuildRequest};
use talweg_render::View;
use talweg_scene::SceneFile;
use talweg_shader::Library;
use talweg_sim::SimulationFrame;

#[derive(Clone, Debug)]
pub struct Options {
    pub library: Library,
    pub backend: Backend,
    pub erodes: bool,
    pub watches: bool,
    /// Watch by looking, for file systems that send no events.
    pub polls: bool,
    /// Show land before erosion has finished, and carry on with stand-ins for what is broken.
    pub is_interactive: bool,
    /// Where finished land is kept for the next time that its scene is opened.
    pub cache_folder: Option<PathBuf>,
}

impl Options {
    /// For one build with nobody watching.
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
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Picture(View),
    Export(ExportRequest),
    /// Only a run of the simulation, and perhaps an export of what comes of it.
    Simulation(Option<ExportRequest>),
}

/// A copy of the document, for the coordinator.
pub struct Request {
    pub number: u64,
    pub file: Arc<SceneFile>,
    pub disk_key: Option<Key>,
    pub fault: Option<Diagnostic>,
    pub scene: Arc<Scene>,
    pub revision: u64,

    /// The time, and what the editor's player has simulated by then. A build with nobody watching runs a simulator of its own.
    pub frame: SimulationFrame,
    /// Whether `frame` is taken as it is even with nobody watching.
    pub is_frame_given: bool,
    pub goal: Goal,
    pub shown_field: Option<String>,
    /// The step as of which the picture shows the land. All the steps are still built, and a simulation runs on them.
    pub last_step: Option<String>,
}

impl Request {
    /// The time that the stack and the masks see. A simulation starts from the land at 0, and only what is live moves on.
    pub fn land_time_secs(&self) -> f32 {
        if matches!(self.goal, Goal::Simulation(_)) { 0.0 } else { self.frame.time_secs }
    }

    /// `whole` without the steps after `last_step`, if there is one.
    pub fn partial_build(&self, whole: &BuildRequest) -> Option<BuildRequest> {
        let index_of = |name: &str| self.scene.named(name).map(|entity| self.scene.index_of(entity));
        let last_index = index_of(self.last_step.as_ref()?)?;
        let mut partial = whole.keeping(|_, step| index_of(&step.name).is_none_or(|index| index <= last_index));
        // Routing fills every hollow once any step of the scene keeps lakes.
        let lake_makers = [Fluvial::KIND, Glacier::KIND, River::KIND].map(|kind| kind.name);
        if !partial.graph.steps.iter().any(|step| lake_makers.contains(&step.kind)) {
            partial.targets.remove(&LAKE);
        }
        Some(partial)
    }
}
