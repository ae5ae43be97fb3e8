//! Planning a request: from a scene and its files to the stack, and to what its land is wanted for. Whatever is unchanged
//! is reused, and whatever is broken is stood in for by its last good version.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use talweg_assets::AssetReader;
use talweg_core::{Diagnostic, FileVersion, Files, Key, MemoryCap};
use talweg_export::ExportPlan;
use talweg_fields::{FLOW, FieldId, HEIGHT, LAKE};
use talweg_graph::{Backend, BuildRequest, Graph, Planner, ShaderHistory, Stack, StackOptions, StageReport, Tiles};
use talweg_loader::{Findings, Loader, Memo};
use talweg_processes::{Agents, LivePlan, SystemsPlan};
use talweg_runtime::Frame;
use talweg_scene::components::Terrain;
use talweg_water::{StartingWater, WaterPlan};

use crate::picture::PicturePlan;
use crate::{BuiltLand, CloseUp, Goal, Host, LandRequest, Request, Settings};

/// A step that reads a set distance needs ever more samples around a finer close-up. Past this many, the close-up is left out.
const MAX_PADDED_CLOSE_UP_SIDE: usize = 1537;

pub struct Plan {
    /// `None` only if not even stand-ins could be built.
    pub(crate) work: Option<Work>,
    pub findings: Findings,
    pub(crate) report: StageReport,
    /// The files that the plan has read, for a host to watch.
    pub files: BTreeMap<PathBuf, FileVersion>,
    /// Whether the work is done even if something is broken.
    takes_stand_ins: bool,
}

/// An export whose tiles are built one at a time. That is left to the host, which has somewhere to put them.
pub struct TiledExport {
    pub plan: Arc<ExportPlan>,
    /// The build of the whole map, with no targets yet.
    pub build: BuildRequest,
}

pub(crate) struct Work {
    pub stack: Stack,
    /// The stack's graph for the GPU, if a draft is to be shown before the exact land.
    draft: Option<Arc<Graph>>,
    /// The fields that the stack is to give.
    pub targets: BTreeSet<FieldId>,
    pub picture: Option<PicturePlan>,
    pub export: Option<Arc<ExportPlan>>,
    /// Replaces `export` when tiles are built one at a time.
    tiled: Option<TiledExport>,
    pub water: Option<WaterPlan>,
    /// What the water and systems need on the terrain's own grid, if the land is built on another.
    bed_targets: Option<BTreeSet<FieldId>>,
    pub live: Option<LivePlan>,
    pub systems: Option<SystemsPlan>,
    /// Whether `water` and `live` have been left out, because the clock has not started.
    pub is_before_clock: bool,
}

impl Work {
    /// The build of a close-up. One that follows the eye is left out where it would not be the land that is shown.
    fn close_up(&self, close_up: CloseUp, whole: &BuildRequest, request: &Request) -> Option<(CloseUp, BuildRequest)> {
        let build = close_up.build_from(whole);
        let is_moving = self.water.is_some()
            || self.live.is_some()
            || self.systems.is_some()
            || (self.stack.follows_time() && !self.stack.is_frozen_in_time);
        let is_possible = || {
            let padded = build.graph.padded(build.graph.steps.len(), &build.domain, &build.targets);
            padded.dims().longer_side() <= MAX_PADDED_CLOSE_UP_SIDE
                && Tiles::of_window(&build).check(0, MemoryCap::default()).is_ok()
        };
        (!close_up.follows_eye || (!is_moving && request.last_step.is_none() && is_possible()))
            .then_some((close_up, build))
    }

    /// The graph that derives masks and the like. What moves with the clock has no time to leave the GPU.
    pub fn graph_for(&self, land: &BuiltLand, frame: &Frame) -> &Arc<Graph> {
        let is_passing = land.is_draft || frame.time_secs != 0.0;
        self.draft.as_ref().filter(|_| is_passing).unwrap_or(&self.stack.graph)
    }
}

impl Plan {
    fn is_usable(&self) -> bool {
        self.takes_stand_ins || !self.findings.is_broken
    }

