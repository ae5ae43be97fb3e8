//! Planning a request: from a scene and its files to the stack, and to what its land is wanted for. Whatever is unchanged
//! is reused, and whatever is broken is stood in for by its last good version.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use talweg_assets::{AssetReader, Findings, Loader, Memo};
use talweg_core::components::Terrain;
use talweg_core::{Diagnostic, limits};
use talweg_export::{ExportPlan, WorldPlan};
use talweg_fields::{FLOW, FieldId, HEIGHT, LAKE};
use talweg_gpu::Gpu;
use talweg_graph::{BuildRequest, Graph, Planner, ShaderHistory, Stack, StackOptions, StageReport};
use talweg_processes::LivePlan;
use talweg_shader::{FileVersion, Files};
use talweg_sim::{StartingWater, WaterPlan};

use crate::picture::PicturePlan;
use crate::request::Request;
use crate::{Goal, Options};

pub struct Plan {
    /// Missing only if not even stand-ins could be built.
    pub work: Option<Work>,
    pub findings: Findings,
    pub report: StageReport,
    pub files: BTreeMap<PathBuf, FileVersion>,
}

pub struct Work {
    pub stack: Stack,
    /// What the stack worker is to give.
    pub targets: BTreeSet<FieldId>,
    pub picture: Option<PicturePlan>,
    pub export: Option<Arc<ExportPlan>>,
    /// In its place, if its tiles are built apart. The stack worker then has nothing to do.
    pub world: Option<Arc<WorldPlan>>,
    pub water: Option<WaterPlan>,
    /// What the water needs on the terrain's own grid, if the land is built on another.
    bed_targets: Option<BTreeSet<FieldId>>,
    pub live: Option<LivePlan>,
}

impl Work {
    pub fn build_at(&self, time_secs: f32) -> BuildRequest {
        self.stack.build_at(time_secs, self.targets.clone())
    }

    /// So that an export at any size has the water that the editor showed.
    pub fn bed_build(&self) -> Option<BuildRequest> {
        let build = self.stack.build_at(0.0, self.bed_targets.clone()?);
        Some(BuildRequest { domain: build.domain.on_grid(build.globals.own_grid), ..build })
    }
}

/// What is kept from one plan to the next.
pub struct PlanCache {
    gpu: Gpu,
    memo: Memo,
    pub files: Files,
    pub shaders: ShaderHistory,
}

impl PlanCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), memo: Memo::new(gpu), files: Files::default(), shaders: ShaderHistory::default() }
    }

    pub fn plan(&mut self, request: &Request, options: &Options) -> Plan {
        let start = Instant::now();
        let _span = tracing::info_span!("plan").entered();
        let inputs = AssetReader {
            files: &mut self.files,
            library: &options.library,
            file: &request.file,
            scene: &request.scene,
        };
        let mut loader = Loader { gpu: &self.gpu, inputs, memo: &mut self.memo, findings: Findings::default() };
        loader.check_shaders();
        talweg_document::advice(&request.file, &request.scene)
            .into_iter()
            .for_each(|warning| loader.findings.add(warning));
        let mut planner =
            Planner::new(loader, StackOptions { backend: options.backend, erodes: options.erodes }, &mut self.shaders);
        let work = plan_work(&mut planner, request);
        // The editor only shows nothing when the member that it was showing goes away.
        let shown = request.shown_field.as_ref().filter(|_| !options.is_interactive);
        if let Some(cause) = shown.and_then(|name| planner.loader.find_field(name, &[]).err()) {
            planner.loader.findings.fail(Diagnostic::in_file(request.file.path(), cause));
        }
        let mut findings = planner.into_findings();
        let work = work.map_err(|fault| findings.fail(fault)).ok();
        request.fault.iter().for_each(|fault| findings.fail(fault.clone()));

        self.memo.sweep();
        let cached = findings.compiled_count == 0;
        let counts = vec![("compiled", findings.compiled_count as f64)];
        let report = StageReport { cached, counts, ..StageReport::since("shaders", start) };
        Plan { work, findings, report, files: self.files.sweep() }
    }
}

