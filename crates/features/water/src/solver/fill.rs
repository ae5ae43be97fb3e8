//! Water as it would stand and run after a long time, guessed from where the land drains.

use glam::{IVec2, Vec2};
use talweg_erosion::drainage::Drainage;
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid};
use talweg_runtime::Source;

use super::Bed;
use super::sources::{Disc, METERS_PER_SEC_IN_MM_PER_HOUR};

/// Rivers are about this many metres wide for each square root of a cubic metre a second.
const WIDTH_BY_ROOT_OF_FLOW: f32 = 3.5;
const WIDEST_SAMPLES: f32 = 32.0;
/// A river's usual speed, over that of a wave in the same water.
const FROUDE: f32 = 0.8;
const GRAVITY: f32 = 9.81;

/// Each sample's depth in metres, and its velocity.
pub fn filled(bed: &Bed, sources: &[Source], rain_mm_per_hour: f32) -> (Grid, Vec<Vec2>) {
    let lattice = bed.lattice;
    let heights = &*bed.heights;
    let Dims { columns, rows, .. } = lattice.dims;
    let cell = lattice.cell_meters();
    let mut inflow = heights.map(|_| rain_mm_per_hour * METERS_PER_SEC_IN_MM_PER_HOUR);
    for (index, rate) in
        sources.iter().filter_map(|source| Disc::of(source, lattice)).flat_map(|disc| disc.samples(lattice))
    {
        inflow.values_mut()[index] += rate.max(0.0);
    }
    let mut drainage = Drainage::new(lattice);
    drainage.route(heights, bed.sea_level_meters, Some(&inflow), 0);

    let lakes = brimming_lakes(&drainage, heights, cell);
    let mut depths = lakes.clone();
    let mut velocities = vec![Vec2::ZERO; heights.values().len()];
    for (index, &discharge) in drainage.discharge.values().iter().enumerate() {
        if discharge <= 0.0 || lakes.values()[index] > 0.0 {
            continue;
        }
        let (width, depth) = river_meters(discharge, cell);
        let heading =
            (lattice.position_meters(drainage.receiver(index)) - lattice.position_meters(index)).normalize_or_zero();
        let centre = IVec2::new((index % columns) as i32, (index / columns) as i32);
        let reach = (width / 2.0 / cell).min(Vec2::splat(WIDEST_SAMPLES)).as_ivec2();
        let first = (centre - reach).max(IVec2::ZERO);
        let last = (centre + reach).min(IVec2::new(columns as i32, rows as i32) - 1);
        for sample in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let near = sample.y as usize * columns + sample.x as usize;
            let across = ((sample - centre).as_vec2() * cell).length() / (width / 2.0);
            let depth_here =
                (heights.values()[index] + depth - heights.values()[near]).min(depth * (1.0 - across.exact_powi(4)));
            if depth_here > depths.values()[near] && lakes.values()[near] == 0.0 {
                depths.values_mut()[near] = depth_here;
                velocities[near] = heading * FROUDE * (GRAVITY * depth_here).sqrt();
            }
        }
    }
    depths.merge(
        heights,
        |depth, height| if bed.sea_level_meters.is_some_and(|level| height <= level) { 0.0 } else { depth },
    );
    (depths, velocities)
}

/// The width and depth of a river. `discharge` is in metres a second over one sample.
fn river_meters(discharge: f32, cell_meters: Vec2) -> (f32, f32) {
    let cubic_meters_per_sec = discharge * cell_meters.element_product();
    let width = (WIDTH_BY_ROOT_OF_FLOW * cubic_meters_per_sec.sqrt()).max(cell_meters.min_element());
    (width, (cubic_meters_per_sec / (width * FROUDE * GRAVITY.sqrt())).exact_powf(2.0 / 3.0))
}

/// The depths of lakes, each of which stands over its sill by the depth of the river that leaves it. That river would
/// otherwise run dry until the lake had risen.
fn brimming_lakes(drainage: &Drainage, heights: &Grid, cell_meters: Vec2) -> Grid {
    let mut lakes = drainage.lake_depths(heights);
    let mut levels = heights.map(|_| f32::MIN);
    let depths = lakes.values();
    let surfaces = levels.values_mut();
    for sample in drainage.order.iter().rev().map(|&sample| sample as usize) {
        let receiver = drainage.receiver(sample);
        surfaces[sample] = surfaces[receiver];
        if depths[sample] > 0.0 && depths[receiver] == 0.0 {
            let (_, head) = river_meters(drainage.discharge.values()[receiver], cell_meters);
            surfaces[sample] = surfaces[sample].max(heights.values()[sample] + depths[sample] + head);
        }
    }
    levels.merge(heights, |level, height| level - height);
    lakes.merge(&levels, f32::max);
    lakes
}
