//! The coordinate system that GeoTIFF's keys define, whether by a code, a cited text or a key for each part.

use super::{
    CENTRE_LATITUDE, FALSE_EASTING, FALSE_NORTHING, GEOGRAPHIC, GEOGRAPHIC_SYSTEM, GeoKeys, IN_DOUBLES,
    INVERSE_FLATTENING, MODEL_TYPE, ORIGIN_LATITUDE, ORIGIN_SCALE, PROJECTION_METHOD, SEMI_MAJOR_AXIS, SEMI_MINOR_AXIS,
    STANDARD_PARALLEL, USER_DEFINED, VERTICAL_SYSTEM,
};
use crate::geo::crs::Projection;
use crate::geo::definition::{Conversion, Datum, Definition, RADIANS_PER_DEGREE, is_same_unit, prime_meridian_degrees};
use crate::geo::wkt::Node;

const DATUM: u16 = 2050;
const PRIME_MERIDIAN: u16 = 2051;
const ELLIPSOID: u16 = 2056;
const PRIME_MERIDIAN_LONGITUDE: u16 = 2061;
const TO_WGS_84: u16 = 2062;
const CONVERSION: u16 = 3074;

/// The name that well-known text gives each value of `PROJECTION_METHOD`.
const METHODS: [(u16, &str); 25] = [
    (1, "Transverse_Mercator"),
    (3, "Hotine_Oblique_Mercator"),
    (4, "Laborde_Oblique_Mercator"),
    (7, "Mercator_1SP"),
    (8, "Lambert_Conformal_Conic_2SP"),
    (9, "Lambert_Conformal_Conic_1SP"),
    (10, "Lambert_Azimuthal_Equal_Area"),
    (11, "Albers_Conic_Equal_Area"),
    (12, "Azimuthal_Equidistant"),
    (13, "Equidistant_Conic"),
    (14, "Stereographic"),
    (15, "Polar_Stereographic"),
    (16, "Oblique_Stereographic"),
    (17, "Equirectangular"),
    (18, "Cassini_Soldner"),
    (19, "Gnomonic"),
    (20, "Miller_Cylindrical"),
    (21, "Orthographic"),
    (22, "Polyconic"),
    (23, "Robinson"),
    (24, "Sinusoidal"),
    (25, "VanDerGrinten"),
    (26, "New_Zealand_Map_Grid"),
    (27, "Transverse_Mercator_South_Orientated"),
    (28, "Cylindrical_Equal_Area"),
];
/// GDAL uses EPSG's number for this method, which GeoTIFF has none for.
const OBLIQUE_MERCATOR_FROM_CENTRE: (u16, &str) = (9815, "Hotine_Oblique_Mercator_Azimuth_Center");

/// Each parameter's name, with the keys that may hold it: for a natural origin, a false origin, a centre or a pole.
const ANGLES_AND_SCALES: [(&str, &[u16]); 7] = [
    ("latitude_of_origin", &[ORIGIN_LATITUDE, 3085, CENTRE_LATITUDE]),
    ("central_meridian", &[3080, 3084, 3088, 3095]),
    ("standard_parallel_1", &[STANDARD_PARALLEL]),
    ("standard_parallel_2", &[3079]),
    ("azimuth", &[3094]),
    ("rectified_grid_angle", &[3096]),
    ("scale_factor", &[ORIGIN_SCALE, 3093]),
];
const LENGTHS: [(&str, &[u16]); 2] =
    [("false_easting", &[FALSE_EASTING, 3086, 3090]), ("false_northing", &[FALSE_NORTHING, 3087, 3091])];

impl GeoKeys {
    /// Whether the same coordinates are the same place, at the same height, in both systems.
    pub(crate) fn means_same_as(&self, other: &Self) -> bool {
        let verticals = self.known_code(VERTICAL_SYSTEM).zip(other.known_code(VERTICAL_SYSTEM));
        if verticals.is_some_and(|(ours, theirs)| ours != theirs) {
            return false;
        }
        if let (Some(ours), Some(theirs)) = (self.definition(), other.definition()) {
            return ours.means_same_as(&theirs);
        }
        let our_crs = self.crs();
        let their_crs = other.crs();
        self.epsg_code().zip(other.epsg_code()).is_none_or(|(ours, theirs)| ours == theirs)
            && our_crs.projection == their_crs.projection
            && is_same_unit(our_crs.unit, their_crs.unit)
    }

