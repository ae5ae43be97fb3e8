//! The editor's panels. Internal to Talweg: no stable interface.
//!
//! Panels read an `AppView` and return `Command`s; they change no scene or file themselves. This crate
//! never knows wgpu.

mod actions;
mod adding;
mod app_view;
mod bars;
mod code;
mod command;
mod controls;
mod docking;
mod icons;
mod inspector;
mod layout;
mod legend;
mod map;
mod outliner;
mod palette;
mod pickers;
mod plots;
mod problems;
mod prompts;
mod ramps;
mod selection;
mod state;
mod strokes;
mod theme;
mod thumbnails;
mod timeline;
mod variations;
mod view_picker;
mod viewport;

pub use app_view::{Activity, AppView, Clock, Progress, SceneView, Template};
pub use code::CodeEditor;
pub use command::{Command, FilePurpose, ImportChoice};
use egui::{Panel, Rect, Ui};
pub use layout::{Layout, Pane};
pub use legend::paint_legend;
pub use state::{Prompt, UiState};
use talweg_core::Change;
use talweg_core::components::Mask;
pub use theme::apply_theme;
pub use variations::{THUMBNAIL_PIXELS, Variations};

/// What the panels remember between frames. None of it is part of the scene.
#[derive(Default)]
pub struct Panels {
    pub state: UiState,
    pub layout: Layout,
    pub code: CodeEditor,
    pub variations: Option<Variations>,
    outliner: outliner::Outliner,
    palette: Option<palette::Palette>,
    viewport: viewport::Viewport,
    plots: plots::Plots,
    map: map::Map,
    presses: u64,
}

/// What a frame of the panels comes to.
pub struct PanelOutput {
    pub commands: Vec<Command>,
    /// The part of the window that is left for the picture.
    pub viewport: Rect,
    /// The selected mask, for the probe view.
    pub mask: Option<String>,
    /// Whether to show that view whatever has been chosen, for the sake of painting.
    pub is_painting: bool,
    pub compares_erosion: bool,
    /// The step as of which the land is to be shown.
    pub last_step: Option<String>,
    /// While the cursor is reading values off the land: the share of the way across and down the picture that it is at.
    pub probed_share: Option<glam::Vec2>,
}

impl Panels {
    /// For when the device, and with it every texture, has been lost.
    pub fn forget_pictures(&mut self) {
        (self.variations, self.map, self.outliner, self.plots) = Default::default();
    }

    pub fn show(&mut self, ui: &mut Ui, app: &AppView) -> PanelOutput {
        let (is_pressed, is_held) =
            ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_down() || input.pointer.any_released()));
        self.presses += u64::from(is_pressed);
        self.state.gesture = is_held.then_some(self.presses);
        self.state.find_selection(app.scene);
        self.layout.fit_to(ui.ctx().content_rect().width());

        let shortcuts = self.take_shortcuts(ui);
        Panel::top("menu").show(ui, |ui| self.menu_bar(ui, app));
        Panel::top("tools").show(ui, |ui| self.viewport.tool_bar(ui, app));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, app, self.viewport.hint(), &mut self.state));
        self.side_docks(ui, app);
        if app.clock.simulates {
            Panel::bottom("timeline").show(ui, |ui| timeline::show(ui, app, &mut self.state));
        }
        let viewport = self.middle_dock(ui, app);
        if std::mem::take(&mut self.viewport.has_new_section) {
            self.plots = plots::Plots::Section;
            self.layout.reveal(Pane::Plots);
        }
        // These come after the panels, so that Ctrl+S knows of what was typed in the same frame.
        for action in shortcuts {
            self.perform(action, app);
            ui.ctx().request_repaint();
        }
        problems::show(ui.ctx(), viewport, app, &mut self.state);
        self.variations.take_if(|variations| !variations.show(ui.ctx(), app, &mut self.state));
        self.show_palette(ui.ctx(), app);
        prompts::show(ui.ctx(), app, &self.layout, &mut self.state);

        let commands = std::mem::take(&mut self.state.commands);
        for command in &commands {
            match command {
                Command::OpenCode(..) | Command::EditWithShader { .. } | Command::ShowAsCode(_) => {
                    self.layout.reveal(Pane::Code)
                }
                // Whoever adds an entity wants its settings next, and they may be behind the code.
                Command::Edit { edits, .. } if edits.iter().any(|edit| matches!(edit.change, Change::Add(..))) => {
                    self.layout.raise(Pane::Inspector)
                }
                _ => {}
            }
        }
        let mask = self.state.selection.filter(|&entity| {
            app.scene.get::<Mask>(entity).is_some()
                || app.scene.get::<talweg_core::no_code::RangeMask>(entity).is_some()
        });
        PanelOutput {
            commands,
            viewport,
            mask: mask.map(|entity| app.scene.name(entity)),
            is_painting: self.viewport.shows_paint(mask.is_some()),
            last_step: self.state.last_step.clone(),
            compares_erosion: self.viewport.wipe.is_some(),
            probed_share: self.viewport.probed_share,
        }
    }
}

/// A name from a scene file as a heading or a menu would have it.
fn title_of(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A number to about `digits` places, without the zeros and exponents that would clutter a panel.
fn brief(number: f32, digits: i32) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        1e-4..1e7 => {
            let decimals = (digits - 1 - number.abs().log10().floor() as i32).max(0) as usize;
            egui::emath::round_to_decimals(number.into(), decimals).to_string()
        }
        _ => format!("{number:.*e}", digits as usize - 1),
    }
}

/// Drops the digits that are far finer than `step`, which would only clutter the scene file.
fn rounded(number: f32, step: f32) -> f32 {
    egui::emath::round_to_decimals(number.into(), (1.0 - step.log10()).ceil().clamp(0.0, 9.0) as usize) as f32
}

/// For a widget whose own text would not tell it from its neighbours.
fn named(response: egui::Response, role: egui::Role, label: impl Fn() -> String) -> egui::Response {
    response.widget_info(|| egui::WidgetInfo::labeled(role, response.enabled(), label()));
    response
}
