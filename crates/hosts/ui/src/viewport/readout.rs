//! The numbers under the cursor, and the count of those that are not finite.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, vec2};
use glam::Vec3Swizzles;

use super::projector::Projector;
use crate::{SceneView, brief, named, theme};

/// Draws text on a card whose bottom right is at `corner`. Returns the card's rectangle.
fn card(ui: &Ui, corner: Pos2, text: String, colour: Color32) -> Rect {
    let galley = ui.painter().layout_no_wrap(text.clone(), FontId::monospace(11.5), colour);
    let rect =
        Align2::RIGHT_BOTTOM.anchor_size(corner, vec2(galley.size().x.max(170.0), galley.size().y) + vec2(16.0, 12.0));
    ui.painter().rect_filled(rect, 5, theme::SCRIM);
    ui.painter().galley(rect.min + vec2(8.0, 6.0), galley, colour);
    named(ui.interact(rect, ui.scope_id().with(colour), Sense::hover()), egui::Role::Label, || text.clone());
    rect
}

/// Shows the readouts. If the cursor is on the land, returns its position, from 0 to 1 across and down the picture.
pub fn show(ui: &Ui, scene_view: &SceneView, projector: &Projector, pointer: Option<Pos2>) -> Option<glam::Vec2> {
    let land = scene_view.land;
    let mut corner = projector.rect.right_bottom() - vec2(10.0, 10.0);
    let non_finite_heights = land.field(&talweg_fields::NON_FINITE).map_or(0, |non_finite| non_finite.sum() as usize);
    let non_finite_probes = land.probe.as_ref().map_or(0, |probe| probe.not_finite_count);
    let non_finite_pixels = if non_finite_heights > 0 { 0 } else { scene_view.not_finite_pixels };
    let counts = [(non_finite_heights, "heights"), (non_finite_pixels, "pixels"), (non_finite_probes, "probed values")];
    let non_finite: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what} are not finite"))
        .collect();
    if !non_finite.is_empty() {
        corner.y = card(ui, corner, non_finite.join("\n"), theme::NON_FINITE).top() - 6.0;
    }

    let at = pointer?;
    let hit = projector.hit(at)?;
    let uv = land.uv_of(hit.xz());
    let place = hit.xz() + land.offset_meters;
    let finest = land.finest_at(hit.xz());
    let (column, row) = finest.window.dims.nearest(finest.uv_of(hit.xz()));
    let mut rows = vec![
        ("x, z", format!("{}, {} m", brief(place.x, 4), brief(place.y, 4))),
        ("height", format!("{} m", brief(hit.y, 4))),
        ("slope", format!("{:.1}°", finest.gradient_and_curvature(column, row).0.length().atan().to_degrees())),
    ];
    let flow = scene_view.flow.map(|flow| {
        let (column, row) = flow.dims().nearest(uv);
        flow.read_back().at(column, row)
    });
    let flow = finest.field(&talweg_fields::FLOW).map(|flow| flow.at(column, row)).or(flow);
    rows.push(("flow", flow.map_or("…".to_owned(), |area| format!("{} m²", brief(area, 3)))));
    if let Some(probe) = &land.probe {
        rows.push(("probe", probe.at(uv).map_or("not called".to_owned(), |value| brief(value, 6))));
    }
    let share = (at - projector.rect.min) / projector.rect.size();
    let share = glam::Vec2::new(share.x, share.y);
    let colour = (scene_view.colour_at)(share);
    rows.push(("colour", colour.map_or("…".to_owned(), |colour| colour.to_string())));
    let lines: Vec<_> = rows.iter().map(|(name, value)| format!("{name:<7}{value}")).collect();
    let rect = card(ui, corner, lines.join("\n"), Color32::from_gray(0xe6));
    let swatch = Rect::from_min_size(rect.right_bottom() - vec2(44.0, 18.0), vec2(36.0, 11.0));
    if let Some(colour) = colour {
        ui.painter().rect_filled(swatch, 2, theme::colour_of(colour));
    }
    Some(share)
}
