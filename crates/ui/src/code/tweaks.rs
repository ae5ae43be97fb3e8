//! Dragging a number, or picking a colour, in the text. The file is saved as it changes, so the land follows.

use std::ops::Range;
use std::time::Duration;

use egui::text_edit::TextEditOutput;
use egui::{CursorIcon, Rect, Sense, Ui, UiBuilder};
use talweg_core::{Srgb, TextFile};
use talweg_language::{ColourLiteral, NumberLiteral};

use super::caret;
use crate::{named, theme};

const POINTS_A_STEP: f32 = 4.0;
const SECS_BETWEEN_SAVES: f64 = 0.1;
const SWATCH_POINTS: f32 = 11.0;

#[derive(Default)]
pub struct Tweaks {
    /// The number as it was when the drag began, and the text that stands in its place now.
    dragged: Option<(NumberLiteral, String)>,
    saved_at_secs: f64,
    is_unsaved: bool,
}

impl Tweaks {
    /// `lines` are the bytes of those that are in sight.
    pub fn show(&mut self, ui: &mut Ui, page: &TextEditOutput, file: &mut TextFile, lines: &[Range<usize>]) {
        let caret = caret::selection(ui.ctx(), page.response.id, &file.text);
        let mut change = self.drag(ui, page, &file.text);
        for line in lines {
            let has_caret = caret.as_ref().is_some_and(|caret| (line.start..=line.end).contains(&caret.end));
            change = swatches(ui, page, line.clone(), has_caret).or(change);
        }
        if let Some((bytes, text)) = change {
            file.text.replace_range(bytes, &text);
            self.is_unsaved = true;
            ui.ctx().request_repaint();
        }
        let (now_secs, is_held) = ui.input(|input| (input.time, input.pointer.any_down()));
        if self.is_unsaved && (!is_held || now_secs - self.saved_at_secs >= SECS_BETWEEN_SAVES) {
            // A file that cannot be saved keeps its star, and Ctrl+S says why.
            _ = file.save();
            (self.saved_at_secs, self.is_unsaved) = (now_secs, false);
        } else if self.is_unsaved {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(SECS_BETWEEN_SAVES));
        }
    }

    fn drag(&mut self, ui: &Ui, page: &TextEditOutput, text: &str) -> Option<(Range<usize>, String)> {
        let (pointer, origin, is_armed) =
            ui.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin(), input.modifiers.alt));
        let under = || {
            let number = NumberLiteral::at(text, caret::byte_at(page, pointer.filter(|_| is_armed)?))?;
            caret::rect_of(page, number.bytes.clone())
                .contains(pointer?)
                .then(|| (number.clone(), text[number.bytes].to_owned()))
        };
        let (number, written) = self.dragged.take().or_else(under)?;
        // The file may have been changed from outside.
        let bytes = Some(number.bytes.start..number.bytes.start + written.len())
            .filter(|bytes| text.get(bytes.clone()) == Some(&written))?;
        let rect = caret::rect_of(page, bytes.clone());
        let handle = ui
            .interact(rect, page.response.id.with("number"), Sense::drag())
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, theme::HANDLE));
        let steps = ((pointer?.x - origin.filter(|_| handle.dragged())?.x) / POINTS_A_STEP) as i32;
        let stepped = number.stepped(steps);
        self.dragged = Some((number, stepped.clone()));
        (stepped != written).then_some((bytes, stepped))
    }
}

/// After the end of a line, one for each of its colours. Three numbers may be anything, so they get one only on the caret's line.
fn swatches(ui: &mut Ui, page: &TextEditOutput, line: Range<usize>, has_caret: bool) -> Option<(Range<usize>, String)> {
    let all = ColourLiteral::all_in(&page.galley.text()[line.clone()])
        .into_iter()
        .filter(|own| has_caret || own.is_surely_colour());
    let mut change = None;
    for (index, literal) in all.enumerate() {
        let end = caret::rect_of(page, line.end..line.end);
        let rect = Rect::from_center_size(
            end.center() + egui::vec2(1.4 * SWATCH_POINTS * (index + 1) as f32, 0.0),
            egui::Vec2::splat(SWATCH_POINTS),
        );
        // By its line's height on the page, which stays while the text on it changes.
        let salt = ("swatch", (end.top() - page.galley_pos.y) as i32, index);
        let mut child = ui.new_child(UiBuilder::new().max_rect(rect).id_salt(salt));
        let Srgb(mut parts) = literal.colour;
        child.spacing_mut().interact_size = rect.size();
        let button = named(child.color_edit_button_srgb(&mut parts), egui::Role::ColorWell, || {
            format!("Colour {}", literal.colour)
        });
        if button.changed() {
            change =
                Some((line.start + literal.bytes.start..line.start + literal.bytes.end, literal.spelled(Srgb(parts))));
        }
    }
    change
}
