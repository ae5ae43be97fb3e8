// From linear light to sRGB pixels: exposure, tone mapping and the one encoding.

import super::frame::{frame, clamped, dither};
import super::fullscreen::{Pixel};
import talweg::colour::{luminance};

@group(1) @binding(0) var light: texture_2d<f32>;

// As `ToneMapping`.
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

fn shown_at(pixel: vec2f) -> vec3f {
    let colour = textureSampleLevel(light, clamped, pixel / frame.viewport_pixels, 0.0).rgb * frame.exposure;
    switch frame.tone_mapping {
        case NEUTRAL: { return roll_off(colour); }
        case FILMIC: { return filmic(colour); }
        default: { return saturate(colour); }
    }
}

fn brightness_at(pixel: vec2f) -> f32 {
    return sqrt(saturate(luminance(textureSampleLevel(light, clamped, pixel / frame.viewport_pixels, 0.0).rgb) * frame.exposure));
}

// A picture of one sample a pixel has jagged edges. This blurs along each edge, and never across it.
fn smoothed_at(pixel: vec2f) -> vec3f {
    let falling = brightness_at(pixel + vec2f(0.5, 0.5)) - brightness_at(pixel - vec2f(0.5, 0.5));
    let rising = brightness_at(pixel + vec2f(0.5, -0.5)) - brightness_at(pixel - vec2f(0.5, -0.5));
    let across = vec2f(falling + rising, falling - rising);
    let along = vec2f(-across.y, across.x) / max(length(across), 0.15);
    return 0.5 * (shown_at(pixel + 0.7 * along) + shown_at(pixel - 0.7 * along));
}

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    var linear: vec3f;
    if frame.smooths_edges != 0u {
        linear = smoothed_at(in.position.xy);
    } else {
        linear = shown_at(in.position.xy);
    }
    let encoded = select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
    // Under half a level of noise hides banding in the sky, and leaves an exact colour exact.
    return vec4f(encoded + (dither(in.position.xy) - 0.5) * 0.7 / 255.0, 1.0);
}
