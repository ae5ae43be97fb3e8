//! Docking, the flat map, and what the outliner and the inspector ask for.

use egui::{Key, Modifiers, PointerButton, pos2, vec2};
use egui_kittest::kittest::Queryable;
use talweg_scene::Slot;
use talweg_ui::{Command, Layout, Pane};

use crate::rig::{UserActions, rig};

#[test]
fn a_tab_is_dragged_into_another_dock_and_the_layout_keeps_that() {
    let mut rig = rig();
    rig.set_size(vec2(1600.0, 900.0));
    rig.click("Map");
    assert!(rig.middle_of("Flat map").x < 400.0);
    rig.drag(PointerButton::Primary, rig.middle_of("Map tab"), pos2(1420.0, 700.0));
    assert!(rig.middle_of("Flat map").x > 1270.0 && rig.query_by_label("Add component").is_none());

    let kept: Layout = ron::from_str(&ron::to_string(&rig.state().panels.layout).unwrap()).unwrap();
    assert!(
        ron::to_string(&kept) == ron::to_string(&rig.state().panels.layout)
            && kept.shows(Pane::Map)
            && !kept.shows(Pane::Inspector)
    );
    rig.click("Inspector tab");
    assert!(rig.query_by_label("Flat map").is_none());
    rig.click("Close Outliner tab");
    assert!(rig.query_by_label("Search entities").is_none());
    rig.press(Modifiers::NONE, Key::F8);
    assert!(rig.query_by_label("Search entities").is_some() && rig.query_by_label("Map tab").is_none());
}

#[test]
fn the_code_or_the_map_leaves_the_picture_over_half_of_any_usual_window() {
    for size_points in [vec2(1280.0, 720.0), vec2(1366.0, 768.0), vec2(1536.0, 864.0), vec2(1920.0, 1080.0)] {
        for key in [Key::F3, Key::F5] {
            let mut rig = rig();
            rig.set_size(size_points);
            rig.press(Modifiers::NONE, key);
            let picture = rig.get_by_label("Viewport").rect();
            assert!(picture.width() > 0.5 * size_points.x && picture.height() > 0.8 * size_points.y, "{picture}");
        }
    }
}

#[test]
fn in_a_small_window_a_new_entitys_settings_come_out_from_behind_the_code() {
    let mut rig = rig();
    rig.click("Edit code");
    assert!(rig.query_by_label("Add component").is_none());
    for label in ["Add", "Erosion", "Thermal"] {
        rig.click(label);
    }
    assert!(rig.query_by_label("Add component").is_some());
}

#[test]
fn a_thumbnail_shows_the_land_as_of_its_step_without_an_edit() {
    let mut rig = rig();
    rig.click("Show the land as of ground");
    assert!(rig.query_by_label("The land as of ground").is_some() && rig.state().history.labels() == [None, None]);
    rig.click("Show all steps");
    assert!(rig.query_by_label("The land as of ground").is_none());
}

#[test]
fn presets_and_code_are_asked_for_by_name() {
    let mut rig = rig();
    rig.click("erosion");
    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::D);
    rig.type_in("gullies");
    rig.click("Save preset");
    for label in ["Add", "Field", "Range mask", "Show as code"] {
        rig.click(label);
    }
    let preset = Command::SavePreset { name: "gullies".to_owned(), entities: vec!["erosion".to_owned()] };
    assert_eq!(rig.state().commands, [preset, Command::ShowAsCode("range_mask".to_owned())]);
}

#[test]
fn a_stroke_has_the_shape_that_the_bar_shows() {
    let mut rig = rig();
    rig.click("Raise");
    rig.get_by_role_and_label(egui::Role::ComboBox, "Shape").click();
    rig.run();
    rig.click("peak");
    rig.drag(PointerButton::Primary, pos2(400.0, 400.0), pos2(450.0, 400.0));
    let strokes = rig.value("sculpt", Slot::field("strokes"));
    assert!(strokes.contains("\"peak\""), "{strokes}");
}
