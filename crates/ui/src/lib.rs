//! The editor's panels. Internal to Talweg: no stable interface.
//!
//! Panels read what they are `Shown` and answer with `Command`s; they change nothing themselves. This crate never
//! knows wgpu.

mod bars;
mod controls;
mod inspector;
mod legend;
mod navigation;
mod problems;
mod prompts;
mod theme;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{CentralPanel, Color32, Panel, Rect, Sense, Ui, pos2};
pub use legend::paint_legend;
pub use navigation::Framing;
pub use prompts::{FilePurpose, Prompt};
use talweg_core::{Conflict, Diagnostic, Edit, Legend, Scene};
use talweg_shader::UserShader;
pub use theme::apply_theme;

/// Everything that the panels show.
pub struct Shown<'a> {
    pub scene: &'a Scene,
    /// `None` for a scene that has not been given a home yet.
    pub path: Option<&'a Path>,
    pub has_unsaved_edits: bool,
    pub conflicts: &'a [Conflict],
    /// The shader in use by each entity that has one.
    pub shaders: &'a HashMap<String, Arc<UserShader>>,
    pub diagnostics: &'a [Diagnostic],
    pub activity: Activity,
    pub clock: Clock,
    pub view_names: &'a [&'a str],
    pub view: usize,
    pub picture: Option<(egui::TextureId, Framing)>,
    pub legend: Option<Legend>,
}

#[derive(Clone, Debug)]
pub enum Activity {
    /// With what the last build took.
    Idle(String),
    Working {
        step: String,
        share_done: f32,
    },
    Cancelled,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub time_secs: f32,
    pub is_playing: bool,
    /// Whether anything in the picture changes with time.
    pub matters: bool,
    /// Whether the land would move, if it did not erode.
    pub land_is_held: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Edit(Edit),
    Open(PathBuf),
    Save,
    SaveAs(PathBuf),
    /// Fill the prompt's path from the system's file dialog.
    Browse(FilePurpose),
    Quit,
    ResolveConflicts {
        keep_mine: bool,
    },
    SetView(usize),
    SetPlaying(bool),
    Rewind,
    Cancel,
    Resume,
}

/// What the panels remember between frames. None of it is part of the scene.
#[derive(Default)]
pub struct Panels {
    selected: Option<String>,
    pub prompt: Option<Prompt>,
}

impl Panels {
    /// Returns the user's commands, and the part of the window that is left for the picture.
    pub fn show(&mut self, ui: &mut Ui, shown: &Shown) -> (Vec<Command>, Rect) {
        let mut commands = Vec::new();
        Panel::top("menu").show(ui, |ui| bars::menu(ui, shown, &mut self.prompt, &mut commands));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, shown, &mut commands));
        Panel::right("inspector").default_size(330.0).min_size(290.0).show(ui, |ui| {
            inspector::show(ui, shown, &mut self.selected, &mut commands);
        });
        let viewport = CentralPanel::no_frame().show(ui, |ui| viewport(ui, shown, &mut commands)).inner;
        problems::show(ui.ctx(), viewport, shown, &mut commands);
        prompts::show(ui.ctx(), shown, &mut self.prompt, &mut commands);
        (commands, viewport)
    }
}

fn viewport(ui: &mut Ui, shown: &Shown, commands: &mut Vec<Command>) -> Rect {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Viewport"));
    if let Some((texture, framing)) = shown.picture {
        ui.painter().image(texture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        commands.extend(navigation::edits(&response, shown.scene, framing).into_iter().map(Command::Edit));
    }
    shown.legend.iter().for_each(|legend| paint_legend(ui.painter(), rect, legend));
    rect
}
