//! The menu bar and the status bar.

use egui::{Align, ComboBox, Label, Layout, MenuBar, ProgressBar, RichText, Ui};
use talweg_scene::components::Camera;

use crate::actions::Action;
use crate::actions::Action::*;
use crate::view_picker::view_picker;
use crate::{Activity, AppView, Command, Pane, Panels, Progress, UiState, adding, viewport};

const SPEEDS: [f32; 7] = [0.25, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0];

impl Panels {
    pub(crate) fn menu_bar(&mut self, ui: &mut Ui, app: &AppView) {
        MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.sections(ui, app, &[&[Start, Open, Save, SaveAs], &[Import, Export, ExportAs, Screenshot, Share]]);
                // A page is closed by its browser.
                if !cfg!(target_family = "wasm") {
                    ui.separator();
                    self.menu_items(ui, app, &[Quit]);
                }
            });
            ui.menu_button("Edit", |ui| {
                self.sections(
                    ui,
                    app,
                    &[&[Undo, Redo], &[Duplicate, Rename, MoveUp, MoveDown, Delete], &[Variations, SavePreset]],
                )
            });
            ui.menu_button("Add", |ui| adding::menu(ui, app, None, &mut self.state));
            ui.menu_button("View", |ui| {
                self.sections(
                    ui,
                    app,
                    &[
                        &[Code, Plots, Map, Outliner, Inspector, ResetPanes],
                        &[Wipe],
                        &[FrameAll, FrameSelected, Walk],
                        &[SaveCamera],
                    ],
                );
                saved_cameras(ui, app, &mut self.state);
            });
            ui.menu_button("Help", |ui| self.menu_items(ui, app, &[Palette, Shortcuts]));
            ui.separator();
            // The remaining widgets are not menus, so they keep their frames.
            ui.reset_style();
            view_picker(ui, app, "Show", &mut self.state);
            for (pane, hint) in [
                (Pane::Code, "The shader editor (F3)"),
                (Pane::Plots, "Heights, a cross-section, the water budget and totals (F4)"),
                (Pane::Map, "A flat map of any field (F5)"),
            ] {
                let toggle = ui.selectable_label(self.layout.shows(pane), format!("{pane:?}")).on_hover_text(hint);
                if toggle.clicked() {
                    self.layout.toggle(pane);
                }
            }
            if let Some(name) = app.keepable_field {
                let keep = ui
                    .button("Keep field")
                    .on_hover_text(format!("Write {name} to a file, as a field of the scene's own"));
                self.state.send_if(keep.clicked(), Command::KeepField(name.to_owned()));
            }
            clock(ui, app, &mut self.state);
        });
    }

    fn sections(&mut self, ui: &mut Ui, app: &AppView, sections: &[&[Action]]) {
        for (index, actions) in sections.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            self.menu_items(ui, app, actions);
        }
    }
}

/// Lists the saved cameras, which are the scene's disabled camera entities.
fn saved_cameras(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    let scene = app.scene;
    for entity in scene.entities().filter(|&entity| !scene.is_enabled(entity)) {
        let Some(camera) = scene.get::<Camera>(entity) else { continue };
        if ui.button(format!("Go to {}", scene.name(entity))).clicked() {
            viewport::look(app, &camera, state);
        }
    }
}

fn clock(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    let clock = app.clock;
    if clock.matters {
        ui.separator();
        let play = egui::Button::new(if clock.is_playing { "Pause" } else { "Play" }).min_size(egui::vec2(46.0, 0.0));
        state.send_if(ui.add(play).on_hover_text("Space").clicked(), Command::SetPlaying(!clock.is_playing));
        state.send_if(ui.button("Step").on_hover_text("One tick of the clock (.)").clicked(), Command::Step);
        state.send_if(ui.button("Reset").on_hover_text("Back to the start (Shift+Space)").clicked(), Command::Reset);
        let speeds =
            ComboBox::from_id_salt("speed").width(56.0).selected_text(format!("{}×", clock.speed)).show_ui(ui, |ui| {
                for speed in SPEEDS {
                    state.send_if(
                        ui.selectable_label(speed == clock.speed, format!("{speed}×")).clicked(),
                        Command::SetSpeed(speed),
                    );
                }
            });
        crate::named(speeds.response, egui::Role::ComboBox, || "Speed".to_owned());
        if clock.has_water || clock.has_moved_land {
            let keep = ui.add_enabled(clock.has_moved_land, egui::Button::new("Keep"));
            state.send_if(
                keep.on_hover_text("Turn what the simulation has cut and laid into a layer").clicked(),
                Command::Keep,
            );
        }
        ui.monospace(format!("{:.1} s", clock.time_secs));
    }
    if clock.land_is_frozen {
        ui.separator();
        ui.add(Label::new(RichText::new("Time stands still for land that erodes or is simulated.").weak()).truncate());
    }
}

pub fn status(ui: &mut Ui, app: &AppView, hint: &str, state: &mut UiState) {
    ui.horizontal(|ui| {
        for (index, job) in app.jobs.iter().enumerate() {
            state.send_if(progress_with_cancel(ui, job), Command::CancelJob(index));
            ui.separator();
        }
        if let Some(step) = &state.last_step {
            ui.colored_label(ui.visuals().warn_fg_color, format!("The land as of {step}"));
            if ui.small_button("Show all steps").clicked() {
                state.last_step = None;
            }
            ui.separator();
        }
        if app.is_draft {
            ui.colored_label(ui.visuals().warn_fg_color, "Draft")
                .on_hover_text("This is the GPU's land, which differs a little from one driver to the next");
        } else if matches!(app.activity, Activity::Idle(_)) {
            ui.weak("Exact").on_hover_text("This land is the same on every machine, and is what an export has");
        } else {
            ui.weak("Preview").on_hover_text("The land is not finished");
        }
        ui.separator();
        match &app.activity {
            Activity::Idle(summary) => _ = ui.add(Label::new(RichText::new(summary).weak()).truncate()),
            Activity::Working(progress) => state.send_if(progress_with_cancel(ui, progress), Command::Cancel),
            Activity::Cancelled => {
                ui.colored_label(ui.visuals().warn_fg_color, "Cancelled: the land is unfinished.");
                state.send_if(ui.small_button("Resume").clicked(), Command::Resume);
            }
        }
        ui.add_space(16.0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(hint).weak()).truncate())
        });
    });
}

/// Shows a progress bar, and returns whether its Cancel button was clicked.
fn progress_with_cancel(ui: &mut Ui, Progress { what, share_done }: &Progress) -> bool {
    ui.add(ProgressBar::new(*share_done).desired_width(120.0).desired_height(8.0));
    ui.label(what);
    crate::named(ui.small_button("Cancel"), egui::Role::Button, || format!("Cancel {what}")).clicked()
}