    pub(crate) fn usable_work(&mut self) -> Option<&mut Work> {
        if self.is_usable() { self.work.as_mut() } else { None }
    }

    /// Whether there is any land to build.
    pub fn has_land(&self) -> bool {
        self.work.is_some() && self.is_usable()
    }

    /// The land at the request's time. A plan serves for any time.
    pub fn land_request(&self, request: &Request) -> Option<LandRequest> {
        let work = self.work.as_ref().filter(|_| self.is_usable())?;
        let mut whole = work.stack.build_at(request.land_time_secs(), work.targets.clone());
        let close_ups = request.close_ups.iter().filter_map(|&close_up| work.close_up(close_up, &whole, request));
        let close_ups = close_ups.collect();
        if let Some(region) = work.export.as_ref().and_then(|export| export.window) {
            whole.domain.window = region.window;
        }
        // An export at any size is to have the water that the editor showed.
        let bed = work.bed_targets.clone().map(|targets| {
            let build = work.stack.build_at(0.0, targets);
            BuildRequest { domain: build.domain.on_grid(build.globals.scene_grid), ..build }
        });
        Some(LandRequest { draft: work.draft.clone(), partial: request.partial_build(&whole), whole, bed, close_ups })
    }

    pub fn tiled_export(&self) -> Option<&TiledExport> {
        self.work.as_ref()?.tiled.as_ref()
    }

    /// Makes the planning count as cached, for when the plan serves again.
    pub fn mark_cached(&mut self) {
        self.report = StageReport::idle("shaders", "shaders").with_counts([("compiled", 0.0)]);
    }
}

/// What is kept from one plan to the next.
pub(crate) struct PlanCache {
    host: Host,
    settings: Settings,
    memo: Memo,
    pub files: Files,
    shaders: ShaderHistory,
    /// The key of the last plan's stack, which is itself `None` if that plan had no work.
    last_stack: Option<Option<Key>>,
    /// Whether a shader has been rejected since the last plan.
    has_new_rejection: bool,
}

impl PlanCache {
    pub fn new(host: &Host, settings: Settings) -> Self {
        Self {
            host: host.clone(),
            settings,
            memo: Memo::new(&host.gpu),
            files: Files::new(&host.storage),
            shaders: ShaderHistory::default(),
            last_stack: None,
            has_new_rejection: false,
        }
    }

    /// Returns whether the shader had not been rejected before.
    pub fn reject(&mut self, bound_shader: Key, why: Diagnostic) -> bool {
        self.has_new_rejection = true;
        self.shaders.reject(bound_shader, why)
    }

    pub fn plan(&mut self, request: &Request) -> Plan {
        let stack_key = |plan: &Plan| plan.work.as_ref().map(|work| Key::of(&work.stack));
        let mut plan = self.plan_once(request);
        // A shader that failed on one land deserves another try on the next.
        let is_other_land = !self.has_new_rejection && self.last_stack.is_some_and(|last| last != stack_key(&plan));
        if is_other_land && self.shaders.forget_rejections() {
            plan = self.plan_once(request);
        }
        self.last_stack = Some(stack_key(&plan));
        self.has_new_rejection = false;
        plan
    }

