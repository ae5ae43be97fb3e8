// Calls the colour shader for each pixel that shows land.

import super::answer::{Answer, answer};
import super::frame::{frame, uv_of};
import super::fullscreen::{Pixel};
import super::scene::{spot_at};
import super::seen::{see};

@fragment
fn draw(pixel: Pixel) -> Answer {
    let seen = see(pixel.position.xy);
    // A shader that can write memory, as one with loops does, may run before the depth test has left the sky out.
    if !seen.is_land {
        return Answer(seen.albedo_and_roughness, vec4f(seen.normal, 0.0), vec4f(0.0));
    }
    let spot = spot_at(seen.world.xz, seen.footprint);
    var s: Surface;
    s.pos = seen.world.xz + frame.offset_meters;
    s.uv = uv_of(seen.world.xz);
    s.time = frame.time_secs;
    s.height = spot.height;
    s.sea_level = frame.sea_level_meters;
    s.normal = select(spot.normal, seen.normal, frame.is_faceted != 0u);
    s.slope = degrees(atan2(length(s.normal.xz), s.normal.y));
    s.curvature = spot.curvature;
    s.flow = spot.flow;
    s.wear = spot.wear;
    s.deposit = spot.deposit;
    s.water_depth = spot.water_depth;
    s.footprint = seen.footprint;
    s.wetness = spot.wetness;

    let paint = user::run(s);
    let bare = 1.0 - 0.85 * seen.wire;
    let colour = vec4f(paint.albedo * bare, paint.roughness);
    return answer(colour, s.normal + paint.bump, 0.0, vec4f(paint.emission * bare, 0.0), spot.is_flawed);
}
