//! What a file of an export can hold.

use std::path::Path;
use std::sync::Arc;

use talweg_core::disk;
use talweg_formats::GridFormat;

use crate::maps::Measure;
use crate::stack::Kernel;

#[derive(Clone)]
pub enum Content {
    Measure(Measure),
    Mask(Arc<Kernel>),
    Albedo,
    /// Green points north as OpenGL has it, or else south as DirectX does.
    Normal {
        green_is_north: bool,
    },
    /// Four layers of the splat weights: the first four, or the second.
    Splat(usize),
    /// One of them, from 0.
    Weight(usize),
    /// The same weights as Terrain3D packs them.
    Control,
    Scatter,
    Mesh,
}

const NAMED: [(&str, Content); 16] = [
    ("height", Content::Measure(Measure::Height)),
    ("flow", Content::Measure(Measure::Flow)),
    ("wear", Content::Measure(Measure::Wear)),
    ("deposit", Content::Measure(Measure::Deposit)),
    ("slope", Content::Measure(Measure::Slope)),
    ("curvature", Content::Measure(Measure::Curvature)),
    ("lake", Content::Measure(Measure::Lake)),
    ("water", Content::Measure(Measure::Water)),
    ("occlusion", Content::Measure(Measure::Occlusion)),
    ("albedo", Content::Albedo),
    ("normal", Content::Normal { green_is_north: true }),
    ("normal-dx", Content::Normal { green_is_north: false }),
    ("splat", Content::Splat(0)),
    ("splat2", Content::Splat(1)),
    ("scatter", Content::Scatter),
    ("mesh", Content::Mesh),
];

impl Content {
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.into_iter().map(|(name, _)| name)
    }

    pub fn named(name: &str) -> Option<Self> {
        NAMED.into_iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, content)| content)
    }

    pub fn is_painted(&self) -> bool {
        matches!(self, Self::Albedo | Self::Splat(_) | Self::Weight(_) | Self::Control | Self::Mesh)
    }

    pub fn usual_extension(&self) -> &'static str {
        match self {
            Self::Scatter => "json",
            Self::Mesh => "glb",
            _ => "png",
        }
    }

    pub fn check_extension(&self, path: &Path) -> Result<(), String> {
        match self {
            Self::Measure(_) | Self::Mask(_) => GridFormat::of(path).map(drop).ok_or_else(|| {
                "the extension chooses the format: .png, .r16, .r32, .exr or .tif for numbers, .glb for a mesh, or .json \
                 for scatter; a folder needs an engine"
                    .to_owned()
            }),
            _ if disk::has_extension(path, self.usual_extension()) => Ok(()),
            _ => Err(format!("this map is written as .{}", self.usual_extension())),
        }
    }
}
