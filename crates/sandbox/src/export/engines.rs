//! What each engine takes: sizes, files and axes, and the numbers for its import dialog.

use glam::{DVec2, Vec3};
use serde_json::{Value, json};
use talweg_core::components::Engine;
use talweg_core::{Dims, Lattice};

use super::{Bundle, Content};
use crate::maps::Measure;

/// Epic's recommended sizes: samples, quads to a section, and sections along a component.
const UNREAL_SIZES: [[usize; 3]; 7] =
    [[127, 63, 2], [253, 63, 2], [505, 63, 2], [1009, 63, 2], [2017, 63, 2], [4033, 63, 2], [8129, 127, 2]];

fn unreal_size(samples: usize) -> [usize; 3] {
    let side = nearest(samples, UNREAL_SIZES.map(|[side, ..]| side));
    UNREAL_SIZES.into_iter().find(|size| size[0] == side).unwrap_or(UNREAL_SIZES[0])
}

fn nearest(samples: usize, sizes: impl IntoIterator<Item = usize>) -> usize {
    let distance = |size: &usize| (*size as f64 / samples as f64).ln().abs();
    sizes.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(samples)
}

/// The size of one of `count` tiles each way.
pub fn nearest_size(engine: Engine, wanted: Lattice, count: usize) -> Dims {
    let longest = wanted.dims.columns.max(wanted.dims.rows);
    let shares = (wanted.size_meters / wanted.size_meters.max_element()).as_dvec2();
    let dims = |side: &dyn Fn(f64) -> usize| Dims::new(side(shares.x), side(shares.y));
    match engine {
        Engine::None | Engine::Blender => wanted.dims,
        Engine::Unity => Dims::square(nearest(longest, (5..=12).map(|power| (1 << power) + 1))),
        Engine::Unreal => {
            let [side, quads, sections] = unreal_size(longest);
            let components = ((side - 1) / (quads * sections)) as f64;
            dims(&|share| ((components * share).round() as usize).max(1) * quads * sections + 1)
        }
        // Terrain3D has one spacing for both axes, so the short side has as many samples as make its cells square.
        Engine::Godot => {
            let cells = (nearest(longest, (6..=14).map(|power| 1 << power)) * count - 1) as f64;
            dims(&|share| (((cells * share + 1.0) / count as f64).round() as usize).max(2))
        }
    }
}

