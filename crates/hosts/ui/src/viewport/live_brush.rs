//! The brush that paints into a live solver's or agents' field. Its strokes change the simulation, and never the scene.

use egui::{Color32, ComboBox, DragValue, Event, PointerButton, Response, Ui};
use glam::Vec2;
use talweg_scene::{Brush, Stroke};

use super::projector::Projector;
use crate::{AppView, Command, UiState};

/// A brush that is held still dabs again this often.
const REPEAT_SECS: f64 = 0.1;

pub struct LiveBrush {
    field: String,
    /// Whether a dab adds `value` to the field, instead of setting the field to `value`.
    adds: bool,
    value: f32,
    /// While the button is held: where the brush last painted, and when, in seconds.
    last_dab: Option<(Vec2, f64)>,
}

impl Default for LiveBrush {
    fn default() -> Self {
        Self { field: String::new(), adds: false, value: 1.0, last_dab: None }
    }
}

impl LiveBrush {
    pub fn controls(&mut self, ui: &mut Ui, app: &AppView) {
        let fields = app.live_fields();
        if !fields.contains(&self.field) {
            let shown = fields.iter().find(|name| *name == app.view);
            self.field = shown.or(fields.first()).cloned().unwrap_or_default();
        }
        let picker = ComboBox::from_id_salt("live field").selected_text(&self.field).show_ui(ui, |ui| {
            for name in &fields {
                ui.selectable_value(&mut self.field, name.clone(), name);
            }
        });
        crate::named(picker.response, egui::Role::ComboBox, || "Live field".to_owned());
        ui.selectable_value(&mut self.adds, false, "Set to");
        ui.selectable_value(&mut self.adds, true, "Pour").on_hover_text("Adds this much, ten times a second");
        let speed = self.value.abs().max(0.5) / 100.0;
        let value = ui.add(DragValue::new(&mut self.value).range(-1e6..=1e6).speed(speed));
        crate::named(value, egui::Role::SpinButton, || "Value".to_owned());
    }

    pub fn handle_input(
        &mut self,
        ui: &Ui,
        viewport: &Response,
        projector: &Projector,
        radius_meters: f32,
        state: &mut UiState,
    ) {
        let events = ui.input(|input| input.events.clone());
        let now_secs = ui.input(|input| input.time);
        let is_reversed = ui.input(|input| input.modifiers.command);
        let has_pointer = viewport.contains_pointer() || viewport.dragged() || viewport.drag_stopped();
        let mut path_meters = Vec::from_iter(self.last_dab.map(|(place, _)| place));
        let mut is_held = self.last_dab.is_some();
        for event in events {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
                    is_held = pressed && has_pointer && projector.rect.contains(pos);
                    if is_held {
                        path_meters.extend(projector.place_under(pos));
                    }
                }
                Event::PointerMoved(pos) if is_held => path_meters.extend(projector.place_under(pos)),
                _ => {}
            }
        }
        // The release may have gone to another window.
        is_held &= ui.input(|input| input.pointer.primary_down());
        if let Some(&end) = path_meters.last() {
            let is_due =
                |(last, secs): (Vec2, f64)| now_secs - secs >= REPEAT_SECS || last.distance(end) > radius_meters / 4.0;
            if self.last_dab.is_none_or(is_due) {
                let (brush, amount) = match (self.adds, is_reversed) {
                    (true, false) => (Brush::Raise, self.value),
                    (true, true) => (Brush::Lower, self.value),
                    (false, _) => (Brush::Flatten, if is_reversed { 0.0 } else { self.value }),
                };
                state.send(Command::PaintField(
                    self.field.clone(),
                    Stroke { brush, radius_meters, amount, path_meters, tip: Default::default() },
                ));
                self.last_dab = Some((end, now_secs));
            }
        }
        if !is_held {
            self.last_dab = None;
        }
        if self.last_dab.is_some() {
            ui.ctx().request_repaint_after_secs(REPEAT_SECS as f32);
        }
        if let Some(place) = viewport.hover_pos().and_then(|at| projector.place_under(at)) {
            projector.drape_ring(&ui.painter_at(projector.rect), place, radius_meters, Color32::WHITE);
        }
    }
}
