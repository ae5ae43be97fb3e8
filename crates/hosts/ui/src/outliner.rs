//! The list of entities: the stack in its order, and then the rest as a tree.

use std::collections::HashMap;

use egui::{Button, Key, Rect, Response, RichText, ScrollArea, Sense, Stroke, TextEdit, Ui, vec2};
use talweg_scene::{Change, Edit, Entity, Scene};

use crate::running;
use crate::state::Individual;
use crate::{AppView, UiState, controls, named, selection, theme};

const INDENT_POINTS: f32 = 14.0;
const ROW_GAP_POINTS: f32 = 2.0;

#[derive(Default)]
pub struct Outliner {
    search: String,
    renaming: Option<Renaming>,
    /// The selection that was last scrolled to.
    revealed: Option<String>,
    thumbnails: crate::thumbnails::Thumbnails,
}

struct Renaming {
    name: String,
    draft: String,
    is_new: bool,
}

#[derive(Clone, Copy)]
enum Row {
    Heading(&'static str),
    Entity {
        entity: Entity,
        depth: usize,
    },
    /// `source` is an index into `RunningWorld::copies`.
    Spawned {
        id: u32,
        source: usize,
    },
}

impl Row {
    fn entity(self) -> Option<Entity> {
        if let Self::Entity { entity, .. } = self { Some(entity) } else { None }
    }
}

/// The name of the entity that is being dragged to another place.
struct Dragged(String);

impl Outliner {
    pub fn begin_rename(&mut self, name: String) {
        self.search.clear();
        self.renaming = Some(Renaming { draft: name.clone(), name, is_new: true });
    }

