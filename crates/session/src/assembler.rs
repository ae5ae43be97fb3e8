//! The last step of a build: from finished land to a picture that can be drawn, an export, or a bed for water.

use std::sync::Arc;

use talweg_assets::Memo;
use talweg_export::BakedExport;
use talweg_fields::LAKE;
use talweg_gpu::Gpu;
use talweg_graph::{Cache, Context, Evaluator, FieldSet, Result};
use talweg_processes::LiveProcesses;
use talweg_sim::{WaterSetup, filled_at_start};

use crate::Product;
use crate::plan::Work;
use crate::preview::Preview;
use crate::request::Request;
use crate::stroke_preview::StrokePreview;

/// Land from the stack worker.
pub struct BuiltLand {
    pub fields: FieldSet,
    /// Set if it is only a step on the way.
    pub preview: Option<Preview>,
}

pub struct Assembler {
    /// Of what is on the GPU.
    memo: Memo,
    /// Of the masks and other fields that are derived from the finished land.
    cache: Cache,
    pub live: LiveProcesses,
}

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub context: Context<'a>,
    pub land: &'a BuiltLand,
    pub strokes: &'a StrokePreview,
    pub request: &'a Request,
}

impl Assembler {
    pub fn new(gpu: &Gpu, is_interactive: bool) -> Self {
        Self { memo: Memo::new(gpu), cache: Cache::default(), live: LiveProcesses::new(is_interactive) }
    }

    /// `None` if the land is only for water to run over.
    pub fn product(
        &mut self,
        work: &mut Work,
        Inputs { context, land, strokes, request }: Inputs,
    ) -> Result<Option<Product>> {
        let _span = tracing::info_span!("assemble").entered();
        let (graph, globals) = (&work.stack.graph, work.stack.globals_at(request.land_time_secs()));
        let fields = &match &work.live {
            // A preview has not come as far as their first state.
            Some(_) if land.preview.is_some() => land.fields.clone(),
            Some(plan) => self.live.advance(plan, (&land.fields, &work.targets), request.time_secs, context)?,
            None => {
                self.live.clear();
                land.fields.clone()
            }
        };
        self.cache.set_budget(Cache::budget_bytes_for(fields.domain.dims()));
        if let Some(plan) = &work.export {
            let shows_water = graph.dependencies(&plan.reads()).contains(&LAKE);
            let filled =
                shows_water.then(|| filled_at_start(&request.scene, fields, globals.sea_level_meters)).flatten();
            let export = BakedExport::bake(
                plan,
                (graph, globals),
                filled.unwrap_or_else(|| fields.clone()),
                context,
                &mut self.cache,
            )?;
            return Ok(Some(Product::Export(Arc::new(export))));
        }
        let Some(plan) = &mut work.picture else { return Ok(None) };
        let caches = (&mut Evaluator::new(context, graph, globals, &mut self.cache), &mut self.memo);
        let drawable =
            context.gpu.scoped(|| plan.assemble(caches, (fields, land.preview.as_ref()), strokes, request))??;
        Ok(Some(Product::Picture(Box::new(drawable))))
    }

    /// `None` leaves running water on the last finished land, so that it is not poured onto each preview.
    pub fn water_setup(
        &mut self,
        work: &Work,
        Inputs { context, land, strokes, request }: Inputs,
    ) -> Result<Option<WaterSetup>> {
        let Some(plan) = work.water.as_ref().filter(|_| land.preview.is_none() || strokes.has_unbuilt_strokes()) else {
            return Ok(None);
        };
        // Time stands still for the land under running water.
        let mut evaluator = Evaluator::new(context, &work.stack.graph, work.stack.globals_at(0.0), &mut self.cache);
        let plain = land.fields.land();
        let bed = strokes.on_land(&plain, &mut self.memo).unwrap_or(plain);
        plan.setup((&mut evaluator, &mut self.memo), (&land.fields, &bed), (&request.scene, request.revision)).map(Some)
    }

    /// Drops what has not been used since the last call.
    pub fn sweep(&mut self) {
        self.memo.sweep();
        self.cache.sweep();
    }
}
