//! GeoTIFF's keys, by their numbers in OGC 19-008r4.

mod meaning;

use glam::DVec2;
use talweg_scene::components::HeightUnit;

use super::crs::{Crs, Ellipsoid, Projection, letters_of};
use super::wkt::Node;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const CITATION: u16 = 1026;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNITS: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const PROJECTION_METHOD: u16 = 3075;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const STANDARD_PARALLEL: u16 = 3078;
const ORIGIN_LATITUDE: u16 = 3081;
const FALSE_EASTING: u16 = 3082;
const FALSE_NORTHING: u16 = 3083;
const CENTRE_LATITUDE: u16 = 3089;
const ORIGIN_SCALE: u16 = 3092;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_CITATION: u16 = 4097;
const VERTICAL_UNITS: u16 = 4099;

/// The tags in which a key's value lies, when it is no short number.
const IN_DOUBLES: u16 = 34_736;
const IN_TEXT: u16 = 34_737;

const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const USER_DEFINED: u16 = 32_767;
const METRE: u16 = 9001;
const FOOT: u16 = 9002;
const US_FOOT: u16 = 9003;
/// GDAL and ArcGIS put a system that the keys cannot describe into a citation, after this prefix.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// A coordinate system, kept as it came in so that it can go out again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeoKeys {
    pub(crate) directory: Vec<u16>,
    pub(crate) doubles: Vec<f64>,
    pub(crate) text: String,
}

impl GeoKeys {
    fn of_entries(model_type: u16, entry: [u16; 4]) -> Self {
        let entries = [[1, 1, 0, 3], [MODEL_TYPE, 0, 1, model_type], [RASTER_TYPE, 0, 1, 1], entry];
        Self { directory: entries.concat(), ..Self::default() }
    }

    /// Longitude and latitude on WGS 84.
    pub(crate) fn degrees() -> Self {
        Self::of_entries(GEOGRAPHIC, [GEOGRAPHIC_SYSTEM, 0, 1, 4326])
    }

    /// The keys of a UTM zone, which is negative in the southern hemisphere. `datum` is named as ArcInfo or ENVI names
    /// it.
    pub(crate) fn of_utm(datum: &str, zone: i16) -> Option<Self> {
        let first_code = match (letters_of(datum).as_str(), zone) {
            ("wgs84", 1..=60) => 32_600,
            ("wgs84", -60..=-1) => 32_700,
            ("nad83" | "northamerica1983", 1..=23) => 26_900,
            ("nad27" | "northamerica1927", 1..=22) => 26_700,
            _ => return None,
        };
        Some(Self::of_entries(PROJECTED, [PROJECTED_SYSTEM, 0, 1, first_code + zone.unsigned_abs()]))
    }

    /// The system in a `.prj` file, and the unit that it gives heights.
    pub(crate) fn of_prj(text: &str) -> Option<(Self, Option<HeightUnit>)> {
        let Some(wkt) = Node::parse(text) else { return Self::of_arc_info(text) };
        Crs::of_wkt(&wkt)?;
        let coded = match wkt.projected() {
            Some(projected) => projected.epsg_code().map(|code| (PROJECTED, [PROJECTED_SYSTEM, 0, 1, code])),
            None => {
                wkt.geographic().and_then(Node::epsg_code).map(|code| (GEOGRAPHIC, [GEOGRAPHIC_SYSTEM, 0, 1, code]))
            }
        };
        let keys = match coded.filter(|(_, entry)| Node::of_epsg(entry[3]).is_some()) {
            Some((model_type, entry)) => Self::of_entries(model_type, entry),
            None => {
                // Heights go out in metres, so ESRI's vertical system is left behind.
                let horizontal = text.split(",VERTCS[").next().unwrap_or(text).trim();
                let plain = horizontal.replace(|c: char| !c.is_ascii_graphic() || c == '|', " ");
                let text = format!("{WKT_PREFIX}{plain}|");
                let entry = [PROJECTED_CITATION, IN_TEXT, text.len().try_into().ok()?, 0];
                Self { text, ..Self::of_entries(USER_DEFINED, entry) }
            }
        };
        Some((keys, wkt.vertical().and_then(Node::unit).and_then(HeightUnit::of_meters)))
    }

