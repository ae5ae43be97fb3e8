//! Straight hillslopes between branching gullies, on one level of a pyramid.
//!
//! Real hillsides stand at a threshold slope, and channels get gentler as they drain more. So each sample is drawn toward the
//! height that its way down would give it at those slopes. Where two ways down meet, there is a crest. Between rounds, the
//! land's coarse shape is put back.
//!
//! The figures were fitted to real ranges, as `docs/erosion.md` tells.

mod device;
mod footprint;

use rayon::prelude::*;
use talweg_exact::ExactMath;

pub use footprint::{coarsened, coarser_dims, footprint_means};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use talweg_core::{Cancelled, hash_u32, unit_float};
use talweg_fields::{Dims, Domain, Grid, Interpolation, Patch, Region, Window, vectorised};

use crate::PassContext;
use crate::drainage::{Drainage, OUTLET};
use crate::noise::{Octaves, noise};
use crate::packed::PackedGrid;
use crate::smooth::blurred;

/// The threshold slope is the sum of these shares of the slope of the neighbourhood, its bending, and the slope on the spot.
const THRESHOLD_SHARES: [f32; 3] = [1.01, 0.23, 0.78];
/// The threshold slope levels off toward this, unless the land is already steeper.
const STEEPEST_THRESHOLD: f32 = 1.04;
/// Land that is less steep than this has few gullies.
const GULLIED_SLOPE: f32 = 0.127;
/// A survey that bends by less than this share of its slope has few gullies: it is a fan, a dip slope, or worn smooth
/// by ice.
const DISSECTED_BENDING: f32 = 0.37;
/// The power of its area by which a channel's slope falls.
const CONCAVITY: f32 = 0.42;
/// How fast hollows fill, as a share of how fast spurs wear.
const FILLING_PACE: f32 = 0.39;
const THRESHOLD_NOISE: Octaves = Octaves { widths_cells: [3.3, 9.1], amplitudes: [0.21; 2] };
const PATCHINESS: Octaves = Octaves { widths_cells: [5.3, 13.1], amplitudes: [0.43; 2] };
/// The cells by which the land is bent in the last round. It hides routing's eight directions.
const WARP: Octaves = Octaves { widths_cells: [2.7, 6.1], amplitudes: [0.78, 0.42] };
/// The gain of the correction that puts the coarse shape back. That is smooth, and so falls short at a gain of 1.
const CORRECTION_GAIN: f32 = 1.28;

/// Coarse land, with the measures of it that steer the finer levels.
#[derive(Debug, Serialize, Deserialize)]
pub struct Guide {
    region: Region,
    heights: Grid,
    /// The root mean square of the slope over a few cells.
    slopes: Grid,
    /// The root mean square, over a few cells, of the change of slope from one cell to the next.
    bending: Grid,
    /// How gullied a survey is, from 0 to 1. `None` for land that was designed, and so is smooth only for want of
    /// detail.
    dissection: Option<Grid>,
}

fn rms_slopes(heights: &Grid, cell_meters: Vec2, blur_passes: usize) -> Grid {
    if heights.dims().wraps {
        return heights
            .across_edges(Vec2::splat(blur_passes as f32 + 1.0), |grid| rms_slopes(&grid, cell_meters, blur_passes));
    }
    let squares = Grid::from_rows(heights.dims(), |y, squares| {
        let last = squares.len() - 1;
        let rows = [y.saturating_sub(1), (y + 1).min(heights.dims().rows - 1)];
        let spans = cell_meters * Vec2::new(2.0, (rows[1] - rows[0]) as f32);
        let [north, south] = rows.map(|row| &heights.row(row)[1..]);
        for (square, ((here, north), south)) in
            squares[1..].iter_mut().zip(heights.row(y).windows(3).zip(north).zip(south))
        {
            *square = (Vec2::new(here[2] - here[0], south - north) / spans).length_squared();
        }
        for x in [0, last] {
            squares[x] = heights.gradient_and_curvature(x, y, cell_meters).0.length_squared();
        }
    });
    blurred(squares, blur_passes).mapped(f32::sqrt)
}

