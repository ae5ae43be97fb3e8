//! The calls that a host makes.

use std::path::{Path, PathBuf};

use talweg_core::{CancelFlag, Diagnostic, Files, Key, Picture};
use talweg_fields::{Dims, Domain};
use talweg_graph::{BuildError, FieldSet, Misfit, Result, StageReport};
use talweg_loader::Findings;
use talweg_processes::{LiveProcesses, LiveState, ProcessSetup, ProcessState, SystemsFrame, SystemsSetup};
use talweg_render::{DrawError, FrameParams, Renderer, Still};
use talweg_runtime::{Frame, FrameUse};
use talweg_scene_file::SceneFile;
use talweg_water::{WaterFrame, WaterSetup};

use crate::assembler::{Assembler, AssemblyInputs};
use crate::plan::{PlanCache, Work};
use crate::stepper::{Stepper, unstarted_stage};
use crate::{
    BuiltLand, Control, Drawable, Goal, Host, LandBuilder, LandOutcome, LandRequest, Plan, Report, Request, Settings,
    StrokePreview,
};

/// Builds one scene, again and again, and reuses whatever has not changed.
///
/// `build` does it all. A host that must stay responsive calls its stages apart: `plan`, then `evaluate` or a
/// `LandBuilder` on another thread, and then `finish` for each land that comes of that.
///
/// Users' shaders are compiled on the caller's stack, which the longest of them need hundreds of megabytes of.
pub struct Engine {
    pub host: Host,
    settings: Settings,
    plans: PlanCache,
    land_builder: LandBuilder,
    stepper: Stepper,
    assembler: Assembler,
    renderer: Option<Renderer>,
    report: Report,
    /// How many scenes `open` has read.
    revision: u64,
}

/// How far the stack has come.
#[derive(Clone, Copy)]
pub struct StackState<'a> {
    /// The latest land of any build, be it only a preview.
    pub land: Option<&'a BuiltLand>,
    /// How the plan's own build ended, once it has.
    pub outcome: Option<&'a LandOutcome>,
    pub strokes: &'a StrokePreview,
    /// Whether to leave the last product as it is, because the user has cancelled making the next.
    pub keeps_product: bool,
}

/// Why `Engine::finish` has no new report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfinished {
    Cancelled,
    /// A shader has failed, and planning again will bring back the last good one.
    ShaderRejected,
}

impl Engine {
    pub fn new(host: Host, settings: Settings) -> Self {
        Self {
            settings,
            plans: PlanCache::new(&host, settings),
            land_builder: LandBuilder::new(&host, settings),
            stepper: Stepper::default(),
            assembler: Assembler::new(&host.gpu, host.storage.memory),
            renderer: None,
            report: Report::default(),
            revision: 0,
            host,
        }
    }

    /// Reads a scene from the host's store, as a request for `goal`.
    pub fn open(&mut self, path: &Path, goal: Goal) -> Result<Request, Diagnostic> {
        let (file, scene) = SceneFile::open(path, &self.host.storage)?;
        self.revision += 1;
        Ok(Request { revision: self.revision, ..Request::new(file, scene, goal) })
    }

    /// Plans, evaluates and finishes. Returns `None` if it was cancelled.
    pub fn build(&mut self, request: &Request, control: Control) -> Option<&Report> {
        loop {
            let mut plan = self.plan(request);
            let outcome = plan.land_request(request).map(|land| self.evaluate(&land, control));
            let state = StackState {
                land: outcome.as_ref().and_then(|outcome| outcome.result.as_ref().ok()),
                outcome: outcome.as_ref(),
                strokes: &StrokePreview::default(),
                keeps_product: false,
            };
            match self.finish(&mut plan, request, state, control) {
                Ok(()) => return control.cancel.check().ok().map(|()| &self.report),
                Err(Unfinished::Cancelled) => return None,
                Err(Unfinished::ShaderRejected) => {}
            }
        }
    }

    /// Like `build`, for a host that has no use for progress or cancelling.
    pub fn build_to_end(&mut self, request: &Request) -> &Report {
        self.build(request, Control::silent(&CancelFlag::default())).expect("nothing else has the flag")
    }

    /// Reads the scene's files, compiles its shaders, and works out what land it needs.
    pub fn plan(&mut self, request: &Request) -> Plan {
        self.plans.plan(request)
    }

    /// Makes the next plan read these files again.
    pub fn forget_files(&mut self, paths: &[PathBuf]) {
        self.plans.files.forget(paths);
    }

