// Lights every pixel once.

import super::answer::{FLAW_COLOUR, answer_at};
import super::frame::{frame, dither, ray_through};
import super::fullscreen::{Pixel};
import super::gbuffer::{FOLIAGE};
import super::light::{Lit, shine, sun_visibility};
import super::scene::{FAR_METERS, backdrop, openness_at};
import super::seen::{see, with_depth};

@fragment
fn draw(pixel: Pixel) -> @location(0) vec4f {
    let seen = see(pixel.position.xy);
    let paint = answer_at(pixel.position.xy);
    let is_foliage = seen.kind == FOLIAGE;
    let is_on_land = seen.is_land || all(abs(seen.world.xz) < 0.499 * frame.size_meters);
    let surface = Lit(
        paint.colour_and_roughness.rgb,
        paint.colour_and_roughness.a,
        select(saturate(seen.kind), 0.0, is_foliage),
        normalize(paint.normal_and_foam.xyz),
        sun_visibility(seen.world, select(seen.normal, frame.sun_direction, is_foliage), dither(pixel.position.xy)),
        select(1.0, openness_at(seen.world.xz), is_on_land),
        select(0.0, 0.35, is_foliage),
    );
    let colour = shine(surface, seen.to_eye) + paint.inner_light.rgb;
    return with_depth(select(colour, FLAW_COLOUR / frame.exposure, surface.roughness < 0.0), seen.depth_meters);
}

@fragment
fn draw_sky(pixel: Pixel) -> @location(0) vec4f {
    return with_depth(backdrop(normalize(ray_through(pixel.position.xy))), FAR_METERS);
}