/// Random factors around 1, whose logarithms are a noise.
fn factors(region: Region, octaves: &Octaves, seed: u32) -> Grid {
    #[inline(always)]
    fn exponentiate(values: &mut [f32]) {
        for value in values {
            *value = value.exact_exp();
        }
    }
    let mut factors = noise(region, octaves.widths_cells, octaves.amplitudes, seed);
    factors.par_rows_mut().for_each(|(_, values)| vectorised!(exponentiate(values)));
    factors
}

/// A smooth step that rises from 0 toward 1, and is a half where `ratio` is 1.
fn soft_step(ratio: f32) -> f32 {
    1.0 - 1.0 / (1.0 + ratio * ratio * ratio)
}

impl Guide {
    pub fn new(Patch { region, grid }: Patch, cell_meters: Vec2, is_survey: bool) -> Self {
        let heights = grid.into_grid();
        let bend =
            |x, y| (heights.gradient_and_curvature(x, y, cell_meters).1 * cell_meters.min_element()).exact_powi(2);
        let slopes = rms_slopes(&heights, cell_meters, 2);
        let bending = blurred(Grid::from_fn(heights.dims(), bend), 2).mapped(f32::sqrt);
        let dissection = is_survey.then(|| {
            let mut shares = blurred(bending.clone(), 6);
            shares.merge(&blurred(slopes.clone(), 6), |bending, slope| {
                soft_step(bending / (DISSECTED_BENDING * slope + 1e-6))
            });
            shares
        });
        Self { region, heights, slopes, bending, dissection }
    }

    /// The guide's share of the threshold slope.
    fn thresholds(&self) -> Grid {
        let mut around = self.slopes.clone();
        around.merge(&self.bending, |slope, bending| THRESHOLD_SHARES[0] * slope + THRESHOLD_SHARES[1] * bending);
        around
    }

    /// The guide's heights under a finer region, whose sides lie on the guide's samples.
    pub fn heights_under(&self, finer: Region) -> Patch {
        let region = finer.covered_on(self.region.map);
        Patch::new(region, self.heights.cropped(region.window.within(self.region.window)))
    }
}

talweg_core::gpu_struct! {
    #[wgsl("erosion/hillslopes", Shaping)]
    /// How one level is run.
    pub struct Shaping {
        pub rounds: u32,
        /// In a round, a sample moves `vigour / (1 + vigour)` of the way to its goal.
        pub vigour: f32,
        /// Multiplies the threshold slope.
        pub steepness: f32,
        pub gullied_slope_share: f32,
        /// A channel begins where about this many samples drain.
        pub hillslope_samples: f32,
        /// The amplitude of the noise that starts new gullies, in cells of height at the threshold slope.
        pub noise_cells: f32,
        /// The share of a blur that each round takes.
        pub creep: f32,
        /// A factor on `creep` in hollows.
        pub filling: f32,
        /// A factor on `creep` on crests.
        pub rounding: f32,
        pub seed: u32,
    }
}

impl Shaping {
    /// Shapes the hillslopes of `heights`, whose cells are the guide's, halved some number of times. When coarsened,
    /// the heights must come to `held`. `mobility` is from 0, where nothing may move, to 1.
    pub fn run(
        &self,
        heights: &mut Grid,
        guide: &Guide,
        held: &Patch,
        mobility: Option<&PackedGrid>,
        context: &PassContext,
    ) -> Result<(), Cancelled> {
        let domain = &context.domain;
        let region = context.domain.region();
        let (thresholds, mut vigours) = self.thresholds_and_vigours(heights, guide, domain);
        if let Some(mobility) = mobility {
            mobility.merge_into(&mut vigours, |vigour, share| vigour * share);
        }
        self.roughen(heights, &thresholds, &vigours, domain);
        let mut routing = Some((context.drainage(), thresholds));
        for round in 0..self.rounds {
            context.report(round as f32 / self.rounds as f32)?;
            if let Some((drainage, thresholds)) = &mut routing {
                drainage.route(heights, context.sea_level_meters, None, hash_u32(self.seed ^ round));
                self.draw_toward_slopes(heights, drainage, thresholds, &vigours);
            }
            let is_last = round + 1 == self.rounds;
            // Free the routing before `warped` allocates its grids.
            if is_last {
                drop(routing.take());
            }
            self.creep(heights, &vigours, mobility);
            if is_last {
                *heights = self.warped(heights, &vigours, region);
            }
            hold(heights, region, held, mobility);
        }
        Ok(())
    }

