//! What an engine is asked for.

use std::sync::Arc;

use talweg_core::Diagnostic;
use talweg_export::ExportRequest;
use talweg_fields::{FieldId, FieldInfo, LAKE};
use talweg_graph::BuildRequest;
use talweg_render::View;
use talweg_runtime::Frame;
use talweg_scene::Scene;
use talweg_scene::schema::ComponentKind;
use talweg_scene_file::SceneFile;

use crate::CloseUp;

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Picture(View),
    Export(ExportRequest),
    /// Only a run of the simulation, and perhaps an export of what comes of it.
    Simulation(SimulationRequest),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SimulationRequest {
    pub export: Option<ExportRequest>,
    /// How often the run's counts and sums are noted, if they are.
    pub every_secs: Option<f64>,
}

#[derive(Clone)]
pub struct Request {
    pub file: Arc<SceneFile>,
    pub scene: Arc<Scene>,
    /// Counts up whenever `scene` changes.
    pub revision: u64,
    /// Why `scene` is not what its file says, if the file is broken.
    pub fault: Option<Diagnostic>,
    pub goal: Goal,
    /// The time, and what the host's own runtime has simulated by then, if the host has one.
    pub frame: Frame,
    /// Whether `frame` is taken as it is. If not, the engine runs the simulation up to the frame's time.
    pub is_frame_given: bool,
    /// The field that takes the place of the land's probe.
    pub shown_field: Option<String>,
    /// The step after which the picture shows the land. All the steps are still built, and a simulation runs on them.
    pub last_step: Option<String>,
    /// The finer land that a picture shows, coarsest first.
    pub close_ups: Vec<CloseUp>,
}

impl Request {
    /// Asks for `goal` at time 0.
    pub fn new(file: SceneFile, scene: Scene, goal: Goal) -> Self {
        Self {
            file: Arc::new(file),
            scene: Arc::new(scene),
            revision: 0,
            fault: None,
            goal,
            frame: Frame::default(),
            is_frame_given: false,
            shown_field: None,
            last_step: None,
            close_ups: Vec::new(),
        }
    }

    /// The time that the stack and the masks see. A simulation starts from the land at 0, and only what is live moves on.
    pub(crate) fn land_time_secs(&self) -> f32 {
        if matches!(self.goal, Goal::Simulation(_)) { 0.0 } else { self.frame.time_secs }
    }

    pub(crate) fn shown_built_in(&self) -> Option<FieldId> {
        FieldInfo::named(self.shown_field.as_ref()?).map(FieldInfo::id)
    }

    /// `whole` without the steps after `last_step`, if there is one.
    pub(crate) fn partial_build(&self, whole: &BuildRequest) -> Option<BuildRequest> {
        let index_of = |name: &str| self.scene.named(name).map(|entity| self.scene.index_of(entity));
        let last_index = index_of(self.last_step.as_ref()?)?;
        let mut partial = whole.keeping(|_, step| index_of(&step.name).is_none_or(|index| index <= last_index));
        // Routing fills every hollow once any step of the scene keeps lakes, though these steps may not.
        let makes_lakes = partial
            .graph
            .steps_and_edits()
            .into_iter()
            .filter_map(|step| ComponentKind::named(step.kind))
            .any(ComponentKind::makes_lakes);
        if !makes_lakes {
            partial.targets.remove(&LAKE);
        }
        Some(partial)
    }
}
