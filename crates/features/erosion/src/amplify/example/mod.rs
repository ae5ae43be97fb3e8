//! `amplify` by example: each place takes the detail of the place in a finer survey that is most like it when coarsened
//! (compare Guérin and others, 2016).
//!
//! A stage makes the land up to 8 times as fine. Further stages start from its result.

mod grain;
mod index;
mod library;

use std::sync::{Arc, OnceLock};

use glam::Vec2;
use talweg_core::{CancelFlag, Diagnostic, Keyed};
use talweg_fields::{Dims, Domain, Grid, Interpolation, Lattice, Patch};
use talweg_formats::PlacedHeightmap;
use talweg_graph::{BuildError, Job, Planner, Reach, Result};
use talweg_scene::Entity;
use talweg_scene::components::{Heightmap, Terrain};
use talweg_scene::schema::Described;

use super::{Amplify, change_keeping_shore, doubled_grids, zero_patch};
use crate::operator::{HALO_SAMPLES, Pass, plan_with_masks_of};
use crate::{Backend, Level, PassContext};
use library::{Library, STAGE_RATIO};

const STAGE_LEVELS: usize = STAGE_RATIO.ilog2() as usize;
/// Stages from this one on share a library.
const LAST_LIBRARY: usize = 4;
/// An example must span this many of the land's cells each way. No more than the greater number are used.
const EXAMPLE_CELLS: (f32, f32) = (12.0, 128.0);
/// The most of the land's cells that are used in all.
const MOST_EXAMPLE_AREA: f32 = 96.0 * 96.0;
/// A hollow of more cells than this is the land's own, and is not drained.
const LAKE_CELLS: usize = 12;

pub fn load(planner: &mut Planner, entity: Entity, settings: &Amplify) -> Result<Option<PlacedHeightmap>, Diagnostic> {
    let heightmap = Heightmap { file: settings.example.clone(), ..Heightmap::default() };
    planner.loader.heightmap_in(entity, Amplify::KIND, "example", heightmap)
}

/// The widest cells that an example serves well, if it states its size.
pub fn coarsest_cell_meters(example: &PlacedHeightmap) -> Option<f32> {
    Some(example.dem.size_meters()?.min_element() / (2.0 * EXAMPLE_CELLS.0))
}

pub fn plan(
    planner: &mut Planner,
    entity: Entity,
    settings: Amplify,
    mut example: PlacedHeightmap,
    coarsest: Dims,
) -> Result<(), Diagnostic> {
    let scene = planner.scene();
    let cell_meters = scene.single::<Terrain>().unwrap_or_default().size_meters / coarsest.cells();
    let unstated_meters = example.dem.dims().cells() * cell_meters.max_element() / STAGE_RATIO as f32;
    example.settings.size_meters = example.dem.size_meters().unwrap_or(unstated_meters);
    let libraries = planner.loader.memo.compute((example, talweg_core::Bits(cell_meters)), |(example, cell_meters)| {
        Libraries::checked(example, cell_meters.0).map(Arc::new)
    });
    let slot = scene.slot_of(entity, Amplify::KIND, "example");
    let refusal = |cause| planner.loader.inputs.error(entity, &slot, format!("`{}` {cause}", settings.example));
    let libraries = libraries.transpose().map_err(refusal)?;
    plan_with_masks_of::<Amplify, _>(planner, entity, ByExample { settings, coarsest, libraries })
}

/// An example, and its library for each stage, which is made when it is first needed.
struct Libraries {
    example: PlacedHeightmap,
    cell_meters: Vec2,
    by_stage: [OnceLock<Library>; LAST_LIBRARY + 1],
}

impl Libraries {
    fn checked(example: PlacedHeightmap, cell_meters: Vec2) -> Result<Self, String> {
        let libraries = Self { example, cell_meters, by_stage: Default::default() };
        let size_meters = libraries.example.settings.size_meters;
        let own_meters = libraries.own_cell_meters();
        let land_meters = cell_meters.max_element();
        if own_meters > 0.51 * land_meters {
            return Err(format!(
                "is too coarse to be an example: its cells are {own_meters:.2} m, and they must be at most half of the land's {land_meters:.2} m"
            ));
        }
        let needed = EXAMPLE_CELLS.0 * cell_meters;
        if size_meters.cmplt(0.999 * needed).any() {
            return Err(format!(
                "is too small to be an example: it is {:.0} by {:.0} m, and must be {:.0} by {:.0} m, which is {} of the land's cells",
                size_meters.x, size_meters.y, needed.x, needed.y, EXAMPLE_CELLS.0
            ));
        }
        let heights =
            libraries.resampled(cell_meters / 2.0, &CancelFlag::default()).map_err(|cause| cause.to_string())?;
        let bends = Grid::from_fn(heights.dims(), |x, y| heights.gradient_and_curvature(x, y, Vec2::ONE).1.abs());
        let (lowest, highest) = heights.range();
        if bends.mean() <= 4.0 * f64::from(f32::EPSILON * lowest.abs().max(highest.abs())) {
            return Err("is flat, and so has no detail to give as an example".to_owned());
        }
        Ok(libraries)
    }

