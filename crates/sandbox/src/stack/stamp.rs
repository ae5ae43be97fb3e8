//! Laying a heightmap on the land.

use std::sync::Arc;

use glam::{DAffine2, DVec2, Vec2};
use talweg_core::Key;
use talweg_core::components::{Blend, Heightmap};
use talweg_fields::{Grid, Land};
use talweg_formats::Dem;

/// Of the heightmap's extent. A sample on its very edge must not fall off by rounding.
const EDGE_TOLERANCE: f64 = 1e-6;

pub struct Stamp {
    pub key: Key,
    pub dem: Arc<Dem>,
    /// With its size worked out.
    pub settings: Heightmap,
}

impl Stamp {
    /// From a place on the terrain to the same place on the heightmap, each from 0 to 1.
    pub fn uv_from_terrain_uv(&self, terrain_size_meters: Vec2, offset_meters: Vec2) -> DAffine2 {
        let position_from_uv = |size: Vec2, turn_degrees: f32, middle: Vec2| {
            DAffine2::from_scale_angle_translation(
                size.as_dvec2(),
                f64::from(turn_degrees).to_radians(),
                middle.as_dvec2(),
            ) * DAffine2::from_translation(DVec2::splat(-0.5))
        };
        let Heightmap { size_meters, rotation_degrees, position_meters, .. } = self.settings;
        position_from_uv(size_meters, rotation_degrees, position_meters).inverse()
            * position_from_uv(terrain_size_meters, 0.0, offset_meters)
    }

    pub fn lay_on(&self, land: &Land) -> Grid {
        let Heightmap { blend, scale, offset_meters, feather_meters, size_meters, .. } = self.settings;
        let uv_from_sample = self.uv_from_terrain_uv(land.lattice.size_meters, land.offset_meters)
            * DAffine2::from_scale(land.lattice.dims.cells().as_dvec2().recip());
        Grid::from_fn(land.lattice.dims, |column, row| {
            let (uv, below) =
                (uv_from_sample.transform_point2(DVec2::new(column as f64, row as f64)), land.heights.at(column, row));
            let inside = uv.min(1.0 - uv);
            if inside.min_element() < -EDGE_TOLERANCE {
                return below;
            }
            let height = (self.dem.values.sample_cubic(uv) * scale + offset_meters)
                .clamp(-super::HIGHEST_METERS, super::HIGHEST_METERS);
            let blended = match blend {
                Blend::Replace => height,
                Blend::Add => below + height,
                Blend::Max => below.max(height),
            };
            if feather_meters == 0.0 {
                return blended;
            }
            let share = (inside.as_vec2() * size_meters / feather_meters).clamp(Vec2::ZERO, Vec2::ONE);
            let weight = (share * share * (3.0 - 2.0 * share)).element_product();
            below * (1.0 - weight) + blended * weight
        })
    }
}
