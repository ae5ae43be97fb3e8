// Reading back what the geometry pass drew at a pixel.

import super::frame::{frame, dither, height_at, ray_through};
import super::gbuffer::{FOLIAGE, LAND};
import super::light::{Lit, sun_visibility};
import super::scene::{FAR_METERS, footprint_meters, openness_at};

@group(2) @binding(0) var depths: texture_2d<f32>;
@group(2) @binding(1) var albedos: texture_2d<f32>;
@group(2) @binding(2) var normals: texture_2d<f32>;

// Where a shader's result is not a number.
const FLAW_COLOUR = vec3f(1.0, 0.0, 0.8);

struct Seen {
    is_sky: bool,
    is_land: bool,
    world: vec3f,
    to_eye: vec3f,
    footprint: f32,
    // How much of the pixel a wireframe covers.
    wire: f32,
    surface: Lit,
}

fn depth_meters_at(pixel: vec2f) -> f32 {
    let depth = textureLoad(depths, vec2i(pixel), 0).x;
    return select(frame.near_meters / depth, FAR_METERS, depth == 0.0);
}

fn see(pixel: vec2f) -> Seen {
    let ray = ray_through(pixel);
    let depth = depth_meters_at(pixel);
    var seen: Seen;
    seen.to_eye = -normalize(ray);
    seen.is_sky = depth == FAR_METERS;
    if seen.is_sky {
        return seen;
    }
    let paint = textureLoad(albedos, vec2i(pixel), 0);
    let shape = textureLoad(normals, vec2i(pixel), 0);
    let is_foliage = shape.w == FOLIAGE;
    seen.is_land = shape.w == LAND;
    seen.world = frame.eye + ray * depth;
    seen.footprint = footprint_meters(depth, shape.xyz, seen.to_eye);
    seen.wire = paint.a * f32(seen.is_land && frame.has_wireframe != 0u);
    let is_on_land = seen.is_land || all(abs(seen.world.xz) < 0.499 * frame.size_meters);
    seen.surface = Lit(
        paint.rgb,
        paint.a,
        select(saturate(shape.w), 0.0, is_foliage),
        shape.xyz,
        sun_visibility(seen.world, select(shape.xyz, frame.sun_direction, is_foliage), dither(pixel)),
        select(1.0, openness_at(seen.world.xz), is_on_land),
        select(0.0, 0.35, is_foliage),
    );
    return seen;
}

// Compilers may assume that no float is NaN, so the bits are tested.
fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

// The passes after shading find each pixel's depth in its alpha, scaled to fit a half float.
fn with_depth(colour: vec3f, depth_meters: f32) -> vec4f {
    return min(vec4f(max(colour, vec3f(0.0)), depth_meters / frame.size_meters.x), vec4f(60000.0));
}