    pub fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) {
        let scene = app.scene;
        let row_points = ui.spacing().interact_size.y;
        ui.add_space(4.0);
        let search =
            TextEdit::singleline(&mut self.search).hint_text("Search names and kinds").desired_width(f32::INFINITY);
        named(ui.add(search), egui::Role::TextInput, || "Search entities".to_owned());
        let search = self.search.trim().to_lowercase();
        let mut rows = rows(scene, &search);
        let copies = app.running.copies();
        rows.extend(spawned_rows(copies, &search));
        ui.spacing_mut().item_spacing.y = ROW_GAP_POINTS;
        // The default scroll bar is hidden until the pointer is over it, and a list that is cut off would look whole.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        ScrollArea::vertical().id_salt("entities").auto_shrink(false).show_rows(
            ui,
            row_points,
            rows.len(),
            |ui, shown| {
                if let Some(entity) = self.take_new_selection(scene, state)
                    && let Some(index) = rows.iter().position(|row| row.entity() == Some(entity))
                {
                    let offset = (index as f32 - shown.start as f32) * (row_points + ROW_GAP_POINTS);
                    ui.scroll_to_rect(
                        Rect::from_min_size(ui.cursor().min + vec2(0.0, offset), vec2(1.0, row_points)),
                        None,
                    );
                }
                for &row in &rows[shown] {
                    match row {
                        Row::Heading(title) => _ = ui.horizontal(|ui| ui.label(RichText::new(title).small().weak())),
                        Row::Spawned { id, source } => spawned_row(ui, &copies[source].0, id, state),
                        Row::Entity { entity, depth } => {
                            ui.push_id(scene.name(entity), |ui| {
                                ui.horizontal(|ui| {
                                    indent(ui, depth);
                                    self.row(ui, app, entity, &rows, state)
                                })
                            });
                        }
                    }
                }
            },
        );
    }

    /// Returns the selected entity if it has not been scrolled to yet, and records it in `revealed`.
    fn take_new_selection(&mut self, scene: &Scene, state: &UiState) -> Option<Entity> {
        let entity = state.selection?;
        let name = scene.name(entity);
        if self.revealed.as_ref() == Some(&name) {
            return None;
        }
        self.revealed = Some(name);
        Some(entity)
    }

    fn row(&mut self, ui: &mut Ui, app: &AppView, entity: Entity, rows: &[Row], state: &mut UiState) {
        let scene = app.scene;
        let name = scene.name(entity);
        let mut is_enabled = scene.is_enabled(entity);
        let is_selected = state.selection == Some(entity) || state.group.contains(&name);
        let switch = ui.checkbox(&mut is_enabled, "");
        switch.widget_info(|| {
            egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_enabled, format!("Enable {name}"))
        });
        if switch.changed() {
            let entities = if is_selected { state.all_selected(scene) } else { vec![entity] };
            selection::enable(scene, &entities, is_enabled, state);
        }
        if self.renaming.as_ref().is_some_and(|renaming| renaming.name == name) {
            return self.rename(ui, scene, state);
        }
        let text = if is_enabled || is_selected { RichText::new(&name) } else { RichText::new(&name).weak() };
        if is_step(scene, entity) {
            self.thumbnail(ui, app, &name, state);
        }
        let icon = scene.kinds(entity).iter().next().map(crate::icons::of_kind).unwrap_or_default();
        let button =
            Button::selectable(is_selected, (icon, text)).right_text(RichText::new(remark(app, entity)).weak());
        let button = button.truncate().sense(Sense::click_and_drag()).min_size(vec2(ui.available_width(), 0.0));
        let response = named(ui.add(button), egui::Role::Button, || name.clone());
        let modifiers = ui.input(|input| input.modifiers);
        if response.clicked() && modifiers.shift {
            select_range(scene, entity, rows, state);
        } else if response.clicked() && modifiers.command {
            toggle_selected(scene, entity, state);
        } else if response.clicked() || (response.secondary_clicked() && !is_selected) {
            state.select_only(name.clone());
        }
        if response.double_clicked() && modifiers.is_none() {
            self.begin_rename(name.clone());
        }
        reorder_by_dragging(ui, &response, scene, entity, state);
        response.context_menu(|ui| {
            if ui.button("Duplicate").clicked() {
                selection::duplicate(scene, state);
            }
            if ui.button("Rename").clicked() {
                self.begin_rename(name.clone());
            }
            if ui.button("Save as Preset…").clicked() {
                state.prompt = Some(crate::Prompt::Preset { name: name.clone(), is_new: true });
            }
            if ui.button("Delete").clicked() {
                selection::delete(scene, state);
            }
        });
    }

    /// Shows a step's thumbnail. A click shows the land as of that step, and a second click shows all steps again.
    fn thumbnail(&mut self, ui: &mut Ui, app: &AppView, step: &str, state: &mut UiState) {
        let (rect, response) = ui.allocate_exact_size(vec2(30.0, ui.spacing().interact_size.y), Sense::click());
        let texture = self.thumbnails.of(ui.ctx(), app, step);
        let is_last = state.last_step.as_deref() == Some(step);
        ui.painter().rect_filled(rect, 2, ui.visuals().extreme_bg_color);
        if let Some(texture) = &texture {
            let middle = Rect::from_center_size(egui::pos2(0.5, 0.5), rect.size() / rect.width());
            egui::Image::new(texture).uv(middle).corner_radius(2).paint_at(ui, rect);
        }
        if is_last {
            ui.painter().rect_stroke(rect, 2, Stroke::new(2.0, theme::HANDLE), egui::StrokeKind::Middle);
        }
        let response =
            named(response, egui::Role::Button, || format!("Show the land as of {step}")).on_hover_ui(|ui| {
                if let Some(texture) = &texture {
                    ui.add(egui::Image::new(texture).fit_to_exact_size(vec2(192.0, 192.0)));
                }
                ui.label(if is_last {
                    "Click to show all steps again"
                } else {
                    "Click to show the land as of this step"
                });
            });
        if response.clicked() {
            state.last_step = (!is_last).then(|| step.to_owned());
        }
    }

    fn rename(&mut self, ui: &mut Ui, scene: &Scene, state: &mut UiState) {
        let Some(Renaming { name, draft, is_new }) = &mut self.renaming else { return };
        let field =
            controls::focused(TextEdit::singleline(draft).desired_width(f32::INFINITY), ui, std::mem::take(is_new));
        if named(field, egui::Role::TextInput, || "New name".to_owned()).lost_focus() {
            let draft = draft.trim();
            if draft != name && !draft.is_empty() && !ui.input(|input| input.key_pressed(Key::Escape)) {
                let free = scene.free_name(draft);
                state.edit(format!("renaming {name}"), scene.edits().rename(name, &free));
                state.selected = Some(free);
            }
            self.renaming = None;
        }
    }
}

fn spawned_rows(copies: &[(String, Vec<u32>)], search: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for (source, (name, ids)) in copies.iter().enumerate() {
        if name.to_lowercase().contains(search) {
            rows.extend(rows.is_empty().then_some(Row::Heading("SPAWNED")));
            rows.extend(ids.iter().map(|&id| Row::Spawned { id, source }));
        }
    }
    rows
}

fn spawned_row(ui: &mut Ui, original: &str, id: u32, state: &mut UiState) {
    let individual = Individual { entity: original.to_owned(), id, is_agent: false, is_followed: false };
    let is_selected = state.individual.as_ref().is_some_and(|chosen| !chosen.is_agent && chosen.id == id);
    if ui.add(Button::selectable(is_selected, individual.title()).truncate()).clicked() {
        state.select_individual(individual);
    }
}

/// The text beside an entity's name: its kinds, unless they repeat the name, its number, and its last build time.
fn remark(app: &AppView, entity: Entity) -> String {
    let name = app.scene.name(entity);
    let kinds = app.scene.kinds(entity).to_string();
    let time = app.stage_secs.iter().find(|(stage, _)| *stage == name).map(|&(_, secs)| match secs {
        ..1.0 => format!("{:.0} ms", secs * 1e3),
        _ => format!("{secs:.1} s"),
    });
    let mut parts = Vec::new();
    if kinds != name {
        parts.push(kinds);
    }
    parts.extend(running::remark(app, &name));
    parts.extend(time);
    parts.join("  ·  ")
}

