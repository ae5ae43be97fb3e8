// The glow around what is brighter than white: that light is halved in size again and again, and the halves are summed on
// the way back up.

import super::frame::{frame, clamped};
import super::fullscreen::{Pixel};

@group(1) @binding(0) var source: texture_2d<f32>;

// The most that a pixel adds to the glow. One glint of the sun must not flood the picture, or flicker as it comes and
// goes.
const MAX_EXCESS = 12.0;

// One bilinear tap. `at` is in the source's texels.
fn tap(at: vec2f) -> vec3f {
    return textureSampleLevel(source, clamped, at / vec2f(textureDimensions(source)), 0.0).rgb;
}

// Four bilinear taps at `reach` texels from `at`, which together make a tent filter.
fn taps_around(at: vec2f, reach: f32) -> mat4x3f {
    return mat4x3f(tap(at - reach), tap(at + vec2f(reach, -reach)), tap(at + vec2f(-reach, reach)), tap(at + reach));
}

// The part of `light` that glows. The glow starts a little under white, so that it has no visible edge.
fn excess(light: vec3f) -> vec3f {
    let exposed = light * frame.exposure;
    let peak = max(max(exposed.r, exposed.g), max(exposed.b, 1e-4));
    return exposed * min(peak * smoothstep(0.7, 2.0, peak), MAX_EXCESS) / peak;
}

@fragment
fn draw_excess(in: Pixel) -> @location(0) vec4f {
    let taps = taps_around(2.0 * in.position.xy, 0.75);
    return vec4f(0.25 * (excess(taps[0]) + excess(taps[1]) + excess(taps[2]) + excess(taps[3])), 0.0);
}

@fragment
fn draw_halved(in: Pixel) -> @location(0) vec4f {
    return vec4f(taps_around(2.0 * in.position.xy, 1.0) * vec4f(0.25), 0.0);
}

@fragment
fn draw_doubled(in: Pixel) -> @location(0) vec4f {
    return vec4f(taps_around(0.5 * in.position.xy, 0.5) * vec4f(0.25), 0.0);
}
