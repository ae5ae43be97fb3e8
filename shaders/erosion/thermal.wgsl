// One step of thermal erosion. `thermal/cpu.rs` is the CPU reference, and explains the model.

struct Step {
    dims: vec2i,
    per_cell: vec2f,
    // The share of an excess height difference that crosses a face in one step, along x and z.
    rate: vec2f,
    talus_slope: f32,
    has_mobility: u32,
}

@group(0) @binding(0) var<uniform> settings: Step;
@group(0) @binding(1) var<storage, read> before: array<f32>;
@group(0) @binding(2) var<storage, read_write> after: array<f32>;
@group(0) @binding(3) var<storage, read> mobility: array<f32>;

fn index_of(sample: vec2i) -> i32 {
    let inside = clamp(sample, vec2i(0), settings.dims - 1);
    return inside.y * settings.dims.x + inside.x;
}

// What `here` gains across its face toward `ahead`, before the rate. `per_cell` is along, then across.
fn inflow(here: vec2i, ahead: vec2i, per_cell: vec2f) -> f32 {
    let there = here + ahead;
    let side = abs(ahead.yx);
    let rise = before[index_of(there)] - before[index_of(here)];
    let sideways = (before[index_of(here + side)] - before[index_of(here - side)])
        + (before[index_of(there + side)] - before[index_of(there - side)]);
    let slope = length(vec2f(rise, 0.25 * sideways) * per_cell);
    let flux = rise * max(1.0 - settings.talus_slope / max(slope, 1e-20), 0.0);
    // No branch, for the reason that `render/opaque.wgsl` gives.
    let higher = index_of(select(here, there, rise > 0.0)) * i32(settings.has_mobility);
    return select(flux, flux * mobility[higher], settings.has_mobility != 0u);
}

@compute @workgroup_size(64)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let here = vec2i(id.xy);
    if here.x >= settings.dims.x {
        return;
    }
    let along_x = inflow(here, vec2i(1, 0), settings.per_cell) + inflow(here, vec2i(-1, 0), settings.per_cell);
    let along_z = inflow(here, vec2i(0, 1), settings.per_cell.yx) + inflow(here, vec2i(0, -1), settings.per_cell.yx);
    after[index_of(here)] = before[index_of(here)] + (along_x * settings.rate.x + along_z * settings.rate.y);
}
