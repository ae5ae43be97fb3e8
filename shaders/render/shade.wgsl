// Lights every pixel once.

import super::user_output::{NON_FINITE_COLOUR, user_output_at};
import super::enclosures::{daylight_at};
import super::frame::{frame, dither, ray_through};
import super::fullscreen::{Pixel};
import super::gbuffer::{FOLIAGE, LAND, LEAF, facet_normal};
import super::horizon::{source_of};
import super::light::{Lit, shine, sun_visibility};
import super::night::{night_sky};
import super::scene::{FAR_METERS, backdrop, grid_lookup, openness_at, probed};
import super::gbuffer_read::{VisiblePoint, read_gbuffer, with_depth};
import super::waterfall_sites::{spray_wetness_at};

const MASK_COLOUR = vec3f(0.9, 0.1, 0.04);

fn shaded(pixel: Pixel, visible: VisiblePoint, tint: f32) -> vec4f {
    let paint = user_output_at(pixel.position.xy);
    let is_foliage = visible.kind >= FOLIAGE;
    let is_on_land = visible.is_land || all(abs(visible.world.xz) < 0.499 * frame.size_meters);
    let normal = normalize(paint.normal_and_foam.xyz);
    // A shadow is looked up just off the triangle that was drawn, whose normal a displaced or solid mesh does not store.
    let facet = facet_normal(visible.world - frame.eye);
    let has_facet = visible.is_land && (visible.kind != LAND || visible.own_share > 0.0) && dot(facet, visible.normal) > 0.2;
    let off_surface = select(select(visible.normal, facet, has_facet), frame.sun_direction, is_foliage);
    let wetness = spray_wetness_at(visible.world) * f32(!is_foliage);
    let roughness = paint.colour_and_roughness.a;
    let surface = Lit(
        mix(paint.colour_and_roughness.rgb, MASK_COLOUR, tint) * (1.0 - 0.55 * wetness),
        min(roughness, mix(roughness, 0.35, wetness)),
        select(paint.normal_and_foam.w, 0.0, is_foliage),
        normal,
        sun_visibility(visible.world, off_surface, dither(pixel.position.xy)),
        mix(select(1.0, openness_at(source_of(visible.world.xz).xz), is_on_land), 1.0, visible.own_share),
        daylight_at(visible.origin, normalize(visible.normal + 0.5 * normal)) * (1.0 - saturate(paint.inner_light.a)),
        visible.own_share * (0.55 - 0.55 * normal.y),
        select(0.0, 0.35, is_foliage),
    );
    // Light that has passed through a leaf is yellower than what it reflects.
    let against_sun = saturate(0.4 - 0.6 * dot(visible.to_eye, frame.sun_direction)) * f32(visible.kind >= LEAF);
    let glow = surface.albedo * vec3f(1.0, 1.0, 0.4) * frame.sun_light * (surface.sun * against_sun * against_sun * 0.7);
    let colour = shine(surface, visible.to_eye) + glow + paint.inner_light.rgb;
    return with_depth(select(colour, NON_FINITE_COLOUR / frame.exposure, surface.roughness < 0.0), visible.depth_meters);
}

@fragment
fn draw(pixel: Pixel) -> @location(0) vec4f {
    return shaded(pixel, read_gbuffer(pixel.position.xy), 0.0);
}

// Shades a pixel and tints it by a mask, while that mask is being painted.
@fragment
fn draw_tinted(pixel: Pixel) -> @location(0) vec4f {
    let visible = read_gbuffer(pixel.position.xy);
    let value = grid_lookup(probed, visible.world.xz, 0.0);
    let is_on_land = all(abs(visible.world.xz) < 0.5 * frame.size_meters);
    return shaded(pixel, visible, 0.4 * saturate(value.x) * value.y * f32(is_on_land));
}

@fragment
fn draw_sky(pixel: Pixel) -> @location(0) vec4f {
    return with_depth(backdrop(normalize(ray_through(pixel.position.xy))), FAR_METERS);
}

@fragment
fn draw_night_sky(pixel: Pixel) -> @location(0) vec4f {
    return with_depth(night_sky(normalize(ray_through(pixel.position.xy))), FAR_METERS);
}
