//! The list of entities, and the controls of the selected one.

use egui::{Align, CollapsingHeader, Layout, RichText, ScrollArea, Ui};
use talweg_core::components::Layer;
use talweg_core::{Edit, Role, Slot, Value};
use talweg_shader::Parameter;

use crate::controls::Control;
use crate::{Command, Shown};

pub fn show(ui: &mut Ui, shown: &Shown, selected: &mut Option<String>, commands: &mut Vec<Command>) {
    let scene = shown.scene;
    let first = scene.each::<Layer>().map(|(entity, _)| entity).chain(scene.entities()).next();
    let name = selected.clone().filter(|name| scene.has_entity(name)).or(first.map(|entity| scene.name(entity)));
    let Some(name) = name else { return };
    ui.add_space(6.0);
    outliner(ui, shown, &name, selected, commands);
    ui.separator();
    ScrollArea::vertical().id_salt(("controls", &name)).auto_shrink(false).show(ui, |ui| {
        controls(ui, shown, &name, commands);
    });
}

fn outliner(ui: &mut Ui, shown: &Shown, current: &str, selected: &mut Option<String>, commands: &mut Vec<Command>) {
    let (scene, entities) = (shown.scene, shown.scene.entities().collect::<Vec<_>>());
    let list = ScrollArea::vertical().id_salt("entities").max_height(0.42 * ui.available_height());
    list.show_rows(ui, ui.spacing().interact_size.y, entities.len(), |ui, rows| {
        for &entity in &entities[rows] {
            let (name, kind) = (scene.name(entity), scene.kind(entity));
            ui.horizontal(|ui| {
                let mut is_enabled = scene.is_enabled(entity);
                let switch = ui.checkbox(&mut is_enabled, "");
                switch.widget_info(|| {
                    egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_enabled, format!("Enable {name}"))
                });
                if switch.changed() {
                    let value = Some(Value::Bool(is_enabled));
                    commands.push(Command::Edit(Edit::set(&name, Slot::Enabled, value)));
                }
                if ui.selectable_label(name == current, &name).on_hover_text(kind.doc).clicked() {
                    *selected = Some(name.clone());
                }
                if name != kind.name {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.weak(kind.name));
                }
            });
        }
    });
}

fn controls(ui: &mut Ui, shown: &Shown, name: &str, commands: &mut Vec<Command>) {
    let Ok(entity) = shown.scene.find(name) else { return };
    let kind = shown.scene.kind(entity);
    let mut add = |ui: &mut Ui, slot: Slot, control: Control| {
        if let Some(value) = control.show(ui, shown.scene.value(entity, &slot)) {
            commands.push(Command::Edit(Edit::set(name, slot, value)));
        }
    };
    let section = |ui: &mut Ui, title: &str, body: &mut dyn FnMut(&mut Ui)| {
        CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, body);
    };

    if Role::of(kind).is_some() {
        let parameters = shown.shaders.get(name).map_or(&[][..], |shader| &shader.parameters);
        let mut add_group = |ui: &mut Ui, group: Option<&String>| {
            if group.is_none() {
                add(ui, Slot::Shader, Control::of_shader_file());
            }
            for parameter in parameters.iter().filter(|parameter| parameter.group.as_ref() == group) {
                add(ui, Slot::Parameter(parameter.name.clone()), Control::of_parameter(parameter));
            }
        };
        section(ui, "Shader", &mut |ui| add_group(ui, None));
        for group in groups(parameters) {
            ui.push_id("groups", |ui| section(ui, group, &mut |ui| add_group(ui, Some(group))));
        }
    }
    let title = kind.name[..1].to_uppercase() + &kind.name[1..];
    section(ui, &title, &mut |ui| {
        kind.fields.iter().for_each(|field| add(ui, Slot::field(field.name), Control::of_field(field)));
    });
}

/// In the order in which they first appear.
fn groups(parameters: &[Parameter]) -> Vec<&String> {
    let mut seen = std::collections::HashSet::new();
    parameters.iter().flat_map(|parameter| &parameter.group).filter(|&group| seen.insert(group)).collect()
}
