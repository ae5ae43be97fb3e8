//! Dragging a number, or picking a colour, in the text. The file is saved as it changes, so the land follows.

use std::ops::Range;
use std::time::Duration;

use egui::text_edit::TextEditOutput;
use egui::{CursorIcon, Rect, Sense, Ui, UiBuilder};
use talweg_language::{ColourLiteral, NumberLiteral};
use talweg_platform::TextFile;
use talweg_scene::Srgb;

use super::caret;
use crate::{named, theme};

const POINTS_PER_STEP: f32 = 4.0;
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
    /// Shows the number handle and the colour swatches. `lines` holds the byte range of each visible line.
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
        let now_secs = ui.input(|input| input.time);
        let is_held = ui.input(|input| input.pointer.any_down());
        if self.is_unsaved && (!is_held || now_secs - self.saved_at_secs >= SECS_BETWEEN_SAVES) {
            // A file that cannot be saved stays marked as unsaved, and Ctrl+S says why.
            _ = file.save();
            self.saved_at_secs = now_secs;
            self.is_unsaved = false;
        } else if self.is_unsaved {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(SECS_BETWEEN_SAVES));
        }
    }

    fn drag(&mut self, ui: &Ui, page: &TextEditOutput, text: &str) -> Option<(Range<usize>, String)> {
        let pointer = ui.input(|input| input.pointer.latest_pos());
        let origin = ui.input(|input| input.pointer.press_origin());
        let is_alt_held = ui.input(|input| input.modifiers.alt);
        let (number, written) = match self.dragged.take() {
            Some(dragged) => dragged,
            None if is_alt_held => {
                let number = number_under(page, text, pointer?)?;
                let written = text[number.bytes.clone()].to_owned();
                (number, written)
            }
            None => return None,
        };
        let bytes = number.bytes.start..number.bytes.start + written.len();
        // The file may have been changed from outside.
        if text.get(bytes.clone()) != Some(written.as_str()) {
            return None;
        }
        let rect = caret::rect_of(page, bytes.clone());
        let handle = ui
            .interact(rect, page.response.id.with("number"), Sense::drag())
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, theme::HANDLE));
        if !handle.dragged() {
            return None;
        }
        let steps = ((pointer?.x - origin?.x) / POINTS_PER_STEP) as i32;
        let stepped = number.stepped(steps);
        self.dragged = Some((number, stepped.clone()));
        (stepped != written).then_some((bytes, stepped))
    }
}

fn number_under(page: &TextEditOutput, text: &str, pointer: egui::Pos2) -> Option<NumberLiteral> {
    let number = NumberLiteral::at(text, caret::byte_at(page, pointer))?;
    caret::rect_of(page, number.bytes.clone()).contains(pointer).then_some(number)
}

/// Shows a swatch after a line for each colour in it, and returns the text's change if one is picked.
/// A bare `vec3f` may be no colour, so it gets a swatch only on the caret's line.
fn swatches(ui: &mut Ui, page: &TextEditOutput, line: Range<usize>, has_caret: bool) -> Option<(Range<usize>, String)> {
    let all = ColourLiteral::all_in(&page.galley.text()[line.clone()])
        .into_iter()
        .filter(|literal| has_caret || literal.is_surely_colour());
    let mut change = None;
    for (index, literal) in all.enumerate() {
        let end = caret::rect_of(page, line.end..line.end);
        let rect = Rect::from_center_size(
            end.center() + egui::vec2(1.4 * SWATCH_POINTS * (index + 1) as f32, 0.0),
            egui::Vec2::splat(SWATCH_POINTS),
        );
        // A swatch's id comes from its line's height on the page, which stays the same while the line's text changes.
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
