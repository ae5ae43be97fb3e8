//! A flat map, north up, of the field that is shown.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, TextureHandle, Ui, pos2, vec2};
use glam::{Vec2, Vec3Swizzles};
use talweg_core::Image;
use talweg_fields::{Grid, Land, Probe, SharedGrid};
use talweg_scene::components::Camera;
use talweg_scene::{Legend, Srgb};

use crate::{AppView, UiState, brief, named, paint_legend, theme, viewport};

const MAX_TEXELS_PER_SIDE: f32 = 768.0;
const LEGEND_POINTS: f32 = 80.0;
const MAX_ZOOM: f32 = 64.0;

#[derive(Default)]
pub struct Map {
    /// The part of the terrain that is in view, from 0 to 1. `None` is all of it.
    part: Option<Rect>,
    drawn: Option<Drawn>,
}

/// What the map's texture covers, its size, and how it is coloured.
#[derive(Clone, PartialEq)]
struct MapView {
    part: Rect,
    texels: [usize; 2],
    legend: Legend,
}

/// The map's texture with the inputs that it was drawn from, so that it is redrawn only when they change.
struct Drawn {
    heights: SharedGrid,
    probe: Option<Arc<Probe>>,
    view: MapView,
    texture: TextureHandle,
}

pub fn height_legend((lowest, highest): (f32, f32)) -> Legend {
    let colours = Legend::HYPSOMETRIC.map(Srgb::from_code);
    let range = (lowest, if highest > lowest { highest } else { lowest + 1.0 });
    Legend { title: "Height, m".to_owned(), colours, range, is_logarithmic: false, contour_meters: None }
}

/// A value's colour, lit from the north-west as maps are.
pub fn shaded(legend: &Legend, value: f32, gradient: Vec2) -> [u8; 4] {
    let value = if legend.is_logarithmic { value.max(1e-20).log10() } else { value };
    let at = 4.0 * ((value - legend.range.0) / (legend.range.1 - legend.range.0)).clamp(0.0, 1.0);
    let stop = (at as usize).min(3);
    let light = 0.95 + 0.3 * gradient.element_sum() / gradient.extend(1.0).length();
    let Srgb(from) = legend.colours[stop];
    let Srgb(to) = legend.colours[stop + 1];
    let [red, green, blue] =
        [0, 1, 2].map(|part| (light * egui::lerp(f32::from(from[part])..=f32::from(to[part]), at - stop as f32)) as u8);
    if value.is_finite() { [red, green, blue, u8::MAX] } else { [0x55, 0x55, 0x55, u8::MAX] }
}