    /// Makes the next plan read every file again, for a host that does not watch them.
    pub fn forget_all_files(&mut self) {
        self.plans.files = Files::new(&self.host.storage);
    }

    /// Says that a bound shader failed when it was drawn, so that the next plan has the last good one.
    pub fn reject_shader(&mut self, bound_shader: Key, why: Diagnostic) {
        self.plans.reject(bound_shader, why);
    }

    /// Builds the stack.
    pub fn evaluate(&mut self, land: &LandRequest, control: Control) -> LandOutcome {
        self.land_builder.build(land, None, control, &|_| {})
    }

    /// Brings `report` up to date with the land: steps the simulation unless the request gives its frame, and assembles
    /// the picture or export.
    pub fn finish(
        &mut self,
        plan: &mut Plan,
        request: &Request,
        state: StackState,
        control: Control,
    ) -> Result<(), Unfinished> {
        let mut findings = plan.findings.clone();
        let mut stages = vec![plan.report.clone()];
        if let Some(work) = &plan.work {
            if work.water.is_none() {
                self.report.simulation.remove::<WaterSetup>();
            }
            if work.live.is_none() {
                self.report.simulation.remove::<ProcessSetup>();
            }
            if work.systems.is_none() {
                self.report.simulation.remove::<SystemsSetup>();
            }
        }
        let is_finished = state.outcome.is_some() && !state.strokes.is_drawing();
        if let Some(work) = plan.usable_work() {
            if let Some(outcome) = state.outcome {
                stages.extend_from_slice(&outcome.reports);
                note_faults(outcome, request, &mut findings);
                self.report.misfits =
                    outcome.result.as_ref().map(|land| land.fields.misfits.clone()).unwrap_or_default();
            }
            // A scene that has never built still needs something to look at while it is mended.
            let level_ground =
                FieldSet::new(Domain::whole(work.stack.map.with_dims(Dims::square(2)), glam::Vec2::ZERO));
            let stand_in = state.outcome.map(|_| BuiltLand::from(level_ground));
            let is_wanted = self.settings.is_interactive || (is_finished && !findings.is_broken);
            if let Some(land) = state.land.or(stand_in.as_ref())
                && is_wanted
                && !state.keeps_product
            {
                self.report.is_draft = land.is_draft;
                let host = self.host.clone();
                let inputs = AssemblyInputs { context: host.context(control), land, strokes: state.strokes, request };
                for error in self.step_and_assemble(work, inputs, &mut stages) {
                    self.note_error(error, request, is_finished, &mut findings)?;
                }
                if let Some(fault) = self.fault_of_frame(&request.frame) {
                    findings.fail(fault.clone());
                }
                for warning in self.warnings_of_agents(work, land, request) {
                    findings.add(warning);
                }
            }
            let would_move = work.stack.follows_time();
            self.report.land_moves = would_move && !work.stack.is_frozen_in_time;
            self.report.land_is_frozen = would_move && work.stack.is_frozen_in_time;
            self.report.look_moves =
                work.picture.as_ref().is_some_and(|picture| picture.follows_time(&work.stack.graph));
        }
        self.report.stages = stages;
        self.report.diagnostics = findings.diagnostics;
        self.report.is_broken = findings.is_broken;
        self.report.shaders = findings.shaders;
        self.report.heightmap_sizes_meters = findings.heightmap_sizes_meters;
        Ok(())
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Draws a finished picture, and reads it back.
    pub fn draw(
        &mut self,
        drawable: &Drawable,
        params: &FrameParams,
        cancel: &CancelFlag,
    ) -> Result<Picture, DrawError> {
        let gpu = self.host.gpu.get()?;
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(gpu));
        Still { cancel: Some(cancel), ..drawable.still(params) }.picture(renderer, &|_, _| Ok(()))
    }

    /// Returns the errors. A simulation that fails still leaves land to show.
    fn step_and_assemble(
        &mut self,
        work: &mut Work,
        inputs: AssemblyInputs,
        stages: &mut Vec<StageReport>,
    ) -> Vec<BuildError> {
        let mut errors = Vec::from_iter(self.step(work, inputs).err());
        stages.extend(self.report.run.as_ref().map(|run| run.stage.clone()));
        if work.is_before_clock {
            stages.extend(unstarted_stage(&inputs.request.scene));
        }
        let start = self.host.clock.now();
        match self.frame(work, inputs).and_then(|frame| self.assembler.product(work, &frame, inputs)) {
            Ok(product) => self.report.product = product,
            Err(error) => errors.push(error),
        }
        if !errors.iter().any(|error| matches!(error, BuildError::Cancelled(_))) {
            self.assembler.sweep();
        }
        stages.push(StageReport::took("finish", self.host.clock.since(start)));
        errors
    }

