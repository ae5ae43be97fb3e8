//! The controls of the selected entity.

use egui::{ComboBox, ScrollArea, Ui};
use talweg_scene::components::{Camera, Export};
use talweg_scene::no_code::{Material, RangeMask};
use talweg_scene::schema::{ComponentKind, Described, Kinds, Shape};
use talweg_scene::{Edit, Entity, Role, ShaderFile, Slot, UserComponents};
use talweg_shader::Parameter;

use crate::controls::{Control, section};
use crate::pickers::Picker;
use crate::{AppView, Command, UiState, adding, controls, strokes, title_of};

/// Limits the list of parents, since a scene may have thousands of floaters. Others can be named in the scene file.
const MAX_PARENTS_LISTED: usize = 500;

struct Inspector<'a> {
    app: &'a AppView<'a>,
    entity: Entity,
    name: String,
    state: &'a mut UiState,
}

pub fn show(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    let Some(entity) = state.selection else { return };
    let name = app.scene.name(entity);
    let kinds = app.scene.kinds(entity);
    ScrollArea::vertical().id_salt(("controls", &name)).auto_shrink(false).show(ui, |ui| {
        ui.add_space(4.0);
        ui.push_id(&name, |ui| {
            crate::running::chosen_individual(ui, app, state);
            let mut inspector = Inspector { app, entity, name: name.clone(), state };
            if let Some(role) = app.scene.shaders().role(entity) {
                inspector.shader(ui, role);
            }
            let hierarchy = app.scene.hierarchy();
            let has_regions = || app.scene.entities().any(|other| other != entity && hierarchy.is_region(other));
            if hierarchy.has_place(entity) || (hierarchy.can_be_confined(entity) && has_regions()) {
                inspector.parent(ui);
            }
            if let Some(counts) = app.stage_counts.get(&name).filter(|_| kinds.iter().any(ComponentKind::is_built_last))
            {
                section(ui, "As built", |ui| survey(ui, counts));
            }
            for kind in kinds.iter() {
                section(ui, &title_of(kind.name), |ui| inspector.component(ui, kind));
            }
            for (component, members) in app.scene.get::<UserComponents>(entity).unwrap_or_default().0 {
                ui.push_id("yours", |ui| {
                    section(ui, &component, |ui| inspector.user_component(ui, &component, members.into_keys()))
                });
            }
            crate::running::entity_sections(ui, app, &name);
            ui.add_space(4.0);
            ui.menu_button("Add component", |ui| {
                adding::component_menu(ui, app.scene, entity, state);
                adding::user_component_menu(ui, app, entity, state);
            });
        });
    });
}

/// Lists what the survey of a site, lake or road has found.
fn survey(ui: &mut Ui, counts: &[(String, f64)]) {
    for (name, amount) in counts {
        ui.horizontal(|ui| {
            controls::row_label(ui, name);
            ui.label(match name.as_str() {
                "cut" | "fill" => format!("{amount:.0} m³"),
                "bridges" | "tunnels" => format!("{amount:.0}"),
                _ => format!("{amount:.1} m"),
            });
        });
    }
}

