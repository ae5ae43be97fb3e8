//! The marks of placed things, which select and move them. Any entity with a `position` gets one.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Rect, Response, Sense, Stroke, Ui, vec2};
use glam::Vec2;
use talweg_scene::components::{Heightmap, Region, Sea, Sky, Spline, Terrain};
use talweg_scene::schema::{ComponentKind, Described};
use talweg_scene::{Edit, Entity, Outline, Points, Scene, Waypoints, hook_of};

use super::projector::Projector;
use crate::{AppView, UiState, adding, named, rounded, theme};

/// Limits the marks drawn, since a scene may have thousands of floaters. Others are reached through the outliner.
const MAX_MARKS: usize = 200;
const CORNERS: [Vec2; 5] =
    [Vec2::new(0.5, 0.5), Vec2::new(-0.5, 0.5), Vec2::new(-0.5, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.5, 0.5)];

pub struct Handles<'a> {
    pub ui: &'a Ui,
    pub painter: Painter,
    pub app: &'a AppView<'a>,
    pub projector: &'a Projector<'a>,
    pub state: &'a mut UiState,
}

/// A draggable dot on the land.
struct Knob {
    response: Response,
    /// The place on the land that the knob was dragged to in this frame.
    dragged_to: Option<Vec2>,
}

impl Handles<'_> {
    pub fn show(&mut self) {
        let scene = self.app.scene;
        let selected = self.state.selection;
        let others = scene.enabled_entities().filter(|&entity| Some(entity) != selected).take(MAX_MARKS);
        for entity in others.chain(selected) {
            let is_selected = Some(entity) == selected;
            if is_selected {
                self.outline(entity);
            }
            if is_selected && let Some(points) = scene.points(entity).filter(|points| !points.0.is_empty()) {
                if let [first, second, ..] = points.places().0[..] {
                    self.radius(entity, first.midpoint(second), (second - first).perp().normalize_or(Vec2::X));
                }
                self.spline(entity, points);
            } else if let Some(position) = place_of(scene, entity) {
                self.placed(entity, position, is_selected);
            }
        }
    }

    /// Shows a knob at a place on the land. Returns `None` if the place is outside the picture.
    fn knob(&self, label: String, place_meters: Vec2, colour: Color32) -> Option<Knob> {
        let centre = self.projector.on_screen(place_meters).filter(|&centre| self.projector.rect.contains(centre))?;
        let response = self.ui.interact(
            Rect::from_center_size(centre, vec2(18.0, 18.0)),
            self.ui.scope_id().with(&label),
            Sense::click_and_drag(),
        );
        let response = named(response, egui::Role::Button, || label.clone()).on_hover_cursor(CursorIcon::Grab);
        self.painter.circle(
            centre,
            if response.hovered() { 6.5 } else { 5.0 },
            colour,
            Stroke::new(1.5, Color32::from_black_alpha(200)),
        );
        let is_moved = (response.dragged() && response.drag_delta() != egui::Vec2::ZERO) || response.drag_stopped();
        let dragged_to =
            response.interact_pointer_pos().filter(|_| is_moved).and_then(|at| self.projector.place_under(at));
        Some(Knob { response, dragged_to })
    }

    fn placed(&mut self, entity: Entity, position: Vec2, is_selected: bool) {
        let scene = self.app.scene;
        let name = self.app.scene.name(entity);
        if is_selected {
            if let Some(radius) = scene.field::<f32>(entity, "radius") {
                self.projector.drape_ring(&self.painter, position, radius, theme::HANDLE);
            }
            let degrees = scene.field::<f32>(entity, "rotation").unwrap_or_default();
            self.radius(entity, position, Vec2::from_angle(degrees.to_radians()));
            if let Some(stamp) = stamp_of(self.app, entity) {
                self.rectangle(entity, Heightmap::KIND, position, stamp.size_meters, true);
            } else if let Some(kind) = scene.kinds(entity).step().filter(|kind| kind.is_built_last()) {
                self.size(entity, kind, position);
            }
        }
        let colour = if is_selected { theme::HANDLE } else { Color32::WHITE };
        let Some(Knob { response, dragged_to }) = self.knob(format!("Move {name}"), position, colour) else { return };
        if is_selected || response.hovered() {
            for (offset, colour) in [(1.0, Color32::BLACK), (0.0, Color32::WHITE)] {
                self.painter.text(
                    response.rect.right_center() + vec2(2.0 + offset, offset),
                    Align2::LEFT_CENTER,
                    &name,
                    FontId::proportional(13.0),
                    colour,
                );
            }
        }
        if response.clicked() || response.drag_started() {
            self.state.selected = Some(name.clone());
        }
        if let Some(place) = dragged_to {
            let edit = scene.edits().move_to(entity, place).unwrap_or_else(|| Edit::field(&name, "position", &place));
            self.state.edit(format!("moving {name}"), [edit]);
        }
    }

    /// Shows a knob on a landform's edge that scales its radius and height, and sets its rotation if it has one.
    fn radius(&mut self, entity: Entity, middle: Vec2, outward: Vec2) {
        let scene = self.app.scene;
        let name = self.app.scene.name(entity);
        let Some(Landform { kind, radius_meters: radius, height_meters: height }) = landform_of(scene, entity) else {
            return;
        };
        let Some(knob) = self.knob(format!("Size {name}"), middle + radius * outward, Color32::WHITE) else { return };
        let Some(place) = knob.dragged_to else { return };
        let length = place.distance(middle).clamp(0.001, 1e7);
        let scaled = (height * length / radius).clamp(-1e5, 1e5);
        let degrees =
            kind.field("rotation").ok().map(|_| ("rotation", rounded((place - middle).to_angle().to_degrees(), 1.0)));
        let lengths = [("radius", length), ("height", scaled)]
            .map(|(field, meters)| (field, rounded(meters, meters.abs() / 100.0)));
        let edits = lengths
            .into_iter()
            .chain(degrees)
            .map(|(field, value)| scene.edits().set_field(entity, kind, field, &value));
        self.state.edit(format!("sizing {name}"), edits);
    }

    /// Shows a knob that sizes a lake or a site.
    fn size(&mut self, entity: Entity, kind: &'static ComponentKind, middle: Vec2) {
        let scene = self.app.scene;
        let name = scene.name(entity);
        if let Some(size_meters) = scene.field(entity, &format!("{}.size", kind.name)) {
            return self.rectangle(entity, kind, middle, size_meters, false);
        }
        if let Some(radius) = scene.field::<f32>(entity, &format!("{}.radius", kind.name))
            && let Some(knob) = self.knob(format!("Size {name}"), middle + radius * Vec2::X, Color32::WHITE)
            && let Some(place) = knob.dragged_to
        {
            let radius = place.distance(middle).clamp(0.01, 1e6);
            self.state.edit(
                format!("sizing {name}"),
                [scene.edits().set_field(entity, kind, "radius", &rounded(radius, radius / 100.0))],
            );
        }
    }

    /// Outlines a rectangle, with a knob on one corner that turns and scales it. Unless it `keeps_shape`, a knob on
    /// the opposite corner sets each side.
    fn rectangle(
        &mut self,
        entity: Entity,
        kind: &'static ComponentKind,
        middle: Vec2,
        size_meters: Vec2,
        keeps_shape: bool,
    ) {
        let scene = self.app.scene;
        let name = self.app.scene.name(entity);
        let degrees: f32 = scene.field(entity, &format!("{}.rotation", kind.name)).unwrap_or_default();
        let turn = Vec2::from_angle(degrees.to_radians());
        let corners = CORNERS.map(|corner| middle + turn.rotate(corner * size_meters));
        self.projector.drape_path(&self.painter, &corners, theme::HANDLE);
        let sizing = |size: Vec2| {
            scene.edits().set_field(
                entity,
                kind,
                "size",
                &size.map(|side| rounded(side, side / 100.0).clamp(0.001, 1e7)),
            )
        };
        if let Some(knob) = self.knob(format!("Turn and scale {name}"), corners[0], Color32::WHITE)
            && let Some(place) = knob.dragged_to
        {
            let arm = place - middle;
            let size = size_meters * (2.0 * arm.length() / size_meters.length()).max(0.01);
            let degrees = rounded(size_meters.angle_to(arm).to_degrees(), 1.0);
            if degrees.is_finite() {
                self.state.edit(
                    format!("turning {name}"),
                    [scene.edits().set_field(entity, kind, "rotation", &degrees), sizing(size)],
                );
            }
        }
        if !keeps_shape
            && let Some(knob) = self.knob(format!("Size {name}"), corners[2], Color32::WHITE)
            && let Some(place) = knob.dragged_to
        {
            let size = 2.0 * (turn * Vec2::new(1.0, -1.0)).rotate(place - middle).abs();
            self.state.edit(format!("sizing {name}"), [sizing(size.max(Vec2::splat(0.001)))]);
        }
    }

    /// Draws the edge of an outline that has corners.
    fn outline(&self, entity: Entity) {
        if let Some(outline) = outline_of(self.app.scene, entity).filter(|outline| outline.is_closed) {
            let corners: Vec<_> = outline.points_meters.iter().chain(outline.points_meters.first()).copied().collect();
            self.projector.drape_path(&self.painter, &corners, theme::HANDLE);
        }
    }

    fn spline(&mut self, entity: Entity, before: Waypoints) {
        let scene = self.app.scene;
        let name = &scene.name(entity);
        // A road draws its own way, and an outline has been drawn already.
        let has_corners = scene.kinds(entity).iter().any(|kind| kind.is_built_last() || kind.confines());
        if !has_corners {
            self.projector.drape(&self.painter, before.places().curve(24).into_iter(), theme::HANDLE);
        }
        let mut points = before.clone();
        for (index, point) in before.0.iter().map(|point| point.xz_meters).enumerate().rev() {
            let Some(knob) = self.knob(format!("Point {} of {name}", index + 1), point, theme::HANDLE) else {
                continue;
            };
            if knob.response.secondary_clicked() {
                points.0.remove(index);
            } else if let Some(place) = knob.dragged_to {
                points.0[index].xz_meters = place;
            }
        }
        if points != before {
            self.state.edit(format!("reshaping {name}"), [Edit::field(name, "points", &points)]);
        }
    }
}

