// Fog in the valleys: a layer with a billowing top, which the land casts its shadows into.
import super::clouds::{CloudLight};
import super::frame::{frame, repeating, reach_meters, span_in_box, taps};
import super::horizon::{has_horizon};
import super::scene::{cloud_noise, comparison, shadow_depths};

// Whether the scene has fog. This is an override and not a uniform, since some drivers run both sides of every branch.
@id(1) override has_fog: bool = false;

// How far the fog's top rises and sinks, in multiples of the fog's depth.
fn swell() -> f32 {
    return 0.9 * frame.fog_billows;
}

// How far a point is under the fog's top, in multiples of the fog's depth.
fn sunk_in_fog(world: vec3f) -> f32 {
    let p = vec3f(world.xz - 0.3 * frame.wind_meters_per_sec * frame.time_secs, world.y) / frame.fog_depth_meters;
    let banks = textureSampleLevel(cloud_noise, repeating, p / 47.0, 0.0).x;
    let billows = textureSampleLevel(cloud_noise, repeating, p / 9.0, 0.0).y;
    return (frame.fog_top_meters - world.y) / frame.fog_depth_meters + swell() * (0.9 * banks - 0.9 * billows - 0.1);
}

fn sun_in_fog(world: vec3f) -> f32 {
    let clip = frame.shadow_from_world[0] * vec4f(world, 1.0);
    let lit = textureSampleCompareLevel(shadow_depths, comparison, clip.xy * vec2f(0.5, -0.5) + 0.5, 0, max(clip.z, 0.0));
    return select(1.0, lit, max(abs(clip.x), abs(clip.y)) < 1.0 && frame.has_sun_shadows != 0u);
}

fn march_fog(direction: vec3f, limit_meters: f32, offset: f32, soft_light: vec3f) -> CloudLight {
    var result = CloudLight(vec3f(0.0), 1.0, 0.0);
    let reach = reach_meters(select(1u, 2u, has_horizon() || frame.sea_extent == 2u));
    let top = frame.fog_top_meters + 0.8 * swell() * frame.fog_depth_meters;
    let span = span_in_box(frame.eye, direction, vec3f(-reach.x, frame.base_meters, -reach.y), vec3f(reach.x, top, reach.y));
    let start = max(span.x, 0.0);
    let length = min(min(span.y, limit_meters) - start, 30.0 * max(frame.fog_visibility_meters, frame.fog_depth_meters));
    if !has_fog || length <= 0.0 {
        return result;
    }
    let sun = frame.sun_light * (0.2 + 0.55 * saturate(frame.sun_direction.y) + 0.6 * pow(saturate(dot(direction, frame.sun_direction)), 6.0));
    let steps = f32(8u + 3u * taps());
    for (var step = 0.0; step < steps && result.clear > 0.01; step += 1.0) {
        // Steps lengthen, since what is near hides what is far.
        let share = (step + offset) / steps;
        let distance = start + length * share * share;
        let world = frame.eye + direction * distance;
        let sunk = sunk_in_fog(world);
        let stopped = 1.0 - exp2(-smoothstep(0.0, 0.4, sunk) * 2.0 * share * length / (steps * frame.fog_visibility_meters));
        let dimming = exp2(-1.5 * max(sunk, 0.0) * min(frame.fog_depth_meters / frame.fog_visibility_meters, 2.0));
        result.light += (sun * (0.12 + 0.88 * sun_in_fog(world) * dimming) + soft_light) * stopped * result.clear;
        result.distance_meters += distance * stopped * result.clear;
        result.clear *= 1.0 - stopped;
    }
    result.light *= frame.fog_colour;
    result.distance_meters /= max(1.0 - result.clear, 1e-6);
    return result;
}
