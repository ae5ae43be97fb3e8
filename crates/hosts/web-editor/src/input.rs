//! The page's events, as egui's.

use egui::{Event, ImeEvent, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use serde::Deserialize;

/// Places are in CSS pixels.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageEvent {
    Resized {
        pixels: [u32; 2],
        ratio: f32,
    },
    Focused {
        is_focused: bool,
    },
    Modifiers {
        alt: bool,
        ctrl: bool,
        shift: bool,
        command: bool,
    },
    Moved {
        x: f32,
        y: f32,
    },
    Left,
    Button {
        x: f32,
        y: f32,
        button: usize,
        is_down: bool,
    },
    Wheel {
        x: f32,
        y: f32,
    },
    Zoom {
        factor: f32,
    },
    /// `key` follows the keyboard's layout, and `code` names the key's place.
    Key {
        key: String,
        code: String,
        is_down: bool,
    },
    Text {
        text: String,
    },
    Composing {
        text: String,
    },
    Composed {
        text: String,
    },
    Paste {
        text: String,
    },
    Copy,
    Cut,
    /// The answer to the editor's last question for a path.
    Chosen {
        path: String,
    },
    /// A file that is in the store by now, or a link.
    Dropped {
        path: String,
    },
}

impl PageEvent {
    pub fn into_egui(self, modifiers: &mut Modifiers) -> Option<Event> {
        use PointerButton::{Extra1, Extra2, Middle, Primary, Secondary};
        Some(match self {
            Self::Focused { is_focused } => Event::WindowFocused(is_focused),
            Self::Modifiers { alt, ctrl, shift, command } => {
                *modifiers = Modifiers { alt, ctrl, shift, mac_cmd: command, command: ctrl || command };
                Event::ModifiersChanged(*modifiers)
            }
            Self::Moved { x, y } => Event::PointerMoved(pos2(x, y)),
            Self::Left => Event::PointerGone,
            Self::Button { x, y, button, is_down } => {
                let button = *[Primary, Middle, Secondary, Extra1, Extra2].get(button)?;
                Event::PointerButton { pos: pos2(x, y), button, pressed: is_down, modifiers: *modifiers }
            }
            Self::Wheel { x, y } => Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta: vec2(x, y),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers: *modifiers,
            },
            Self::Zoom { factor } => Event::Zoom(factor),
            Self::Key { key, code, is_down } => {
                let physical_key = Key::from_name(code.trim_start_matches("Key").trim_start_matches("Digit"));
                // On a layout with no Latin letters, shortcuts go by the key's place.
                let key = Key::from_name(&key).or(physical_key)?;
                Event::Key { key, physical_key, pressed: is_down, repeat: false, modifiers: *modifiers }
            }
            Self::Text { text } => Event::Text(text),
            Self::Composing { text } => Event::Ime(ImeEvent::Preedit { text, active_range_chars: None }),
            Self::Composed { text } => Event::Ime(ImeEvent::Commit(text)),
            Self::Paste { text } => Event::Paste(text.replace("\r\n", "\n")),
            Self::Copy => Event::Copy,
            Self::Cut => Event::Cut,
            Self::Resized { .. } | Self::Chosen { .. } | Self::Dropped { .. } => return None,
        })
    }
}
