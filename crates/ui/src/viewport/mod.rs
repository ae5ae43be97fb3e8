//! The picture, and all that is done in it with the pointer.

mod brush;
mod handles;
mod live_brush;
mod navigation;
mod projector;
mod readout;
mod sun;
mod tools;

use egui::{
    Align2, Color32, CursorIcon, FontId, Key, PointerButton, Rect, Response, Sense, Stroke, TextureId, Ui, pos2, vec2,
};
use glam::{Vec2, Vec3, Vec3Swizzles};
pub use navigation::{look, posing};
use projector::Projector;
pub use sun::SUN_POINTS;
use talweg_core::components::{Camera, Terrain};
use talweg_core::{Brush, Edit, Entity, Points};
pub use tools::{Tool, tools_for};

use crate::{AppView, UiState, adding, named, paint_legend, rounded, theme};

#[derive(Default)]
pub struct Viewport {
    tool: Tool,
    brush_state: brush::BrushState,
    live_brush: live_brush::LiveBrush,
    pub is_walking: bool,
    /// The share of the picture, from the left, that shows the land before erosion.
    pub wipe: Option<f32>,
    /// Measured from the terrain's middle.
    pub section: Option<[Vec2; 2]>,
    pub has_new_section: bool,
    pub probed_share: Option<Vec2>,
    /// Where the menu that adds things was opened.
    menu_place_meters: Option<Vec2>,
    /// As of the last frame.
    rect: Option<Rect>,
}

impl Viewport {
    pub fn shows_paint(&self, is_mask_selected: bool) -> bool {
        let shows_selected = self.tool == Tool::Brush(Brush::Paint) && self.brush_state.shows_mask && is_mask_selected;
        shows_selected || self.brush_state.stroke.as_ref().is_some_and(|stroke| stroke.brush.is_for_masks())
    }

