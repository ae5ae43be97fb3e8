//! The command palette: everything that the menus and bars offer, found by typing.

use egui::{Align2, Area, Button, Context, Id, Key, Modal, Modifiers, RichText, TextEdit, vec2};
use talweg_scene::Entity;
use talweg_scene::components::Camera;
use talweg_scene::schema::ComponentKind;

use crate::actions::Action;
use crate::viewport::Tool;
use crate::{AppView, Command, Panels, adding, controls, named, title_of, viewport};

const WIDTH_POINTS: f32 = 440.0;
const MAX_ROWS: usize = 12;

#[derive(Default)]
pub struct Palette {
    query: String,
    highlighted: usize,
    has_been_shown: bool,
}

#[derive(Clone)]
enum Effect {
    Perform(Action),
    Send(Command),
    Add(&'static ComponentKind),
    Select(Entity),
    Look(Camera),
    SelectTool(Tool),
}

struct Entry {
    title: String,
    keys: String,
    effect: Effect,
}

fn entries(context: &Context, app: &AppView) -> Vec<Entry> {
    let scene = app.scene;
    let mut entries = Vec::new();
    let mut offer = |title: String, keys: &str, effect| entries.push(Entry { title, keys: keys.to_owned(), effect });
    for (action, name) in Action::offered().filter(|(action, _)| *action != Action::Palette) {
        offer(name.to_owned(), &context.format_shortcut(&action.keys()), Effect::Perform(action));
    }
    for (tool, key, name) in viewport::tools_for(app) {
        offer(format!("Tool: {name}"), key.symbol_or_name(), Effect::SelectTool(tool));
    }
    for &kind in ComponentKind::all() {
        offer(format!("Add: {}", title_of(kind.name)), "", Effect::Add(kind));
    }
    for name in &app.view_names {
        offer(format!("Show: {name}"), "", Effect::Send(Command::SetView(name.clone())));
    }
    for name in app.presets {
        offer(format!("Add preset: {name}"), "", Effect::Send(Command::AddPreset(name.clone())));
    }
    if app.clock.has_moved_land {
        offer("Keep".to_owned(), "", Effect::Send(Command::Keep));
    }
    if let Some(name) = app.keepable_field {
        offer(format!("Keep field: {name}"), "", Effect::Send(Command::KeepField(name.to_owned())));
    }
    for entity in scene.entities() {
        offer(format!("Select: {}", scene.name(entity)), "", Effect::Select(entity));
        if let Some(camera) = scene.get::<Camera>(entity)
            && !scene.is_enabled(entity)
        {
            offer(format!("Go to: {}", scene.name(entity)), "", Effect::Look(camera));
        }
    }
    entries
}

/// How well a title matches a query, or `None` unless the title has every word of the query.
/// Lower is better: a whole word beats the start of a word, which beats its middle.
fn rank(title: &str, query: &str) -> Option<usize> {
    let title = title.to_lowercase();
    let words = || title.split(|letter: char| !letter.is_alphanumeric());
    let rank_of = |part: &str| {
        let matches =
            [words().any(|word| word == part), words().any(|word| word.starts_with(part)), title.contains(part)];
        matches.iter().position(|&is_match| is_match)
    };
    query.to_lowercase().split_whitespace().map(rank_of).sum()
}

impl Panels {
    pub(crate) fn show_palette(&mut self, context: &Context, app: &AppView) {
        let Some(palette) = &mut self.palette else { return };
        let id = Id::unique("palette");
        let area = Area::new(id).order(egui::Order::Foreground).anchor(Align2::CENTER_TOP, vec2(0.0, 72.0));
        let modal = Modal::new(id).area(area).show(context, |ui| {
            ui.set_width(WIDTH_POINTS);
            let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
                .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
            let field =
                TextEdit::singleline(&mut palette.query).hint_text("A command, tool, component, view or entity");
            let is_new = !std::mem::replace(&mut palette.has_been_shown, true) || ui.is_sizing_pass();
            let field = controls::focused(field.desired_width(f32::INFINITY), ui, is_new);
            if named(field, egui::Role::TextInput, || "Command".to_owned()).changed() {
                palette.highlighted = 0;
            }
            let ranked = |entry: Entry| Some((rank(&entry.title, &palette.query)?, entry));
            let mut found: Vec<_> = entries(context, app).into_iter().filter_map(ranked).collect();
            found.sort_by_key(|(rank, _)| *rank);
            palette.highlighted = (palette.highlighted + down).saturating_sub(up).min(found.len().saturating_sub(1));
            if found.is_empty() {
                ui.weak("Nothing has that name.");
            }
            let first = (palette.highlighted + 1).saturating_sub(MAX_ROWS);
            let mut chosen = None;
            for (index, (_, entry)) in found.into_iter().enumerate().skip(first).take(MAX_ROWS) {
                let is_highlighted = index == palette.highlighted;
                let row = Button::selectable(is_highlighted, entry.title).right_text(RichText::new(entry.keys).weak());
                if ui.add(row.truncate().min_size(vec2(ui.available_width(), 0.0))).clicked()
                    || (is_highlighted && enter > 0)
                {
                    chosen = Some(entry.effect);
                }
            }
            chosen
        });
        if modal.should_close() || modal.inner.is_some() {
            self.palette = None;
            context.request_repaint();
        }
        match modal.inner {
            Some(Effect::Perform(action)) => self.perform(action, app),
            Some(Effect::Send(command)) => self.state.send(command),
            Some(Effect::Add(kind)) => adding::add(app, kind, None, &mut self.state),
            Some(Effect::Select(entity)) => self.state.select_only(app.scene.name(entity)),
            Some(Effect::Look(camera)) => viewport::look(app, &camera, &mut self.state),
            Some(Effect::SelectTool(tool)) => self.viewport.take_tool(tool),
            None => {}
        }
    }
}
