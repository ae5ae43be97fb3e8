//! A list of brush strokes, in which each can be resized, strengthened or removed.

use egui::{DragValue, Label, ScrollArea, Ui};
use talweg_scene::{Brush, Stroke, Value};

use crate::{brief, named};

const LIST_POINTS: f32 = 180.0;

/// Returns the new list of strokes if the user changed it.
pub fn show(ui: &mut Ui, strokes: &Value) -> Option<Value> {
    let strokes = strokes.list().ok()?;
    let mut change = None;
    let list = ScrollArea::vertical().id_salt("strokes").max_height(LIST_POINTS).auto_shrink([false, true]);
    list.show_rows(ui, ui.spacing().interact_size.y, strokes.len(), |ui, shown| {
        for index in shown {
            let Ok(before) = Stroke::from_value(&strokes[index]) else { continue };
            let mut stroke = before.clone();
            let is_removed = ui.push_id(index, |ui| ui.horizontal(|ui| row(ui, index + 1, &mut stroke)).inner).inner;
            // A changed stroke is validated, since a long one cannot be made arbitrarily thin.
            if is_removed || (stroke != before && Stroke::from_value(&stroke.to_value()).is_ok()) {
                change = Some((index, (!is_removed).then(|| stroke.to_value())));
            }
        }
    });
    let (index, new) = change?;
    Some(Value::List(strokes[..index].iter().cloned().chain(new).chain(strokes[index + 1..].iter().cloned()).collect()))
}

/// Shows one stroke's controls. Returns whether the stroke is to be removed.
fn row(ui: &mut Ui, number: usize, stroke: &mut Stroke) -> bool {
    let size = egui::vec2(72.0, ui.spacing().interact_size.y);
    ui.add_sized(size, Label::new(format!("{number}  {}", stroke.brush.name())).truncate());
    let (what, unit, limits) = match stroke.brush {
        Brush::Raise | Brush::Lower => ("Height of a dab", " m", 0.0..=1e6),
        Brush::Flatten => ("Level", " m", -1e6..=1e6),
        _ => ("Strength", "", 0.0..=1.0),
    };
    for (value, what, unit, limits) in
        [(&mut stroke.radius_meters, "Radius", " m", 1e-3..=1e7), (&mut stroke.amount, what, unit, limits)]
    {
        let speed = value.abs().max(0.5) / 200.0;
        let field = DragValue::new(value).speed(speed).range(limits).clamp_existing_to_range(false).suffix(unit);
        let field = field.update_while_editing(false).custom_formatter(|value, _| brief(value as f32, 4));
        named(ui.add_sized(size, field).on_hover_text(what), egui::Role::SpinButton, || {
            format!("{what} of stroke {number}")
        });
    }
    named(ui.small_button("−"), egui::Role::Button, || format!("Remove stroke {number}")).clicked()
}
