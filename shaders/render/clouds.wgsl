// A slab of cloud: its density, its shadow, and a march through it.

import super::frame::{frame, repeating, reach_meters, span_in_box};
import super::scene::{cloud_noise};

// Whether the scene has clouds. This is an override and not a uniform, since some drivers run both sides of every
// branch.
@id(0) override has_clouds: bool = false;

// A cloud's broad shape, positive inside its outline. Broad noise says where clouds are and how tall.
fn cloud_body(world: vec3f) -> f32 {
    let rise = (world.y - frame.cloud_altitude_meters) / frame.cloud_thickness_meters;
    let p = (world.xz - frame.cloud_travel_meters) / frame.cloud_size_meters;
    let broad = textureSampleLevel(cloud_noise, repeating, vec3f(p / 9.0, 0.3 + 0.012 * rise), 0.0).x;
    let inset = (reach_meters(frame.cloud_extent) - abs(world.xz)) / frame.cloud_size_meters;
    let cover = (broad - 1.0 + frame.cloud_coverage) * 3.0 - 1.5 * saturate(1.0 - 2.0 * min(inset.x, inset.y));
    return min(cover, 1.0) - rise * rise - 2.0 * max(0.12 - rise, 0.0);
}

// A cloud's density, from 0 to 1. Fine noise erodes billows into the body, and wisps into the billows.
fn cloud_density(world: vec3f, body: f32) -> f32 {
    let p = vec3f(world.xz - frame.cloud_travel_meters, world.y) / frame.cloud_size_meters;
    let billows = textureSampleLevel(cloud_noise, repeating, p * 0.8, 0.0).y;
    let wisps = textureSampleLevel(cloud_noise, repeating, p.yzx * 2.9, 0.0).y;
    return saturate((body - 0.55 * billows - 0.22 * wisps) * 3.0);
}

// An approximate density, good enough for shading at a third of the cost.
fn mean_cloud_density(world: vec3f) -> f32 {
    return saturate((cloud_body(world) - 0.22) * 3.0);
}

fn cloud_span(origin: vec3f, direction: vec3f) -> vec2f {
    let reach = reach_meters(frame.cloud_extent);
    let low = vec3f(-reach.x, frame.cloud_altitude_meters, -reach.y);
    let high = vec3f(reach.x, frame.cloud_altitude_meters + frame.cloud_thickness_meters, reach.y);
    return max(span_in_box(origin, direction, low, high), vec2f(0.0));
}

// The share of sunlight that gets through to a point.
fn light_through_clouds(world: vec3f) -> f32 {
    let span = cloud_span(world, frame.sun_direction);
    // The uniform is tested last, so that it does not become a separate branch; see `opaque.wgsl`.
    if !has_clouds || span.y <= span.x || frame.has_sun_shadows == 0u {
        return 1.0;
    }
    var density = 0.0;
    for (var step = 0; step < 3; step++) {
        let t = (f32(step) + fract(0.5 + frame.sample_number * 0.61803399)) / 4.0;
        density += mean_cloud_density(world + frame.sun_direction * mix(span.x, span.y, t));
    }
    return mix(0.15, 1.0, exp(-1.5 * density));
}

struct CloudLight {
    // The light from the cloud, premultiplied by `1 - clear`.
    light: vec3f,
    clear: f32,
    distance_meters: f32,
}

// The length of one step of the march. Steps lengthen with distance, and with the room to the nearest cloud.
fn stride_meters(distance_meters: f32, body: f32) -> f32 {
    let shortest = frame.cloud_thickness_meters * 3.0 / f32(frame.cloud_steps);
    let in_cloud = shortest * (1.0 + distance_meters / (12.0 * frame.cloud_size_meters));
    // The room is a true length, which distance must not stretch, or a far stride would leap a whole cloud.
    return in_cloud + 9.0 * shortest * saturate(0.05 - body);
}

fn march_clouds(direction: vec3f, limit_meters: f32, offset: f32, soft_light: vec3f) -> CloudLight {
    var result = CloudLight(vec3f(0.0), 1.0, 0.0);
    let span = cloud_span(frame.eye, direction);
    // Far clouds are finer than the steps, so they fade out instead of turning to noise.
    let horizon = 30.0 * frame.cloud_size_meters + abs(frame.eye.y - frame.cloud_altitude_meters);
    let end = min(min(span.y, limit_meters), min(horizon, span.x + 12.0 * frame.cloud_size_meters));
    if !has_clouds || end <= span.x {
        return result;
    }
    let toward_sun = max(dot(direction, frame.sun_direction), 0.0);
    let sun = frame.sun_light * (0.62 + 0.9 * pow(toward_sun, 8.0));
    let thickness = frame.cloud_thickness_meters;

    var distance = span.x;
    for (var step = 0u; step < 3u * frame.cloud_steps && distance < end && result.clear > 0.02; step++) {
        // Rays that stride by the room ahead arrive at a cloud in step, and would slice it. So each looks ahead
        // by a share of its own, which must not change its strides.
        let world = frame.eye + direction * (distance + offset * stride_meters(distance, 1.0));
        let body = cloud_body(world);
        let stride = stride_meters(distance, cloud_body(frame.eye + direction * distance));
        let density = cloud_density(world, body);
        if density > 0.0 {
            let near = world + frame.sun_direction * thickness * 0.12;
            let far = world + frame.sun_direction * thickness * 0.45;
            let shade = cloud_density(near, cloud_body(near)) + mean_cloud_density(far);
            let rise = (world.y - frame.cloud_altitude_meters) / thickness;
            let light = sun * (0.1 + 0.9 * exp(-1.5 * shade)) + soft_light * (0.9 + 0.5 * rise);
            let fade = 1.0 - smoothstep(0.6, 1.0, distance / horizon);
            let stopped = (1.0 - exp(-11.0 * density * stride / thickness)) * fade;
            result.light += light * stopped * result.clear;
            result.distance_meters += distance * stopped * result.clear;
            result.clear *= 1.0 - stopped;
        }
        distance += stride;
    }
    result.distance_meters /= max(1.0 - result.clear, 1e-6);
    return result;
}
