//! From a scene and its files to pipelines, textures and a plan for the stack. Whatever is unchanged is reused, and
//! whatever is broken is stood in for by its last good version.

mod dress;
mod look;
mod programs;
mod recipe;
mod shaders;
mod steps;
mod water_setup;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub use dress::Finishing;
pub use programs::engine_modules;
use talweg_core::components::Terrain;
use talweg_core::{Diagnostic, Key};
use talweg_gpu::Gpu;
use talweg_shader::{FileVersion, Files, UserShader};

use crate::cache::Cache;
use crate::export::ExportPlan;
use crate::inputs::Inputs;
use crate::session::Request;
use crate::stack::{Kernel, StackPlan};
use crate::{Goal, Options, StageReport};

/// What the finished land is wanted for.
pub enum Purpose {
    Picture(Box<look::Look>),
    Export(Arc<ExportPlan>),
    /// Only for water to run over.
    Nothing,
}

/// What planning found out on the way.
#[derive(Clone, Default)]
pub struct Notes {
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an error means that the result would not be what the scene says. A missing texture does not.
    pub is_broken: bool,
    /// The shader in use by each entity that has one.
    pub shaders: HashMap<String, Arc<UserShader>>,
    /// The extent of each heightmap, which its file may have a say in.
    pub stamp_sizes_meters: HashMap<String, glam::Vec2>,
}

impl Notes {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn fail(&mut self, diagnostic: Diagnostic) {
        self.is_broken = true;
        self.add(diagnostic);
    }
}

pub struct Plan {
    /// Missing only if not even stand-ins could be built.
    pub work: Option<(StackPlan, Purpose)>,
    pub water_setup: Option<water_setup::WaterPlan>,
    pub notes: Notes,
    pub report: StageReport,
    pub files: BTreeMap<PathBuf, FileVersion>,
}

pub struct Workshop {
    gpu: Gpu,
    options: Options,
    pub files: Files,
    pub stores: Stores,
}

#[derive(Default)]
pub struct Stores {
    programs: programs::Programs,
    pub shaders: shaders::History,
    assets: look::Assets,
    dems: Cache<Result<Arc<talweg_formats::Dem>, Diagnostic>>,
    dressing: dress::Dressing,
}

/// The state of one planning.
struct Planner<'a> {
    gpu: &'a Gpu,
    inputs: Inputs<'a>,
    stores: &'a mut Stores,
    notes: Notes,
    masks: HashMap<hecs::Entity, Arc<Kernel>>,
    /// The masks that are being planned, outermost first.
    mask_chain: Vec<String>,
}

impl Workshop {
    pub fn new(gpu: &Gpu, options: &Options) -> Self {
        Self { gpu: gpu.clone(), options: options.clone(), files: Files::default(), stores: Stores::default() }
    }

    pub fn plan(&mut self, request: &Request) -> Plan {
        let start = Instant::now();
        let inputs = Inputs {
            files: &mut self.files,
            library: &self.options.library,
            file: &request.file,
            scene: &request.scene,
        };
        let mut planner = Planner {
            gpu: &self.gpu,
            inputs,
            stores: &mut self.stores,
            notes: Notes::default(),
            masks: HashMap::new(),
            mask_chain: Vec::new(),
        };
        let mut work = planner.work(request, &self.options).map_err(|fault| planner.notes.fail(fault)).ok();
        let has_water = match request.goal {
            Goal::Picture(_) => request.scene.simulation().is_some(),
            Goal::Export(_) => false,
            Goal::Simulation(_) => true,
        };
        let water_setup = has_water
            .then(|| planner.water_setup())
            .and_then(|water_setup| water_setup.map_err(|fault| planner.notes.fail(fault)).ok());
        if let Some(((stack, _), hardness)) =
            work.as_mut().zip(water_setup.as_ref().and_then(|water_setup| water_setup.hardness.as_ref()))
        {
            stack.tracks_wear |= hardness.reads_wear();
        }
        let notes = planner.notes;

        let compiled = self.stores.programs.sweep();
        self.stores.assets.sweep();
        self.stores.dems.sweep();
        let counts = vec![("compiled", compiled as f64)];
        let report = StageReport { cached: compiled == 0, counts, ..StageReport::since("shaders", start) };
        Plan { work, water_setup, notes, report, files: self.files.sweep() }
    }
}

impl Planner<'_> {
    fn work(&mut self, request: &Request, options: &Options) -> Result<(StackPlan, Purpose), Diagnostic> {
        // Shaders that this goal does not run are still checked, and still give the editor their controls.
        for entity in request.scene.enabled_entities() {
            if let Some(role) = self.inputs.role(entity) {
                self.note_shader(entity, role);
            }
        }
        crate::advice::advice(&request.file, &request.scene).into_iter().for_each(|warning| self.notes.add(warning));
        let dims = request.scene.single::<Terrain>().unwrap_or_default().lattice().dims;
        let (stack, purpose) = match &request.goal {
            Goal::Simulation(None) => (self.stack(request, dims, options)?, Purpose::Nothing),
            Goal::Picture(view) => {
                let (stack, look) = (self.stack(request, dims, options)?, self.look(request.shown_mask.as_deref())?);
                let wants_flow = *view == talweg_render::View::Flow || look.reads_water();
                (StackPlan { wants_flow, tracks_wear: true, ..stack }, Purpose::Picture(Box::new(look)))
            }
            Goal::Export(order) | Goal::Simulation(Some(order)) => {
                let (stack, recipe) = self.export(request, order, options)?;

                (stack, Purpose::Export(Arc::new(recipe)))
            }
        };
        let tracks_wear =
            stack.tracks_wear || stack.steps.iter().flat_map(|step| step.kernels()).any(Kernel::reads_wear);
        Ok((StackPlan { tracks_wear, ..stack }, purpose))
    }
}

/// The key of what the renderer reads straight from the scene.
fn scenery_key(scene: &talweg_core::Scene) -> Key {
    use talweg_core::components::{Clouds, Sea, Sky, Sun};
    let terrain = scene.single::<Terrain>().map(|terrain| (terrain.shading, terrain.wireframe));
    Key::of(&(terrain, scene.single::<Sun>(), scene.single::<Sky>(), scene.single::<Sea>(), scene.single::<Clouds>()))
}
