//! What a level starts from.

use talweg_core::{Grid, Lattice};

use super::tune;
use crate::Level;

/// The heights, and the bedrock under their sediment.
pub fn land(base: &Grid, coarser: Option<&Level>, lattice: Lattice) -> (Grid, Grid) {
    let Some(coarser) = coarser else { return (base.clone(), base.clone()) };
    let (dims, coarse_dims) = (base.dims(), coarser.change.dims());
    let cell_meters = lattice.cell_meters().min_element();
    // A curve that passed through the coarse samples would keep the corners that rivers turn on that grid.
    let mut change = coarser.change.resample_smooth(dims);
    let sharp = tune("SHARP", coarser.index, &[0.0]);
    change.merge(&coarser.change.resample_cubic(dims), |smooth, cubic| smooth + sharp * (cubic - smooth));

    // Bumps of the original surface that are new at this level have gone, where that surface has.
    let mut heights = base.resample_linear(coarse_dims).resample_smooth(dims);
    let (wear, deposit) = coarser.wear_and_deposit_on(coarse_dims);
    let mut erased = wear;
    let most = tune("ERASE", coarser.index, &[0.7]);
    erased.merge(&deposit, |wear, deposit| {
        (most * (wear / cell_meters).min(1.0)).max((8.0 * deposit / cell_meters).min(1.0))
    });
    heights.merge(base, |smooth, base| smooth - base);
    heights.merge(&erased.resample_linear(dims), |bump, erased| bump * erased);
    heights.merge(&change, |a, b| a + b);
    heights.merge(base, |change, base| base + change);
    let mut bedrock = deposit.resample_smooth(dims);
    bedrock.merge(&heights, |deposit, height| height - deposit.max(0.0));
    (heights, bedrock)
}

/// How far the land falls within one cell of each sample. Unlike a gradient, this does not vanish on a crest.
pub fn drops(heights: &Grid, lattice: Lattice) -> Grid {
    let (dims, weights) = (heights.dims(), lattice.cell_meters().min_element() / lattice.cell_meters());
    Grid::from_fn(dims, |x, y| {
        let across = heights.at(x.saturating_sub(1), y).min(heights.at((x + 1).min(dims.columns - 1), y));
        let down = heights.at(x, y.saturating_sub(1)).min(heights.at(x, (y + 1).min(dims.rows - 1)));
        ((heights.at(x, y) - glam::vec2(across, down)).max(glam::Vec2::ZERO) * weights).length()
    })
}
