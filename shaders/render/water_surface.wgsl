// Calls the water shader for each pixel that shows water.

import super::user_output::{UserOutput, user_output};
import super::frame::{frame, ray_through};
import super::fullscreen::{Pixel};
import super::scene::{footprint_meters};

// What `water_points.wgsl` wrote.
@group(2) @binding(0) var water_points: texture_2d<f32>;

@fragment
fn draw(in: Pixel) -> UserOutput {
    let ray = ray_through(in.position.xy);
    let point = textureLoad(water_points, vec2i(in.position.xy), 0);
    let pos = (frame.eye + ray * point.x).xz + frame.offset_meters;
    let footprint = footprint_meters(point.x, vec3f(0.0, 1.0, 0.0), -normalize(ray));
    // A shader that can write memory, as one with loops does, may run before the depth test has left dry pixels out.
    var water = clear_water();
    if any(point != vec4f(0.0)) {
        water = user::run(WaterPoint(pos, point.y, point.zw, frame.time_secs, footprint));
    }
    let inner_light = vec4f(water.absorption, water.opacity);
    return user_output(vec4f(water.tint, water.roughness), water.normal, water.foam, inner_light, false);
}
