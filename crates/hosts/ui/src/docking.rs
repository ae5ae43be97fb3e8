//! Laying the panes out in their docks, and moving them by their tabs.

use egui::{
    Button, CentralPanel, DragAndDrop, Frame, Id, LayerId, Order, Panel, Rect, Sense, Stroke, StrokeKind, Ui, Window,
    vec2,
};

use crate::layout::{Dock, Pane};
use crate::{AppView, Panels, icons, inspector, named, theme};

/// Each dock with its name and its drop zone for tabs: left, top, right and bottom, as shares of the window.
const DOCKS: [(Dock, &str, [f32; 4]); 6] = [
    (Dock::Left, "Left", [0.0, 0.08, 0.25, 0.97]),
    (Dock::UpperRight, "Upper right", [0.74, 0.08, 1.0, 0.45]),
    (Dock::LowerRight, "Lower right", [0.74, 0.45, 1.0, 0.97]),
    (Dock::Bottom, "Bottom", [0.25, 0.72, 0.74, 0.97]),
    (Dock::Middle, "Middle", [0.25, 0.08, 0.74, 0.28]),
    (Dock::Floating, "Floating", [0.25, 0.28, 0.74, 0.72]),
];

impl Panels {
    pub(crate) fn side_docks(&mut self, ui: &mut Ui, app: &AppView) {
        let upper = self.layout.front_of(Dock::UpperRight).is_some();
        let lower = self.layout.front_of(Dock::LowerRight).is_some();
        let left = self.layout.front_of(Dock::Left).is_some();
        let bottom = self.layout.front_of(Dock::Bottom).is_some();
        if upper || lower {
            self.right_docks(ui, app, upper && lower);
        }
        if left {
            let sizes = 240.0..=(ui.available_width() - 160.0).max(240.0);
            let panel = Panel::left("left").default_size(self.layout.left_points).size_range(sizes);
            self.layout.left_points = panel.show(ui, |ui| self.dock(ui, app, Dock::Left)).response.rect.width();
        }
        if bottom {
            let sizes = 130.0..=(0.7 * ui.available_height()).max(130.0);
            let panel =
                Panel::bottom("bottom").resizable(true).default_size(self.layout.bottom_points).size_range(sizes);
            self.layout.bottom_points = panel.show(ui, |ui| self.dock(ui, app, Dock::Bottom)).response.rect.height();
        }
    }

    /// Shows the right docks. They have separate sizes while the code is in front, since it needs more room.
    fn right_docks(&mut self, ui: &mut Ui, app: &AppView, is_split: bool) {
        let has_code = self.layout.front_of(Dock::LowerRight) == Some(Pane::Code);
        let mut width_points = if has_code { self.layout.right_with_code_points } else { self.layout.right_points };
        let mut upper_points = if has_code { self.layout.above_code_points } else { self.layout.upper_right_points };
        let widths = 290.0..=(0.6 * ui.available_width()).max(290.0);
        let right = Panel::right(if has_code { "right with code" } else { "right" });
        let right = right.default_size(width_points).size_range(widths).show(ui, |ui| {
            if is_split {
                let heights = 60.0..=(0.7 * ui.available_height()).max(60.0);
                let top = Panel::top(if has_code { "above code" } else { "upper right" });
                let top = top.frame(Frame::NONE).resizable(true).size_range(heights).default_size(upper_points);
                upper_points = top.show(ui, |ui| self.dock(ui, app, Dock::UpperRight)).response.rect.height();
            }
            let has_lower = self.layout.front_of(Dock::LowerRight).is_some();
            self.dock(ui, app, if has_lower { Dock::LowerRight } else { Dock::UpperRight });
        });
        width_points = right.response.rect.width();
        if has_code {
            self.layout.right_with_code_points = width_points;
            self.layout.above_code_points = upper_points;
        } else {
            self.layout.right_points = width_points;
            self.layout.upper_right_points = upper_points;
        }
    }

