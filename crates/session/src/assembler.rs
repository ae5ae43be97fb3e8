//! The last step of a build: from finished land to what a simulation starts from, and to a picture or an export.

use std::sync::Arc;

use talweg_assets::Memo;
use talweg_export::{BakedExport, ExportPlan};
use talweg_fields::LAKE;
use talweg_gpu::Gpu;
use talweg_graph::{Cache, Context, Evaluator, FieldSet, Result};
use talweg_sim::{SimulationFrame, SimulationSetup, Simulator, is_water_depth};

use crate::Product;
use crate::batch_run::{self, RunReport};
use crate::messages::BuiltLand;
use crate::plan::Work;
use crate::request::Request;
use crate::stroke_preview::StrokePreview;

pub struct Assembler {
    /// Of what is on the GPU.
    memo: Memo,
    /// Of the masks and other fields that are derived from the finished land.
    cache: Cache,
    /// Only a build with nobody watching has one. The editor's belongs to its player.
    simulator: Option<Simulator>,
}

#[derive(Clone, Copy)]
pub struct AssemblyInputs<'a> {
    pub context: Context<'a>,
    pub land: &'a BuiltLand,
    pub strokes: &'a StrokePreview,
    pub request: &'a Request,
}

impl Assembler {
    pub fn new(gpu: &Gpu) -> Self {
        Self { memo: Memo::new(gpu), cache: Cache::default(), simulator: None }
    }

    /// A preview leaves it on the last finished land, so that nothing is poured onto land that is about to change.
    pub fn update_setup(&mut self, work: &Work, inputs: AssemblyInputs, setup: &mut SimulationSetup) -> Result<()> {
        let AssemblyInputs { context, land, strokes, request } = inputs;
        self.cache.set_budget(Cache::budget_bytes_for(land.fields.domain.dims()));
        if let Some(plan) = work.live.as_ref().filter(|_| land.preview.is_none()) {
            setup.live = Some(plan.setup(&land.fields, setup.live.as_ref()));
        }
        if let Some(plan) = work.water.as_ref().filter(|_| land.preview.is_none() || strokes.has_unbuilt_strokes()) {
            // Time stands still for the land under running water.
            let mut evaluator = Evaluator::new(context, &work.stack.graph, work.stack.globals_at(0.0), &mut self.cache);
            let fields = land.bed.as_ref().unwrap_or(&land.fields);
            let plain = fields.land();
            let bed = strokes.on_land(&plain, &mut self.memo).unwrap_or(plain);
            let scene = (&request.scene, request.revision);
            setup.water = Some(plan.setup((&mut evaluator, &mut self.memo), (fields, &bed), scene)?);
        }
        Ok(())
    }

    /// Runs the simulation, if there is one, to the request's time. `product` then shows it.
    pub fn simulate(
        &mut self,
        setup: &SimulationSetup,
        AssemblyInputs { context, request, .. }: AssemblyInputs,
    ) -> Result<Option<RunReport>> {
        let kept = self.simulator.take();
        if setup.is_empty() {
            return Ok(None);
        }
        let (simulator, report) = batch_run::run(kept, setup, request.frame.time_secs.into(), context)?;
        self.simulator = Some(simulator);
        Ok(Some(report))
    }

    /// `None` if the land is only for a simulation to run on.
    pub fn product(&mut self, work: &mut Work, inputs: AssemblyInputs) -> Result<Option<Product>> {
        let AssemblyInputs { context, land, strokes, request } = inputs;
        let _span = tracing::info_span!("assemble").entered();
        if let Some(world) = &work.world {
            return Ok(Some(Product::World(Arc::clone(world))));
        }
        let frame = match &mut self.simulator {
            Some(simulator) if work.picture.is_some() => {
                simulator.frame(request.shown_field.as_deref().is_some_and(is_water_depth))?
            }
            Some(simulator) => SimulationFrame { live: simulator.live_state()?, ..SimulationFrame::default() },
            // A run is of the whole stack, and has no place on the land of an earlier step.
            None if request.last_step.is_some() => SimulationFrame::default(),
            // The editor draws its water as it comes.
            None => SimulationFrame { water: None, ..request.frame.clone() },
        };
        let graph = &work.stack.graph;
        let globals = work.stack.globals_at(request.land_time_secs());
        let mut fields = land.partial.as_ref().filter(|_| request.last_step.is_some()).unwrap_or(&land.fields).clone();
        // A preview has not come as far as the processes' first state.
        if land.preview.is_none() && work.live.is_some() {
            frame.live.overlay(&mut fields, &work.targets);
            if frame.live.moved_domain().is_some() {
                fields = fields.only(|id| !graph.is_derived(id));
                let mut evaluator = Evaluator::new(context, graph, globals, &mut self.cache);
                work.targets.iter().try_for_each(|id| evaluator.derive(&mut fields, id).map(drop))?;
            }
        }
        if let Some(depths) = frame.depths.clone().filter(|_| work.water.is_some()) {
            let dims = fields.domain.dims();
            fields.replace(LAKE, depths.map(|depths| depths.fitted_to(dims)));
        }
        if let Some(plan) = &work.export {
            return self.export(plan, work, fields, inputs).map(|export| Some(Product::Export(Arc::new(export))));
        }
        let Some(plan) = &mut work.picture else { return Ok(None) };
        let caches = (&mut Evaluator::new(context, graph, globals, &mut self.cache), &mut self.memo);
        let drawable = context.gpu.scoped(|| {
            let dry = plan.assemble(caches, (&fields, land.preview.as_ref()), strokes, request);
            dry.map(|dry| frame.water.as_ref().map(|water| dry.with_water(context.gpu, water)).unwrap_or(dry))
        })??;
        Ok(Some(Product::Picture(Box::new(drawable))))
    }

    fn export(
        &mut self,
        plan: &Arc<ExportPlan>,
        work: &Work,
        fields: FieldSet,
        inputs: AssemblyInputs,
    ) -> Result<BakedExport> {
        let graph = &*work.stack.graph;
        let globals = work.stack.globals_at(inputs.request.land_time_secs());
        let simulated = self.simulator.as_ref().and_then(|simulator| simulator.water.as_ref());
        let simulated = simulated.map(|water| water.outcome(None)).transpose()?;
        let water = simulated.as_ref().or(inputs.request.frame.water_outcome.as_ref());
        let fields = match (water, &plan.starting_water) {
            (Some(water), start) if water.has_run() || start.is_none() => water.on(&fields),
            (_, Some(start)) => {
                let depths = start.depths_on(inputs.land.bed.as_ref().unwrap_or(&fields));
                let dims = fields.domain.dims();
                fields.with(LAKE, depths.fitted_to(dims))
            }
            (_, None) => fields,
        };
        BakedExport::bake(plan, globals, fields, &mut Evaluator::new(inputs.context, graph, globals, &mut self.cache))
    }

    /// Drops what has not been used since the last call.
    pub fn sweep(&mut self) {
        self.memo.sweep();
        self.cache.sweep();
    }
}
