// The finer levels of sharp relief, besides their hillslopes. The files of `fluvial/` are the CPU reference, and
// explain the model.

import compute::extent::{extent, is_outside, index_of, sample_count, ease, HUGE};

const MAX_WORN_AWAY = 0.8;
const EDGE_CELLS = 8.0;
const PLAIN_SLOPE = 0.004;
const MAIN_RIVER_SHARE = 0.003;
const TERRACE_HEIGHT = 0.006;
const TREADS = 2.0;
const TREAD_SHARE = 0.65;
const LEAST_TERRACE_CELLS = 4.0;
const DELTA_RADIUS = 0.13;
const FORESET_SLOPE = 0.12;
const NONE = 0xffffffffu;

struct Level {
    sea_level_meters: f32,
    // The unit of depths: a cell's width, made smaller on gentle land.
    depth_unit_meters: f32,
    maturity: f32,
    bed_cells: f32,
    // How much rivers plane their valleys, in metres, and build deltas.
    planation_meters: f32,
    delta_share: f32,
    deepest_fill_meters: f32,
    has_rain: u32,
}

// Heights over the knee are squeezed toward the ceiling.
struct Summits {
    knee_meters: f32,
    ceiling_meters: f32,
    squeeze: f32,
}

@group(0) @binding(1) var<uniform> level: Level;
@group(0) @binding(2) var<uniform> summits: Summits;
@group(0) @binding(3) var<storage, read> heights: array<f32>;
@group(0) @binding(4) var<storage, read_write> result: array<f32>;
@group(0) @binding(5) var<storage, read> base: array<f32>;
@group(0) @binding(6) var<storage, read> wear: array<f32>;
@group(0) @binding(7) var<storage, read> deposit: array<f32>;
// How worked the land is: from 0, where it is still the designer's, to 1, where it is all erosion's.
@group(0) @binding(8) var<storage, read> worked: array<f32>;
@group(0) @binding(9) var<storage, read> mobility: array<f32>;
@group(0) @binding(10) var<storage, read> softness: array<f32>;
@group(0) @binding(11) var<storage, read> east: array<f32>;
@group(0) @binding(12) var<storage, read> south: array<f32>;
@group(0) @binding(13) var<storage, read> source: array<f32>;
@group(0) @binding(14) var<storage, read> receivers: array<u32>;
@group(0) @binding(15) var<storage, read> discharge: array<f32>;
// The lowest height of all that drains through each sample, negated.
@group(0) @binding(16) var<storage, read> lowest_negated: array<f32>;
@group(0) @binding(17) var<storage, read> depths: array<f32>;
@group(0) @binding(18) var<storage, read> levels: array<f32>;
@group(0) @binding(19) var<storage, read> steps: array<f32>;
@group(0) @binding(20) var<storage, read> smooth_squared_slopes: array<f32>;
@group(0) @binding(21) var<storage, read> lobes: array<f32>;
// The number of main rivers' mouths, and then each mouth's index and the bits of its discharge.
@group(0) @binding(22) var<storage, read_write> mouths: array<atomic<u32>>;
@group(0) @binding(23) var<storage, read> sorted_mouths: array<vec2u>;
@group(0) @binding(24) var<storage, read_write> links: array<u32>;
@group(0) @binding(25) var<storage, read_write> offsets: array<f32>;
@group(0) @binding(26) var<storage, read_write> second_result: array<f32>;

fn main_river_samples() -> f32 {
    return MAIN_RIVER_SHARE * f32(extent.map_dims.x) * f32(extent.map_dims.y);
}

@compute @workgroup_size(64)
fn find_worked(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let unit = max(level.depth_unit_meters, 1e-20);
    result[at] = max(MAX_WORN_AWAY * min(wear[at] / unit, 1.0), min(8.0 * deposit[at] / unit, 1.0));
}

@compute @workgroup_size(64)
fn spare_hard_ground(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = source[at] * min(8.0 * mobility[at], 1.0);
}

@compute @workgroup_size(64)
fn bend(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let cells = vec2f(extent.dims - 1);
    let room = min(min(vec2f(id.xy), cells - vec2f(id.xy)) / EDGE_CELLS, vec2f(1.0));
    let place = clamp(vec2f(id.xy) + vec2f(east[at], south[at]) * worked[at] * room, vec2f(0.0), cells);
    let corner = min(floor(place), cells - 1.0);
    let first = i32(corner.y) * extent.dims.x + i32(corner.x);
    let next = first + extent.dims.x;
    let rows = mix(vec2f(source[first], source[next]), vec2f(source[first + 1], source[next + 1]), place.x - corner.x);
    result[at] = select(source[at], mix(rows.x, rows.y, place.y - corner.y), worked[at] > 0.0);
}

