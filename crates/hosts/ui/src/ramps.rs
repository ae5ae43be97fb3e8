//! The editors of `@gradient` and `@curve` parameters: click to add a stop, drag it, and right-click to remove it.

use egui::{Color32, Mesh, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};
use glam::Vec2;
use talweg_scene::{Curve, Gradient, MAX_STOPS, Srgb};

use crate::{named, rounded, theme};

const HINT: &str = "Click to add a stop. Drag one to move it, and right-click it to remove it.";
const KNOB_POINTS: f32 = 5.0;
const SLICES: u32 = 64;

/// Allocates an editor's area. The returned rectangle is inset, to leave room for knobs on its edges.
fn allocate_canvas(ui: &mut Ui, name: &str, size: egui::Vec2) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    (rect.shrink(KNOB_POINTS), named(response, egui::Role::Image, || format!("Stops of {name}")).on_hover_text(HINT))
}

fn knob(ui: &Ui, name: &str, index: usize, centre: Pos2) -> Response {
    let response = ui.interact(
        Rect::from_center_size(centre, vec2(13.0, 13.0)),
        ui.scope_id().with(index),
        Sense::click_and_drag(),
    );
    named(response, egui::Role::Button, || format!("Stop {} of {name}", index + 1))
}

/// Where the pointer is in `rect`, from 0 to 1 with y up.
fn share_of(rect: Rect, response: &Response) -> Option<Vec2> {
    let offset = (response.interact_pointer_pos()? - rect.left_bottom()) / rect.size();
    Some(Vec2::new(offset.x, -offset.y).clamp(Vec2::ZERO, Vec2::ONE))
}

/// Clamps a dragged stop between its neighbours, so that its index does not change during the drag.
fn between_neighbours(x: f32, index: usize, position: impl Fn(usize) -> Option<f32>) -> f32 {
    rounded(x, 0.1).clamp(position(index.wrapping_sub(1)).unwrap_or(0.0), position(index + 1).unwrap_or(1.0))
}

pub fn gradient(ui: &mut Ui, name: &str, before: Gradient, width: f32) -> Option<Gradient> {
    let Gradient(mut stops) = before.clone();
    let id = ui.scope_id().with("chosen");
    let mut chosen = ui.data(|data| data.get_temp::<usize>(id)).unwrap_or(0);
    let (rect, response) = allocate_canvas(ui, name, vec2(width - 46.0, 32.0));
    let mut bar = Mesh::default();
    for slice in 0..=SLICES {
        let share = slice as f32 / SLICES as f32;
        let x = egui::lerp(rect.x_range(), share);
        let colour = theme::colour_of(Srgb::from_linear(before.linear_at(share)));
        for y in [rect.top() - KNOB_POINTS, rect.bottom() - KNOB_POINTS] {
            bar.colored_vertex(pos2(x, y), colour);
        }
        for first in 2 * slice.saturating_sub(1)..2 * slice {
            bar.add_triangle(first, first + 1, first + 2);
        }
    }
    ui.painter().add(bar);

    for (index, &(position, colour)) in before.0.iter().enumerate() {
        let centre = pos2(egui::lerp(rect.x_range(), position), rect.bottom());
        let response = knob(ui, name, index, centre);
        ui.painter().circle(
            centre,
            KNOB_POINTS,
            theme::colour_of(colour),
            Stroke::new(1.5, if index == chosen { theme::HANDLE } else { Color32::GRAY }),
        );
        if response.clicked() || response.dragged() {
            chosen = index;
        }
        if response.dragged()
            && let Some(share) = share_of(rect, &response)
        {
            stops[index].0 = between_neighbours(share.x, index, |other| Some(before.0.get(other)?.0));
        } else if response.secondary_clicked() && stops.len() > 1 {
            stops.remove(index);
        }
    }
    if response.clicked()
        && stops.len() < MAX_STOPS
        && let Some(share) = share_of(rect, &response)
    {
        chosen = stops.partition_point(|stop| stop.0 < share.x);
        stops.insert(chosen, (rounded(share.x, 0.1), Srgb::from_linear(before.linear_at(share.x))));
    }
    chosen = chosen.min(stops.len() - 1);
    ui.color_edit_button_srgb(&mut stops[chosen].1.0);
    ui.data_mut(|data| data.insert_temp(id, chosen));
    (stops != before.0).then_some(Gradient(stops))
}

pub fn curve(ui: &mut Ui, name: &str, before: Curve, width: f32) -> Option<Curve> {
    let Curve(mut points) = before.clone();
    let (rect, response) = allocate_canvas(ui, name, vec2(width, 96.0));
    let low = points.iter().map(|point| point.y).fold(0.0_f32, f32::min);
    let high = points.iter().map(|point| point.y).fold(1.0_f32, f32::max);
    let on_screen = |point: Vec2| rect.left_bottom() + rect.size() * vec2(point.x, (low - point.y) / (high - low));
    let height_of = |share: Vec2| rounded(low + share.y * (high - low), 0.1 * (high - low));
    ui.painter().rect_filled(response.rect, 3, ui.visuals().extreme_bg_color);
    let line = (0..=SLICES).map(|slice| slice as f32 / SLICES as f32).map(|x| on_screen(Vec2::new(x, before.at(x))));
    ui.painter().add(Shape::line(line.collect(), Stroke::new(1.5, theme::LINE)));

    for (index, &point) in before.0.iter().enumerate() {
        let response = knob(ui, name, index, on_screen(point));
        ui.painter().circle_filled(
            on_screen(point),
            KNOB_POINTS - 1.0,
            if response.hovered() { theme::HANDLE } else { Color32::WHITE },
        );
        if response.dragged()
            && let Some(share) = share_of(rect, &response)
        {
            points[index] =
                Vec2::new(between_neighbours(share.x, index, |other| Some(before.0.get(other)?.x)), height_of(share));
        } else if response.secondary_clicked() && points.len() > 1 {
            points.remove(index);
        }
    }
    if response.clicked()
        && points.len() < MAX_STOPS
        && let Some(share) = share_of(rect, &response)
    {
        points.push(Vec2::new(rounded(share.x, 0.1), height_of(share)));
    }
    (points != before.0).then_some(Curve(points))
}
