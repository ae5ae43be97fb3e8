//! How tall and how steep the whole land is, for defaults that must suit a sand pit and a continent alike.

use glam::Vec2;
use talweg_fields::Grid;

#[derive(Clone, Copy)]
pub struct LandRelief {
    /// The difference in height between the lowest point and the highest.
    pub range_meters: f32,
    pub mean_slope: f32,
}

impl LandRelief {
    /// Relief is measured at the size of erosion's coarsest level, which any build has made already.
    pub(crate) const SAMPLES_A_SIDE: usize = 129;

    pub(crate) fn of(heights: &Grid, cell_meters: Vec2) -> Self {
        let (lowest, highest) = heights.range();
        let slopes = Grid::from_fn(heights.dims(), |x, y| heights.gradient_and_curvature(x, y, cell_meters).0.length());
        Self { range_meters: highest - lowest, mean_slope: slopes.mean() as f32 }
    }
}
