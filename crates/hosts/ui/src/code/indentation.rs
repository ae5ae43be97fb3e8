//! Indenting code as it is typed.

use egui::{Event, Id, Key, Modifiers, Ui};

use super::caret;

const INDENT: &str = "    ";

/// Rewrites this frame's key events. Enter keeps the current line's indentation, Tab gives spaces, and a `}` that
/// starts a line goes back to the indentation of its `{`.
pub fn adjust_typing(ui: &Ui, id: Id, text: &str) {
    let Some(selection) = caret::selection(ui.ctx(), id, text) else { return };
    let mut before = text[..selection.start].to_owned();
    // Nothing may be deleted unless `before` is certainly what lies before the caret.
    let mut knows_caret = true;
    let mut has_selection = !selection.is_empty();
    ui.input_mut(|input| {
        for event in std::mem::take(&mut input.events) {
            let typed = match &event {
                Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if modifiers.is_none() => {
                    new_line(&before)
                }
                Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none() => INDENT.to_owned(),
                Event::Text(typed) => typed.clone(),
                other => {
                    knows_caret &= !may_move_caret(other);
                    input.events.push(event);
                    continue;
                }
            };
            if typed.starts_with('}') && knows_caret && !has_selection {
                for _ in 0..excess_indentation(&before) {
                    before.pop();
                    input.events.push(backspace());
                }
            }
            before += &typed;
            has_selection = false;
            input.events.push(if matches!(event, Event::Key { .. }) { Event::Paste(typed) } else { event });
        }
    });
}

fn indentation_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn new_line(before: &str) -> String {
    let line = before.rsplit('\n').next().unwrap_or_default();
    format!("\n{}{}", indentation_of(line), if line.trim_end().ends_with('{') { INDENT } else { "" })
}

/// How many characters deeper the last line is indented than the line that opens its block.
/// Returns 0 unless the last line is blank.
fn excess_indentation(before: &str) -> usize {
    let mut lines = before.rsplit('\n');
    let Some(blank) = lines.next().filter(|line| line.trim().is_empty()) else { return 0 };
    let mut depth = 1;
    for line in lines {
        let code = line.split("//").next().unwrap_or_default();
        for brace in code.chars().rev() {
            depth += i32::from(brace == '}') - i32::from(brace == '{');
            if depth == 0 {
                return blank.chars().count().saturating_sub(indentation_of(line).chars().count());
            }
        }
    }
    0
}

fn may_move_caret(event: &Event) -> bool {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Backspace, End, Enter, Home, PageDown, PageUp, Tab};
    match event {
        Event::Key { key, pressed: true, modifiers, .. } => {
            let moves = [ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Backspace, End, Enter, Home, PageDown, PageUp, Tab];
            // Windows reports AltGr, which many keyboards need for a brace, as Ctrl and Alt.
            moves.contains(key) || ((modifiers.ctrl || modifiers.command) && !modifiers.alt)
        }
        Event::Paste(_) | Event::Cut | Event::PointerButton { .. } => true,
        _ => false,
    }
}

fn backspace() -> Event {
    Event::Key { key: Key::Backspace, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
}
