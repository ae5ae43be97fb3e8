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

/// The nearest to `wanted` that cuts into `count` tiles each way of a size that the engine takes. `is_exact` says that the
/// user asked for this grid, and not just for the scene's.
pub fn tiling(engine: Engine, wanted: Lattice, count: usize, is_exact: bool) -> Result<Tiling, String> {
    let tiling = match engine {
        Engine::None | Engine::Blender => Tiling::overlapping(Tiling::tile_for(wanted, count), count),
        Engine::Unreal if count > 1 => unreal::one_landscape(wanted, count),
        Engine::Unreal | Engine::Unreal4 => unreal::landscapes(wanted, count),
        Engine::Unity => unity::tiling(wanted, count),
        Engine::Godot => godot::tiling(wanted, count, is_exact),
    };
    let Tiling { dims, tile, .. } = tiling;
    let [most, most_in_all] = [limits::SAMPLES_A_SIDE, limits::WORLD_SAMPLES_A_SIDE];
    if tile.longer_side() > most as usize {
        Err(format!("a file would be {tile}, and the limit is {most} samples a side; cut the land into more --tiles"))
    } else if dims.longer_side() > most_in_all as usize {
        Err(format!("{count} tiles of {tile} each way make {dims}, and the limit is {most_in_all} samples a side"))
    } else {
        Ok(tiling)
    }
}

/// Each file's stem, extension and content.
pub fn files(engine: Engine) -> Vec<(String, &'static str, Content)> {
    let file = |stem: &str, extension, content| (stem.to_owned(), extension, content);
    let height = |extension| file("height", extension, Content::Field(HEIGHT));
    let looks = |green_is_north| {
        [file("albedo", "png", Content::Albedo), file("normal", "png", Content::Normal { green_is_north })]
    };
    let splats = [file("splat", "png", Content::Splat(0)), file("splat2", "png", Content::Splat(1))];
    let weights = (0..8).map(|layer| file(&format!("weight_{}", layer + 1), "png", Content::Weight(layer)));
    let control = file("control", "exr", Content::Control);
    match engine {
        Engine::Unreal | Engine::Unreal4 => [height("png")].into_iter().chain(looks(false)).chain(weights).collect(),
        Engine::Unity => [height("raw")].into_iter().chain(looks(true)).chain(splats).collect(),
        Engine::Godot => [height("exr")].into_iter().chain(looks(true)).chain(splats).chain([control]).collect(),
        Engine::Blender | Engine::None => vec![file("terrain", "glb", Content::Mesh)],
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
    /// In metres still.
    pub position: fn(Vec3, half_size_meters: Vec3) -> Vec3,
    /// 1 where a positive turn about the upward axis is clockwise from above.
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
    let in_units = |level: f32| dialog::number(f64::from(level) * axes(engine, extent).units_per_meter);
    dialog.fields.extend(sea_level_meters.map(|level| ("Height of the sea", in_units(level))));
    dialog
}
