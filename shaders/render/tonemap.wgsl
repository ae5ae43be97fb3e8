// From linear light to sRGB pixels: exposure, bloom, tone mapping and the one encoding.

import super::frame::{frame, clamped, dither};
import super::fullscreen::{Pixel};
import talweg::colour::{luminance};

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var bloom: texture_2d<f32>;

// Whether `light` has its exposure and bloom already.
@id(3) override is_composed: bool = false;

// The number of a tone mapping, in the order of the Rust enum `ToneMapping`.
const NEUTRAL = 0u;
const FILMIC = 1u;
// Colours whose brightest part is under this pass through `NEUTRAL` unchanged.
const SHOULDER = 0.7;

fn roll_off(colour: vec3f) -> vec3f {
    let peak = max(max(colour.r, colour.g), colour.b);
    let excess = max(peak - SHOULDER, 0.0) / (1.0 - SHOULDER);
    let rolled = min(peak, SHOULDER) + (1.0 - SHOULDER) * excess / (1.0 + excess);
    // What is too bright to show turns toward white, as film and eyes do.
    return mix(colour * rolled / max(peak, 1e-9), vec3f(rolled), (peak - rolled) / (peak - rolled + 5.0));
}

// An S-curve through mid-grey.
fn filmic(colour: vec3f) -> vec3f {
    let steeper = pow(max(colour, vec3f(1e-9)) / 0.18, vec3f(1.45));
    return steeper / (steeper + 0.82 / 0.18);
}

fn tone_mapped(colour: vec3f) -> vec3f {
    switch frame.tone_mapping {
        case NEUTRAL: { return roll_off(colour); }
        case FILMIC: { return filmic(colour); }
        default: { return saturate(colour); }
    }
}

// A pixel's colour after exposure, with its perceived brightness in w.
fn exposed_at(pixel: vec2f) -> vec4f {
    let texel = vec2i(clamp(pixel, vec2f(0.0), frame.viewport_pixels - 1.0));
    let colour = textureLoad(light, texel, 0).rgb * select(frame.exposure, 1.0, is_composed);
    return vec4f(colour, sqrt(saturate(luminance(colour))));
}

// Bloom spreads over the whole picture, so a tile takes it from the overview.
fn glow_at(pixel: vec2f) -> vec3f {
    if frame.bloom <= 0.0 || is_composed {
        return vec3f(0.0);
    }
    let in_overview = (pixel + frame.tile_origin_pixels) * frame.overview_scale;
    return frame.bloom * textureSampleLevel(bloom, clamped, 0.5 * in_overview / vec2f(textureDimensions(bloom)), 0.0).rgb;
}

// The picture before tone mapping, for an image shader or an EXR.
@fragment
fn draw_composed(in: Pixel) -> @location(0) vec4f {
    let colour = exposed_at(in.position.xy).rgb + glow_at(in.position.xy);
    return vec4f(min(colour, vec3f(60000.0)), textureLoad(light, vec2i(in.position.xy), 0).a);
}

fn tonemapped(pixel: vec2f, colour: vec3f) -> vec4f {
    let linear = tone_mapped(colour + glow_at(pixel));
    let encoded = select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
    // Under half a level of noise hides banding in the sky, and leaves an exact colour exact.
    return vec4f(encoded + (dither(pixel) - 0.5) * 0.7 / 255.0, 1.0);
}

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    return tonemapped(in.position.xy, exposed_at(in.position.xy).rgb);
}

// A picture of one sample a pixel has jagged edges. This blends a pixel with its neighbours where they differ most.
@fragment
fn draw_smoothed(in: Pixel) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let west = exposed_at(pixel - vec2f(1.0, 0.0));
    let east = exposed_at(pixel + vec2f(1.0, 0.0));
    let north = exposed_at(pixel - vec2f(0.0, 1.0));
    let south = exposed_at(pixel + vec2f(0.0, 1.0));
    let across = abs(vec2f(east.w - west.w, south.w - north.w));
    // An edge that runs down the picture is smoothed down it, and never across it.
    let along = 0.25 * across.yx / max(across.x + across.y, 0.15);
    let around = (west.rgb + east.rgb) * along.x + (north.rgb + south.rgb) * along.y;
    return tonemapped(pixel, around + exposed_at(pixel).rgb * (1.0 - 2.0 * (along.x + along.y)));
}
