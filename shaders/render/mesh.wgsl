// The frame, users' meshes, the simple built-in ones, and any plant from afar.
import super::copies::{Posed, Scattered, Stance, Vertex, SNOW, TWIGS, image, material, posed_stance, scattered_stance, snow_on};
import super::frame::{frame, dither, height_at, repeating};
import super::gbuffer::{Texel, facet_normal};

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec2f,
    @location(4) @interpolate(flat) leaves_and_snow: vec2f,
}

fn project(world: vec3f, normal: vec3f, colour: vec3f, uv: vec2f, leaves_and_snow: vec2f) -> Varyings {
    let clip = frame.clip_from_world * vec4f(world, 1.0);
    return Varyings(clip, world - frame.eye, normal, colour * material.colour, uv, leaves_and_snow);
}

fn stand(vertex: Vertex, stance: Stance) -> Varyings {
    let world = stance.foot + stance.turn * (vertex.position * stance.size_meters);
    let colour = mix(TWIGS, vertex.colour * stance.tint, sqrt(stance.leaves_and_snow.x)) * stance.shade;
    return project(world, stance.turn * vertex.normal, colour, vertex.uv, stance.leaves_and_snow);
}

@vertex
fn place_fixed(vertex: Vertex) -> Varyings {
    return project(vertex.position, vertex.normal, vertex.colour, vertex.uv, vec2f(1.0, 0.0));
}

@vertex
fn place_scattered(vertex: Vertex, copy: Scattered) -> Varyings {
    return stand(vertex, scattered_stance(copy, height_at(copy.xz)));
}

@vertex
fn place_posed(vertex: Vertex, copy: Posed) -> Varyings {
    return stand(vertex, posed_stance(copy));
}

@fragment
fn draw(in: Varyings) -> Texel {
    let texel = textureSample(image, repeating, in.uv);
    let facet = facet_normal(in.from_eye);
    // One can see through a bare crown.
    if texel.a < 0.5 || dither(in.clip.xy) > 0.4 + in.leaves_and_snow.x {
        discard;
    }
    var normal = select(normalize(in.normal), facet, dot(in.normal, in.normal) < 1e-8);
    // Solids are drawn from both sides. Foliage keeps its normal, which stands for the whole crown or tuft.
    normal *= select(1.0, -1.0, material.kind <= 1.0 && dot(normal, facet) < 0.0);
    let snow = snow_on(normal.y, in.leaves_and_snow.y) * select(1.0, 0.45, material.kind > 1.0);
    return Texel(vec4f(mix(in.colour * texel.rgb, SNOW, snow), material.roughness), vec4f(normal, material.kind), in.clip.z);
}

@fragment
fn cut_out(in: Varyings) {
    if textureSample(image, repeating, in.uv).a < 0.5 {
        discard;
    }
}
