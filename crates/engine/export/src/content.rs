//! What a file of an export can hold.

use std::path::Path;

use talweg_core::paths;
use talweg_fields::{FieldId, FieldInfo};
use talweg_formats::GridFormat;

#[derive(Clone, PartialEq, Hash)]
pub enum Content {
    Field(FieldId),
    Albedo,
    /// A normal map. Green points north as OpenGL has it, or else south as DirectX does.
    Normal {
        green_is_north: bool,
    },
    /// One page of splat weights: page 0 has the first four layers, and page 1 the other four.
    Splat(usize),
    /// The weights of one splat layer, counted from 0.
    Weight(usize),
    /// The splat weights as Terrain3D packs them.
    Control,
    Scatter,
    /// Every river as a line.
    Rivers,
    /// Every road as a line.
    Roads,
    /// Every agent of a `FieldId::State`.
    Agents(FieldId),
    /// The land, and the solids at their finest.
    Mesh,
    /// Every solid, at each level of detail.
    Solids,
    /// The cells that solids replace, as an engine's own mask has them.
    Holes(HoleMask),
    /// The water's speed toward the east in red, and toward the south in green.
    Velocity,
    /// The density of one kind of mesh, of one of the plan's `covers`.
    Cover {
        cover: usize,
        kind: usize,
    },
    /// The manifest, with the models and textures that it lists.
    Level,
    /// The whole level in OpenUSD.
    Stage,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum HoleMask {
    /// A pixel for each cell, which is black in a hole. Unity takes this.
    BlackCells,
    /// A pixel for each sample, which is white in a hole. Unreal takes this for its visibility layer.
    WhiteSamples,
}

const NAMED: [(&str, Content); 11] = [
    ("albedo", Content::Albedo),
    ("normal", Content::Normal { green_is_north: true }),
    ("normal-dx", Content::Normal { green_is_north: false }),
    ("splat", Content::Splat(0)),
    ("splat2", Content::Splat(1)),
    ("scatter", Content::Scatter),
    ("mesh", Content::Mesh),
    ("solids", Content::Solids),
    ("velocity", Content::Velocity),
    ("rivers", Content::Rivers),
    ("roads", Content::Roads),
];

impl Content {
    pub fn names() -> impl Iterator<Item = &'static str> {
        FieldInfo::all().iter().map(|info| info.name).chain(NAMED.map(|(name, _)| name))
    }

    pub fn named(name: &str) -> Option<Self> {
        for (known_name, content) in NAMED {
            if known_name.eq_ignore_ascii_case(name) {
                return Some(content);
            }
        }
        FieldInfo::named(name).map(|info| Self::Field(info.id()))
    }

    pub fn is_painted(&self) -> bool {
        matches!(self, Self::Albedo | Self::Splat(_) | Self::Weight(_) | Self::Control | Self::Mesh)
    }

    /// Whether this content is written as one file for each tile.
    pub fn is_tiled(&self) -> bool {
        !matches!(self, Self::Level | Self::Stage | Self::Scatter | Self::Rivers | Self::Roads | Self::Agents(_))
    }

    pub fn usual_extension(&self) -> &'static str {
        match self {
            Self::Scatter | Self::Rivers | Self::Roads | Self::Agents(_) => "json",
            Self::Mesh | Self::Solids => "glb",
            _ => "png",
        }
    }

    pub fn check_extension(&self, path: &Path) -> Result<(), String> {
        match self {
            Self::Field(_) => GridFormat::of(path).map(drop).ok_or_else(|| {
                format!(
                    "the extension chooses the format: {} for numbers, .glb for a mesh, or .json for scatter and rivers; a folder \
                     needs an engine or --tiles",
                    GridFormat::usual_extensions().join(", ")
                )
            }),
            Self::Rivers if paths::has_extension(path, "geojson") => Ok(()),
            _ if paths::has_extension(path, self.usual_extension()) => Ok(()),
            _ => Err(format!("this map is written as .{}", self.usual_extension())),
        }
    }
}
