//! `amplify`: finer land that holds to coarser land.

mod example;

use std::sync::Arc;

use glam::Vec2;
use talweg_compute::DeviceGrid;
use talweg_core::{Diagnostic, hash_u32, limits};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Domain, Grid, Interpolation, Patch, Region};
use talweg_graph::{ALIGNMENT_SAMPLES, Job, Planner, Reach, Result, operator};
use talweg_scene::components::{Heightmap, Terrain};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, component};

use crate::drainage::NO_SEA_METERS;
use crate::hillslopes::{Guide, Shaping, coarsened, footprint_means, foresee_holding, hold, with_margin};
use crate::operator::{HALO_SAMPLES, Pass, plan_with_masks_of};
use crate::packed::PackedGrid;
use crate::smooth::blurred;
use crate::{Backend, Level, OnDevice, PassContext, thermal};

component! {
    /// Adds the ridges, gullies and straight slopes that real land has at finer scales, and holds the land that it is given.
    Amplify as "amplify" in Erosion, Erodes, Icon("cloud-rain") {
        /// The land is held at this scale and above, and made anew below it. 0 means the cells of the heightmap before it, or
        /// else a 32nd of the terrain.
        cell_meters as "cell": f32 = 0.0, 0..=10_000_000, "m";
        /// A heightmap of real land, whose detail it takes in place of gullies. One with no size of its own is taken to be 8 times as fine as `cell`.
        example as "example": String = String::new();
        /// How much detail is added.
        strength as "strength": f32 = 1.0, 0..=4;
        /// Multiplies the slope of hillsides, which is taken from the land. An `example` has its own.
        steepness as "steepness": f32 = 1.0, 0.5..=2;
        /// Chooses among equally likely gullies.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: 1 where the land is left as it is.
        hardness as "hardness": MaskName = MaskName::default();
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

/// The coarsest grid's cells along its longer side, for land that has no heightmap to say how coarse it is.
const SKETCH_CELLS: f32 = 32.0;
/// A level that has this share of the cells that are asked for is the last.
const FINE_ENOUGH: f32 = 0.76;
/// Real gullies have a size in metres. Land with finer cells than this is taken for a model of larger land, or it would
/// get no gullies.
const LEAST_CELL_METERS: f32 = 240.0;
/// The least and greatest change, as shares of the land's height above the sea, so that the coast stays where it is.
const SHORE_LIMITS: (f32, f32) = (-0.8, 2.0);

/// The most detail that a survey is given, as a share of its second differences. Real land has about this much that no
/// interpolation foresees, so more would stray further from the truth than adding none.
const MOST_DETAIL_IN_BENDS: f32 = 0.135;

operator!(Amplify => plan);

#[derive(Hash)]
struct Amplification {
    settings: Amplify,
    coarsest: Dims,
    /// Whether each sample of the coarsest grid is a measurement: the mean of the land around it.
    is_survey: bool,
}

fn plan(planner: &mut Planner, entity: Entity, settings: Amplify) -> Result<(), Diagnostic> {
    let scene = planner.scene();
    let size_meters = scene.single::<Terrain>().unwrap_or_default().size_meters;
    let below = scene.each::<Heightmap>().filter(|&(other, _)| scene.index_of(other) < scene.index_of(entity));
    // A heightmap that cannot be read is reported by its own step.
    let placed = below.filter_map(|(other, heightmap)| planner.loader.heightmap(other, heightmap).ok()?);
    let covering =
        placed.filter(|placed| placed.settings.size_meters.element_product() > size_meters.element_product() / 4.0);
    let surveyed = covering.map(|placed| placed.settings.size_meters / placed.dem.dims().cells()).next();

    let given = (settings.cell_meters > 0.0).then(|| Vec2::splat(settings.cell_meters));
    let example = example::load(planner, entity, &settings)?;
    let of_sketch = example
        .as_ref()
        .and_then(example::coarsest_cell_meters)
        .unwrap_or(f32::MAX)
        .min(size_meters.max_element() / SKETCH_CELLS);
    let cell_meters = given.or(surveyed).unwrap_or(Vec2::splat(of_sketch));
    let is_survey = surveyed.is_some_and(|surveyed_meters| (surveyed_meters / cell_meters).max_element() > 0.7);
    let samples =
        (size_meters / cell_meters).round().clamp(Vec2::ONE, Vec2::splat(limits::WORLD_SAMPLES_A_SIDE as f32 - 1.0))
            + 1.0;
    let coarsest = Dims::new(samples.x as usize, samples.y as usize);
    match example {
        Some(example) => example::plan(planner, entity, settings, example, coarsest),
        None => plan_with_masks_of::<Amplify, _>(planner, entity, Amplification { settings, coarsest, is_survey }),
    }
}

impl Amplification {
    fn shaping(&self, index: usize, domain: &Domain) -> Shaping {
        // The last figure of each list holds for all finer levels.
        let by_level = |figures: &[f32]| figures[(index - 1).min(figures.len() - 1)];
        let cell_meters = domain.cell_meters().min_element().max(LEAST_CELL_METERS / (1 << index) as f32);
        Shaping {
            rounds: by_level(&[4.0, 4.0, 4.0, 3.0, 2.0]) as u32,
            vigour: self.settings.strength
                * by_level(&[2.18, 1.43, 0.94, 0.7, 0.6])
                * (cell_meters / 60.0).exact_powf(0.13),
            steepness: self.settings.steepness,
            gullied_slope_share: 1.0,
            hillslope_samples: (7.0 * (67.0 / cell_meters).exact_powf(1.43)).min(40.0),
            noise_cells: by_level(&[0.166, 0.2, 0.243]),
            creep: self.settings.strength.min(1.0) * by_level(&[0.162, 0.236, 0.344]),
            filling: 1.4,
            rounding: 0.6,
            seed: hash_u32(hash_u32(self.settings.seed) ^ index as u32),
        }
    }

    /// The heights that level `index` must come to when it is coarsened. `coarsen` takes `heights` or `base`, and a
    /// stride.
    fn held<G>(
        &self,
        heights: &G,
        base: &G,
        index: usize,
        guide: &Guide,
        domain: &Domain,
        coarsen: impl Fn(&G, usize) -> Patch,
    ) -> Patch {
        match 1 << index {
            _ if is_too_fine_to_hold(index, domain) => coarsen(heights, ALIGNMENT_SAMPLES),
            _ if self.is_survey && domain.rebuild.is_none() => guide.heights_under(domain.region()),
            stride => coarsen(base, stride),
        }
    }
}

/// Whether a tile covers too few of the guide's cells to be held to them. It is then held to the coarser levels, which have been.
fn is_too_fine_to_hold(index: usize, domain: &Domain) -> bool {
    1 << index > ALIGNMENT_SAMPLES && !domain.is_whole()
}

/// Land that is already as fine as what is asked for gets no grids.
fn doubled_grids(coarsest: Dims, settings: &Amplify, asked: &Domain) -> Vec<Dims> {
    let most_a_side =
        (limits::SAMPLES_A_SIDE as usize).max(if asked.is_whole() { 0 } else { 2 * asked.map.dims.longer_side() });
    let asked = asked.map.dims;
    let halved = |dims: &Dims| {
        let finer = Dims::new(2 * dims.columns - 1, 2 * dims.rows - 1);
        let fits = finer.longer_side() <= most_a_side && finer.samples() <= 16 * asked.samples();
        (fits && (dims.cells() / asked.cells()).max_element() < FINE_ENOUGH).then_some(finer)
    };
    if halved(&coarsest).is_some() && settings.strength > 0.0 {
        std::iter::successors(Some(coarsest), halved).collect()
    } else {
        Vec::new()
    }
}

/// The change from `base` to `heights`, held back near the coast.
fn change_keeping_shore(mut heights: Grid, base: &Grid, context: &PassContext) -> Grid {
    let sea_level_meters = context.sea_level_meters.unwrap_or(NO_SEA_METERS);
    heights.merge(base, |height, base| {
        let above_sea = (base - sea_level_meters).max(0.0);
        (height - base).clamp(SHORE_LIMITS.0 * above_sea, SHORE_LIMITS.1 * above_sea)
    });
    heights
}

/// Scales down the detail of `heights` wherever it is more than the survey's own bending suggests.
fn limit_detail(heights: &mut Grid, base: &Grid, held: &Patch, region: Region) {
    let mut plain = base.clone();
    for _ in 0..3 {
        hold(&mut plain, region, held, None);
    }
    heights.merge(&plain, |height, plain| height - plain);
    let survey = held.grid.read_back();
    let bends = Grid::from_fn(survey.dims(), |x, y| survey.gradient_and_curvature(x, y, Vec2::ONE).1.exact_powi(2));
    let mut shares = blurred(footprint_means(&heights.map(|detail| detail * detail), survey.dims()), 2);
    shares
        .merge(&blurred(bends, 2), |found, bends| (MOST_DETAIL_IN_BENDS * (bends / found.max(1e-20)).sqrt()).min(1.0));
    heights.merge(&shares.resample_between(held.region, region, Interpolation::Smooth), |detail, share| detail * share);
    heights.merge(&plain, |detail, plain| plain + detail);
    hold(heights, region, held, None);
}

/// A level with an empty deposit, since a ridge that amplification adds is rock and not sediment.
fn level_of(index: usize, change: Patch, guide: Arc<Guide>) -> Level {
    Level { deposit: Some(zero_patch()), guide: Some(guide), ..Level::of_change(index, change.region, change.grid) }
}

fn zero_patch() -> Patch {
    Patch::whole(Grid::zeros(Dims::square(2)))
}

impl Pass for Amplification {
    const ROUTES_WATER: bool = true;

    /// Twice the usual halo, since the pass's finest grid may be a little coarser than the one that is asked for.
    fn reach(&self, _: Dims) -> Reach {
        Reach::Samples(2 * HALO_SAMPLES)
    }

    fn grids(&self, asked: &Domain, _: Dims) -> Vec<Dims> {
        doubled_grids(self.coarsest, &self.settings, asked)
    }

    fn spares_hard_ground(&self) -> bool {
        true
    }

    fn erode(
        &self,
        base: &Grid,
        coarser: Option<Arc<Level>>,
        context: &mut PassContext,
        _: Backend,
        _: &Job,
    ) -> Result<Level> {
        let domain = context.domain;
        let Some(coarser @ Level { guide: Some(guide), .. }) = coarser.as_deref() else {
            let guide = Guide::new(Patch::new(domain.region(), base.clone()), domain.cell_meters(), self.is_survey);
            return Ok(level_of(0, zero_patch(), Arc::new(guide)));
        };
        let index = coarser.index + 1;
        let mut heights = coarser.change_on(domain.region());
        heights.merge(base, |change, base| base + change);
        let mut shortfall = None;
        // The whole map's `hold` goes on making up what coarser levels left short, which a window is too small to measure.
        if let Some(earlier) =
            coarser.shortfall.as_ref().filter(|_| is_too_fine_to_hold(index, &domain) && domain.rebuild.is_none())
        {
            let [added, left] = foresee_holding(earlier, self.shaping(index, &domain).rounds);
            heights.merge(&added.resampled(domain.region(), Interpolation::Smooth), |height, added| height + added);
            shortfall = Some(left);
        }
        let held =
            self.held(&heights, base, index, guide, &domain, |grid, stride| coarsened(grid, domain.region(), stride));
        let mobility = with_margin(thermal::mobility(context.masks(&heights)?));
        self.shaping(index, &domain).run(
            &mut heights,
            guide,
            &held,
            mobility.as_ref().map(PackedGrid::of).as_ref(),
            context,
        )?;

        if self.is_survey && 1 << index <= ALIGNMENT_SAMPLES {
            limit_detail(&mut heights, base, &held, domain.region());
        }
        if 1 << index >= ALIGNMENT_SAMPLES && !is_too_fine_to_hold(index, &domain) {
            let mut lacking = footprint_means(&heights, held.grid.dims());
            lacking.merge(held.grid.read_back(), |found, held| held - found);
            shortfall = Some(Patch::new(held.region, lacking));
        }
        let change = change_keeping_shore(heights, base, context);
        Ok(Level { shortfall, ..level_of(index, Patch::new(domain.region(), change), Arc::clone(guide)) })
    }

    /// The coarsest level only measures the land that it is given, and `limit_detail` has no GPU version.
    fn runs_on_device(&self, coarser: Option<&Level>) -> bool {
        coarser.is_some_and(|coarser| !self.is_survey || 2 << coarser.index > ALIGNMENT_SAMPLES)
    }

    fn erode_on(
        &self,
        device: &OnDevice,
        base: &DeviceGrid,
        coarser: Option<&Level>,
        context: &mut PassContext,
    ) -> Result<Level> {
        let Some(coarser @ Level { guide: Some(guide), .. }) = coarser else {
            panic!("the coarsest level has made the guide");
        };
        let index = coarser.index + 1;
        let heights = device.sum(base, &coarser.change_on_device(device, device.region()));
        let held =
            self.held(&heights, base, index, guide, &device.domain, |grid, stride| device.coarsened(grid, stride));
        let mobility = context.masks_on(device, &heights)?.mobility(device).map(|mobility| device.shrunk(&mobility));
        let heights =
            self.shaping(index, &device.domain).run_on(device, &heights, guide, &held, mobility.as_ref(), context)?;
        let kernels = device
            .launch(&device.kernels.passes)
            .with("sea_level_meters", &context.sea_level_meters.unwrap_or(NO_SEA_METERS));
        let change = kernels.make("keep_shore", &[("heights", &heights), ("base", base)]);
        Ok(level_of(index, Patch::new(device.region(), change), Arc::clone(guide)))
    }
}
