//! The outliner and the inspector.

use egui::PointerButton::Primary;
use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use talweg_scene::{Brush, Change, Edit, Slot, Stroke};
use talweg_ui::Command;

use crate::rig::{Rig, UserActions, rig};

const AT_FIRST: &str = "ground rock erosion coast well camera terrain sun sky";

fn parameter(name: &str) -> Slot {
    Slot::Parameter(name.to_owned())
}

#[test]
fn entities_are_added_copied_renamed_moved_and_deleted_and_each_is_one_undo() {
    let mut rig = rig();
    for label in ["Add", "Erosion", "Thermal"] {
        rig.click(label);
    }
    rig.press(Modifiers::COMMAND, Key::D);
    rig.press(Modifiers::NONE, Key::F2);
    rig.type_in("scree");
    rig.press(Modifiers::NONE, Key::Enter);
    rig.press(Modifiers::COMMAND, Key::ArrowUp);
    rig.drag(Primary, rig.middle_of("erosion"), rig.middle_of("ground"));
    rig.click("rock");
    rig.press(Modifiers::NONE, Key::Delete);
    assert!(rig.names().starts_with("erosion ground scree thermal coast"), "{}", rig.names());
    assert_eq!(rig.value("erosion", Slot::field("hardness")), "default");

    for _ in 0..6 {
        rig.press(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!((rig.names().as_str(), rig.state().history.labels()[0]), (AT_FIRST, None));
    assert_eq!(rig.value("erosion", Slot::field("hardness")), "\"rock\"");
}

#[test]
fn a_new_layer_asks_for_a_shader_and_a_spring_brings_the_simulations_settings() {
    let mut rig = rig();
    for label in ["coast", "Add", "Shape", "Layer", "Add", "Water", "Spring"] {
        rig.click(label);
    }
    assert!(matches!(&rig.state().commands[..], [Command::EditWithShader { entity, .. }] if entity == "layer"));
    assert!(rig.names().contains("well spring") && rig.names().contains("simulation"));
}

#[test]
fn new_scatters_get_seeds_of_their_own() {
    let mut rig = rig();
    for label in ["Add", "Dressing", "Scatter", "coast", "Add", "Dressing", "Scatter"] {
        rig.click(label);
    }
    let seeds: Vec<_> = rig.state().scene.all::<talweg_scatter::Scatter>().iter().map(|scatter| scatter.seed).collect();
    assert!(seeds.len() >= 2 && seeds.is_sorted_by(|a, b| a < b), "{seeds:?}");
}

#[test]
fn a_natural_process_has_no_file_until_a_copy_is_asked_for() {
    let mut rig = rig();
    for label in ["Add", "Nature", "Glacier"] {
        rig.click(label);
    }
    assert!(rig.state().commands.is_empty());
    rig.click("Edit a copy");
    assert!(matches!(&rig.state().commands[..], [Command::EditWithShader { entity, .. }] if entity == "glacier"));
}

#[test]
fn new_droplets_are_as_many_as_suit_the_grid() {
    let mut rig = rig();
    let edit = talweg_scene::Edit::field("terrain", "resolution", &glam::UVec2::splat(65));
    rig.state_mut().scene.apply(&[edit]).unwrap();
    for label in ["Add", "Erosion", "Droplets"] {
        rig.click(label);
    }
    let droplets = rig.state().scene.all::<talweg_erosion::droplets::Droplets>().remove(0);
    assert_eq!((droplets.count, droplets.count_on(talweg_fields::Dims::square(65))), (None, 1300));
}

#[test]
fn controls_set_reset_and_disable() {
    let mut rig = rig();
    rig.click("coast");
    rig.get_by_role_and_label(Role::CheckBox, "endless").click();
    rig.run();
    for label in ["Reset level", "Enable coast"] {
        rig.click(label);
    }
    let values = [Slot::field("endless"), Slot::field("level"), Slot::Enabled].map(|slot| rig.value("coast", slot));
    assert_eq!(values, ["true", "default", "false"]);
}

#[test]
fn a_mask_is_chosen_from_a_list_and_follows_its_renaming() {
    let mut rig = rig();
    rig.click("erosion");
    rig.get_by_role_and_label(Role::ComboBox, "rain").click();
    rig.run();
    rig.click("rock");
    rig.click("rock");
    rig.press(Modifiers::NONE, Key::F2);
    rig.type_in("granite");
    rig.press(Modifiers::NONE, Key::Enter);
    assert_eq!(["rain", "hardness"].map(|field| rig.value("erosion", Slot::field(field))), ["\"granite\""; 2]);
}

#[test]
fn one_drag_of_a_slider_is_one_undo() {
    let mut rig = rig();
    let slider = rig.get_by_role_and_label(Role::Slider, "lift").rect();
    rig.drag(Primary, slider.left_center() + vec2(20.0, 0.0), slider.center());
    let half_way = rig.value("ground", parameter("lift"));
    rig.drag(Primary, slider.center(), slider.right_center() + vec2(20.0, 0.0));
    assert_eq!(rig.value("ground", parameter("lift")), "10");
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.value("ground", parameter("lift")), half_way);
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((rig.value("ground", parameter("lift")).as_str(), rig.state().history.labels()[0]), ("default", None));
}

#[test]
fn stops_of_gradients_and_curves_are_added_dragged_and_removed() {
    let mut rig = rig();
    rig.click("Stops of tones");
    assert_eq!(rig.value("ground", parameter("tones")), r##"[(0, "#000000"), (0.5, "#bcbcbc"), (1, "#ffffff")]"##);
    rig.get_by_label("Stop 1 of tones").click_secondary();
    rig.run();
    assert!(rig.value("ground", parameter("tones")).starts_with("[(0.5, "));

    rig.click("Stops of profile");
    let knob = rig.middle_of("Stop 2 of profile");
    rig.drag(Primary, knob, knob - vec2(0.0, 200.0));
    assert_eq!(rig.value("ground", parameter("profile")), "[(0, 0), (0.5, 1), (1, 1)]");
}

fn click_with(rig: &mut Rig, modifiers: Modifiers, label: &str) {
    rig.get_by_label(label).click_modifiers(modifiers);
    rig.run();
}

#[test]
fn the_stack_is_listed_apart_and_a_step_moves_within_it() {
    let mut rig = rig();
    let heights = ["STACK, FIRST TO LAST", "ground", "erosion", "SCENE", "coast"].map(|label| rig.middle_of(label).y);
    assert!(heights.is_sorted(), "{heights:?}");
    rig.click("erosion");
    rig.press(Modifiers::COMMAND, Key::ArrowDown);
    assert_eq!(rig.names(), AT_FIRST);
    rig.press(Modifiers::COMMAND, Key::ArrowUp);
    assert!(rig.names().starts_with("erosion ground rock"), "{}", rig.names());
}

#[test]
fn a_search_finds_names_and_kinds() {
    let mut rig = rig();
    rig.click("Search entities");
    rig.type_in("SPRI");
    assert_eq!(["Enable well", "Enable coast"].map(|label| rig.query_by_label(label).is_some()), [true, false]);
}

#[test]
fn several_entities_are_disabled_copied_and_deleted_in_one_step_each() {
    let mut rig = rig();
    rig.click("rock");
    click_with(&mut rig, Modifiers::SHIFT, "well");
    click_with(&mut rig, Modifiers::COMMAND, "coast");
    rig.click("Enable well");
    assert_eq!(["rock", "coast", "well"].map(|name| rig.value(name, Slot::Enabled)), ["false", "default", "false"]);
    rig.press(Modifiers::COMMAND, Key::D);
    assert_eq!(rig.names().split(' ').count(), AT_FIRST.split(' ').count() + 2);
    rig.press(Modifiers::NONE, Key::Delete);
    assert_eq!((rig.names().as_str(), rig.state().history.labels()[0]), (AT_FIRST, Some("deleting 2 entities")));
    for _ in 0..3 {
        rig.press(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!((rig.names().as_str(), rig.state().history.labels()[0]), (AT_FIRST, None));
}

#[test]
fn a_mesh_is_chosen_among_the_built_in_ones_and_the_scenes_models() {
    let mut rig = rig();
    std::fs::write(rig.state().folder.path().join("Oak.GLB"), "").unwrap();
    for label in ["Add", "Dressing", "Scatter"] {
        rig.click(label);
    }
    rig.get_by_role_and_label(Role::ComboBox, "mesh").click();
    rig.run();
    for (mesh, listed) in [("Oak.GLB", "conifer, Oak.GLB"), ("conifer", "Oak.GLB"), ("Oak.GLB", "Oak.GLB")] {
        rig.click(mesh);
        assert_eq!(rig.value("scatter", Slot::field("mesh")), format!("\"{listed}\""));
    }
}

#[test]
fn a_stroke_in_the_list_is_resized_and_another_removed() {
    let mut rig = rig();
    let stroke = |radius_meters| Stroke {
        brush: Brush::Paint,
        radius_meters,
        amount: 1.0,
        tip: Default::default(),
        path_meters: vec![glam::Vec2::ZERO],
    };
    let edits =
        [10.0, 20.0, 30.0].map(|radius| Edit::new("rock", Change::Push("mask.strokes", stroke(radius).to_value())));
    rig.state_mut().scene.apply(&edits).unwrap();
    for label in ["rock", "Remove stroke 2", "Radius of stroke 2"] {
        rig.click(label);
    }
    rig.type_in("45");
    rig.press(Modifiers::NONE, Key::Enter);
    let mask = rig.state().scene.all::<talweg_scene::components::Mask>().remove(0);
    assert_eq!(Vec::from_iter(mask.strokes.iter()), [stroke(10.0), stroke(45.0)]);
}

#[test]
fn backspace_deletes_only_on_a_mac() {
    for (system, deletes) in [(egui::os::OperatingSystem::Windows, false), (egui::os::OperatingSystem::Mac, true)] {
        let mut rig = rig();
        rig.ctx.set_os(system);
        rig.click("well");
        rig.press(Modifiers::NONE, Key::Backspace);
        assert_eq!(rig.names().contains("well"), !deletes);
    }
}

#[test]
fn every_components_icon_and_companion_exists() {
    for kind in talweg_scene::schema::ComponentKind::all() {
        if let Some(name) = talweg_scene::property!(kind, Icon) {
            assert!(lucide_icons::Icon::try_from(name).is_ok(), "{name}");
        }
        if let Some(name) = talweg_scene::property!(kind, Needs) {
            assert!(talweg_scene::schema::ComponentKind::named(name).is_some(), "{name}");
        }
    }
}
