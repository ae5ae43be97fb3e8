//! Raising the land as it wears, so that erosion carves the designer's mountains instead of levelling them.

use std::borrow::Cow;

use glam::{Vec2, vec2};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Domain, Grid};

use crate::fluvial::Fluvial;
use crate::level::Lifts;
use crate::smooth::{blurred, spread};

/// The share of the height lost over a wide area that is given back in one step.
const BROAD_GAIN: f32 = 0.04;
/// The share of the height lost over a few cells that is given back in one step. That blurs valleys out, so it stays
/// weak until the land strays from its design.
const NEAR_GAIN: f32 = 0.04;
const MAX_NEAR_GAIN: f32 = 0.5;
/// How far the land may stray, as the spread of its change over the spread of its heights.
const TOLERATED_MISFIT: f32 = 0.18;
/// The share of the sediment on the sea floor that currents take in one step. Without it, bays would silt up.
const DISPERSAL: f32 = 0.06;
/// The stream power at which a hillside neither gains nor loses on a finer level. Crests have less, and sharpen.
const NEUTRAL_POWER: f32 = 1.7;
/// Ground flatter than this share of the mean slope is spared a finer level's gullies.
const CALM_SLOPE_SHARE: f32 = 0.45;

pub enum Rebound<'a> {
    /// On the coarsest level: uplift, and a pull back toward the designer's land.
    Shape(Box<Shape<'a>>),
    /// On finer levels: what each sample would lose in a step as an average part of its hillside.
    Slopes(Grid),
}

pub struct Shape<'a> {
    base: &'a Grid,
    /// Height above the sea or the lowest point, over that of the surroundings. It keeps a shore from rising with the
    /// mountains behind it.
    prominence: Grid,
    firmness: f32,
    sea_level_meters: f32,
    uplift_meters_a_step: f32,
    uplift_meters_so_far: f32,
    lifts: Lifts,
}

impl<'a> Rebound<'a> {
    pub fn of_shape(base: &'a Grid, settings: &Fluvial, steps: usize, sea_level_meters: Option<f32>) -> Self {
        let sea_level_meters = sea_level_meters.unwrap_or(f32::MIN);
        let floor = sea_level_meters.max(base.range().0);
        let mut prominence = base.map(|height| (height - floor).max(0.0));
        prominence.merge(&broadly_blurred(&prominence), |height, around| (height / around.max(1e-20)).min(4.0));
        Self::Shape(Box::new(Shape {
            base,
            prominence,
            firmness: settings.rebound,
            sea_level_meters,
            uplift_meters_a_step: settings.uplift_meters / steps as f32,
            uplift_meters_so_far: 0.0,
            lifts: Lifts { uplift: Grid::zeros(base.dims()), total: Grid::zeros(base.dims()) },
        }))
    }

    /// The rebound of a finer level. It also lowers `grain` on plains. `mean_drop_meters` is set if `domain` is the
    /// whole map, and is only read if it is a part.
    pub fn of_slopes(heights: &Grid, domain: &Domain, pull: f32, grain: &mut Grid, mean_drop_meters: &mut f32) -> Self {
        let mut rise = drops(heights, domain);
        if domain.is_whole() {
            *mean_drop_meters = rise.mean() as f32;
        }
        let calm_meters = (CALM_SLOPE_SHARE * *mean_drop_meters).max(1e-20);
        let vigour = blurred(rise.clone(), 2).mapped(|drop| (drop / calm_meters).min(1.0).exact_powi(2));
        grain.merge(&vigour, |grain, vigour| grain * vigour.max(0.02));
        rise.merge(&vigour, |drop, vigour| drop * vigour * pull * NEUTRAL_POWER);
        Self::Slopes(rise)
    }

    /// Metres to raise each sample by in the coming step.
    pub fn next_rise(&mut self, heights: &mut Grid, mobility: Option<&Grid>) -> Cow<'_, Grid> {
        match (self, mobility) {
            (Self::Shape(shape), _) => Cow::Owned(shape.next_rise(heights, mobility)),
            (Self::Slopes(rise), None) => Cow::Borrowed(rise),
            (Self::Slopes(rise), Some(mobility)) => {
                let mut rise = rise.clone();
                rise.merge(mobility, |rise, mobility| rise * mobility);
                Cow::Owned(rise)
            }
        }
    }

    pub fn into_lifts(self) -> Option<Lifts> {
        if let Self::Shape(shape) = self { Some(shape.lifts) } else { None }
    }
}

impl Shape<'_> {
    fn next_rise(&mut self, heights: &mut Grid, mobility: Option<&Grid>) -> Grid {
        let sea_level = self.sea_level_meters;
        let uplift = self.uplift_meters_a_step;
        heights.merge(self.base, |height, base| {
            if height <= sea_level { height - DISPERSAL * (height - base).max(0.0) } else { height }
        });
        let mut deficit = self.base.map(|base| if base > sea_level { base + self.uplift_meters_so_far } else { base });
        deficit.merge(heights, |designed, height| designed - height);
        let misfit = spread(&deficit) / (spread(self.base) + self.uplift_meters_so_far).max(1e-20);
        let near_gain = (NEAR_GAIN * (misfit / TOLERATED_MISFIT).exact_powi(6)).min(MAX_NEAR_GAIN);

        let mut rise = broadly_blurred(&deficit);
        rise.merge(&self.prominence, |deficit, prominence| BROAD_GAIN * deficit * prominence);
        rise.merge(&blurred(deficit, 12), |broad, near| self.firmness * (broad + near_gain * near));
        if let Some(mobility) = mobility {
            rise.merge(mobility, |rise, mobility| rise * mobility);
        }
        // A silted basin sinks, but never under the sea.
        rise.merge(
            heights,
            |rise, height| if height > sea_level { uplift + rise.max(0.1 * (sea_level - height)) } else { 0.0 },
        );
        self.uplift_meters_so_far += uplift;
        self.lifts.total.merge(&rise, |total, rise| total + rise);
        self.lifts.uplift.merge(heights, |so_far, height| if height > sea_level { so_far + uplift } else { so_far });
        rise
    }
}

/// Blurs over about eight cells.
fn broadly_blurred(grid: &Grid) -> Grid {
    let quarter = Dims::new(grid.dims().columns / 4 + 2, grid.dims().rows / 4 + 2);
    blurred(blurred(grid.clone(), 6).resample_linear(quarter), 8).resample_smooth(grid.dims())
}

/// How far the land falls within one cell of each sample. Unlike a gradient, this does not vanish on a crest.
fn drops(heights: &Grid, domain: &Domain) -> Grid {
    let dims = heights.dims();
    let weights = domain.cell_meters().min_element() / domain.cell_meters();
    Grid::from_fn(dims, |x, y| {
        let [west, east] = dims.beside(0, x);
        let [north, south] = dims.beside(1, y);
        let across = heights.at(west, y).min(heights.at(east, y));
        let down = heights.at(x, north).min(heights.at(x, south));
        ((heights.at(x, y) - vec2(across, down)).max(Vec2::ZERO) * weights).length()
    })
}
