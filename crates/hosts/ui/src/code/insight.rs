//! What the page says about the code under the pointer and the caret.

use egui::text_edit::TextEditOutput;
use egui::{CursorIcon, Id, Key, Label, Modifiers, TextStyle, Ui};
use talweg_language::{Cursor, Definition, Signature};
use talweg_platform::TextFile;

use super::caret;
use super::highlight::highlighted;
use crate::theme;

fn cursor_in(file: &TextFile, byte: usize) -> Cursor<'_> {
    Cursor { path: &file.path, text: &file.text, byte }
}

pub fn describe(ui: &mut Ui, code: &str, doc: &str) {
    if !code.is_empty() {
        ui.add(Label::new(highlighted(code, &TextStyle::Monospace.resolve(ui.style()))).wrap());
    }
    if !doc.is_empty() {
        ui.label(doc.replace('\n', " "));
    }
}

/// Describes the name under the pointer, and returns a definition that is asked for.
pub fn show(ui: &Ui, page: &TextEditOutput, file: &TextFile) -> Option<Definition> {
    let response = &page.response;
    let files = &mut talweg_platform::files();
    if response.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::G)) {
        return cursor_in(file, caret::selection(ui.ctx(), response.id, &file.text)?.end).definition(files);
    }
    let pointer = response.hover_pos()?;
    let cursor = cursor_in(file, caret::byte_at(page, pointer));
    let hover = cursor.hover(files)?;
    let name = caret::rect_of(page, hover.bytes);
    if !name.contains(pointer) {
        return None;
    }
    if !ui.input(|input| input.modifiers.command) {
        response.response.clone().on_hover_ui_at_pointer(|ui| describe(ui, &hover.code, &hover.doc));
        return None;
    }
    let definition = cursor.definition(files)?;
    ui.painter().hline(name.x_range(), name.bottom(), (1.0, theme::LINE));
    ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    response.clicked().then_some(definition)
}

/// Shows the signature of the call around the caret, on one line, with the current parameter underlined.
pub fn signature(ui: &mut Ui, id: Id, file: &TextFile) {
    let byte = caret::selection(ui.ctx(), id, &file.text).map(|bytes| bytes.end);
    let found = byte.and_then(|byte| cursor_in(file, byte).signature(&mut talweg_platform::files()));
    let Signature { code, parameters, active, .. } = found.unwrap_or_default();
    let mut job = highlighted(&code, &TextStyle::Monospace.resolve(ui.style()));
    let mut start = 0;
    let bytes = parameters.get(active).cloned().unwrap_or_default();
    for section in &mut job.sections {
        if bytes.contains(&start) {
            section.format.underline = (1.0, theme::HANDLE).into();
        }
        start = usize::from(section.byte_range.end);
    }
    ui.add(Label::new(job).truncate());
}
