//! A coordinate system in full, whichever way it was spelt: to compare two, and to write one that has no code.

use std::fmt::Write;

use super::crs::letters_of;
use super::wkt::Node;

pub const RADIANS_PER_DEGREE: f64 = std::f64::consts::PI / 180.0;

#[derive(Clone, Debug)]
pub struct Datum {
    pub name: String,
    pub epsg_code: Option<u16>,
    pub radius_meters: f64,
    /// The inverse flattening of the ellipsoid, or 0 for a sphere.
    pub inverse_flattening: f64,
    pub prime_meridian_degrees: f64,
    /// The three or seven numbers that take the datum to WGS 84, if the file gives them.
    pub shift: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Conversion {
    pub method: String,
    /// Each parameter's name and value. Angles are in degrees and lengths in metres.
    pub parameters: Vec<(String, f64)>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub datum: Datum,
    /// The map projection, or `None` for longitude and latitude.
    pub conversion: Option<Conversion>,
    /// The size of one map unit: in radians for a geographic system, and otherwise in metres.
    pub unit: f64,
}

/// What a projection's parameter is for. Each dialect has several names for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Easting,
    Northing,
    Scale,
    StandardParallel,
    Longitude,
    Latitude,
    Azimuth,
    GridAngle,
}

const ROLES: [(&str, Role); 10] = [
    ("easting", Role::Easting),
    ("northing", Role::Northing),
    ("scalefactor", Role::Scale),
    ("standardparallel", Role::StandardParallel),
    ("centralmeridian", Role::Longitude),
    ("longitudeof", Role::Longitude),
    ("latitudeof", Role::Latitude),
    ("azimuth", Role::Azimuth),
    ("rectified", Role::GridAngle),
    ("angle", Role::GridAngle),
];

/// Parts of the names of methods, and the family that each means. The first that fits counts.
const FAMILIES: [(&str, &str); 23] = [
    ("southori", "south-oriented"),
    ("transverse", "transverse"),
    ("gausskruger", "transverse"),
    ("obliquemercator", "oblique"),
    ("rectifiedskew", "oblique"),
    ("pseudomercator", "web"),
    ("auxiliarysphere", "web"),
    ("mercator", "mercator"),
    ("albers", "albers"),
    ("conformal", "conformal conic"),
    ("azimuthalequalarea", "azimuthal equal-area"),
    ("cylindricalequalarea", "cylindrical equal-area"),
    ("polarstereo", "polar"),
    ("northpole", "polar"),
    ("southpole", "polar"),
    ("obliquestereo", "double stereographic"),
    ("doublestereo", "double stereographic"),
    ("equirectangular", "equirectangular"),
    ("equidistantcylindrical", "equirectangular"),
    ("platecarr", "equirectangular"),
    ("cassini", "cassini"),
    ("polyconic", "polyconic"),
    ("krovak", "krovak"),
];

impl Role {
    fn of(name: &str) -> Option<Self> {
        let letters = letters_of(name);
        ROLES.iter().find(|(part, _)| letters.contains(part)).map(|&(_, role)| role)
    }

    fn is_length(self) -> bool {
        matches!(self, Self::Easting | Self::Northing)
    }

    /// How far two values of a parameter may differ, since texts round their numbers. It comes to about a centimetre on
    /// the ground.
    fn tolerance(self) -> f64 {
        if self.is_length() { 0.01 } else { 1e-7 }
    }
}

impl Datum {
    /// Reads a node that holds a datum, at any depth, and perhaps a prime meridian.
    pub fn of_wkt(wkt: &Node) -> Option<Self> {
        let datum = wkt.find(&["DATUM", "ENSEMBLE", "GEODETICDATUM"])?;
        let ellipsoid = datum.find(&["SPHEROID", "ELLIPSOID"])?;
        let shift = datum.find(&["TOWGS84"]).map(|node| (0..7).filter_map(|at| node.number(at)).collect());
        Some(Self {
            name: datum.name().to_owned(),
            epsg_code: datum.epsg_code(),
            radius_meters: ellipsoid.number(1)? * ellipsoid.unit().unwrap_or(1.0),
            inverse_flattening: ellipsoid.number(2)?,
            prime_meridian_degrees: wkt.find(&["PRIMEM"]).and_then(prime_meridian_degrees).unwrap_or(0.0),
            shift: shift.unwrap_or_default(),
        })
    }

    /// The last two digits of the first number in the datum's name. Names vary too much to compare, but all keep their
    /// year.
    fn year(&self) -> Option<u64> {
        // GDAL names a datum that it does not know after its ellipsoid, whose year is another.
        if self.name.to_lowercase().contains("unknown") {
            return None;
        }
        let number = self.name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
        number.parse::<u64>().ok().map(|year| year % 100)
    }

    fn means_same_as(&self, other: &Self) -> bool {
        let is_named_alike = match self.epsg_code.zip(other.epsg_code) {
            Some((ours, theirs)) => ours == theirs,
            None => self.year().zip(other.year()).is_none_or(|(ours, theirs)| ours == theirs),
        };
        is_named_alike
            && (self.radius_meters - other.radius_meters).abs() < 0.01
            && (self.inverse_flattening - other.inverse_flattening).abs() < 1e-4
            && (self.prime_meridian_degrees - other.prime_meridian_degrees).abs() < 1e-6
    }
}