impl Map {
    pub fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) {
        let status = ui.horizontal(|ui| {
            crate::view_picker::view_picker(ui, app, "Field", state);
            ui.cursor().left_center()
        });
        let (whole, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let response = named(response, egui::Role::Image, || "Flat map".to_owned());
        let Some(scene_view) = &app.scene_view else { return };
        let land = scene_view.land;
        let size_meters = scene_view.land.lattice.size_meters;
        let is_of_height = ["height", "contours"].contains(&app.view);
        let field = if is_of_height { None } else { land.probe.as_ref().zip(app.legend.as_ref()) };
        let legend = match field {
            Some((_, legend)) => legend.clone(),
            None => height_legend(land.heights.read_back().range()),
        };

        let room = whole.with_max_y((whole.bottom() - LEGEND_POINTS).max(whole.top() + 8.0));
        let points_per_meter = (room.width() / size_meters.x).min(room.height() / size_meters.y);
        let rect =
            Align2::CENTER_TOP.align_size_within_rect(vec2(size_meters.x, size_meters.y) * points_per_meter, room);
        let part = self.navigate(ui, &response, rect);
        let texels = rect.size() * ui.pixels_per_point().min(MAX_TEXELS_PER_SIDE / rect.size().max_elem());
        let texels = [texels.x, texels.y].map(|side| (side as usize).max(2));
        let view = MapView { part, texels, legend: legend.clone() };
        let texture = self.texture(ui, land, field.map(|(probe, _)| probe), view);
        let painter = ui.painter_at(rect);
        painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);

        let to_screen = egui::emath::RectTransform::from_to(part, rect);
        let eye_uv = land.uv_of(scene_view.eye.position.xz());
        let eye = to_screen * pos2(eye_uv.x, eye_uv.y);
        let ahead = 16.0 * scene_view.eye.forward.xz().normalize_or_zero();
        painter.arrow(eye, vec2(ahead.x, ahead.y), Stroke::new(2.0, theme::HANDLE));
        painter.circle(eye, 4.0, theme::HANDLE, Stroke::new(1.0, Color32::BLACK));
        scale_bar(&painter, rect, part.width() / points_per_meter);
        paint_legend(&ui.painter_at(whole), rect.translate(vec2(-10.0, LEGEND_POINTS)), &legend);

        let Some(pointer) = response.hover_pos() else { return };
        if !rect.contains(pointer) {
            return;
        }
        let at = to_screen.inverse() * pointer;
        let uv = Vec2::new(at.x, at.y);
        let xz = (Vec2::new(at.x, at.y) - 0.5) * size_meters;
        let value = match field {
            Some((probe, _)) => probe.at(uv),
            None => Some(land.heights.sample(uv)),
        };
        let place = xz + land.offset_meters;
        let text = format!(
            "{}  at {}, {}",
            value.map_or("none".to_owned(), |value| brief(value, 4)),
            brief(place.x, 4),
            brief(place.y, 4)
        );
        ui.painter().text(status.inner, Align2::LEFT_CENTER, text, FontId::monospace(12.0), ui.visuals().text_color());
        if response.double_clicked() {
            let distance_meters = scene_view.eye.distance_meters();
            viewport::look(app, &Camera { target_meters: land.ground_at(xz), distance_meters, ..app.camera() }, state);
        }
    }

    /// Zooms about the pointer with the wheel, and pans with a drag. Returns the part of the terrain in view.
    fn navigate(&mut self, ui: &Ui, response: &Response, rect: Rect) -> Rect {
        let mut part = self.part.unwrap_or(Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)));
        if let Some(pointer) = response.hover_pos() {
            let side = (part.width() * ui.input(|input| (-input.smooth_scroll_delta.y / 350.0).exp()))
                .clamp(1.0 / MAX_ZOOM, 1.0);
            let corner = part.min + (pointer - rect.min) / rect.size() * (part.width() - side)
                - response.drag_delta() / rect.size() * side;
            part = Rect::from_min_size(corner.clamp(Pos2::ZERO, pos2(1.0 - side, 1.0 - side)), vec2(side, side));
        }
        *self.part.insert(part)
    }

    fn texture(&mut self, ui: &Ui, land: &Land, probe: Option<&Arc<Probe>>, view: MapView) -> &TextureHandle {
        self.drawn.take_if(|drawn| {
            !drawn.heights.is_same(&land.heights)
                || drawn.probe.as_ref().map(Arc::as_ptr) != probe.map(Arc::as_ptr)
                || drawn.view != view
        });
        let draw = || {
            let MapView { part, texels: [width, height], legend } = &view;
            let step = Vec2::new(part.width() / *width as f32, part.height() / *height as f32);
            let uvs: Vec<_> = (0..width * height)
                .map(|at| {
                    Vec2::new(part.left(), part.top())
                        + step * (Vec2::new((at % width) as f32, (at / width) as f32) + 0.5)
                })
                .collect();
            // Heights are sampled from the copy in main memory, since the GPU may be busy for a long time.
            let in_memory: &Grid = land.heights.read_back();
            let heights = Grid::new(
                talweg_fields::Dims::new(*width, *height),
                uvs.iter().map(|&uv| in_memory.sample(uv)).collect(),
            );
            let pixel = |x, y| {
                let value = probe.map_or(heights.at(x, y), |probe| probe.at(uvs[y * width + x]).unwrap_or(f32::NAN));
                let gradient = heights.gradient_and_curvature(x, y, step * land.lattice.size_meters).0;
                shaded(legend, value, if probe.is_some() { 0.4 * gradient } else { gradient })
            };
            let texture = theme::texture_of(ui.ctx(), &Image::from_fn(*width, *height, pixel));
            Drawn { heights: land.heights.clone(), probe: probe.cloned(), view: view.clone(), texture }
        };
        &self.drawn.get_or_insert_with(draw).texture
    }
}

fn scale_bar(painter: &Painter, map: Rect, meters_per_point: f32) {
    let longest_meters = 0.3 * map.width() * meters_per_point;
    let decade = 10_f32.powf(longest_meters.log10().floor());
    let meters =
        [5.0, 2.0].map(|step| step * decade).into_iter().find(|&meters| meters <= longest_meters).unwrap_or(decade);
    let bar = Rect::from_two_pos(
        map.right_bottom() - vec2(14.0, 12.0),
        map.right_bottom() - vec2(14.0 + meters / meters_per_point, 15.0),
    );
    painter.rect_filled(bar.expand(6.0).with_min_y(bar.top() - 20.0), 4, theme::SCRIM);
    painter.rect_filled(bar, 0, Color32::WHITE);
    let text =
        if meters < 1000.0 { format!("{} m", brief(meters, 1)) } else { format!("{} km", brief(meters / 1000.0, 1)) };
    painter.text(
        bar.center_top() - vec2(0.0, 2.0),
        Align2::CENTER_BOTTOM,
        text,
        FontId::proportional(12.0),
        Color32::WHITE,
    );
}