fn toggle_selected(scene: &Scene, entity: Entity, state: &mut UiState) {
    let name = scene.name(entity);
    state.group.extend(state.selection.map(|selected| scene.name(selected)));
    if state.group.insert(name.clone()) {
        state.selected = Some(name);
    } else if state.group.len() > 1 {
        state.group.remove(&name);
        state.selected = state.group.first().cloned();
    }
}

/// Selects every row from the selected entity's to `entity`'s.
fn select_range(scene: &Scene, entity: Entity, rows: &[Row], state: &mut UiState) {
    let index_of = |entity: Entity| rows.iter().position(|row| row.entity() == Some(entity));
    let Some((from, to)) = state.selection.and_then(index_of).zip(index_of(entity)) else {
        return state.select_only(scene.name(entity));
    };
    state.selected = state.selection.map(|selected| scene.name(selected));
    state.group = rows[from.min(to)..=from.max(to)].iter().filter_map(|row| Some(scene.name(row.entity()?))).collect();
}

fn is_step(scene: &Scene, entity: Entity) -> bool {
    scene.kinds(entity).step().is_some()
}

/// The rows of the entities whose name or kinds contain `search`, which must be in lower case.
fn rows(scene: &Scene, search: &str) -> Vec<Row> {
    let is_found = |&entity: &Entity| {
        search.is_empty() || format!("{} {}", scene.name(entity), scene.kinds(entity)).to_lowercase().contains(search)
    };
    let (steps, others): (Vec<_>, Vec<_>) =
        scene.entities().filter(is_found).partition(|&entity| is_step(scene, entity));
    let heading = |title, entities: &[Entity]| (!entities.is_empty()).then_some(Row::Heading(title));
    let mut rows = Vec::from_iter(heading("STACK, FIRST TO LAST", &steps));
    rows.extend(steps.into_iter().map(|entity| Row::Entity { entity, depth: 0 }));
    rows.extend(heading("SCENE", &others));

    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for entity in others {
        let listed_parent =
            scene.hierarchy().parent(entity).filter(|&parent| is_found(&parent) && !is_step(scene, parent));
        children.entry(listed_parent).or_default().push(entity);
    }
    let mut below =
        |parent, depth| children.remove(&parent).into_iter().flatten().rev().map(move |child| (child, depth));
    let mut pending = Vec::from_iter(below(None, 0));
    while let Some((entity, depth)) = pending.pop() {
        rows.push(Row::Entity { entity, depth });
        pending.extend(below(Some(entity), depth + 1));
    }
    rows
}

/// Makes room for a row's depth, with an elbow that leads up to its parent.
fn indent(ui: &mut Ui, depth: usize) {
    if depth > 0 {
        let size = vec2(INDENT_POINTS * depth.min(8) as f32 - 4.0, ui.spacing().interact_size.y);
        let rect = ui.allocate_space(size).1;
        let stroke = Stroke::new(1.0, ui.visuals().weak_text_color());
        let corner = rect.right_center() - vec2(3.0, 0.0);
        ui.painter().line(vec![egui::pos2(corner.x, rect.top() - 2.0), corner, corner + vec2(8.0, 0.0)], stroke);
    }
}

fn reorder_by_dragging(ui: &Ui, row: &Response, scene: &Scene, entity: Entity, state: &mut UiState) {
    row.dnd_set_drag_payload(Dragged(scene.name(entity)));
    let Some(payload) = row.dnd_hover_payload::<Dragged>() else { return };
    let Some(dragged) = scene.named(&payload.0) else { return };
    if dragged == entity || is_step(scene, dragged) != is_step(scene, entity) {
        return;
    }
    let y =
        if scene.index_of(entity) < scene.index_of(dragged) { row.rect.top() - 1.0 } else { row.rect.bottom() + 1.0 };
    ui.painter().hline(row.rect.x_range(), y, Stroke::new(2.0, theme::HANDLE));
    if row.dnd_release_payload::<Dragged>().is_some() {
        move_past(scene, dragged, entity, state);
    }
}

fn move_past(scene: &Scene, entity: Entity, other: Entity, state: &mut UiState) {
    let name = scene.name(entity);
    state.edit(format!("moving {name}"), [Edit::new(&name, Change::Move(scene.index_of(other)))]);
}

/// Moves an entity by `places` rows within its part of the list: the stack, or the rest of the scene.
pub fn shift(scene: &Scene, entity: Entity, places: isize, state: &mut UiState) {
    let peers: Vec<_> = scene.entities().filter(|&other| is_step(scene, other) == is_step(scene, entity)).collect();
    let Some(index) = peers.iter().position(|&other| other == entity) else { return };
    let Some(new_index) = index.checked_add_signed(places) else { return };
    if let Some(&other) = peers.get(new_index) {
        move_past(scene, entity, other, state);
    }
}
