//! What an engine has made of a request.

use std::collections::HashMap;
use std::sync::Arc;

use talweg_core::Diagnostic;
use talweg_export::BakedExport;
use talweg_graph::{Misfit, StageReport};
use talweg_runtime::RuntimeSetup;
use talweg_shader::UserShader;

use crate::{Drawable, RunReport};

#[derive(Clone)]
pub enum Product {
    Picture(Box<Drawable>),
    Export(Arc<BakedExport>),
}

#[derive(Clone, Default)]
pub struct Report {
    /// The latest product, even if the build after it failed.
    pub product: Option<Product>,
    /// What running water and live processes start from.
    pub simulation: RuntimeSetup,
    /// The run of the simulation, if the engine made it itself.
    pub run: Option<RunReport>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the product is not what the scene and its shaders say.
    pub is_broken: bool,
    /// What has not fitted within the reach of a local edit. `diagnostics` warns of each.
    pub misfits: Vec<Misfit>,
    pub stages: Vec<StageReport>,
    /// The shader in use by each entity that has one.
    pub shaders: HashMap<String, Arc<UserShader>>,
    /// The extent of each heightmap.
    pub heightmap_sizes_meters: HashMap<String, glam::Vec2>,
    /// Whether the product has the GPU's land, which differs a little from the exact land.
    pub is_draft: bool,
    /// Whether the land changes with time.
    pub land_moves: bool,
    /// Whether the land would change with time, but is held still because something is simulated on it.
    pub land_is_frozen: bool,
    /// Whether colours, water or clouds change with time.
    pub look_moves: bool,
}

impl Report {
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

    pub fn export(&self) -> Option<&BakedExport> {
        if let Some(Product::Export(export)) = &self.product { Some(export) } else { None }
    }
}
