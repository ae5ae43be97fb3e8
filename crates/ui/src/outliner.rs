//! The tree of entities, in the order of the stack.

use std::collections::HashMap;

use egui::{Button, Key, Rect, Response, RichText, ScrollArea, Sense, Stroke, TextEdit, Ui, vec2};
use talweg_core::{Change, Edit, Entity, Scene, Slot};

use crate::{AppView, UiState, adding, controls, named, theme};

const INDENT_POINTS: f32 = 14.0;

#[derive(Default)]
pub struct Outliner {
    renaming: Option<Renaming>,
    /// The selection that was last scrolled to.
    revealed: Option<String>,
}

struct Renaming {
    name: String,
    draft: String,
    is_new: bool,
}

/// What is dragged to reorder.
struct Row(String);

impl Outliner {
    pub fn begin_rename(&mut self, name: String) {
        self.renaming = Some(Renaming { draft: name.clone(), name, is_new: true });
    }

    pub fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) {
        let (scene, row_points) = (app.scene, ui.spacing().interact_size.y);
        let (entities, selection) = (tree(scene), state.selection);
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        ScrollArea::vertical().id_salt("entities").auto_shrink(false).show_rows(
            ui,
            row_points,
            entities.len(),
            |ui, rows| {
                if let Some(entity) =
                    selection.filter(|&entity| self.revealed.replace(scene.name(entity)) != self.revealed)
                {
                    let offset = (entities.iter().position(|&(other, _)| other == entity).unwrap_or(0) as f32
                        - rows.start as f32)
                        * (row_points + 2.0);
                    ui.scroll_to_rect(
                        Rect::from_min_size(ui.cursor().min + vec2(0.0, offset), vec2(1.0, row_points)),
                        None,
                    );
                }
                for &(entity, depth) in &entities[rows] {
                    ui.push_id(scene.name(entity), |ui| {
                        ui.horizontal(|ui| {
                            indent(ui, depth);
                            self.row(ui, scene, entity, selection == Some(entity), state)
                        })
                    });
                }
            },
        );
    }

    fn row(&mut self, ui: &mut Ui, scene: &Scene, entity: Entity, is_selected: bool, state: &mut UiState) {
        let (name, kinds, mut is_enabled) = (scene.name(entity), scene.kinds(entity), scene.is_enabled(entity));
        let switch = ui.checkbox(&mut is_enabled, "");
        switch.widget_info(|| {
            egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_enabled, format!("Enable {name}"))
        });
        if switch.changed() {
            let others = kinds.iter().filter(|_| is_enabled).flat_map(|kind| adding::disabling_others(scene, kind));
            let label = format!("{} {name}", if is_enabled { "enabling" } else { "disabling" });
            state.edit(label, others.chain([Edit::enable(&name, is_enabled)]));
        }
        if self.renaming.as_ref().is_some_and(|renaming| renaming.name == name) {
            return self.rename(ui, scene, state);
        }
        let text = if is_enabled || is_selected { RichText::new(&name) } else { RichText::new(&name).weak() };
        let button = Button::selectable(is_selected, text).right_text(
            RichText::new(Some(kinds.to_string()).filter(|kinds| *kinds != name).unwrap_or_default()).weak(),
        );
        let button = button.truncate().sense(Sense::click_and_drag()).min_size(vec2(ui.available_width(), 0.0));
        let response = named(ui.add(button), egui::Role::Button, || name.clone());
        if response.clicked() || response.secondary_clicked() {
            state.selected = Some(name.clone());
        }
        if response.double_clicked() {
            self.begin_rename(name.clone());
        }
        reorder_by_dragging(ui, &response, scene, entity, state);
        response.context_menu(|ui| {
            ui.button("Duplicate").clicked().then(|| duplicate(scene, entity, state));
            ui.button("Rename").clicked().then(|| self.begin_rename(name.clone()));
            ui.button("Delete").clicked().then(|| delete(scene, entity, state));
        });
    }

    fn rename(&mut self, ui: &mut Ui, scene: &Scene, state: &mut UiState) {
        let Some(Renaming { name, draft, is_new }) = &mut self.renaming else { return };
        let field =
            controls::focused(TextEdit::singleline(draft).desired_width(f32::INFINITY), ui, std::mem::take(is_new));
        if named(field, egui::Role::TextInput, || "New name".to_owned()).lost_focus() {
            let draft = draft.trim();
            if draft != name && !draft.is_empty() && !ui.input(|input| input.key_pressed(Key::Escape)) {
                let free = scene.free_name(draft);
                state.edit(format!("renaming {name}"), scene.renaming(name, &free));
                state.selected = Some(free);
            }
            self.renaming = None;
        }
    }
}

