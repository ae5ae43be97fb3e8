//! The unevenness of rock. Without it, rivers and cliffs would run as straight as the grid that they are cut on.

use glam::Vec2;
use talweg_core::{hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid, Interpolation, Region, Window};

/// The sizes of a fine and a broad noise, as `noise` takes them.
pub struct Octaves {
    pub widths_cells: [f32; 2],
    pub amplitudes: [f32; 2],
}

/// A random factor on stream power. `stops` are the amplitudes of its fine and broad noise, in doublings.
pub fn erodibility(region: Region, stops: [f32; 2], seed: u32) -> Grid {
    noise(region, [2.3, 7.3], stops, seed).mapped(f32::exact_exp2)
}

/// The sum of two smooth noises, each with features of its width in cells, and mostly within its amplitude.
pub fn noise(region: Region, widths_cells: [f32; 2], amplitudes: [f32; 2], seed: u32) -> Grid {
    let [mut sum, broad] = [0, 1].map(|index| {
        octave(region, region.map.cells() / widths_cells[index], amplitudes[index], hash_u32(seed) ^ index as u32)
    });
    sum.merge(&broad, |fine, broad| fine + broad);
    sum
}

/// The size of the grid of random numbers that gives `features` features each way.
pub fn lattice_of(features: Vec2) -> Dims {
    let samples = features.ceil().as_uvec2() + 1;
    Dims::new(samples.x as usize, samples.y as usize)
}

/// Smooth noise with `features` features across the map each way. It is the same on any grid.
pub fn octave(region: Region, features: Vec2, amplitude: f32, seed: u32) -> Grid {
    let lattice = region.covered_on(lattice_of(features)).with_halo(2);
    let Window { first_column, first_row, dims } = lattice.window;
    let random = |x: usize, y: usize| 2.0 * unit_float(hash_u32(hash_u32(seed ^ (y as u32) << 16) ^ x as u32)) - 1.0;
    let lap = |axis: usize| lattice.map.along(axis) - usize::from(lattice.map.wraps);
    Grid::from_fn(dims, |x, y| amplitude * random((first_column + x) % lap(0), (first_row + y) % lap(1)))
        .resample_between(lattice, region, Interpolation::Cubic)
}
