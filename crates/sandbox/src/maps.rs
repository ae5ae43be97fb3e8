//! The maps of numbers that follow from the land alone.

use std::sync::Arc;

use glam::Vec2;
use talweg_erosion::drainage::Drainage;
use talweg_fields::{Grid, Land};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Height,
    Flow,
    Wear,
    Deposit,
    Slope,
    Curvature,
    Lake,
    Water,
    Occlusion,
}

/// These first ones keep their names even in a scene with a mask of the same name.
pub const OLDEST_MEASURES: usize = 8;

impl Measure {
    pub fn of(self, land: &Land, sea_level_meters: Option<f32>) -> Arc<Grid> {
        let dims = land.lattice.dims;
        let stored = |map: &Option<Arc<Grid>>| map.clone().unwrap_or_else(|| Arc::new(Grid::zeros(dims)));
        match self {
            Self::Height => Arc::clone(&land.heights),
            Self::Flow => stored(&land.flow),
            Self::Wear => stored(&land.wear),
            Self::Deposit => stored(&land.deposit),
            Self::Lake => stored(&land.lakes),
            Self::Slope => {
                Grid::from_fn(dims, |x, y| land.gradient_and_curvature(x, y).0.length().atan().to_degrees()).into()
            }
            Self::Curvature => Grid::from_fn(dims, |x, y| land.gradient_and_curvature(x, y).1).into(),
            Self::Water => {
                let mut depths =
                    land.heights.map(|height| sea_level_meters.map_or(0.0, |level| (level - height).max(0.0)));
                land.lakes.iter().for_each(|lakes| depths.merge(lakes, f32::max));
                depths.into()
            }
            Self::Occlusion => openness(land).into(),
        }
    }

    /// What black and white stand for in an image of this grid.
    pub fn range_of(self, grid: &Grid) -> (f32, f32) {
        let (low, high) = grid.range();
        match self {
            Self::Height | Self::Flow => (low, high),
            Self::Slope => (0.0, 90.0),
            Self::Occlusion => (0.0, 1.0),
            Self::Curvature => (-high.max(-low), high.max(-low)),
            _ => (0.0, high),
        }
    }
}

/// The share of the sky that other land leaves open, beyond what a sample's own slope hides.
fn openness(land: &Land) -> Grid {
    const HEADINGS: usize = 12;
    const STEPS: i32 = 10;
    let (dims, cell) = (land.lattice.dims, land.lattice.cell_meters());
    let growth = (0.15 * dims.cells().max_element()).max(2.0).powf(1.0 / STEPS as f32);
    // Each heading's offsets in samples, with the inverse of their lengths in metres.
    let rays: [_; HEADINGS] = std::array::from_fn(|index| {
        let heading = Vec2::from_angle((index as f32 + 0.3) * std::f32::consts::TAU / HEADINGS as f32);
        let offset = |step: i32| (heading * 1.5 * growth.powf(step as f32 + 0.5 * (index % 2) as f32)).round();
        (0..STEPS).map(offset).map(|offset| (offset.as_ivec2(), (offset * cell).length_recip())).collect::<Vec<_>>()
    });
    let sine = |slope: f32| slope / (1.0 + slope * slope).sqrt();
    Grid::from_fn(dims, |column, row| {
        let (height, (gradient, _)) = (land.heights.at(column, row), land.gradient_and_curvature(column, row));
        let hidden = |ray: &Vec<(glam::IVec2, f32)>| {
            let beyond_own = ray.iter().map(|&(offset, per_meter)| {
                let (x, y) =
                    (column.wrapping_add_signed(offset.x as isize), row.wrapping_add_signed(offset.y as isize));
                let own = (gradient.dot(offset.as_vec2() * cell) * per_meter).max(0.0);
                let seen =
                    if x < dims.columns && y < dims.rows { (land.heights.at(x, y) - height) * per_meter } else { 0.0 };
                (seen - own, own)
            });
            let (excess, own) = beyond_own.fold((0.0, 0.0), |most, next| if next.0 > most.0 { next } else { most });
            sine(own + excess) - sine(own)
        };
        (1.0 - 1.6 * rays.iter().map(hidden).sum::<f32>() / HEADINGS as f32).max(0.0)
    })
}

/// Routes rain over the land, for its flow and, if it keeps them, its lakes.
pub fn with_water(land: &Land, sea_level_meters: Option<f32>, keeps_lakes: bool) -> Land {
    let mut drainage = Drainage::new(land.lattice);
    drainage.route(&land.heights, sea_level_meters, None, 0);
    let lakes = keeps_lakes.then(|| Arc::new(drainage.lake_depths(&land.heights)));
    Land { lakes, flow: Some(Arc::new(drainage.into_areas())), ..land.clone() }
}
