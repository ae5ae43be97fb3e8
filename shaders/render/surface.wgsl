// Calls the water shader for each pixel that shows water.

import super::answer::{Answer, answer};
import super::dive::{dive, water_under};
import super::frame::{frame, ray_through};
import super::fullscreen::{Pixel};
import super::scene::{footprint_meters};

@fragment
fn draw(in: Pixel) -> Answer {
    let ray = ray_through(in.position.xy);
    let wet = dive(in.position.xy);
    var result: Answer;
    if wet.span.y > wet.span.x {
        let entry = frame.eye + ray * wet.span.x;
        let footprint = footprint_meters(wet.span.x, wet.normal, -normalize(ray));
        let pos = entry.xz + frame.offset_meters;
        let under = water_under(entry.xz, wet);
        let water = user::run(WaterPoint(pos, under.x, under.yz, frame.time_secs, footprint));
        let inner_light = vec4f(water.absorption, water.opacity);
        result = answer(vec4f(water.tint, water.roughness), water.normal, water.foam, inner_light, false);
    } else {
        discard;
    }
    return result;
}
