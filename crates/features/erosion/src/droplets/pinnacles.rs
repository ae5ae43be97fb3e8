//! Toppling pinnacles. Droplets of radius 0 part around a sample that stands above its neighbours, and wear the
//! neighbours down while they leave the sample.

use talweg_fields::{Dims, Grid};

/// How much more a sample may come to stand out than it did, as a share of the relief.
const TOLERATED_SHARE: f32 = 0.002;
const SWEEPS: usize = 3;

fn neighbours(index: usize, columns: usize) -> [usize; 8] {
    let north = index - columns;
    let south = index + columns;
    [north - 1, north, north + 1, index - 1, index + 1, south - 1, south, south + 1]
}

/// A sample's height over its second highest neighbour, so that a pair of samples counts and a ridge does not.
fn prominence(heights: &[f32], index: usize, columns: usize) -> f32 {
    let mut highest = f32::MIN;
    let mut second_highest = f32::MIN;
    for near in neighbours(index, columns) {
        second_highest = second_highest.max(highest.min(heights[near]));
        highest = highest.max(heights[near]);
    }
    heights[index] - second_highest
}

/// Drops each new pinnacle's top around its foot, and returns the sum of the heights that fell.
pub fn topple(heights: &mut Grid, before: &Grid, hardness: Option<&Grid>, relief_meters: f32) -> f64 {
    // When a pinnacle falls, a neighbour that leant on it may be left standing alone.
    (0..SWEEPS).map(|_| sweep(heights, before, hardness, relief_meters)).sum()
}

fn sweep(heights: &mut Grid, before: &Grid, hardness: Option<&Grid>, relief_meters: f32) -> f64 {
    let Dims { columns, rows, .. } = heights.dims();
    let heights = heights.values_mut();
    let tolerated_meters = TOLERATED_SHARE * relief_meters;
    let mut fallen = 0.0;
    for index in (1..rows - 1).flat_map(|row| row * columns + 1..(row + 1) * columns - 1) {
        // Nearly every sample is ruled out by its four nearest neighbours.
        let is_level_with = |near: usize| usize::from(heights[index] - heights[near] <= tolerated_meters);
        if [index - columns, index - 1, index + 1, index + columns].map(is_level_with).iter().sum::<usize>() > 1 {
            continue;
        }
        let excess = prominence(heights, index, columns)
            - prominence(before.values(), index, columns).max(0.0)
            - tolerated_meters;
        let fall = excess.max(0.0) * 8.0 / 9.0 * hardness.map_or(1.0, |hardness| 1.0 - hardness.values()[index]);
        heights[index] -= fall;
        for near in neighbours(index, columns) {
            heights[near] += fall / 8.0;
        }
        fallen += f64::from(fall);
    }
    fallen
}
