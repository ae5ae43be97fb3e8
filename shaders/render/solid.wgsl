// The meshes of solids, and the displaced mesh near the eye. The colour shader paints both, as it does the land.

import super::frame::{frame, is_displaced_at};
import super::gbuffer::{Texel, kind_of_displaced};
import super::holes::{is_hole_at};

struct Vertex {
    @location(0) position_and_own_share: vec4f,
    @location(1) normal_and_occlusion: vec4f,
    @location(2) mean_normal_and_displacement: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // Where the point was before it was displaced.
    @location(0) origin: vec3f,
    @location(1) normal: vec3f,
    @location(2) own_share_occlusion_and_displacement: vec3f,
}

@vertex
fn place(vertex: Vertex) -> Varyings {
    let position = vertex.position_and_own_share;
    let moved = vertex.mean_normal_and_displacement;
    return Varyings(
        frame.clip_from_world * vec4f(position.xyz, 1.0),
        position.xyz - moved.xyz * moved.w,
        vertex.normal_and_occlusion.xyz,
        vec3f(position.w, vertex.normal_and_occlusion.w, moved.w),
    );
}

fn texel_of(in: Varyings) -> Texel {
    let parts = in.own_share_occlusion_and_displacement;
    return Texel(vec4f(parts.xy, 0.0, 0.0), vec4f(normalize(in.normal + vec3f(0.0, 1e-6, 0.0)), kind_of_displaced(parts.z, parts.x)), in.clip.z);
}

@fragment
fn draw(in: Varyings) -> Texel {
    return texel_of(in);
}

// Draws a solid, but for where the displaced mesh replaces it.
@fragment
fn draw_beyond_reach(in: Varyings) -> Texel {
    if is_displaced_at(in.origin) {
        discard;
    }
    return texel_of(in);
}

@fragment
fn cut_beyond_reach(in: Varyings) {
    if is_displaced_at(in.origin) {
        discard;
    }
}

// Draws the displaced land, but for where a solid replaces it.
@fragment
fn draw_around_holes(in: Varyings) -> Texel {
    if is_hole_at(in.origin.xz) {
        discard;
    }
    return texel_of(in);
}

@fragment
fn cut_around_holes(in: Varyings) {
    if is_hole_at(in.origin.xz) {
        discard;
    }
}