    fn thresholds_and_vigours(&self, heights: &Grid, guide: &Guide, domain: &Domain) -> (Grid, Grid) {
        let region = domain.region();
        let local = rms_slopes(heights, domain.cell_meters(), 4);
        let from_guide = |grid: &Grid| grid.resample_between(guide.region, region, Interpolation::Linear);
        let mut thresholds = from_guide(&guide.thresholds());
        thresholds.merge(&local, |around, local| {
            let wanted = (around + THRESHOLD_SHARES[2] * local) / STEEPEST_THRESHOLD;
            self.steepness * (STEEPEST_THRESHOLD * wanted.exact_tanh()).max(local)
        });
        thresholds.merge(&factors(region, &THRESHOLD_NOISE, self.seed ^ 1), |slope, factor| slope * factor);

        let mut vigours = local;
        if guide.dissection.is_some() {
            vigours.merge(&from_guide(&guide.bending), |slope, bending| slope.min(4.0 * bending));
        }
        vigours.merge(&factors(region, &PATCHINESS, self.seed ^ 2), |slope, patchiness| {
            self.vigour * soft_step(slope / (GULLIED_SLOPE * self.gullied_slope_share)) * patchiness
        });
        if let Some(dissection) = &guide.dissection {
            vigours.merge(&from_guide(dissection), |vigour, share| vigour * share);
        }
        (thresholds, vigours)
    }

    fn roughen(&self, heights: &mut Grid, thresholds: &Grid, vigours: &Grid, domain: &Domain) {
        let meters = self.noise_cells * domain.cell_meters().min_element();
        let Window { first_column, first_row, .. } = domain.window;
        heights.par_rows_mut().for_each(|(y, heights)| {
            let seed = hash_u32(self.seed ^ (first_row + y) as u32);
            let factors = thresholds.row(y).iter().zip(vigours.row(y));
            for (x, (height, (threshold, vigour))) in heights.iter_mut().zip(factors).enumerate() {
                let random = 2.0 * unit_float(hash_u32(seed ^ (first_column + x) as u32)) - 1.0;
                *height += meters * random * threshold * vigour;
            }
        });
        heights.repeat_first_edges();
    }

    fn draw_toward_slopes(&self, heights: &mut Grid, drainage: &Drainage, thresholds: &Grid, vigours: &Grid) {
        let distances = drainage.distances_meters();
        let fall = |samples: f32| (1.0 + samples / self.hillslope_samples).exact_powf(-CONCAVITY);
        // Most samples drain a small whole number of others.
        let falls: [f32; 256] = std::array::from_fn(|samples| fall(samples as f32));
        let rises = |first: usize, rises: &mut [f32]| {
            let inputs = drainage.discharge.values()[first..]
                .iter()
                .zip(&thresholds.values()[first..])
                .zip(&drainage.headings[first..]);
            for (rise, ((&samples, threshold), heading)) in rises.iter_mut().zip(inputs) {
                let fall =
                    if f32::from(samples as u8) == samples { falls[usize::from(samples as u8)] } else { fall(samples) };
                *rise = distances[usize::from(heading & 15)] * (threshold * fall);
            }
        };
        drainage.solve_upstream(heights, rises, |sample, height, below, rise| {
            let goal = below + rise;
            let pace = vigours.values()[sample] * std::hint::select_unpredictable(goal > height, FILLING_PACE, 1.0);
            if drainage.headings[sample] == OUTLET { height } else { height + (goal - height) * pace / (1.0 + pace) }
        });
    }

