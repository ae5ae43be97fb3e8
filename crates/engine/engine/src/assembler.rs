//! The last step of a build: from finished land to what a simulation starts from, and to a picture or an export.

use std::sync::Arc;

use talweg_core::MemoryCap;
use talweg_export::{BakedExport, ExportPlan};
use talweg_fields::{Interpolation, LAKE};
use talweg_gpu::LazyGpu;
use talweg_graph::{BuildRequest, Cache, Context, Evaluator, FieldSet, Result};
use talweg_loader::Memo;
use talweg_processes::ProcessSetup;
use talweg_runtime::{Frame, LandChange, LiveFields, RuntimeSetup};
use talweg_solids::SolidsCache;
use talweg_water::{WaterFrame, WaterOutcome};

use crate::picture::PictureLand;
use crate::plan::Work;
use crate::{BuiltLand, Product, Request, StrokePreview};

pub struct Assembler {
    /// Keeps what has been put on the GPU.
    memo: Memo,
    /// Keeps the masks and other fields that are derived from the finished land.
    cache: Cache,
    solids: SolidsCache,
    memory: MemoryCap,
}

#[derive(Clone, Copy)]
pub struct AssemblyInputs<'a> {
    pub context: Context<'a>,
    pub land: &'a BuiltLand,
    pub strokes: &'a StrokePreview,
    pub request: &'a Request,
}

impl Assembler {
    pub fn new(gpu: &LazyGpu, memory: MemoryCap) -> Self {
        Self { memo: Memo::new(gpu), cache: Cache::default(), solids: SolidsCache::default(), memory }
    }

    /// A preview leaves `setup` on the last finished land, so that nothing is poured onto land that is about to change.
    pub fn update_setup(&mut self, work: &Work, inputs: AssemblyInputs, setup: &mut RuntimeSetup) -> Result<()> {
        let AssemblyInputs { context, land, strokes, request } = inputs;
        self.cache.set_budget(Cache::budget_bytes_for(land.fields.domain.dims(), self.memory));
        if let Some(plan) = &work.live
            && land.preview.is_none()
        {
            setup.insert(plan.setup(&land.fields, setup.part::<ProcessSetup>()));
        }
        if let Some(plan) = &work.systems
            && land.preview.is_none()
        {
            let mut evaluator = Evaluator::new(context, &work.stack.graph, work.stack.globals_at(0.0), &mut self.cache);
            setup.insert(plan.setup(&mut evaluator, land.bed.as_ref().unwrap_or(&land.fields), request.revision)?);
            setup.scene = Arc::clone(&request.scene);
            setup.revision = request.revision;
        }
        if let Some(plan) = &work.water
            && (land.preview.is_none() || strokes.has_unbuilt_strokes())
        {
            // Time stands still for the land under running water.
            let mut evaluator = Evaluator::new(context, &work.stack.graph, work.stack.globals_at(0.0), &mut self.cache);
            let fields = land.bed.as_ref().unwrap_or(&land.fields);
            let plain = fields.land();
            let bed = strokes.on_land(&plain, false, &mut self.memo).unwrap_or(plain);
            setup.insert(plan.setup(&mut evaluator, &mut self.memo, fields, &bed, &request.scene, request.revision)?);
            setup.scene = Arc::clone(&request.scene);
            setup.revision = request.revision;
        }
        Ok(())
    }

    /// The picture or export of the land as `frame` has it. `None` if the land is only for a simulation to run on.
    pub fn product(&mut self, work: &mut Work, frame: &Frame, inputs: AssemblyInputs) -> Result<Option<Product>> {
        let AssemblyInputs { context, land, strokes, request } = inputs;
        let _span = tracing::info_span!("assemble").entered();
        let built = land.partial.as_ref().filter(|_| request.last_step.is_some()).unwrap_or(&land.fields);
        let (fields, change) = self.overlay(work, built, frame, inputs)?;
        if let Some(plan) = &work.export {
            return Ok(Some(Product::Export(Arc::new(self.export(plan, work, fields, frame, inputs)?))));
        }
        let graph = Arc::clone(work.graph_for(land, frame));
        let Some(plan) = &mut work.picture else { return Ok(None) };
        let gpu = context.gpu.get()?;
        let globals = work.stack.globals_at(request.land_time_secs());
        let mut evaluator = Evaluator::new(context, &graph, globals, &mut self.cache);
        let land = PictureLand {
            built,
            fields: &fields,
            change,
            preview: land.preview.as_ref(),
            close_ups: &land.close_ups,
            systems: frame.part(),
        };
        let drawable = gpu.scoped(|| {
            let dry = plan.assemble(&mut evaluator, &mut self.memo, &mut self.solids, land, strokes, request)?;
            // A host with a runtime of its own draws the water as it comes.
            match frame.part::<WaterFrame>().filter(|_| !request.is_frame_given) {
                Some(water) => Ok(dry.with_water(gpu, water)),
                None => Result::<_>::Ok(dry),
            }
        })??;
        Ok(Some(Product::Picture(Box::new(drawable))))
    }

    /// `built`, as the parts of `frame` have changed it.
    fn overlay(
        &mut self,
        work: &Work,
        built: &FieldSet,
        frame: &Frame,
        inputs: AssemblyInputs,
    ) -> Result<(FieldSet, LandChange)> {
        let graph = work.graph_for(inputs.land, frame);
        let mut fields = built.clone();
        let mut change = LandChange::None;
        for part in &frame.parts {
            let part_change = part.overlay(&mut fields, &work.targets, &mut self.memo)?;
            let must_route = match part_change {
                LandChange::None => continue,
                LandChange::InMemory => true,
                LandChange::OnDevice { .. } => work.picture.as_ref().is_none_or(|plan| plan.reads_routing(graph)),
            };
            change = part_change;
            if must_route {
                fields = fields.only(|id| !graph.is_derived(id));
                let globals = work.stack.globals_at(inputs.request.land_time_secs());
                let mut evaluator = Evaluator::new(inputs.context, graph, globals, &mut self.cache);
                for id in &work.targets {
                    evaluator.derive(&mut fields, id)?;
                }
            }
        }
        Ok((fields, change))
    }

    fn export(
        &mut self,
        plan: &Arc<ExportPlan>,
        work: &Work,
        mut fields: FieldSet,
        frame: &Frame,
        inputs: AssemblyInputs,
    ) -> Result<BakedExport> {
        if let Some(start) = &plan.starting_water
            && !frame.part::<WaterOutcome>().is_some_and(WaterOutcome::has_moved_on)
        {
            let mut depths = start.depths_on(inputs.land.bed.as_ref().unwrap_or(&fields));
            if plan.window.is_some() {
                depths = Arc::new(depths.resample_to(fields.domain.region(), Interpolation::Linear));
            }
            let depths = depths.fitted_to(fields.domain.dims());
            fields = fields.with(LAKE, depths);
        }
        let build = work.stack.build_at(inputs.request.land_time_secs(), work.targets.clone());
        let build = BuildRequest { domain: fields.domain, ..build };
        // In a window, a shader may ask for land that only the overview has.
        let mut evaluator = match plan.window {
            Some(_) => Evaluator::for_build(inputs.context, &build, &mut self.cache),
            None => Evaluator::new(inputs.context, &build.graph, build.globals, &mut self.cache),
        };
        let mut export = BakedExport::bake(plan, build.globals, fields, &mut evaluator)?;
        export.bake_layers(&mut evaluator)?;
        Ok(export)
    }

    /// Drops what has not been used since the last call.
    pub fn sweep(&mut self) {
        self.memo.sweep();
        self.cache.sweep();
    }
}
