// Calls the image shader for each pixel.

import common::finite::{has_non_finite};
import contract::image::{tile};
import super::frame::{frame, depth_from_nearness};
import super::fullscreen::{Pixel};
import super::user_output::{NON_FINITE_COLOUR};

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let texel = textureLoad(tile, vec2i(in.position.xy), 0);
    let uv = (in.position.xy + frame.tile_origin_pixels) / frame.whole_pixels;
    let colour = user::run(ImagePoint(uv, frame.whole_pixels, texel.rgb, depth_from_nearness(texel.a), frame.time_secs));
    return vec4f(select(clamp(colour, vec3f(0.0), vec3f(60000.0)), NON_FINITE_COLOUR, has_non_finite(vec4f(colour, 0.0))), texel.a);
}
