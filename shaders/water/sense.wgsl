// Copies the water into the textures that live solvers and agents read.

import super::state::{cells, tick, index_of, meters, ground_meters, velocity_at};

// Depth in x, and velocity in y and z.
@group(1) @binding(0) var running: texture_storage_2d<rgba16float, write>;
// Depth in x with the sea included, and velocity in y and z.
@group(1) @binding(1) var with_sea: texture_storage_2d<rgba16float, write>;

const MAX_HALF = vec4f(65504.0);

@compute @workgroup_size(64)
fn sense(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let cell = cells[index_of(id.xy)];
    let water = vec4f(meters(cell.depth_quanta), velocity_at(id.xy), 0.0);
    let sea = vec4f(cell.bed_meters - ground_meters(index_of(id.xy)), 0.0, 0.0, 0.0);
    textureStore(running, id.xy, clamp(water, -MAX_HALF, MAX_HALF));
    textureStore(with_sea, id.xy, clamp(water + sea, -MAX_HALF, MAX_HALF));
}
