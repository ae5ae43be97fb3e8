//! The picture, and all that is done in it with the pointer.

mod brush;
mod handles;
mod individuals;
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
use talweg_scene::components::{Camera, Terrain};
use talweg_scene::{Brush, Edit, Entity};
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
    /// The ends of the cross-section, in metres from the terrain's middle.
    pub section: Option<[Vec2; 2]>,
    pub has_new_section: bool,
    pub probed_share: Option<Vec2>,
    /// Where the menu that adds things was opened.
    menu_place_meters: Option<Vec2>,
    /// The picture's rectangle when it was last shown.
    rect: Option<Rect>,
}

impl Viewport {
    pub fn shows_paint(&self, is_mask_selected: bool) -> bool {
        let shows_selected = self.tool == Tool::Brush(Brush::Paint) && self.brush_state.shows_mask && is_mask_selected;
        let shows_sight = self.tool == Tool::Sightline && is_mask_selected;
        shows_selected
            || shows_sight
            || self.brush_state.stroke.as_ref().is_some_and(|stroke| stroke.brush.is_for_masks())
    }

    fn projector<'a>(&self, app: &AppView<'a>) -> Option<Projector<'a>> {
        let scene_view = app.scene_view.as_ref()?;
        Some(Projector { eye: scene_view.eye, rect: self.rect?, land: scene_view.land })
    }

    /// Points the camera at `entity` if it has a place, and otherwise at the whole terrain.
    pub fn frame(&mut self, app: &AppView, entity: Option<Entity>, state: &mut UiState) {
        let camera = app.camera();
        let elevation_degrees = camera.elevation_degrees.max(20.0);
        // A distance of 0 asks for the whole terrain.
        let mut framed = Camera { target_meters: Vec3::ZERO, distance_meters: 0.0, elevation_degrees, ..camera };
        if let Some(entity) = entity
            && let Some(projector) = self.projector(app)
            && let Some(framing) = framing_of(app, entity, &projector)
        {
            framed.target_meters = framing.target_meters;
            framed.distance_meters = framing.distance_meters;
        }
        look(app, &framed, state);
        self.is_walking = false;
    }

    /// Walking starts from the dry land that is nearest to the middle of the picture.
    pub fn toggle_walking(&mut self, app: &AppView, state: &mut UiState) {
        self.is_walking = !self.is_walking;
        if self.is_walking
            && let Some(projector) = self.projector(app)
        {
            let level = Camera { elevation_degrees: 0.0, ..navigation::camera_of(app, &projector) };
            let start = projector.hit(projector.rect.center()).unwrap_or(projector.eye.target);
            let dry_land = navigation::dry_land_near(start.xz(), app, &projector);
            look(app, &navigation::standing(&level, &projector, dry_land), state);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) -> Rect {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let response = named(response, egui::Role::Image, || "Viewport".to_owned());
        self.rect = Some(rect);
        let Some(scene_view) = &app.scene_view else { return rect };
        let Some(projector) = self.projector(app) else { return rect };
        paint_left_of(ui, scene_view.texture, rect, 1.0);
        if let Some(share) = &mut self.wipe {
            wipe(ui, rect, scene_view.before, share);
        }
        if state.prompt.is_none() {
            if ui.input(|input| input.key_pressed(Key::Escape)) {
                self.is_walking = false;
            }
            self.handle_input(ui, &response, app, &projector, state);
        }
        let painter = ui.painter_at(rect);
        individuals::mark_and_follow(&painter, app, &projector, state);
        if self.tool == Tool::Section
            && let Some(ends) = self.section
        {
            projector.drape_path(&painter, &ends.map(|end| end + projector.land.offset_meters), theme::LINE);
        }
        if matches!(self.tool, Tool::Select | Tool::Spline | Tool::Sightline) && !self.is_walking {
            handles::Handles { ui, painter, app, projector: &projector, state }.show();
            sun::show(ui, rect, app.scene, &app.camera(), state);
        }
        self.probed_share =
            readout::show(ui, scene_view, &projector, response.hover_pos().filter(|_| !response.dragged()));
        if let Some(legend) = &app.legend {
            paint_legend(ui.painter(), rect, legend);
        }
        rect
    }

    fn handle_input(
        &mut self,
        ui: &Ui,
        response: &Response,
        app: &AppView,
        projector: &Projector,
        state: &mut UiState,
    ) {
        let scene = app.scene;
        let modifiers = ui.input(|input| input.modifiers);
        let tool = match self.tool {
            _ if modifiers.alt || self.is_walking => Tool::Select,
            Tool::Select if modifiers.command => Tool::MoveLand,
            tool => tool,
        };
        let camera = navigation::camera_of(app, projector);
        let mode = match tool {
            _ if self.is_walking => navigation::Mode::Walking,
            Tool::Select | Tool::Spline => navigation::Mode::AnyButton,
            _ => navigation::Mode::ToolHasPrimaryButton,
        };
        if let Some(moved) = navigation::moved(camera.clone(), response, projector, mode) {
            look(app, &moved, state);
        }
        let brush = if let Tool::Brush(brush) = tool { Some(brush) } else { None };
        self.brush_state.handle_input(ui, response, app, projector, brush, state);

        let pointer = response.interact_pointer_pos();
        let is_dragged = response.dragged_by(PointerButton::Primary);
        let place = || pointer.and_then(|at| projector.place_under(at));
        match tool {
            Tool::Select if response.clicked() => {
                match pointer.and_then(|click| individuals::pick(app, projector, click)) {
                    Some(individual) => state.select_individual(individual),
                    None => state.selected = handles::pick(app, projector, place()).map(|entity| scene.name(entity)),
                }
            }
            Tool::Spline if response.clicked() => {
                if let Some(place) = place() {
                    handles::extend_spline(app, place, state);
                }
            }
            Tool::Sightline if response.clicked() || is_dragged => {
                if let Some(place) = place() {
                    handles::look_from(app, place, state);
                }
            }
            Tool::MoveLand if is_dragged => {
                let moved = navigation::land_dragged(&camera, response, projector);
                let step_meters = projector.meters_per_point(camera.distance_meters);
                let pan = |terrain: Terrain| (terrain.pan_meters - moved).map(|part| rounded(part, step_meters));
                let edits = scene
                    .each::<Terrain>()
                    .map(|(entity, terrain)| Edit::field(&scene.name(entity), "pan", &pan(terrain)));
                state.edit("moving the land", edits.filter(|_| moved != Vec2::ZERO));
            }
            Tool::PaintLive => {
                self.live_brush.handle_input(ui, response, projector, self.brush_state.radius_meters(projector), state)
            }
            Tool::Section if is_dragged => {
                let ground_under = |at: Option<egui::Pos2>| Some(projector.hit(at?)?.xz());
                let press_origin = ui.input(|input| input.pointer.press_origin());
                if let Some(from) = ground_under(press_origin)
                    && let Some(to) = ground_under(pointer)
                {
                    self.section = Some([from, to]);
                }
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

/// Where a camera must look, and from how far, to fit an entity in the picture.
struct Framing {
    target_meters: Vec3,
    distance_meters: f32,
}

/// Returns `None` if the entity has neither points nor a position.
fn framing_of(app: &AppView, entity: Entity, projector: &Projector) -> Option<Framing> {
    let scene = app.scene;
    let points = match scene.points(entity).filter(|points| !points.0.is_empty()) {
        Some(points) => points.places().0,
        None => vec![handles::place_of(scene, entity)?],
    };
    let low = points.iter().copied().reduce(Vec2::min)?;
    let high = points.iter().copied().reduce(Vec2::max)?;
    let entity_radius_meters: f32 = match handles::stamp_of(app, entity) {
        Some(stamp) => stamp.size_meters.length() / 2.0,
        None => scene.field::<f32>(entity, "radius").unwrap_or(low.distance(high) / 2.0),
    };
    let radius_meters = entity_radius_meters.max(projector.land.lattice.size_meters.max_element() / 20.0);
    Some(Framing {
        target_meters: projector.ground(low.midpoint(high)),
        distance_meters: 1.2 * radius_meters / projector.eye.half_extent.min_element(),
    })
}

fn paint_left_of(ui: &Ui, texture: TextureId, rect: Rect, share: f32) {
    let part = rect.with_max_x(egui::lerp(rect.x_range(), share));
    ui.painter().image(texture, part, Rect::from_min_max(pos2(0.0, 0.0), pos2(share, 1.0)), Color32::WHITE);
}

fn wipe(ui: &Ui, rect: Rect, before: Option<TextureId>, share: &mut f32) {
    let x = egui::lerp(rect.x_range(), *share);
    if let Some(texture) = before {
        paint_left_of(ui, texture, rect, *share);
    }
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