    fn own_cell_meters(&self) -> f32 {
        (self.example.settings.size_meters / self.example.dem.dims().cells()).max_element()
    }

    /// The middle of the example, as a survey with cells of this size would measure it.
    fn resampled(&self, cell_meters: Vec2, cancel: &CancelFlag) -> Result<Grid> {
        let ratio = STAGE_RATIO as f32;
        let spanned =
            (self.example.settings.size_meters / cell_meters + 1e-3).floor().min(Vec2::splat(EXAMPLE_CELLS.1 * ratio));
        let shrink = (MOST_EXAMPLE_AREA * ratio * ratio / spanned.element_product()).sqrt().min(1.0);
        let cells = (spanned * shrink).floor();
        let fineness = (cell_meters.min_element() / self.own_cell_meters()).round().clamp(1.0, 4.0);
        let dims_of = |cells: Vec2| Dims::new(cells.x as usize + 1, cells.y as usize + 1);
        let lattice = Lattice { dims: dims_of(cells * fineness), size_meters: cells * cell_meters };
        // Where the cells are the example's own, so are the samples.
        let spare = self.example.settings.size_meters - lattice.size_meters;
        let middle = (spare / 2.0 / cell_meters).floor() * cell_meters - spare / 2.0;
        let inner = Lattice { size_meters: lattice.size_meters * (1.0 - 2e-6), ..lattice };
        let heights =
            self.example.sampled::<BuildError>(&Domain::whole(inner, middle), Interpolation::Cubic, cancel)?;
        let heights = heights.mapped(|height| if height.is_nan() { 0.0 } else { height });
        Ok(if fineness > 1.0 { crate::hillslopes::footprint_means(&heights, dims_of(cells)) } else { heights })
    }

    fn of_stage(&self, stage: usize, cancel: &CancelFlag) -> Result<&Library> {
        let stage = stage.min(LAST_LIBRARY);
        // `get_or_init` would wait for itself if the pool gave this thread another part to build meanwhile.
        if let Some(library) = self.by_stage[stage].get() {
            return Ok(library);
        }
        let wanted = self.cell_meters / STAGE_RATIO.pow(stage as u32 + 1) as f32;
        // Past the example's own cells, its finest detail serves at every smaller scale.
        let coarsening = if stage == 0 { 1.0 } else { (self.own_cell_meters() / wanted.max_element()).max(1.0) };
        let widest = self.example.settings.size_meters / (EXAMPLE_CELLS.0 * STAGE_RATIO as f32);
        let cell_meters = wanted * coarsening.min((widest / wanted).min_element().max(1.0));
        let library = Library::new(&self.resampled(cell_meters, cancel)?, cell_meters, cancel)?;
        Ok(self.by_stage[stage].get_or_init(|| library))
    }
}

#[derive(Hash)]
struct ByExample {
    settings: Amplify,
    coarsest: Dims,
    libraries: Keyed<Arc<Libraries>>,
}

impl Pass for ByExample {
    const ROUTES_WATER: bool = true;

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
        job: &Job,
    ) -> Result<Level> {
        let region = context.domain.region();
        let level_of = |index, change: Patch, held_change| Level {
            deposit: Some(zero_patch()),
            held_change,
            ..Level::of_change(index, change.region, change.grid)
        };
        let Some(coarser) = coarser else { return Ok(level_of(0, zero_patch(), None)) };
        let stage = coarser.index / STAGE_LEVELS;
        let ratio = 2 << (coarser.index % STAGE_LEVELS);
        let held_change = coarser.held_change.as_ref().filter(|_| ratio > 2).unwrap_or(&coarser.change);
        let coarse_dims = Dims::new((region.map.columns - 1) / ratio + 1, (region.map.rows - 1) / ratio + 1);
        let coarse = region.covered_on(coarse_dims);

        let mut survey = base.resample_linear(coarse.dims());
        let mut heights = survey.resample_cubic(base.dims());
        survey.merge(&held_change.resampled(coarse, Interpolation::Linear), |base, change| base + change);
        let library = self.libraries.of_stage(stage, job.cancel)?;
        let order = library::Order {
            window: coarse.window,
            cell_meters: context.domain.cell_meters().max_element() * ratio as f32,
            ratio,
            strength: self.settings.strength,
            seed: self.settings.seed,
        };
        // What the land has between its coarse samples stays.
        heights.merge(base, |interpolated, base| base - interpolated);
        heights.merge(&library.amplified(&survey, &order, job.cancel)?, |own, made| own + made);
        if library.drains {
            let mut drainage = context.drainage();
            drainage.route(&heights, context.sea_level_meters, None, self.settings.seed);
            drainage.drain_hollows(&mut heights, LAKE_CELLS * ratio * ratio);
        }
        let change = Patch::new(region, change_keeping_shore(heights, base, context));
        Ok(level_of(coarser.index + 1, change, Some(held_change.clone())))
    }
}