    /// Reads the older kind of `.prj`, with a key and a value on each line. Of a projection other than UTM, only the
    /// unit is kept.
    fn of_arc_info(text: &str) -> Option<(Self, Option<HeightUnit>)> {
        let value = |key: &str| {
            let mut pairs = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
            pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.trim().to_uppercase())
        };
        let is_south = value("yshift").and_then(|meters| meters.parse::<f64>().ok()) == Some(1e7);
        let zone = value("zone")
            .and_then(|zone| zone.parse::<i16>().ok())
            .map(|zone| if is_south { -zone.saturating_abs() } else { zone });
        let utm = value("datum").zip(zone).and_then(|(datum, zone)| Self::of_utm(&datum, zone));
        let keys = match (value("projection")?.as_str(), value("units")?.as_str()) {
            ("GEOGRAPHIC", "DD") => Self::degrees(),
            ("UTM", "METERS") if let Some(keys) = utm => keys,
            (_, "METERS") => Self::of_entries(PROJECTED, [LINEAR_UNITS, 0, 1, METRE]),
            (_, "FEET") => Self::of_entries(PROJECTED, [LINEAR_UNITS, 0, 1, US_FOOT]),
            _ => return None,
        };
        Some((keys, value("zunits").and_then(|name| HeightUnit::spelled(&name))))
    }

    fn entry(&self, key: u16, location: u16) -> Option<[u16; 4]> {
        self.directory.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[..2] == [key, location]).copied()
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key, 0).map(|entry| entry[3])
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.entry(key, IN_DOUBLES)?[3])).copied()
    }

    fn cited_text(&self) -> Option<&str> {
        self.text.split_once(WKT_PREFIX)?.1.split('|').next()
    }

    fn cited_wkt(&self) -> Option<Node> {
        Node::parse(self.cited_text()?)
    }

    pub(crate) fn names_a_system(&self) -> bool {
        [MODEL_TYPE, GEOGRAPHIC_SYSTEM, PROJECTED_SYSTEM, LINEAR_UNITS].iter().any(|&key| self.code(key).is_some())
    }

    /// The offset in raster space from a sample's column and row to the sample: 0 for pixel-is-point, or half a pixel
    /// for pixel-is-area.
    pub(crate) fn sample_offset(&self) -> DVec2 {
        DVec2::splat(if self.code(RASTER_TYPE) == Some(2) { 0.0 } else { 0.5 })
    }

    /// The system's EPSG code, or `None` if the file defines a system of its own or has none.
    fn epsg_code(&self) -> Option<u16> {
        let is_geographic = self.code(MODEL_TYPE) == Some(GEOGRAPHIC);
        self.code(if is_geographic { GEOGRAPHIC_SYSTEM } else { PROJECTED_SYSTEM })
            .filter(|code| (1..USER_DEFINED).contains(code))
    }

    pub(super) fn crs(&self) -> Crs {
        let is_geographic = self.code(MODEL_TYPE) == Some(GEOGRAPHIC);
        let coded = self.code(if is_geographic { GEOGRAPHIC_SYSTEM } else { PROJECTED_SYSTEM }).and_then(Node::of_epsg);
        let crs = coded.or_else(|| self.cited_wkt()).and_then(|wkt| Crs::of_wkt(&wkt));
        let crs = crs.unwrap_or_else(|| {
            if is_geographic { self.user_defined_geographic() } else { self.user_defined_projected() }
        });
        // A file may use a known projection with another unit.
        match self.linear_unit_meters() {
            Some(unit) if crs.projection != Projection::Geographic => Crs { unit, ..crs },
            _ => crs,
        }
    }

    fn linear_unit_meters(&self) -> Option<f64> {
        self.code(LINEAR_UNITS).and_then(unit_of_code).map(HeightUnit::meters).or(self.number(LINEAR_UNIT_SIZE))
    }

    fn user_defined_body(&self) -> Ellipsoid {
        if let Some(major) = self.number(SEMI_MAJOR_AXIS) {
            let by_axes = self.number(SEMI_MINOR_AXIS).map(|minor| major / (major - minor));
            return Ellipsoid::new(major, self.number(INVERSE_FLATTENING).or(by_axes).unwrap_or(0.0));
        }
        let Some(wkt) = self.code(GEOGRAPHIC_SYSTEM).and_then(Node::of_epsg) else { return Ellipsoid::WGS_84 };
        Ellipsoid::of_wkt(&wkt).unwrap_or(Ellipsoid::WGS_84)
    }

    fn user_defined_geographic(&self) -> Crs {
        let unit_degrees = match self.code(ANGULAR_UNITS) {
            Some(9101) => 1_f64.to_degrees(),
            Some(9103) => 1.0 / 60.0,
            Some(9104) => 1.0 / 3600.0,
            Some(9105 | 9106) => 0.9,
            _ => 1.0,
        };
        Crs { unit: unit_degrees.to_radians(), body: self.user_defined_body(), ..Crs::degrees() }
    }

    fn user_defined_projected(&self) -> Crs {
        let distorting = |name: &str| Projection::Distorting(name.to_owned());
        let projection = match self.code(PROJECTION_METHOD) {
            Some(7) => Projection::Mercator,
            Some(15) => Projection::PolarStereographic,
            Some(17) => Projection::Equirectangular,
            Some(20) => distorting("Miller"),
            Some(23) => distorting("Robinson"),
            Some(24) => distorting("Sinusoidal"),
            Some(25) => distorting("Van der Grinten"),
            Some(28) => Projection::CylindricalEqualArea,
            _ => Projection::Regional,
        };
        let [easting, northing] = [FALSE_EASTING, FALSE_NORTHING].map(|key| self.number(key).unwrap_or(0.0));
        let origin_latitude = self.number(ORIGIN_LATITUDE).or(self.number(CENTRE_LATITUDE));
        Crs {
            projection,
            body: self.user_defined_body(),
            false_origin_meters: DVec2::new(easting, northing) * self.linear_unit_meters().unwrap_or(1.0),
            origin_latitude_radians: origin_latitude.unwrap_or(0.0).to_radians(),
            true_latitude_radians: self.number(STANDARD_PARALLEL).map(f64::to_radians),
            scale: self.number(ORIGIN_SCALE).unwrap_or(1.0),
            ..Crs::default()
        }
    }

    /// The coordinate system as the first release read it from the keys. Scenes were fitted to the sizes that it gives.
    pub(super) fn nominal_crs(&self) -> Crs {
        let feet = self.code(LINEAR_UNITS).filter(|code| [FOOT, US_FOOT].contains(code)).and_then(unit_of_code);
        match (self.code(MODEL_TYPE), self.code(PROJECTED_SYSTEM)) {
            (Some(GEOGRAPHIC), _) => Crs::degrees(),
            (_, Some(3857)) => Crs { projection: Projection::WebMercator, ..Crs::default() },
            _ => Crs { unit: feet.map_or(1.0, HeightUnit::meters), ..Crs::default() },
        }
    }

    /// The unit of height that has a key of its own.
    pub(crate) fn keyed_height_unit(&self) -> Option<HeightUnit> {
        self.code(VERTICAL_UNITS).and_then(unit_of_code)
    }

    /// The unit of height that a vertical system implies.
    pub(crate) fn implied_height_unit(&self) -> Option<HeightUnit> {
        let wkt = self.code(VERTICAL_SYSTEM).and_then(Node::of_epsg).or_else(|| self.cited_wkt())?;
        HeightUnit::of_meters(wkt.vertical()?.unit()?)
    }

    /// The keys to write once the heights have been converted to metres. A vertical system in feet gives way to the one
    /// in metres that it derives from, or is dropped.
    pub(crate) fn for_meters(&self) -> Self {
        let units = [self.keyed_height_unit(), self.implied_height_unit()];
        let Some((header, entries)) = self.directory.as_chunks::<4>().0.split_first() else { return self.clone() };
        if units.iter().flatten().all(|&unit| unit == HeightUnit::Metres) {
            return self.clone();
        }
        let in_meters = self.code(VERTICAL_SYSTEM).and_then(|code| match self.implied_height_unit() {
            Some(HeightUnit::Metres) => Some(code),
            _ => Node::of_epsg(code)?.find(&["BASEVERTCRS"])?.epsg_code(),
        });
        let converted = entries.iter().filter_map(|&entry| match entry[0] {
            CITATION | VERTICAL_CITATION => None,
            VERTICAL_SYSTEM => in_meters.map(|code| [VERTICAL_SYSTEM, 0, 1, code]),
            VERTICAL_UNITS => Some([VERTICAL_UNITS, 0, 1, METRE]),
            _ => Some(entry),
        });
        let entries: Vec<_> = converted.collect();
        let header = [header[0], header[1], header[2], entries.len() as u16];
        Self { directory: [&header, entries.as_flattened()].concat(), ..self.clone() }
    }
}

/// The unit that an EPSG code stands for. The feet of other old surveys differ from the international one by a few
/// millionths.
fn unit_of_code(code: u16) -> Option<HeightUnit> {
    Some(match code {
        METRE => HeightUnit::Metres,
        FOOT | 9005 | 9041 | 9051 | 9061 | 9070 | 9080..=9083 | 9094 | 9095 => HeightUnit::Feet,
        US_FOOT => HeightUnit::UsFeet,
        9036 => HeightUnit::Kilometres,
        1025 => HeightUnit::Millimetres,
        1033 => HeightUnit::Centimetres,
        _ => return None,
    })
}
