// Moves each vertex near the eye by the colour shader's `displacement`. `displacement/mod.rs` makes the vertices.

import common::finite::{has_non_finite};
import super::close_ups::{fine_height_at};
import super::frame::{frame, uv_of};
import super::horizon::{source_of};
import super::scene::{faded_by_solid, grid_texels_at, surface_of, terrain_from};

// `SolidVertex` in `solid_mesh.rs`. A vertex of the land has no normals, and its height is only roughly right.
struct Vertex {
    position: vec3f,
    own_share: f32,
    normal: vec3f,
    occlusion: f32,
    mean_normal: vec3f,
    displacement_meters: f32,
}

// The mesh gets no finer within this share of its reach. Must match `NEAREST_SHARE` in `refine.rs`.
const NEAREST_SHARE = 1.0 / 48.0;

@group(2) @binding(0) var<storage, read> sources: array<Vertex>;
@group(2) @binding(1) var<storage, read_write> results: array<Vertex>;

@compute @workgroup_size(64)
fn displace(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&sources) {
        return;
    }
    var vertex = sources[id.x];
    let xz = vertex.position.xz;
    if all(vertex.normal == vec3f(0.0)) {
        vertex.position.y = fine_height_at(xz);
    }
    let share_of_reach = distance(vertex.position, frame.displaced_centre) / frame.displaced_radius_meters;
    let footprint = 0.5 * frame.displaced_edge_radians * frame.displaced_radius_meters * max(share_of_reach, NEAREST_SHARE);
    let texels = faded_by_solid(grid_texels_at(source_of(xz), footprint), vertex.own_share);
    let terrain = terrain_from(texels, vertex.position.y);
    let outward = normalize(mix(terrain.normal, vertex.mean_normal, vertex.own_share) + vec3f(0.0, 1e-6, 0.0));
    let wanted = user::run(surface_of(terrain, xz, uv_of(xz), outward, footprint)).displacement;

    // The mesh must meet the rest of the land at the edge of its reach, and the terrain's cut sides.
    let most = 0.05 * frame.displaced_radius_meters;
    let inside = 0.5 * frame.size_meters - abs(xz);
    let fade = smoothstep(0.0, 0.35, 0.97 - share_of_reach) * saturate(min(inside.x, inside.y) / most);
    let meters = select(clamp(wanted, -most, most) * fade, 0.0, has_non_finite(vec4f(wanted)));
    vertex.position += outward * meters;
    vertex.normal = select(vertex.normal, outward, vertex.own_share == 0.0);
    vertex.mean_normal = outward;
    vertex.displacement_meters = meters;
    results[id.x] = vertex;
}
