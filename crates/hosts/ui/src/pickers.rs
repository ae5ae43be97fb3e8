//! The widgets for values that are text in a scene file: from a list where one is known, and otherwise typed.

use std::path::Path;

use egui::{ComboBox, Id, PopupCloseBehavior, TextEdit, Ui};
use talweg_core::paths;
use talweg_fields::FieldInfo;
use talweg_scatter::built_in_meshes;
use talweg_scene::Scene;

const LIST_POINTS: f32 = 360.0;

/// Where a text field's values come from.
pub enum Picker<'a> {
    /// The built-in meshes, and the models in the scene's folder.
    Mesh { folder: &'a Path, takes_many: bool },
    /// The maps that can be exported. With `takes_many`, the value lists several, separated by commas.
    Maps { names: Vec<String>, takes_many: bool },
}

impl Picker<'_> {
    pub fn show(&self, ui: &mut Ui, current: &str, width: f32, label: Id) -> Option<String> {
        let list = ComboBox::from_id_salt("picker").width(width).height(LIST_POINTS).truncate();
        let list = list.selected_text(if current.is_empty() { "the usual" } else { current });
        let shown = list.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| match self {
            Self::Mesh { folder, takes_many } => {
                let names: Vec<_> =
                    built_in_meshes().map(str::to_owned).chain(files_in(folder, &["gltf", "glb"])).collect();
                let listed = match takes_many {
                    true => some_of(ui, &names, current).filter(|chosen| !chosen.is_empty()),
                    false => one_of(ui, names.into_iter(), current).inspect(|_| ui.close()),
                };
                let label = ui.weak("A .gltf or .glb file elsewhere:");
                listed.or(text(ui, "", width, label.id).inspect(|_| ui.close()))
            }
            Self::Maps { names, takes_many: true } => some_of(ui, names, current),
            Self::Maps { names, .. } => one_of(ui, names.iter().cloned(), current).inspect(|_| ui.close()),
        });
        shown.response.labelled_by(label);
        shown.inner.flatten()
    }
}

pub fn files_in(folder: &Path, extensions: &[&str]) -> Vec<String> {
    let names = talweg_platform::storage()
        .list(folder)
        .into_iter()
        .filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned()));
    let fits = |name: &String| extensions.iter().any(|extension| paths::has_extension(name.as_ref(), extension));
    let mut names: Vec<_> = names.filter(fits).collect();
    names.sort();
    names
}

fn one_of(ui: &mut Ui, names: impl Iterator<Item = String>, current: &str) -> Option<String> {
    let mut clicked = None;
    for name in names {
        let label = if name.is_empty() { "none" } else { name.as_str() };
        if ui.selectable_label(name == current, label).clicked() {
            clicked = Some(name);
        }
    }
    clicked
}

fn some_of(ui: &mut Ui, names: &[String], current: &str) -> Option<String> {
    let mut chosen: Vec<_> = current.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    // A chosen name that is no longer in the scene is still listed, so that it can be unticked.
    let unknown = chosen.iter().copied().filter(|name| names.iter().all(|other| other != name));
    let listed = unknown.chain(names.iter().map(String::as_str));
    let toggled = listed.filter(|name| ui.checkbox(&mut chosen.contains(name), *name).changed()).last()?;
    match chosen.iter().position(|&name| name == toggled) {
        Some(index) => _ = chosen.remove(index),
        None => chosen.push(toggled),
    }
    Some(chosen.join(", "))
}

pub fn mask(ui: &mut Ui, scene: &Scene, current: &str, width: f32, label: Id) -> Option<String> {
    let list =
        ComboBox::from_id_salt("mask").width(width).selected_text(if current.is_empty() { "none" } else { current });
    let shown = list.show_ui(ui, |ui| {
        let masks = scene
            .entities()
            .filter(|&entity| scene.kinds(entity).field_maker().is_some())
            .map(|entity| scene.name(entity));
        let fields = FieldInfo::all().iter().map(|info| info.name).filter(|name| !scene.has_entity(name));
        one_of(ui, [String::new()].into_iter().chain(masks).chain(fields.map(str::to_owned)), current)
    });
    shown.response.labelled_by(label);
    shown.inner.flatten()
}

/// Returns the text once the user has finished changing it, so that half a file name is never loaded.
pub fn text(ui: &mut Ui, current: &str, width: f32, label: Id) -> Option<String> {
    let id = ui.scope_id().with("draft");
    let mut draft = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| current.to_owned());
    let response = ui.add(TextEdit::singleline(&mut draft).desired_width(width - 8.0)).labelled_by(label);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
    }
    let is_abandoned = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !is_abandoned && draft != current).then_some(draft)
}
