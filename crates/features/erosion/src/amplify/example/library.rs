//! The places of an example, each with its detail, and land that is pieced together from those.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use rayon::prelude::*;
use talweg_core::{CancelFlag, Cancelled, hash_u32};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Domain, Grid, Lattice, Window};

use super::grain::Grain;
use super::index::{Index, SIDE, describe};
use crate::drainage::Drainage;
use crate::hillslopes::footprint_means;

/// The example's cells in one of the land's.
pub const STAGE_RATIO: usize = 8;
/// Patches lie this many coarse cells apart, and fade out over a little more.
const PATCH_SPACING: usize = 2;
const PATCH_RADIUS: f32 = 2.25;
/// The coarse cells that a patch needs around it.
const MARGIN: usize = 3;
/// The land is continued past its edge by this many coarse cells.
const PADDING: usize = 4;
/// The grain is fitted on at most this many coarse samples each way.
const TRIAL_SAMPLES: usize = 49;
/// An example that has more than this share of its area in hollows is not drained by streams.
const PITTED_SHARE: f32 = 0.1;
/// Where each copy of the example begins, so that it has a place at every fourth sample.
const PHASES: [(usize, usize); 4] = [(0, 0), (4, 0), (0, 4), (4, 4)];

/// One way to turn and mirror a square. Its bits flip x, flip y and swap the two.
#[derive(Clone, Copy)]
struct Symmetry(u8);

impl Symmetry {
    fn apply(self, x: isize, y: isize) -> (isize, isize) {
        let (x, y) = if self.0 & 4 == 0 { (x, y) } else { (y, x) };
        (if self.0 & 1 == 0 { x } else { -x }, if self.0 & 2 == 0 { y } else { -y })
    }
}

#[derive(Clone, Copy)]
struct Place {
    phase: u8,
    symmetry: Symmetry,
    /// The column and row of its coarse sample.
    sample: [u16; 2],
    relief_meters: f32,
}

/// What is asked of a library.
pub struct Order {
    /// Where the coarse samples lie on their map.
    pub window: Window,
    pub cell_meters: f32,
    /// The fine cells in a coarse one: 2, 4 or 8.
    pub ratio: usize,
    pub strength: f32,
    pub seed: u32,
}

pub struct Library {
    places: Vec<Place>,
    index: Index,
    /// For each phase, the detail at ratios of 2, 4 and 8.
    details: Vec<[Grid; 3]>,
    /// No place counts as having less relief than this, or its noise would be blown up.
    least_relief_meters: f32,
    grain: Grain,
    /// Whether the example is land that drains.
    pub drains: bool,
}

fn finer(dims: Dims, ratio: usize) -> Dims {
    Dims::new((dims.columns - 1) * ratio + 1, (dims.rows - 1) * ratio + 1)
}

/// A cubic spline through the samples. Catmull and Rom's would leave more ripples along the grid's axes.
fn interpolated(grid: &Grid, dims: Dims) -> Grid {
    // The weights of the neighbours that undo the B-spline's blur.
    const WEIGHTS: [f32; 3] = [-0.464, 0.124, -0.026];
    let sharpened = |at: usize, len: usize, value: &dyn Fn(usize) -> f32| {
        let pair =
            |offset: isize| continued(at as isize - offset, len, value) + continued(at as isize + offset, len, value);
        value(at) + (1..).zip(WEIGHTS).map(|(offset, weight)| weight * (pair(offset) - 2.0 * value(at))).sum::<f32>()
    };
    let Dims { columns, rows, .. } = grid.dims();
    let across = Grid::from_fn(grid.dims(), |x, y| sharpened(x, columns, &|column| grid.at(column, y)));
    Grid::from_fn(grid.dims(), |x, y| sharpened(y, rows, &|row| across.at(x, row))).resample_smooth(dims)
}

/// One of `len` values, whose slope is carried on past each end.
fn continued(at: isize, len: usize, value: &dyn Fn(usize) -> f32) -> f32 {
    let edge = at.clamp(0, len as isize - 1);
    2.0 * value(edge as usize) - value((2 * edge - at).clamp(0, len as isize - 1) as usize)
}

/// Moves `heights` toward what `survey` would be the survey of.
fn hold_to(heights: &mut Grid, survey: &Grid, rounds: usize) {
    for _ in 0..rounds {
        let mut errors = footprint_means(heights, survey.dims());
        errors.merge(survey, |found, surveyed| surveyed - found);
        heights.merge(&interpolated(&errors, heights.dims()), |height, error| height + error);
    }
}