/// Where an entity's `position` is on the map when the clock is at 0.
pub fn place_of(scene: &Scene, entity: Entity) -> Option<Vec2> {
    // Agents draw their model wherever each of them is, so its `position` moves nothing.
    if scene.kinds(entity).iter().any(|kind| kind.draws_model() && !kind.is_placed()) {
        return None;
    }
    let position =
        scene.field(entity, &scene.hierarchy().position_field(entity).unwrap_or_else(|| "position".to_owned()))?;
    Some(scene.hierarchy().parent_transform(entity).moved_by(position).xz_meters)
}

fn outline_of(scene: &Scene, entity: Entity) -> Option<Outline> {
    let of_region = scene.get::<Region>(entity).and_then(|region| region.outline());
    of_region.or_else(|| scene.kinds(entity).iter().find_map(|kind| hook_of!(kind, Covers)?(scene, entity)))
}

struct Landform {
    kind: &'static ComponentKind,
    radius_meters: f32,
    height_meters: f32,
}

fn landform_of(scene: &Scene, entity: Entity) -> Option<Landform> {
    let kind = scene.kinds(entity).step().filter(|kind| kind.is_landform())?;
    let meters = |field: &str| scene.field(entity, &format!("{}.{field}", kind.name));
    Some(Landform { kind, radius_meters: meters("radius")?, height_meters: meters("height")? })
}

