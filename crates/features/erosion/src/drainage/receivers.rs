//! Choosing the neighbour that each sample drains to.
//!
//! Always taking the steepest of eight draws channels along the grid. A lower neighbour is drawn at random instead,
//! the steeper the likelier, so that a path follows the true slope on average.

use rayon::prelude::*;
use talweg_core::{hash_u32, unit_float};
use talweg_fields::{Grid, Window, vectorised};

use super::{Drainage, OUTLET, PIT, STEPS};

pub(super) fn choose(drainage: &mut Drainage, heights: &Grid, sea_level_meters: f32, seed: u32) {
    let Window { first_column, first_row, dims } = drainage.domain.window;
    let per_meter = per_meter(drainage);
    let inner_rows = drainage.headings.par_chunks_mut(dims.columns).enumerate().skip(1).take(dims.rows - 2);
    inner_rows.with_min_len(16).for_each(|(row, headings)| {
        let seed = hash_u32(hash_u32(seed) ^ (first_row + row) as u32).wrapping_add(first_column as u32);
        let headings = &mut headings[1..dims.columns - 1];
        vectorised!(choose_in_row(heights, row, &per_meter, sea_level_meters, seed, headings));
    });
}

/// The inverse of the distance to each neighbour.
pub(super) fn per_meter(drainage: &Drainage) -> [f32; 8] {
    let distances = drainage.distances_meters();
    std::array::from_fn(|k| distances[k].recip())
}

/// Fills in the headings of a row, but for its first and last sample.
#[inline(always)]
pub(super) fn choose_in_row(
    heights: &Grid,
    row: usize,
    per_meter: &[f32; 8],
    sea_level_meters: f32,
    seed: u32,
    headings: &mut [u8],
) {
    let len = headings.len();
    let here = &heights.row(row)[1..][..len];
    let mut around = [here; 8];
    for (neighbours, (x, y)) in around.iter_mut().zip(STEPS) {
        *neighbours = &heights.row(row.wrapping_add_signed(y))[1_usize.wrapping_add_signed(x)..][..len];
    }
    for x in 0..len {
        let mut running = [0.0; 8];
        let mut total = 0.0;
        for k in 0..8 {
            let slope = ((here[x] - around[k][..len][x]) * per_meter[k]).clamp(0.0, 1e6);
            total += (slope * slope) * (slope * slope);
            running[k] = total;
        }
        let draw = unit_float(hash_u32(seed.wrapping_add(x as u32))) * total;
        let mut chosen = 0;
        for passed in running {
            chosen += u32::from(passed <= draw);
        }
        // With no way down, the draw passes all eight.
        let heading = if chosen == 8 { u32::from(PIT) } else { chosen };
        headings[x] = if here[x] <= sea_level_meters { u32::from(OUTLET) } else { heading } as u8;
    }
}