    fn plan_once(&mut self, request: &Request) -> Plan {
        let Host { gpu, library, clock, .. } = &self.host;
        let Settings { backend, erodes, is_interactive, .. } = self.settings;
        let start = clock.now();
        let _span = tracing::info_span!("plan").entered();
        let inputs = AssetReader { files: &mut self.files, library, file: &request.file, scene: &request.scene };
        let mut loader = Loader { gpu, inputs, memo: &mut self.memo, findings: Findings::default() };
        loader.check_shaders();
        for warning in talweg_assets::advice(&request.file, &request.scene) {
            loader.findings.add(warning);
        }
        let is_watched = is_interactive && matches!(request.goal, Goal::Picture(_));
        // The GPU's kernels know nothing of edges that join.
        let wraps = request.scene.single::<Terrain>().is_some_and(|terrain| terrain.wraps);
        let backend = if wraps { Backend::Cpu } else { backend };
        // The CPU is quicker than a software adapter.
        let settles = backend == Backend::Auto && is_watched && gpu.get().is_ok_and(|gpu| !gpu.is_software());
        let options = StackOptions { drafts: settles || backend == Backend::Gpu, erodes };
        let mut planner = Planner::new(loader, options, &mut self.shaders);
        let mut work = plan_work(&mut planner, request);
        if settles && let Ok(work) = &mut work {
            let exact = Arc::new(work.stack.graph.exact());
            work.draft = Some(std::mem::replace(&mut work.stack.graph, exact));
        }
        // An editor only shows nothing when the member that it was showing goes away.
        if let Some(name) = request.shown_field.as_ref().filter(|_| !is_interactive)
            && let Err(cause) = planner.loader.find_field(name, &[])
        {
            planner.loader.findings.fail(Diagnostic::in_file(request.file.path(), cause));
        }
        let mut findings = planner.into_findings();
        let work = work.map_err(|fault| findings.fail(fault)).ok();
        if let Some(fault) = &request.fault {
            findings.fail(fault.clone());
        }

        self.memo.sweep();
        let mut report = StageReport::took("shaders", clock.since(start));
        report.count("compiled", findings.compiled_count as f64);
        report.cached = findings.compiled_count == 0;
        Plan { work, findings, report, files: self.files.sweep(), takes_stand_ins: is_interactive }
    }
}

fn plan_work(planner: &mut Planner, request: &Request) -> Result<Work, Diagnostic> {
    let time_secs = request.frame.time_secs;
    // Before the clock starts, an export has only what the stack has built, and so needs no GPU.
    let has_clock = !matches!(request.goal, Goal::Export(_)) || time_secs != 0.0 || !request.frame.parts.is_empty();
    let live = if has_clock { LivePlan::new(planner)? } else { None };
    let systems = if has_clock { SystemsPlan::new(planner)? } else { None };
    let mut has_water = has_clock && request.scene.has_running_water();
    let mut picture = None;
    let mut export = None;
    match &request.goal {
        Goal::Picture(view) => {
            planner.loader.gpu()?;
            picture = Some(PicturePlan::new(planner, *view, request.shown_field.as_deref(), live.is_some())?);
        }
        Goal::Export(asked) => {
            let plan = export.insert(ExportPlan::new(planner, asked, time_secs)?);
            if planner.dependencies(&plan.reads()).contains(&LAKE) {
                plan.starting_water = StartingWater::of(&request.scene);
            }
        }
        Goal::Simulation(asked) => {
            // With nothing else to simulate, the water runs on its default settings.
            has_water |= live.is_none() && systems.is_none();
            export = asked.export.as_ref().map(|asked| ExportPlan::new(planner, asked, time_secs)).transpose()?;
        }
    }
    if let Some(export) = export.take_if(|export| export.builds_tiles_apart) {
        return plan_tiles(planner, export, request);
    }
    let mut water = None;
    if has_water {
        water = WaterPlan::new(planner).map_err(|fault| planner.loader.findings.fail(fault)).ok();
    }
    let own_dims = planner.scene_grid();
    let window = export.as_ref().and_then(|export| export.window);
    let stack = match window {
        Some(region) => planner.stack_of_any_size(region.map)?,
        None => planner.stack(export.as_ref().map_or(own_dims, ExportPlan::dims))?,
    };

    let mut reads = vec![HEIGHT];
    reads.extend(water.as_ref().and_then(|water| water.hardness.clone()));
    reads.extend(systems.iter().flat_map(SystemsPlan::reads));
    let mut bed_targets = None;
    if (request.scene.has_running_water() || systems.is_some()) && (stack.map.dims != own_dims || window.is_some()) {
        let fits = planner.storage().memory.check_grid(own_dims, stack.graph.peak_bytes_a_sample());
        fits.map_err(|cause| planner.loader.inputs.scene_error(cause))?;
        bed_targets = Some(targets(&stack.graph, &reads));
    }
    if let Some(picture) = &picture {
        reads.extend(picture.reads());
    }
    if let Some(export) = &mut export {
        reads.extend(export.reads());
        protect_inputs(planner, export);
    }
    if let Some(live) = &live {
        reads.extend_from_slice(&live.states);
    }
    // The state of agents that give birth may hold a warning.
    let gives_birth =
        |name: &String| planner.loader.findings.shaders.get(name).is_some_and(|shader| shader.usage.calls("birth"));
    let agents = request.scene.each::<Agents>().map(|(entity, _)| request.scene.name(entity));
    reads.extend(agents.filter(gives_birth).map(|name| FieldId::State(name.into())).filter(|_| window.is_none()));
    let mut targets = targets(&stack.graph, &reads);
    let mut windows: Vec<_> = request
        .close_ups
        .iter()
        .filter(|close_up| !close_up.follows_eye)
        .map(|close_up| close_up.build_from(&stack.build_at(0.0, targets.clone())))
        .collect();
    if let Some(region) = window {
        // What is derived must come from the land around the window too.
        targets = reads.into_iter().collect();
        let mut build = stack.build_at(0.0, targets.clone());
        build.domain.window = region.window;
        windows.push(build);
    }
    for build in &windows {
        if time_secs > 0.0 {
            check_nothing_runs(request)?;
        }
        let land_bytes = stack.graph.peak_bytes_a_sample();
        let bytes_a_sample = export.as_ref().map_or(land_bytes, |export| export.peak_bytes_a_sample(land_bytes));
        let fits = Tiles::of_window(build).check(bytes_a_sample, planner.storage().memory);
        fits.map_err(|cause| planner.loader.inputs.scene_error(cause))?;
    }
    Ok(Work {
        stack,
        draft: None,
        targets,
        picture,
        export: export.map(Arc::new),
        tiled: None,
        water,
        bed_targets,
        live,
        systems,
        is_before_clock: !has_clock,
    })
}

