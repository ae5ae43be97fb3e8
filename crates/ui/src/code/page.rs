//! One file's text, with line numbers, marks for its diagnostics, and what is being looked for.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Align2, Event, Frame, Id, Key, Rect, ScrollArea, Shape, TextEdit, TextStyle, Ui, pos2};
use talweg_core::{Diagnostic, TextFile};

use super::highlight::highlighted;
use crate::{named, theme};

const GUTTER_POINTS: f32 = 34.0;
const INDENT: &str = "    ";

pub struct Marks<'a> {
    pub diagnostics: &'a [Diagnostic],
    /// In characters.
    pub matches: &'a [Range<usize>],
    /// Characters to select and scroll to, and whether to take the keyboard there.
    pub jump: Option<(Range<usize>, bool)>,
}

pub fn show(ui: &mut Ui, file: &mut TextFile, marks: Marks) {
    let (id, font) = (Id::unique(("code", &file.path)), TextStyle::Monospace.resolve(ui.style()));
    if ui.memory(|memory| memory.has_focus(id)) {
        keep_indentation(ui, id, &file.text);
    }
    let room = ui.available_rect_before_wrap();
    ui.painter().rect_filled(room, 3, ui.visuals().extreme_bg_color);
    ScrollArea::both().id_salt(id).auto_shrink(false).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            let (left, behind) = (ui.cursor().left(), ui.painter().add(Shape::Noop));
            ui.add_space(GUTTER_POINTS + 6.0);
            let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
                ui.painter().layout_job(highlighted(text.as_str(), &font))
            };
            let editor =
                TextEdit::multiline(&mut file.text).id(id).code_editor().frame(Frame::NONE).layouter(&mut layouter);
            let mut output =
                editor.desired_width(f32::INFINITY).min_size(egui::vec2(0.0, room.height() - 16.0)).show(ui);
            let (galley, origin) = (&output.galley, output.galley_pos.to_vec2());
            let rect_of = |chars: &Range<usize>| {
                let [start, end] = [chars.start, chars.end].map(|index| galley.pos_from_cursor(CCursor::new(index)));
                start.union(end).translate(origin)
            };

            let mut tints: Vec<_> = marks
                .matches
                .iter()
                .take(2000)
                .map(|chars| Shape::rect_filled(rect_of(chars), 2, theme::HANDLE.gamma_multiply(0.3)))
                .collect();
            for (number, row) in (1..).zip(&galley.rows) {
                let row = row.rect().translate(origin);
                let line = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range());
                if !ui.is_rect_visible(line) {
                    continue;
                }
                let is_here = |fault: &&Diagnostic| {
                    fault.file == file.path && fault.place.as_ref().is_some_and(|place| place.line == number)
                };
                let fault = marks.diagnostics.iter().find(is_here);
                let colour = fault.map_or(ui.visuals().weak_text_color(), |fault| {
                    if fault.is_error() { theme::ERROR } else { theme::WARNING }
                });
                ui.painter().text(
                    pos2(left + GUTTER_POINTS - 4.0, row.top()),
                    Align2::RIGHT_TOP,
                    number,
                    font.clone(),
                    colour,
                );
                if let Some(fault) = fault {
                    tints.push(Shape::rect_filled(line, 0, colour.gamma_multiply(0.16)));
                    let mark = ui
                        .interact(line, id.with(number), egui::Sense::hover())
                        .on_hover_text_at_pointer(&fault.message);
                    named(mark, egui::Role::Label, || format!("{} on line {number}", fault.severity));
                }
            }
            ui.painter().set(behind, tints);

            let response =
                named(output.response.response.clone(), egui::Role::MultilineTextInput, || "Source".to_owned());
            if let Some((chars, takes_focus)) = marks.jump {
                ui.scroll_to_rect(rect_of(&chars).expand2(egui::vec2(GUTTER_POINTS + 40.0, 60.0)), None::<Align>);
                output
                    .state
                    .cursor
                    .set_char_range(Some(CCursorRange::two(CCursor::new(chars.start), CCursor::new(chars.end))));
                output.state.store(ui.ctx(), id);
                takes_focus.then(|| response.request_focus());
            }
        });
    });
}

/// Enter starts a line as far in as this one, and Tab gives spaces.
fn keep_indentation(ui: &Ui, id: Id, text: &str) {
    let Some(selection) = TextEdit::load_state(ui.ctx(), id).and_then(|state| state.cursor.char_range()) else {
        return;
    };
    let mut before: String = text.chars().take(selection.primary.index.0.min(selection.secondary.index.0)).collect();
    ui.input_mut(|input| {
        for event in &mut input.events {
            let line = before.rsplit('\n').next().unwrap_or_default();
            let typed = match event {
                Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if modifiers.is_none() => {
                    format!(
                        "\n{}{}",
                        &line[..line.len() - line.trim_start().len()],
                        if line.ends_with('{') { INDENT } else { "" }
                    )
                }
                Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none() => INDENT.to_owned(),
                Event::Text(typed) => typed.clone(),
                _ => continue,
            };
            before += &typed;
            if matches!(event, Event::Key { .. }) {
                *event = Event::Paste(typed);
            }
        }
    });
}