    /// A name for the system that GDAL reads: a URN, or well-known text. Keys that tie it to no body give a local plane.
    pub fn gdal_name(&self) -> String {
        let crs = self.crs();
        if let Some(code) = self.epsg_code() {
            let coded = Node::of_epsg(code).and_then(|wkt| Definition::of_wkt(&wkt));
            if coded.is_none_or(|coded| is_same_unit(coded.unit, crs.unit)) {
                return format!("urn:ogc:def:crs:EPSG::{code}");
            }
        } else if let Some(text) = self.cited_text().filter(|text| Node::parse(text).is_some()) {
            return text.to_owned();
        }
        match self.definition() {
            Some(definition) => definition.to_wkt(),
            None if crs.projection == Projection::Geographic => "urn:ogc:def:crs:EPSG::4326".to_owned(),
            None => format!(
                r#"LOCAL_CS["local",UNIT["{}",{}]]"#,
                if crs.unit == 1.0 { "metre" } else { "unnamed" },
                crs.unit
            ),
        }
    }

    /// How far east one goes to come back to the same place, in map units, if that is the same at every latitude.
    pub(crate) fn world_width(&self) -> Option<f64> {
        self.crs().world_width()
    }

    fn known_code(&self, key: u16) -> Option<u16> {
        self.code(key).filter(|code| (1..USER_DEFINED).contains(code))
    }

    fn definition(&self) -> Option<Definition> {
        let unit = self.crs().unit;
        if let Some(wkt) = self.epsg_code().and_then(Node::of_epsg).or_else(|| self.cited_wkt()) {
            return Some(Definition { unit, ..Definition::of_wkt(&wkt)? });
        }
        let is_geographic = self.code(MODEL_TYPE) == Some(GEOGRAPHIC);
        let conversion = if is_geographic { None } else { Some(self.user_defined_conversion(unit)?) };
        Some(Definition { datum: self.user_defined_datum()?, conversion, unit })
    }

    fn user_defined_conversion(&self, unit_meters: f64) -> Option<Conversion> {
        if let Some(coded) = self.known_code(CONVERSION).and_then(|code| Node::part_of_epsg(&["CONVERSION"], code)) {
            return Conversion::of_wkt(&coded, unit_meters, RADIANS_PER_DEGREE);
        }
        let code = self.code(PROJECTION_METHOD)?;
        let (_, method) =
            METHODS.into_iter().chain([OBLIQUE_MERCATOR_FROM_CENTRE]).find(|&(known, _)| known == code)?;
        let has_two_parallels = method == "Mercator_1SP" && self.number(STANDARD_PARALLEL).is_some();
        let mut parameters = Vec::new();
        for (table, factor) in [(&ANGLES_AND_SCALES[..], 1.0), (&LENGTHS[..], unit_meters)] {
            for (name, keys) in table {
                if let Some(value) = keys.iter().find_map(|&key| self.number(key)) {
                    parameters.push(((*name).to_owned(), value * factor));
                }
            }
        }
        Some(Conversion { method: if has_two_parallels { "Mercator_2SP" } else { method }.to_owned(), parameters })
    }

    fn user_defined_datum(&self) -> Option<Datum> {
        let shift = self.entry(TO_WGS_84, IN_DOUBLES).and_then(|[_, _, count, first]| {
            Some(self.doubles.get(usize::from(first)..)?.get(..usize::from(count))?.to_vec())
        });
        let shift = shift.unwrap_or_default();
        if let Some(wkt) = self.known_code(GEOGRAPHIC_SYSTEM).and_then(Node::of_epsg) {
            return Some(Datum { shift, ..Datum::of_wkt(&wkt)? });
        }
        let part = |key, keywords: &[&str]| Node::part_of_epsg(keywords, self.known_code(key)?);
        let prime_meridian_degrees = match self.number(PRIME_MERIDIAN_LONGITUDE) {
            Some(longitude) => longitude * self.user_defined_geographic().unit.to_degrees(),
            None => part(PRIME_MERIDIAN, &["PRIMEM"]).as_ref().and_then(prime_meridian_degrees).unwrap_or(0.0),
        };
        if let Some(datum) = part(DATUM, &["DATUM", "ENSEMBLE"]) {
            return Some(Datum { prime_meridian_degrees, shift, ..Datum::of_wkt(&Node::holding(datum))? });
        }
        let (radius_meters, inverse_flattening) = match self.number(SEMI_MAJOR_AXIS) {
            Some(major) => {
                let by_axes =
                    self.number(SEMI_MINOR_AXIS).filter(|&minor| minor < major).map(|minor| major / (major - minor));
                (major, self.number(INVERSE_FLATTENING).or(by_axes).unwrap_or(0.0))
            }
            None => {
                let ellipsoid = part(ELLIPSOID, &["ELLIPSOID"])?;
                (ellipsoid.number(1)? * ellipsoid.unit().unwrap_or(1.0), ellipsoid.number(2)?)
            }
        };
        // GDAL cites the parts that it has no codes for as `GCS Name = ...|Datum = ...|`.
        let cited = self.text.split('|').find_map(|part| part.strip_prefix("Datum = "));
        let name = cited.unwrap_or("unknown").to_owned();
        Some(Datum { name, epsg_code: None, radius_meters, inverse_flattening, prime_meridian_degrees, shift })
    }
}
