//! Builds the frozen scenes with no disk and no GPU, so that it can run wherever the engine compiles. The exit code is
//! the number of maps whose hash is not the one in `tests/frozen/land.txt`.

use std::process::ExitCode;

use include_dir::{Dir, include_dir};
use talweg_core::{Key, MemoryStore, Storage};
use talweg_engine::{Engine, Goal, Host, Settings};
use talweg_export::ExportRequest;
use talweg_fields::FieldInfo;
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

fn hash_of(engine: &mut Engine, scene: &str, field: &FieldInfo) -> Option<Key> {
    let maps = vec![field.name.to_owned()];
    let goal = Goal::Export(ExportRequest { output: Some("out.r32".into()), maps, ..ExportRequest::default() });
    let request = engine.open(format!("{scene}/scene.ron").as_ref(), goal).ok()?;
    let grid = engine.build_to_end(&request).export()?.maps.get_or_zeros(&field.id());
    Some(Key::of_bytes(bytemuck::cast_slice(grid.values())))
}

fn main() -> ExitCode {
    let listing = FROZEN.get_file("land.txt").and_then(|file| file.contents_utf8()).expect("the hashes are frozen");
    let lines: Vec<Vec<_>> = listing.lines().map(|line| line.split(' ').collect()).collect();
    let mut wrong_count = 0;
    for of_scene in lines.chunk_by(|line, next| line[0] == next[0]) {
        let scene = of_scene[0][0];
        let mut engine = engine_on(scene);
        for line in of_scene {
            // The scatter is no field, and only a host writes its file.
            let Some(field) = FieldInfo::all().iter().find(|field| field.name == line[1]) else { continue };
            if hash_of(&mut engine, scene, field).is_none_or(|hash| hash.to_string() != line[2]) {
                eprintln!("{scene} has other {}", field.name);
                wrong_count += 1;
            }
        }
    }
    ExitCode::from(wrong_count)
}
