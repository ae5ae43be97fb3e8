//! Orbiting, panning, zooming, flying and walking. Each works out a new camera from the old.

use egui::{InputState, Key, PointerButton, Response};
use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_fields::{LAKE, WATER, Window};
use talweg_scene::camera::{CameraFrame, toward_eye};
use talweg_scene::components::{Camera, Placement, Sea, direction_from};
use talweg_scene::schema::Described;
use talweg_scene::{Change, Edit};

use super::projector::Projector;
use crate::{AppView, Command, UiState, rounded};

const ORBIT_DEGREES_PER_POINT: f32 = 0.3;
const LOOK_DEGREES_PER_POINT: f32 = 0.15;
/// Scrolling this far changes the distance by a factor of e.
const ZOOM_POINTS: f32 = 350.0;
const EYE_HEIGHT_METERS: f32 = 1.7;
/// The speed of walking, in eye heights per second.
const WALKING_SPEED: f32 = 4.0;
/// Holding Shift multiplies the speed of walking and flying by this factor.
const SHIFT_SPEED_FACTOR: f32 = 5.0;
const SHORE_SEARCH_SAMPLES: usize = 129;

/// How the pointer and the keys move the camera.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A drag with any button moves the camera.
    AnyButton,
    /// A drag with the primary button belongs to the tool, and leaves the camera still.
    ToolHasPrimaryButton,
    Walking,
}

/// The edits that give a camera entity this pose.
pub fn posing(name: &str, camera: &Camera) -> Vec<Edit> {
    let is_pose = |edit: &Edit| {
        edit.slot().is_some_and(|slot| {
            Camera::POSE.into_iter().any(|field| slot.to_string() == field && !camera.ignores(field))
        })
    };
    Edit::fields(name, camera).into_iter().filter(is_pose).collect()
}

pub fn look(app: &AppView, camera: &Camera, state: &mut UiState) {
    let orbit = match app.footing() {
        Some(footing) if camera.placement != Placement::Orbit => {
            CameraFrame { mount: None, ..footing }.orbit_of(camera)
        }
        _ => camera.clone(),
    };
    let scene = app.scene;
    let step_meters = orbit.distance_meters / 1000.0;
    let placement = scene.single::<Camera>().unwrap_or_default().placement;
    let camera = &match app.footing() {
        Some(footing) => footing.placed(&orbit, placement),
        None => orbit,
    };
    let tidy = Camera {
        eye_meters: camera.eye_meters.map(|part| rounded(part, 0.1 * step_meters).clamp(-1e8, 1e8)),
        direction: camera.direction.map(|part| rounded(part, 0.001)),
        target_meters: camera.target_meters.map(|part| rounded(part, step_meters).clamp(-1e8, 1e8)),
        distance_meters: rounded(camera.distance_meters, step_meters).min(1e8),
        azimuth_degrees: rounded(camera.azimuth_degrees.rem_euclid(360.0), 0.1),
        elevation_degrees: rounded(camera.elevation_degrees, 0.1),
        ..*camera
    };
    for (entity, _) in scene.each::<Camera>() {
        let on_entity = |edit: Edit| match edit.change {
            Change::Set(slot, value) => {
                Edit::set(&edit.entity, scene.slot_of(entity, Camera::KIND, &slot.to_string()), value)
            }
            _ => edit,
        };
        state.send(Command::Look(posing(&scene.name(entity), &tidy).into_iter().map(on_entity).collect()));
    }
}

/// The scene's camera with the target and distance in use, which it leaves open when it frames the whole terrain.
pub fn camera_of(app: &AppView, projector: &Projector) -> Camera {
    Camera { target_meters: projector.eye.target, distance_meters: projector.eye.distance_meters(), ..app.camera() }
}

/// The walker's eye height, which shrinks on a miniature terrain to match its scale.
fn eye_height_meters(projector: &Projector) -> f32 {
    EYE_HEIGHT_METERS.min(projector.land.lattice.size_meters.max_element() / 200.0)
}

/// A camera that stands on the land at `xz_meters` from the terrain's middle, and faces as `camera` does.
pub fn standing(camera: &Camera, projector: &Projector, xz_meters: Vec2) -> Camera {
    let half_size = projector.land.lattice.size_meters / 2.0;
    let height_meters = eye_height_meters(projector);
    let eye = projector.land.ground_at(xz_meters.clamp(-half_size, half_size)) + Vec3::Y * height_meters;
    let distance_meters = 10.0 * height_meters;
    Camera { target_meters: eye - toward_eye(camera) * distance_meters, distance_meters, ..*camera }
}

