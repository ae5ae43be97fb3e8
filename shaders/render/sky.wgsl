// Calls the sky shader for each pixel of the backdrop.

import common::finite::{has_non_finite};
import super::frame::{frame, ray_through};
import super::fullscreen::{Pixel};
import super::user_output::{NON_FINITE_COLOUR};

// The backdrop as it would be without the shader, with the sky's depth in alpha.
@group(2) @binding(0) var clear_sky: texture_2d<f32>;

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let clear = textureLoad(clear_sky, vec2i(in.position.xy), 0);
    let direction = normalize(ray_through(in.position.xy));
    let light = user::run(SkyRay(direction, clear.rgb, frame.sun_direction, frame.sun_light, frame.time_secs, frame.pixel_radians));
    let is_non_finite = has_non_finite(vec4f(light, 0.0));
    return vec4f(select(clamp(light, vec3f(0.0), vec3f(60000.0)), NON_FINITE_COLOUR / frame.exposure, is_non_finite), clear.a);
}
