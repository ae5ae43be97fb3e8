// What an image shader can look up. A very large picture is drawn in tiles, and from over 100 pixels away these may give a coarser copy.

import render::frame::{frame, depth_from_nearness};

// Light in rgb, and nearness in alpha.
@group(2) @binding(0) var tile: texture_2d<f32>;
@group(2) @binding(1) var overview: texture_2d<f32>;

// A texture between its texels, with no sampler: a software driver is slow to compile one.
fn between_texels(source: texture_2d<f32>, pixel: vec2f) -> vec4f {
    let last = vec2f(textureDimensions(source) - 1u);
    let at = clamp(pixel - 0.5, vec2f(0.0), last);
    let first = vec2i(at);
    let next = min(first + 1, vec2i(last));
    let north = mix(textureLoad(source, first, 0), textureLoad(source, vec2i(next.x, first.y), 0), fract(at.x));
    let south = mix(textureLoad(source, vec2i(first.x, next.y), 0), textureLoad(source, next, 0), fract(at.x));
    return mix(north, south, fract(at.y));
}

fn picture_at(uv: vec2f) -> vec4f {
    let in_whole = saturate(uv) * frame.whole_pixels;
    let in_tile = in_whole - frame.tile_origin_pixels;
    if all(in_tile >= vec2f(0.0)) && all(in_tile <= frame.viewport_pixels) {
        return between_texels(tile, in_tile);
    }
    return between_texels(overview, in_whole * frame.overview_scale);
}

/// `ImagePoint.colour` at any `uv`. Past the picture's edge it is the edge's.
fn colour_at(uv: vec2f) -> vec3f {
    return picture_at(uv).rgb;
}

/// `ImagePoint.depth` at any `uv`.
fn depth_at(uv: vec2f) -> f32 {
    return depth_from_nearness(picture_at(uv).a);
}
