//! Where a grid lies on the Earth, in GeoTIFF's terms.

use glam::{DAffine2, DVec2};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_UNITS: u16 = 4099;

/// Of the WGS 84 ellipsoid.
const EQUATOR_RADIUS_METERS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// A coordinate system, kept as it came in so that it can go out again untouched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeoKeys {
    pub(crate) directory: Vec<u16>,
    pub(crate) doubles: Vec<f64>,
    pub(crate) text: String,
}

impl GeoKeys {
    /// Longitude and latitude on WGS 84.
    pub(crate) fn degrees() -> Self {
        let entries = [[1, 1, 0, 3], [MODEL_TYPE, 0, 1, 2], [RASTER_TYPE, 0, 1, 1], [GEOGRAPHIC_SYSTEM, 0, 1, 4326]];
        Self { directory: entries.concat(), ..Self::default() }
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.directory.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }

    /// Where a sample lies in raster space, from its column and row: on them, or in the middle of their pixel.
    pub(crate) fn sample_offset(&self) -> DVec2 {
        DVec2::splat(if self.code(RASTER_TYPE) == Some(2) { 0.0 } else { 0.5 })
    }

    /// Returns the length of the unit of height. From then on it is the metre, as everything in Talweg is.
    pub(crate) fn take_height_unit_meters(&mut self) -> f64 {
        let unit_meters = unit_meters(self.code(VERTICAL_UNITS));
        let entries = self.directory.as_chunks_mut::<4>().0.iter_mut().skip(1);
        entries.filter(|entry| entry[..2] == [VERTICAL_UNITS, 0]).for_each(|entry| entry[3] = 9001);
        unit_meters
    }
}

/// By EPSG code: the foot, the US survey foot, or else the metre.
fn unit_meters(code: Option<u16>) -> f64 {
    match code {
        Some(9002) => 0.3048,
        Some(9003) => 1200.0 / 3937.0,
        _ => 1.0,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct GeoReference {
    /// From a place on the grid, 0 to 1 between its outer samples, to easting and northing.
    pub map_from_uv: DAffine2,
    pub keys: GeoKeys,
}

impl GeoReference {
    /// For a grid with north up. `north_west` is the place of its first sample.
    pub fn upright(north_west: DVec2, extent: DVec2, keys: GeoKeys) -> Self {
        Self { map_from_uv: DAffine2::from_cols(DVec2::X * extent.x, DVec2::NEG_Y * extent.y, north_west), keys }
    }

    /// The ground distance between the outer samples, measured through the middle.
    pub fn size_meters(&self) -> DVec2 {
        let northing = self.map_from_uv.transform_point2(DVec2::splat(0.5)).y;
        // Ground metres for each radian of longitude and of latitude.
        let radii = |latitude: f64| {
            let squash = 1.0 - ECCENTRICITY_SQUARED * latitude.sin().powi(2);
            EQUATOR_RADIUS_METERS / squash.sqrt() * DVec2::new(latitude.cos(), (1.0 - ECCENTRICITY_SQUARED) / squash)
        };
        let meters_a_unit = if self.keys.code(MODEL_TYPE) == Some(2) {
            radii(northing.to_radians()) * 1_f64.to_radians()
        } else if self.keys.code(PROJECTED_SYSTEM) == Some(3857) {
            // Web Mercator's metres are true only at the equator.
            let latitude = (northing / EQUATOR_RADIUS_METERS).sinh().atan();
            radii(latitude) * DVec2::new(1.0, latitude.cos()) / EQUATOR_RADIUS_METERS
        } else {
            DVec2::splat(unit_meters(self.keys.code(LINEAR_UNITS)))
        };
        let sides = self.map_from_uv.matrix2;
        DVec2::new((sides.x_axis * meters_a_unit).length(), (sides.y_axis * meters_a_unit).length())
    }

    /// The reference of another grid, given how places on it lie on this one.
    pub fn through(&self, uv_from_other_uv: DAffine2) -> Self {
        Self { map_from_uv: self.map_from_uv * uv_from_other_uv, keys: self.keys.clone() }
    }
}
