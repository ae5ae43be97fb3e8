//! The maps that can be exported.

use std::sync::Arc;

use talweg_core::{Grid, Land};
use talweg_erosion::drainage::Drainage;

pub const MAP_NAMES: [&str; 8] = ["height", "flow", "wear", "deposit", "slope", "curvature", "lake", "water"];

#[derive(Clone, Debug)]
pub struct Map {
    pub grid: Arc<Grid>,
    /// What black and white stand for in an image.
    pub range: (f32, f32),
    /// Whether an image holds the values' logarithms, as it must to show small streams beside rivers.
    pub is_logarithmic: bool,
}

impl Map {
    /// One of `MAP_NAMES`. Any other name gives the heights.
    pub(crate) fn built_in(name: &str, land: &Land, sea_level_meters: Option<f32>) -> Self {
        let dims = land.lattice.dims;
        let stored = |map: &Option<Arc<Grid>>| map.clone().unwrap_or_else(|| Arc::new(Grid::zeros(dims)));
        let grid = match name {
            "flow" => stored(&land.flow),
            "wear" => stored(&land.wear),
            "deposit" => stored(&land.deposit),
            "lake" => stored(&land.lakes),
            "slope" => {
                Grid::from_fn(dims, |x, y| land.gradient_and_curvature(x, y).0.length().atan().to_degrees()).into()
            }
            "curvature" => Grid::from_fn(dims, |x, y| land.gradient_and_curvature(x, y).1).into(),
            "water" => {
                let mut depths =
                    land.heights.map(|height| sea_level_meters.map_or(0.0, |level| (level - height).max(0.0)));
                land.lakes.iter().for_each(|lakes| depths.merge(lakes, f32::max));
                depths.into()
            }
            _ => Arc::clone(&land.heights),
        };
        let (low, high) = grid.range();
        let range = match name {
            "height" | "flow" => (low, high),
            "slope" => (0.0, 90.0),
            "curvature" => (-high.max(-low), high.max(-low)),
            _ => (0.0, high),
        };
        Self { grid, range, is_logarithmic: name == "flow" }
    }

    pub(crate) fn of_mask(grid: Arc<Grid>) -> Self {
        Self { grid, range: (0.0, 1.0), is_logarithmic: false }
    }
}

/// Routes rain over the land, for its flow and, if it keeps them, its lakes.
pub(crate) fn with_water(land: &Land, sea_level_meters: Option<f32>, keeps_lakes: bool) -> Land {
    let mut drainage = Drainage::new(land.lattice);
    drainage.route(&land.heights, sea_level_meters, None, 0);
    let lakes = keeps_lakes.then(|| Arc::new(drainage.lake_depths(&land.heights)));
    Land { lakes, flow: Some(Arc::new(drainage.into_areas())), ..land.clone() }
}