fn plan_work(planner: &mut Planner, request: &Request) -> Result<Work, Diagnostic> {
    let live = LivePlan::new(planner)?;
    let (picture, mut export, has_water) = match &request.goal {
        Goal::Picture(view) => (
            Some(PicturePlan::new(planner, *view, request.shown_field.as_deref())?),
            None,
            request.scene.simulation().is_some(),
        ),
        Goal::Export(export) => {
            let mut export = ExportPlan::new(planner, export, request.frame.time_secs)?;
            if planner.dependencies(&export.reads()).contains(&LAKE) {
                export.starting_water = StartingWater::of(&request.scene);
            }
            (None, Some(export), request.scene.exports_running_water())
        }
        Goal::Simulation(export) => {
            // With nothing else to simulate, the water runs on its default settings.
            let has_water = request.scene.simulation().is_some() || live.is_none();
            (
                None,
                export.as_ref().map(|export| ExportPlan::new(planner, export, request.frame.time_secs)).transpose()?,
                has_water,
            )
        }
    };
    if let Some(export) = export.take_if(|export| export.builds_tiles_apart) {
        return plan_world(planner, export, request);
    }
    let water =
        has_water.then(|| WaterPlan::new(planner).map_err(|fault| planner.loader.findings.fail(fault)).ok()).flatten();
    let own_dims = request.scene.single::<Terrain>().unwrap_or_default().lattice().dims;
    let stack = planner.stack(export.as_ref().map_or(own_dims, ExportPlan::dims))?;
    export.iter_mut().for_each(|export| protect_inputs(planner, export));
    let mut reads = vec![HEIGHT];
    reads.extend(water.iter().filter_map(|water| water.hardness.clone()));
    let exports_water = export.as_ref().is_some_and(|export| export.starting_water.is_some())
        || (water.is_some() && request.scene.exports_running_water());
    let has_own_bed = exports_water && stack.map.dims != own_dims;
    if has_own_bed {
        limits::check_memory(own_dims, stack.graph.peak_bytes_a_sample())
            .map_err(|cause| planner.loader.inputs.scene_error(cause))?;
    }
    let bed_targets = has_own_bed.then(|| targets(&stack.graph, &reads));
    reads.extend(picture.iter().flat_map(PicturePlan::reads).chain(export.iter().flat_map(ExportPlan::reads)));
    reads.extend(live.iter().flat_map(|live| live.states.clone()));
    Ok(Work {
        targets: targets(&stack.graph, &reads),
        stack,
        picture,
        export: export.map(Arc::new),
        world: None,
        water,
        bed_targets,
        live,
    })
}

fn protect_inputs(planner: &Planner, export: &mut ExportPlan) {
    export.protected_paths = planner.loader.inputs.files.paths().filter_map(|path| path.canonicalize().ok()).collect();
}

fn plan_world(planner: &mut Planner, mut export: ExportPlan, request: &Request) -> Result<Work, Diagnostic> {
    let stack = planner.stack_of_any_size(export.dims())?;
    let scene = &request.scene;
    let time_secs = request.frame.time_secs;
    let has_water = time_secs > 0.0 && scene.exports_running_water();
    let live = scene.enabled_entities().find(|&entity| time_secs > 0.0 && scene.is_live(entity));
    let whole_map = has_water
        .then(|| "running water is".to_owned())
        .or(live.map(|entity| format!("`{}` is live, and so is", scene.name(entity))));
    if let Some(subject) = whole_map {
        let cause = format!(
            "{subject} simulated on the whole map, and cannot be built in tiles; keep its result in the editor, and export that"
        );
        return Err(Diagnostic::in_file(request.file.path(), cause));
    }
    protect_inputs(planner, &mut export);
    let world = WorldPlan::new(&Arc::new(export), stack.build_at(time_secs, BTreeSet::new()), request.file.path())?;
    Ok(Work {
        stack,
        targets: BTreeSet::new(),
        picture: None,
        export: None,
        world: Some(Arc::new(world)),
        water: None,
        bed_targets: None,
        live: None,
    })
}

/// The stored fields, and the routing of rain, which is as slow as a step. Masks are left to the coordinator, so that
/// editing one that only colours the land does not interrupt erosion.
fn targets(graph: &Graph, reads: &[FieldId]) -> BTreeSet<FieldId> {
    let mut targets = graph.dependencies(reads);
    targets.retain(|id| !graph.is_derived(id) || [FLOW, LAKE].contains(id));
    // Routing for lakes gives the flow too.
    targets.extend((targets.contains(&LAKE) && graph.is_derived(&LAKE)).then_some(FLOW));
    targets
}
