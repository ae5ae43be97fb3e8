//! Users' components, and the running world.

use egui_kittest::kittest::Queryable;
use talweg_core::CancelFlag;
use talweg_engine::{Control, Engine, Goal, Host, Request, Settings};
use talweg_gpu::LazyGpu;
use talweg_runtime::{FrameUse, Runtime};
use talweg_scene::Slot;
use talweg_scene::components::Camera;

use crate::rig::{Rig, UserActions, rig};
use crate::viewport::click_at;

const SCENE: &str = r#"(version: 3, entities: [
    (name: "terrain", terrain: (size: 1000, resolution: 9)),
    (name: "ants", agents: (count: 3, steps: 0, live: true), model: (), shader: "ants.wgsl"),
    (name: "rules", systems: (dt: 1), shader: "rules.wgsl"),
    (name: "hen", Layer: (eggs: 40)),
    (name: "egg", enabled: false, model: ()),
    (name: "camera", camera: (azimuth: 180, elevation: 90, distance: 2000)),
])"#;
const ANTS: &str = "struct Agent { pos: vec2f, load: u32 }
    fn spawn(n: Now) -> Agent { return Agent(vec2f(100.0 * f32(n.index), 0.0), 700u + n.index); }
    fn behave(a: Agent, n: Now) -> Agent { return Agent(a.pos + vec2f(0.0, 100.0), a.load); }";
const RULES: &str = "/// @component\nstruct Layer { eggs: u32 }
    /// @entity(egg)
    var<private> egg: Entity;
    /// @system
    fn lay(hen: ptr<function, Layer>) { (*hen).eggs++; spawn(egg, Place(vec2f(-123.0, 45.0), 0.0)); }";

/// A rig whose scene has run for two seconds.
fn running_rig() -> Rig {
    let mut rig = rig();
    let editor = rig.state_mut();
    for (name, text) in [("scene.ron", SCENE), ("ants.wgsl", ANTS), ("rules.wgsl", RULES)] {
        std::fs::write(editor.folder.path().join(name), text).expect("the folder is writable");
    }
    let host = Host::new(LazyGpu::new(talweg_adapters::headless), talweg_platform::storage());
    let mut engine = Engine::new(host.clone(), Settings::default());
    let request = engine
        .open(&editor.folder.path().join("scene.ron"), Goal::Simulation(Default::default()))
        .expect("the scene is valid");
    let report = engine.build_to_end(&Request { is_frame_given: true, ..request.clone() });
    let mut runtime =
        Runtime::new(host.gpu.get().expect("there is an adapter"), &report.simulation).expect("it has built");
    runtime.run_until(2.0, None, host.context(Control::silent(&CancelFlag::default()))).expect("it runs");
    editor.frame = runtime.frame(FrameUse::Export, None).expect("it has run");
    editor.shaders = report.shaders.clone();
    editor.scene = (*request.scene).clone();
    rig.run();
    rig
}

#[test]
fn a_component_is_added_reset_and_removed_in_the_inspector() {
    let mut rig = running_rig();
    for label in ["hen", "Reset eggs"] {
        rig.click(label);
    }
    let has_layer = |rig: &Rig, name: &str| {
        let scene = &rig.state().scene;
        scene.value(scene.named(name).unwrap(), &Slot::Component("Layer".into())).is_some()
    };
    assert!(has_layer(&rig, "hen") && rig.query_by_label("Reset eggs").is_none());
    for label in ["Remove Layer", "rules", "Add component", "Layer"] {
        rig.click(label);
    }
    assert!(!has_layer(&rig, "hen") && has_layer(&rig, "rules"));
}

#[test]
fn the_panels_show_running_values_systems_and_spawned_entities() {
    let mut rig = running_rig();
    for (clicked, shown) in [("hen", "42"), ("rules", "1 matched")] {
        rig.click(clicked);
        assert!(rig.query_by_label_contains(shown).is_some(), "{clicked}");
    }
    // The spawned entities lie below the end of the list's view.
    rig.click("Search entities");
    rig.type_in("egg");
    rig.click("egg #1");
    assert!(rig.query_by_label("-123, 45").is_some());
}

#[test]
fn an_agent_is_clicked_inspected_and_followed() {
    let mut rig = running_rig();
    click_at(&mut rig, 203.0, 198.0);
    assert!(rig.query_by_label("ants #2").is_some() && rig.query_by_label("702").is_some());
    rig.click("Follow with the camera");
    let target = rig.state().scene.single::<Camera>().unwrap().target_meters;
    assert!(target.distance(glam::vec3(200.0, 7.0, 200.0)) < 1.0, "{target}");
}

#[test]
fn a_model_has_no_mark_if_agents_draw_it() {
    let mut rig = running_rig();
    for (name, has_mark) in [("egg", true), ("ants", false)] {
        rig.state_mut().panels.state.selected = Some(name.to_owned());
        rig.run();
        assert_eq!(rig.query_by_label(&format!("Move {name}")).is_some(), has_mark, "{name}");
    }
}
