//! The colour scale of a view that shows numbers.

use egui::{Align2, Color32, FontId, Mesh, Painter, Rect, pos2, vec2};
use talweg_scene::Legend;

use crate::theme;

/// Paints into the bottom left corner of `picture`.
pub fn paint_legend(painter: &Painter, picture: Rect, legend: &Legend) {
    let card = Rect::from_min_size(picture.left_bottom() + vec2(10.0, -72.0), vec2(280.0, 62.0));
    let bar = Rect::from_min_size(card.min + vec2(24.0, 26.0), vec2(card.width() - 48.0, 11.0));
    let ink = Color32::from_gray(0xe6);
    painter.rect_filled(card, 5, theme::SCRIM);
    let title = match legend.contour_meters {
        Some(interval) => format!("{}; a line every {interval} m", legend.title),
        None => legend.title.clone(),
    };
    painter.text(pos2(bar.left(), card.top() + 7.0), Align2::LEFT_TOP, title, FontId::proportional(12.5), ink);

    let mut gradient = Mesh::default();
    let (low, high) = legend.range;
    for (stop, colour) in (0..).zip(legend.colours) {
        let share = stop as f32 / (legend.colours.len() - 1) as f32;
        let x = bar.left() + share * bar.width();
        for y in [bar.top(), bar.bottom()] {
            gradient.colored_vertex(pos2(x, y), theme::colour_of(colour));
        }
        if stop > 0 {
            gradient.add_triangle(2 * stop - 2, 2 * stop - 1, 2 * stop);
            gradient.add_triangle(2 * stop - 1, 2 * stop, 2 * stop + 1);
        }
        let label = tick_label(low + share * (high - low), legend);
        painter.text(pos2(x, bar.bottom() + 4.0), Align2::CENTER_TOP, label, FontId::proportional(11.5), ink);
    }
    painter.add(gradient);
}

fn tick_label(value: f32, legend: &Legend) -> String {
    if legend.is_logarithmic {
        return if value.abs() < 4.5 { 10_f64.powi(value as i32).to_string() } else { format!("1e{value:.0}") };
    }
    let decimals = (2.0 - (legend.range.1 - legend.range.0).log10()).ceil().clamp(0.0, 6.0) as usize;
    egui::emath::format_with_decimals_in_range(value.into(), 0..=decimals)
}