    /// Shows the middle dock and the floating panes. Returns the picture's rectangle, even if a tab hides it.
    pub(crate) fn middle_dock(&mut self, ui: &mut Ui, app: &AppView) -> Rect {
        if self.layout.tabs_of(Dock::Middle).len() > 1 {
            Panel::top("middle tabs").show(ui, |ui| self.tabs(ui, Dock::Middle, &self.layout.tabs_of(Dock::Middle)));
        }
        let rect = ui.available_rect_before_wrap();
        let front = self.layout.front_of(Dock::Middle).unwrap_or(Pane::Viewport);
        let panel = if front == Pane::Viewport { CentralPanel::no_frame() } else { CentralPanel::default() };
        panel.show(ui, |ui| self.pane(ui, app, front));
        for pane in self.layout.tabs_of(Dock::Floating) {
            let [x, y, width, height] = self.layout.windows.get(&pane).copied().unwrap_or([
                rect.left() + 40.0,
                rect.top() + 40.0,
                400.0,
                380.0,
            ]);
            let window = Window::new(format!("{pane:?} window"))
                .title_bar(false)
                .default_pos([x, y])
                .default_size([width, height]);
            let shown = window.show(ui.ctx(), |ui| {
                let size = ui.available_size();
                self.tabs(ui, Dock::Floating, &[pane]);
                self.pane(ui, app, pane);
                size
            });
            if let Some(shown) = shown
                && let Some(size) = shown.inner
            {
                let corner = shown.response.rect.min;
                self.layout.windows.insert(pane, [corner.x, corner.y, size.x, size.y]);
            }
        }
        self.take_dropped_tab(ui);
        rect
    }

    fn dock(&mut self, ui: &mut Ui, app: &AppView, dock: Dock) {
        self.tabs(ui, dock, &self.layout.tabs_of(dock));
        if let Some(pane) = self.layout.front_of(dock) {
            self.pane(ui, app, pane);
        }
    }

    fn pane(&mut self, ui: &mut Ui, app: &AppView, pane: Pane) {
        let state = &mut self.state;
        match pane {
            Pane::Viewport => _ = self.viewport.show(ui, app, state),
            Pane::Outliner => self.outliner.show(ui, app, state),
            Pane::Inspector => inspector::show(ui, app, state),
            Pane::Code => self.code.show(ui, app, state),
            Pane::Plots => self.plots.show(ui, app, self.viewport.section),
            Pane::Map => self.map.show(ui, app, state),
        }
    }

    fn tabs(&mut self, ui: &mut Ui, dock: Dock, panes: &[Pane]) {
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            ui.visuals_mut().selection.bg_fill = ui.visuals().widgets.inactive.weak_bg_fill;
            for &pane in panes {
                let tab = Button::selectable(self.layout.shows(pane), (icons::of_pane(pane), format!("{pane:?}")));
                let tab =
                    named(ui.add(tab.sense(Sense::click_and_drag())), egui::Role::Tab, || format!("{pane:?} tab"));
                if tab.clicked() {
                    self.layout.reveal(pane);
                }
                if pane != Pane::Viewport {
                    tab.dnd_set_drag_payload(pane);
                    tab.context_menu(|ui| self.tab_menu(ui, pane, dock));
                }
            }
            let Some(&front) = panes.iter().find(|&&pane| pane != Pane::Viewport && self.layout.shows(pane)) else {
                return;
            };
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let close = ui.add(Button::new(icons::close()).frame(false));
                if named(close, egui::Role::Button, || format!("Close {front:?} tab")).clicked() {
                    self.layout.close(front);
                }
            });
        });
    }

    fn tab_menu(&mut self, ui: &mut Ui, pane: Pane, current: Dock) {
        for (dock, name, _) in DOCKS {
            if ui.selectable_label(dock == current, name).clicked() {
                self.layout.move_to(pane, dock);
            }
        }
    }

    fn take_dropped_tab(&mut self, ui: &Ui) {
        let context = ui.ctx();
        let Some(pane) = DragAndDrop::payload::<Pane>(context) else { return };
        let Some(pointer) = context.pointer_latest_pos() else { return };
        let window = context.content_rect();
        let painter = context.layer_painter(LayerId::new(Order::Tooltip, Id::unique("docks")));
        for (dock, name, [left, top, right, bottom]) in DOCKS {
            let zone = Rect::from_min_max(window.lerp_inside(vec2(left, top)), window.lerp_inside(vec2(right, bottom)));
            let is_under = zone.contains(pointer);
            let shown = zone.shrink(5.0);
            let fill = if is_under { theme::ACCENT.gamma_multiply(0.7) } else { theme::SCRIM.gamma_multiply(0.5) };
            painter.rect(shown, 6, fill, Stroke::new(1.0, theme::LINE), StrokeKind::Inside);
            painter.text(
                shown.center(),
                egui::Align2::CENTER_CENTER,
                name,
                egui::FontId::proportional(16.0),
                egui::Color32::WHITE,
            );
            if is_under && ui.input(|input| input.pointer.any_released()) {
                self.layout.move_to(*pane, dock);
                context.request_repaint();
            }
        }
    }
}
