//! Orbiting, panning and zooming, and dragging the land through its frame.

use egui::{Key, PointerButton, Response};
use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_core::components::{Camera, Terrain, direction_from};
use talweg_core::{Edit, Scene, Slot, Value};

const ORBIT_DEGREES_A_POINT: f32 = 0.3;
/// Scrolling this far changes the distance by a factor of e.
const ZOOM_POINTS: f32 = 350.0;

/// Where the camera is aimed, once "take in the whole terrain" has been worked out.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub target_meters: Vec3,
    pub distance_meters: f32,
}

pub fn edits(viewport: &Response, scene: &Scene, framing: Framing) -> Vec<Edit> {
    let Some((entity, camera)) = scene.each::<Camera>().next() else { return Vec::new() };
    let edit = |field: &str, value| Edit::set(&scene.name(entity), Slot::field(field), value);
    let is_typing = viewport.ctx.egui_wants_keyboard_input();
    let (modifiers, zoom, frames_all) = viewport.ctx.input(|input| {
        let zoom = (-input.smooth_scroll_delta.y / ZOOM_POINTS).exp() / input.zoom_delta();
        (input.modifiers, if viewport.hovered() { zoom } else { 1.0 }, input.key_pressed(Key::F) && !is_typing)
    });
    let drag = Vec2::new(viewport.drag_delta().x, viewport.drag_delta().y);
    if frames_all {
        return vec![edit("target", None), edit("distance", None)];
    } else if drag == Vec2::ZERO && zoom == 1.0 {
        return Vec::new();
    }

    let picture_height_meters = 2.0 * framing.distance_meters * (camera.field_of_view_degrees / 2.0).to_radians().tan();
    let meters_a_point = picture_height_meters / viewport.rect.height();
    let drag_meters = drag * meters_a_point;
    let right = direction_from(camera.azimuth_degrees - 90.0, 0.0);
    if modifiers.command && drag != Vec2::ZERO {
        // Seen at a slant, ground is foreshortened, so it must move further to stay under the pointer.
        let toward_eye =
            direction_from(camera.azimuth_degrees, 0.0) / camera.elevation_degrees.to_radians().sin().max(0.2);
        let moved = (right * drag_meters.x + toward_eye * drag_meters.y).xz();
        let pan = |(entity, terrain): (_, Terrain)| {
            Edit::set(
                &scene.name(entity),
                Slot::field("pan"),
                rounded(&(terrain.pan_meters - moved).to_array(), meters_a_point),
            )
        };
        return scene.each::<Terrain>().map(pan).collect();
    }

    let mut edits = Vec::new();
    let mut target = framing.target_meters;
    if modifiers.shift || viewport.dragged_by(PointerButton::Secondary) {
        let up = direction_from(camera.azimuth_degrees + 180.0, 90.0 - camera.elevation_degrees);
        target += up * drag_meters.y - right * drag_meters.x;
    } else if drag != Vec2::ZERO {
        let azimuth = (camera.azimuth_degrees + drag.x * ORBIT_DEGREES_A_POINT).rem_euclid(360.0);
        let elevation = (camera.elevation_degrees + drag.y * ORBIT_DEGREES_A_POINT).clamp(-90.0, 90.0);
        edits.extend([edit("azimuth", rounded(&[azimuth], 0.1)), edit("elevation", rounded(&[elevation], 0.1))]);
    }
    let distance = (framing.distance_meters * zoom).clamp(0.01, 1e8);
    edits.extend([
        edit("target", rounded(&target.to_array(), meters_a_point)),
        edit("distance", rounded(&[distance], meters_a_point)),
    ]);
    edits
}

/// Drops the digits that are far finer than `step`, which would only clutter the scene file.
fn rounded(numbers: &[f32], step: f32) -> Option<Value> {
    let decimals = (1.0 - step.log10()).ceil().clamp(0.0, 9.0) as usize;
    let round = |&number: &f32| egui::emath::round_to_decimals(number.into(), decimals);
    Some(Value::from_numbers(numbers.iter().map(round).collect()))
}
