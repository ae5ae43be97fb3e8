//! The strip under the picture that scrubs a simulation back through its checkpoints.

use egui::{Slider, SliderClamping, Stroke, Ui};

use crate::{AppView, Command, UiState, theme};

/// The least gap between the marks of checkpoints. Closer marks would blur into a bar.
const LEAST_MARK_POINTS: f32 = 4.0;

pub fn show(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    let end_secs = app.checkpoints_secs.last().map_or(0.0, |last| last.max(app.clock.time_secs));
    ui.horizontal(|ui| {
        let label = ui.weak("Timeline");
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(40.0);
        let mut time_secs = app.clock.time_secs;
        let slider = Slider::new(&mut time_secs, 0.0..=end_secs.max(1e-6)).show_value(false).trailing_fill(true);
        let slider = ui.add_enabled(end_secs > 0.0, slider.clamping(SliderClamping::Edits).smart_aim(false));
        state.send_if(slider.changed(), Command::Seek(time_secs));

        let rail = slider.rect.shrink2(egui::vec2(slider.rect.height() / 2.5, 0.0));
        let mut last_x = f32::MIN;
        let marked_secs: &[f32] = if end_secs > 0.0 { app.checkpoints_secs } else { &[] };
        for secs in marked_secs {
            let x = egui::lerp(rail.x_range(), secs / end_secs);
            if x - last_x >= LEAST_MARK_POINTS {
                ui.painter().vline(x, rail.bottom() - 3.0..=rail.bottom(), Stroke::new(1.0, theme::LINE));
                last_x = x;
            }
        }
        let slider =
            slider.labelled_by(label.id).on_hover_text("Drag to go back. Playing from there replaces what came after.");
        slider.on_disabled_hover_text("Play first. A simulation that is too large to copy has no checkpoints.");
        ui.monospace(format!("{end_secs:.1} s"));
    });
}
