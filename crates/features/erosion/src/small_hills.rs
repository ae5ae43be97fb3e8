//! Hills that are too small for a level's grid.
//!
//! Each level is tuned to wear away whatever is a few of its cells wide. Where that is the whole design, as with hills of 700 m on a
//! map of 100 km, a level holds back, and leaves the work to the finer ones that can see the hills.

use serde::{Deserialize, Serialize};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Domain, Grid, OVERVIEW_SIDES};

use crate::smooth::spread;

/// The width of hills in land that is noise from one sample to the next.
const NOISE_WIDTH_CELLS: f32 = 0.5;
/// The width of hills that a level can erode in full.
const BROAD_WIDTH_CELLS: f32 = 2.2;
/// The width of fractal hills, in cells, grows by about this factor from one level to the next.
const GROWTH: f32 = 1.75;

/// Hills too narrow for a level to erode in full. Their width is the standard deviation of the heights over the usual
/// difference between neighbours.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SmallHills {
    width_cells: f32,
}

impl SmallHills {
    fn of_width(width_cells: f32) -> Option<Self> {
        (width_cells < BROAD_WIDTH_CELLS).then_some(Self { width_cells })
    }

    /// Measures the hills in a level's land. Returns `None` if they are broad enough for the level, as those are that
    /// uplift has yet to make.
    pub fn in_land(heights: &Grid, uplift_meters: f32) -> Option<Self> {
        let Dims { columns, rows, .. } = heights.dims();
        let squared_steps = Grid::from_fn(Dims::new(columns - 1, rows - 1), |x, y| {
            (heights.at(x + 1, y) - heights.at(x, y)).exact_powi(2)
                + (heights.at(x, y + 1) - heights.at(x, y)).exact_powi(2)
        });
        Self::of_width((spread(heights) + uplift_meters) / squared_steps.mean().sqrt() as f32)
    }

    /// The same hills on the next level, which is on `domain`. A tile has only a part of a large grid, so there the
    /// width is extrapolated and not measured.
    pub fn on_finer(self, heights: &Grid, domain: &Domain, uplift_meters: f32) -> Option<Self> {
        if domain.is_whole() && domain.map.dims.longer_side() <= OVERVIEW_SIDES[0] {
            Self::in_land(heights, uplift_meters)
        } else {
            Self::of_width(GROWTH * self.width_cells)
        }
    }

    /// The share of its usual work that a level does.
    pub fn work_share(hills: Option<Self>) -> f32 {
        let Some(hills) = hills else { return 1.0 };
        ((hills.width_cells - NOISE_WIDTH_CELLS) / (BROAD_WIDTH_CELLS - NOISE_WIDTH_CELLS)).max(0.0).exact_powi(2)
    }
}
