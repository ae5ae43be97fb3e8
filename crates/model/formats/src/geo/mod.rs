//! Where a grid lies on the Earth, or on another body.

mod crs;
mod definition;
mod keys;
mod wkt;

use crs::{Crs, Projection};
use glam::{DAffine2, DVec2};
use talweg_exact::{ExactAngle, ExactMath};

pub use keys::GeoKeys;
use talweg_fields::Dims;
use talweg_scene::components::HeightUnit;

#[derive(Clone, Debug, PartialEq)]
pub struct GeoReference {
    /// From a place on the grid, 0 to 1 between its outer samples, to easting and northing.
    pub map_from_uv: DAffine2,
    pub keys: GeoKeys,
}

impl GeoReference {
    /// The reference of a grid with north up. `north_west` is the place of its first sample.
    pub fn upright(north_west: DVec2, extent: DVec2, keys: GeoKeys) -> Self {
        Self { map_from_uv: DAffine2::from_cols(DVec2::X * extent.x, DVec2::NEG_Y * extent.y, north_west), keys }
    }

    pub(crate) fn of_samples(map_from_sample: DAffine2, dims: Dims, keys: GeoKeys) -> Self {
        Self { map_from_uv: map_from_sample * DAffine2::from_scale(dims.cells().as_dvec2()), keys }
    }

    /// The top and left sides of the grid, in metres east and north, as they measure through its middle.
    fn sides_meters(&self, crs: &Crs) -> [DVec2; 2] {
        let meters_per_unit = crs.meters_per_unit(self.map_from_uv.transform_point2(DVec2::splat(0.5)));
        [self.map_from_uv.matrix2.x_axis, self.map_from_uv.matrix2.y_axis].map(|side| side * meters_per_unit)
    }

    /// The ground distance between the outer samples.
    pub fn size_meters(&self) -> DVec2 {
        self.sides_meters(&self.keys.crs()).map(DVec2::length).into()
    }

    pub(crate) fn nominal_size_meters(&self) -> DVec2 {
        self.sides_meters(&self.keys.nominal_crs()).map(DVec2::length).into()
    }

    /// The unit of the eastings and northings, if that is a length.
    pub(crate) fn map_unit(&self) -> Option<HeightUnit> {
        let crs = self.keys.crs();
        if crs.projection == Projection::Geographic { None } else { HeightUnit::of_meters(crs.unit) }
    }

    /// A note for each way in which a terrain, which is a plain rectangle with north up, differs from the grid on the
    /// ground.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let crs = self.keys.crs();
        let mut caveats = Vec::new();
        let [across, down] = self.sides_meters(&crs);
        let turn_degrees = across.exact_angle().to_degrees();
        let corner_degrees = across.perp_dot(down).exact_atan2(across.dot(down)).abs().to_degrees();
        if turn_degrees.abs() >= 0.05 {
            let way = if turn_degrees > 0.0 { "anticlockwise" } else { "clockwise" };
            caveats.push(format!(
                "its grid is turned {:.1}° {way} on the map, and the top of the grid is taken as north",
                turn_degrees.abs()
            ));
        }
        if (corner_degrees - 90.0).abs() >= 0.5 {
            caveats.push(format!("its rows and columns meet at {corner_degrees:.1}°, and are taken to be square on"));
        }
        if let Projection::Distorting(name) = crs.projection {
            caveats.push(format!("its cells are taken as they measure on its {name} map, which distorts the ground"));
        }
        caveats
    }

    /// The reference of another grid, given how places on it lie on this one.
    pub fn through(&self, uv_from_other_uv: DAffine2) -> Self {
        Self { map_from_uv: self.map_from_uv * uv_from_other_uv, keys: self.keys.clone() }
    }
}
