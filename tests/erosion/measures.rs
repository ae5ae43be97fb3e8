//! The measures of a landscape that tell real land from noise. They route water by flooding from the edge, and so
//! share nothing with the routing that they judge.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{DVec2, Vec2};
use talweg_fields::{Dims, Grid, Window};

use crate::support::difference;

/// A sample that drains at least this many samples is a channel.
const CHANNEL_SAMPLES: f64 = 100.0;

/// The samples around `sample`, each with its distance in cells.
fn neighbours(dims: Dims, sample: usize) -> impl Iterator<Item = (usize, f64)> {
    let x = sample % dims.columns;
    let y = sample / dims.columns;
    let around = |at: usize, len: usize| at.saturating_sub(1)..len.min(at + 2);
    let block = around(y, dims.rows).flat_map(move |v| around(x, dims.columns).map(move |u| (u, v)));
    block
        .filter(move |&other| other != (x, y))
        .map(move |(u, v)| (v * dims.columns + u, if u == x || v == y { 1.0 } else { 2_f64.sqrt() }))
}

/// Drainage that is found by a priority flood from the map's edge.
pub struct Flood {
    dims: Dims,
    pub levels: Vec<f64>,
    /// How many samples drain through each sample.
    areas: Vec<f64>,
    /// The longest flow path that leads to each sample, in cells.
    lengths: Vec<f64>,
    /// The steepest drop from each sample, in metres per cell.
    slopes: Vec<f64>,
    is_inner: Vec<bool>,
}

impl Flood {
    pub fn of(heights: &Grid) -> Self {
        let dims = heights.dims();
        let (low, high) = heights.range();
        let is_inner: Vec<bool> = (0..dims.samples()).map(|sample| neighbours(dims, sample).count() == 8).collect();
        let mut levels: Vec<f64> = heights.values().iter().map(|&height| height.into()).collect();
        // The bits of floats that are not negative sort as the floats do.
        let entry = |level: f64, sample: usize| Reverse(((level - f64::from(low)).to_bits(), sample));
        let mut shore: BinaryHeap<_> =
            (0..dims.samples()).filter(|&at| !is_inner[at]).map(|at| entry(levels[at], at)).collect();
        let mut is_dry = is_inner.clone();
        let mut rising = Vec::new();
        while let Some(Reverse((_, sample))) = shore.pop() {
            rising.push(sample);
            for (other, _) in neighbours(dims, sample).filter(|&(other, _)| std::mem::take(&mut is_dry[other])) {
                levels[other] = levels[other].max(levels[sample] + 1e-10 * f64::from(high - low));
                shore.push(entry(levels[other], other));
            }
        }
        let mut areas = vec![1.0; dims.samples()];
        let mut lengths = vec![0.0; dims.samples()];
        let mut slopes = vec![0.0; dims.samples()];
        for &sample in rising.iter().rev().filter(|&&sample| is_inner[sample]) {
            let ways =
                neighbours(dims, sample).map(|(other, run)| ((levels[sample] - levels[other]) / run, other, run));
            let (slope, receiver, run) =
                ways.fold((0.0, sample, 0.0), |best, way| if way.0 > best.0 { way } else { best });
            slopes[sample] = slope;
            areas[receiver] += areas[sample];
            lengths[receiver] = f64::max(lengths[receiver], lengths[sample] + run);
        }
        Self { dims, levels, areas, lengths, slopes, is_inner }
    }

    /// The power of area that `values` follow along channels, fitted through their means over half-octaves.
    fn power_of_area(&self, values: &[f64], counts: impl Fn(usize) -> bool) -> f64 {
        let mut bins = BTreeMap::<i32, (DVec2, f64)>::new();
        for sample in
            (0..values.len()).filter(|&at| self.is_inner[at] && self.areas[at] >= CHANNEL_SAMPLES && counts(at))
        {
            let bin = bins.entry((2.0 * self.areas[sample].log2()) as i32).or_default();
            bin.0 += DVec2::new(self.areas[sample], values[sample]);
            bin.1 += 1.0;
        }
        let points: Vec<DVec2> =
            bins.values().filter(|(_, count)| *count >= 50.0).map(|(sum, count)| (sum / count).map(f64::ln)).collect();
        let centre = points.iter().sum::<DVec2>() / points.len() as f64;
        let moments: DVec2 = points.iter().map(|point| (point - centre) * (point.x - centre.x)).sum();
        moments.y / moments.x
    }

