//! The thermal step on the CPU. `erosion/thermal.wgsl` is the GPU version.
//!
//! What crosses the face between two samples is their height difference, times the share of the slope there that is
//! over the talus slope. That slope is the whole gradient, not just its part along the grid, so piles come out round.
//! Both samples compute the same flux, so nothing is made or lost.

use glam::Vec2;
use talweg_core::{CancelFlag, Cancelled};
use talweg_fields::{Grid, OldRows, vectorised};

use super::Step;

/// A grid that wraps is given a margin this wide, of which each step spoils one sample.
const STEPS_A_MARGIN: usize = 8;

pub fn relax(
    heights: &mut Grid,
    mobility: Option<&Grid>,
    step: &Step,
    count: usize,
    cancel: &CancelFlag,
) -> Result<(), Cancelled> {
    if heights.dims().wraps {
        let margin = Vec2::splat(count.min(STEPS_A_MARGIN) as f32);
        let mobility = mobility.map(|mobility| mobility.unrolled(margin));
        for first in (0..count).step_by(STEPS_A_MARGIN) {
            let mut unrolled = heights.unrolled(margin);
            relax(&mut unrolled, mobility.as_ref(), step, STEPS_A_MARGIN.min(count - first), cancel)?;
            *heights = unrolled.rolled_up(heights.dims(), 0);
        }
        return Ok(());
    }
    for _ in 0..count {
        cancel.check()?;
        heights.change_in_bands(|old, after| vectorised!(relax_band(old, mobility, step, after)));
    }
    Ok(())
}

#[inline(always)]
fn flux(rise: f32, sideways: f32, [along, across]: [f32; 2], talus_slope: f32) -> f32 {
    let x = rise * along;
    let y = 0.25 * sideways * across;
    rise * (1.0 - talus_slope / (x * x + y * y).sqrt().max(1e-20)).max(0.0)
}

/// Scales each flux by the mobility of the higher of its two samples.
#[inline(always)]
fn scale_by_mobility(fluxes: &mut [f32], near: &[f32], far: &[f32]) {
    for ((flux, near), far) in fluxes.iter_mut().zip(near).zip(far) {
        *flux *= if *flux > 0.0 { *far } else { *near };
    }
}

/// The difference between each sample's neighbours to the east and to the west.
#[inline(always)]
fn differences(row: &[f32], into: &mut [f32]) {
    let last = row.len() - 1;
    for ((difference, west), east) in into[1..].iter_mut().zip(row).zip(&row[2..]) {
        *difference = east - west;
    }
    into[0] = row[1] - row[0];
    into[last] = row[last] - row[last - 1];
}

#[inline(always)]
fn relax_band(before: &OldRows, mobility: Option<&Grid>, step: &Step, after: &mut [f32]) {
    let [above, first, _] = before.around(before.first_row);
    let columns = first.len();
    let last_row = mobility.map_or(0, |mobility| mobility.dims().rows - 1);
    let [mut from_north, mut from_south, mut sideways, mut sideways_south] = [(); 4].map(|()| vec![0.0; columns]);
    let mut from_east = vec![0.0; columns + 1];
    let mobilities = |rows: [usize; 2]| mobility.map(|mobility| rows.map(|row| mobility.row(row)));
    differences(above, &mut sideways_south);
    differences(first, &mut sideways);
    let rows = [before.first_row.saturating_sub(1), before.first_row];
    fluxes_northward([above, first], [&sideways_south, &sideways], mobilities(rows), step, &mut from_north);

    for (row, after) in (before.first_row..).zip(after.chunks_mut(columns)) {
        let [north, here, south] = before.around(row);
        differences(south, &mut sideways_south);
        fluxes_northward(
            [here, south],
            [&sideways, &sideways_south],
            mobilities([row, last_row.min(row + 1)]),
            step,
            &mut from_south,
        );
        let faces = here.windows(2).zip(north.windows(2)).zip(south.windows(2));
        for (inflow, ((here, north), south)) in from_east[1..].iter_mut().zip(faces) {
            let tilt = (south[0] - north[0]) + (south[1] - north[1]);
            *inflow = flux(here[1] - here[0], tilt, step.per_cell, step.talus_slope);
        }
        if let Some(mobility) = mobility {
            scale_by_mobility(&mut from_east[1..], mobility.row(row), &mobility.row(row)[1..]);
        }
        let inflows = from_east.windows(2).zip(from_south.iter().zip(&from_north));
        for (height, (east, (south, north))) in after.iter_mut().zip(inflows) {
            *height += (east[1] - east[0]) * step.rate[0] + (south - north) * step.rate[1];
        }
        std::mem::swap(&mut from_north, &mut from_south);
        std::mem::swap(&mut sideways, &mut sideways_south);
    }
}

/// The fluxes across the faces between two rows. Each pair has the northern row first.
#[inline(always)]
fn fluxes_northward(
    heights: [&[f32]; 2],
    sideways: [&[f32]; 2],
    mobility: Option<[&[f32]; 2]>,
    step: &Step,
    fluxes: &mut [f32],
) {
    let len = fluxes.len();
    let [per_cell_x, per_cell_z] = step.per_cell;
    for (x, inflow) in fluxes.iter_mut().enumerate() {
        let rise = heights[1][..len][x] - heights[0][..len][x];
        let tilt = sideways[0][..len][x] + sideways[1][..len][x];
        *inflow = flux(rise, tilt, [per_cell_z, per_cell_x], step.talus_slope);
    }
    if let Some([near, far]) = mobility {
        scale_by_mobility(fluxes, near, far);
    }
}
