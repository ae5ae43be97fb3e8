//! The ways of looking at the land, and the scales of those that show numbers.

use std::str::FromStr;

use talweg_exact::ExactMath;
use talweg_fields::{DEPOSIT, FieldInfo, Grid, WEAR};
use talweg_scene::{Legend, Srgb, Value};

use crate::Ground;

/// What a picture shows. `render/view.wgsl` depends on the order of the variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Lit,
    Clay,
    Height,
    Slope,
    Normals,
    Flow,
    Wear,
    Deposit,
    Contours,
    Wireframe,
    Probe,
}

impl View {
    pub const ALL: [Self; 11] = {
        use View::*;
        [Lit, Clay, Height, Slope, Normals, Flow, Wear, Deposit, Contours, Wireframe, Probe]
    };
    pub const NAMES: [&str; 11] =
        ["lit", "clay", "height", "slope", "normals", "flow", "wear", "deposit", "contours", "wireframe", "probe"];

    /// The names of the views, and then of the built-in fields that have no view and are shown like a probe.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        let fields = FieldInfo::all().iter().map(|info| info.name);
        Self::NAMES.into_iter().chain(fields.filter(|name| !Self::NAMES.contains(name)))
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn legend(self, ground: &Ground) -> Option<Legend> {
        const HEAT: [u32; 5] = [0x1b2145, 0x5b3a86, 0xb8527a, 0xf0914f, 0xfbf0a6];
        const WATER: [u32; 5] = [0x3a414d, 0x35577a, 0x2a7fb8, 0x5fd0e6, 0xf2ffff];
        const SAND: [u32; 5] = [0x3a414d, 0x587566, 0x9c9a5c, 0xe2bd6b, 0xfff3cf];
        const PAPER: [u32; 5] = [0xbfd8b0, 0xdde4b8, 0xf0e6bd, 0xe9d2b0, 0xfaf7f2];
        let land = &ground.land;
        let (lowest, highest) = ground.height_range_meters;
        let area = land.lattice.size_meters.element_product();
        let (title, colours, low, high) = match self {
            Self::Lit | Self::Clay | Self::Normals | Self::Wireframe => return None,
            Self::Probe => match &land.probe {
                Some(probe) => (&*probe.source, HEAT, probe.range.0, probe.range.1),
                None => ("No shader calls probe(value)", HEAT, 0.0, 1.0),
            },
            Self::Height => ("Height, m", Legend::HYPSOMETRIC, lowest, highest),
            Self::Contours => ("Height, m", PAPER, lowest, highest),
            Self::Slope => ("Slope, degrees", HEAT, 0.0, 60.0),
            Self::Flow => {
                ("Area drained, m²", WATER, (area.exact_log10() - 5.0).round(), (area.exact_log10() - 1.0).round())
            }
            Self::Wear => ("Wear, m", HEAT, 0.0, round_up(typical_most(land.field(&WEAR)))),
            Self::Deposit => ("Deposit, m", SAND, 0.0, round_up(typical_most(land.field(&DEPOSIT)))),
        };
        let high = if high > low { high } else { low + 1.0 };
        Some(Legend {
            title: title.to_owned(),
            colours: colours.map(Srgb::from_code),
            range: (low, high),
            is_logarithmic: self == Self::Flow,
            contour_meters: (self == Self::Contours).then(|| round_up((high - low) / 40.0)),
        })
    }
}

impl FromStr for View {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Ok(Self::ALL[Value::Text(name.to_owned()).choice(&Self::NAMES)?])
    }
}

/// A value that few samples exceed, so that one deep spot does not darken the whole view.
fn typical_most(map: Option<&Grid>) -> f32 {
    let values = map.map_or(&[][..], Grid::values);
    let mut some: Vec<f32> =
        values.iter().step_by(values.len() / 4099 + 1).copied().filter(|&value| value > 0.0).collect();
    some.sort_by(f32::total_cmp);
    some.get(some.len() * 9 / 10).copied().unwrap_or(1.0)
}

/// Rounds up to one of 1, 2, 4, 10, 20 and so on, which all divide neatly by four.
fn round_up(value: f32) -> f32 {
    let decade = 10_f32.exact_powf(value.exact_log10().floor());
    [1.0, 2.0, 4.0].map(|step| step * decade).into_iter().find(|&step| step >= value).unwrap_or(10.0 * decade)
}
