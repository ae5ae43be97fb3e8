//! The tools, and the bar that chooses among them.

use egui::{Key, Slider, Ui};
use lucide_icons::Icon;
use talweg_scene::Brush;
use talweg_scene::components::Terrain;

use super::Viewport;
use super::brush::span_meters;
use crate::{AppView, brief};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    MoveLand,
    Brush(Brush),
    Spline,
    Section,
    Sightline,
    PaintLive,
}

/// Each tool with its key, its name, and its hint for the status bar.
const TOOLS: [(Tool, Key, &str, &str); 11] = [
    (
        Tool::Select,
        Key::Num1,
        "Select",
        "Drag: orbit    Shift: pan    Wheel: zoom    Right drag and WASD: fly    F1: all keys",
    ),
    (Tool::MoveLand, Key::Num2, "Move land", "Drag to carry the land through its frame"),
    (
        Tool::Brush(Brush::Raise),
        Key::Num3,
        "Raise",
        "Ctrl: lower    Shift: smooth    [ ]: radius    Alt or middle drag: orbit",
    ),
    (
        Tool::Brush(Brush::Lower),
        Key::Num4,
        "Lower",
        "Ctrl: raise    Shift: smooth    [ ]: radius    Alt or middle drag: orbit",
    ),
    (Tool::Brush(Brush::Smooth), Key::Num5, "Smooth", "[ ]: radius    Alt or middle drag: orbit"),
    (Tool::Brush(Brush::Flatten), Key::Num6, "Flatten", "Levels the land to the height where the stroke begins"),
    (Tool::Brush(Brush::Paint), Key::Num7, "Paint mask", "Paints the selected mask, or else a new one    Ctrl: erase"),
    (
        Tool::Spline,
        Key::Num8,
        "Spline",
        "Click to add a point to what is selected, or to start a spline    Right-click a point: remove it",
    ),
    (Tool::Section, Key::Num9, "Section", "Drag a line across the land"),
    (Tool::Sightline, Key::L, "Sightline", "Click to see what can be seen from there"),
    (Tool::PaintLive, Key::Num0, "Paint live", "Paints into the running simulation    Ctrl: take away    [ ]: radius"),
];

/// The tools that have a use in this scene, with their keys and names.
pub fn tools_for(app: &AppView) -> impl Iterator<Item = (Tool, Key, &'static str)> {
    let has_live = !app.live_fields().is_empty();
    TOOLS
        .into_iter()
        .filter(move |(tool, ..)| has_live || *tool != Tool::PaintLive)
        .map(|(tool, key, name, _)| (tool, key, name))
}

impl Viewport {
    pub fn take_tool(&mut self, tool: Tool) {
        self.tool = tool;
        self.is_walking = false;
    }

    pub fn hint(&self) -> &'static str {
        let of_tool = TOOLS.iter().find(|(tool, ..)| *tool == self.tool).map_or("", |(.., hint)| hint);
        if self.is_walking { "WASD: walk    Drag: look    Shift: hurry    Escape: stop walking" } else { of_tool }
    }

    pub fn tool_bar(&mut self, ui: &mut Ui, app: &AppView) {
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        let has_key = |ui: &Ui, key| !is_typing && ui.input(|input| input.key_pressed(key));
        ui.horizontal(|ui| {
            if tools_for(app).all(|(tool, ..)| tool != self.tool) {
                self.tool = Tool::Select;
            }
            for (tool, key, name) in tools_for(app) {
                let button = egui::Button::selectable(self.tool == tool, icon_of(tool).size(15.0))
                    .min_size(egui::vec2(28.0, 0.0));
                let button = crate::named(ui.add(button), egui::Role::Button, || name.to_owned());
                if button.on_hover_text(format!("{name} ({})", key.symbol_or_name())).clicked() || has_key(ui, key) {
                    self.take_tool(tool);
                }
            }
            ui.separator();
            if let Some((.., name)) = tools_for(app).find(|(tool, ..)| *tool == self.tool) {
                ui.strong(format!("{name} tool"));
            }
            ui.spacing_mut().slider_width = 80.0;
            if !matches!(self.tool, Tool::Brush(_) | Tool::PaintLive) {
                return;
            }
            let brush_state = &mut self.brush_state;
            let terrain_meters = app.scene.single::<Terrain>().unwrap_or_default().size_meters.max_element();
            let span_meters = app.scene_view.as_ref().map_or(terrain_meters, |view| span_meters(view.land, &view.eye));
            for (key, factor) in [(Key::OpenBracket, 0.8), (Key::CloseBracket, 1.25)] {
                if has_key(ui, key) {
                    brush_state.radius_share *= factor;
                }
            }
            ui.separator();
            let label = ui.weak("Radius");
            let radius = Slider::new(&mut brush_state.radius_share, 0.002..=0.3).logarithmic(true).show_value(false);
            ui.add(radius).labelled_by(label.id);
            ui.add_sized(
                [52.0, 18.0],
                egui::Label::new(format!("{} m", brief(brush_state.radius_share * span_meters, 2))),
            );
            let Tool::Brush(brush) = self.tool else { return self.live_brush.controls(ui, app) };
            if brush != Brush::Flatten {
                let label = ui.weak("Strength");
                let strength = if brush == Brush::Paint { &mut brush_state.opacity } else { &mut brush_state.strength };
                ui.add(Slider::new(strength, 0.01..=1.0).max_decimals(2)).labelled_by(label.id);
            }
            brush_state.tip_controls(ui, app.folder);
            if brush == Brush::Paint {
                ui.checkbox(&mut brush_state.shows_mask, "Show the mask");
            }
        });
    }
}

fn icon_of(tool: Tool) -> egui::RichText {
    crate::icons::text(match tool {
        Tool::Select => Icon::MousePointer2,
        Tool::MoveLand => Icon::Hand,
        Tool::Brush(Brush::Raise) => Icon::ArrowUpFromLine,
        Tool::Brush(Brush::Lower) => Icon::ArrowDownToLine,
        Tool::Brush(Brush::Smooth) => Icon::WavesHorizontal,
        Tool::Brush(Brush::Flatten) => Icon::Equal,
        Tool::Brush(Brush::Paint | Brush::Erase) => Icon::Paintbrush,
        Tool::Spline => Icon::Spline,
        Tool::Section => Icon::Ruler,
        Tool::Sightline => Icon::Eye,
        Tool::PaintLive => Icon::SprayCan,
    })
}
