//! The thermal step on the CPU. `erosion/thermal.wgsl` is its twin.
//!
//! What crosses the face between two samples is their height difference, times the share of the slope there that is
//! over the talus slope. That slope is the whole gradient, not just its part along the grid, so piles come out round.
//! Both samples compute the same flux, so nothing is made or lost.

use rayon::prelude::*;
use talweg_core::{CancelFlag, Cancelled};
use talweg_fields::Grid;

use super::Step;

/// Rows for one task. Each task computes one row of faces that its neighbour also does.
const BAND_ROWS: usize = 32;

pub fn relax(
    heights: &mut Grid,
    mobility: Option<&Grid>,
    step: &Step,
    count: usize,
    cancel: &CancelFlag,
) -> Result<(), Cancelled> {
    let level = fearless_simd::Level::new();
    let columns = heights.dims().columns;
    let mut after = Grid::zeros(heights.dims());
    for _ in 0..count {
        cancel.check()?;
        after.values_mut().par_chunks_mut(BAND_ROWS * columns).enumerate().for_each(|(band, after)| {
            fearless_simd::dispatch!(level, _simd => relax_band(heights, mobility, step, band * BAND_ROWS, after));
        });
        std::mem::swap(heights, &mut after);
    }
    Ok(())
}

#[inline(always)]
fn flux(rise: f32, sideways: f32, [along, across]: [f32; 2], talus_slope: f32) -> f32 {
    let (x, y) = (rise * along, 0.25 * sideways * across);
    rise * (1.0 - talus_slope / (x * x + y * y).sqrt().max(1e-20)).max(0.0)
}

/// Scales each flux by the mobility of the higher of its two samples.
#[inline(always)]
fn hinder(fluxes: &mut [f32], near: &[f32], far: &[f32]) {
    for ((flux, near), far) in fluxes.iter_mut().zip(near).zip(far) {
        *flux *= if *flux > 0.0 { *far } else { *near };
    }
}

/// The difference between each sample's neighbours to the east and to the west.
#[inline(always)]
fn differences(row: &[f32], into: &mut [f32]) {
    let last = row.len() - 1;
    into[1..].iter_mut().zip(row).zip(&row[2..]).for_each(|((difference, west), east)| *difference = east - west);
    (into[0], into[last]) = (row[1] - row[0], row[last] - row[last - 1]);
}

#[inline(always)]
fn relax_band(before: &Grid, mobility: Option<&Grid>, step: &Step, first_row: usize, after: &mut [f32]) {
    let (columns, last_row) = (before.dims().columns, before.dims().rows - 1);
    let [per_cell_x, per_cell_z] = step.per_cell;
    let [mut from_north, mut from_south, mut sideways, mut sideways_south] = [(); 4].map(|()| vec![0.0; columns]);
    let mut from_east = vec![0.0; columns + 1];
    differences(before.row(first_row.saturating_sub(1)), &mut sideways);

    for row in first_row.saturating_sub(1)..first_row + after.len() / columns {
        let south_row = (row + 1).min(last_row);
        let (north, here, south) = (before.row(row.saturating_sub(1)), before.row(row), before.row(south_row));
        differences(south, &mut sideways_south);
        for (x, inflow) in from_south[..columns].iter_mut().enumerate() {
            let tilt = sideways[..columns][x] + sideways_south[..columns][x];
            *inflow = flux(south[x] - here[x], tilt, [per_cell_z, per_cell_x], step.talus_slope);
        }
        if let Some(mobility) = mobility {
            hinder(&mut from_south, mobility.row(row), mobility.row(south_row));
        }
        if row >= first_row {
            let faces = here.windows(2).zip(north.windows(2)).zip(south.windows(2));
            for (inflow, ((here, north), south)) in from_east[1..].iter_mut().zip(faces) {
                let tilt = (south[0] - north[0]) + (south[1] - north[1]);
                *inflow = flux(here[1] - here[0], tilt, step.per_cell, step.talus_slope);
            }
            if let Some(mobility) = mobility {
                hinder(&mut from_east[1..], mobility.row(row), &mobility.row(row)[1..]);
            }
            let inflows = from_east.windows(2).zip(from_south.iter().zip(&from_north));
            let targets = after[(row - first_row) * columns..].iter_mut().zip(here);
            for ((after, height), (east, (south, north))) in targets.zip(inflows) {
                *after = height + ((east[1] - east[0]) * step.rate[0] + (south - north) * step.rate[1]);
            }
        }
        std::mem::swap(&mut from_north, &mut from_south);
        std::mem::swap(&mut sideways, &mut sideways_south);
    }
}
