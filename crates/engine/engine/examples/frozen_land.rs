//! Builds the frozen scenes with no disk and no GPU, so that it can run wherever the engine compiles. The exit code is
//! the number of maps whose hash is not the one in `tests/frozen/land.txt`. Arguments name the scenes to
//! build, if not all.

use std::process::ExitCode;

use include_dir::{Dir, include_dir};
use talweg_core::{Key, MemoryStore, Storage};
use talweg_engine::{Engine, Goal, Host, Settings};
use talweg_export::{ExportRequest, scatter};
use talweg_fields::FieldInfo;
use talweg_formats::write_meshes;
use talweg_gpu::LazyGpu;

static FROZEN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../tests/frozen");

fn engine_on(scene: &str) -> Engine {
    let store = MemoryStore::default();
    for file in FROZEN.get_dir(scene).into_iter().flat_map(Dir::files) {
        store.write(file.path(), file.contents());
    }
    Engine::new(
        Host::new(LazyGpu::absent(), Storage::new(store)),
        Settings { builds_again: true, ..Settings::default() },
    )
}

fn hash_of(engine: &mut Engine, scene: &str, map: &str) -> Option<Key> {
    let field = FieldInfo::named(map);
    let extension = match map {
        "scatter" => "json",
        "solids" => "glb",
        _ => "r32",
    };
    let output = Some(format!("out.{extension}").into());
    let goal = Goal::Export(ExportRequest { output, maps: vec![map.to_owned()], ..ExportRequest::default() });
    let request = engine.open(format!("{scene}/scene.ron").as_ref(), goal).ok()?;
    let export = engine.build_to_end(&request).export()?;
    let mut bytes = Vec::new();
    match field {
        Some(field) => bytes.extend(bytemuck::cast_slice(export.maps.get_or_zeros(&field.id()).values())),
        None if map == "solids" => write_meshes(&mut bytes, &export.solid_meshes(export.land.window, true)).ok()?,
        None => scatter::write(&mut bytes, export).ok()?,
    }
    Some(Key::of_bytes(&bytes))
}

fn main() -> ExitCode {
    let listing = FROZEN.get_file("land.txt").and_then(|file| file.contents_utf8()).expect("the hashes are frozen");
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let is_wanted =
        |line: &&str| wanted.is_empty() || wanted.iter().any(|scene| line.starts_with(&format!("{scene} ")));
    let lines: Vec<Vec<_>> = listing.lines().filter(is_wanted).map(|line| line.split(' ').collect()).collect();
    let mut wrong_count = 0;
    for of_scene in lines.chunk_by(|line, next| line[0] == next[0]) {
        let scene = of_scene[0][0];
        let mut engine = engine_on(scene);
        for line in of_scene {
            if hash_of(&mut engine, scene, line[1]).is_none_or(|hash| hash.to_string() != line[2]) {
                eprintln!("{scene} has other {}", line[1]);
                wrong_count += 1;
            }
        }
    }
    ExitCode::from(wrong_count)
}
