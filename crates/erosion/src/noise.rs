//! The unevenness of rock. Without it, rivers and cliffs would run as straight as the grid that they are cut on.

use glam::Vec2;
use talweg_core::{hash_u32, unit_float};
use talweg_fields::{Dims, Grid};

/// A factor on stream power.
pub fn erodibility(dims: Dims, stops: [f32; 2], seed: u32) -> Grid {
    noise(dims, [2.3, 7.3], stops, seed).map(f32::exp2)
}

/// The sum of two smooth noises, each with features so many cells wide, and mostly within its amplitude.
pub fn noise(dims: Dims, widths_cells: [f32; 2], amplitudes: [f32; 2], seed: u32) -> Grid {
    let [mut sum, broad] = [0, 1].map(|index| {
        octave(dims, dims.cells() / widths_cells[index], amplitudes[index], hash_u32(seed) ^ index as u32)
    });
    sum.merge(&broad, |fine, broad| fine + broad);
    sum
}

/// Smooth noise with so many features each way. It is the same on any grid.
pub fn octave(dims: Dims, features: Vec2, amplitude: f32, seed: u32) -> Grid {
    let coarse = features.ceil().as_uvec2() + 1;
    let random = |x: usize, y: usize| 2.0 * unit_float(hash_u32(hash_u32(seed ^ (y as u32) << 16) ^ x as u32)) - 1.0;
    Grid::from_fn(Dims::new(coarse.x as usize, coarse.y as usize), |x, y| amplitude * random(x, y)).resample_cubic(dims)
}
