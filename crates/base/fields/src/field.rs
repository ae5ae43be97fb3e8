//! The names of fields, and what is known of the built-in ones.

use std::sync::{Arc, LazyLock};

use crate::Grid;

/// Names a grid of numbers. A mask may have the name of a built-in field, and is another field all the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FieldId {
    BuiltIn(&'static str),
    /// A mask, by its entity's name.
    Mask(Arc<str>),
    /// The field of an entity that is not a mask, by the entity's name. Unlike a mask, it is not clamped.
    Named(Arc<str>),
    /// What the shader of the entity of this name passes to `probe`.
    Probe(Arc<str>),
    /// A number of a solver's `State` or of agents' `Trace`, as `ENTITY.MEMBER`.
    Member(Arc<str>),
    /// The whole state of the solver or agents of this name, which is not a grid.
    State(Arc<str>),
}

/// What black and white stand for in an image of a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// The field's lowest and highest values.
    Own,
    /// The field's lowest and highest values, with equal ratios for equal steps.
    Logarithmic,
    FromZero,
    /// A range that has zero in the middle.
    Signed,
    Fixed(f32, f32),
}

impl Scale {
    pub fn range_of(self, grid: &Grid) -> (f32, f32) {
        self.spanning(grid.range())
    }

    /// The values of black and white, for a field that runs from `low` to `high`.
    pub fn spanning(self, (low, high): (f32, f32)) -> (f32, f32) {
        match self {
            Self::Own | Self::Logarithmic => (low, high),
            Self::FromZero => (0.0, high),
            Self::Signed => (-high.max(-low), high.max(-low)),
            Self::Fixed(black, white) => (black, white),
        }
    }
}

/// A built-in field that users can name.
#[derive(Debug)]
pub struct FieldInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub unit: &'static str,
    pub scale: Scale,
}
inventory::collect!(FieldInfo);

impl FieldInfo {
    /// Every built-in field, sorted by name.
    pub fn all() -> &'static [&'static Self] {
        static ALL: LazyLock<Vec<&FieldInfo>> = LazyLock::new(|| {
            let mut all: Vec<_> = inventory::iter::<FieldInfo>().collect();
            all.sort_by_key(|info| info.name);
            all
        });
        &ALL
    }

    /// Finds a built-in field by its name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().copied().find(|info| info.name.eq_ignore_ascii_case(name))
    }

    pub fn id(&self) -> FieldId {
        FieldId::BuiltIn(self.name)
    }
}

impl FieldId {
    pub fn name(&self) -> &str {
        match self {
            Self::BuiltIn(name) => name,
            Self::Mask(name) | Self::Named(name) | Self::Probe(name) | Self::Member(name) | Self::State(name) => name,
        }
    }

    pub fn info(&self) -> Option<&'static FieldInfo> {
        if let Self::BuiltIn(name) = self { FieldInfo::named(name) } else { None }
    }

    pub fn scale(&self) -> Scale {
        match self {
            Self::Mask(_) => Scale::Fixed(0.0, 1.0),
            _ => self.info().map_or(Scale::Own, |info| info.scale),
        }
    }
}

/// Declares built-in fields, from any crate: `CONSTANT as "name", "unit", Scale;`.
#[macro_export]
macro_rules! fields {
    ($($(#[doc = $doc:literal])+ $constant:ident as $name:literal, $unit:literal, $scale:expr;)+) => {$(
        $(#[doc = $doc])+
        pub const $constant: $crate::FieldId = $crate::FieldId::BuiltIn($name);

        $crate::inventory::submit!($crate::FieldInfo {
            name: $name,
            doc: concat!($($doc),+).trim_ascii(),
            unit: $unit,
            scale: $scale,
        });
    )+};
}

// These fields are declared here because the renderer, running water and the shader contract know them by name.
fields! {
    /// The land itself.
    HEIGHT as "height", "m", Scale::Own;
    /// The area that drains through each sample.
    FLOW as "flow", "m²", Scale::Logarithmic;
    /// The rock that erosion took.
    WEAR as "wear", "m", Scale::FromZero;
    /// The loose cover that erosion left: sediment and scree.
    DEPOSIT as "deposit", "m", Scale::FromZero;
    /// How hard the `strata` are at the surface. It is 0 in a scene without any.
    HARDNESS as "hardness", "", Scale::Fixed(0.0, 1.0);
    /// 1 in the channels and oxbows of each `river`, and 0 from their banks on.
    RIVER as "river", "", Scale::Fixed(0.0, 1.0);
    /// 1 on each `road`, but for its tunnels, and on the road of each `spline`.
    ROAD as "road", "", Scale::Fixed(0.0, 1.0);
    /// 1 on the pad of each `site`.
    SITE as "site", "", Scale::Fixed(0.0, 1.0);
    /// 1 where the mesh of a solid, such as a cave or an arch, replaces the height grid.
    HOLE as "hole", "", Scale::Fixed(0.0, 1.0);
    /// The depth of snow, which is part of `height`.
    SNOW as "snow", "m", Scale::FromZero;
    /// The depth of glaciers, which is part of `height`.
    ICE as "ice", "m", Scale::FromZero;
    /// The depth of dunes and beaches, which is part of `height`.
    SAND as "sand", "m", Scale::FromZero;
    /// The share of the ground that is under trees.
    CANOPY as "canopy", "", Scale::Fixed(0.0, 1.0);
    /// The share of the ground that grass and herbs cover.
    TURF as "turf", "", Scale::Fixed(0.0, 1.0);
    /// The depth of lakes and rivers, or of running water in a scene that has it.
    LAKE as "lake", "m", Scale::FromZero;
    /// The depth of the sea, lakes, rivers and running water.
    WATER as "water", "m", Scale::FromZero;
}

/// What lies on the rock and its sediment, with a depth.
pub const COVERS: [FieldId; 3] = [SNOW, ICE, SAND];

/// 1 where a shader's height was not finite, and the height below it was kept instead.
pub const NON_FINITE: FieldId = FieldId::BuiltIn("non-finite");

/// The depth of rivers, which is below 0 on their banks and 0 beyond; and their speed to the east and to the south.
pub const RIVER_WATER: [FieldId; 3] =
    [FieldId::BuiltIn("river-depth"), FieldId::BuiltIn("river-east"), FieldId::BuiltIn("river-south")];
/// The speeds toward the east and the south, of `RIVER_WATER`.
pub static VELOCITY: [FieldId; 2] = [FieldId::BuiltIn("river-east"), FieldId::BuiltIn("river-south")];
