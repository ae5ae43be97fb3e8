//! Giving pieced land the grain of its example.
//!
//! Patches that are blended break crests and channels into bits. Smoothing along them joins those up again (after
//! Weickert, 1999). How much of that it takes, and how much contrast must be put back, is fitted to each example.

use glam::{DMat4, DVec4, Vec2};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid, Window};

use crate::hillslopes::{coarser_dims, footprint_means};
use crate::smooth::blurred;

const LEAST_WEIGHTS: DVec4 = DVec4::new(-0.3, -0.4, -0.3, -0.4);
const MOST_WEIGHTS: DVec4 = DVec4::new(0.8, 0.5, 0.8, 0.5);
/// Samples this near the edge are not measured.
const MARGIN_SAMPLES: usize = 12;

/// The weights of the four `corrections`.
#[derive(Clone, Copy, Default)]
pub struct Grain(DVec4);

/// A Gaussian blur, which is done on a coarser grid if it is wide.
fn smoothed(grid: &Grid, sigma_samples: f32) -> Grid {
    let dims = coarser_dims(grid.dims(), 1 << (sigma_samples as usize).clamp(1, 8).ilog2());
    let stride = grid.dims().cells().x / dims.cells().x;
    if dims == grid.dims() || stride != grid.dims().cells().y / dims.cells().y {
        return blurred(grid.clone(), (2.0 * sigma_samples * sigma_samples).ceil() as usize);
    }
    // Coarsening and smooth resampling blur by this variance themselves.
    let passes = 2.0 * ((sigma_samples / stride).exact_powi(2) - 0.47);
    blurred(footprint_means(grid, dims), passes.round() as usize).resample_smooth(grid.dims())
}

fn difference(minuend: &Grid, subtrahend: &Grid) -> Grid {
    let mut difference = minuend.clone();
    difference.merge(subtrahend, |a, b| a - b);
    difference
}

/// The mean over a neighbourhood of some function of a grid's gradient.
fn of_gradients(grid: &Grid, sigma_samples: f32, function: impl Fn(Vec2) -> f32 + Sync) -> Grid {
    let Dims { columns, rows, .. } = grid.dims();
    let values = Grid::from_rows(grid.dims(), |y, values| {
        let [north, here, south] = [y.saturating_sub(1), y, (y + 1).min(rows - 1)].map(|row| grid.row(row));
        for x in 1..columns - 1 {
            values[x] = function(Vec2::new(here[x + 1] - here[x - 1], south[x] - north[x]));
        }
    });
    smoothed(&values, sigma_samples)
}

/// The main direction of the gradients around each sample, as a vector at twice its angle.
fn orientations(grid: &Grid, sigma_samples: f32) -> [Grid; 2] {
    [
        of_gradients(grid, sigma_samples, |g| g.x * g.x - g.y * g.y),
        of_gradients(grid, sigma_samples, |g| 2.0 * g.x * g.y),
    ]
}

/// What averaging `band` along the ridges of `guide` would add to it.
fn combed(band: &Grid, guide: &Grid, scale: f32) -> Grid {
    let [cosines, sines] = orientations(guide, 3.0 * scale);
    let cells = band.dims().cells();
    Grid::from_fn(band.dims(), |x, y| {
        let doubled = Vec2::new(cosines.at(x, y), sines.at(x, y));
        let across = (doubled + Vec2::X * doubled.length()).normalize_or(Vec2::Y);
        let [here, along] = [Vec2::new(x as f32, y as f32), 2.5 * scale * across.perp()];
        band.sample((here + along) / cells).midpoint(band.sample((here - along) / cells)) - band.at(x, y)
    })
}

/// For a fine band and a coarse one: what combing it would add, and the band itself. `scale` is 1 at the example's own cells.
fn corrections(heights: &Grid, scale: f32) -> [Grid; 4] {
    let [one, two, four] = [1.0, 2.0, 4.0].map(|sigma| smoothed(heights, sigma * scale));
    let fine = difference(heights, &two);
    let coarse = difference(&two, &four);
    [combed(&fine, &difference(&one, &two), scale), fine, combed(&coarse, &coarse, 2.0 * scale), coarse]
}

/// For each of two bands: the logarithm of its contrast, and how much its ridges run one way.
fn measures(heights: &Grid) -> DVec4 {
    let Dims { columns, rows, .. } = heights.dims();
    let inner = Window::spanning(MARGIN_SAMPLES..columns - MARGIN_SAMPLES, MARGIN_SAMPLES..rows - MARGIN_SAMPLES);
    let blurs = [1.0, 2.0, 4.0].map(|sigma| smoothed(heights, sigma));
    let [fine, coarse] = [0, 1].map(|octave| {
        let band = difference(&blurs[octave], &blurs[octave + 1]);
        let powers = smoothed(&band.map(|value| value * value), 8.0).cropped(inner);
        // Level water would otherwise count for all.
        let least = 1e-3 * powers.mean() as f32 + 1e-30;
        let sigma = (4 << octave) as f32;
        let [mut alignment, sines] = orientations(&band, sigma);
        alignment.merge(&sines, |cosine, sine| Vec2::new(cosine, sine).length());
        alignment.merge(&of_gradients(&band, sigma, Vec2::length_squared), |length, total| length / (total + least));
        [powers.mapped(|power| (power + least).exact_ln()).mean() / 2.0, 5.0 * alignment.cropped(inner).mean()]
    });
    DVec4::new(fine[0], fine[1], coarse[0], coarse[1])
}

impl Grain {
    /// The grain that makes `trial` measure as `truth` does, by two steps of Gauss and Newton's method.
    pub fn fitted(trial: &Grid, truth: &Grid) -> Self {
        const NUDGE: f64 = 0.1;
        let goal = measures(truth);
        let corrections = corrections(trial, 1.0);
        let measured = |weights: DVec4| {
            let mut heights = trial.clone();
            Self(weights).add(&mut heights, &corrections, 1.0);
            measures(&heights)
        };
        let mut weights = DVec4::new(0.15, 0.0, 0.15, 0.0);
        let start = measured(weights);
        let slopes = DVec4::AXES.map(|axis| ((measured(weights + NUDGE * axis) - start) / NUDGE).to_array());
        let slopes = DMat4::from_cols_array_2d(&slopes);
        let solver = (slopes.transpose() * slopes + 0.003 * DMat4::IDENTITY).inverse() * slopes.transpose();
        weights = (weights + solver * (goal - start)).clamp(LEAST_WEIGHTS, MOST_WEIGHTS);
        weights = (weights + solver * (goal - measured(weights))).clamp(LEAST_WEIGHTS, MOST_WEIGHTS);
        Self(if weights.is_finite() { weights } else { DVec4::ZERO })
    }

    pub fn apply(self, heights: &mut Grid, scale: f32, share: f32) {
        // On a grid that is only twice as fine as the survey, both bands are the survey's own.
        if scale >= 0.5 {
            self.add(heights, &corrections(heights, scale), share);
        }
    }

    fn add(self, heights: &mut Grid, corrections: &[Grid; 4], share: f32) {
        for (correction, weight) in corrections.iter().zip((share * self.0.as_vec4()).to_array()) {
            heights.merge(correction, |height, correction| height + weight * correction);
        }
    }
}
