//! The Add menu, and the edits that bring in an entity fit for its scene.

use egui::Ui;
use glam::{Vec2, Vec3Swizzles};
use talweg_core::components::{self, Clouds, Droplets, Frame, Scatter, Simulation, Spline, Terrain};
use talweg_core::schema::{ComponentKind, Described, FieldType, Group};
use talweg_core::{Change, Edit, Points, Role, Scene};

use crate::{AppView, Command, UiState, rounded, title_of};

/// With no `place_meters`, new things go in the middle of the picture.
pub fn menu(ui: &mut Ui, app: &AppView, place_meters: Option<Vec2>, state: &mut UiState) {
    for group in Group::ALL {
        ui.menu_button(format!("{group:?}"), |ui| {
            for &kind in components::ALL.iter().filter(|kind| kind.group == group) {
                if ui.button(title_of(kind.name)).on_hover_text(kind.doc).clicked() {
                    add(app, kind, place_meters.or_else(|| middle_of_picture(app)).unwrap_or_default(), state);
                }
            }
        });
    }
}

fn middle_of_picture(app: &AppView) -> Option<Vec2> {
    let scene_view = app.scene_view.as_ref()?;
    let hit = scene_view.land.hit(scene_view.eye.position, scene_view.eye.forward).unwrap_or_default();
    Some(hit.xz() + scene_view.land.offset_meters)
}

fn add(app: &AppView, kind: &'static ComponentKind, place_meters: Vec2, state: &mut UiState) {
    let (scene, label) = (app.scene, format!("adding {}", kind.name));
    let (name, mut edits) = adding(scene, kind, kind.name);
    let size_meters = scene.single::<Terrain>().unwrap_or_default().size_meters.max_element();
    let place_meters = place_meters.map(|part| rounded(part, size_meters / 100.0));
    if kind.field("position").is_ok() {
        edits.push(Edit::field(&name, "position", &place_meters));
    } else if kind == Spline::KIND {
        let ends =
            [-0.125, 0.125].map(|share| place_meters + Vec2::X * rounded(share * size_meters, size_meters / 100.0));
        edits.push(Edit::field(&name, "points", &Points(ends.into())));
    }
    // The water would run without it, but its settings would be nowhere to be seen.
    if kind.group == Group::Water
        && kind != Simulation::KIND
        && !scene.entities().any(|entity| scene.kind(entity) == Simulation::KIND)
    {
        edits.extend(adding(scene, Simulation::KIND, Simulation::KIND.name).1);
    }
    state.selected = Some(name.clone());
    match Role::of(kind) {
        Some(role) => state.send(Command::EditWithShader { label, edits, entity: name, role }),
        None => state.edit(label, edits),
    }
}

/// The new entity's name, and the edits that add it with lengths that suit the terrain.
pub fn adding(scene: &Scene, kind: &'static ComponentKind, wish: &str) -> (String, Vec<Edit>) {
    let name = scene.free_name(wish);
    let mut edits = disabling_others(scene, kind);
    edits.push(Edit::new(&name, Change::Add(kind, scene.place_for(kind))));
    if let Some(meant_for_meters) = terrain_of_defaults(kind) {
        let scale = scene.single::<Terrain>().unwrap_or_default().size_meters.max_element() / meant_for_meters;
        for field in kind.fields.iter().filter(|field| field.unit == "m" && (field.shape)() == f32::shape()) {
            let (length, (least, most)) =
                (f32::from_value(&(field.default)()).unwrap_or_default() * scale, field.range.unwrap_or_default());
            edits.push(Edit::field(&name, field.name, &rounded(length, length.abs()).clamp(least as f32, most as f32)));
        }
    }
    if kind == Droplets::KIND {
        let dims = scene.single::<Terrain>().unwrap_or_default().lattice().dims;
        edits.push(Edit::field(&name, "droplets", &Droplets::count_for(dims)));
    }
    (name, edits)
}

/// The size of terrain that a kind's default lengths were chosen for.
fn terrain_of_defaults(kind: &ComponentKind) -> Option<f32> {
    let sizes_meters = [(Frame::KIND, 10.0), (Clouds::KIND, 8000.0), (Scatter::KIND, 1000.0), (Spline::KIND, 1000.0)];
    let listed = sizes_meters.into_iter().find(|(other, _)| *other == kind).map(|(_, size)| size);
    listed.or((kind.group == Group::Water).then_some(1000.0))
}

/// The edits that make way for another of a kind that a scene has only one of.
pub fn disabling_others(scene: &Scene, kind: &ComponentKind) -> Vec<Edit> {
    let others = scene.enabled_entities().filter(|&entity| kind.is_single && scene.kind(entity) == kind);
    others.map(|entity| Edit::enable(&scene.name(entity), false)).collect()
}
