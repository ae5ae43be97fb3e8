// Calls the water shader for each pixel that shows water.

import super::user_output::{UserOutput, user_output};
import super::underwater::{water_hit, water_under};
import super::frame::{frame, ray_through};
import super::fullscreen::{Pixel};
import super::scene::{footprint_meters};

@fragment
fn draw(in: Pixel) -> UserOutput {
    let ray = ray_through(in.position.xy);
    let hit = water_hit(in.position.xy);
    var result: UserOutput;
    if hit.span.y > hit.span.x {
        let entry = frame.eye + ray * hit.span.x;
        let footprint = footprint_meters(hit.span.x, hit.normal, -normalize(ray));
        let pos = entry.xz + frame.offset_meters;
        let under = water_under(entry.xz, hit);
        let water = user::run(WaterPoint(pos, under.x, under.yz, frame.time_secs, footprint));
        let inner_light = vec4f(water.absorption, water.opacity);
        result = user_output(vec4f(water.tint, water.roughness), water.normal, water.foam, inner_light, false);
    } else {
        discard;
    }
    return result;
}
