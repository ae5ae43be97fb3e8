//! The Add menu, and the edits that bring in an entity fit for its scene.

use egui::Ui;
use glam::{Vec2, Vec3Swizzles};
use talweg_core::components::{self, Clouds, Droplets, Frame, Scatter, Simulation, Spline, Terrain};
use talweg_core::schema::{ComponentKind, Described, FieldType, Group};
use talweg_core::{Change, Edit, Points, Role, Scene};

use crate::{Command, Desk, Shown, rounded, title_of};

/// With no `place_meters`, new things go in the middle of the picture.
pub fn menu(ui: &mut Ui, shown: &Shown, place_meters: Option<Vec2>, desk: &mut Desk) {
    for group in Group::ALL {
        ui.menu_button(format!("{group:?}"), |ui| {
            for &kind in components::ALL.iter().filter(|kind| kind.group == group) {
                if ui.button(title_of(kind.name)).on_hover_text(kind.doc).clicked() {
                    add(shown, kind, place_meters.or_else(|| middle_of_picture(shown)).unwrap_or_default(), desk);
                }
            }
        });
    }
}

fn middle_of_picture(shown: &Shown) -> Option<Vec2> {
    let scenery = shown.scenery.as_ref()?;
    let hit = scenery.land.hit(scenery.eye.position, scenery.eye.forward).unwrap_or_default();
    Some(hit.xz() + scenery.land.offset_meters)
}

fn add(shown: &Shown, kind: &'static ComponentKind, place_meters: Vec2, desk: &mut Desk) {
    let (scene, label) = (shown.scene, format!("adding {}", kind.name));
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
    desk.selected = Some(name.clone());
    match Role::of(kind) {
        Some(role) => desk.send(Command::EditWithShader { label, edits, entity: name, role }),
        None => desk.edit(label, edits),
    }
}

/// The new entity's name, and the edits that add it with lengths that suit the terrain.
pub fn adding(scene: &Scene, kind: &'static ComponentKind, wish: &str) -> (String, Vec<Edit>) {
    let name = scene.free_name(wish);
    let mut edits = standing_down(scene, kind);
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
pub fn standing_down(scene: &Scene, kind: &ComponentKind) -> Vec<Edit> {
    let rivals = scene.enabled_entities().filter(|&entity| kind.is_single && scene.kind(entity) == kind);
    rivals.map(|entity| Edit::enable(&scene.name(entity), false)).collect()
}