/// Each file's stem, extension and content.
pub fn files(engine: Engine) -> Vec<(String, &'static str, Content)> {
    let file = |stem: &str, extension, content| (stem.to_owned(), extension, content);
    let height = |extension| file("height", extension, Content::Measure(Measure::Height));
    let looks = [
        file("albedo", "png", Content::Albedo),
        file("normal", "png", Content::Normal { green_is_north: engine != Engine::Unreal }),
    ];
    let splats = [file("splat", "png", Content::Splat(0)), file("splat2", "png", Content::Splat(1))];
    let weights = (0..8).map(|layer| file(&format!("weight_{}", layer + 1), "png", Content::Weight(layer)));
    match engine {
        Engine::Unreal => [height("png")].into_iter().chain(looks).chain(weights).collect(),
        Engine::Unity => [height("raw")].into_iter().chain(looks).chain(splats).collect(),
        Engine::Godot => [height("exr")].into_iter().chain(looks).chain(splats).collect(),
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
    pub position: fn(Vec3, half_size_meters: Vec3) -> Vec3,
    /// 1 where a positive turn about the upward axis is clockwise from above.
    pub clockwise: f32,
}

pub fn axes(engine: Engine) -> Axes {
    let axes = |description, position, clockwise| Axes { description, position, clockwise };
    match engine {
        Engine::None => axes("metres; x east, y up, z south", |at, _| at, -1.0),
        Engine::Unreal => axes("centimetres; x east, y south, z up", |at, _| 100.0 * Vec3::new(at.x, at.z, at.y), 1.0),
        Engine::Unity => axes("metres; x east, y up, z north", |at, _| Vec3::new(at.x, at.y, -at.z), 1.0),
        Engine::Godot => axes("metres from the north-west corner; x east, y up, z south", |at, half| at + half, -1.0),
        Engine::Blender => axes("metres; x east, y north, z up", |at, _| Vec3::new(at.x, -at.z, at.y), -1.0),
    }
}

/// Where an engine's import dialog is, and each of its fields with the value for it.
pub fn dialog(bundle: &Bundle) -> (&'static str, Vec<(&'static str, Value)>) {
    let (recipe, lattice) = (&bundle.recipe, bundle.land.lattice);
    let (tile, size) = (recipe.tiling.tile, lattice.size_meters.as_dvec2());
    let cell = size / lattice.dims.cells().as_dvec2();
    let (low, high) = bundle.height_range_meters();
    // Both Unreal and Unity divide by 65,536, and the highest level is one less. Level land still needs a scale.
    let (low, span) =
        (f64::from(low), if high > low { (f64::from(high) - f64::from(low)) * 65_536.0 / 65_535.0 } else { 1.0 });
    let number = |number: f64| json!(format!("{number:.8e}").parse::<f64>().unwrap_or(number));
    let numbers = |parts: &[f64]| parts.iter().copied().map(number).collect::<Value>();
    let (place, mut fields) = match recipe.engine {
        Engine::Unreal => {
            let [_, quads, sections] = unreal_size(tile.columns.max(tile.rows));
            let components = lattice.dims.cells().as_uvec2() / (quads * sections) as u32;
            let fields = vec![
                ("Location", numbers(&[0.0, 0.0, 100.0 * (low + span / 2.0)])),
                ("Scale", numbers(&[100.0 * cell.x, 100.0 * cell.y, 100.0 * span / 512.0])),
                ("Section Size", json!([quads, quads])),
                ("Sections Per Component", json!([sections, sections])),
                ("Number of Components", json!(components.to_array())),
                ("Overall Resolution", json!([lattice.dims.columns, lattice.dims.rows])),
            ];
            ("In Landscape mode, choose Manage, New, Import from File. Give each layer its weight map.", fields)
        }
        Engine::Unity => {
            let tile_size: DVec2 = size / recipe.tiling.count as f64;
            let fields = vec![
                ("Depth", json!("Bit 16")),
                ("Resolution", json!(tile.columns)),
                ("Byte Order", json!("Windows")),
                ("Flip Vertically", json!(false)),
                ("Terrain Size", numbers(&[tile_size.x, span, tile_size.y])),
                ("Position", numbers(&[-size.x / 2.0, low, -size.y / 2.0])),
            ];
            (
                "In a terrain's settings, choose Import Raw. Position is the south-west corner's. Import splat maps with sRGB off and Non-Power of 2 at None.",
                fields,
            )
        }
        Engine::Godot => {
            let mut fields = vec![
                ("Vertex Spacing", number(if size.x >= size.y { cell.x } else { cell.y })),
                ("Import Position", json!([0, 0])),
                ("Import Scale", json!(1)),
                ("Height Offset", json!(0)),
            ];
            let step = cell * DVec2::new(tile.columns as f64, tile.rows as f64);
            fields.extend((recipe.tiling.count > 1).then(|| ("Distance between tiles", numbers(&step.to_array()))));
            (
                "Open addons/terrain_3d/tools/importer.tscn. The height file is height.exr, and the colour file albedo.png.",
                fields,
            )
        }
        Engine::Blender | Engine::None => {
            let fields = vec![("View, Clip End", number((4.0 * size.max_element()).max(1000.0).round()))];
            ("Choose File, Import, glTF 2.0, and leave its settings as they are. The land is in metres.", fields)
        }
    };
    let sea = recipe
        .sea_level_meters
        .map(|level| f64::from(level) * if recipe.engine == Engine::Unreal { 100.0 } else { 1.0 });
    fields.extend(sea.map(|level| ("Height of the sea", number(level))));
    (place, fields)
}
