// The land's mesh and its cut sides. `lod.rs` chooses the patches.

import talweg::hash::{hash_u32, unit_float};
import super::close_ups::{fine_height_at};
import super::frame::{frame, height_of_sample, heights, is_displaced_at};
import super::gbuffer::{Texel, LAND, facet_normal, upward_facet_normal};
import super::holes::{is_hole_at};
import super::horizon::{height_from, source_of, REACH};
import super::opaque::{opaque};

const PATCH_QUADS = 16u;
// The far land's quads along a side, and outward. Must match `QUADS_A_SIDE` and `RINGS` in `horizon.rs`.
const FAR_QUADS = vec2f(384.0, 288.0);

struct Patch {
    // The patch's north-west sample, its samples a quad, and for a cut side which side it is.
    @location(0) corner_step_and_side: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    // On the land, the position in quads. On a side, metres below the surface and metres along.
    @location(1) local: vec2f,
}

fn xz_of(sample: vec2f) -> vec2f {
    return (sample / frame.cells - 0.5) * frame.size_meters;
}

// Only with close-ups are there vertices between the map's samples.
fn land_height(sample: vec2f) -> f32 {
    if opaque(frame.close_up_count, heights) == 0u {
        return height_of_sample(sample);
    }
    return fine_height_at(xz_of(sample));
}

// Toward the far end of its level's reach, a vertex that the next level lacks sinks onto that level's surface. Once
// it is there it joins its neighbour, so that the two levels share every vertex along their seam.
fn land_vertex(corner: vec2f, step: f32, quad: vec2u) -> vec3f {
    let sample = min(corner + vec2f(quad) * step, frame.cells);
    let xz = xz_of(sample);
    let distance = length(vec3f(xz - frame.eye.xz, frame.lod_height_meters));
    let morph = saturate(distance / (frame.finest_reach_meters * step) * 4.2 - 3.15);

    let odd = select(vec2f(quad & vec2u(1u)) * step, vec2f(0.0), sample == frame.cells);
    let before = sample - odd;
    let after = min(sample + odd, frame.cells);
    let height_before = land_height(before);
    if morph >= 1.0 {
        return vec3f(xz_of(before), height_before).xzy;
    }
    let t = dot(odd, vec2f(1.0)) / max(dot(after - before, vec2f(1.0)), 1.0);
    let height = land_height(sample);
    let coarse = height_before + (land_height(after) - height_before) * t;
    return vec3f(xz.x, height + (coarse - height) * morph, xz.y);
}

fn project(world: vec3f, local: vec2f) -> Varyings {
    return Varyings(frame.clip_from_world * vec4f(world, 1.0), world - frame.eye, local);
}

@vertex
fn place_land(@builtin(vertex_index) index: u32, instance: Patch) -> Varyings {
    let quad = vec2u(index % (PATCH_QUADS + 1u), index / (PATCH_QUADS + 1u));
    return project(land_vertex(instance.corner_step_and_side.xy, instance.corner_step_and_side.z, quad), vec2f(quad));
}

fn land_texel(in: Varyings, normal: vec3f) -> Texel {
    let lines = vec3f(in.local, in.local.x - in.local.y);
    let pixels_away = abs(lines - round(lines)) / max(fwidth(lines), vec3f(1e-6));
    let wire = saturate(0.9 - min(min(pixels_away.x, pixels_away.y), pixels_away.z));
    return Texel(vec4f(0.0, 0.0, 0.0, wire), vec4f(normal, LAND), in.clip.z);
}

@fragment
fn draw_land(in: Varyings) -> Texel {
    return land_texel(in, facet_normal(in.from_eye));
}

fn is_replaced(in: Varyings) -> bool {
    let world = in.from_eye + frame.eye;
    return is_hole_at(world.xz) || is_displaced_at(world);
}

// Draws the land, but for where a solid or the displaced mesh replaces it.
@fragment
fn draw_opened_land(in: Varyings) -> Texel {
    let texel = land_texel(in, upward_facet_normal(in.from_eye));
    if is_replaced(in) {
        discard;
    }
    return texel;
}

@fragment
fn cut_opened_land(in: Varyings) {
    if is_replaced(in) {
        discard;
    }
}

// Places the far land, as concentric squares around the terrain. A patch gives its first step along a side, its first
// ring, and the side.
@vertex
fn place_far_land(@builtin(vertex_index) index: u32, instance: Patch) -> Varyings {
    let quad = vec2u(index % (PATCH_QUADS + 1u), index / (PATCH_QUADS + 1u));
    let at = instance.corner_step_and_side.xy + vec2f(quad);
    let along = 2.0 * at.x / FAR_QUADS.x - 1.0;
    // The first ring is a skirt, which closes the gap to the terrain's finer edge, and the last reaches the horizon.
    let out = select(pow(REACH, saturate((at.y - 1.0) / (FAR_QUADS.y - 2.0))), 1000.0, at.y == FAR_QUADS.y);
    let edges = array(vec2f(-along, -1.0), vec2f(1.0, -along), vec2f(along, 1.0), vec2f(-1.0, along));
    let xz = edges[u32(instance.corner_step_and_side.w)] * out * 0.5 * frame.size_meters;
    let height = select(height_from(source_of(xz)), frame.base_meters, at.y == 0.0);
    return project(vec3f(xz.x, height, xz.y), vec2f(quad));
}

// A strip from the land's edge down to the base: sides 0 to 3 are north, east, south and west, and 4 is the floor.
@vertex
fn place_side(@builtin(vertex_index) index: u32, instance: Patch) -> Varyings {
    let side = u32(instance.corner_step_and_side.w);
    if side == 4u {
        let xz = (vec2f(vec2u(min(index >> 1u, 1u), index & 1u)) - 0.5) * frame.size_meters * vec2f(-1.0, 1.0);
        return project(vec3f(xz.x, frame.base_meters, xz.y), vec2f(1e6, 0.0));
    }
    let along = index >> 1u;
    let back = PATCH_QUADS - along;
    let quads = array(vec2u(back, 0u), vec2u(PATCH_QUADS, back), vec2u(along, PATCH_QUADS), vec2u(0u, along));
    let top = land_vertex(instance.corner_step_and_side.xy, instance.corner_step_and_side.z, quads[side]);
    let height = select(top.y, frame.base_meters, (index & 1u) == 1u);
    return project(vec3f(top.x, height, top.z), vec2f(top.y - height, top.x + top.z));
}

fn bands(x: f32) -> f32 {
    let cell = u32(i32(floor(x)));
    return mix(unit_float(hash_u32(cell)), unit_float(hash_u32(cell + 1u)), smoothstep(0.6, 1.0, fract(x)));
}

@fragment
fn draw_side(in: Varyings) -> Texel {
    // Strata that follow the surface a little, under a dark line of soil.
    let scale = max(frame.size_meters.x, frame.size_meters.y);
    let level = (in.from_eye.y + frame.eye.y + 0.2 * in.local.x) / scale + 0.002 * sin(in.local.y / scale * 17.0);
    let shade = 0.6 * bands(level * 110.0) + 0.4 * bands(level * 370.0);
    let rock = mix(vec3f(0.105, 0.082, 0.066), vec3f(0.22, 0.18, 0.14), shade);
    let albedo = mix(vec3f(0.045, 0.034, 0.026), rock, smoothstep(0.0, 0.006, in.local.x / scale));
    return Texel(vec4f(albedo, 1.0), vec4f(facet_normal(in.from_eye), 0.0), in.clip.z);
}
