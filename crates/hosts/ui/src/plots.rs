//! The height histogram, the cross-section, the water budget, and a run's counts and sums.

use egui::{Color32, Ui};
use egui_plot::{Bar, BarChart, Corner, Legend, Line, Plot};
use glam::Vec2;
use talweg_fields::{Land, WaterBudget};
use talweg_scene::components::Sea;

use crate::{AppView, brief, rounded, theme};

const BINS: usize = 64;
/// A histogram of a larger grid counts only some of its samples.
const MAX_COUNTED: usize = 70_000;
const SECTION_POINTS: usize = 512;
const EARTH: Color32 = Color32::from_rgb(0xc9, 0xa8, 0x76);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Plots {
    #[default]
    Heights,
    Section,
    Water,
    Totals,
    Counts,
}

impl Plots {
    /// Shows the chosen plot. `section` holds the cross-section's ends, in metres from the terrain's middle.
    pub fn show(&mut self, ui: &mut Ui, app: &AppView, section: Option<[Vec2; 2]>) {
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            for (plot, label) in [
                (Self::Heights, "Histogram"),
                (Self::Section, "Cross-section"),
                (Self::Water, "Water budget"),
                (Self::Totals, "Totals"),
                (Self::Counts, "Counts"),
            ] {
                ui.selectable_value(self, plot, label);
            }
        });
        let land = app.scene_view.as_ref().map(|scene_view| scene_view.land);
        match (*self, land) {
            (Self::Heights, Some(land)) => histogram(ui, land),
            (Self::Section, Some(land)) => cross_section(ui, app, land, section),
            (Self::Water, _) if app.clock.has_water => budget(ui, app.budgets),
            (Self::Water, _) => _ = ui.weak("Add a spring or a rain cloud, and play."),
            (Self::Totals | Self::Counts, _) => totals(ui, app, *self == Self::Counts),
            (_, None) => {}
        }
        ui.take_available_space();
    }
}

fn plot<'a>(ui: &mut Ui, caption: String) -> Plot<'a> {
    ui.add(egui::Label::new(egui::RichText::new(caption).weak()).truncate());
    Plot::new("plot")
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .y_axis_min_width(34.0)
}

fn histogram(ui: &mut Ui, land: &Land) {
    let values = land.heights.read_back().values();
    // An even stride could fall on the same few columns of every row.
    let counted = values.iter().step_by((values.len() / MAX_COUNTED) | 1).copied();
    let mut low = f32::MAX;
    let mut high = f32::MIN;
    for height in counted.clone() {
        low = low.min(height);
        high = high.max(height);
    }
    let bin_meters = ((high - low) / BINS as f32).max(1e-6);
    let mut counts = [0.0; BINS];
    for height in counted {
        let bin = ((height - low) / bin_meters) as usize;
        counts[bin.min(BINS - 1)] += 1.0;
    }
    let total: f64 = counts.iter().sum();
    let bar = |(bin, count): (usize, f64)| {
        Bar::new((low + (bin as f32 + 0.5) * bin_meters).into(), 100.0 * count / total).width(bin_meters.into())
    };
    let chart = BarChart::new("", counts.into_iter().enumerate().map(bar).collect()).color(theme::LINE);
    let low = rounded(low, bin_meters);
    let high = rounded(high, bin_meters);
    plot(ui, format!("Per cent of the land at each height, from {low} to {high} m"))
        .show(ui, |plot| plot.bar_chart(chart));
}

fn cross_section(ui: &mut Ui, app: &AppView, land: &Land, section: Option<[Vec2; 2]>) {
    let [from, to] = section.unwrap_or([-0.5, 0.5].map(|share| Vec2::X * share * land.lattice.size_meters));
    let length_meters = from.distance(to);
    let point = |share: f32| [share * length_meters, land.ground_at(from.lerp(to, share)).y].map(f64::from);
    let points: Vec<_> = (0..=SECTION_POINTS).map(|index| point(index as f32 / SECTION_POINTS as f32)).collect();
    let lowest = points.iter().map(|point| point[1] as f32).fold(f32::MAX, f32::min);
    let caption = match section {
        Some(_) => format!("Metres high, along a line of {} m", brief(length_meters, 4)),
        None => "Metres high, from west to east through the middle. The Section tool draws another line.".to_owned(),
    };
    plot(ui, caption).show(ui, |plot| {
        if let Some(level) = app.scene.single::<Sea>().map(|sea| sea.level_meters).filter(|&level| level > lowest) {
            plot.line(
                Line::new("sea", vec![[0.0, level.into()], [length_meters.into(), f64::from(level)]])
                    .color(theme::LINE),
            );
        }
        plot.line(Line::new("land", points).color(EARTH).width(1.5).fill(lowest));
    });
}

fn budget(ui: &mut Ui, budgets: &[(f64, WaterBudget)]) {
    let names =
        [("added", Color32::from_gray(0xdd)), ("drained", EARTH), ("evaporated", theme::ERROR), ("held", theme::LINE)];
    let parts = |budget: &WaterBudget| [budget.added, budget.drained, budget.evaporated, budget.held];
    let now = budgets.last().map(|(_, budget)| parts(budget)).unwrap_or_default();
    let figures: Vec<_> =
        names.iter().zip(now).map(|((name, _), volume)| format!("{} {name}", brief(volume as f32, 4))).collect();
    if let Some(shortfall) = budgets.last().and_then(|(_, budget)| budget.shortfall()) {
        ui.add(egui::Label::new(egui::RichText::new(shortfall).color(ui.visuals().warn_fg_color)).truncate());
    }
    let legend = Legend::default().position(Corner::LeftTop);
    plot(ui, format!("Cubic metres, by the second: {}", figures.join(", "))).legend(legend).include_y(0.0).show(
        ui,
        |plot| {
            for (part, (name, colour)) in names.into_iter().enumerate() {
                let points: Vec<_> = budgets.iter().map(|(secs, budget)| [*secs, parts(budget)[part]]).collect();
                plot.line(Line::new(name, points).color(colour).width(1.5));
            }
        },
    );
}

/// Plots the total of the shown field. If it has none, plots the series of `simulate`, and the legend can hide each.
fn totals(ui: &mut Ui, app: &AppView, are_counts: bool) {
    let is_plotted = |name: &String| match are_counts {
        true => name.ends_with(".count"),
        false if app.totals.contains_key(app.view) => name == app.view,
        false => !name.ends_with(".count"),
    };
    let lines: Vec<_> = app.totals.iter().filter(|(name, _)| is_plotted(name)).collect();
    if lines.is_empty() {
        ui.weak(if are_counts {
            "Make agents live, or add systems, and play."
        } else {
            "Make a solver or agents live, and play."
        });
        return;
    }
    let of_sums = "The sum of each field and member, by the second. Show a field to see it alone.";
    let caption = if are_counts { "How many there are, by the second." } else { of_sums }.to_owned();
    plot(ui, caption).legend(Legend::default().position(Corner::LeftTop)).y_axis_min_width(70.0).include_y(0.0).show(
        ui,
        |plot| {
            for (name, points) in lines {
                plot.line(Line::new(name, points.clone()).width(1.5));
            }
        },
    );
}