    /// The share of this land's main rivers that have one of `other`'s within half a percent of the map's width.
    pub fn rivers_in_place(&self, other: &Self) -> f64 {
        let rivers = |flood: &Self| -> Vec<DVec2> {
            let columns = flood.dims.columns;
            let samples = flood.dims.samples();
            let main = (0..samples).filter(|&sample| flood.areas[sample] > 0.002 * samples as f64);
            main.map(|sample| DVec2::new((sample % columns) as f64, (sample / columns) as f64) / columns as f64)
                .collect()
        };
        let points = rivers(self);
        let others = rivers(other);
        points.iter().filter(|at| others.iter().any(|other| at.distance_squared(*other) <= 0.005 * 0.005)).count()
            as f64
            / points.len() as f64
    }
}

#[derive(Debug)]
pub struct Measures {
    pub ponded_share: f64,
    pub concavity: f64,
    pub hack_exponent: f64,
    pub grid_bias: f64,
    pub spikes: usize,
}

impl Measures {
    pub fn of(heights: &Grid) -> Self {
        let flood = Flood::of(heights);
        let dims = heights.dims();
        let (low, high) = heights.range();
        let height = |sample: usize| f64::from(heights.values()[sample]);
        let is_ponded = |sample: usize| flood.levels[sample] - height(sample) > 1e-3 * f64::from(high - low);
        let inner = || (0..dims.samples()).filter(|&sample| flood.is_inner[sample]);

        // How much slopes favour four or eight compass points, each weighted by its steepness.
        let mut harmonics = [DVec2::ZERO; 2];
        let mut total = 0.0;
        for sample in inner() {
            let rise = |along: usize, across: usize| {
                let side = |at: usize| height(at - across) + 2.0 * height(at) + height(at + across);
                side(sample + along) - side(sample - along)
            };
            let gradient = DVec2::new(rise(1, dims.columns), rise(dims.columns, 1));
            for (sum, order) in harmonics.iter_mut().zip([4.0, 8.0]) {
                *sum += DVec2::from_angle(order * gradient.to_angle()) * gradient.length();
            }
            total += gradient.length();
        }
        let mut slopes = flood.slopes.clone();
        let steep = *slopes.select_nth_unstable_by(dims.samples() * 99 / 100, f64::total_cmp).1;
        let stands_out = |sample: usize, sign: f64| {
            neighbours(dims, sample).all(|(other, _)| sign * (height(sample) - height(other)) > 2.0 * steep)
        };
        Self {
            ponded_share: inner().filter(|&sample| is_ponded(sample)).count() as f64 / dims.samples() as f64,
            concavity: -flood.power_of_area(&flood.slopes, |sample| !is_ponded(sample)),
            hack_exponent: flood.power_of_area(&flood.lengths, |_| true),
            grid_bias: harmonics[0].length().max(harmonics[1].length()) / total,
            spikes: inner().filter(|&sample| stands_out(sample, 1.0) || stands_out(sample, -1.0)).count(),
        }
    }

    /// Whether every measure lies within the span of real mountain ranges.
    pub fn are_real(&self) -> bool {
        let has_rivers = (0.28..=0.55).contains(&self.concavity) && (0.43..=0.60).contains(&self.hack_exponent);
        has_rivers && self.ponded_share <= 0.02 && self.grid_bias <= 0.04 && self.spikes == 0
    }
}

/// A band-pass filter: the difference between Gaussian blurs of `sigma_samples` and of twice that.
pub fn band(heights: &Grid, sigma_samples: f32) -> Grid {
    let [fine, coarse] = [1.0, 2.0].map(|times| heights.gaussian_blurred(times * sigma_samples, Vec2::ONE));
    difference(&fine, &coarse)
}

/// The skewness of the finest band, averaged over the patches of 32 samples a side that lie above `floor_meters`. It is
/// above 0 where crests are sharper than valleys, as in real ranges.
pub fn ridge_skew(heights: &Grid, floor_meters: f32) -> f64 {
    let band = band(heights, 1.0);
    let Dims { columns, rows, .. } = heights.dims();
    let corners = (16..rows - 48).step_by(32).flat_map(|y| (16..columns - 48).step_by(32).map(move |x| (x, y)));
    let patches = corners.map(|(first_column, first_row)| Window { first_column, first_row, dims: Dims::square(32) });
    let skewness = |patch: Grid| {
        let mean = patch.mean() as f32;
        patch.map(|value| (value - mean).powi(3)).mean() / patch.map(|value| (value - mean).powi(2)).mean().powf(1.5)
    };
    let dry = patches.filter(|&patch| heights.cropped(patch).range().0 > floor_meters);
    let skews: Vec<_> = dry.map(|patch| skewness(band.cropped(patch))).collect();
    skews.iter().sum::<f64>() / skews.len() as f64
}