@compute @workgroup_size(64)
fn find_freedom(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let above_sea = clamp(heights[at] - level.sea_level_meters, 0.0, max(level.depth_unit_meters, 1e-20));
    result[at] = mobility[at] * above_sea / max(level.depth_unit_meters, 1e-20);
}

@compute @workgroup_size(64)
fn mark_wet(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = f32(depths[at] > 0.0);
}

@compute @workgroup_size(64)
fn list_mouths(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    if receivers[at] == NONE && heights[at] <= level.sea_level_meters && discharge[at] > main_river_samples() {
        let slot = 2u * atomicAdd(&mouths[0], 1u) + 2u;
        atomicStore(&mouths[slot], at);
        atomicStore(&mouths[slot + 1u], bitcast<u32>(discharge[at]));
    }
}

@compute @workgroup_size(64)
fn build_deltas(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let size_meters = vec2f(extent.dims - 1) * extent.cell_meters;
    var height = heights[at];
    for (var index = 1u; index <= sorted_mouths[0].x; index++) {
        let mouth = sorted_mouths[index];
        let basin = (bitcast<f32>(mouth.y) - main_river_samples()) / f32(sample_count());
        let radius = max(DELTA_RADIUS * max(size_meters.x, size_meters.y) * sqrt(level.delta_share * basin), 1e-20);
        let apex = vec2u(mouth.x % u32(extent.dims.x), mouth.x / u32(extent.dims.x));
        let meters = length((vec2f(id.xy) - vec2f(apex)) * extent.cell_meters);
        let inside = radius * (1.0 + lobes[at] * ease(2.0 - meters / radius)) - meters;
        let slope = select(FORESET_SLOPE, PLAIN_SLOPE * 1.5 * min(level.delta_share, 1.0), inside > 0.0);
        height += max(level.sea_level_meters + inside * slope - height, 0.0) * ease(3.0 - meters / radius);
    }
    result[at] = height;
}

// Each sample of a main river has its own level and height of terrace, and passes them to all that drains to it.
@compute @workgroup_size(64)
fn link_to_rivers(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let excess = (discharge[at] - main_river_samples()) / f32(sample_count());
    links[at] = select(receivers[at], NONE, excess >= 0.0);
    result[at] = select(-HUGE, heights[at], links[at] == NONE);
    second_result[at] = select(0.0, TERRACE_HEIGHT * level.planation_meters * pow(max(excess, 1e-20), 0.3), excess > 0.0);
}

@compute @workgroup_size(64)
fn plane(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let step = max(steps[at], 1e-20);
    let treads = clamp((heights[at] - levels[at]) / step, 0.0, TREADS);
    let tread_cells = min(step / max(sqrt(smooth_squared_slopes[at]), 1e-20), 1e6);
    let above = fract(treads);
    let share = select(1.0, ease(tread_cells / LEAST_TERRACE_CELLS - 1.0), treads > 1.0);
    let planed = 0.12 * above + 0.88 * ease((above - TREAD_SHARE) / (1.0 - TREAD_SHARE));
    result[at] = heights[at] + (planed - above) * step * share * mobility[at];
}

@compute @workgroup_size(64)
fn find_cuts(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let sill = max(heights[at] - max(-lowest_negated[at], level.sea_level_meters), 0.0) * min(discharge[at], 1.0);
    let bed = level.bed_cells * level.depth_unit_meters * min(discharge[at] / main_river_samples(), 1.0);
    result[at] = level.maturity * (sill + bed) * softness[at];
}

@compute @workgroup_size(64)
fn cut(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = heights[at] - min(2.4 * depths[at], 0.9 * max(heights[at] - level.sea_level_meters, 0.0));
}

// A hollow fills by a share of the way up to a gentle slope above its receiver, or above the sea.
@compute @workgroup_size(64)
fn link_for_filling(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let can_fill = softness[at] > 0.0 && (level.has_rain == 0u || discharge[at] > 0.0);
    links[at] = select(NONE, receivers[at], can_fill);
    offsets[at] = (1.0 - level.maturity) * heights[at] + level.maturity * PLAIN_SLOPE * level.depth_unit_meters;
    result[at] = max(heights[at], select(offsets[at] + level.maturity * level.sea_level_meters, -HUGE, links[at] == NONE));
}

@compute @workgroup_size(64)
fn find_change(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    var height = heights[at];
    if height > summits.knee_meters {
        height = min(summits.knee_meters + (height - summits.knee_meters) * summits.squeeze, summits.ceiling_meters);
    }
    let least = select(-0.5 * level.deepest_fill_meters, -HUGE, base[at] > level.sea_level_meters);
    result[at] = max(height - base[at], least);
    second_result[at] = clamp(deposit[at], 0.0, max(result[at], 0.0) + level.deepest_fill_meters);
}
