// Reading back what the geometry pass drew at a pixel.

import super::frame::{frame, ray_through};
import super::gbuffer::{COVER, displacement_of, is_rock};
import super::scene::{FAR_METERS, footprint_meters};

@group(2) @binding(0) var depths: texture_2d<f32>;
@group(2) @binding(1) var albedos: texture_2d<f32>;
@group(2) @binding(2) var normals: texture_2d<f32>;

struct VisiblePoint {
    is_land: bool,
    depth_meters: f32,
    world: vec3f,
    // Where the point was before a material displaced it.
    origin: vec3f,
    to_eye: vec3f,
    footprint: f32,
    // 0 on the land, and 1 on a solid's own rock.
    own_share: f32,
    // How much of the pixel a wireframe covers.
    wire: f32,
    // `albedo_and_roughness`, `normal` and `kind` are as `Texel` in `gbuffer.wgsl` stores them.
    albedo_and_roughness: vec4f,
    normal: vec3f,
    kind: f32,
}

fn depth_meters_at(pixel: vec2f) -> f32 {
    let depth = textureLoad(depths, vec2i(pixel), 0).x;
    return select(frame.near_meters / depth, FAR_METERS, depth == 0.0);
}

fn is_land_at(pixel: vec2f) -> bool {
    return textureLoad(normals, vec2i(pixel), 0).w < 0.0;
}

fn is_rock_at(pixel: vec2f) -> bool {
    return is_rock(textureLoad(normals, vec2i(pixel), 0).w);
}

// Reads the surface at a pixel, which must not show the sky.
fn read_gbuffer(pixel: vec2f) -> VisiblePoint {
    let ray = ray_through(pixel);
    let depth = depth_meters_at(pixel);
    let to_eye = -normalize(ray);
    let paint = textureLoad(albedos, vec2i(pixel), 0);
    let shape = textureLoad(normals, vec2i(pixel), 0);
    let is_land = shape.w < 0.0;
    let wire = paint.a * f32(is_land && frame.has_wireframe != 0u);
    // A blade takes the mean colour around it, and not the grain.
    let footprint = max(footprint_meters(depth, shape.xyz, to_eye), select(0.0, 0.15, shape.w == COVER));
    let world = frame.eye + ray * depth;
    let origin = world - shape.xyz * select(0.0, displacement_of(shape.w), is_land);
    return VisiblePoint(is_land, depth, world, origin, to_eye, footprint, paint.x * f32(is_land), wire, paint, shape.xyz, shape.w);
}

// Packs a depth into a colour's alpha for the passes after shading, scaled to fit a half float. The alpha is never 0.
fn with_depth(colour: vec3f, depth_meters: f32) -> vec4f {
    return clamp(vec4f(colour, depth_meters / frame.size_meters.x), vec4f(0.0, 0.0, 0.0, 1e-4), vec4f(60000.0));
}
