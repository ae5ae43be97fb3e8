//! Questions that must be answered before anything else.

mod exchange;
mod files;
mod shortcuts;
mod start;

use egui::{Context, Frame, Id, Modal, Ui};

use crate::{AppView, Command, FilePurpose, Layout, Prompt, UiState};

const WIDTH_POINTS: f32 = 460.0;
const SHORTCUTS_WIDTH_POINTS: f32 = 744.0;

/// Shows the open prompt, if any. A prompt closes itself with `Ui::close`, and may open the next one.
pub fn show(context: &Context, app: &AppView, layout: &Layout, state: &mut UiState) {
    let mut prompt = match state.prompt.take() {
        Some(Prompt::Leave(command)) if !app.has_unsaved_edits => return state.send(command),
        Some(prompt) => prompt,
        None => return,
    };
    let frame = Frame::popup(&context.global_style()).inner_margin(16);
    let modal = Modal::new(Id::unique(("prompt", std::mem::discriminant(&prompt)))).frame(frame).show(context, |ui| {
        ui.set_width(match prompt {
            Prompt::Start => start::WIDTH_POINTS,
            Prompt::Shortcuts => SHORTCUTS_WIDTH_POINTS,
            _ => WIDTH_POINTS,
        });
        match &mut prompt {
            Prompt::Start => start::show(ui, app, layout, state),
            Prompt::File { purpose, path, is_new } => files::show(ui, *purpose, path, std::mem::take(is_new), state),
            Prompt::Import(choice) => exchange::import(ui, choice, state),
            Prompt::Export(settings) => exchange::export(ui, app, settings, state),
            Prompt::Leave(command) => leave(ui, app, command, state),
            Prompt::Recover(scene) => recover(ui, scene, state),
            Prompt::Shortcuts => shortcuts::show(ui),
            Prompt::Preset { name, is_new } => preset(ui, app, name, std::mem::take(is_new), state),
            Prompt::Failure(message) => {
                ui.label(&*message);
                if ui.button("OK").clicked() {
                    ui.close();
                }
            }
        }
    });
    if modal.should_close() || state.prompt.is_some() {
        context.request_repaint();
    } else {
        state.prompt = Some(prompt);
    }
}

fn buttons<const N: usize>(ui: &mut Ui, labels: [&str; N]) -> [bool; N] {
    ui.add_space(4.0);
    ui.horizontal(|ui| labels.map(|label| ui.button(label).clicked())).inner
}

fn leave(ui: &mut Ui, app: &AppView, command: &Command, state: &mut UiState) {
    ui.heading("Save your changes first?");
    ui.label(if app.has_home {
        "This scene has edits that are not in its files."
    } else {
        "This scene has no folder of its own yet."
    });
    match buttons(ui, ["Save", "Discard", "Cancel"]) {
        [true, ..] if !app.has_home => state.prompt = Some(Prompt::for_file(FilePurpose::SaveAs, app)),
        // The prompt stays open, and sends its command once nothing is unsaved.
        [true, ..] => state.send(Command::Save),
        [_, discards, cancels] => {
            state.send_if(discards, command.clone());
            if discards || cancels {
                ui.close();
            }
        }
    }
}

fn preset(ui: &mut Ui, app: &AppView, name: &mut String, is_new: bool, state: &mut UiState) {
    let entities: Vec<_> = state.all_selected(app.scene).into_iter().map(|entity| app.scene.name(entity)).collect();
    ui.heading("Save as a preset");
    ui.label(format!("It holds {}, with the masks and files in use.", entities.join(", ")));
    let field = egui::TextEdit::singleline(name).desired_width(f32::INFINITY);
    crate::named(crate::controls::focused(field, ui, is_new || ui.is_sizing_pass()), egui::Role::TextInput, || {
        "Name of the preset".to_owned()
    });
    let [saves, cancels] = buttons(ui, ["Save preset", "Cancel"]);
    let saves = (saves || ui.input(|input| input.key_pressed(egui::Key::Enter))) && !name.trim().is_empty();
    state.send_if(saves, Command::SavePreset { name: name.trim().to_owned(), entities });
    if saves || cancels {
        ui.close();
    }
}

fn recover(ui: &mut Ui, scene: &str, state: &mut UiState) {
    ui.heading("Recover unsaved work?");
    ui.label(format!("Talweg stopped while {scene} had edits that were not saved."));
    let [recovers, discards, waits] = buttons(ui, ["Recover", "Discard", "Ask me later"]);
    let recovers = recovers || ui.input(|input| input.key_pressed(egui::Key::Enter));
    state.send_if(recovers || discards, Command::Recover(recovers));
    if recovers || discards || waits {
        ui.close();
    }
}