fn protect_inputs(planner: &Planner, export: &mut ExportPlan) {
    let files = &planner.loader.inputs.files;
    export.protected_paths = files.paths().map(|path| files.storage.identity(path)).collect();
}

fn plan_tiles(planner: &mut Planner, mut export: ExportPlan, request: &Request) -> Result<Work, Diagnostic> {
    let stack = planner.stack_of_any_size(export.dims())?;
    let time_secs = request.frame.time_secs;
    if time_secs > 0.0 {
        check_nothing_runs(request)?;
    }
    protect_inputs(planner, &mut export);
    let tiled = TiledExport { plan: Arc::new(export), build: stack.build_at(time_secs, BTreeSet::new()) };
    Ok(Work {
        stack,
        draft: None,
        targets: BTreeSet::new(),
        picture: None,
        export: None,
        tiled: Some(tiled),
        water: None,
        bed_targets: None,
        live: None,
        systems: None,
        is_before_clock: false,
    })
}

fn check_nothing_runs(Request { scene, file, .. }: &Request) -> Result<(), Diagnostic> {
    let subject = if scene.has_running_water() {
        "running water is".to_owned()
    } else if let Some(entity) = scene.entities().find(|&entity| scene.shaders().is_live(entity)) {
        format!("`{}` is live, and so is", scene.name(entity))
    } else {
        return Ok(());
    };
    let advice = "keep its result in the editor, and export that";
    Err(Diagnostic::in_file(
        file.path(),
        format!("{subject} simulated on the whole map, and cannot be built in tiles; {advice}"),
    ))
}

/// The stored fields, and the routing of rain, which is as slow as a step. Masks are left to the assembler, so that
/// editing one that only colours the land does not interrupt erosion.
fn targets(graph: &Graph, reads: &[FieldId]) -> BTreeSet<FieldId> {
    let mut targets = graph.dependencies(reads);
    targets.retain(|id| !graph.is_derived(id) || [FLOW, LAKE].contains(id) || graph.is_built_with_edits(id));
    // Routing for lakes gives the flow too.
    targets.extend((targets.contains(&LAKE) && graph.is_derived(&LAKE)).then_some(FLOW));
    targets
}
