//! Asking for a path.

use std::path::{Path, PathBuf};

use egui::{Button, Key, ScrollArea, TextEdit, Ui};
use talweg_core::paths;
use talweg_platform::disk;
use talweg_platform::disk::scene_path;

use crate::{AppView, Command, FilePurpose, Prompt, UiState, controls};

/// The folder that prompts suggest: the scene's folder, or the working directory for a draft.
pub fn usual_folder(app: &AppView) -> PathBuf {
    let folder = if app.has_home { app.folder } else { Path::new("") };
    disk::absolute(folder)
}

impl Prompt {
    pub(crate) fn for_file(purpose: FilePurpose, app: &AppView) -> Self {
        let path = match purpose {
            FilePurpose::Screenshot => disk::free_path(&usual_folder(app).join("screenshot.png")),
            FilePurpose::SaveAs if !app.has_home => disk::free_path(&usual_folder(app).join("landscape")),
            _ => usual_folder(app),
        };
        Self::File { purpose, path: path.display().to_string(), is_new: true }
    }
}

pub fn show(ui: &mut Ui, purpose: FilePurpose, path: &mut String, is_new: bool, state: &mut UiState) {
    let (heading, wanted, verb) = match purpose {
        FilePurpose::Open => ("Open a scene", "Folder, .ron or .talweg file, or link", "Open"),
        FilePurpose::SaveAs => ("Save the scene as", "Folder or .ron file", "Save"),
        _ => ("Save a screenshot", "PNG file", "Save"),
    };
    ui.heading(heading);
    let label = ui.label(wanted);
    let response =
        controls::focused(TextEdit::singleline(path).desired_width(f32::INFINITY), ui, is_new).labelled_by(label.id);

    let typed = Path::new(path.trim());
    // The editor itself tells what is wrong with a link.
    let is_link = purpose == FilePurpose::Open && path.contains('#');
    let target = match purpose {
        _ if is_link && !disk::is_taken(typed) => typed.to_owned(),
        FilePurpose::Open | FilePurpose::SaveAs => scene_path(typed),
        _ if paths::has_extension(typed, "png") => typed.to_owned(),
        _ => typed.with_added_extension("png"),
    };
    let is_taken = purpose != FilePurpose::Open && disk::is_taken(&target);
    let is_possible = !path.trim().is_empty() && (purpose != FilePurpose::Open || is_link || disk::is_taken(&target));
    match purpose {
        _ if is_taken => ui.colored_label(
            ui.visuals().warn_fg_color,
            format!("{} is already there.", target.file_name().unwrap_or_default().display()),
        ),
        FilePurpose::Open if !is_possible => ui.weak("There is no scene there."),
        FilePurpose::SaveAs => ui.weak("Its shaders, heightmaps and images are copied along."),
        _ => ui.label(""),
    };
    // Replacing a file takes a click, and never a stray Enter.
    let has_enter = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !is_taken;
    ui.horizontal(|ui| {
        let is_clicked = ui.add_enabled(is_possible, Button::new(if is_taken { "Replace" } else { verb })).clicked();
        if is_clicked || (has_enter && is_possible) {
            match purpose {
                FilePurpose::Open => state.prompt = Some(Prompt::Leave(Command::Open(target))),
                FilePurpose::SaveAs => state.send(Command::SaveAs(target)),
                _ => state.send(Command::Screenshot(target)),
            }
            ui.close();
        }
        state.send_if(ui.button("Browse…").clicked(), Command::Browse(purpose));
        if ui.button("Cancel").clicked() {
            ui.close();
        }
    });
    // A browser's store has no picker, so its scenes are listed.
    if cfg!(target_family = "wasm") && purpose == FilePurpose::Open {
        offer_stored_scenes(ui, state);
    }
}

fn offer_stored_scenes(ui: &mut Ui, state: &mut UiState) {
    let entries = talweg_platform::storage().list(&disk::absolute(Path::new("")));
    ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
        for entry in entries {
            let scene = scene_path(&entry);
            let is_scene = paths::has_extension(&scene, "ron") && disk::is_taken(&scene);
            if is_scene && ui.link(entry.display().to_string()).clicked() {
                state.prompt = Some(Prompt::Leave(Command::Open(scene)));
                ui.close();
            }
        }
    });
}
