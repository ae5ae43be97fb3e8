//! What the panels are shown.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use egui::TextureId;
use glam::Vec2;
use talweg_core::{Diagnostic, Picture};
use talweg_fields::{Land, SharedGrid, WaterBudget};
use talweg_scene::camera::CameraFrame;
use talweg_scene::components::{Camera, Export, ExportOutline, GameEngine};
use talweg_scene::{Conflict, Entity, Eye, Legend, Mount, Scene, Srgb};
use talweg_shader::UserShader;

use crate::pickers::Picker;

pub struct AppView<'a> {
    pub scene: &'a Scene,
    /// Where the scene's files are.
    pub folder: &'a Path,
    /// Whether the scene has a folder that the user chose. A draft lives in Talweg's own folder.
    pub has_home: bool,
    /// Whether the scene or a file in the code editor has unsaved edits.
    pub has_unsaved_edits: bool,
    pub conflicts: &'a [Conflict],
    /// The labels of the next undo and the next redo.
    pub history: [Option<&'a str>; 2],
    /// The shader in use by each entity that has one.
    pub shaders: &'a HashMap<String, Arc<UserShader>>,
    pub heightmap_sizes_meters: &'a HashMap<String, Vec2>,
    pub diagnostics: &'a [Diagnostic],
    /// Each local edit that something has not fitted in, with its reach in metres.
    pub misfits: Vec<(&'a str, f32)>,
    pub activity: Activity,
    /// Whether the land that is shown is the GPU's.
    pub is_draft: bool,
    /// Each stage's name, and how long it last took to build.
    pub stage_secs: &'a [(String, f64)],
    /// What each stage has counted, such as the earth that a site has moved.
    pub stage_counts: &'a BTreeMap<String, Vec<(String, f64)>>,
    /// Each step's name, and the heights after that step.
    pub thumbnails: &'a [(String, Arc<talweg_fields::Grid>)],
    pub presets: &'a [String],
    pub jobs: Vec<Progress>,
    pub clock: Clock,
    /// The running world, and the live agents.
    pub running: Box<dyn talweg_scene::running::RunningWorld + 'a>,
    pub budgets: &'a [(f64, WaterBudget)],
    /// For each count and sum of the run, pairs of a time in seconds and its value.
    pub totals: &'a std::collections::BTreeMap<String, Vec<[f64; 2]>>,
    /// The times that a simulation can go back to.
    pub checkpoints_secs: &'a [f32],
    /// The field that is shown, if Keep can make an entity of it.
    pub keepable_field: Option<&'a str>,
    pub view_names: Vec<String>,
    pub view: &'a str,
    /// The mount that carries the camera at the moment, if any.
    pub camera_mount: Option<Mount>,
    pub scene_view: Option<SceneView<'a>>,
    pub legend: Option<Legend>,
    pub templates: &'a [Template],
    pub outline_export: fn(&Scene, &Export) -> ExportOutline,
}

impl AppView<'_> {
    /// The names of the fields of live solvers and agents, in the order of the stack.
    pub(crate) fn live_fields(&self) -> Vec<String> {
        let mut fields = Vec::new();
        for entity in self.scene.entities() {
            if self.scene.shaders().is_live(entity) {
                fields.extend(self.process_fields(entity));
            }
        }
        fields
    }

    /// The names of the fields that an entity's solver or agents write. Empty for any other entity.
    fn process_fields(&self, entity: Entity) -> Vec<String> {
        let name = self.scene.name(entity);
        let Some(shader) = self.shaders.get(&name) else { return Vec::new() };
        let Some(process) = &shader.process else { return Vec::new() };
        process.field_names(&name)
    }

    /// The components that the scene's systems declare.
    pub(crate) fn declared_components(&self) -> BTreeMap<&str, &talweg_shader::Component> {
        let shaders = self.scene.shaders().of_systems().filter_map(|entity| self.shaders.get(&self.scene.name(entity)));
        let components = shaders.flat_map(|shader| &shader.systems).flat_map(|systems| &systems.components);
        components.map(|component| (component.name.as_str(), component)).collect()
    }

    pub(crate) fn maps_picker(&self, settings: &Export) -> Picker<'static> {
        let mut names = (self.outline_export)(self.scene, settings).maps;
        for entity in self.scene.enabled_entities() {
            names.extend(self.process_fields(entity));
        }
        Picker::Maps { names, takes_many: settings.engine != GameEngine::None }
    }

    pub(crate) fn footing(&self) -> Option<CameraFrame<'_>> {
        Some(CameraFrame { mount: self.camera_mount, land: self.scene_view.as_ref()?.land })
    }

    /// The scene's camera as an orbit, where its mount has carried it.
    pub(crate) fn camera(&self) -> Camera {
        let camera: Camera = self.scene.single().unwrap_or_default();
        match self.footing() {
            Some(footing) => footing.orbit_of(&camera),
            None => camera,
        }
    }
}

/// The picture, and what is in it.
pub struct SceneView<'a> {
    pub texture: TextureId,
    /// The picture without erosion, while the before-and-after wipe is on.
    pub before: Option<TextureId>,
    pub eye: Eye,
    pub land: &'a Land,
    pub flow: Option<&'a SharedGrid>,
    /// Reads the picture's colour at a position from 0 to 1 across and down.
    pub colour_at: Box<dyn Fn(Vec2) -> Option<Srgb> + 'a>,
    pub not_finite_pixels: usize,
}

#[derive(Clone, Debug)]
pub enum Activity {
    /// Nothing is being built. Holds a summary of how long each stage last took.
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
    /// Whether the simulation has moved the land.
    pub has_moved_land: bool,
    /// Whether the land would move, if nothing were simulated on it.
    pub land_is_frozen: bool,
}

pub struct Template {
    pub name: &'static str,
    pub description: &'static str,
    pub picture: Option<Picture>,
}
