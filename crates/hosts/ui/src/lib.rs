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
mod running;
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
use talweg_scene::Change;
use talweg_scene::schema::ComponentKind;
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
    /// Counts presses of the pointer's buttons, so that each drag has an id.
    press_count: u64,
}

/// The result of showing the panels for one frame.
pub struct PanelOutput {
    pub commands: Vec<Command>,
    /// The part of the window that is left for the picture.
    pub viewport: Rect,
    /// The selected mask, for the probe view.
    pub mask: Option<String>,
    /// Whether a mask is being painted, which shows the mask whichever view is chosen.
    pub is_painting: bool,
    pub compares_erosion: bool,
    /// The step after which to show the land. `None` shows the whole stack.
    pub last_step: Option<String>,
    /// The cursor's position in the picture, from 0 to 1 across and down, while it reads values off the land.
    pub probed_share: Option<glam::Vec2>,
}

impl Panels {
    /// Drops the panels' textures, after the GPU device has been lost.
    pub fn forget_pictures(&mut self) {
        self.variations = None;
        self.map = Default::default();
        self.outliner = Default::default();
        self.plots = Default::default();
    }

    pub fn show(&mut self, ui: &mut Ui, app: &AppView) -> PanelOutput {
        let is_pressed = ui.input(|input| input.pointer.any_pressed());
        let is_held = ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        self.press_count += u64::from(is_pressed);
        self.state.gesture = is_held.then_some(self.press_count);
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
        // Shortcuts run after the panels, so that Ctrl+S saves what was typed in the same frame.
        for action in shortcuts {
            self.perform(action, app);
            ui.ctx().request_repaint();
        }
        problems::show(ui.ctx(), viewport, app, &mut self.state);
        if let Some(variations) = &mut self.variations {
            let stays_open = variations.show(ui.ctx(), app, &mut self.state);
            if !stays_open {
                self.variations = None;
            }
        }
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
        let mask = self
            .state
            .selection
            .filter(|&entity| app.scene.kinds(entity).field_maker().is_some_and(ComponentKind::gives_mask));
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

/// Turns a name from a scene file into a title: `range_mask` becomes "Range mask".
fn title_of(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Formats a number to about `digits` significant digits, without the zeros and exponents that would clutter a panel.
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

/// Gives an accessibility label to a widget whose visible text does not tell it from its neighbours.
fn named(response: egui::Response, role: egui::Role, label: impl Fn() -> String) -> egui::Response {
    response.widget_info(|| egui::WidgetInfo::labeled(role, response.enabled(), label()));
    response
}
