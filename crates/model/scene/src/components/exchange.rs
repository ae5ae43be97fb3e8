//! Heights that come from a file, and the files that the land goes to.

use glam::{UVec2, Vec2};
use talweg_fields::{COVERS, FieldId};

use crate::schema::MaskName;
use crate::{choice, component};

choice!(Blend { Replace as "replace", Add as "add", Max as "max" });
choice!(LandPart { Surface as "surface", Bed as "bed", Snow as "snow", Ice as "ice", Sand as "sand" });
choice!(Encoding { Auto as "auto", Grey as "grey", Terrarium as "terrarium", TerrainRgb as "terrain-rgb" });
choice!(RawType {
    Auto as "auto", U8 as "u8", I8 as "i8", U16 as "u16", I16 as "i16", U32 as "u32", I32 as "i32", F32 as "f32", F64 as "f64",
});
choice!(HeightUnit {
    Auto as "auto", Metres as "metres", Feet as "feet", UsFeet as "us-feet", Kilometres as "kilometres",
    Decimetres as "decimetres", Centimetres as "centimetres", Millimetres as "millimetres",
});

impl LandPart {
    /// The field that holds this part's depth. `None` for the surface and the bed.
    pub fn cover(self) -> Option<FieldId> {
        COVERS.into_iter().find(|id| id.name() == self.name())
    }
}

impl RawType {
    /// What NumPy, GDAL and C call this type.
    pub fn other_names(self) -> &'static [&'static str] {
        match self {
            Self::Auto => &[],
            Self::U8 => &["uint8", "byte"],
            Self::I8 => &["int8"],
            Self::U16 => &["uint16"],
            Self::I16 => &["int16"],
            Self::U32 => &["uint32"],
            Self::I32 => &["int32"],
            Self::F32 => &["float32", "float"],
            Self::F64 => &["float64", "double"],
        }
    }
}

impl HeightUnit {
    pub fn meters(self) -> f64 {
        match self {
            Self::Auto | Self::Metres => 1.0,
            Self::Feet => 0.3048,
            Self::UsFeet => 1200.0 / 3937.0,
            Self::Kilometres => 1e3,
            Self::Decimetres => 0.1,
            Self::Centimetres => 0.01,
            Self::Millimetres => 1e-3,
        }
    }

    /// The unit that is `meters` long, to within 0.01%.
    pub fn of_meters(meters: f64) -> Option<Self> {
        let error = |unit: &Self| (unit.meters() / meters - 1.0).abs();
        Self::ALL[1..].iter().copied().min_by(|a, b| error(a).total_cmp(&error(b))).filter(|unit| error(unit) < 1e-4)
    }

    /// What users and GIS programs call this unit.
    pub fn other_names(self) -> &'static [&'static str] {
        match self {
            Self::Auto => &[],
            Self::Metres => &["m", "metre", "meter", "meters"],
            Self::Feet => &["ft", "foot", "international-foot", "international-feet"],
            Self::UsFeet => {
                &["us-ft", "ftus", "ft-us", "us-foot", "foot-us", "us-survey-foot", "us-survey-feet", "survey-feet"]
            }
            Self::Kilometres => &["km", "kilometre", "kilometer", "kilometers"],
            Self::Decimetres => &["dm", "decimetre", "decimeter", "decimeters"],
            Self::Centimetres => &["cm", "centimetre", "centimeter", "centimeters"],
            Self::Millimetres => &["mm", "millimetre", "millimeter", "millimeters"],
        }
    }

    /// Finds a unit by any of its names, however the name is spaced and capitalised.
    pub fn spelled(text: &str) -> Option<Self> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        Self::ALL[1..].iter().copied().find(|unit| unit.name() == name || unit.other_names().contains(&name.as_str()))
    }
}

component! {
    /// A step of the stack that takes heights from a file: a whole base, or a stamp.
    Heightmap as "heightmap" in Shape, Shapes, Icon("image") {
        /// A GeoTIFF, `.asc`, `.bil`, `.flt`, DTED, `.hgt`, `.zip`, PNG, EXR, `.r16`, `.raw` or `.r32` file; or a folder of survey tiles.
        file as "file": String = String::new();
        /// How it meets the land that earlier steps have made.
        blend as "blend": Blend = Blend::Replace;
        /// What its change of height is a change of. `bed` is the ground under any snow, ice and sand, which stay as deep as they are.
        part as "part": LandPart = LandPart::Surface;
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// Turns it clockwise.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// Its extent, from its first sample to its last. 0 means the file's own, or else the terrain's.
        size_meters as "size": Vec2 = Vec2::ZERO, 0..=10_000_000, "m";
        /// What the file's heights are in. `auto` takes the file's word, or else metres.
        height_unit as "height_unit": HeightUnit = HeightUnit::Auto;
        /// Multiplies the file's heights, once they are in metres.
        scale as "scale": f32 = 1.0, -1e9..=1e9;
        /// Added to them after that.
        offset_meters as "offset": f32 = 0.0, -1e9..=1e9, "m";
        /// The distance inside its edge over which it fades in.
        feather_meters as "feather": f32 = 0.0, 0..=10_000_000, "m";
        /// Rounds off the terraces of a file of whole numbers. No value moves by more than half a level.
        smooth as "smooth": bool = false;
        /// How a picture's colours stand for heights. `auto` takes grey, and refuses to guess at colours.
        encoding as "encoding": Encoding = Encoding::Auto;
        /// Samples each way in a file with no header. 0 means that it is square.
        raw_size as "raw_size": UVec2 = UVec2::ZERO, 0..=16_385;
        /// The kind of number in a file with no header. `auto` goes by its extension and length.
        raw_type as "raw_type": RawType = RawType::Auto;
        /// Whether a file with no header starts with its south row, as Unity's do.
        south_first as "south_first": bool = false;
        /// Whether a file with no header has its high bytes first.
        big_endian as "big_endian": bool = false;
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = false;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

choice!(GameEngine { None as "none", Unreal as "unreal", Unity as "unity", Godot as "godot", Blender as "blender", Usd as "usd", Unreal4 as "ue4" });

component! {
    /// What `talweg export` writes when it is given no output, and what the editor's Export does.
    Export as "export" in Scene, Single, Icon("download") {
        /// The folder to write for an engine, or else the file to write.
        path as "path": String = "export".to_owned();
        /// Whose sizes, axes and encodings to use. `none` writes one file.
        engine as "engine": GameEngine = GameEngine::None;
        /// Samples each way. 0 means the terrain's. An engine gets the nearest size that it takes.
        resolution as "resolution": UVec2 = UVec2::ZERO, 0..=262_145;
        /// The map that one file holds; or further maps for an engine's folder, with commas between them.
        maps as "maps": String = String::new();
        /// Tiles each way.
        tiles as "tiles": u32 = 1, 1..=64;
        /// The most that a mesh may stray from the grid. 0 means a thousandth of the land's relief.
        mesh_error_meters as "mesh_error": f32 = 0.0, 0..=100_000, "m";
    }
}

/// What an `Export` would write, as far as can be told without building anything.
pub struct ExportOutline {
    /// Some grids that the engine takes, from the smallest. Empty if the engine takes any grid.
    pub resolutions: Vec<UVec2>,
    /// What `maps` can name, besides the fields of solvers and agents.
    pub maps: Vec<String>,
    pub has_mesh: bool,
    /// The grid and the files in words, or why there can be none.
    pub summary: Result<String, String>,
}

impl Export {
    pub fn map_names(&self) -> impl Iterator<Item = &str> {
        self.maps.split(',').map(str::trim).filter(|name| !name.is_empty())
    }
}
