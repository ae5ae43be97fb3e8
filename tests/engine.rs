//! The engine with no host but this test: no disk, no thread and no clock.

use std::path::Path;

use talweg_core::{CancelFlag, MemoryCap, MemoryStore, Storage};
use talweg_engine::{Control, Engine, Goal, Host, Report, Settings};
use talweg_export::ExportRequest;
use talweg_fields::{Grid, HEIGHT};
use talweg_render::{FrameParams, Quality, View};
use talweg_runtime::Frame;

use crate::support::{Project, elevation, glowing, lazy_gpu, scene_of};

const SCENE: &str = "hills/scene.ron";
const ENTITIES: &str = r#"(name: "terrain", terrain: (size: 100, resolution: 33), shader: "colour.wgsl"),
    (name: "base", heightmap: (file: "base.asc")), (name: "ground", layer: (), shader: "elevation.wgsl"),
    (name: "frost", thermal: ()), (name: "spring", spring: (radius: 10, rate: 5)),"#;

fn files(height: &str, colour: &str) -> [(&'static str, String); 5] {
    [
        ("scene.ron", scene_of(ENTITIES)),
        ("base.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 100\n1 2\n3 4\n".to_owned()),
        (
            "elevation.wgsl",
            format!("import super::lib::bowl::{{bowl}};\n{}", elevation(&format!("p.below + {height} + bowl(p.pos)"))),
        ),
        ("lib/bowl.wgsl", "fn bowl(pos: vec2f) -> f32 { return 0.01 * dot(pos, pos); }".to_owned()),
        ("colour.wgsl", glowing(colour)),
    ]
}

fn store_of(height: &str, colour: &str) -> MemoryStore {
    let store = MemoryStore::default();
    for (name, text) in files(height, colour) {
        store.write(Path::new("hills").join(name), text);
    }
    store
}

fn engine_on(store: &MemoryStore, memory: MemoryCap) -> Engine {
    let storage = Storage { memory, ..Storage::new(store.clone()) };
    Engine::new(Host::new(lazy_gpu(), storage), Settings { builds_again: true, ..Settings::default() })
}

fn build(engine: &mut Engine, goal: Goal, time_secs: f32) -> anyhow::Result<Report> {
    let mut request = engine.open(SCENE.as_ref(), goal)?;
    request.frame = Frame::at(time_secs);
    Ok(engine.build_to_end(&request).clone())
}

fn export() -> Goal {
    Goal::Export(ExportRequest { output: Some("out.r32".into()), ..ExportRequest::default() })
}

fn heights_at(engine: &mut Engine, time_secs: f32) -> anyhow::Result<Grid> {
    let report = build(engine, export(), time_secs)?;
    let export = report.export().filter(|_| !report.is_broken);
    Ok(Grid::clone(&export.ok_or(anyhow::anyhow!("{:?}", report.diagnostics))?.maps.get_or_zeros(&HEIGHT)))
}

fn middle_pixel(engine: &mut Engine) -> anyhow::Result<[u8; 4]> {
    let report = build(engine, Goal::Picture(View::Lit), 0.0)?;
    let drawable = report.drawable().ok_or(anyhow::anyhow!("{:?}", report.diagnostics))?;
    let camera = drawable.scene.single().unwrap_or_default();
    let params =
        FrameParams { camera, size_pixels: [32, 32], time_secs: 0.0, view: View::Lit, quality: Quality::Draft };
    Ok(engine.draw(drawable, &params, &CancelFlag::default())?.at(16, 16))
}

#[test]
fn two_engines_in_one_process_build_step_and_draw_their_own_files_in_memory() -> anyhow::Result<()> {
    let low_store = store_of("0.0", "vec3f(1.0, 0.0, 0.0)");
    let mut low = engine_on(&low_store, MemoryCap::NONE);
    let mut high = engine_on(&store_of("500.0", "vec3f(0.0, 0.0, 1.0)"), MemoryCap::NONE);
    let low_heights = heights_at(&mut low, 0.0)?;
    let high_heights = heights_at(&mut high, 0.0)?;
    assert!((high_heights.mean() - low_heights.mean() - 500.0).abs() < 0.01);

    let [low_red, _, low_blue, _] = middle_pixel(&mut low)?;
    let [high_red, _, high_blue, _] = middle_pixel(&mut high)?;
    assert!(low_red > low_blue && high_blue > high_red);

    // The program gives the same bytes from the same files on a disk.
    let project = Project::empty();
    for (name, text) in files("0.0", "vec3f(1.0)") {
        project.write(name, text);
    }
    project.run("export . -o out.r32 --time 10").succeeds();
    let carved = heights_at(&mut low, 10.0)?;
    assert!(carved == project.grid("out.r32") && carved != low_heights);

    low_store.write("hills/elevation.wgsl", elevation("p.below + 9.0"));
    low.forget_files(&["hills/elevation.wgsl".into()]);
    assert!((heights_at(&mut low, 0.0)?.mean() - 11.5).abs() < 0.01);
    assert_eq!(heights_at(&mut high, 0.0)?, high_heights);
    Ok(())
}

#[test]
fn one_engines_cap_on_memory_and_its_cancelling_leave_another_alone() -> anyhow::Result<()> {
    let store = store_of("0.0", "vec3f(1.0)");
    let refused = build(&mut engine_on(&store, MemoryCap(Some(1))), export(), 0.0)?;
    assert!(refused.is_broken && refused.diagnostics.iter().any(|fault| fault.message.contains("--memory")));

    let mut free = engine_on(&store, MemoryCap::NONE);
    let cancel = CancelFlag::default();
    cancel.cancel();
    let request = free.open(SCENE.as_ref(), export())?;
    assert!(free.build(&request, Control::silent(&cancel)).is_none());
    assert_eq!(heights_at(&mut free, 0.0)?, heights_at(&mut engine_on(&store, MemoryCap::NONE), 0.0)?);
    Ok(())
}
