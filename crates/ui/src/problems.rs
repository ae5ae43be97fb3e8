//! Diagnostics and conflicts, laid over the picture so that their coming and going never resizes it.

use egui::{Align2, Area, Context, Frame, Id, Rect, RichText, ScrollArea, Ui};
use talweg_core::{Diagnostic, disk};

use crate::{Command, Shown, theme};

const MARGIN_POINTS: f32 = 10.0;

pub fn show(context: &Context, viewport: Rect, shown: &Shown, commands: &mut Vec<Command>) {
    if shown.diagnostics.is_empty() && shown.conflicts.is_empty() {
        return;
    }
    let room = viewport.shrink(MARGIN_POINTS);
    Area::new(Id::unique("problems")).pivot(Align2::LEFT_TOP).fixed_pos(room.left_top()).show(context, |ui| {
        Frame::new().fill(theme::SCRIM).corner_radius(5).inner_margin(MARGIN_POINTS).show(ui, |ui| {
            ui.set_width((room.width() - 2.0 * MARGIN_POINTS).clamp(0.0, 760.0));
            conflicts(ui, shown, commands);
            let height = (0.35 * room.height()).max(0.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
                ui,
                |ui| {
                    shown.diagnostics.iter().for_each(|each| diagnostic(ui, shown, each));
                },
            );
        });
    });
}

fn conflicts(ui: &mut Ui, shown: &Shown, commands: &mut Vec<Command>) {
    if shown.conflicts.is_empty() {
        return;
    }
    let names: Vec<_> = shown.conflicts.iter().map(ToString::to_string).collect();
    ui.colored_label(
        theme::WARNING,
        format!("The scene file has changed where you have unsaved edits: {}", names.join(", ")),
    );
    ui.horizontal(|ui| {
        for (label, keep_mine) in [("Keep mine", true), ("Take the file's", false)] {
            commands.extend(ui.button(label).clicked().then_some(Command::ResolveConflicts { keep_mine }));
        }
    });
}

fn diagnostic(ui: &mut Ui, shown: &Shown, diagnostic: &Diagnostic) {
    let within = shown.path.and_then(|scene| diagnostic.file.strip_prefix(disk::folder_of(scene)).ok());
    let file = within.unwrap_or(&diagnostic.file).display();
    let place = diagnostic.place.as_ref().map(|place| format!(":{}:{}", place.line, place.column)).unwrap_or_default();
    let colour = if diagnostic.is_error() { theme::ERROR } else { theme::WARNING };
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(format!("{file}{place}")).monospace().color(colour));
        ui.label(RichText::new(&diagnostic.message).strong());
    });
    if let Some(place) = &diagnostic.place {
        ui.add(egui::Label::new(RichText::new(&place.excerpt).monospace()).extend());
    }
}
