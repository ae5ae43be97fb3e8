//! What each engine takes: sizes, files and axes, and the numbers for its import dialog.

mod blender;
mod dialog;
pub mod godot;
pub mod unity;
pub mod unreal;
mod usd;

pub use dialog::{Dialog, Extent};
use glam::Vec3;
use talweg_core::{Picture, limits};
use talweg_fields::Lattice;
use talweg_scene::components::GameEngine;

use crate::{Content, Tiling};

/// What differs from one engine to the next.
pub struct Target {
    /// Like `tiling`, with no check of the limits.
    tiling: fn(Lattice, usize, GridOrigin) -> Tiling,
    /// Whether the engine takes a grid of any size.
    pub takes_any_grid: bool,
    /// The files that the engine's folder has for any scene.
    pub files: fn() -> Vec<EngineFile>,
    /// The files that it also has for a scene with solids.
    pub files_for_solids: fn() -> Vec<EngineFile>,
    pub axes: fn(&Extent) -> Axes,
    dialog: fn(&Extent) -> Dialog,
    /// Takes the number of tiles each way.
    pub importer: fn(usize) -> Option<Importer>,
    /// Whether tiles are numbered from the south, and the rows of a `.raw` file run from there.
    pub starts_in_south: bool,
    /// Whether splat maps lie on a grid of their own, as `unity::splat_map` makes them.
    pub has_splat_grid: bool,
    /// Converts the albedo to the RGBA picture that the engine takes.
    pub colour_map: Option<fn(&Picture) -> Picture>,
}

pub fn of(engine: GameEngine) -> &'static Target {
    match engine {
        GameEngine::None => &blender::NO_ENGINE,
        GameEngine::Blender => &blender::TARGET,
        GameEngine::Godot => &godot::TARGET,
        GameEngine::Unity => &unity::TARGET,
        GameEngine::Unreal => &unreal::TARGET,
        GameEngine::Usd => &usd::TARGET,
        GameEngine::Unreal4 => &unreal::TARGET_4,
    }
}

/// The script that brings a folder into its engine.
pub struct Importer {
    pub file_name: &'static str,
    pub text: &'static str,
    /// Tells the user how to run the script.
    pub instruction: &'static str,
}

/// Where the grid that an export wants comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GridOrigin {
    /// The terrain's own resolution.
    Scene,
    /// A resolution that the user asked the export for.
    Requested,
}

/// The grid nearest to `wanted` that cuts into `count` tiles each way, of a size that the engine takes.
pub fn tiling(engine: GameEngine, wanted: Lattice, count: usize, origin: GridOrigin) -> Result<Tiling, String> {
    let tiling = (of(engine).tiling)(wanted, count, origin);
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

impl Axes {
    fn in_meters(description: &'static str, position: fn(Vec3, Vec3) -> Vec3, clockwise: f32) -> Self {
        Self { description, units_per_meter: 1.0, position, clockwise }
    }
}

pub fn axes(engine: GameEngine, extent: &Extent) -> Axes {
    (of(engine).axes)(extent)
}

/// What follows a file's stem for the tile that is `x` from the west and `y` from the north.
pub fn tile_suffix(engine: GameEngine, [x, y]: [usize; 2], count: usize) -> String {
    if count == 1 {
        String::new()
    } else if of(engine).starts_in_south {
        format!("_{x}_{}", count - 1 - y)
    } else {
        format!("_x{x}_y{y}")
    }
}

pub fn dialog(engine: GameEngine, extent: &Extent, sea_level_meters: Option<f32>) -> Dialog {
    let mut dialog = (of(engine).dialog)(extent);
    if let Some(level_meters) = sea_level_meters {
        let level = f64::from(level_meters) * axes(engine, extent).units_per_meter;
        dialog.fields.push(("Height of the sea", dialog::number(level)));
    }
    dialog
}
