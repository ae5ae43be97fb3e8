//! A dome of the sky, turned as the camera is, in which the sun can be dragged.

use egui::{Align2, Color32, CursorIcon, FontId, Rect, Sense, Stroke, Ui, vec2};
use talweg_scene::Scene;
use talweg_scene::components::{Camera, Daylight, Sun};
use talweg_scene::schema::Described;

use crate::{UiState, named, rounded, theme};

/// The room that the sun's dome takes in the picture's top right corner.
pub const SUN_POINTS: f32 = 84.0;
const RADIUS_POINTS: f32 = 30.0;

pub fn show(ui: &Ui, picture: Rect, scene: &Scene, camera: &Camera, state: &mut UiState) {
    let Some((entity, sun)) = scene.each::<Sun>().next() else { return };
    if scene.single::<Daylight>().is_some() {
        return;
    }
    let centre = picture.right_top() + vec2(-SUN_POINTS, SUN_POINTS) / 2.0;
    let name = scene.name(entity);
    let dome = ui.interact(
        Rect::from_center_size(centre, vec2(70.0, 70.0)),
        ui.scope_id().with("sun"),
        Sense::click_and_drag(),
    );
    let dome = named(dome, egui::Role::Button, || "Drag the sun".to_owned()).on_hover_cursor(CursorIcon::Grab);
    // The top of the dome points away from the eye.
    let ahead_degrees = camera.azimuth_degrees + 180.0;
    let toward = |azimuth_degrees: f32| {
        egui::Vec2::angled((azimuth_degrees - ahead_degrees - 90.0).to_radians()) * RADIUS_POINTS
    };

    let painter = ui.painter_at(picture);
    painter.circle(
        centre,
        RADIUS_POINTS,
        Color32::from_black_alpha(if dome.hovered() { 150 } else { 90 }),
        Stroke::new(1.0, Color32::from_white_alpha(110)),
    );
    painter.text(centre + 0.76 * toward(0.0), Align2::CENTER_CENTER, "N", FontId::proportional(11.0), Color32::WHITE);
    let disc = centre + toward(sun.azimuth_degrees) * (1.0 - sun.elevation_degrees / 90.0);
    painter.line_segment([centre, disc], Stroke::new(1.0, Color32::from_white_alpha(110)));
    painter.circle_filled(disc, 5.5, theme::HANDLE);

    let is_moved = dome.dragged() || dome.drag_stopped() || dome.clicked();
    if is_moved && let Some(pointer) = dome.interact_pointer_pos() {
        let arm = pointer - centre;
        let azimuth = rounded((arm.angle().to_degrees() + 90.0 + ahead_degrees).rem_euclid(360.0), 10.0);
        let elevation = rounded((90.0 * (1.0 - arm.length() / RADIUS_POINTS)).max(0.0), 10.0);
        state.edit(
            "moving the sun",
            [("azimuth", azimuth), ("elevation", elevation)]
                .map(|(field, degrees)| scene.edits().set_field(entity, Sun::KIND, field, &degrees)),
        );
        state.selected = Some(name);
    }
    dome.on_hover_text("The sun: overhead in the middle, and on the horizon at the rim");
}
