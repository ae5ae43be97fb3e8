//! Drawing, dragging and sizing the parts of a level.

use egui::PointerButton::Primary;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_scene::Slot;

use crate::rig::{Rig, UserActions, rig};
use crate::viewport::{at, click_at};

fn rig_with(kind: &str) -> Rig {
    let mut rig = rig();
    for label in ["Add", "Level", kind] {
        rig.click(label);
    }
    rig
}

fn drag_knob(rig: &mut Rig, label: &str, x: f32, z: f32) {
    rig.drag(Primary, rig.middle_of(label), at(rig, x, z));
}

fn setting<T: talweg_scene::schema::FieldType>(rig: &Rig, entity: &str, field: &str) -> T {
    let scene = &rig.state().scene;
    scene.named(entity).and_then(|entity| scene.field(entity, field)).expect("the scene has this setting")
}

#[test]
fn a_site_and_a_lake_are_dragged_sized_and_undone() {
    for (kind, name, field) in [("Site", "site", "size"), ("Lake", "lake", "radius")] {
        let mut rig = rig_with(kind);
        drag_knob(&mut rig, &format!("Move {name}"), -200.0, 200.0);
        assert!(setting::<Vec2>(&rig, name, "position").distance(Vec2::new(-200.0, 200.0)) < 3.0);
        let before = rig.value(name, Slot::field(field));
        drag_knob(&mut rig, &format!("Size {name}"), -300.0, 140.0);
        let miss_meters = match field {
            "size" => setting::<Vec2>(&rig, name, field).distance(Vec2::new(200.0, 120.0)),
            _ => (setting::<f32>(&rig, name, field) - 116.6).abs(),
        };
        assert!(miss_meters < 8.0, "{}", rig.value(name, Slot::field(field)));
        rig.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(rig.value(name, Slot::field(field)), before);
    }
}

#[test]
fn the_points_of_a_road_and_the_corners_of_a_region_are_dragged_and_added_to() {
    for (kind, name, count) in [("Road", "road", 3), ("Region", "region", 5)] {
        let mut rig = rig_with(kind);
        drag_knob(&mut rig, &format!("Point 1 of {name}"), -300.0, -300.0);
        rig.click("Spline");
        click_at(&mut rig, 300.0, 350.0);
        let scene = &rig.state().scene;
        let points = scene.points(scene.named(name).unwrap()).unwrap().places().0;
        assert_eq!(points.len(), count);
        assert!(
            points[0].distance(Vec2::splat(-300.0)) < 3.0 && points[count - 1].distance(Vec2::new(300.0, 350.0)) < 3.0
        );
    }
}

#[test]
fn a_point_of_a_road_keeps_its_fixed_height_when_it_is_dragged() {
    let mut rig = rig_with("Road");
    rig.click("Fix the height of point 1");
    drag_knob(&mut rig, "Point 1 of road", -300.0, -300.0);
    let scene = &rig.state().scene;
    let points = scene.points(scene.named("road").unwrap()).unwrap().0;
    assert!(points[0].height_meters.is_some() && points[0].xz_meters.y < -290.0 && points[1].height_meters.is_none());
}

#[test]
fn the_sightline_tool_moves_one_eye() {
    let mut rig = rig();
    rig.press(Modifiers::NONE, Key::L);
    for x in [-300.0, 250.0] {
        click_at(&mut rig, x, 100.0);
    }
    assert_eq!(rig.names().matches("sightline").count(), 1);
    assert!(setting::<Vec2>(&rig, "sightline", "position").distance(Vec2::new(250.0, 100.0)) < 3.0);
}

#[test]
fn a_site_shows_its_earthworks_and_can_be_widened_or_made_global_if_those_do_not_fit() {
    let mut rig = rig_with("Site");
    assert!(rig.query_by_label("1250 m³").is_some());
    rig.state_mut().misfits.push(("site", 150.0));
    rig.state_mut()
        .diagnostics
        .push(Diagnostic::in_file(std::path::Path::new("scene.ron"), "it does not fit").into_warning());
    rig.run();
    rig.click("Widen site to 300 m");
    rig.click("Make site global");
    assert_eq!(["reach", "local"].map(|field| rig.value("site", Slot::field(field))), ["300", "false"]);
}