    fn projector<'a>(&self, app: &AppView<'a>) -> Option<Projector<'a>> {
        let scene_view = app.scene_view.as_ref()?;
        Some(Projector { eye: scene_view.eye, rect: self.rect?, land: scene_view.land })
    }

    /// Takes in an entity that has a place, and otherwise the whole terrain.
    pub fn frame(&mut self, app: &AppView, entity: Option<Entity>, state: &mut UiState) {
        let scene = app.scene;
        let camera = app.camera();
        let around = |(entity, projector): (Entity, Projector)| {
            let points = scene
                .field::<Points>(entity, "points")
                .map(|points| points.0)
                .or(handles::place_of(scene, entity).map(|place| vec![place]))?;
            let low = points.iter().copied().reduce(Vec2::min)?;
            let high = points.iter().copied().reduce(Vec2::max)?;
            let own_meters = handles::stamp_of(app, entity)
                .map(|stamp| stamp.size_meters.length() / 2.0)
                .or(scene.field(entity, "radius"));
            let radius_meters = own_meters
                .unwrap_or(low.distance(high) / 2.0)
                .max(projector.land.lattice.size_meters.max_element() / 20.0);
            Some((projector.ground(low.midpoint(high)), 1.2 * radius_meters / projector.eye.half_extent.min_element()))
        };
        let (target_meters, distance_meters) =
            entity.zip(self.projector(app)).and_then(around).unwrap_or((Vec3::ZERO, 0.0));
        let elevation_degrees = camera.elevation_degrees.max(20.0);
        look(app, &Camera { target_meters, distance_meters, elevation_degrees, ..camera }, state);
        self.is_walking = false;
    }

    /// Walking starts from the dry land that is nearest to the middle of the picture.
    pub fn toggle_walking(&mut self, app: &AppView, state: &mut UiState) {
        self.is_walking ^= true;
        if let Some(projector) = self.projector(app).filter(|_| self.is_walking) {
            let level = Camera { elevation_degrees: 0.0, ..navigation::camera_of(app, &projector) };
            let start = projector.hit(projector.rect.center()).unwrap_or(projector.eye.target);
            look(
                app,
                &navigation::standing(&level, &projector, navigation::dry_land_near(start.xz(), app, &projector)),
                state,
            );
        }
    }

    pub fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) -> Rect {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let response = named(response, egui::Role::Image, || "Viewport".to_owned());
        self.rect = Some(rect);
        let Some((scene_view, projector)) = app.scene_view.as_ref().zip(self.projector(app)) else { return rect };
        paint_left_of(ui, scene_view.texture, rect, 1.0);
        if let Some(share) = &mut self.wipe {
            wipe(ui, rect, scene_view.before, share);
        }
        if state.prompt.is_none() {
            self.is_walking &= !ui.input(|input| input.key_pressed(Key::Escape));
            self.work(ui, &response, app, &projector, state);
        }
        let painter = ui.painter_at(rect);
        if let Some(ends) = self.section.filter(|_| self.tool == Tool::Section) {
            projector.drape_path(&painter, &ends.map(|end| end + projector.land.offset_meters), theme::LINE);
        }
        if matches!(self.tool, Tool::Select | Tool::Spline) && !self.is_walking {
            handles::Handles { ui, painter, app, projector: &projector, state }.show();
            sun::show(ui, rect, (app.scene, &app.camera()), state);
        }
        self.probed_share =
            readout::show(ui, scene_view, &projector, response.hover_pos().filter(|_| !response.dragged()));
        app.legend.iter().for_each(|legend| paint_legend(ui.painter(), rect, legend));
        rect
    }

    fn work(&mut self, ui: &Ui, response: &Response, app: &AppView, projector: &Projector, state: &mut UiState) {
        let scene = app.scene;
        let modifiers = ui.input(|input| input.modifiers);
        let tool = match self.tool {
            _ if modifiers.alt || self.is_walking => Tool::Select,
            Tool::Select if modifiers.command => Tool::MoveLand,
            tool => tool,
        };
        let camera = navigation::camera_of(app, projector);
        if let Some(moved) = navigation::moved(
            camera.clone(),
            response,
            projector,
            matches!(tool, Tool::Select | Tool::Spline),
            self.is_walking,
        ) {
            look(app, &moved, state);
        }
        self.brush_state.work(
            ui,
            response,
            (app, projector),
            if let Tool::Brush(brush) = tool { Some(brush) } else { None },
            state,
        );

        let pointer = response.interact_pointer_pos();
        let is_dragged = response.dragged_by(PointerButton::Primary);
        let place = || pointer.and_then(|at| projector.place_under(at));
        match tool {
            Tool::Select if response.clicked() => {
                state.selected = handles::pick(app, projector, place()).map(|entity| scene.name(entity))
            }
            Tool::Spline if response.clicked() => {
                place().into_iter().for_each(|place| handles::extend_spline(app, place, state))
            }
            Tool::MoveLand if is_dragged => {
                let moved = navigation::land_dragged(&camera, response, projector);
                let step_meters = projector.meters_a_point(camera.distance_meters);
                let pan = |terrain: Terrain| (terrain.pan_meters - moved).map(|part| rounded(part, step_meters));
                let edits = scene
                    .each::<Terrain>()
                    .map(|(entity, terrain)| Edit::field(&scene.name(entity), "pan", &pan(terrain)));
                state.edit("moving the land", edits.filter(|_| moved != Vec2::ZERO));
            }
            Tool::PaintLive => {
                self.live_brush.work(ui, response, projector, self.brush_state.radius_meters(projector), state)
            }
            Tool::Section if is_dragged => {
                let ends =
                    [ui.input(|input| input.pointer.press_origin()), pointer].map(|at| Some(projector.hit(at?)?.xz()));
                self.section = ends[0].zip(ends[1]).map(Into::into).or(self.section);
            }
            Tool::Section => self.has_new_section = response.drag_stopped_by(PointerButton::Primary),
            _ => {}
        }
        if response.secondary_clicked() {
            self.menu_place_meters = place();
        }
        response.context_menu(|ui| adding::menu(ui, app, self.menu_place_meters, state));
    }
}

fn paint_left_of(ui: &Ui, texture: TextureId, rect: Rect, share: f32) {
    let part = rect.with_max_x(egui::lerp(rect.x_range(), share));
    ui.painter().image(texture, part, Rect::from_min_max(pos2(0.0, 0.0), pos2(share, 1.0)), Color32::WHITE);
}

fn wipe(ui: &Ui, rect: Rect, before: Option<TextureId>, share: &mut f32) {
    let x = egui::lerp(rect.x_range(), *share);
    before.into_iter().for_each(|texture| paint_left_of(ui, texture, rect, *share));
    let bar = ui.interact(
        Rect::from_x_y_ranges(x - 7.0..=x + 7.0, rect.y_range()),
        ui.scope_id().with("wipe"),
        Sense::drag(),
    );
    let bar = named(bar, egui::Role::Splitter, || "Wipe".to_owned()).on_hover_cursor(CursorIcon::ResizeHorizontal);
    *share = (*share + bar.drag_delta().x / rect.width()).clamp(0.02, 0.98);
    let painter = ui.painter_at(rect);
    painter.vline(x, rect.y_range(), Stroke::new(2.0, Color32::WHITE));
    painter.circle_filled(pos2(x, rect.center().y), 7.0, Color32::WHITE);
    for (text, side) in [(if before.is_some() { "Before erosion" } else { "Building…" }, -1.0), ("After erosion", 1.0)]
    {
        let tag = Rect::from_center_size(pos2(x + 58.0 * side, rect.top() + 22.0), vec2(100.0, 22.0));
        painter.rect_filled(tag, 4, theme::SCRIM);
        painter.text(tag.center(), Align2::CENTER_CENTER, text, FontId::proportional(12.5), Color32::WHITE);
    }
}