pub fn prime_meridian_degrees(node: &Node) -> Option<f64> {
    Some(node.number(1)? * node.unit().map_or(1.0, f64::to_degrees))
}

impl Conversion {
    /// Reads a projection's method and parameters. The older dialects give no unit with a parameter, which then has the
    /// system's `unit_meters` or `unit_radians`.
    pub fn of_wkt(node: &Node, unit_meters: f64, unit_radians: f64) -> Option<Self> {
        let mut parameters = Vec::new();
        for parameter in node.children(&["PARAMETER"]) {
            let factor = match Role::of(parameter.name()) {
                Some(role) if role.is_length() => parameter.unit().unwrap_or(unit_meters),
                Some(Role::Scale) | None => 1.0,
                Some(_) => parameter.unit().unwrap_or(unit_radians).to_degrees(),
            };
            parameters.push((parameter.name().to_owned(), parameter.number(1)? * factor));
        }
        Some(Self { method: node.find(&["PROJECTION", "METHOD"])?.name().to_owned(), parameters })
    }

    fn family(&self) -> String {
        let letters = letters_of(&self.method);
        for (part, family) in FAMILIES {
            if letters.contains(part) {
                return family.to_owned();
            }
        }
        letters
    }

    /// The values of the parameters with this role, sorted, since the two standard parallels may come in either order.
    fn values_of(&self, role: Role) -> Vec<f64> {
        let matching = self.parameters.iter().filter(|(name, _)| Role::of(name) == Some(role));
        let mut values: Vec<_> = matching.map(|&(_, value)| value).collect();
        values.sort_by(f64::total_cmp);
        values
    }

    /// Dialects leave out different parameters that follow from the rest, so only those that both give are compared.
    fn means_same_as(&self, other: &Self) -> bool {
        let agrees = |role: Role| {
            let mut pairs = self.values_of(role).into_iter().zip(other.values_of(role));
            pairs.all(|(ours, theirs)| (ours - theirs).abs() < role.tolerance())
        };
        self.family() == other.family() && ROLES.iter().all(|&(_, role)| agrees(role))
    }
}

impl Definition {
    pub fn of_wkt(wkt: &Node) -> Option<Self> {
        let unit_radians = wkt.geographic().and_then(Node::unit).unwrap_or(RADIANS_PER_DEGREE);
        let Some(projected) = wkt.projected() else {
            return Some(Self { datum: Datum::of_wkt(wkt.geographic()?)?, conversion: None, unit: unit_radians });
        };
        let unit = projected.unit()?;
        let mut conversion =
            Conversion::of_wkt(projected.find(&["CONVERSION"]).unwrap_or(projected), unit, unit_radians)?;
        // The first version of the OGC's text has no name for Web Mercator's method, and calls it plain Mercator.
        if letters_of(projected.name()).contains("pseudomercator") {
            "Popular Visualisation Pseudo Mercator".clone_into(&mut conversion.method);
        }
        Some(Self { datum: Datum::of_wkt(projected)?, conversion: Some(conversion), unit })
    }

    pub fn means_same_as(&self, other: &Self) -> bool {
        let is_projected_alike = match (&self.conversion, &other.conversion) {
            (Some(ours), Some(theirs)) => ours.means_same_as(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        is_projected_alike && is_same_unit(self.unit, other.unit) && self.datum.means_same_as(&other.datum)
    }

    /// The definition as well-known text, in the OGC's first version.
    pub fn to_wkt(&self) -> String {
        let Some(Conversion { method, parameters }) = &self.conversion else { return self.geographic_wkt(self.unit) };
        let geographic = self.geographic_wkt(RADIANS_PER_DEGREE);
        let mut text = format!(r#"PROJCS["unnamed",{geographic},PROJECTION["{method}"]"#);
        for (name, value) in parameters {
            let value = if Role::of(name).is_some_and(Role::is_length) { value / self.unit } else { *value };
            _ = write!(text, r#",PARAMETER["{name}",{value}]"#);
        }
        format!(r#"{text},UNIT["{}",{}]]"#, if self.unit == 1.0 { "metre" } else { "unnamed" }, self.unit)
    }

    fn geographic_wkt(&self, unit_radians: f64) -> String {
        let Datum { name, epsg_code, radius_meters, inverse_flattening, prime_meridian_degrees, shift } = &self.datum;
        let name = name.replace('"', "");
        let mut datum = format!(r#"DATUM["{name}",SPHEROID["unnamed",{radius_meters},{inverse_flattening}]"#);
        if !shift.is_empty() {
            _ = write!(datum, ",TOWGS84[{}]", shift.iter().map(f64::to_string).collect::<Vec<_>>().join(","));
        }
        if let Some(code) = epsg_code {
            _ = write!(datum, r#",AUTHORITY["EPSG","{code}"]"#);
        }
        let meridian = if *prime_meridian_degrees == 0.0 { "Greenwich" } else { "unnamed" };
        let unit = if is_same_unit(unit_radians, RADIANS_PER_DEGREE) { "degree" } else { "unnamed" };
        format!(
            r#"GEOGCS["unnamed",{datum}],PRIMEM["{meridian}",{prime_meridian_degrees}],UNIT["{unit}",{unit_radians}]]"#
        )
    }
}

/// Whether two sizes of a unit agree. Texts round them, but the two kinds of foot differ by only two millionths.
pub fn is_same_unit(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 1e-7
}
