//! Changing a grid's resolution while its edges stay in place.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use crate::{Dims, Grid, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Never leaves the range of its input. For depths, masks and other amounts.
    Linear,
    /// Catmull-Rom: passes through the samples and keeps slopes continuous. For heights.
    Cubic,
    /// A cubic B-spline, which rounds corners off instead of passing through them.
    Smooth,
}

impl Interpolation {
    #[inline(always)]
    pub(crate) fn weights(self, t: f32) -> [f32; 4] {
        match self {
            Self::Linear => [0.0, 1.0 - t, t, 0.0],
            Self::Cubic => catmull_rom(t),
            Self::Smooth => b_spline(t),
        }
    }
}

/// Rows are resampled this many at a time, so that one tap of a column is a vector.
const ROWS_AT_ONCE: usize = 8;

/// The four source samples that make one target sample, and their weights.
#[derive(Clone, Copy)]
pub(crate) struct Taps {
    indices: [usize; 4],
    weights: [f32; 4],
}

/// The taps at `position`, which counts samples and must lie on an axis of `len` samples.
#[inline(always)]
pub(crate) fn taps_at(position: f64, len: usize, how: Interpolation) -> Taps {
    let first = (position as u32).min(len as u32 - 2);
    let mut weights = how.weights((position - f64::from(first)) as f32);
    let first = first as usize;
    // Past an edge the grid is continued as a straight line, so that a slope stays a slope.
    if first == 0 {
        weights = [0.0, weights[1] + 2.0 * weights[0], weights[2] - weights[0], weights[3]];
    }
    if first == len - 2 {
        weights = [weights[0], weights[1] - weights[3], weights[2] + 2.0 * weights[3], 0.0];
    }
    Taps { indices: [first.saturating_sub(1), first, first + 1, (first + 2).min(len - 1)], weights }
}

/// Like `taps_at`, on an axis whose last sample repeats its first.
fn wrapped_taps_at(position: f64, len: usize, how: Interpolation) -> Taps {
    let cells = len - 1;
    let first = position as usize;
    let indices = [0, 1, 2, 3].map(|tap| (first + cells + tap - 1) % cells);
    Taps { indices, weights: how.weights((position - first as f64) as f32) }
}

/// The taps at `share` of the way along an axis of the map. Their indices count from the corner of `region`.
#[inline(always)]
fn taps_within(region: Region, axis: usize, share: f64, how: Interpolation) -> Taps {
    let len = region.map.along(axis);
    let position = share.clamp(0.0, 1.0) * (len - 1) as f64;
    // Rounding must not keep a sample from giving its own value.
    let nearest = f64::from((position + 0.5) as u32);
    let mut taps = taps_at(if (position - nearest).abs() < 1e-9 { nearest } else { position }, len, how);
    for index in &mut taps.indices {
        *index -= region.window.along(axis).start;
    }
    taps
}

/// The taps for each sample of `to` along an axis. Their indices count from the corner of `from`, whose outer samples
/// stand in for those beyond it.
fn taps_along(axis: usize, from: Region, to: Region, how: Interpolation) -> Vec<Taps> {
    let source_len = from.map.along(axis);
    let target_len = to.map.along(axis);
    let held = from.window.along(axis);
    let taps = |target: usize| {
        let position = (target * (source_len - 1)) as f64 / (target_len - 1) as f64;
        if from.dims().wraps {
            return wrapped_taps_at(position, source_len, how);
        }
        let Taps { indices, weights } = taps_at(position, source_len, how);
        Taps { indices: indices.map(|index| index.clamp(held.start, held.end - 1) - held.start), weights }
    };
    to.window.along(axis).map(taps).collect()
}

#[inline(always)]
fn catmull_rom(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    [-0.5 * t * s * s, s + t * s * (1.0 - 1.5 * t), t + t * s * (1.0 - 1.5 * s), -0.5 * t * t * s]
}

fn b_spline(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    let inner = |t: f32| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    [s * s * s / 6.0, inner(t), inner(s), t * t * t / 6.0]
}

impl Grid {
    pub fn resample_cubic(&self, dims: Dims) -> Self {
        self.resample_to(Region::whole(self.dims().resized(dims)), Interpolation::Cubic)
    }

    /// Interpolates with Catmull-Rom at one place. `uv` runs from 0 to 1 across the grid, and is clamped to it.
    #[inline(always)]
    pub fn sample_cubic(&self, uv: DVec2) -> f32 {
        self.sample_within(Region::whole(self.dims()), uv, Interpolation::Cubic)
    }

    /// Interpolates at `uv` on the map, in a grid that has the samples of `region`. Two of those must lie on each side
    /// of `uv`. The result is exact on the samples themselves.
    #[inline(always)]
    pub fn sample_within(&self, region: Region, uv: DVec2, how: Interpolation) -> f32 {
        self.tapped(taps_within(region, 0, uv.x, how), taps_within(region, 1, uv.y, how))
    }

    #[inline(always)]
    pub(crate) fn tapped(&self, across: Taps, down: Taps) -> f32 {
        let mut sum = -0.0;
        for tap in 0..4 {
            let row = self.row(down.indices[tap]);
            let [a, b, c, d] = across.indices;
            let weights = across.weights;
            sum += (row[a] * weights[0] + row[b] * weights[1] + row[c] * weights[2] + row[d] * weights[3])
                * down.weights[tap];
        }
        sum
    }

