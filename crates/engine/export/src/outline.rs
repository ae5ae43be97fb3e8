//! What the editor's dialog says of an export before it is made.

use std::path::Path;

use glam::UVec2;
use talweg_core::paths;
use talweg_fields::{Dims, FieldId, Lattice};
use talweg_scene::Scene;
use talweg_scene::components::{Export, ExportOutline, GameEngine, Terrain};

use crate::items::engine_items;
use crate::targets::GridOrigin;
use crate::{Content, Tiling, targets};

pub fn outline(scene: &Scene, settings: &Export) -> ExportOutline {
    let lattice = scene.single::<Terrain>().unwrap_or_default().lattice();
    let engine = settings.engine;
    let masks: Vec<_> = scene.field_names().sources().map(|entity| scene.name(entity)).collect();
    let content_of = |name: &str| match Content::named(name) {
        Some(content) => content,
        None if masks.iter().any(|mask| mask == name) => Content::Field(FieldId::Mask(name.into())),
        None => Content::Field(FieldId::Member(name.into())),
    };
    let path = Path::new(&settings.path);
    let mut files = Vec::new();
    let has_mesh = if engine == GameEngine::None {
        files.push(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        paths::has_extension(path, "glb")
    } else {
        let maps = settings.map_names().map(|name| (name, content_of(name))).collect();
        let items = engine_items(scene, engine, Path::new(""), maps);
        for item in &items {
            match item.content {
                Content::Weight(0) => files.push("a weight map for each layer in use".to_owned()),
                Content::Splat(0) => files.push("a splat map for each four layers in use".to_owned()),
                Content::Level => files.push("models, textures and level.json".to_owned()),
                Content::Weight(_) | Content::Splat(_) => {}
                _ => files.push(item.path.display().to_string()),
            }
        }
        let importer = if (crate::targets::of(engine).importer)(1).is_some() { "an importer, " } else { "" };
        files.push(format!("water.json, {importer}import.txt and import.json"));
        items.iter().any(|item| item.content == Content::Mesh)
    };
    let summary = tiling(lattice, settings).map(|tiling| match tiling.count {
        1 => format!("Writes {} samples: {}.", tiling.dims, files.join(", ")),
        _ => format!(
            "Writes {} samples, in {} tiles of {}: {}.",
            tiling.dims,
            tiling.windows().count(),
            tiling.tile,
            files.join(", ")
        ),
    });
    let built_in = Content::names().map(str::to_owned).filter(|name| !masks.contains(name));
    ExportOutline {
        resolutions: resolutions(lattice, settings),
        maps: masks.iter().cloned().chain(built_in).collect(),
        has_mesh,
        summary,
    }
}

fn tiling(terrain: Lattice, settings: &Export) -> Result<Tiling, String> {
    let engine = settings.engine;
    let count = settings.tiles as usize;
    match settings.resolution.to_array().map(|side| side as usize) {
        [0, 0] => targets::tiling(engine, terrain, count, GridOrigin::Scene),
        [columns, rows] if columns.min(rows) >= 2 => {
            targets::tiling(engine, terrain.with_dims(Dims::new(columns, rows)), count, GridOrigin::Requested)
        }
        _ => Err("a resolution is 0, or at least 2 each way".to_owned()),
    }
}

/// The resolutions to offer: for each power of two, the nearest that the engine takes.
fn resolutions(terrain: Lattice, settings: &Export) -> Vec<UVec2> {
    if targets::of(settings.engine).takes_any_grid {
        return Vec::new();
    }
    let shape = terrain.size_meters / terrain.size_meters.max_element();
    let nearest = |power: u32| {
        let resolution = (shape * (settings.tiles << power) as f32).as_uvec2().max(UVec2::ONE) + 1;
        let Dims { columns, rows, .. } = tiling(terrain, &Export { resolution, ..settings.clone() }).ok()?.dims;
        Some(UVec2::new(columns as u32, rows as u32))
    };
    let mut resolutions: Vec<_> = (5..=14).filter_map(nearest).collect();
    resolutions.dedup();
    resolutions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_from_the_list_is_the_size_that_is_written() {
        let terrain = Terrain::default().lattice();
        for engine in [GameEngine::Unreal, GameEngine::Unreal4, GameEngine::Unity, GameEngine::Godot] {
            for tiles in [1, 2, 3] {
                let settings = Export { engine, tiles, ..Export::default() };
                let listed = resolutions(terrain, &settings);
                assert!(listed.len() >= 5, "{engine:?} in {tiles}: {listed:?}");
                for resolution in listed {
                    let written = tiling(terrain, &Export { resolution, ..settings.clone() }).unwrap().dims;
                    assert_eq!(
                        written,
                        Dims::new(resolution.x as usize, resolution.y as usize),
                        "{engine:?} in {tiles}"
                    );
                }
            }
        }
    }
}
