//! `spline`: laying a road, or cutting a river bed.

use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT, Land, ROAD, Window, ease};
use talweg_graph::{Access, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_scene::components::{Course, Spline};
use talweg_scene::{Entity, nearest_on_segment};

operator!(Spline => plan);

fn plan(planner: &mut Planner, entity: Entity, spline: Spline) -> Result<(), Diagnostic> {
    let outline = spline.outline();
    let replaced = (spline.course == Course::Road).then(|| outline.clone());
    planner.add_placed(entity, Placing { outline, replaced, ..Placing::default() }, LaySpline(spline));
    Ok(())
}

#[derive(Hash)]
struct LaySpline(Spline);

impl Operator for LaySpline {
    fn access(&self) -> Access {
        Access { updates: vec![ROAD], ..Access::changing(HEIGHT, Reach::Point) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let whole = Land::new(&fields.overview_domain(), fields.overview(&HEIGHT)?);
        let heights = lay_on(&self.0, domain, Grid::clone(&*fields.read(&HEIGHT)?), &whole);
        fields.write(HEIGHT, heights);
        if self.0.course == Course::Road && fields.wants(&ROAD) {
            let mut roads = Grid::clone(&*fields.read(&ROAD)?);
            mark_road(&self.0, domain, &mut roads);
            fields.write(ROAD, roads);
        }
        Ok(())
    }
}

/// Marks the road in `roads`. The mark fades out over a cell, so that a road narrower than a cell still shows.
fn mark_road(spline: &Spline, domain: &Domain, roads: &mut Grid) {
    let corner = domain.corner_meters();
    let cell = domain.cell_meters();
    let half_width = spline.width_meters / 2.0;
    for ends in spline.curve().windows(2) {
        for (column, row) in
            domain.window_around(ends, half_width + cell.max_element()).into_iter().flat_map(Window::samples)
        {
            let (distance, _) = nearest_on(ends, corner, Vec2::new(column as f32, row as f32) * cell);
            let road = &mut roads.values_mut()[domain.window.index_of(column, row)];
            *road = road.max((1.0 - (distance - half_width) / cell.max_element()).min(1.0));
        }
    }
}

/// The distance to a piece of the line from a place that is measured from `corner`, and how far along the piece that is.
fn nearest_on(ends: &[Vec2], corner: Vec2, place: Vec2) -> (f32, f32) {
    nearest_on_segment(place - (ends[0] - corner), ends[1] - ends[0])
}

/// Cuts the road or river bed into `heights`. The levels along the line come from `land`, which spans the whole map.
fn lay_on(spline: &Spline, domain: &Domain, mut heights: Grid, land: &Land) -> Grid {
    let line = spline.curve();
    let half_width = spline.width_meters / 2.0;
    let reach_meters = half_width + spline.shoulder_meters;
    let Some(whole) = domain.window_around(&line, reach_meters) else { return heights };
    let levels = profile(spline, &line, land);

    // For each sample, the distance to the line and the level there.
    let mut nearest = vec![(f32::MAX, 0.0); whole.dims.samples()];
    let corner = domain.corner_meters();
    let cell = domain.cell_meters();
    for (ends, levels) in line.windows(2).zip(levels.windows(2)) {
        for (column, row) in domain.window_around(ends, reach_meters).into_iter().flat_map(Window::samples) {
            let (distance, share) = nearest_on(ends, corner, Vec2::new(column as f32, row as f32) * cell);
            let known = &mut nearest[whole.index_of(column, row)];
            if distance < known.0 {
                *known = (distance, levels[0] + share * (levels[1] - levels[0]));
            }
        }
    }
    for ((column, row), (distance, level)) in whole.samples().zip(nearest).filter(|(_, near)| near.0 <= reach_meters) {
        let height = &mut heights.values_mut()[domain.window.index_of(column, row)];
        let goal = match spline.course {
            Course::Road => level - spline.depth_meters,
            Course::River => {
                height.min(level - spline.depth_meters * (1.0 - (distance / half_width).exact_powi(2)).max(0.0))
            }
        };
        *height = goal + (*height - goal) * ease((distance - half_width) / spline.shoulder_meters.max(1e-9));
    }
    heights
}

/// The level at each point of `line`.
fn profile(spline: &Spline, line: &[Vec2], land: &Land) -> Vec<f32> {
    let mut levels: Vec<_> = line.iter().map(|&point| land.ground_at(point - land.offset_meters).y).collect();
    let ends = [levels[0], levels[levels.len() - 1]];
    let steps: Vec<_> = line.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    let length_meters = steps.iter().sum::<f32>().max(1e-9);
    let along = [0.0].into_iter().chain(steps.iter().copied()).scan(0.0, |so_far, step| {
        *so_far += step;
        Some(*so_far / length_meters)
    });
    let shares: Vec<f32> = along.collect();

    // Each level is drawn toward the one behind it, and then the one ahead. The ends are then put back on the land.
    let kept = |step: usize| (-2.0 * steps[step] / spline.smoothing_meters.max(1e-9)).exact_exp();
    for step in 0..steps.len() {
        levels[step + 1] += kept(step) * (levels[step] - levels[step + 1]);
    }
    for step in (0..steps.len()).rev() {
        levels[step] += kept(step) * (levels[step + 1] - levels[step]);
    }
    let misses = [ends[0] - levels[0], ends[1] - levels[steps.len()]];
    for (level, share) in levels.iter_mut().zip(shares) {
        *level += misses[0] + share * (misses[1] - misses[0]);
    }

    if spline.course == Course::River {
        let mut lowest = f32::MAX;
        let mut fall = |level: &mut f32| {
            lowest = lowest.min(*level);
            *level = lowest;
        };
        if ends[0] >= ends[1] {
            for level in &mut levels {
                fall(level);
            }
        } else {
            for level in levels.iter_mut().rev() {
                fall(level);
            }
        }
    }
    levels
}