impl Inspector<'_> {
    fn control(&mut self, ui: &mut Ui, slot: Slot, control: &Control) {
        if let Some(value) = control.show(ui, self.app.scene, self.app.scene.value(self.entity, &slot)) {
            self.state.edit(format!("{}.{slot}", self.name), [Edit::set(&self.name, slot, value)]);
        }
    }

    fn component(&mut self, ui: &mut Ui, kind: &'static ComponentKind) {
        let scene = self.app.scene;
        let entity = self.entity;
        let kinds = scene.kinds(entity);
        let camera = scene.get::<Camera>(entity).filter(|_| kind == Camera::KIND);
        let is_ignored = |field: &str| camera.as_ref().is_some_and(|camera| camera.ignores(field));
        for (path, _, field) in kinds.fields().filter(|(_, owner, field)| *owner == kind && !is_ignored(field.name)) {
            let picker = match field.name {
                "mesh" => Some(Picker::Mesh { folder: self.app.folder, takes_many: kind.name == "scatter" }),
                "maps" => scene.get::<Export>(entity).map(|settings| self.app.maps_picker(&settings)),
                _ => None,
            };
            let slot = Slot::Field(path);
            self.control(ui, slot.clone(), &Control::of_field(field).with_picker(picker));
            if (field.shape)() == Shape::Strokes
                && let Some(stored) = scene.value(entity, &slot)
                && let Some(changed) = strokes::show(ui, &stored)
            {
                self.state.edit(format!("{}.{slot}", self.name), [Edit::set(&self.name, slot, Some(changed))]);
            }
        }
        ui.weak(kind.doc);
        if [RangeMask::KIND, Material::KIND].contains(&kind) {
            let hint = if kind == Material::KIND {
                "Turns it, and the materials under it, into a colour shader"
            } else {
                "Turns it into a mask shader"
            };
            self.state.send_if(
                ui.button("Show as code").on_hover_text(hint).clicked(),
                Command::ShowAsCode(self.name.clone()),
            );
        }
        let others = kinds.without(Kinds::of(kind));
        if others != Kinds::default() && ui.button(format!("Remove {}", kind.name)).clicked() {
            let loses_place = !others.is_placed() && !others.has(Camera::KIND);
            let mut edits = Vec::new();
            if loses_place {
                for child in scene.hierarchy().children(entity) {
                    edits.extend(scene.edits().reparent(child, None));
                }
                edits.push(Edit::set(&self.name, Slot::Parent, None));
            }
            edits.extend(scene.edits().detach(entity, kind));
            self.state.edit(format!("removing {}.{}", self.name, kind.name), edits);
        }
    }

    /// `stored` names the members to which the scene gives a value.
    fn user_component(&mut self, ui: &mut Ui, name: &str, stored: impl Iterator<Item = String>) {
        let slot_of = |member: &str| Slot::Member(name.to_owned(), member.to_owned());
        match self.app.declared_components().get(name) {
            Some(declared) => {
                for member in &declared.members {
                    self.control(ui, slot_of(&member.name), &Control::of_parameter(member));
                }
                for member in stored.filter(|stored| declared.members.iter().all(|member| member.name != *stored)) {
                    if ui.button(format!("Forget the value of {member}")).clicked() {
                        self.state.edit(
                            format!("forgetting {}.{name}.{member}", self.name),
                            [Edit::set(&self.name, slot_of(&member), None)],
                        );
                    }
                }
                ui.weak(&declared.doc);
            }
            None => _ = ui.weak("No working shader declares this component. Its values are kept."),
        }
        if ui.button(format!("Remove {name}")).clicked() {
            self.state.edit(
                format!("removing {}.{name}", self.name),
                [Edit::set(&self.name, Slot::Component(name.to_owned()), None)],
            );
        }
    }

    fn parent(&mut self, ui: &mut Ui) {
        let scene = self.app.scene;
        let entity = self.entity;
        let current = scene.hierarchy().parent(entity);
        let title = |parent: Option<Entity>| parent.map_or("none".to_owned(), |parent| scene.name(parent));
        let can_carry = |&other: &Entity| {
            other != entity
                && scene.hierarchy().can_carry(other, entity)
                && scene.hierarchy().ancestors(other).all(|ancestor| ancestor != entity)
        };
        ui.horizontal(|ui| {
            let label = controls::row_label(ui, "parent").on_hover_text(
                "Its place is relative to this entity's, as that moves. In a region, it works only there.",
            );
            let picker = ComboBox::from_id_salt("parent").selected_text(title(current)).show_ui(ui, |ui| {
                let carriers = scene.entities().filter(can_carry).take(MAX_PARENTS_LISTED);
                for choice in std::iter::once(None).chain(carriers.map(Some)) {
                    if ui.selectable_label(choice == current, title(choice)).clicked() && choice != current {
                        self.state.edit(format!("{}.parent", self.name), scene.edits().reparent(entity, choice));
                    }
                }
            });
            picker.response.labelled_by(label.id);
        });
    }

    fn shader(&mut self, ui: &mut Ui, role: Role) {
        let shader = self.app.shaders.get(&self.name);
        let parameters = shader.map_or(&[][..], |shader| &shader.parameters);
        section(ui, "Shader", |ui| {
            self.control(ui, Slot::Shader, &Control::of_shader_file());
            ui.horizontal_wrapped(|ui| self.file_buttons(ui, role));
            self.group(ui, parameters, None);
            for name in self.app.scene.get::<talweg_scene::MapBindings>(self.entity).unwrap_or_default().0.keys() {
                ui.push_id("maps", |ui| self.control(ui, Slot::Map(name.clone()), &Control::of_map(name)));
            }
            if shader.is_some() {
                self.leftovers(ui, parameters);
            }
        });
        let mut seen = std::collections::HashSet::new();
        for group in parameters.iter().flat_map(|parameter| &parameter.group).filter(|&group| seen.insert(group)) {
            ui.push_id("groups", |ui| section(ui, group, |ui| self.group(ui, parameters, Some(group))));
        }
    }

    fn file_buttons(&mut self, ui: &mut Ui, role: Role) {
        ui.add_space(controls::LABEL_POINTS + ui.spacing().item_spacing.x);
        let Some(ShaderFile(written)) = self.app.scene.get(self.entity) else {
            let label = format!("giving {} a shader", self.name);
            let entity = self.name.clone();
            let title = if self.app.scene.shaders().natural_process(self.entity).is_some() {
                "Edit a copy"
            } else {
                "New shader"
            };
            return self.state.send_if(
                ui.button(title).clicked(),
                Command::EditWithShader { label, edits: Vec::new(), entity, role },
            );
        };
        self.state.send_if(
            ui.button("Edit code").clicked(),
            Command::OpenCode(self.app.folder.join(written.replace('\\', "/")), None),
        );
        for import in self.app.shaders.get(&self.name).into_iter().flat_map(|shader| shader.paths().skip(1)) {
            let button = ui.button(import.file_name().unwrap_or_default().to_string_lossy());
            self.state.send_if(
                button.on_hover_text("Edit this import").clicked(),
                Command::OpenCode(import.to_owned(), None),
            );
        }
    }

    fn group(&mut self, ui: &mut Ui, parameters: &[Parameter], group: Option<&String>) {
        let scene = self.app.scene;
        let entity = self.entity;
        let is_shown = |parameter: &&Parameter| {
            parameter.group.as_ref() == group && scene.shaders().supplied_setting(entity, &parameter.name).is_none()
        };
        for parameter in parameters.iter().filter(is_shown) {
            self.control(ui, Slot::Parameter(parameter.name.clone()), &Control::of_parameter(parameter));
        }
    }

    /// Offers to forget the stored values of parameters that the shader no longer declares.
    fn leftovers(&mut self, ui: &mut Ui, parameters: &[Parameter]) {
        let is_declared =
            |name: &str| parameters.iter().any(|parameter| talweg_scene::schema::same_name(&parameter.name, name));
        for slot in self.app.scene.slots(self.entity) {
            if matches!(&slot, Slot::Parameter(name) if !is_declared(name))
                && ui.button(format!("Forget the value of {slot}")).clicked()
            {
                self.state.edit(format!("forgetting {}.{slot}", self.name), [Edit::set(&self.name, slot, None)]);
            }
        }
    }
}
