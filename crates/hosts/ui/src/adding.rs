//! The Add menu, and the edits that bring in an entity fit for its scene.

use egui::{Button, Ui};
use glam::{Vec2, Vec3Swizzles};
use talweg_scatter::Scatter;
use talweg_scene::components::Terrain;
use talweg_scene::schema::{ComponentKind, Described, FieldType, Menu, Property};
use talweg_scene::{Change, Edit, Entity, Points, Scene, Slot, Value, property};

use crate::{AppView, Command, UiState, rounded, title_of};

/// Shows the Add menu. With no `place_meters`, new entities go in the middle of the picture.
pub fn menu(ui: &mut Ui, app: &AppView, place_meters: Option<Vec2>, state: &mut UiState) {
    if let Some(kind) = choose_kind(ui, |_| Ok(())) {
        add(app, kind, place_meters, state);
    }
    ui.separator();
    ui.menu_button("Presets", |ui| {
        if app.presets.is_empty() {
            ui.weak("Select entities, and choose Edit, Save as Preset.");
        }
        for name in app.presets {
            state.send_if(ui.button(name).clicked(), Command::AddPreset(name.clone()));
        }
    });
}

/// Shows a menu of the components that can be attached to an entity.
pub fn component_menu(ui: &mut Ui, scene: &Scene, entity: Entity, state: &mut UiState) {
    let name = scene.name(entity);
    let kinds = scene.kinds(entity);
    let Some(kind) = choose_kind(ui, |kind| Scene::check_combination(kinds, kind)) else { return };
    let mut edits = if scene.is_enabled(entity) { disabling_others(scene, kind) } else { Vec::new() };
    edits.push(Edit::new(&name, Change::Attach(kind)));
    let qualified = |field: &str| Slot::Field(format!("{}.{field}", kind.name));
    for (field, value) in suited_values(scene, kind) {
        edits.push(Edit::set(&name, qualified(field), Some(value)));
    }
    edits.extend(adding_needed(scene, kind));
    state.edit(format!("giving {name} a {}", kind.name), edits);
}

/// Offers the components that the scene's systems declare.
pub fn user_component_menu(ui: &mut Ui, app: &AppView, entity: Entity, state: &mut UiState) {
    let name = app.scene.name(entity);
    for component in app.declared_components().into_values() {
        let slot = Slot::Component(component.name.clone());
        let button = ui.add_enabled(app.scene.value(entity, &slot).is_none(), Button::new(&component.name));
        if button.on_hover_text(&component.doc).clicked() {
            state.edit(
                format!("giving {name} a {slot}"),
                [Edit::set(&name, slot, Some(talweg_scene::Value::Bool(true)))],
            );
        }
    }
}

/// Shows a menu of every kind, by menu. A kind that `check` refuses is disabled, with the reason as its tooltip.
fn choose_kind(ui: &mut Ui, check: impl Fn(&ComponentKind) -> Result<(), String>) -> Option<&'static ComponentKind> {
    let mut chosen = None;
    for menu in Menu::ALL {
        ui.menu_button(format!("{menu:?}"), |ui| {
            for &kind in ComponentKind::all().iter().filter(|kind| kind.menu == menu) {
                let refusal = check(kind).err();
                let button = Button::new((crate::icons::of_kind(kind), title_of(kind.name)));
                let button =
                    crate::named(ui.add_enabled(refusal.is_none(), button), egui::Role::Button, || title_of(kind.name))
                        .on_hover_text(kind.doc);
                if button.on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
                    chosen = Some(kind);
                }
            }
        });
    }
    chosen
}

/// The edits that add the component that `kind` needs, unless the scene has one.
fn adding_needed(scene: &Scene, kind: &ComponentKind) -> Vec<Edit> {
    let Some(needed) = property!(kind, Needs).and_then(ComponentKind::named) else { return Vec::new() };
    if scene.entities().any(|entity| scene.kinds(entity).has(needed)) {
        return Vec::new();
    }
    let (_, edits) = adding(scene, needed, needed.name);
    edits
}

fn middle_of_picture(app: &AppView) -> Option<Vec2> {
    let scene_view = app.scene_view.as_ref()?;
    let hit = scene_view.land.hit(scene_view.eye.position, scene_view.eye.forward).unwrap_or_default();
    Some(hit.xz() + scene_view.land.offset_meters)
}

