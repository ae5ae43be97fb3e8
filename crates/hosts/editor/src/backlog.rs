//! Input that has piled up during a slow frame, dealt out so that it does what it would have done in quick frames.

use egui::{Event, Key};

#[derive(Default)]
pub struct Backlog {
    events: Vec<Event>,
    /// Whether the last frame had a shortcut, whose text field takes or gives up the keyboard only in the next.
    awaits_focus: bool,
}

impl Backlog {
    /// Adds `arrived`, and returns the events for this frame.
    pub fn next_frame(&mut self, arrived: Vec<Event>) -> Vec<Event> {
        self.events.extend(arrived);
        if std::mem::take(&mut self.awaits_focus) {
            return Vec::new();
        }
        let count = self.events.iter().position(ends_frame).map_or(self.events.len(), |index| index + 1);
        let count = tab_after_text(&self.events[..count]).unwrap_or(count);
        self.awaits_focus = self.events[..count].last().is_some_and(may_move_focus);
        self.events.drain(..count).collect()
    }

    pub fn needs_frame(&self) -> bool {
        self.awaits_focus || !self.events.is_empty()
    }
}

/// egui judges a frame by where the pointer and the focus end up. A slider that had been let go would otherwise jump to
/// wherever the pointer went next.
fn ends_frame(event: &Event) -> bool {
    matches!(event, Event::PointerButton { .. } | Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. })
        || may_move_focus(event)
}

/// The index of the first Tab that follows typed text. It waits, since the completions for that text take a frame to be offered.
fn tab_after_text(events: &[Event]) -> Option<usize> {
    let text = events.iter().position(|event| matches!(event, Event::Text(_)))?;
    (text..events.len()).find(|&index| matches!(events[index], Event::Key { key: Key::Tab, pressed: true, .. }))
}

fn may_move_focus(event: &Event) -> bool {
    let Event::Key { key, pressed: true, modifiers, .. } = event else { return false };
    // Undo and redo are held down, and would go on after the key was let go if each took frames of its own.
    (Key::F1..=Key::F12).contains(key) || (modifiers.command && (Key::A..=Key::X).contains(key))
}
