//! Changing a grid's resolution while its edges stay in place.

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use crate::{Dims, Grid};

/// The four source samples that make one target sample, and their weights.
#[derive(Clone, Copy)]
struct Taps {
    indices: [usize; 4],
    weights: [f32; 4],
}

/// `position` counts samples, and lies on the grid.
fn taps_at(position: f64, len: usize, weigh: fn(f32) -> [f32; 4]) -> Taps {
    let first = (position as usize).min(len - 2);
    let mut weights = weigh((position - first as f64) as f32);
    // Past an edge the grid is continued as a straight line, so that a slope stays a slope.
    if first == 0 {
        weights = [0.0, weights[1] + 2.0 * weights[0], weights[2] - weights[0], weights[3]];
    }
    if first == len - 2 {
        weights = [weights[0], weights[1] - weights[3], weights[2] + 2.0 * weights[3], 0.0];
    }
    Taps { indices: [first.saturating_sub(1), first, first + 1, (first + 2).min(len - 1)], weights }
}

fn taps_along(source_len: usize, target_len: usize, weigh: fn(f32) -> [f32; 4]) -> Vec<Taps> {
    let position = |target: usize| (target * (source_len - 1)) as f64 / (target_len - 1) as f64;
    (0..target_len).map(|target| taps_at(position(target), source_len, weigh)).collect()
}

fn linear(t: f32) -> [f32; 4] {
    [0.0, 1.0 - t, t, 0.0]
}

fn catmull_rom(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    [-0.5 * t * s * s, s + t * s * (1.0 - 1.5 * t), t + t * s * (1.0 - 1.5 * s), -0.5 * t * t * s]
}

impl Grid {
    /// Catmull-Rom: passes through the samples and keeps slopes continuous. For heights.
    pub fn resample_cubic(&self, dims: Dims) -> Self {
        self.resample(dims, catmull_rom)
    }

    /// The same at one place. `uv` runs from 0 to 1 across the grid, and is clamped to it.
    pub fn sample_cubic(&self, uv: DVec2) -> f32 {
        self.sample_with(uv, catmull_rom)
    }

    /// Like `sample`, but exact on the samples themselves.
    pub fn sample_linear(&self, uv: DVec2) -> f32 {
        self.sample_with(uv, linear)
    }

    #[inline]
    fn sample_with(&self, uv: DVec2, weigh: fn(f32) -> [f32; 4]) -> f32 {
        let taps = |share: f64, len: usize| {
            let position = share.clamp(0.0, 1.0) * (len - 1) as f64;
            // Rounding must not keep a sample from giving its own value.
            let is_on_sample = (position - position.round()).abs() < 1e-9;
            taps_at(if is_on_sample { position.round() } else { position }, len, weigh)
        };
        let (across, down) = (taps(uv.x, self.dims().columns), taps(uv.y, self.dims().rows));
        let along = |row: &[f32]| (0..4).map(|tap| row[across.indices[tap]] * across.weights[tap]).sum::<f32>();
        (0..4).map(|tap| along(self.row(down.indices[tap])) * down.weights[tap]).sum()
    }

    /// Never leaves the range of its input. For depths, masks and other amounts.
    pub fn resample_linear(&self, dims: Dims) -> Self {
        self.resample(dims, linear)
    }

    /// The same, unless it has these dimensions already.
    pub fn fitted_to(self: &Arc<Self>, dims: Dims) -> Arc<Self> {
        if self.dims() == dims { Arc::clone(self) } else { Arc::new(self.resample_linear(dims)) }
    }

    /// A cubic B-spline, which rounds corners off instead of passing through them.
    pub fn resample_smooth(&self, dims: Dims) -> Self {
        self.resample(dims, |t| {
            let s = 1.0 - t;
            let inner = |t: f32| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
            [s * s * s / 6.0, inner(t), inner(s), t * t * t / 6.0]
        })
    }

    fn resample(&self, dims: Dims, weigh: fn(f32) -> [f32; 4]) -> Self {
        let across = taps_along(self.dims().columns, dims.columns, weigh);
        let down = taps_along(self.dims().rows, dims.rows, weigh);
        let mut target = Self::zeros(dims);
        let new_row = || vec![0.0; self.dims().columns];
        target.par_rows_mut().for_each_init(new_row, |blended, (row, values)| {
            let Taps { indices, weights } = down[row];
            let [a, b, c, d] = indices.map(|index| self.row(index));
            for (x, value) in blended.iter_mut().enumerate() {
                *value = a[x] * weights[0] + b[x] * weights[1] + c[x] * weights[2] + d[x] * weights[3];
            }
            for (value, Taps { indices, weights }) in values.iter_mut().zip(&across) {
                *value = (0..4).map(|tap| blended[indices[tap]] * weights[tap]).sum();
            }
        });
        target
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_plane_stays_that_plane_out_to_the_edges(sides in prop::array::uniform4(2usize..40)) {
            let plane = |dims: Dims| Grid::from_fn(dims, |x, y| 3.0 * x as f32 / dims.cells().x - y as f32 / dims.cells().y);
            let (source, expected) = (plane(Dims::new(sides[0], sides[1])), plane(Dims::new(sides[2], sides[3])));
            for resample in [Grid::resample_cubic, Grid::resample_linear, Grid::resample_smooth] {
                let result = resample(&source, expected.dims());
                prop_assert!(result.values().iter().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-5));
            }
        }
    }
}
