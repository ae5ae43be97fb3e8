// The frame and the scattered things.

import talweg::hash::{hash_u32, unit_float, unit_vec2};
import super::frame::{frame, height_at, repeating, PI};
import super::gbuffer::{Texel, facet_normal};

struct MeshMaterial {
    colour: vec3f,
    roughness: f32,
    // See `gbuffer.wgsl`.
    kind: f32,
    size_meters: f32,
    variation: f32,
    distance_meters: f32,
    is_posed: u32,
    lift_meters: f32,
    turn_radians: f32,
    // Whether a posed copy has a size and a tint packed in with its heading, by `Pose::styled`.
    is_styled: u32,
    // The least and the most that a copy's size is doubled by.
    size_stops: vec2f,
}

@group(1) @binding(0) var<uniform> material: MeshMaterial;
@group(2) @binding(0) var image: texture_2d<f32>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec2f,
}

struct Copy {
    @location(4) xz: vec2f,
    // From 0 to 1. The higher, the sooner it is thinned out. For a posed copy, its height.
    @location(5) rank: f32,
    // Its random bits; or for a posed copy, the bits of its heading.
    @location(6) bits: u32,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec2f,
}

fn project(world: vec3f, normal: vec3f, colour: vec3f, uv: vec2f) -> Varyings {
    return Varyings(frame.clip_from_world * vec4f(world, 1.0), world - frame.eye, normal, colour * material.colour, uv);
}

@vertex
fn place_fixed(vertex: Vertex) -> Varyings {
    return project(vertex.position, vertex.normal, vertex.colour, vertex.uv);
}

fn clockwise(radians: f32) -> mat3x3f {
    return mat3x3f(cos(radians), 0.0, sin(radians), 0.0, 1.0, 0.0, -sin(radians), 0.0, cos(radians));
}

// `instances.rs` has its twin, to know how many copies to draw.
fn share_kept(distance: f32) -> f32 {
    let enough = material.size_meters / (distance * frame.pixel_radians * frame.least_scatter_pixels);
    return min(enough * enough, 1.25) * saturate(2.0 - 2.0 * distance / material.distance_meters);
}

@vertex
fn place_copy(vertex: Vertex, copy: Copy) -> Varyings {
    // Not a branch; see `opaque.wgsl`.
    let is_posed = material.is_posed != 0u;
    let foot = vec3f(copy.xz.x, select(height_at(copy.xz), copy.rank + material.lift_meters, is_posed), copy.xz.y);
    // A copy shrinks away as it is thinned out, instead of vanishing.
    let kept = share_kept(distance(foot, frame.eye));
    let growth = select(saturate((kept - copy.rank) / max(0.2 * kept, 1e-6)), 1.0, is_posed);
    let random = select(2.0 * vec4f(unit_vec2(copy.bits), unit_vec2(hash_u32(copy.bits))) - 1.0, vec4f(0.0), is_posed);
    let is_styled = material.is_styled != 0u;
    let size_level = (copy.bits >> 8u) & 255u;
    let scale = select(1.0, f32(size_level != 0u) * exp2((f32(size_level) - 128.0) * 8.0 / 254.0), is_styled);
    let tint_levels = vec3f((vec3u(copy.bits) >> vec3u(16u, 21u, 27u)) & vec3u(31u, 63u, 31u)) / vec3f(31.0, 63.0, 31.0);
    let tint = select(vec3f(1.0), tint_levels * tint_levels, is_styled);
    let size = material.size_meters * scale * growth * exp2(mix(material.size_stops.x, material.size_stops.y, 0.5 + 0.5 * random.x));
    let girth = exp2(0.4 * random.y * material.variation);
    let heading = select(bitcast<f32>(copy.bits), f32(copy.bits & 255u) * PI / 128.0, is_styled) + material.turn_radians;
    let turn = clockwise(select(2.0 * PI * unit_float(copy.bits * 0x9e3779b1u), heading, is_posed));
    let shade = exp2(material.variation * (random.z + vec3f(0.7, 0.2, -0.2) * random.w));
    let world = foot + turn * (vertex.position * vec3f(girth, 1.0, girth) * size);
    return project(world, turn * vertex.normal, vertex.colour * shade * tint, vertex.uv);
}

@fragment
fn draw(in: Varyings) -> Texel {
    let texel = textureSample(image, repeating, in.uv);
    let facet = facet_normal(in.from_eye);
    if texel.a < 0.5 {
        discard;
    }
    var normal = select(normalize(in.normal), facet, dot(in.normal, in.normal) < 1e-8);
    // Solids are drawn from both sides. Foliage keeps its normal, which stands for the whole crown or tuft.
    normal *= select(1.0, -1.0, material.kind <= 1.0 && dot(normal, facet) < 0.0);
    return Texel(vec4f(in.colour * texel.rgb, material.roughness), vec4f(normal, material.kind));
}

@fragment
fn cut_out(in: Varyings) {
    if textureSample(image, repeating, in.uv).a < 0.5 {
        discard;
    }
}
