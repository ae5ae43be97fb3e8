// Calls the colour shader for each pixel that shows land, or cover that takes its colour.

import common::finite::{has_non_finite};
import super::user_output::{UserOutput, user_output};
import super::frame::{frame, height_at, uv_of};
import super::fullscreen::{Pixel};
import super::gbuffer::{COVER};
import super::horizon::{source_of};
import super::scene::{GridTexels, surface_of, terrain_from};
import super::gbuffer_read::{VisiblePoint, read_gbuffer};

// The filtered grids that `grid_texels.wgsl` wrote.
@group(2) @binding(3) var slopes_and_depths: texture_2d<f32>;
@group(2) @binding(4) var maps_and_wetnesses: texture_2d<f32>;

// The steepest that a displacement tilts the normal.
const MAX_TILT = 3.0;

struct Painted {
    paint: Material,
    normal: vec3f,
    is_non_finite: bool,
}

fn painted(pixel: Pixel, visible: VisiblePoint) -> Painted {
    let texel = vec2i(pixel.position.xy);
    let texels = GridTexels(textureLoad(slopes_and_depths, texel, 0), textureLoad(maps_and_wetnesses, texel, 0));
    let xz = visible.origin.xz;
    let terrain = terrain_from(texels, select(height_at(xz), visible.origin.y, visible.is_land));
    let own_share = max(visible.own_share, f32(frame.is_faceted));
    let normal = normalize(mix(terrain.normal, visible.normal, own_share) + vec3f(0.0, 1e-6, 0.0));
    let paint = user::run(surface_of(terrain, xz, uv_of(source_of(xz).xz), normal, visible.footprint));
    return Painted(paint, normal, terrain.is_non_finite);
}

fn output_of(result: Painted, visible: VisiblePoint) -> UserOutput {
    let paint = result.paint;
    let bare = 1.0 - 0.85 * visible.wire;
    let own = visible.albedo_and_roughness;
    let of_blade = vec4f(own.rgb * mix(vec3f(1.0), 2.0 * paint.albedo, own.a), 0.9);
    let colour = select(of_blade, vec4f(paint.albedo * bare, paint.roughness), visible.is_land);
    let normal = result.normal + select(visible.normal, paint.bump, visible.is_land);
    let occlusion = own.g * f32(visible.is_land);
    return user_output(colour, normal, 0.0, vec4f(paint.emission * bare, occlusion), result.is_non_finite);
}

fn unpainted(visible: VisiblePoint) -> UserOutput {
    return UserOutput(visible.albedo_and_roughness, vec4f(visible.normal, saturate(visible.kind)), vec4f(0.0));
}

@fragment
fn draw(pixel: Pixel) -> UserOutput {
    let visible = read_gbuffer(pixel.position.xy);
    // A shader that can write memory, as one with loops does, may run before the depth test has left the sky out.
    if !visible.is_land && visible.kind != COVER {
        return unpainted(visible);
    }
    return output_of(painted(pixel, visible), visible);
}

// Like `draw`, and the displacement's slope between this pixel and its neighbours tilts the normal (Mikkelsen, 2010).
@fragment
fn draw_displaced(pixel: Pixel) -> UserOutput {
    let visible = read_gbuffer(pixel.position.xy);
    let is_painted = visible.is_land || visible.kind == COVER;
    var result: Painted;
    if is_painted {
        result = painted(pixel, visible);
    }
    let across = dpdxFine(vec4f(visible.origin, result.paint.displacement));
    let down = dpdyFine(vec4f(visible.origin, result.paint.displacement));
    let sides = mat2x3f(cross(down.xyz, result.normal), cross(result.normal, across.xyz));
    let slope = sides * vec2f(across.w, down.w) / dot(across.xyz, sides[0]);
    // A neighbour across an outline is of another surface.
    let is_beside = max(length(across.xyz), length(down.xyz)) < 6.0 * visible.footprint;
    if !is_painted {
        return unpainted(visible);
    }
    if is_beside && !has_non_finite(vec4f(slope, 0.0)) {
        result.paint.bump -= slope * min(1.0, MAX_TILT / max(length(slope), 1e-6));
    }
    result.is_non_finite |= has_non_finite(vec4f(result.paint.displacement));
    return output_of(result, visible);
}
