//! Erosion passes as steps of the stack.
//!
//! A pass works on grids of its own choosing, reads the land below it on each, and adds its change to whatever grid
//! was asked for. So every resolution shows the same landscape.

use std::hash::Hash;
use std::sync::Arc;

use talweg_core::schema::Described;
use talweg_core::{Diagnostic, Entity, Keyed};
use talweg_fields::{DEPOSIT, Dims, Domain, FieldId, Grid, HEIGHT, WEAR, ease};
use talweg_graph::{Access, Fields, Global, Job, Operator, Planner, Reach, Result, add_wear_and_deposit};

use crate::{Backend, GpuKernels, Level, Masks, PassContext};

/// Ground within this of a hardness of 1 is partly spared.
const HARD_MARGIN: f32 = 0.04;

/// For a component, with `rain` and `hardness` masks, `operator!(Component => plan)` makes it a step.
pub trait Pass: Hash + Send + Sync + 'static {
    /// Whether it works through `Domain::ladder`, or else on `own_grids`.
    const IS_COARSE_TO_FINE: bool;
    const HAS_GPU_KERNELS: bool;

    /// Coarsest first. With none, the pass does nothing.
    fn own_grids(&self, _asked: Dims, of_scene: Dims) -> Vec<Dims> {
        vec![of_scene]
    }

    /// Whether ground of hardness 1 is left as it is on the grid that is asked for, and not only on the pass's own.
    fn spares_hard_ground(&self) -> bool {
        false
    }

    fn erode(
        &self,
        heights: &Grid,
        coarser: Option<&Level>,
        context: &mut PassContext,
        backend: Backend,
        job: &Job,
    ) -> Result<Level>;
}

pub fn plan<P: Pass + Described>(planner: &mut Planner, entity: Entity, pass: P) -> Result<(), Diagnostic> {
    plan_with_masks_of::<P, P>(planner, entity, pass)
}

pub fn plan_with_masks_of<C: Described, P: Pass>(
    planner: &mut Planner,
    entity: Entity,
    pass: P,
) -> Result<(), Diagnostic> {
    let (rain, hardness) = (planner.field_in::<C>(entity, "rain")?, planner.hardness_in::<C>(entity)?);
    let uses_gpu = P::HAS_GPU_KERNELS && planner.prefers_gpu() && planner.options.erodes;
    let kernels = uses_gpu.then(|| planner.loader.engine(GpuKernels::SHADERS, GpuKernels::new)).transpose()?;
    planner.add_step(entity, Erode { pass, rain, hardness, kernels });
    Ok(())
}

#[derive(Hash)]
struct Erode<P> {
    pass: P,
    rain: Option<FieldId>,
    hardness: Option<FieldId>,
    /// Without them, it runs on the CPU.
    kernels: Option<Keyed<Arc<GpuKernels>>>,
}

impl<P: Pass> Operator for Erode<P> {
    fn access(&self) -> Access {
        let mut access = match P::IS_COARSE_TO_FINE {
            true => Access::changing(HEIGHT, Reach::Ladder),
            false => Access::changing(HEIGHT, Reach::WholeMap).with_global(Global::OwnGrid),
        };
        access.reads.extend(self.rain.iter().chain(&self.hardness).cloned());
        Access { updates: vec![WEAR, DEPOSIT], ..access.with_global(Global::SeaLevel) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        fields.refuse_defects()?;
        let grids = if P::IS_COARSE_TO_FINE {
            domain.ladder()
        } else {
            self.pass.own_grids(domain.dims(), job.globals.own_grid)
        };
        if grids.is_empty() {
            return fields.read(&HEIGHT).map(|heights| fields.write(HEIGHT, heights));
        }
        let level = self.level(&grids, domain, fields, job)?;
        let mut heights = level.change_on(domain.dims());
        let hardness = self.hardness.as_ref().filter(|_| self.pass.spares_hard_ground());
        let freedom = hardness
            .map(|id| fields.read_as_mask(id))
            .transpose()?
            .map(|mask| mask.map(|hardness| ease((1.0 - hardness) / HARD_MARGIN)));
        let spare = |grid: &mut Grid| {
            freedom.iter().for_each(|freedom| grid.merge(freedom, |meters, freedom| meters * freedom))
        };
        spare(&mut heights);
        heights.merge(&*fields.read(&HEIGHT)?, |change, height| height + change);
        fields.write(HEIGHT, heights);
        if fields.wants(&WEAR) || fields.wants(&DEPOSIT) {
            let (mut wear, mut deposit) = level.wear_and_deposit_on(domain.dims());
            [&mut wear, &mut deposit].into_iter().for_each(spare);
            add_wear_and_deposit((wear, deposit), fields)?;
        }
        Ok(())
    }
}

impl<P: Pass> Erode<P> {
    /// What the pass does on the last of `grids`, having worked through the others.
    fn level(&self, grids: &[Dims], asked: &Domain, fields: &mut Fields, job: &Job) -> Result<Arc<Level>> {
        let (&dims, coarser) = grids.split_last().expect("a ladder has at least one level");
        fields.checkpoint(coarser.len(), |fields| {
            let coarser = (!coarser.is_empty()).then(|| self.level(coarser, asked, fields, job)).transpose()?;
            // Each level has four times the samples of the last, so this one is three quarters of the work so far.
            let so_far = (dims.samples() as f32 / asked.dims().samples() as f32).min(1.0);
            let progress = |share: f32| {
                job.report_progress(if grids.len() > 1 || P::IS_COARSE_TO_FINE {
                    so_far * (0.25 + 0.75 * share)
                } else {
                    share
                })
            };
            let domain = asked.on_grid(dims);
            fields.on(&domain, |fields| self.erode(&domain, coarser.as_deref(), &progress, fields, job))
        })
    }

    fn erode(
        &self,
        domain: &Domain,
        coarser: Option<&Level>,
        progress: &dyn Fn(f32),
        fields: &mut Fields,
        job: &Job,
    ) -> Result<Level> {
        fields.refuse_defects()?;
        let heights = fields.read(&HEIGHT)?;
        let mut masks_on = |heights: &Grid| {
            let [rain, hardness] = fields.with(HEIGHT, heights.clone(), |fields| {
                Ok([&self.rain, &self.hardness].map(|id| id.as_ref().map(|id| fields.read_as_mask(id)).transpose()))
            })?;
            Ok(Masks { rain: rain?.map(Arc::unwrap_or_clone), hardness: hardness?.map(Arc::unwrap_or_clone) })
        };
        let mut context = PassContext {
            lattice: domain.map,
            sea_level_meters: job.globals.sea_level_meters,
            mask_source: (self.rain.is_some() || self.hardness.is_some()).then_some(&mut masks_on),
            cancel: job.cancel.clone(),
            progress,
        };
        let backend = self.kernels.as_ref().map_or(Backend::Cpu, |kernels| Backend::Gpu(kernels));
        self.pass.erode(&heights, coarser, &mut context, backend, job)
    }
}
