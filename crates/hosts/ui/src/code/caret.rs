//! The selection in a page. egui counts characters, and all that looks at code counts bytes.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{Context, Id, Pos2, Rect, TextEdit};

fn byte_of(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.0).map_or(text.len(), |(byte, _)| byte)
}

fn cursor_of(text: &str, byte: usize) -> CCursor {
    CCursor::new(text[..byte].chars().count())
}

pub fn selection(ctx: &Context, id: Id, text: &str) -> Option<Range<usize>> {
    let [start, end] = TextEdit::load_state(ctx, id)?.cursor.char_range()?.sorted_cursors();
    Some(byte_of(text, start)..byte_of(text, end))
}

pub fn select(ctx: &Context, id: Id, text: &str, bytes: Range<usize>) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(cursor_of(text, bytes.start), cursor_of(text, bytes.end))));
    state.store(ctx, id);
}

/// Where some bytes are on the screen.
pub fn rect_of(page: &TextEditOutput, bytes: Range<usize>) -> Rect {
    let [start, end] =
        [bytes.start, bytes.end].map(|byte| page.galley.pos_from_cursor(cursor_of(page.galley.text(), byte)));
    start.union(end).translate(page.galley_pos.to_vec2())
}

/// The byte offset of the character boundary that is nearest to the pointer.
pub fn byte_at(page: &TextEditOutput, pointer: Pos2) -> usize {
    byte_of(page.galley.text(), page.galley.cursor_from_pos(pointer - page.galley_pos))
}
