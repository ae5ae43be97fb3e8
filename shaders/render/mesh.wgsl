// The frame, users' meshes, the simple built-in ones, and any plant from afar.
import super::close_ups::{fine_height_at};
import super::copies::{Posed, Scattered, Stance, Vertex, SNOW, TWIGS, image, material, posed_stance, scattered_stance, snow_on};
import super::frame::{frame, dither};
import super::gbuffer::{Texel, facet_normal};

struct PartMaterial {
    cutoff: f32,
    // Whether the texture is blended. Alpha is then the share that a surface covers, and there is no cutoff.
    is_blended: u32,
    // Below 0 if the part has no material of its own.
    roughness: f32,
    metallic: f32,
}

@group(2) @binding(1) var image_sampler: sampler;
@group(2) @binding(2) var<uniform> part: PartMaterial;

// The side of the smallest mip level that alpha is read from. In smaller levels an atlas's leaves would mix with its
// other parts.
const LEAST_ALPHA_TEXELS = 32.0;

struct Varyings {
    // `model_maps.wgsl` draws the mesh again, where its depth is equal.
    @invariant @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour_and_alpha: vec4f,
    @location(3) uv: vec2f,
    @location(4) @interpolate(flat) leaves_and_snow: vec2f,
    // A shift of the dither from 0 to 1, for each triangle of each copy. Layers that shared a dither would have their
    // holes in line.
    @location(5) @interpolate(flat) dither_shift: f32,
    @location(6) local: vec3f,
    @location(7) second_uv: vec2f,
}

fn project(vertex: Vertex, local: vec3f, leaves_and_snow: vec2f, dither_shift: f32) -> Varyings {
    let clip = frame.clip_from_world * vec4f(vertex.position, 1.0);
    let colour = vec4f(vertex.colour * material.colour, vertex.alpha);
    return Varyings(clip, vertex.position - frame.eye, vertex.normal, colour, vertex.uv, leaves_and_snow, dither_shift, local, vertex.second_uv);
}

fn stand(vertex: Vertex, stance: Stance) -> Varyings {
    var placed = vertex;
    placed.position = stance.foot + stance.turn * (vertex.position * stance.size_meters);
    placed.normal = stance.turn * vertex.normal;
    placed.colour = mix(TWIGS, vertex.colour * stance.tint, sqrt(stance.leaves_and_snow.x)) * stance.shade;
    return project(placed, vertex.position, stance.leaves_and_snow, fract(stance.random + dot(vertex.position, vec3f(137.1, 251.3, 419.7))));
}

@vertex
fn place_fixed(vertex: Vertex) -> Varyings {
    return project(vertex, vertex.position, vec2f(1.0, 0.0), 0.0);
}

@vertex
fn place_scattered(vertex: Vertex, copy: Scattered) -> Varyings {
    return stand(vertex, scattered_stance(copy, fine_height_at(copy.xz)));
}

@vertex
fn place_posed(vertex: Vertex, copy: Posed) -> Varyings {
    return stand(vertex, posed_stance(copy));
}

// Whether to discard a fragment. A partly covered pixel is drawn in that share of the samples. `cut_out.rs` says what
// the mip levels hold.
fn is_hole(in: Varyings) -> bool {
    let size = vec2f(textureDimensions(image));
    let texels = max(length(dpdx(in.uv) * size), length(dpdy(in.uv) * size));
    let level = log2(max(min(texels, max(size.x, size.y) / LEAST_ALPHA_TEXELS), 1.0));
    let alpha = in.colour_and_alpha.a;
    var coverage = alpha * textureSampleLevel(image, image_sampler, in.uv, level).a;
    if part.is_blended == 0u {
        let near = step(part.cutoff, alpha * textureSampleLevel(image, image_sampler, in.uv, 0.0).a);
        let far = step(part.cutoff, alpha) * textureSampleLevel(image, image_sampler, in.uv, max(level, 1.0)).a;
        coverage = mix(near, far, saturate(level));
    }
    return coverage <= fract(dither(in.clip.xy) + in.dither_shift);
}

// Whether a fragment is a gap in a crown that has shed its leaves.
fn is_bare(in: Varyings) -> bool {
    return dither(in.clip.xy) > 0.4 + in.leaves_and_snow.x;
}

fn surface(in: Varyings) -> Texel {
    let albedo = in.colour_and_alpha.rgb * textureSample(image, image_sampler, in.uv).rgb;
    let facet = facet_normal(in.from_eye);
    var normal = select(normalize(in.normal), facet, dot(in.normal, in.normal) < 1e-8);
    // Solids are lit on the side that is seen. Foliage keeps its normal, which stands for the whole crown or tuft.
    normal *= select(1.0, -1.0, material.kind <= 1.0 && dot(normal, facet) < 0.0);
    let snow = snow_on(normal.y, in.leaves_and_snow.y) * select(1.0, 0.45, material.kind > 1.0);
    let own = select(vec2f(material.roughness, material.kind), vec2f(part.roughness, part.metallic * (1.0 - snow)), part.roughness >= 0.0);
    return Texel(vec4f(mix(albedo, SNOW, snow), mix(own.x, material.roughness, snow)), vec4f(normal, own.y), in.clip.z);
}

@fragment
fn draw(in: Varyings) -> Texel {
    let texel = surface(in);
    if is_bare(in) {
        discard;
    }
    return texel;
}

@fragment
fn draw_holed(in: Varyings) -> Texel {
    let texel = surface(in);
    if is_hole(in) || is_bare(in) {
        discard;
    }
    return texel;
}

@fragment
fn cut_out(in: Varyings) {
    if is_hole(in) {
        discard;
    }
}