/// Each entity and its depth, with children under their parent and otherwise in the scene's order.
fn tree(scene: &Scene) -> Vec<(Entity, usize)> {
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    scene.entities().for_each(|entity| children.entry(scene.parent(entity)).or_default().push(entity));
    let mut below =
        |parent, depth| children.remove(&parent).into_iter().flatten().rev().map(move |child| (child, depth));
    let (mut rows, mut pending) = (Vec::new(), Vec::from_iter(below(None, 0)));
    while let Some((entity, depth)) = pending.pop() {
        rows.push((entity, depth));
        pending.extend(below(Some(entity), depth + 1));
    }
    rows
}

/// Makes room for a row's depth, with an elbow that leads up to its parent.
fn indent(ui: &mut Ui, depth: usize) {
    if depth > 0 {
        let size = vec2(INDENT_POINTS * depth.min(8) as f32 - 4.0, ui.spacing().interact_size.y);
        let (rect, stroke) = (ui.allocate_space(size).1, Stroke::new(1.0, ui.visuals().weak_text_color()));
        let corner = rect.right_center() - vec2(3.0, 0.0);
        ui.painter().line(vec![egui::pos2(corner.x, rect.top() - 2.0), corner, corner + vec2(8.0, 0.0)], stroke);
    }
}

fn reorder_by_dragging(ui: &Ui, row: &Response, scene: &Scene, entity: Entity, state: &mut UiState) {
    row.dnd_set_drag_payload(Row(scene.name(entity)));
    let Some(dragged) =
        row.dnd_hover_payload::<Row>().and_then(|row| scene.named(&row.0)).filter(|&dragged| dragged != entity)
    else {
        return;
    };
    let (from, to) = (scene.index_of(dragged), scene.index_of(entity));
    let y = if to < from { row.rect.top() - 1.0 } else { row.rect.bottom() + 1.0 };
    ui.painter().hline(row.rect.x_range(), y, Stroke::new(2.0, theme::HANDLE));
    if row.dnd_release_payload::<Row>().is_some() {
        shift(scene, dragged, to as isize - from as isize, state);
    }
}

pub fn shift(scene: &Scene, entity: Entity, places: isize, state: &mut UiState) {
    if let Some(index) =
        scene.index_of(entity).checked_add_signed(places).filter(|&index| index < scene.entities().count())
    {
        state.edit(format!("moving {}", scene.name(entity)), [Edit::new(&scene.name(entity), Change::Move(index))]);
    }
}

pub fn duplicate(scene: &Scene, entity: Entity, state: &mut UiState) {
    let name = scene.free_name(&scene.name(entity));
    let mut edits = scene.copying(entity, &name, scene.index_of(entity) + 1);
    edits.extend(scene.kinds(entity).iter().any(|kind| kind.is_single()).then(|| Edit::enable(&name, false)));
    state.edit(format!("duplicating {}", scene.name(entity)), edits);
    state.selected = Some(name);
}

/// Fields that name a mask are cleared along with it, and its children stay where they are.
pub fn delete(scene: &Scene, entity: Entity, state: &mut UiState) {
    let name = scene.name(entity);
    let uses = scene.entities().flat_map(|user| scene.mask_fields(user).into_iter().map(move |field| (user, field)));
    let cleared = uses
        .filter(|(_, (_, mask))| *mask == name)
        .map(|(user, (field, _))| Edit::set(&scene.name(user), Slot::Field(field), None));
    let freed = scene.children(entity).flat_map(|child| scene.reparenting(child, scene.parent(entity)));
    state.edit(format!("deleting {name}"), cleared.chain(freed).chain([Edit::new(&name, Change::Remove)]));
    let neighbours = scene.entities().take(scene.index_of(entity) + 2).filter(|&other| other != entity);
    state.selected = neighbours.last().map(|other| scene.name(other));
}
