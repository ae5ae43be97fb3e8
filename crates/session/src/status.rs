//! What a session has built so far.

use std::collections::HashMap;
use std::sync::Arc;

use talweg_core::Diagnostic;
use talweg_export::{BakedExport, WorldPlan};

use talweg_graph::StageReport;

use talweg_shader::UserShader;
use talweg_sim::SimulationSetup;

use crate::Drawable;
use crate::batch_run::RunReport;

#[derive(Clone)]
pub enum Product {
    Picture(Box<Drawable>),
    Export(Arc<BakedExport>),
    /// An export whose tiles are yet to be built, one at a time.
    World(Arc<WorldPlan>),
}

#[derive(Clone, Default)]
pub struct Status {
    pub(crate) request_number: u64,
    pub(crate) is_finished: bool,
    /// Counts up each time that something new has been built or has failed.
    pub build_number: u64,
    /// The latest, even if the build after it failed.
    pub product: Option<Product>,
    /// What running water and live processes start from.
    pub simulation: SimulationSetup,
    /// Of a build with nobody watching, which runs them itself.
    pub run: Option<RunReport>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the product is not what the scene and its shaders say.
    pub is_broken: bool,
    pub is_cancelled: bool,
    pub stages: Vec<StageReport>,
    /// The shader in use by each entity that has one.
    pub shaders: HashMap<String, Arc<UserShader>>,
    /// The extent of each heightmap.
    pub heightmap_sizes_meters: HashMap<String, glam::Vec2>,
    /// Whether the land would change with time, and whether it is frozen because something is simulated on it.
    pub land_moves: bool,
    pub land_is_frozen: bool,
    /// Whether colours, water or clouds change with time.
    pub look_moves: bool,
}

impl Status {
    /// The fields of the solvers and agents, in the order of their names.
    pub fn member_names(&self) -> Vec<String> {
        let layouts = self.shaders.iter().filter_map(|(entity, shader)| Some((entity, shader.process.as_ref()?)));
        let mut names: Vec<_> = layouts.flat_map(|(entity, layout)| layout.field_names(entity)).collect();
        names.sort();
        names
    }

    pub fn drawable(&self) -> Option<&Drawable> {
        if let Some(Product::Picture(drawable)) = &self.product { Some(drawable) } else { None }
    }

    pub fn world(&self) -> Option<&WorldPlan> {
        if let Some(Product::World(world)) = &self.product { Some(world) } else { None }
    }

    pub fn export(&self) -> Option<&BakedExport> {
        if let Some(Product::Export(export)) = &self.product { Some(export) } else { None }
    }
}
