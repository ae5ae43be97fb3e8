// The rows of a grid that one dispatch works on. A whole grid can be too large to bind.

import contract::state;

struct Strip {
    // The size of the domain, which columns and rows are counted in.
    dims: vec2u,
    first_row: u32,
    // The floats from the start of one map in `maps` to the start of the next.
    map_stride: u32,
    // The whole map's grid, and where the domain starts on it.
    map_dims: vec2u,
    first_sample: vec2u,
    size_meters: vec2f,
    offset_meters: vec2f,
    time_secs: f32,
    sea_level_meters: f32,
    // The level below which there is water: the sea's, or far below any land.
    flood_level_meters: f32,
    has_maps: u32,
    wants_probe: u32,
    @align(16) atlas: state::Atlas,
}

@group(0) @binding(0) var<uniform> strip: Strip;
// The strip's rows of the land so far, with the row before and the row after.
@group(0) @binding(1) var<storage, read> heights: array<f32>;
// The strip's flow, and then its wear, deposit and lake depth.
@group(0) @binding(2) var<storage, read> maps: array<f32>;
@group(0) @binding(3) var<storage, read_write> results: array<u32>;

fn height_at(column: u32, row: u32) -> f32 {
    return heights[(row + 1u - strip.first_row) * strip.dims.x + column];
}

// Makes a sample the current one and returns its uv on the whole map. Each pass calls this once.
fn begin_sample(column: u32, row: u32) -> vec2f {
    state::atlas = strip.atlas;
    state::own_uv = vec2f(strip.first_sample + vec2u(column, row)) / vec2f(strip.map_dims - 1u);
    return state::own_uv;
}

fn position_of(uv: vec2f) -> vec2f {
    return (uv - 0.5) * strip.size_meters + strip.offset_meters;
}

fn cell_meters() -> vec2f {
    return strip.size_meters / vec2f(strip.map_dims - 1u);
}

// Stores a sample's result or, if that is what is wanted, what the shader passed to `probe`.
fn store(id: vec2u, result: f32) {
    results[id.y * strip.dims.x + id.x] = select(bitcast<u32>(result), state::probed, strip.wants_probe != 0u);
}