/// The nearest dry place to `xz_meters`. Returns `xz_meters` if it is dry, or if no place is.
pub fn dry_land_near(xz_meters: Vec2, app: &AppView, projector: &Projector) -> Vec2 {
    let land = projector.land;
    let sea_level = app.scene.single::<Sea>().map_or(f32::MIN, |sea| sea.level_meters);
    let is_dry = |xz: &Vec2| {
        let is_flooded = [LAKE, WATER]
            .iter()
            .filter_map(|id| land.fields.get(id))
            .any(|depths| depths.sample(land.uv_of(*xz)) > 0.0);
        !is_flooded && land.ground_at(*xz).y > sea_level + eye_height_meters(projector)
    };
    let lattice = land.lattice.with_dims(land.lattice.dims.at_most(SHORE_SEARCH_SAMPLES));
    let places = Window::whole(lattice.dims)
        .samples()
        .map(|(column, row)| (lattice.dims.uv_of(column, row) - 0.5) * lattice.size_meters);
    if is_dry(&xz_meters) {
        return xz_meters;
    }
    let nearest = places.filter(is_dry).min_by(|a, b| a.distance(xz_meters).total_cmp(&b.distance(xz_meters)));
    nearest.unwrap_or(xz_meters)
}

/// The movement that the held keys ask for: x is right, y is up and z is back.
fn keys_held(input: &InputState) -> Vec3 {
    let axis = |less, more| f32::from(i8::from(input.key_down(more)) - i8::from(input.key_down(less)));
    Vec3::new(axis(Key::A, Key::D), axis(Key::Q, Key::E), axis(Key::W, Key::S))
        * if input.modifiers.shift { SHIFT_SPEED_FACTOR } else { 1.0 }
}

/// The camera after this frame's input, or `None` if nothing moved it.
pub fn moved(mut camera: Camera, viewport: &Response, projector: &Projector, mode: Mode) -> Option<Camera> {
    let is_walking = mode == Mode::Walking;
    let is_flying = viewport.is_pointer_button_down_on() && viewport.ctx.input(|input| input.pointer.secondary_down());
    let takes_keys = (is_flying || is_walking) && !viewport.ctx.egui_wants_keyboard_input();
    let modifiers = viewport.ctx.input(|input| input.modifiers);
    let elapsed_secs = viewport.ctx.input(|input| input.stable_dt.min(0.5));
    let zoom = if viewport.contains_pointer() {
        viewport.ctx.input(|input| (-input.smooth_scroll_delta.y / ZOOM_POINTS).exp() / input.zoom_delta())
    } else {
        1.0
    };
    let keys = if takes_keys && !modifiers.command { viewport.ctx.input(keys_held) } else { Vec3::ZERO };
    let drag_moves_camera = mode != Mode::ToolHasPrimaryButton || !viewport.dragged_by(PointerButton::Primary);
    let drag = if drag_moves_camera { Vec2::new(viewport.drag_delta().x, viewport.drag_delta().y) } else { Vec2::ZERO };
    if drag == Vec2::ZERO && zoom == 1.0 && keys == Vec3::ZERO {
        return None;
    }
    let eye = projector.eye;
    let mut turn = |degrees: Vec2| {
        camera.azimuth_degrees += degrees.x;
        camera.elevation_degrees = (camera.elevation_degrees + degrees.y).clamp(-90.0, 90.0);
    };

    if is_walking {
        turn(drag * LOOK_DEGREES_PER_POINT);
        let travel = eye.right * keys.x + direction_from(camera.azimuth_degrees, 0.0) * keys.z;
        let stride_meters = WALKING_SPEED * eye_height_meters(projector) * elapsed_secs;
        return Some(standing(&camera, projector, (eye.position + travel * stride_meters).xz()));
    } else if is_flying {
        turn(drag * LOOK_DEGREES_PER_POINT);
        // Speed follows the height above the ground, so that neither a valley floor nor a whole range takes long.
        let clearance_meters = (eye.position.y - projector.land.ground_at(eye.position.xz()).y).abs();
        let travel = (eye.right * keys.x + Vec3::Y * keys.y - eye.forward * keys.z) * elapsed_secs;
        let position = eye.position + travel * clearance_meters.max(10.0 * eye_height_meters(projector));
        camera.target_meters = position - toward_eye(&camera) * camera.distance_meters;
    } else if modifiers.shift {
        camera.target_meters +=
            (eye.up * drag.y - eye.right * drag.x) * projector.meters_per_point(camera.distance_meters);
    } else {
        turn(drag * ORBIT_DEGREES_PER_POINT);
    }
    if zoom != 1.0 {
        // Scaling about the land under the cursor keeps that land there.
        let anchor = viewport.ctx.pointer_hover_pos().and_then(|at| projector.hit(at)).unwrap_or(camera.target_meters);
        camera.target_meters = anchor.lerp(camera.target_meters, zoom);
        camera.distance_meters = (camera.distance_meters * zoom).max(0.01);
    }
    Some(camera)
}

/// How far a drag carries the land, in x and z.
pub fn land_dragged(camera: &Camera, viewport: &Response, projector: &Projector) -> Vec2 {
    let drag_meters = viewport.drag_delta() * projector.meters_per_point(camera.distance_meters);
    // Seen at a slant, ground is foreshortened, so it must move further to stay under the pointer.
    let toward_eye = direction_from(camera.azimuth_degrees, 0.0) / camera.elevation_degrees.to_radians().sin().max(0.2);
    (projector.eye.right * drag_meters.x + toward_eye * drag_meters.y).xz()
}
