//! The list of names that opens under the caret.

use egui::text_edit::TextEditOutput;
use egui::{Area, Button, Event, EventFilter, Frame, Id, Key, Modifiers, Order, RichText, Ui};
use talweg_language::{Completion, Completions, Cursor};
use talweg_platform::TextFile;

use super::{caret, insight};

const ROWS: usize = 8;
const WIDTH_POINTS: f32 = 300.0;

#[derive(Default)]
pub struct CompletionList {
    /// The completions that fit what has been typed. The list is open while there are any.
    offered: Completions,
    chosen: usize,
    /// The file's text when `offered` was worked out.
    text: String,
}

impl CompletionList {
    /// Handles the list's keys. Call it before showing the page, which would consume them.
    /// Returns whether the user asked for the list.
    pub fn take_keys(&mut self, ui: &Ui, id: Id, file: &mut TextFile) -> bool {
        if self.text != file.text {
            self.offered.items.clear();
        }
        let count = self.offered.items.len();
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        // A key that arrives in the same frame as typed text is not meant for the list that is showing.
        let is_typing = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))));
        if count > 0 && !is_typing {
            if pressed(Key::ArrowDown) {
                self.chosen = (self.chosen + 1) % count;
            }
            if pressed(Key::ArrowUp) {
                self.chosen = (self.chosen + count - 1) % count;
            }
            let is_whole = self.offered.items[self.chosen].name == file.text[self.offered.typed.clone()];
            if pressed(Key::Escape) {
                self.offered.items.clear();
            } else if pressed(Key::Tab) || (!is_whole && pressed(Key::Enter)) {
                self.accept(ui, id, file);
            }
        }
        ui.input_mut(|input| input.consume_key(Modifiers::CTRL, Key::Space))
    }

    fn accept(&mut self, ui: &Ui, id: Id, file: &mut TextFile) {
        let Completions { typed, mut items } = std::mem::take(&mut self.offered);
        let Completion { name, import, .. } = items.swap_remove(self.chosen);
        let mut end = typed.start + name.len();
        file.text.replace_range(typed.clone(), &name);
        if let Some((place, line)) = import.filter(|&(place, _)| place <= typed.start) {
            file.text.insert_str(place, &line);
            end += line.len();
        }
        caret::select(ui.ctx(), id, &file.text, end..end);
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.ctx().request_repaint();
    }

    pub fn show(&mut self, ui: &Ui, page: &TextEditOutput, file: &mut TextFile, is_asked: bool) {
        let id = page.response.id;
        let Some(byte) = caret::selection(ui.ctx(), id, &file.text).map(|bytes| bytes.end) else { return };
        let is_typed = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))));
        let leads_on = file.text[..byte].ends_with(|letter: char| letter.is_alphanumeric() || "_.@".contains(letter))
            || file.text[..byte].ends_with("::");
        if is_asked || (page.response.changed() && leads_on && (is_typed || !self.offered.items.is_empty())) {
            self.offer(file, byte);
        } else if self.text != file.text || byte != self.offered.typed.end {
            self.offered.items.clear();
        }
        if self.offered.items.is_empty() {
            return;
        }
        // Escape closes the list, and leaves the keyboard with the page.
        let all_keys = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, all_keys));
        let typed = caret::rect_of(page, self.offered.typed.clone()).expand2(egui::vec2(10.0, 2.0));
        // The list opens toward the side with more room, or the window's edge would push it over the caret.
        let opens_upward = typed.center().y > ui.ctx().content_rect().center().y;
        let pivot = if opens_upward { egui::Align2::LEFT_BOTTOM } else { egui::Align2::LEFT_TOP };
        let corner = if opens_upward { typed.left_top() } else { typed.left_bottom() };
        let area = Area::new(id.with("completions")).order(Order::Foreground).pivot(pivot).fixed_pos(corner);
        let shown = area.show(ui.ctx(), |ui| Frame::popup(ui.style()).show(ui, |ui| self.rows(ui)).inner);
        if let Some(clicked) = shown.inner {
            self.chosen = clicked;
            self.accept(ui, id, file);
        } else if shown.response.clicked_elsewhere() {
            self.offered.items.clear();
        }
    }

    /// Fills the list. Names that start with the typed text come before names that only contain it.
    fn offer(&mut self, file: &TextFile, byte: usize) {
        let mut all = Cursor { path: &file.path, text: &file.text, byte }.completions(&mut talweg_platform::files());
        let typed = &file.text[all.typed.clone()];
        let place_in = |item: &Completion| {
            item.name.to_lowercase().find(&typed.to_lowercase()).filter(|&at| at == 0 || typed.len() > 2)
        };
        all.items.retain(|item| place_in(item).is_some());
        all.items.sort_by_key(|item| (item.name != typed, place_in(item) > Some(0)));
        *self = Self { offered: all, chosen: 0, text: file.text.clone() };
    }

    /// Shows the list's rows, and returns the index of the completion that was clicked.
    fn rows(&self, ui: &mut Ui) -> Option<usize> {
        ui.set_width(WIDTH_POINTS);
        let mut clicked = None;
        let items = &self.offered.items;
        for (index, item) in items.iter().enumerate().skip((self.chosen + 1).saturating_sub(ROWS)).take(ROWS) {
            let row = Button::selectable(index == self.chosen, RichText::new(&item.name).monospace());
            let row = row.right_text(RichText::new(if item.import.is_some() { "import" } else { "" }).weak());
            let response = ui.add(row.min_size(egui::vec2(WIDTH_POINTS, 0.0)));
            if response.clicked() && clicked.is_none() {
                clicked = Some(index);
            }
        }
        let Completion { detail, doc, .. } = &items[self.chosen];
        if !(detail.is_empty() && doc.is_empty()) {
            ui.separator();
            insight::describe(ui, detail, doc);
        }
        clicked
    }
}