pub fn add(app: &AppView, kind: &'static ComponentKind, place_meters: Option<Vec2>, state: &mut UiState) {
    let place_meters = place_meters.or_else(|| middle_of_picture(app)).unwrap_or_default();
    let scene = app.scene;
    let label = format!("adding {}", kind.name);
    let (name, mut edits) = adding(scene, kind, kind.name);
    let size_meters = scene.single::<Terrain>().unwrap_or_default().size_meters.max_element();
    let place_meters = place_meters.map(|part| rounded(part, size_meters / 100.0));
    if kind.field("position").is_ok() {
        edits.push(Edit::field(&name, "position", &place_meters));
    } else if kind.confines() {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from);
        let half_side_meters = rounded(size_meters / 8.0, size_meters / 100.0);
        edits.push(Edit::field(
            &name,
            "points",
            &Points(corners.map(|corner| place_meters + corner * half_side_meters).into()),
        ));
    } else if kind.is_built_last() {
        // Both ends of a road must be on the terrain, and should be in the picture.
        let terrain = scene.single::<Terrain>().unwrap_or_default();
        let half_meters = (size_meters / 8.0).min(app.camera().distance_meters / 8.0);
        let room = (terrain.size_meters / 2.0 - half_meters * Vec2::X).max(Vec2::ZERO) * 0.99;
        let middle = terrain.pan_meters + (place_meters - terrain.pan_meters).clamp(-room, room);
        let ends = [-half_meters, half_meters]
            .map(|east| (middle + east * Vec2::X).map(|part| rounded(part, half_meters / 10.0)));
        edits.push(Edit::field(&name, "points", &Points(ends.into())));
    } else if kind.field("points").is_ok() && !kind.finds_points() {
        let ends =
            [-0.125, 0.125].map(|share| place_meters + Vec2::X * rounded(share * size_meters, size_meters / 100.0));
        edits.push(Edit::field(&name, "points", &Points(ends.into())));
    }
    edits.extend(adding_needed(scene, kind));
    state.selected = Some(name.clone());
    // Rivers and natural processes come with a shader that most users will keep.
    let has_built_in_shader = property!(kind, ShippedShader).is_some();
    match property!(kind, Shader) {
        Some(role) if !has_built_in_shader => state.send(Command::EditWithShader { label, edits, entity: name, role }),
        _ => state.edit(label, edits),
    }
}

/// The new entity's name, and the edits that add it with lengths that suit the terrain.
pub fn adding(scene: &Scene, kind: &'static ComponentKind, preferred_name: &str) -> (String, Vec<Edit>) {
    let name = scene.free_name(preferred_name);
    let mut edits = disabling_others(scene, kind);
    edits.push(Edit::new(&name, Change::Add(kind, scene.place_for(kind))));
    for (field, value) in suited_values(scene, kind) {
        edits.push(Edit::set(&name, Slot::field(field), Some(value)));
    }
    (name, edits)
}

/// The fields whose defaults would not suit this terrain, with values that do.
fn suited_values(scene: &Scene, kind: &ComponentKind) -> Vec<(&'static str, Value)> {
    let terrain = scene.single::<Terrain>().unwrap_or_default();
    let mut values = Vec::new();
    if let Some(meant_for_meters) = property!(kind, SizedFor) {
        let scale = terrain.size_meters.max_element() / meant_for_meters;
        for property in kind.properties {
            if let &Property::UsualLength(field, meters) = property {
                values.push((field, rounded(meters * scale, meters * scale).to_value()));
            }
        }
        for field in kind.fields.iter().filter(|field| field.unit == "m" && (field.shape)() == f32::shape()) {
            let length = f32::from_value(&(field.default)()).unwrap_or_default() * scale;
            let (least, most) = field.range.unwrap_or_default();
            values.push((field.name, rounded(length, length.abs()).clamp(least as f32, most as f32).to_value()));
        }
    }
    // Two scatters of one seed and spacing would stand in the same places.
    let scatters = scene.entities().filter_map(|entity| scene.get::<Scatter>(entity));
    if kind == Scatter::KIND
        && let Some(highest) = scatters.map(|other| other.seed).max()
    {
        values.push(("seed", highest.wrapping_add(1).to_value()));
    }
    values
}

/// The edits that disable the existing entities of a kind, if a scene may have only one of that kind enabled.
pub fn disabling_others(scene: &Scene, kind: &ComponentKind) -> Vec<Edit> {
    let others = scene.enabled_entities().filter(|&entity| kind.is_single() && scene.kinds(entity).has(kind));
    others.map(|entity| Edit::enable(&scene.name(entity), false)).collect()
}
