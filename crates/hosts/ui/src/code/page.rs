//! One file's text, with line numbers, marks for its diagnostics, and what is being looked for.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{Align, Align2, Frame, Id, Key, Modifiers, Panel, Rect, ScrollArea, Shape, TextEdit, TextStyle, Ui, pos2};
use talweg_core::Diagnostic;
use talweg_language::{Definition, toggle_comments};
use talweg_platform::TextFile;

use super::completion::CompletionList;
use super::highlight::highlighted;
use super::tweaks::Tweaks;
use super::{caret, indentation, insight};
use crate::{named, theme};

const GUTTER_POINTS: f32 = 34.0;
/// Room for a swatch after a line that is wrapped.
const MARGIN_POINTS: f32 = 28.0;

pub struct Marks<'a> {
    pub diagnostics: &'a [Diagnostic],
    /// The find bar's matches, as ranges of characters.
    pub matches: &'a [Range<usize>],
    pub jump: Option<Jump>,
}

/// A request to select some characters and scroll to them.
pub struct Jump {
    pub chars: Range<usize>,
    /// Whether the page also takes the keyboard.
    pub takes_focus: bool,
}

#[derive(Default)]
pub struct Page {
    pub wraps: bool,
    completions: CompletionList,
    tweaks: Tweaks,
}

impl Page {
    /// Returns a definition that the user has asked to see.
    pub fn show(&mut self, ui: &mut Ui, file: &mut TextFile, marks: Marks) -> Option<Definition> {
        let id = Id::unique(("code", &file.path));
        let font = TextStyle::Monospace.resolve(ui.style());
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let asks_for_names = has_focus && self.completions.take_keys(ui, id, file);
        if has_focus {
            indentation::adjust_typing(ui, id, &file.text);
            comment_if_asked(ui, id, &mut file.text);
        }
        Panel::bottom("signature")
            .frame(Frame::NONE)
            .show_separator_line(false)
            .show(ui, |ui| insight::signature(ui, id, file));
        let room = ui.available_rect_before_wrap();
        ui.painter().rect_filled(room, 3, ui.visuals().extreme_bg_color);
        let wrap_points = if self.wraps { room.width() - GUTTER_POINTS - MARGIN_POINTS } else { f32::INFINITY };
        let contents = |ui: &mut Ui| {
            let left = ui.cursor().left();
            let behind = ui.painter().add(Shape::Noop);
            ui.add_space(GUTTER_POINTS + 6.0);
            let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
                let mut job = highlighted(text.as_str(), &font);
                job.wrap.max_width = wrap_points;
                ui.painter().layout_job(job)
            };
            let editor =
                TextEdit::multiline(&mut file.text).id(id).code_editor().frame(Frame::NONE).layouter(&mut layouter);
            let page = editor.desired_width(f32::INFINITY).min_size(egui::vec2(0.0, room.height() - 16.0)).show(ui);
            named(page.response.response.clone(), egui::Role::MultilineTextInput, || "Source".to_owned());
            let rect_of = |chars: &Range<usize>| {
                let [start, end] =
                    [chars.start, chars.end].map(|index| page.galley.pos_from_cursor(CCursor::new(index)));
                start.union(end).translate(page.galley_pos.to_vec2())
            };
            let tint = |chars| Shape::rect_filled(rect_of(chars), 2, theme::HANDLE.gamma_multiply(0.3));
            let mut tints: Vec<_> = marks.matches.iter().take(2000).map(tint).collect();
            let lines = lines_in_sight(ui, &page);
            let faults: Vec<_> = marks.diagnostics.iter().filter(|fault| fault.file == file.path).collect();
            tints.extend(lines.iter().filter_map(|line| line.number_and_mark(ui, id, left, &faults)));
            ui.painter().set(behind, tints);

            if let Some(Jump { chars, takes_focus }) = marks.jump {
                ui.scroll_to_rect(rect_of(&chars).expand2(egui::vec2(GUTTER_POINTS + 40.0, 60.0)), None::<Align>);
                let mut state = page.state.clone();
                state
                    .cursor
                    .set_char_range(Some(CCursorRange::two(CCursor::new(chars.start), CCursor::new(chars.end))));
                state.store(ui.ctx(), id);
                if takes_focus {
                    page.response.request_focus();
                }
            }
            // Hovers, tweaks and completions read positions from the page's layout,
            // which is out of date once the text has changed.
            let is_current = |file: &TextFile| page.galley.text() == file.text;
            let definition = if is_current(file) { insight::show(ui, &page, file) } else { None };
            if is_current(file) {
                self.tweaks.show(ui, &page, file, &lines.into_iter().map(|line| line.bytes).collect::<Vec<_>>());
            }
            if is_current(file) {
                self.completions.show(ui, &page, file, asks_for_names);
            }
            definition
        };
        ScrollArea::new([!self.wraps, true])
            .id_salt(id)
            .auto_shrink(false)
            .show(ui, |ui| ui.horizontal_top(contents).inner)
            .inner
    }
}

struct Line {
    number: usize,
    bytes: Range<usize>,
    /// The line's area: across the panel, and down all the rows that the line is wrapped into.
    rect: Rect,
}

fn lines_in_sight(ui: &Ui, page: &TextEditOutput) -> Vec<Line> {
    let mut start = 0;
    let rows = page.galley.rows.split_inclusive(|row| row.ends_with_newline);
    let mut lines = Vec::new();
    for (index, (text, rows)) in page.galley.text().split('\n').zip(rows).enumerate() {
        let heights = rows[0].rect().union(rows[rows.len() - 1].rect()).translate(page.galley_pos.to_vec2()).y_range();
        let rect = Rect::from_x_y_ranges(ui.clip_rect().x_range(), heights);
        let bytes = start..start + text.len();
        start = bytes.end + 1;
        if ui.is_rect_visible(rect) {
            lines.push(Line { number: index + 1, bytes, rect });
        }
    }
    lines
}

impl Line {
    /// Draws the line's number. If the line has a diagnostic, returns the tint that goes behind the line.
    fn number_and_mark(&self, ui: &Ui, id: Id, left: f32, faults: &[&Diagnostic]) -> Option<Shape> {
        let Self { number, rect, .. } = *self;
        let fault = faults.iter().find(|fault| fault.place.as_ref().is_some_and(|place| place.line == number));
        let colour = match fault {
            Some(fault) if fault.is_error() => theme::ERROR,
            Some(_) => theme::WARNING,
            None => ui.visuals().weak_text_color(),
        };
        ui.painter().text(
            pos2(left + GUTTER_POINTS - 4.0, rect.top()),
            Align2::RIGHT_TOP,
            number,
            TextStyle::Monospace.resolve(ui.style()),
            colour,
        );
        let Diagnostic { message, severity, .. } = fault?;
        let mark = ui.interact(rect, id.with(number), egui::Sense::hover()).on_hover_text_at_pointer(message);
        named(mark, egui::Role::Label, || format!("{severity} on line {number}"));
        Some(Shape::rect_filled(rect, 0, colour.gamma_multiply(0.16)))
    }
}

fn comment_if_asked(ui: &Ui, id: Id, text: &mut String) {
    if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Slash))
        && let Some(selection) = caret::selection(ui.ctx(), id, text)
    {
        let lines = toggle_comments(text, selection.clone());
        caret::select(ui.ctx(), id, text, if selection.is_empty() { lines.end..lines.end } else { lines });
    }
}
