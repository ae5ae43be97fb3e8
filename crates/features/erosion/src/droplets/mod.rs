//! Droplet erosion: each droplet runs downhill, cutting while it has capacity to spare and dropping what it cannot
//! carry.
//!
//! `reference` states the model. `cpu` and `gpu` run the same droplets in other orders, so their rills differ in
//! detail, as those of two seeds would.

mod bed;
mod component;
mod cpu;
mod gpu;
mod lanes;
mod pinnacles;
mod reference;
mod wrapping;

pub use component::Droplets;

use std::ops::Range;
use std::sync::Arc;

use bed::{Bed, MARGIN};
use glam::Vec2;
use talweg_core::{hash_u32, unit_float};
use talweg_fields::{Dims, Domain, Grid};
use talweg_graph::{BuildError, Job, Reach};

use crate::operator::{Pass, plan};
use crate::{Backend, Level, PassContext};

/// How far past the map's edge a droplet is followed. Were it dropped at the edge, the edge would stand as a rim.
const ROAM: f32 = 4.0;
/// A dying droplet spreads its load over at least this radius in samples, so that it leaves no spike.
const SETTLE_RADIUS: usize = 3;
/// The most that a droplet carries, in units of the relief. The limit keeps loads within the GPU's integers.
const MAX_LOAD: f32 = 2.0;
/// How many times in a run the masks are computed afresh.
const ROUNDS_WITH_MASKS: u32 = 8;

talweg_core::gpu_struct! {
    #[wgsl("erosion/droplets", Model)]
    /// The settings in the kernels' units: distances in samples, and heights from 0 to 1.
    struct Model {
        inertia: f32,
        capacity: f32,
        erosion: f32,
        deposition: f32,
        gravity: f32,
        retention: f32,
        least_slope: f32,
        deepest_cut: f32,
        life_steps: f32,
        sea_level: f32,
        radius: u32,
        seed: u32,
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Droplet {
    position: Vec2,
    heading: Vec2,
    speed: f32,
    water: f32,
    load: f32,
    last_height: f32,
    age_steps: f32,
}

impl Droplet {
    #[inline]
    fn falling(number: u32, model: &Model, bed: &Bed) -> Self {
        let bits = hash_u32(number.wrapping_add(hash_u32(model.seed)));
        let position = Vec2::new(unit_float(bits), unit_float(hash_u32(bits))) * bed.cells + MARGIN as f32;
        let nearest = |rain: &Vec<f32>| rain[(position.y + 0.5) as usize * bed.stride + (position.x + 0.5) as usize];
        Self { position, speed: 1.0, water: bed.rain.as_ref().map_or(1.0, nearest), ..Self::default() }
    }
}

/// What a run did. Amounts are heights summed over samples, in metres once `erode` returns them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MassBalance {
    pub steps: u64,
    /// All the rock that was cut.
    pub moved: f64,
    /// The sediment that left the map. The heights' sum falls by this much.
    pub carried_off: f64,
}

impl std::ops::AddAssign for MassBalance {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.moved += other.moved;
        self.carried_off += other.carried_off;
    }
}

type Progress<'a> = &'a dyn Fn(u32) -> Result<(), talweg_core::Cancelled>;

talweg_graph::operator!(Droplets => plan);

impl Pass for Droplets {
    const ROUTES_WATER: bool = false;

    fn reach(&self, scene_grid: Dims) -> Reach {
        Reach::OwnGrid(scene_grid)
    }

    fn grids(&self, _: &Domain, scene_grid: Dims) -> Vec<Dims> {
        vec![scene_grid]
    }

    fn erode(
        &self,
        heights: &Grid,
        _: Option<Arc<Level>>,
        context: &mut PassContext,
        backend: Backend,
        job: &Job,
    ) -> Result<Level, BuildError> {
        let (change, balance) = if heights.dims().wraps {
            wrapping::change_of(heights, self, context)?
        } else {
            change_of(heights, self, context, backend)?
        };
        let cell_area = f64::from(context.domain.cell_meters().element_product());
        job.count("droplets", self.count_on(heights.dims()).into());
        job.count("steps", balance.steps as f64);
        job.count("moved", balance.moved * cell_area);
        job.count("carried_off", balance.carried_off * cell_area);
        Ok(Level::of_change(0, context.domain.region(), change))
    }
}