/// An entity's heightmap, with any side that the scene leaves open set to the size that was built.
pub fn stamp_of(app: &AppView, entity: Entity) -> Option<Heightmap> {
    let stamp = app.scene.get::<Heightmap>(entity)?;
    let built = *app.heightmap_sizes_meters.get(&app.scene.name(entity))?;
    Some(Heightmap {
        size_meters: Vec2::select(stamp.size_meters.cmpgt(Vec2::ZERO), stamp.size_meters, built),
        ..stamp
    })
}

/// The entity that a click selects: the last of the stack at that place, or else the sea, the terrain or the sky.
pub fn pick(app: &AppView, projector: &Projector, place_meters: Option<Vec2>) -> Option<Entity> {
    let scene = app.scene;
    let Some(place) = place_meters else { return scene.each::<Sky>().map(|(entity, _)| entity).next() };
    let is_here = |&entity: &Entity| match (scene.get::<Spline>(entity), stamp_of(app, entity)) {
        (Some(spline), _) => spline
            .points
            .curve(48)
            .iter()
            .any(|point| point.distance(place) < spline.width_meters + spline.shoulder_meters),
        (_, Some(stamp)) => {
            let within = Vec2::from_angle(-stamp.rotation_degrees.to_radians()).rotate(place - stamp.position_meters);
            within.abs().cmple(stamp.size_meters / 2.0).all()
        }
        _ if let Some(outline) = outline_of(scene, entity) => outline.distance_meters(place) < 0.0,
        _ => landform_of(scene, entity).is_some_and(|landform| {
            let crest = scene.field::<Points>(entity, "points").unwrap_or_default().curve(12);
            crest.into_iter().chain(place_of(scene, entity)).any(|point| point.distance(place) < landform.radius_meters)
        }),
    };
    let sea =
        scene.each::<Sea>().find(|(_, sea)| projector.ground(place).y < sea.level_meters).map(|(entity, _)| entity);
    scene.enabled_entities().filter(is_here).last().or(sea).or(scene.each::<Terrain>().map(|(entity, _)| entity).next())
}

/// Adds a point to the end of the selected spline, or starts a new one.
pub fn extend_spline(app: &AppView, place_meters: Vec2, state: &mut UiState) {
    let scene = app.scene;
    let selected = state.selection.filter(|&entity| scene.points(entity).is_some());
    let (name, edits) = match selected {
        Some(entity) => (scene.name(entity), Vec::new()),
        None => adding::adding(scene, Spline::KIND, "road"),
    };
    let mut points = selected.and_then(|entity| scene.points(entity)).unwrap_or_default();
    points.0.push(place_meters.into());
    state.edit(format!("extending {name}"), edits.into_iter().chain([Edit::field(&name, "points", &points)]));
    state.selected = Some(name);
}

/// Puts the eye of the selected sightline at a place, or else that of the scene's first, or of a new one.
pub fn look_from(app: &AppView, place_meters: Vec2, state: &mut UiState) {
    let scene = app.scene;
    let Some(kind) = ComponentKind::named("sightline") else { return };
    let found =
        state.selection.into_iter().chain(scene.enabled_entities()).find(|&entity| scene.kinds(entity).has(kind));
    let (name, mut edits) = match found {
        Some(entity) => (scene.name(entity), Vec::new()),
        None => adding::adding(scene, kind, kind.name),
    };
    edits.push(Edit::field(&name, "sightline.position", &place_meters));
    state.edit(format!("moving {name}"), edits);
    state.selected = Some(name);
}
