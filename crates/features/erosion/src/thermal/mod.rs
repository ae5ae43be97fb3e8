//! Thermal erosion: wherever the land is steeper than the talus angle, the excess slides downhill.
//!
//! Sliding spreads like heat, so a reach of `n` cells takes about `n²` steps. Coarse levels do the long distances,
//! and each finer one needs only a few steps to mend what the last could not see.

mod cpu;
mod gpu;

use std::sync::Arc;

use talweg_compute::DeviceGrid;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid};
use talweg_graph::{BuildError, Job};
use talweg_scene::component;
use talweg_scene::schema::MaskName;

use crate::operator::{Pass, plan};
use crate::{Backend, Level, Masks, OnDevice, PassContext};

/// The share of a height difference that moves across one face in one step. The largest that is stable is a quarter.
const STABLE_RATE: f32 = 0.2;
/// The most steps on the coarsest level: enough for a slope as wide as the terrain to come to rest.
const MAX_STEPS_COARSEST: f32 = 16_384.0;
const MAX_STEPS: [f32; 3] = [128.0, 48.0, 24.0];
/// How many times in a level the masks are computed afresh.
const ROUNDS_WITH_MASKS: usize = 4;

talweg_core::gpu_struct! {
    #[wgsl("erosion/thermal", Step)]
    pub(crate) struct Step {
        dims: [u32; 2],
        per_cell: [f32; 2],
        rate: [f32; 2],
        talus_slope: f32,
        has_mobility: u32,
    }
}

impl Step {
    /// A step that lasts for `share` of the longest stable one.
    pub(crate) fn new(domain: &Domain, talus_slope: f32, share: f32) -> Self {
        let per_cell = domain.cell_meters().recip();
        let rate = (per_cell / per_cell.max_element()).map(|ratio| ratio * ratio) * STABLE_RATE * share;
        let dims = domain.dims().into();
        Self { dims, per_cell: per_cell.to_array(), rate: rate.to_array(), talus_slope, has_mobility: 0 }
    }
}

pub(crate) use cpu::relax as relax_on_cpu;

component! {
    /// Steep slopes crumble and leave scree.
    Thermal as "thermal" in Erosion, Erodes, Icon("cloud-rain") {
        /// The steepest slope that stays put.
        talus_angle_degrees as "talus_angle": f32 = 35.0, 1..=85, "°";
        /// About how far fallen rock travels. Slopes shorter than this relax fully.
        reach_meters as "reach": f32 = 20.0, 0..=100_000, "m";
        /// A mask: where rock is loosened and can slide. No water runs in this pass, so any mask will do.
        rain as "rain": MaskName = MaskName::default();
        /// A mask: 1 where rock does not crumble at all.
        hardness as "hardness": MaskName = MaskName::default();
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

talweg_graph::operator!(Thermal => plan);

impl Pass for Thermal {
    const ROUTES_WATER: bool = false;
    const FIRST_LOCAL_LEVEL: usize = 0;
    const ALIGNMENT_SAMPLES: usize = 1;

    fn erode(
        &self,
        heights: &Grid,
        coarser: Option<Arc<Level>>,
        context: &mut PassContext,
        backend: Backend,
        _: &Job,
    ) -> Result<Level, BuildError> {
        erode_level(heights, coarser.as_deref(), self, context, backend)
    }

    fn runs_on_device(&self, _: Option<&Level>) -> bool {
        true
    }

    fn erode_on(
        &self,
        device: &OnDevice,
        base: &DeviceGrid,
        coarser: Option<&Level>,
        context: &mut PassContext,
    ) -> Result<Level, BuildError> {
        let index = coarser.map_or(0, |coarser| coarser.index + 1);
        let start = match coarser {
            Some(coarser) => device.sum(base, &coarser.change_on_device(device, device.region())),
            None => device.copied(base),
        };
        let mut grids = [start, device.zeros(base.dims)];
        let (step, rounds) = schedule(index, self, context);
        for (round, &count) in rounds.iter().enumerate() {
            context.report(round as f32 / rounds.len() as f32)?;
            let mobility = context.masks_on(device, &grids[0])?.mobility(device);
            let kernels = device
                .launch(&device.kernels.thermal)
                .with("settings", &Step { has_mobility: mobility.is_some().into(), ..step });
            let ping_pong = [0, 1].map(|from| {
                kernels.bind(
                    "relax",
                    &[
                        ("before", &grids[from]),
                        ("after", &grids[1 - from]),
                        ("mobility", mobility.as_ref().unwrap_or(base)),
                    ],
                )
            });
            device.in_stage("thermal", || {
                for dispatch in ping_pong.iter().cycle().take(count) {
                    device.dispatch(dispatch);
                }
            });
            grids.rotate_left(count % 2);
        }
        Ok(Level::of_change(index, device.region(), device.difference(&grids[0], base)))
    }
}

/// A level's step, and how many are taken in each round.
fn schedule(index: usize, settings: &Thermal, context: &PassContext) -> (Step, Vec<usize>) {
    let reach_cells = settings.reach_meters / context.domain.cell_meters().min_element();
    let most_steps = if index == 0 { MAX_STEPS_COARSEST } else { MAX_STEPS[(index - 1).min(2)] };
    let duration_steps = (reach_cells * reach_cells / STABLE_RATE / 4.0).min(most_steps);
    let steps = duration_steps.ceil() as usize;
    let rounds = if context.mask_source.is_some() { ROUNDS_WITH_MASKS } else { steps.div_ceil(1024) }.min(steps);
    let step = Step::new(
        &context.domain,
        settings.talus_angle_degrees.to_radians().exact_tan(),
        duration_steps / steps.max(1) as f32,
    );
    (step, (0..rounds).map(|round| steps * (round + 1) / rounds - steps * round / rounds).collect())
}

/// Erodes `base`, the land on one level's grid, carrying on from the level before.
pub fn erode_level(
    base: &Grid,
    coarser: Option<&Level>,
    settings: &Thermal,
    context: &mut PassContext,
    backend: Backend,
) -> Result<Level, BuildError> {
    let index = coarser.map_or(0, |coarser| coarser.index + 1);
    let mut heights = match coarser {
        Some(coarser) => coarser.change_on(context.domain.region()),
        None => Grid::zeros(base.dims()),
    };
    heights.merge(base, |change, base| base + change);

    let (step, rounds) = schedule(index, settings, context);
    for (round, &count) in rounds.iter().enumerate() {
        context.report(round as f32 / rounds.len() as f32)?;
        let mobility = mobility(context.masks(&heights)?);
        match backend {
            Backend::Cpu => cpu::relax(&mut heights, mobility.as_ref(), &step, count, &context.cancel)?,
            Backend::Gpu(kernels) => {
                gpu::relax(kernels, &mut heights, mobility.as_ref(), &step, count, &context.cancel)?
            }
        }
    }
    heights.merge(base, |height, base| height - base);
    Ok(Level::of_change(index, context.domain.region(), heights))
}

/// How freely each sample gives up rock.
pub(crate) fn mobility(masks: Masks) -> Option<Grid> {
    match (masks.rain, masks.hardness) {
        (Some(mut rain), Some(hardness)) => {
            rain.merge(&hardness, |rain, hardness| rain * (1.0 - hardness));
            Some(rain)
        }
        (None, Some(hardness)) => Some(hardness.map(|hardness| 1.0 - hardness)),
        (rain, None) => rain,
    }
}
