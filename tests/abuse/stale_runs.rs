//! After any edit, an engine that has run a scene under the clock exports what a new engine would.

use std::collections::BTreeMap;

use talweg_engine::{Engine, Goal, Request, Settings};
use talweg_export::ExportRequest;
use talweg_graph::Backend;
use talweg_runtime::Frame;
use talweg_scene::components::GameEngine;
use talweg_scene::{Edit, Scene, Slot};
use talweg_session::Options;
use talweg_shader::Library;

use super::values::other_value;
use super::{Dice, rounds};
use crate::support::{Project, lazy_gpu, scene_of};

/// One of each thing that runs under the clock, with shaders from the frozen scene of version 2.
const ENTITIES: &str = r#"(name: "terrain", terrain: (size: 400, resolution: 33)),
    (name: "ground", layer: (), shader: "ground.wgsl"),
    (name: "creep", solver: (steps: 4, dt: 0.5, live: true, reach: 2, resolution: 17), shader: "creep.wgsl"),
    (name: "diggers", agents: (count: 50, steps: 4, dt: 0.25, live: true), shader: "diggers.wgsl"),
    (name: "winter", snow: (cells: 16, days: 10, chill: 30, live: true)),
    (name: "water", simulation: (step: 0.25, erosion: 4)), (name: "wind", wind: ()),
    (name: "spring", spring: (position: (-100, 0))), (name: "shower", rain_cloud: ()),
    (name: "road", spline: (points: [(-150, 0), (0, 40), (150, 0)])),
    (name: "cart", parent: "road", model: (mesh: "rock", speed: 3)),
    (name: "stones", scatter: (mesh: "rock", spacing: 40)),"#;
const MAPS: [&str; 3] = ["water", "snow", "creep.age"];

fn engine(backend: Backend) -> Engine {
    let options = Options { backend, ..Options::batch(&Library::EMBEDDED) };
    Engine::new(options.host(&lazy_gpu()), Settings { builds_again: true, ..options.settings() })
}

/// The files of an export, or `None` if the scene is broken.
fn exported(engine: &mut Engine, request: &Request, project: &Project) -> Option<BTreeMap<String, Vec<u8>>> {
    let report = talweg_platform::on_big_stack(|| engine.build_to_end(request).clone());
    let export = report.export().filter(|_| !report.is_broken)?;
    let written = talweg_exporter::write_export(export, &Default::default(), &|_| {});
    assert_eq!(written.err(), None);
    Some(project.listing("out"))
}

/// Changes fields once each: all of them in a soak, and otherwise a sample and every `live`.
fn change_fields(backend: Backend, first: usize) -> anyhow::Result<()> {
    let project = Project::of_frozen("v2");
    project.write("scene.ron", scene_of(ENTITIES));
    let goal = Goal::Export(ExportRequest {
        output: Some(project.path("out")),
        engine: Some(GameEngine::Unity),
        maps: MAPS.map(str::to_owned).into(),
        ..ExportRequest::default()
    });
    let mut kept = engine(backend);
    let mut request = kept.open(&project.path("scene.ron"), goal)?;
    let mut slots = Vec::new();
    for entity in request.scene.entities() {
        slots.extend(request.scene.kinds(entity).fields().map(|(.., field)| (request.scene.name(entity), field)));
    }
    let stride = rounds(6, 1);
    let chosen = slots
        .iter()
        .enumerate()
        .filter(|(index, (_, field))| (index + first).is_multiple_of(stride) || field.name == "live");

    let mut dice = Dice(first as u32);
    let mut last_files = None;
    let mut change_count = 0;
    for (_, (name, field)) in chosen {
        let before = request.scene.clone();
        let entity = before.find(name).map_err(anyhow::Error::msg)?;
        let edit = Edit::set(name, Slot::field(field.name), other_value(&before, entity, field, &mut dice));
        let mut scene = Scene::clone(&before);
        scene.apply(std::slice::from_ref(&edit)).map_err(anyhow::Error::msg)?;
        request.scene = scene.into();
        request.revision += 1;
        // The second time is later, so that the run goes on from the first.
        request.frame = Frame::at(0.5);
        exported(&mut kept, &request, &project);
        request.frame = Frame::at(1.0);
        let files = exported(&mut kept, &request, &project);
        assert!(files == exported(&mut engine(backend), &request, &project), "stale after {edit:?}");
        if files.is_none() || field.name == "live" {
            request.scene = before;
        }
        change_count += usize::from(files.is_some() && files != last_files);
        last_files = files;
    }
    assert!(change_count >= slots.len() / stride / 2, "only {change_count} edits changed the export");
    Ok(())
}

#[test]
fn on_the_cpu() {
    change_fields(Backend::Cpu, 0).unwrap();
}

#[test]
fn on_the_gpu() {
    change_fields(Backend::Gpu, 3).unwrap();
}