fn change_of(
    heights: &Grid,
    settings: &Droplets,
    context: &mut PassContext,
    backend: Backend,
) -> Result<(Grid, MassBalance), BuildError> {
    let mut change = heights.clone();
    let balance = erode(&mut change, settings, context, backend)?;
    change.merge(heights, |after, before| after - before);
    Ok((change, balance))
}

pub fn erode(
    heights: &mut Grid,
    settings: &Droplets,
    context: &mut PassContext,
    backend: Backend,
) -> Result<MassBalance, BuildError> {
    run(heights, settings, context, |bed, model, droplets, progress| match backend {
        Backend::Cpu => Ok(cpu::rain_on(bed, model, droplets, progress)?),
        Backend::Gpu(kernels) => gpu::rain_on(kernels, bed, model, droplets, progress),
    })
}

/// The plain loop that the kernels are tested and timed against.
pub fn erode_one_at_a_time(
    heights: &mut Grid,
    settings: &Droplets,
    context: &mut PassContext,
) -> Result<MassBalance, BuildError> {
    run(heights, settings, context, |bed, model, droplets, _| Ok(reference::rain_on(bed, model, droplets)))
}

fn run(
    heights: &mut Grid,
    settings: &Droplets,
    context: &mut PassContext,
    kernel: impl Fn(&mut Bed, &Model, Range<u32>, Progress) -> Result<MassBalance, BuildError>,
) -> Result<MassBalance, BuildError> {
    let range_meters = context.edits.as_ref().map_or_else(|| heights.range(), |edits| edits.range_meters);
    let Some(mut bed) = Bed::new(heights, range_meters) else { return Ok(MassBalance::default()) };
    let model = Model {
        inertia: settings.inertia,
        capacity: settings.capacity,
        erosion: settings.erosion,
        deposition: settings.deposition,
        gravity: settings.gravity,
        retention: 1.0 - settings.evaporation,
        least_slope: settings.least_slope,
        deepest_cut: settings.deepest_cut,
        life_steps: settings.life_steps as f32,
        sea_level: context.sea_level_meters.map_or(-8.0, |level| bed.normalised(level).clamp(-8.0, 8.0)),
        radius: settings.radius_samples,
        seed: settings.seed,
    };
    let rounds = if context.mask_source.is_some() { ROUNDS_WITH_MASKS } else { 1 };
    let map = if context.edits.is_some() { context.domain.map.dims } else { heights.dims() };
    let count = (u64::from(settings.count_on(map)) * heights.dims().samples() as u64 / map.samples() as u64) as u32;
    let share = |round: u32| (u64::from(count) * u64::from(round) / u64::from(rounds)) as u32;
    let mut balance = MassBalance::default();
    let mut hardness = None;
    let before = (settings.radius_samples == 0).then(|| heights.clone());
    for round in 0..rounds {
        let masks = context.masks(heights)?;
        bed.set_masks(&masks);
        hardness = masks.hardness.filter(|_| before.is_some());
        let progress = |begun: u32| context.report(begun as f32 / count.max(1) as f32);
        let margin_before = bed.margin_sum();
        balance += kernel(&mut bed, &model, share(round)..share(round + 1), &progress)?;
        balance.carried_off += bed.margin_sum() - margin_before;
        bed.apply_to(heights);
    }
    let relief = f64::from(bed.relief_meters);
    let fallen = match before {
        Some(before) => pinnacles::topple(heights, &before, hardness.as_ref(), bed.relief_meters),
        None => 0.0,
    };
    Ok(MassBalance {
        steps: balance.steps,
        moved: balance.moved * relief + fallen,
        carried_off: balance.carried_off * relief,
    })
}
