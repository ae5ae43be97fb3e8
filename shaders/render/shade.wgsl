// Lights every pixel once, calling the colour shader for those that show land.

import super::frame::{frame, uv_of};
import super::fullscreen::{Pixel};
import super::light::{shine};
import super::scene::{backdrop, spot_at};
import super::seen::{FLAW_COLOUR, depth_meters_at, is_finite, see, with_depth};

@fragment
fn draw(pixel: Pixel) -> @location(0) vec4f {
    var seen = see(pixel.position.xy);
    let depth = depth_meters_at(pixel.position.xy);
    if seen.is_sky {
        return with_depth(backdrop(-seen.to_eye), depth);
    }
    var emission = vec3f(0.0);
    if seen.is_land {
        let spot = spot_at(seen.world.xz, seen.footprint);
        var s: Surface;
        s.pos = seen.world.xz + frame.offset_meters;
        s.uv = uv_of(seen.world.xz);
        s.time = frame.time_secs;
        s.height = spot.height;
        s.sea_level = frame.sea_level_meters;
        s.normal = select(spot.normal, seen.surface.normal, frame.is_faceted != 0u);
        s.slope = degrees(atan2(length(s.normal.xz), s.normal.y));
        s.curvature = spot.curvature;
        s.flow = spot.flow;
        s.wear = spot.wear;
        s.deposit = spot.deposit;
        s.water_depth = spot.water_depth;
        s.footprint = seen.footprint;

        let paint = user::run(s);
        if spot.is_flawed || !is_finite(paint.albedo + paint.emission + paint.bump + paint.roughness) {
            return with_depth(FLAW_COLOUR / frame.exposure, depth);
        }
        seen.surface.albedo = saturate(paint.albedo) * (1.0 - 0.85 * seen.wire);
        seen.surface.roughness = saturate(paint.roughness);
        seen.surface.normal = normalize(s.normal + paint.bump + vec3f(0.0, 1e-6, 0.0));
        emission = paint.emission * (1.0 - 0.85 * seen.wire);
    }
    return with_depth(shine(seen.surface, seen.to_eye) + emission, depth);
}
