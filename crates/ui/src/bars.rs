//! The menu bar and the status bar.

use egui::{Align, Button, ComboBox, Key, KeyboardShortcut, Layout, MenuBar, Modifiers, ProgressBar, Ui};

use crate::{Activity, Command, FilePurpose, Prompt, Shown};

#[derive(Clone, Copy)]
enum FileAction {
    Open,
    Save,
    SaveAs,
    Quit,
}

const FILE_MENU: [(FileAction, &str, KeyboardShortcut); 4] = [
    (FileAction::Open, "Open…", KeyboardShortcut::new(Modifiers::COMMAND, Key::O)),
    (FileAction::Save, "Save", KeyboardShortcut::new(Modifiers::COMMAND, Key::S)),
    (FileAction::SaveAs, "Save As…", KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::S)),
    (FileAction::Quit, "Quit", KeyboardShortcut::new(Modifiers::COMMAND, Key::Q)),
];

pub fn menu(ui: &mut Ui, shown: &Shown, prompt: &mut Option<Prompt>, commands: &mut Vec<Command>) {
    // A shortcut also matches with Shift held, so Save As must be asked before Save.
    let pressed = FILE_MENU.iter().rev().find(|(_, _, keys)| ui.input_mut(|input| input.consume_shortcut(keys)));
    let mut action = pressed.map(|&(action, ..)| action);
    MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| {
            for (own, label, keys) in FILE_MENU {
                if ui.add(Button::new(label).shortcut_text(ui.ctx().format_shortcut(&keys))).clicked() {
                    action = Some(own);
                }
            }
        });
        ui.separator();
        let label = ui.label("View");
        let mut view = shown.view;
        let picker = ComboBox::from_id_salt("view").height(400.0);
        picker.show_index(ui, &mut view, shown.view_names.len(), |index| shown.view_names[index]).labelled_by(label.id);
        commands.extend((view != shown.view).then_some(Command::SetView(view)));
        clock(ui, shown, commands);
    });
    match action.filter(|_| prompt.is_none()) {
        Some(FileAction::Save) if shown.path.is_some() => commands.push(Command::Save),
        Some(FileAction::Save | FileAction::SaveAs) => {
            *prompt = Some(Prompt::for_file(FilePurpose::SaveAs, shown.path))
        }
        Some(FileAction::Open) => *prompt = Some(Prompt::for_file(FilePurpose::Open, shown.path)),
        Some(FileAction::Quit) => *prompt = Some(Prompt::Leave(Command::Quit)),
        None => {}
    }
}

fn clock(ui: &mut Ui, shown: &Shown, commands: &mut Vec<Command>) {
    let clock = shown.clock;
    if clock.matters {
        ui.separator();
        let has_space = !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(Key::Space));
        if ui.button(if clock.is_playing { "Pause" } else { "Play" }).on_hover_text("Space").clicked() || has_space {
            commands.push(Command::SetPlaying(!clock.is_playing));
        }
        commands.extend(ui.button("Rewind").clicked().then_some(Command::Rewind));
        ui.monospace(format!("{:.1} s", clock.time_secs));
    }
    if clock.land_is_held {
        ui.separator();
        ui.weak("Time stands still for the land while an erosion pass is enabled.");
    }
}

pub fn status(ui: &mut Ui, shown: &Shown, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        match &shown.activity {
            Activity::Idle(summary) => _ = ui.weak(summary),
            Activity::Working { step, share_done } => {
                ui.add(ProgressBar::new(*share_done).desired_width(180.0).desired_height(8.0));
                ui.label(format!("Building {step}"));
                commands.extend(ui.small_button("Cancel").clicked().then_some(Command::Cancel));
            }
            Activity::Cancelled => {
                ui.colored_label(ui.visuals().warn_fg_color, "Cancelled: the land is unfinished.");
                commands.extend(ui.small_button("Resume").clicked().then_some(Command::Resume));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let hint =
                egui::RichText::new("Drag: orbit    Shift: pan    Ctrl: move the land    Wheel: zoom    F: frame all");
            ui.add(egui::Label::new(hint.weak()).truncate());
        });
    });
}
