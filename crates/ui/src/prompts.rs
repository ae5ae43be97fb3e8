//! Questions that must be answered before anything else.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Key, Modal, TextEdit, Ui};
use talweg_core::disk::folder_of;
use talweg_core::file::scene_path;

use crate::{Command, Shown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePurpose {
    Open,
    SaveAs,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    /// The path can be typed, since not every Linux desktop has a file dialog to offer.
    File {
        purpose: FilePurpose,
        path: String,
        is_new: bool,
    },
    /// A command that would drop unsaved edits. With none to drop, it is given at once.
    Leave(Command),
    Failure(String),
}

impl Prompt {
    pub(crate) fn for_file(purpose: FilePurpose, current: Option<&Path>) -> Self {
        let folder = current.map_or(Path::new("landscape"), folder_of);
        let path = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
        Self::File { purpose, path: path.display().to_string(), is_new: true }
    }
}

pub fn show(context: &Context, shown: &Shown, prompt: &mut Option<Prompt>, commands: &mut Vec<Command>) {
    if let Some(Prompt::Leave(command)) =
        prompt.take_if(|now| matches!(now, Prompt::Leave(_)) && !shown.has_unsaved_edits)
    {
        return commands.push(command);
    }
    let Some(current) = prompt else { return };
    let modal = Modal::new(Id::unique("prompt")).show(context, |ui| {
        ui.set_width(460.0);
        match current {
            Prompt::File { purpose, path, is_new } => file(ui, *purpose, path, std::mem::take(is_new), commands),
            Prompt::Leave(command) => leave(ui, shown, command, commands),
            Prompt::Failure(message) => {
                ui.label(&*message);
                ui.button("OK").clicked().then(|| ui.close());
                None
            }
        }
    });
    if modal.should_close() || modal.inner.is_some() {
        *prompt = modal.inner;
        context.request_repaint();
    }
}

/// Returns the prompt that comes next, if one does.
fn file(
    ui: &mut Ui,
    purpose: FilePurpose,
    path: &mut String,
    is_new: bool,
    commands: &mut Vec<Command>,
) -> Option<Prompt> {
    ui.heading(if purpose == FilePurpose::Open { "Open a scene" } else { "Save the scene as" });
    let label = ui.label("Folder or .ron file");
    let mut field = TextEdit::singleline(path).desired_width(f32::INFINITY).show(ui);
    let response = field.response.response.clone().labelled_by(label.id);
    if is_new {
        response.request_focus();
        let all = egui::text::CCursorRange::select_all(&field.galley);
        field.state.cursor.set_char_range(Some(all));
        field.state.store(ui.ctx(), response.id);
    }
    let target: PathBuf = scene_path(Path::new(path.trim()));
    let is_taken = purpose == FilePurpose::SaveAs && target.exists();
    let is_possible = !path.trim().is_empty() && (purpose == FilePurpose::SaveAs || target.exists());
    match purpose {
        FilePurpose::Open if !is_possible => ui.weak("There is no scene there."),
        FilePurpose::SaveAs if is_taken => ui.colored_label(ui.visuals().warn_fg_color, "A scene is already there."),
        FilePurpose::SaveAs => ui.weak("Its shaders and images are copied along."),
        FilePurpose::Open => ui.label(""),
    };
    // Replacing a scene takes a click, and never a stray Enter.
    let has_enter = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !is_taken;
    let buttons = ui.horizontal(|ui| {
        let verb = if purpose == FilePurpose::Open {
            "Open"
        } else if is_taken {
            "Replace"
        } else {
            "Save"
        };
        let is_confirmed = ui.add_enabled(is_possible, egui::Button::new(verb)).clicked() || (has_enter && is_possible);
        commands.extend(ui.button("Browse…").clicked().then_some(Command::Browse(purpose)));
        (is_confirmed, ui.button("Cancel").clicked())
    });
    let (is_confirmed, is_cancelled) = buttons.inner;
    (is_confirmed || is_cancelled).then(|| ui.close());
    match purpose {
        FilePurpose::Open => is_confirmed.then_some(Prompt::Leave(Command::Open(target))),
        FilePurpose::SaveAs => {
            commands.extend(is_confirmed.then_some(Command::SaveAs(target)));
            None
        }
    }
}

fn leave(ui: &mut Ui, shown: &Shown, command: &Command, commands: &mut Vec<Command>) -> Option<Prompt> {
    ui.heading("Save your changes first?");
    ui.label("This scene has edits that are not in its file.");
    let clicks = ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|label| ui.button(label).clicked())).inner;
    match clicks {
        [true, ..] if shown.path.is_none() => return Some(Prompt::for_file(FilePurpose::SaveAs, None)),
        // The prompt stays, and gives way to its command once nothing is unsaved.
        [true, ..] => commands.push(Command::Save),
        [_, true, _] => commands.push(command.clone()),
        _ => {}
    }
    (clicks[1] || clicks[2]).then(|| ui.close());
    None
}
