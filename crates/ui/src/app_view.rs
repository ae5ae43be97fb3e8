//! What the panels are shown.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use egui::TextureId;
use glam::Vec2;
use talweg_core::camera::Footing;
use talweg_core::components::{Camera, Engine, Export, ExportOutline};
use talweg_core::{Budget, Conflict, Diagnostic, Eye, Legend, Mount, Picture, Scene, Srgb};
use talweg_fields::{Land, SharedGrid};
use talweg_shader::UserShader;

use crate::pickers::Picker;

pub struct AppView<'a> {
    pub scene: &'a Scene,
    /// Where the scene's files are.
    pub folder: &'a Path,
    /// False for a draft, whose folder is Talweg's own.
    pub has_home: bool,
    /// In the scene or in the code editor.
    pub has_unsaved_edits: bool,
    pub conflicts: &'a [Conflict],
    /// What undo and redo would do.
    pub history: [Option<&'a str>; 2],
    /// The shader in use by each entity that has one.
    pub shaders: &'a HashMap<String, Arc<UserShader>>,
    pub heightmap_sizes_meters: &'a HashMap<String, Vec2>,
    pub diagnostics: &'a [Diagnostic],
    pub activity: Activity,
    /// What each stage last took to build, by its name.
    pub stage_secs: &'a [(String, f64)],
    /// The heights after each step, by its name.
    pub thumbnails: &'a [(String, Arc<talweg_fields::Grid>)],
    pub presets: &'a [String],
    pub jobs: Vec<Progress>,
    pub clock: Clock,
    pub budgets: &'a [(f64, Budget)],
    /// Of each live field: seconds, and its sum over the samples.
    pub totals: &'a std::collections::BTreeMap<String, Vec<[f64; 2]>>,
    /// The times that a simulation can go back to.
    pub checkpoints_secs: &'a [f32],
    /// The field that is shown, if Keep can make an entity of it.
    pub keepable_field: Option<&'a str>,
    pub view_names: Vec<String>,
    pub view: &'a str,
    /// What the camera rides at the moment, if anything.
    pub camera_mount: Option<Mount>,
    pub scene_view: Option<SceneView<'a>>,
    pub legend: Option<Legend>,
    pub templates: &'a [Template],
    pub outline_export: fn(&Scene, &Export) -> ExportOutline,
}

impl AppView<'_> {
    /// Those of the live solvers and agents, in the order of the stack.
    pub(crate) fn live_fields(&self) -> Vec<String> {
        let live =
            self.scene.entities().filter(|&entity| self.scene.is_live(entity)).map(|entity| self.scene.name(entity));
        live.filter_map(|name| Some(self.shaders.get(&name)?.process.as_ref()?.field_names(&name))).flatten().collect()
    }

    pub(crate) fn maps_picker(&self, settings: &Export) -> Picker<'static> {
        let mut names = (self.outline_export)(self.scene, settings).maps;
        let processes = self.scene.enabled_entities().map(|entity| self.scene.name(entity));
        names.extend(
            processes.filter_map(|name| Some(self.shaders.get(&name)?.process.as_ref()?.field_names(&name))).flatten(),
        );
        Picker::Maps { names, takes_many: settings.engine != Engine::None }
    }

    pub(crate) fn footing(&self) -> Option<Footing<'_>> {
        Some(Footing { mount: self.camera_mount, land: self.scene_view.as_ref()?.land })
    }

    /// The scene's camera as an orbit, where its mount has carried it.
    pub(crate) fn camera(&self) -> Camera {
        let own: Camera = self.scene.single().unwrap_or_default();
        self.footing().map_or(own.clone(), |footing| footing.orbit_of(&own))
    }
}

/// The picture, and what is in it.
pub struct SceneView<'a> {
    pub texture: TextureId,
    /// The same without erosion, while that is asked for.
    pub before: Option<TextureId>,
    pub eye: Eye,
    pub land: &'a Land,
    pub flow: Option<&'a SharedGrid>,
    /// Takes the share of the way across and down the picture.
    pub colour_at: Box<dyn Fn(Vec2) -> Option<Srgb> + 'a>,
    pub not_finite_pixels: usize,
}

#[derive(Clone, Debug)]
pub enum Activity {
    /// With what each stage last took.
    Idle(String),
    Working(Progress),
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub what: String,
    pub share_done: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub time_secs: f32,
    pub is_playing: bool,
    pub speed: f32,
    /// Whether anything in the picture changes with time.
    pub matters: bool,
    /// Whether the scene has running water, or a live solver or agents.
    pub simulates: bool,
    pub has_water: bool,
    /// Whether one of those has moved the land.
    pub has_moved_land: bool,
    /// Whether the land would move, if nothing were simulated on it.
    pub land_is_frozen: bool,
}

pub struct Template {
    pub name: &'static str,
    pub description: &'static str,
    pub picture: Option<Picture>,
}
