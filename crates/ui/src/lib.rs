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
mod inspector;
mod layout;
mod legend;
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
mod timeline;
mod variations;
mod viewport;

pub use app_view::{Activity, AppView, Clock, Progress, SceneView, Template};
pub use code::CodeEditor;
pub use command::{Command, FilePurpose, ImportChoice};
use egui::{CentralPanel, Frame, Panel, Rect, Ui};
pub use layout::Layout;
pub use legend::paint_legend;
pub use state::{Prompt, UiState};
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
    /// Whether the cursor is reading values off the land.
    pub is_probing: bool,
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, app: &AppView) -> PanelOutput {
        let (is_pressed, is_held) =
            ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_down() || input.pointer.any_released()));
        self.presses += u64::from(is_pressed);
        self.state.gesture = is_held.then_some(self.presses);
        self.state.find_selection(app.scene);

        let shortcuts = self.take_shortcuts(ui);
        Panel::top("menu").show(ui, |ui| self.menu_bar(ui, app));
        Panel::top("tools").show(ui, |ui| self.viewport.tool_bar(ui, app));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, app, self.viewport.hint(), &mut self.state));
        self.side_panels(ui, app);
        if app.clock.simulates {
            Panel::bottom("timeline").show(ui, |ui| timeline::show(ui, app, &mut self.state));
        }
        let viewport = CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, app, &mut self.state)).inner;
        if std::mem::take(&mut self.viewport.has_new_section) {
            (self.layout.shows_plots, self.plots) = (true, plots::Plots::Section);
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
        self.layout.shows_code |=
            commands.iter().any(|command| matches!(command, Command::OpenCode(..) | Command::EditWithShader { .. }));
        let mask = self.state.selection.filter(|&entity| app.scene.get::<Mask>(entity).is_some());
        PanelOutput {
            commands,
            viewport,
            mask: mask.map(|entity| app.scene.name(entity)),
            is_painting: self.viewport.shows_paint(mask.is_some()),
            compares_erosion: self.viewport.wipe.is_some(),
            is_probing: self.viewport.is_probing,
        }
    }

    fn side_panels(&mut self, ui: &mut Ui, app: &AppView) {
        let Self { state, layout, .. } = self;
        let right = Panel::right("inspector").default_size(layout.inspector_points).size_range(290.0..=640.0);
        let right = right.show(ui, |ui| {
            let sizes = 60.0..=(0.7 * ui.available_height()).max(60.0);
            let list = Panel::top("outliner").frame(Frame::NONE).resizable(true).size_range(sizes);
            let list = list.default_size(layout.outliner_points).show(ui, |ui| self.outliner.show(ui, app, state));
            layout.outliner_points = list.response.rect.height();
            inspector::show(ui, app, state);
        });
        layout.inspector_points = right.response.rect.width();
        if layout.shows_code {
            let sizes = 240.0..=(ui.available_width() - 160.0).max(240.0);
            let left = Panel::left("code").default_size(layout.code_points).size_range(sizes);
            layout.code_points = left.show(ui, |ui| self.code.show(ui, app, state)).response.rect.width();
        }
        if layout.shows_plots {
            let bottom =
                Panel::bottom("plots").resizable(true).default_size(layout.plots_points).size_range(110.0..=480.0);
            let bottom = bottom.show(ui, |ui| self.plots.show(ui, app, self.viewport.section));
            layout.plots_points = bottom.response.rect.height();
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
    response.widget_info(|| egui::WidgetInfo::labeled(role, true, label()));
    response
}
