// Depth of field. Each pixel gathers the light of the pixels whose blur reaches it.

import super::frame::{frame, depth_from_nearness};
import super::fullscreen::{Pixel};
import super::opaque::{opaque};

// Light in rgb, and nearness in alpha.
@group(1) @binding(0) var sharp: texture_2d<f32>;
// The whole picture, which is `sharp` itself unless that is a tile.
@group(1) @binding(1) var whole: texture_2d<f32>;

// The radius of a point's blur, which is above 0 in front of the focus.
fn blur_pixels(nearness: f32, focus_meters: f32) -> f32 {
    let pixels = frame.defocus_pixel_meters * (1.0 / depth_from_nearness(nearness) - 1.0 / focus_meters);
    return clamp(pixels, -frame.widest_blur_pixels, frame.widest_blur_pixels);
}

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let in_middle = depth_from_nearness(textureLoad(whole, textureDimensions(whole) / 2u, 0).a);
    let focus_meters = select(in_middle, frame.focus_meters, frame.focus_meters > 0.0);
    let own = textureLoad(sharp, vec2i(in.position.xy), 0);
    let own_blur = blur_pixels(own.a, focus_meters);
    let count = opaque(48u * frame.taps, sharp);
    var sum = own.rgb;
    var total = 1.0;
    for (var tap = 0u; tap < count; tap++) {
        // Taps crowd toward the middle, where slight blurs need them, and count for the area that they stand for.
        let share = (f32(tap) + 0.5) / f32(count);
        let reach = 0.5 + share * frame.widest_blur_pixels;
        let area = 6.2831853 * reach * frame.widest_blur_pixels / f32(count);
        let angle = f32(tap) * 2.39996323;
        let at = clamp(in.position.xy + reach * vec2f(cos(angle), sin(angle)), vec2f(0.0), frame.viewport_pixels - 1.0);
        let other = textureLoad(sharp, vec2i(at), 0);
        let blur = blur_pixels(other.a, focus_meters);
        // What lies behind a pixel cannot spread over it.
        let spread = select(abs(blur), min(abs(blur), 1.5 * abs(own_blur)), blur < own_blur);
        // A tap that does not reach this pixel counts as more of what has, so a blurred outline fades evenly.
        sum += area * mix(sum / total, other.rgb, saturate(spread - reach + 0.5));
        total += area;
    }
    return vec4f(sum / total, own.a);
}
