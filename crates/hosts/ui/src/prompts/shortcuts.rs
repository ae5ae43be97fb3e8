//! The list of keys and gestures.

use egui::{Grid, ScrollArea, Ui};

use crate::actions::Action;

const GESTURES: [(&str, &str); 18] = [
    ("Select", "Click"),
    ("Select several in the list", "Ctrl or Shift+click"),
    ("Orbit", "Drag, or middle drag"),
    ("Orbit with any tool", "Alt+drag"),
    ("Pan", "Shift+drag"),
    ("Zoom to the cursor", "Wheel"),
    ("Fly", "Right drag, WASD, Q, E"),
    ("Add here", "Right click"),
    ("Move the land", "Ctrl+drag"),
    ("Choose a tool", "1 to 9, and 0"),
    ("Brush radius", "[ and ]"),
    ("Reverse the brush", "Ctrl"),
    ("Smooth with a brush", "Shift"),
    ("Find in code", "Ctrl+F"),
    ("Complete a name", "Ctrl+Space"),
    ("Go to a definition", "Ctrl+click, Ctrl+G"),
    ("Comment lines out", "Ctrl+/"),
    ("Change a number in code", "Alt+drag"),
];

pub fn show(ui: &mut Ui) {
    ui.heading("Shortcuts");
    let keys: Vec<_> = Action::offered()
        .map(|(action, name)| (name.trim_end_matches('…'), ui.ctx().format_shortcut(&action.keys())))
        .collect();
    let gestures = GESTURES.map(|(name, gesture)| (name, gesture.to_owned()));
    let (first, second) = keys.split_at(keys.len() / 2);
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 130.0).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for (index, rows) in [first, second, &gestures].into_iter().enumerate() {
                Grid::new(index).spacing([14.0, 5.0]).show(ui, |ui| {
                    for (name, keys) in rows {
                        ui.label(*name);
                        ui.weak(keys);
                        ui.end_row();
                    }
                });
                ui.add_space(14.0);
            }
        });
    });
    let [closes] = super::buttons(ui, ["Close"]);
    if closes {
        ui.close();
    }
}