/// The smoothest land that a survey could be of. Detail is what land has beyond that.
fn plain_land(survey: &Grid, ratio: usize) -> Grid {
    let mut heights = interpolated(survey, finer(survey.dims(), ratio));
    hold_to(&mut heights, survey, 2);
    heights
}

fn heights_around(survey: &Grid, [column, row]: [usize; 2], symmetry: Symmetry) -> [f32; SIDE * SIDE] {
    std::array::from_fn(|at| {
        let (x, y) = symmetry.apply((at % SIDE) as isize - 2, (at / SIDE) as isize - 2);
        survey.at(column.wrapping_add_signed(x), row.wrapping_add_signed(y)) - survey.at(column, row)
    })
}

/// `grid` with its slopes carried on past each edge, unless it wraps.
fn padded(grid: &Grid) -> Grid {
    if grid.dims().wraps && grid.dims().cells().min_element() >= PADDING as f32 {
        return grid.unrolled(Vec2::splat(PADDING as f32));
    }
    let Dims { columns, rows, .. } = grid.dims();
    let dims = Dims::new(columns + 2 * PADDING, rows + 2 * PADDING);
    let unpadded = |at: usize| at as isize - PADDING as isize;
    Grid::from_fn(dims, |x, y| {
        continued(unpadded(y), rows, &|row| continued(unpadded(x), columns, &|column| grid.at(column, row)))
    })
}

impl Library {
    pub fn new(example: &Grid, cell_meters: Vec2, cancel: &CancelFlag) -> Result<Self, Cancelled> {
        let coarse_meters = cell_meters.max_element() * STAGE_RATIO as f32;
        let symmetries = if cell_meters.max_element() < 1.15 * cell_meters.min_element() { 8 } else { 4 };
        let cropped = |(first_column, first_row), most_samples: usize| {
            let spare = example.dims().cells() - Vec2::new(first_column as f32, first_row as f32);
            let side = |cells: f32| (cells as usize / STAGE_RATIO + 1).min(most_samples);
            let dims = Dims::new(side(spare.x), side(spare.y));
            let heights = example.cropped(Window { first_column, first_row, dims: finer(dims, STAGE_RATIO) });
            (footprint_means(&heights, dims), heights)
        };
        let mut described = Vec::new();
        let mut details = Vec::new();
        for (phase, corner) in (0..).zip(PHASES) {
            let (survey, mut detail) = cropped(corner, usize::MAX);
            detail.merge(&plain_land(&survey, STAGE_RATIO), |height, plain| height - plain);
            let [halves, quarters] = [2, 4].map(|ratio| footprint_means(&detail, finer(survey.dims(), ratio)));
            details.push([halves, quarters, detail]);
            let Dims { columns, rows, .. } = survey.dims();
            let samples: Vec<_> = Window::spanning(MARGIN..columns - MARGIN, MARGIN..rows - MARGIN).samples().collect();
            described.par_extend(samples.par_iter().flat_map_iter(|&(x, y)| {
                let survey = &survey;
                (0..symmetries).map(Symmetry).map(move |symmetry| {
                    let (features, relief_meters) = describe(&heights_around(survey, [x, y], symmetry), coarse_meters);
                    (features, Place { phase, symmetry, sample: [x as u16, y as u16], relief_meters })
                })
            }));
            cancel.check()?;
        }
        let places: Vec<Place> = described.iter().map(|(_, place)| *place).collect();
        let mean_relief_meters =
            places.iter().map(|place| f64::from(place.relief_meters)).sum::<f64>() / places.len() as f64;
        let domain = Domain::whole(
            Lattice { dims: example.dims(), size_meters: example.dims().cells() * cell_meters },
            Vec2::ZERO,
        );
        let pitted: usize =
            Drainage::over(&domain, example, None).ponds(example).iter().map(|pond| pond.samples.len()).sum();
        let mut library = Self {
            index: Index::new(described.into_iter().map(|(features, _)| features)),
            places,
            details,
            least_relief_meters: (0.05 * mean_relief_meters as f32).max(1e-20),
            grain: Grain::default(),
            drains: (pitted as f32) < PITTED_SHARE * example.dims().samples() as f32,
        };

        // The example is built up from its own survey, each place from others, to see what piecing together loses.
        let (survey, truth) = cropped(PHASES[0], TRIAL_SAMPLES);
        let order = Order {
            window: Window::whole(survey.dims()),
            cell_meters: coarse_meters,
            ratio: STAGE_RATIO,
            strength: 1.0,
            seed: 0,
        };
        let is_elsewhere = |place: &Place, sample: [usize; 2]| {
            (0..2).any(|axis| (usize::from(place.sample[axis]) + PADDING).abs_diff(sample[axis]) > SIDE / 2)
        };
        let trial = library.pieced(&padded(&survey), &order, is_elsewhere);
        library.grain = Grain::fitted(&unpadded(&trial, STAGE_RATIO), &truth);
        Ok(library)
    }

