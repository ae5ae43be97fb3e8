//! What a level starts from.

use glam::{Vec2, vec2};
use rayon::prelude::*;
use talweg_fields::{Domain, Grid, Interpolation, Region};

use super::Schedule;
use crate::noise::noise;
use crate::small_hills::SmallHills;
use crate::{Level, PassContext};

/// The share of the original surface's fine bumps that wear takes away. Sediment buries them all.
const MAX_WORN_AWAY: f32 = 0.8;
/// Bending dies away over this many cells toward the edge, where there is nothing to pull in.
const EDGE_CELLS: f32 = 8.0;
pub const BEND_WIDTHS_CELLS: [f32; 2] = [5.3, 13.1];
/// The blend from smooth interpolation, which rounds off the corners that rivers turn, to cubic, which keeps ridges
/// sharp.
pub const CUBIC_SHARE: f32 = 0.6;

/// The heights that a level starts from, and the bedrock under their sediment. Where `mobility` is 0, the land keeps
/// all its own detail.
pub fn land(
    base: &Grid,
    coarser: &Level,
    context: &PassContext,
    schedule: &Schedule,
    seed: u32,
    mobility: Option<&Grid>,
) -> (Grid, Grid) {
    let domain = &context.domain;
    let Some(edits) = &context.edits else { return worn_and_bent(base, coarser, domain, schedule, seed, mobility) };
    // What an edit has added is neither worn away nor bent, so that it stays where it was put.
    let mut added = edits.change.clone();
    added.merge(&edits.replaced, |change, replaced| change * (1.0 - replaced));
    let mut under = base.clone();
    under.merge(&added, |base, added| base - added);
    let (heights, bedrock) = worn_and_bent(&under, coarser, domain, schedule, seed, mobility);
    let restored = |surface: Grid| {
        Grid::from_fn(base.dims(), |x, y| {
            let inherited = surface.at(x, y) + added.at(x, y);
            // The coarsest level has not seen the edits, so its valleys do not belong on ground that they have replaced.
            let replaced = if coarser.index == 0 { edits.replaced.at(x, y) } else { 0.0 };
            inherited + replaced * (base.at(x, y) - inherited)
        })
    };
    (restored(heights), restored(bedrock))
}

fn worn_and_bent(
    base: &Grid,
    coarser: &Level,
    domain: &Domain,
    schedule: &Schedule,
    seed: u32,
    mobility: Option<&Grid>,
) -> (Grid, Grid) {
    let dims = base.dims();
    let region = domain.region();
    let coarse = coarser.change.region;
    let unit_meters = (schedule.steepness * domain.cell_meters().min_element()).max(1e-20);
    let warp_cells = schedule.warp_cells;
    // `worked` is from 0, where the land is still the designer's, to 1, where it is all erosion's.
    let (mut worked, deposit) = coarser.loss_and_deposit_on(coarse, coarser.lifts.as_ref().map(|lifts| &lifts.total));
    // Detail that the coarser level could not see may be the hills themselves, and not bumps on them.
    let share = SmallHills::work_share(coarser.statistics.small_hills);
    worked.merge(&deposit, |wear, deposit| {
        share * (MAX_WORN_AWAY * (wear / unit_meters).min(1.0)).max((8.0 * deposit / unit_meters).min(1.0))
    });
    let mut worked = worked.resample_between(coarse, region, Interpolation::Linear);
    if let Some(mobility) = mobility {
        worked.merge(mobility, |worked, share| worked * (8.0 * share).min(1.0));
    }

    let mut heights = doubled(&base.resample_between(region, coarse, Interpolation::Linear), coarse, region);
    heights.merge(base, |coarse, fine| coarse - fine);
    heights.merge(&worked, |without_bumps, worked| without_bumps * worked);
    // Only bending needs this later, and it is not done on the largest levels.
    let worked = (warp_cells != [0.0; 2]).then_some(worked);
    heights.merge(&doubled(coarser.change.grid.read_back(), coarse, region), |without_bumps, change| {
        without_bumps + change
    });
    heights.merge(base, |change, base| base + change);
    let mut sediment = deposit.resample_between(coarse, region, Interpolation::Smooth);

    // Bending hides the straight runs and corners that the coarser grid left in valleys and ridges.
    if let Some(worked) = worked {
        let [east, south] = [1, 2].map(|axis| noise(region, BEND_WIDTHS_CELLS, warp_cells, seed.wrapping_add(axis)));
        let source = |x: usize, y: usize| {
            let at = vec2(x as f32, y as f32);
            let room = if dims.wraps { Vec2::ONE } else { (at.min(dims.cells() - at) / EDGE_CELLS).min(Vec2::ONE) };
            (at + vec2(east.at(x, y), south.at(x, y)) * worked.at(x, y) * room) / dims.cells()
        };
        let straight_heights = heights.clone();
        let straight_sediment = sediment.clone();
        heights.par_rows_mut().zip(sediment.par_rows_mut()).for_each(|((y, heights), (_, sediment))| {
            for x in (0..dims.columns).filter(|&x| worked.at(x, y) > 0.0) {
                let uv = source(x, y);
                heights[x] = straight_heights.sample(uv);
                sediment[x] = straight_sediment.sample(uv);
            }
        });
    }
    sediment.merge(&heights, |depth, height| height - depth.max(0.0));
    (heights, sediment)
}

fn doubled(coarse: &Grid, from: Region, to: Region) -> Grid {
    let mut fine = coarse.resample_between(from, to, Interpolation::Smooth);
    fine.merge(&coarse.resample_between(from, to, Interpolation::Cubic), |smooth, cubic| {
        smooth + CUBIC_SHARE * (cubic - smooth)
    });
    fine
}
