//! What each engine takes: sizes, files and axes, and the numbers for its import dialog.

mod dialog;
pub mod godot;

pub mod unity;
mod unreal;

pub use dialog::{Dialog, Extent};
use glam::Vec3;
use talweg_core::components::Engine;
use talweg_core::limits;
use talweg_fields::{HEIGHT, Lattice};

use crate::{Content, Tiling};

/// Where the grid that an export wants comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GridOrigin {
    /// The terrain's own resolution.
    Scene,
    /// A resolution that the user asked the export for.
    Requested,
}

/// The grid nearest to `wanted` that cuts into `count` tiles each way, of a size that the engine takes.
pub fn tiling(engine: Engine, wanted: Lattice, count: usize, origin: GridOrigin) -> Result<Tiling, String> {
    let tiling = match engine {
        Engine::None | Engine::Blender => Tiling::overlapping(Tiling::tile_for(wanted, count), count),
        Engine::Unreal if count > 1 => unreal::one_landscape(wanted, count),
        Engine::Unreal | Engine::Unreal4 => unreal::landscapes(wanted, count),
        Engine::Unity => unity::tiling(wanted, count),
        Engine::Godot => godot::tiling(wanted, count, origin),
    };
    let Tiling { dims, tile, .. } = tiling;
    let most = limits::SAMPLES_A_SIDE;
    let most_in_all = limits::WORLD_SAMPLES_A_SIDE;
    if tile.longer_side() > most as usize {
        Err(format!("a file would be {tile}, and the limit is {most} samples a side; cut the land into more --tiles"))
    } else if dims.longer_side() > most_in_all as usize {
        Err(format!("{count} tiles of {tile} each way make {dims}, and the limit is {most_in_all} samples a side"))
    } else {
        Ok(tiling)
    }
}

/// A file in an engine's folder.
pub struct EngineFile {
    pub stem: String,
    pub extension: &'static str,
    pub content: Content,
}

impl EngineFile {
    pub fn new(stem: &str, extension: &'static str, content: Content) -> Self {
        Self { stem: stem.to_owned(), extension, content }
    }
}

/// The files that the engine's folder has for any scene.
pub fn files(engine: Engine) -> Vec<EngineFile> {
    let height = |extension| EngineFile::new("height", extension, Content::Field(HEIGHT));
    let albedo = EngineFile::new("albedo", "png", Content::Albedo);
    let opengl_normal = EngineFile::new("normal", "png", Content::Normal { green_is_north: true });
    let directx_normal = EngineFile::new("normal", "png", Content::Normal { green_is_north: false });
    let splat = EngineFile::new("splat", "png", Content::Splat(0));
    let splat2 = EngineFile::new("splat2", "png", Content::Splat(1));
    match engine {
        Engine::Unreal | Engine::Unreal4 => {
            let mut files = vec![height("png"), albedo, directx_normal];
            for layer in 0..8 {
                files.push(EngineFile::new(&format!("weight_{}", layer + 1), "png", Content::Weight(layer)));
            }
            files
        }
        Engine::Unity => vec![height("raw"), albedo, opengl_normal, splat, splat2],
        Engine::Godot => {
            let control = EngineFile::new("control", "exr", Content::Control);
            vec![height("exr"), albedo, opengl_normal, splat, splat2, control]
        }
        Engine::Blender | Engine::None => vec![EngineFile::new("terrain", "glb", Content::Mesh)],
    }
}

/// What follows a file's stem for the tile that is `x` from the west and `y` from the north.
pub fn tile_suffix(engine: Engine, [x, y]: [usize; 2], count: usize) -> String {
    match engine {
        _ if count == 1 => String::new(),
        Engine::Unity => format!("_{x}_{}", count - 1 - y),
        _ => format!("_x{x}_y{y}"),
    }
}

/// An engine's world, with the terrain placed in it as `dialog` says.
pub struct Axes {
    pub description: &'static str,
    pub units_per_meter: f64,
    /// Converts a position to the engine's axes. The result is still in metres.
    pub position: fn(Vec3, half_size_meters: Vec3) -> Vec3,
    /// The sign of a clockwise angle: 1 if a positive rotation about the upward axis is clockwise from above, or else
    /// -1.
    pub clockwise: f32,
}

pub fn axes(engine: Engine, extent: &Extent) -> Axes {
    let axes = |description, position, clockwise| Axes { description, units_per_meter: 1.0, position, clockwise };
    match engine {
        Engine::None => axes("metres; x east, y up, z south", |at, _| at, -1.0),
        Engine::Unreal | Engine::Unreal4 => Axes {
            units_per_meter: 100.0,
            ..axes("centimetres; x east, y south, z up", |at, _| Vec3::new(at.x, at.z, at.y), 1.0)
        },
        Engine::Unity => axes("metres; x east, y up, z north", |at, _| Vec3::new(at.x, at.y, -at.z), 1.0),
        Engine::Godot => Axes {
            units_per_meter: godot::enlargement(extent),
            ..axes("metres from the north-west corner; x east, y up, z south", |at, half| at + half, -1.0)
        },
        Engine::Blender => axes("metres; x east, y north, z up", |at, _| Vec3::new(at.x, -at.z, at.y), -1.0),
    }
}

pub fn dialog(engine: Engine, extent: &Extent, sea_level_meters: Option<f32>) -> Dialog {
    let mut dialog = match engine {
        Engine::Unreal | Engine::Unreal4 => unreal::dialog(engine, extent),
        Engine::Unity => unity::dialog(extent),
        Engine::Godot => godot::dialog(extent),
        Engine::Blender | Engine::None => Dialog {
            steps: ["Choose File, Import, glTF 2.0, and leave its settings as they are.", "The land is in metres."]
                .map(str::to_owned)
                .into(),
            fields: vec![(
                "View, Clip End",
                dialog::number((4.0 * extent.size_meters.max_element()).max(1000.0).round()),
            )],
            warnings: Vec::new(),
        },
    };
    if let Some(level_meters) = sea_level_meters {
        let level = f64::from(level_meters) * axes(engine, extent).units_per_meter;
        dialog.fields.push(("Height of the sea", dialog::number(level)));
    }
    dialog
}
