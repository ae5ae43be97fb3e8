//! Diagnostics, conflicts and notices, laid over the picture so that their coming and going never resizes it.

use egui::{Align2, Area, Context, Frame, Id, Rect, RichText, ScrollArea, Ui};
use talweg_core::Diagnostic;

use crate::{AppView, Command, UiState, rounded, theme};

const MARGIN_POINTS: f32 = 10.0;

pub fn show(context: &Context, viewport: Rect, app: &AppView, state: &mut UiState) {
    if app.diagnostics.is_empty() && app.conflicts.is_empty() && state.notice.is_none() {
        return;
    }
    let room = viewport.shrink(MARGIN_POINTS);
    Area::new(Id::unique("problems")).pivot(Align2::LEFT_TOP).fixed_pos(room.left_top()).show(context, |ui| {
        Frame::new().fill(theme::SCRIM).corner_radius(5).inner_margin(MARGIN_POINTS).show(ui, |ui| {
            ui.set_width((room.width() - 2.0 * MARGIN_POINTS - crate::viewport::SUN_POINTS).clamp(0.0, 760.0));
            conflicts(ui, app, state);
            notice(ui, state);
            let height = (0.35 * room.height()).max(0.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
                ui,
                |ui| {
                    for problem in app.diagnostics {
                        diagnostic(ui, app, problem, state);
                    }
                },
            );
            misfits(ui, app, state);
        });
    });
}

fn conflicts(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    if app.conflicts.is_empty() {
        return;
    }
    let names: Vec<_> = app.conflicts.iter().map(ToString::to_string).collect();
    ui.colored_label(
        theme::WARNING,
        format!("The scene file has changed where you have unsaved edits: {}", names.join(", ")),
    );
    ui.horizontal(|ui| {
        for (label, keep_mine) in [("Keep mine", true), ("Take the file's", false)] {
            state.send_if(ui.button(label).clicked(), Command::ResolveConflicts { keep_mine });
        }
    });
}

/// Offers the two ways out for each local edit whose reach is too short.
fn misfits(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    let scene = app.scene;
    for &(name, reach_meters) in app.misfits.chunk_by(|a, b| a.0 == b.0).map(|of_entity| &of_entity[0]) {
        let Some(entity) = scene.named(name) else { continue };
        let Some(kind) = scene.kinds(entity).step() else { continue };
        ui.horizontal(|ui| {
            let wider_meters = rounded(2.0 * reach_meters, reach_meters).min(1e7);
            if ui.button(format!("Widen {name} to {wider_meters} m")).clicked() {
                state.edit(format!("widening {name}"), [scene.edits().set_field(entity, kind, "reach", &wider_meters)]);
            }
            if ui.button(format!("Make {name} global")).clicked() {
                state.edit(format!("making {name} global"), [scene.edits().set_field(entity, kind, "local", &false)]);
            }
        });
    }
}

fn notice(ui: &mut Ui, state: &mut UiState) {
    let Some(text) = &state.notice else { return };
    // A notice with indented lines holds columns of numbers, which need a monospace font.
    ui.label(if text.contains("\n    ") { RichText::new(text).monospace() } else { RichText::new(text) });
    if ui.button("Dismiss").clicked() {
        state.notice = None;
    }
}

fn diagnostic(ui: &mut Ui, app: &AppView, diagnostic: &Diagnostic, state: &mut UiState) {
    let file = diagnostic.file.strip_prefix(app.folder).unwrap_or(&diagnostic.file).display();
    let place = diagnostic.place.as_ref().map(|place| format!(":{}:{}", place.line, place.column)).unwrap_or_default();
    let colour = if diagnostic.is_error() { theme::ERROR } else { theme::WARNING };
    ui.horizontal_wrapped(|ui| {
        let text = RichText::new(format!("{file}{place}")).monospace().color(colour);
        match &diagnostic.place {
            Some(place) => state.send_if(
                ui.link(text).clicked(),
                Command::OpenCode(diagnostic.file.clone(), Some((place.line, place.column))),
            ),
            None => _ = ui.label(text),
        }
        ui.label(RichText::new(&diagnostic.message).strong());
    });
    if let Some(place) = &diagnostic.place {
        ui.spacing_mut().item_spacing.y = 0.0;
        for line in place.excerpt.lines() {
            ui.add(egui::Label::new(RichText::new(line).monospace()).truncate());
        }
    }
}