    /// Sets the simulation up on the land and, unless the request gives its frame, runs it to the request's time.
    fn step(&mut self, work: &Work, inputs: AssemblyInputs) -> Result<()> {
        self.assembler.update_setup(work, inputs, &mut self.report.simulation)?;
        if !inputs.request.is_frame_given {
            let time_secs = inputs.request.frame.time_secs.into();
            let every_secs = if let Goal::Simulation(asked) = &inputs.request.goal { asked.every_secs } else { None };
            self.report.run = self.stepper.run(&self.report.simulation, time_secs, every_secs, inputs.context)?;
        }
        Ok(())
    }

    /// The parts of the simulation that belong on this land.
    fn frame(&mut self, work: &Work, AssemblyInputs { land, request, .. }: AssemblyInputs) -> Result<Frame> {
        let mut frame = match &mut self.stepper.runtime {
            Some(runtime) if work.picture.is_some() => {
                runtime.frame(FrameUse::Still, request.shown_built_in().as_ref())?
            }
            Some(runtime) => runtime.frame(FrameUse::Export, None)?,
            // A run is of the whole stack, and has no place on the land of an earlier step.
            None if request.last_step.is_some() => Frame::default(),
            None => request.frame.clone(),
        };
        // A preview has not come as far as the processes' first state.
        if land.preview.is_some() || work.live.is_none() {
            frame.remove::<LiveState>();
        }
        if work.systems.is_none() {
            frame.remove::<SystemsFrame>();
        }
        if work.water.is_none() {
            frame.remove::<WaterFrame>();
        }
        Ok(frame)
    }

    fn note_error(
        &mut self,
        error: BuildError,
        request: &Request,
        is_finished: bool,
        findings: &mut Findings,
    ) -> Result<(), Unfinished> {
        match error {
            BuildError::Cancelled(_) => return Err(Unfinished::Cancelled),
            // On land that is only a step on the way, the fault may be the land's and not the shader's.
            BuildError::Bake(shader, why) if is_finished && self.settings.is_interactive => {
                if self.plans.reject(shader, why.clone()) {
                    return Err(Unfinished::ShaderRejected);
                }
                findings.fail(why);
            }
            other => findings.fail(other.located(request.file.path())),
        }
        Ok(())
    }

    /// What has stopped the host's runtime, unless a save has mended that and the runtime is yet to say so.
    fn fault_of_frame<'a>(&self, frame: &'a Frame) -> Option<&'a Diagnostic> {
        let simulation = &self.report.simulation;
        let of_processes = simulation
            .part::<ProcessSetup>()
            .map(|setup| frame.part::<LiveState>().is_some_and(|state| state.is_of(setup)));
        let of_systems = simulation
            .part::<SystemsSetup>()
            .map(|setup| frame.part::<SystemsFrame>().is_some_and(|state| state.is_of(setup)));
        frame
            .fault
            .as_ref()
            .filter(|_| of_processes.or(of_systems).is_some() && ![of_processes, of_systems].contains(&Some(false)))
    }

    /// The warnings of live agents as they are now, and of the others as the stack left them.
    fn warnings_of_agents(&self, work: &Work, land: &BuiltLand, request: &Request) -> Vec<Diagnostic> {
        let own = self
            .stepper
            .runtime
            .as_ref()
            .and_then(|runtime| runtime.part::<LiveProcesses>())
            .map(LiveProcesses::last_state);
        let mut warnings: Vec<_> = own.or(request.frame.part()).into_iter().flat_map(LiveState::warnings).collect();
        for warning in work.targets.iter().filter_map(|id| land.fields.payload::<ProcessState>(id)?.warning()) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        warnings
    }
}

fn note_faults(outcome: &LandOutcome, request: &Request, findings: &mut Findings) {
    match &outcome.result {
        Err(BuildError::Cancelled(_)) => {}
        Err(error) => findings.fail(error.located(request.file.path())),
        Ok(land) => {
            if let Some(defect) = land.fields.defect() {
                findings.fail(Diagnostic::clone(defect));
            }
            for Misfit { entity, reach_meters, what } in &land.fields.misfits {
                let message = format!(
                    "{what} does not fit within the {reach_meters:.0} m that `{entity}` may reach; raise its `reach`, or set `local: false`"
                );
                findings.add(request.file.error_at(entity, None, message).into_warning());
            }
        }
    }
}
