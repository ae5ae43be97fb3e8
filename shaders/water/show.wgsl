// Copies the state into the textures that the renderer draws from.

import super::state::{tick, cells, soils, index_of, meters, ground_meters, velocity_at};

@group(1) @binding(0) var heights: texture_storage_2d<r32float, write>;
// Depth, velocity and wetness, as `stream` in `render/scene.wgsl` reads them.
@group(1) @binding(1) var stream: texture_storage_2d<rgba16float, write>;

// Water thinner than this share of a cell is only a wet surface.
const FILM = 0.012;

@compute @workgroup_size(64)
fn show(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let index = index_of(id.xy);
    let film = FILM * min(tick.cell_meters.x, tick.cell_meters.y);
    let ground = ground_meters(index);
    var depth = meters(cells[index].depth_quanta) - film;
    if depth <= 0.0 {
        // A bank is given its height above the water beside it, so that the shore falls where the two meet.
        var level = -1e30;
        for (var at = 0; at < 9; at++) {
            let near = clamp(vec2i(id.xy) + vec2i(at % 3, at / 3) - 1, vec2i(0), vec2i(tick.dims) - 1);
            let cell = cells[index_of(vec2u(near))];
            level = max(level, select(-1e30, cell.bed_meters + meters(cell.depth_quanta), meters(cell.depth_quanta) > film));
        }
        depth = select(depth, min(level - ground - film, depth), level > -1e30);
    }
    textureStore(heights, id.xy, vec4f(ground));
    textureStore(stream, id.xy, clamp(vec4f(depth, velocity_at(id.xy), soils[index].wetness), vec4f(-6e4), vec4f(6e4)));
}
