//! What large rivers make by wandering and by dropping their load: flood plains, terraces and deltas.

use glam::Vec2;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, Lattice, Window, ease};

use super::river::MAIN_RIVER_SHARE;
use super::{PLAIN_SLOPE, Rivers};
use crate::drainage::OUTLET;
use crate::noise::{Octaves, noise};
use crate::smooth::blurred;

/// The rise from one terrace to the next beside a river that drains the whole map, as a share of the map's width.
const TERRACE_HEIGHT: f32 = 0.006;
/// The number of level treads: the flood plain, and the one terrace above it.
const TREADS: f32 = 2.0;
/// The share of a step's height that is planed down to its tread.
const TREAD_SHARE: f32 = 0.65;
const LEAST_TERRACE_CELLS: f32 = 4.0;
/// The radius of the delta of a river that drains the whole map, as a share of the map's width.
const DELTA_RADIUS: f32 = 0.13;
/// The slope of a delta's front, under the sea.
const FORESET_SLOPE: f32 = 0.12;
/// The noise in a delta's shore.
pub const LOBES: Octaves = Octaves { widths_cells: [2.9, 7.7], amplitudes: [0.14, 0.3] };

/// Planes the land beside main rivers down to a flood plain and a terrace, by its height above the river that it drains to.
/// `scale_meters` is the map's width, or less for lower terraces.
pub fn plane(heights: &mut Grid, rivers: &Rivers, scale_meters: f32, mobility: &Grid) {
    let drainage = &rivers.drainage;
    let samples = heights.dims().samples() as f32;
    let mut levels = heights.clone();
    let mut steps = Grid::zeros(heights.dims());
    for sample in drainage.order.iter().rev().map(|&sample| sample as usize) {
        let share = drainage.discharge.values()[sample] / samples;
        let receiver = drainage.receiver(sample);
        if share >= MAIN_RIVER_SHARE {
            steps.values_mut()[sample] = TERRACE_HEIGHT * scale_meters * (share - MAIN_RIVER_SHARE).exact_powf(0.3);
        } else {
            levels.values_mut()[sample] = levels.values()[receiver];
            steps.values_mut()[sample] = steps.values()[receiver];
        }
    }
    // Neighbours may drain to far parts of a river, which would leave seams.
    let levels = blurred(levels, 6);
    let steps = blurred(steps, 6);
    let smooth = blurred(heights.clone(), 6);
    *heights = Grid::from_fn(heights.dims(), |x, y| {
        let height = heights.at(x, y);
        let step = steps.at(x, y).max(1e-20);
        let treads = ((height - levels.at(x, y)) / step).clamp(0.0, TREADS);
        // A terrace that is too narrow for the grid would look like a contour line.
        let tread_cells = step / smooth.gradient_and_curvature(x, y, Vec2::ONE).0.length().max(1e-20);
        let above = treads.fract();
        let share = if treads > 1.0 { ease(tread_cells / LEAST_TERRACE_CELLS - 1.0) } else { 1.0 };
        let planed = 0.12 * above + 0.88 * ease((above - TREAD_SHARE) / (1.0 - TREAD_SHARE));
        height + (planed - above) * step * share * mobility.at(x, y)
    });
}

/// Builds a delta out from each main river's mouth. The delta's area is in proportion to that of the river's basin.
pub fn build_deltas(heights: &mut Grid, rivers: &Rivers, lattice: Lattice, share: f32, seed: u32) {
    let Some(sea_level) = rivers.sea_level_meters.filter(|_| share > 0.0) else { return };
    let drainage = &rivers.drainage;
    let domain = Domain::whole(lattice, Vec2::ZERO);
    let shore = heights.clone();
    let lobes = noise(domain.region(), LOBES.widths_cells, LOBES.amplitudes, seed ^ 5);
    let top_slope = PLAIN_SLOPE * 1.5 * share.min(1.0);
    for mouth in
        (0..lattice.dims.samples()).filter(|&at| drainage.headings[at] == OUTLET && shore.values()[at] <= sea_level)
    {
        let basin = drainage.discharge.values()[mouth] / lattice.dims.samples() as f32 - MAIN_RIVER_SHARE;
        if basin <= 0.0 {
            continue;
        }
        let radius = DELTA_RADIUS * lattice.size_meters.max_element() * (share * basin).sqrt();
        let apexes = lattice.laps_meters().map(|lap| lattice.position_meters(mouth) + lap);
        let around = |apex| {
            let samples = domain.window_around(&[apex], 3.0 * radius).into_iter().flat_map(Window::samples);
            samples.map(move |sample| (apex, sample))
        };
        for (apex, (x, y)) in apexes.flat_map(around) {
            let sample = y * lattice.dims.columns + x;
            let distance = lattice.position_meters(sample).distance(apex);
            // Only the shore is lobed. Further out, the same noise would be mounds on the sea floor.
            let inside = radius * (1.0 + lobes.at(x, y) * ease(2.0 - distance / radius)) - distance;
            let top = sea_level + inside * if inside > 0.0 { top_slope } else { FORESET_SLOPE };
            let height = &mut heights.values_mut()[sample];
            *height += (top - *height).max(0.0) * ease(3.0 - distance / radius);
        }
    }
}