    pub fn resample_linear(&self, dims: Dims) -> Self {
        self.resample_to(Region::whole(self.dims().resized(dims)), Interpolation::Linear)
    }

    /// Like `resample_linear`, but shares the grid if it has these dimensions already.
    pub fn fitted_to(self: &Arc<Self>, dims: Dims) -> Arc<Self> {
        if self.dims() == dims { Arc::clone(self) } else { Arc::new(self.resample_linear(dims)) }
    }

    pub fn resample_smooth(&self, dims: Dims) -> Self {
        self.resample_to(Region::whole(self.dims().resized(dims)), Interpolation::Smooth)
    }

    /// Resamples a grid that spans the map to the samples of `to`.
    pub fn resample_to(&self, to: Region, how: Interpolation) -> Self {
        self.resample_between(Region::whole(self.dims()), to, how)
    }

    /// Resamples a grid that has the samples of `from` to those of `to`. Two samples in from the sides of `from`, the
    /// result has the bits that the whole map would give.
    pub fn resample_between(&self, from: Region, to: Region, how: Interpolation) -> Self {
        assert_eq!(self.dims(), from.dims());

        let [across, down] = [0, 1].map(|axis| taps_along(axis, from, to, how));
        let mut used = across[0].indices[0]..across[across.len() - 1].indices[3] + 1;
        if from.dims().wraps {
            used = 0..self.dims().columns;
        }
        let mut target = Self::zeros(to.dims());
        let bands = target.values_mut().par_chunks_mut(ROWS_AT_ONCE * across.len()).zip(down.par_chunks(ROWS_AT_ONCE));
        let new_columns = || vec![[0.0; ROWS_AT_ONCE]; self.dims().columns];
        // A small grid is done sooner than another thread can be woken.
        bands.with_min_len(4096 / across.len()).for_each_init(new_columns, |blended, (values, down)| {
            self.blend_rows(down, used.clone(), blended);
            blend_columns(blended, &across, values);
        });
        target
    }

    /// Applies each of `down` to some columns. `blended` gets the results for each column side by side.
    fn blend_rows(&self, down: &[Taps], columns: Range<usize>, blended: &mut [[f32; ROWS_AT_ONCE]]) {
        let mut line = vec![0.0; columns.len()];
        for (lane, Taps { indices, weights }) in (0..ROWS_AT_ONCE).zip(down) {
            let [a, b, c, d] = indices.map(|index| &self.row(index)[columns.clone()]);
            for (value, (((a, b), c), d)) in line.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
                *value = a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3];
            }
            for (column, &value) in blended[columns.clone()].iter_mut().zip(&line) {
                column[lane] = value;
            }
        }
    }
}

/// Applies `across` to the result of `Grid::blend_rows`, and writes that as the rows of `values`.
fn blend_columns(blended: &[[f32; ROWS_AT_ONCE]], across: &[Taps], values: &mut [f32]) {
    const RUN_COLUMNS: usize = 256;
    let mut run = [[0.0; ROWS_AT_ONCE]; RUN_COLUMNS];
    for (first, taps) in (0..).step_by(RUN_COLUMNS).zip(across.chunks(RUN_COLUMNS)) {
        for (column, Taps { indices, weights }) in run.iter_mut().zip(taps) {
            let [a, b, c, d] = [&blended[indices[0]], &blended[indices[1]], &blended[indices[2]], &blended[indices[3]]];
            for lane in 0..ROWS_AT_ONCE {
                column[lane] =
                    a[lane] * weights[0] + b[lane] * weights[1] + c[lane] * weights[2] + d[lane] * weights[3];
            }
        }
        for (lane, row) in (0..ROWS_AT_ONCE).zip(values.chunks_mut(across.len())) {
            for (value, column) in row[first..].iter_mut().zip(&run) {
                *value = column[lane];
            }
        }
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
        fn a_region_has_the_bits_of_the_whole(sides in prop::array::uniform4(12usize..60), corner in (0..8usize, 0..8usize)) {
            let source = Grid::from_fn(Dims::new(sides[0], sides[1]), |x, y| ((x * 7 + y * y) % 11) as f32);
            let map = Dims::new(sides[2], sides[3]);
            let window = crate::Window::spanning(corner.0..corner.0 + 5, corner.1..corner.1 + 4);
            let to = Region { map, window };
            let from = Region { map, window }.covered_on(source.dims()).with_halo(2);
            for how in [Interpolation::Linear, Interpolation::Cubic, Interpolation::Smooth] {
                let part = source.cropped(from.window).resample_between(from, to, how);
                prop_assert_eq!(part, source.resample_to(Region::whole(map), how).cropped(window));
            }
        }

        #[test]
        fn a_plane_stays_that_plane_out_to_the_edges(sides in prop::array::uniform4(2usize..40)) {
            let plane = |dims: Dims| Grid::from_fn(dims, |x, y| 3.0 * x as f32 / dims.cells().x - y as f32 / dims.cells().y);
            let source = plane(Dims::new(sides[0], sides[1]));
            let expected = plane(Dims::new(sides[2], sides[3]));
            for resample in [Grid::resample_cubic, Grid::resample_linear, Grid::resample_smooth] {
                let result = resample(&source, expected.dims());
                prop_assert!(result.values().iter().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-5));
            }
        }
    }
}