    /// Land of which `survey` is the survey.
    pub fn amplified(&self, survey: &Grid, order: &Order, cancel: &CancelFlag) -> Result<Grid, Cancelled> {
        let survey = padded(survey);
        let mut heights = self.pieced(&survey, order, |_, _| true);
        cancel.check()?;
        self.grain.apply(&mut heights, order.ratio as f32 / STAGE_RATIO as f32, order.strength.min(1.0));
        hold_to(&mut heights, &survey, 1);
        Ok(unpadded(&heights, order.ratio))
    }

    /// Gives a padded survey the detail of the places that match it.
    fn pieced(&self, survey: &Grid, order: &Order, is_allowed: impl Fn(&Place, [usize; 2]) -> bool + Sync) -> Grid {
        let Order { window, ratio, seed, .. } = *order;
        // Patches lie on a lattice of the whole map, so that tiles choose alike.
        let [columns, rows] = [0, 1].map(|axis| {
            let first = SIDE / 2 + window.along(axis).start % PATCH_SPACING;
            (first..survey.dims().along(axis) - SIDE / 2).step_by(PATCH_SPACING).collect::<Vec<_>>()
        });
        let matched = |column: usize, row: usize| {
            let (features, relief_meters) =
                describe(&heights_around(survey, [column, row], Symmetry(0)), order.cell_meters);
            // A seed passes over half of the places.
            let is_drawn = |number: u32| seed == 0 || hash_u32(hash_u32(seed) ^ number) & 1 == 0;
            let number = self.index.nearest(&features, |number| {
                is_drawn(number) && is_allowed(&self.places[number as usize], [column, row])
            })?;
            let place = self.places[number as usize];
            Some((place, order.strength * relief_meters / place.relief_meters.max(self.least_relief_meters)))
        };
        let matches: Vec<Vec<_>> =
            rows.par_iter().map(|&row| columns.iter().map(|&column| matched(column, row)).collect()).collect();

        let radius = (PATCH_RADIUS * ratio as f32).ceil() as isize - 1;
        let side = 2 * radius as usize + 1;
        let weights = Grid::from_fn(Dims::square(side), |x, y| {
            let share = (Vec2::new(x as f32, y as f32) - radius as f32).length() / (PATCH_RADIUS * ratio as f32);
            (FRAC_PI_2 * share.min(1.0)).exact_cos().exact_powi(3)
        });
        let mut heights = plain_land(survey, ratio);
        heights.par_rows_mut().for_each(|(y, heights)| {
            let mut sums = vec![(0.0, 0.0); heights.len()];
            let first_near = rows.partition_point(|&row| ((row * ratio) as isize) < y as isize - radius);
            for (&row, matches) in rows.iter().zip(&matches).skip(first_near) {
                let down = y as isize - (row * ratio) as isize;
                if down < -radius {
                    break;
                }
                for (&column, &(place, scale)) in
                    columns.iter().zip(matches).filter_map(|(column, found)| Some((column, found.as_ref()?)))
                {
                    let detail = &self.details[usize::from(place.phase)][ratio.ilog2() as usize - 1];
                    let [middle_x, middle_y] = place.sample.map(|sample| usize::from(sample) * ratio);
                    for (across, weight) in (-radius..).zip(weights.row((down + radius) as usize)) {
                        let Some(sum) = sums.get_mut((column * ratio).wrapping_add_signed(across)) else { continue };
                        let (x, y) = place.symmetry.apply(across, down);
                        sum.0 += weight
                            * scale
                            * detail.at(middle_x.wrapping_add_signed(x), middle_y.wrapping_add_signed(y));
                        sum.1 += weight * weight;
                    }
                }
            }
            // Dividing by the root of the squares keeps the detail's contrast where patches overlap.
            for (height, (sum, squares)) in heights.iter_mut().zip(sums) {
                *height += sum / f32::sqrt(squares + 1e-6);
            }
        });
        hold_to(&mut heights, survey, 1);
        heights
    }
}

fn unpadded(heights: &Grid, ratio: usize) -> Grid {
    let Dims { columns, rows, .. } = heights.dims();
    let margin = PADDING * ratio;
    heights.cropped(Window::spanning(margin..columns - margin, margin..rows - margin))
}
