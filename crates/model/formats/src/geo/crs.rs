//! Coordinate systems, as far as they decide how much ground a cell covers.
//!
//! The formulas are those of Snyder, "Map Projections: A Working Manual" (1987).

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;
use talweg_exact::ExactMath;

use super::wkt::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipsoid {
    pub radius_meters: f64,
    pub eccentricity_squared: f64,
}

impl Ellipsoid {
    pub const WGS_84: Self = Self { radius_meters: 6_378_137.0, eccentricity_squared: 0.006_694_379_990_14 };

    /// A sphere has an `inverse_flattening` of 0.
    pub fn new(radius_meters: f64, inverse_flattening: f64) -> Self {
        let flattening = if inverse_flattening > 1.0 { inverse_flattening.recip() } else { 0.0 };
        Self { radius_meters, eccentricity_squared: flattening * (2.0 - flattening) }
    }

    pub fn of_wkt(wkt: &Node) -> Option<Self> {
        let node = wkt.find(&["SPHEROID", "ELLIPSOID"])?;
        Some(Self::new(node.number(1)? * node.unit().unwrap_or(1.0), node.number(2)?))
    }

    /// The ground that a radian covers at a latitude: along the parallel, and along the meridian.
    fn meters_per_radian(self, latitude: f64) -> DVec2 {
        let squash = 1.0 - self.eccentricity_squared * latitude.exact_sin().exact_powi(2);
        self.radius_meters / squash.sqrt()
            * DVec2::new(latitude.exact_cos(), (1.0 - self.eccentricity_squared) / squash)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Projection {
    /// Longitude and latitude.
    Geographic,
    /// A projection that is made for a region, and is close to true within it: UTM, a state plane, a national grid.
    Regional,
    Mercator,
    WebMercator,
    Equirectangular,
    CylindricalEqualArea,
    PolarStereographic,
    /// Any other projection that spans the world, by name. Its cells are sheared, so no two lengths describe them.
    Distorting(String),
}

impl Projection {
    fn named(name: &str) -> Self {
        let letters = letters_of(name);
        let has = |parts: &[&str]| parts.iter().any(|part| letters.contains(part));
        if has(&["transverse", "oblique"]) {
            Self::Regional
        } else if has(&["pseudomercator", "mercatorauxiliarysphere"]) {
            Self::WebMercator
        } else if has(&["mercator"]) {
            Self::Mercator
        } else if has(&["equirectangular", "equidistantcylindrical", "platecarr", "simplecyl"]) {
            Self::Equirectangular
        } else if has(&["cylindricalequalarea", "behrmann"]) {
            Self::CylindricalEqualArea
        } else if has(&["polarstereo", "northpole", "southpole"]) {
            Self::PolarStereographic
        } else if has(&["sinusoidal", "mollweide", "robinson", "miller", "eckert", "grinten", "equalearth", "goode"]) {
            Self::Distorting(name.replace('_', " "))
        } else {
            Self::Regional
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Crs {
    pub projection: Projection,
    /// The size of one map unit: in radians for a geographic system, and otherwise in metres.
    pub unit: f64,
    pub body: Ellipsoid,
    pub false_origin_meters: DVec2,
    pub origin_latitude_radians: f64,
    pub true_latitude_radians: Option<f64>,
    pub scale: f64,
}

impl Default for Crs {
    /// A plane in metres.
    fn default() -> Self {
        Self {
            projection: Projection::Regional,
            unit: 1.0,
            body: Ellipsoid::WGS_84,
            false_origin_meters: DVec2::ZERO,
            origin_latitude_radians: 0.0,
            true_latitude_radians: None,
            scale: 1.0,
        }
    }
}

impl Crs {
    pub fn degrees() -> Self {
        Self { projection: Projection::Geographic, unit: 1_f64.to_radians(), ..Self::default() }
    }

    pub fn of_wkt(wkt: &Node) -> Option<Self> {
        let body = Ellipsoid::of_wkt(wkt).unwrap_or(Ellipsoid::WGS_84);
        let Some(projected) = wkt.projected() else {
            return match wkt.geographic() {
                Some(node) => Some(Self { unit: node.unit().unwrap_or(Self::degrees().unit), body, ..Self::degrees() }),
                None => Some(Self { unit: wkt.find(&["LOCAL_CS", "ENGCRS"])?.unit()?, ..Self::default() }),
            };
        };
        let unit = projected.unit()?;
        let conversion = projected.find(&["CONVERSION"]).unwrap_or(projected);
        let parameter = |parts: &[&str], usual_unit: f64| {
            let is_meant = |node: &&Node| parts.iter().any(|part| letters_of(node.name()).contains(part));
            let node = conversion.children(&["PARAMETER"]).find(is_meant)?;
            Some(node.number(1)? * node.unit().unwrap_or(usual_unit))
        };
        let angle = |parts: &[&str]| parameter(parts, Self::degrees().unit);
        let [easting, northing] = ["falseeasting", "falsenorthing"].map(|name| parameter(&[name], unit).unwrap_or(0.0));
        // The first version of the OGC's text has no name for Web Mercator's method, and calls it plain Mercator.
        let is_web = letters_of(projected.name()).contains("pseudomercator");
        let method = conversion.find(&["PROJECTION", "METHOD"]).map_or("", Node::name);
        Some(Self {
            projection: if is_web { Projection::WebMercator } else { Projection::named(method) },
            unit,
            body,
            false_origin_meters: DVec2::new(easting, northing),
            origin_latitude_radians: angle(&["latitudeoforigin", "latitudeofnaturalorigin"]).unwrap_or(0.0),
            true_latitude_radians: angle(&["standardparallel"]),
            scale: parameter(&["scalefactor"], 1.0).unwrap_or(1.0),
        })
    }

    /// The radius of the cylinder that a cylindrical projection is unrolled from.
    fn cylinder_radius_meters(&self) -> f64 {
        self.scale * self.body.meters_per_radian(self.true_latitude_radians.unwrap_or(0.0)).x
    }

    /// The width of the world in map units, for a map whose meridians are upright lines.
    pub fn world_width(&self) -> Option<f64> {
        match self.projection {
            Projection::Geographic => Some(TAU / self.unit),
            Projection::Mercator
            | Projection::WebMercator
            | Projection::Equirectangular
            | Projection::CylindricalEqualArea => Some(TAU * self.cylinder_radius_meters() / self.unit),
            Projection::Regional | Projection::PolarStereographic | Projection::Distorting(_) => None,
        }
    }

    /// The ground that one map unit covers at a place, along the map's x and y.
    pub fn meters_per_unit(&self, place: DVec2) -> DVec2 {
        let body = self.body;
        let from_origin = place * self.unit - self.false_origin_meters;
        let cylinder = self.cylinder_radius_meters();
        let ground_per_meter = match self.projection {
            Projection::Geographic => body.meters_per_radian(from_origin.y),
            Projection::Regional | Projection::Distorting(_) => DVec2::ONE,
            Projection::WebMercator => {
                let latitude = (from_origin.y / cylinder).exact_sinh().exact_atan();
                body.meters_per_radian(latitude) * DVec2::new(1.0, latitude.exact_cos()) / cylinder
            }
            Projection::Mercator => {
                let eccentricity = body.eccentricity_squared.sqrt();
                let mut latitude = 0.0_f64;
                for _ in 0..5 {
                    let correction = eccentricity * libm::atanh(eccentricity * latitude.exact_sin());
                    latitude = (from_origin.y / cylinder + correction).exact_sinh().exact_atan();
                }
                DVec2::splat(body.meters_per_radian(latitude).x / cylinder)
            }
            Projection::Equirectangular => {
                let latitude = self.origin_latitude_radians + from_origin.y / body.radius_meters;
                body.meters_per_radian(latitude) / DVec2::new(cylinder, body.radius_meters)
            }
            Projection::CylindricalEqualArea => {
                let squash = |sine: f64| (1.0 - body.eccentricity_squared * sine * sine).exact_powf(2.0 / 3.0);
                let on_sphere = from_origin.y * cylinder / body.radius_meters.exact_powi(2);
                let mut sine = on_sphere;
                for _ in 0..3 {
                    sine = on_sphere * squash(sine) / (1.0 - body.eccentricity_squared);
                }
                let across = body.meters_per_radian(sine.clamp(-1.0, 1.0).exact_asin()).x / cylinder;
                DVec2::new(across, across.recip())
            }
            Projection::PolarStereographic => {
                let true_latitude = self.true_latitude_radians.unwrap_or(self.origin_latitude_radians).abs();
                let true_latitude = if true_latitude > 0.0 { true_latitude } else { FRAC_PI_2 };
                let at_pole = self.scale * (1.0 + true_latitude.exact_sin()) / 2.0;
                let tangent = from_origin.length() / (2.0 * body.radius_meters * at_pole);
                DVec2::splat((at_pole * (1.0 + tangent * tangent)).recip())
            }
        };
        ground_per_meter * self.unit
    }
}

/// A name's letters and digits in lower case, since each dialect spaces and capitalises names in its own way.
pub fn letters_of(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}
