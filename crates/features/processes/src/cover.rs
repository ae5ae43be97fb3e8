//! Laying a solver's snow, ice or sand on land that is finer than its own grid.
//!
//! The solver never saw that land's small bumps. Its cuts wear them away and its cover buries them, by no more than
//! the depth of the cut or the cover.

use talweg_fields::{Domain, FieldId, Grid, Interpolation, SNOW, ease};

/// Snow thins out between these gradients, 50° and 60°. Such slopes may be too short for the solver's grid to show.
const SLIDING_SLOPES: (f32, f32) = (1.19, 1.73);

pub struct Covered {
    /// How far what lies under the covers has risen.
    pub rise: Grid,
    pub depths: Vec<(FieldId, Grid)>,
}

/// Fits a solver's cuts and covers to `land`. `before`, `after` and `depths` are on the solver's grid, and the result
/// is on the grid of `land`.
pub fn lay_on(land: &Grid, domain: &Domain, before: &Grid, after: &Grid, depths: Vec<(FieldId, Grid)>) -> Covered {
    let mut rise = after.clone();
    for taken in [before].into_iter().chain(depths.iter().map(|(_, depths)| depths)) {
        rise.merge(taken, |rise, taken| rise - taken);
    }
    let dims = land.dims();
    let cell_meters = domain.cell_meters();
    let on_land = |coarse: &Grid| coarse.resample_to(domain.region(), Interpolation::Cubic);
    if domain.map.dims == rise.dims() {
        let depths = depths.into_iter().map(|(id, depths)| (id, depths.cropped(domain.window))).collect();
        return Covered { rise: rise.cropped(domain.window), depths };
    }
    let mut bumps = on_land(before);
    let mut rise = on_land(&rise);
    bumps.merge(land, |smooth, land| land - smooth);
    let mut worn = bumps.clone();
    worn.merge(&rise, |bump, rise| bump.max(-rise.abs()).min(rise.abs()));
    rise.merge(&worn, |rise, worn| rise - worn);
    bumps.merge(&worn, |bump, worn| bump - worn);

    let bury = |(id, coarse): (FieldId, Grid)| {
        let even = on_land(&coarse).map(|depth| depth.max(0.0));
        let depths = Grid::from_fn(dims, |x, y| {
            let slope = if id == SNOW { land.gradient_and_curvature(x, y, cell_meters).0.length() } else { 0.0 };
            let held = ease((SLIDING_SLOPES.1 - slope) / (SLIDING_SLOPES.1 - SLIDING_SLOPES.0));
            held * (even.at(x, y) - bumps.at(x, y).max(-even.at(x, y))).max(0.0)
        });
        bumps.merge(&even, |bump, depth| bump - bump.max(-depth).min(depth));
        (id, depths)
    };
    Covered { rise, depths: depths.into_iter().map(bury).collect() }
}