    fn creep(&self, heights: &mut Grid, vigours: &Grid, mobility: Option<&PackedGrid>) {
        let mut change = blurred(heights.clone(), 1);
        change
            .merge(heights, |mean, height| (mean - height) * if mean > height { self.filling } else { self.rounding });
        change.merge(vigours, |change, vigour| change * (self.creep * (0.5 + vigour / 3.0)).min(0.7));
        if !heights.dims().wraps {
            clear_edge(&mut change);
        }
        add(heights, change, mobility);
    }

    fn warped(&self, heights: &Grid, vigours: &Grid, region: Region) -> Grid {
        let dims = heights.dims();
        let [east, south] = [0, 1].map(|axis| {
            let mut offsets = noise(region, WARP.widths_cells, WARP.amplitudes, self.seed ^ (3 + axis as u32));
            offsets.merge(vigours, |offset, vigour| offset * (0.7 * vigour).min(1.0));
            if dims.wraps {
                return offsets;
            }
            offsets.par_rows_mut().for_each(|(y, offsets)| {
                // There is nothing to pull in over the edge.
                let room = |at: usize| (at.min(dims.along(axis) - 1 - at) as f32 / 2.0).min(1.0);
                let is_near_edge =
                    |x: usize| if axis == 0 { x < 2 || x + 2 >= dims.columns } else { y < 2 || y + 2 >= dims.rows };
                for (x, offset) in offsets.iter_mut().enumerate().filter(|(x, _)| is_near_edge(*x)) {
                    *offset *= room([x, y][axis]);
                }
            });
            offsets
        });
        heights.displaced(east, &south)
    }
}

/// Moves `heights` toward what would come to `held` when it is coarsened.
pub fn hold(heights: &mut Grid, region: Region, held: &Patch, mobility: Option<&PackedGrid>) {
    let mut errors = footprint_means(heights, held.grid.dims());
    errors.merge(held.grid.read_back(), |found, held| CORRECTION_GAIN * (held - found));
    add(heights, errors.resample_between(held.region, region, Interpolation::Smooth), mobility);
}

/// What `rounds` of `hold` would add to land that lacks `shortfall`, and what it would lack then. Both are on the coarse grid.
pub fn foresee_holding(shortfall: &Patch, rounds: u32) -> [Patch; 2] {
    // Smooth resampling and coarsening again blur by about this many passes together.
    const BLUR_PASSES: usize = 1;
    let mut left = Grid::clone(shortfall.grid.read_back());
    let mut added = Grid::zeros(left.dims());
    for _ in 0..rounds {
        added.merge(&left, |added, left| added + CORRECTION_GAIN * left);
        let mut gained = blurred(left.clone(), BLUR_PASSES);
        // Such a pass wipes out the finest ripple, of which `hold` gets a part.
        gained.merge(&left, |blurred, left| 0.84 * blurred + 0.16 * left);
        left.merge(&gained, |left, gained| left - CORRECTION_GAIN * gained);
    }
    [added, left].map(|grid| Patch::new(shortfall.region, grid))
}

/// Zeroes a blur's change on the edge. An edge sample has neighbours on one side only, so a blur would bend a slope there.
fn clear_edge(change: &mut Grid) {
    let Dims { columns, rows, .. } = change.dims();
    let values = change.values_mut();
    values[..columns].fill(0.0);
    values[(rows - 1) * columns..].fill(0.0);
    for y in 0..rows {
        values[y * columns] = 0.0;
        values[(y + 1) * columns - 1] = 0.0;
    }
}

fn add(heights: &mut Grid, mut change: Grid, mobility: Option<&PackedGrid>) {
    if let Some(mobility) = mobility {
        mobility.merge_into(&mut change, |change, share| change * share);
    }
    heights.merge(&change, |height, change| height + change);
}

/// Mobility that is already low a little before hard ground begins, so that nothing is dragged off a wall's top.
pub fn with_margin(mobility: Option<Grid>) -> Option<Grid> {
    mobility.map(|mobility| mobility.shrunk(1.5, Vec2::ONE))
}
