//! The pointer in the picture.

use egui::PointerButton::{Middle, Primary, Secondary};
use egui::{Event, Key, Modifiers, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use glam::{Vec2, Vec3};
use talweg_scene::components::{Camera, Mask, Sculpt, Spline, Sun, Terrain};
use talweg_scene::{Brush, Slot};
use talweg_ui::Command;
use talweg_water::Spring;

// Linking `talweg_land` registers the landforms.
use talweg_engine as _;

use crate::rig::{Rig, UserActions, rig};

/// Where the window shows this place on the land.
pub fn at(rig: &Rig, x: f32, z: f32) -> Pos2 {
    let point = rig.state().eye().project(Vec3::new(x, 7.0, z)).expect("it is ahead");
    let rect = rig.get_by_label("Viewport").rect();
    rect.center() + vec2(point.x, -point.y) * rect.size() / 2.0
}

pub fn click_at(rig: &mut Rig, x: f32, z: f32) {
    rig.drag(Primary, at(rig, x, z), at(rig, x, z));
}

fn camera(rig: &Rig) -> Camera {
    rig.state().scene.single().unwrap_or_default()
}

#[test]
fn a_stroke_is_sketched_as_it_is_drawn_and_lands_in_metres_before_erosion() {
    let mut rig = rig();
    rig.click("Raise");
    rig.drag(Primary, at(&rig, -200.0, 100.0), at(&rig, 200.0, 100.0));
    rig.press(Modifiers::NONE, Key::Num6);
    click_at(&mut rig, 0.0, 0.0);
    assert!(rig.names().starts_with("ground rock sculpt erosion"));
    let strokes: Vec<_> = rig.state().scene.all::<Sculpt>()[0].strokes.iter().collect();
    assert_eq!((strokes[0].brush, strokes[1].brush, strokes[1].amount), (Brush::Raise, Brush::Flatten, 7.0));
    assert!(strokes[0].path_meters[0].distance(Vec2::new(-200.0, 100.0)) < 2.0 && strokes[0].path_meters.len() == 5);
    let commands = &rig.state().commands;
    assert!(commands.len() > 5 && commands.last() == Some(&Command::PreviewStroke(None)));
    for _ in 0..2 {
        rig.press(Modifiers::COMMAND, Key::Z);
    }
    assert!(!rig.names().contains("sculpt"));
}

#[test]
fn paint_goes_to_the_selected_mask_or_to_a_new_and_empty_one() {
    let mut rig = rig();
    rig.click("Paint mask");
    click_at(&mut rig, 0.0, 0.0);
    rig.click("rock");
    click_at(&mut rig, 0.0, 0.0);
    let masks = rig.state().scene.each::<Mask>().map(|(_, mask)| (mask.base, mask.strokes.iter().count()));
    assert_eq!(masks.collect::<Vec<_>>(), [(1.0, 1), (0.0, 1)]);
}

#[test]
fn a_spline_is_clicked_out_and_its_points_are_dragged() {
    let mut rig = rig();
    rig.click("Spline");
    for x in [-300.0, 0.0, 300.0] {
        click_at(&mut rig, x, 200.0);
    }
    rig.drag(Primary, rig.middle_of("Point 2 of road"), at(&rig, 0.0, -100.0));
    let points = rig.state().scene.all::<Spline>()[0].points.0.clone();
    assert!(points.len() == 3 && points[1].distance(Vec2::new(0.0, -100.0)) < 2.0, "{points:?}");
    assert!(rig.names().contains("erosion road"));
}

#[test]
fn placed_things_the_sun_and_the_land_are_dragged() {
    let mut rig = rig();
    rig.drag(Primary, rig.middle_of("Move well"), at(&rig, -150.0, 250.0));
    assert!(rig.state().scene.all::<Spring>()[0].position_meters.distance(Vec2::new(-150.0, 250.0)) < 2.0);
    assert_eq!(rig.state().panels.state.selected.as_deref(), Some("well"));

    let dome = rig.middle_of("Drag the sun");
    rig.drag(Primary, dome, dome + vec2(15.0, 0.0));
    let sun = rig.state().scene.single::<Sun>().unwrap();
    assert_eq!((sun.azimuth_degrees, sun.elevation_degrees), (90.0, 45.0));

    rig.click("Move land");
    rig.drag(Primary, at(&rig, 0.0, 0.0), at(&rig, 200.0, 0.0));
    assert!(rig.state().scene.single::<Terrain>().unwrap().pan_meters.distance(Vec2::new(-200.0, 0.0)) < 5.0);
}

#[test]
fn a_click_selects_the_terrain_or_the_sky() {
    let mut rig = rig();
    for (x, name) in [(-300.0, "terrain"), (-600.0, "sky")] {
        click_at(&mut rig, x, 0.0);
        assert_eq!(rig.state().panels.state.selected.as_deref(), Some(name));
    }
}

#[test]
fn zooming_keeps_the_land_under_the_cursor_and_looking_around_is_no_edit() {
    let mut rig = rig();
    let cursor = at(&rig, -300.0, 200.0);
    rig.hover_at(cursor);
    rig.run();
    rig.event(Event::Zoom(2.0));
    rig.run();
    assert!(at(&rig, -300.0, 200.0).distance(cursor) < 1.0 && camera(&rig).distance_meters == 1000.0);

    rig.drag(Middle, cursor, cursor + vec2(100.0, -100.0));
    assert_eq!((camera(&rig).azimuth_degrees, camera(&rig).elevation_degrees), (210.0, 60.0));
    let position = rig.state().eye().position;
    rig.drag(Secondary, cursor, cursor + vec2(100.0, 0.0));
    assert!(rig.state().eye().position.distance(position) < 1.0 && camera(&rig).azimuth_degrees == 225.0);
    assert_eq!(rig.state().history.labels(), [None, None]);
}

#[test]
fn walking_keeps_to_eye_height_and_a_saved_camera_brings_the_view_back() {
    let mut rig = rig();
    let above = Vec3::Y * 2000.0;
    rig.press(Modifiers::COMMAND, Key::B);
    rig.press(Modifiers::SHIFT, Key::F);
    rig.key_down(Key::W);
    rig.run_steps(4);
    rig.key_up(Key::W);
    rig.run();
    let position = rig.state().eye().position;
    assert!((position.y - 8.7).abs() < 0.01 && position.z < -3.0, "{position}");
    for label in ["View", "Go to view"] {
        rig.click(label);
    }
    assert!(rig.state().eye().position.distance(above) < 0.1);
}

#[test]
fn hovering_reads_the_land_and_flaws_are_counted() {
    let mut rig = rig();
    rig.hover_at(at(&rig, -250.0, 125.0));
    rig.run();
    for part in ["-250, 125 m", "height 7 m", "slope  0.0°", "flow   7 m²", "#123456", "12 pixels are not finite"] {
        assert!(rig.query_by_label_contains(part).is_some(), "{part}");
    }
}

#[test]
fn a_section_is_drawn_across_the_land_and_plotted() {
    let mut rig = rig();
    rig.click("Section");
    rig.drag(Primary, at(&rig, -150.0, -200.0), at(&rig, 150.0, 200.0));
    rig.run();
    assert!(rig.query_by_label_contains("a line of 500").is_some());
}

#[test]
fn a_landform_is_added_dragged_sized_and_turned() {
    let mut rig = rig();
    for label in ["Add", "Landform", "Volcano"] {
        rig.click(label);
    }
    let field = |rig: &Rig, name: &str| rig.value("volcano", Slot::field(name)).parse::<f32>().unwrap();
    let steepness = |rig: &Rig| field(rig, "height") / field(rig, "radius");
    rig.drag(Primary, rig.middle_of("Move volcano"), at(&rig, -100.0, -100.0));
    rig.drag(Primary, rig.middle_of("Size volcano"), at(&rig, -100.0, 200.0));
    assert!((field(&rig, "radius") - 300.0).abs() < 6.0 && (field(&rig, "rotation") - 90.0).abs() < 2.0);
    assert!((steepness(&rig) - 0.45).abs() < 0.02, "{}", steepness(&rig));
}

#[test]
fn walking_starts_on_the_nearest_dry_land() {
    let mut rig = rig();
    let heights =
        talweg_fields::Grid::from_fn(rig.state().land.lattice.dims, |column, _| if column >= 7 { 5.0 } else { -20.0 });
    rig.state_mut().land.heights = heights.into();
    rig.press(Modifiers::SHIFT, Key::F);
    let eye = rig.state().eye().position;
    assert!(eye.abs_diff_eq(glam::vec3(375.0, 6.7, 0.0), 0.1), "{eye}");
}
