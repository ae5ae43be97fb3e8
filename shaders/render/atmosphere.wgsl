// Haze, fog and clouds, over everything else. The result is blended into the running mean of the samples.

import talweg::hash::{hash2, unit_float};
import super::clouds::{march_clouds};
import super::fog::{march_fog};
import super::frame::{frame, ray_through};
import super::fullscreen::{Pixel};
import super::light::{soft_light};
import super::scene::{FAR_METERS, sky_light};

@group(2) @binding(0) var lit: texture_2d<f32>;
// The lit picture with its water. Texels are empty where there is no water.
@group(2) @binding(1) var watered: texture_2d<f32>;

fn light_and_depth(pixel: vec2f) -> vec4f {
    let water = textureLoad(watered, vec2i(pixel), 0);
    return select(textureLoad(lit, vec2i(pixel), 0), water, water.a > 0.0);
}

// The inverse of `depth_from_nearness`, for a depth that `with_depth` has packed.
fn nearness_of(texel: vec4f) -> f32 {
    return 0.1 / texel.a;
}

@fragment
fn draw_clear(in: Pixel) -> @location(0) vec4f {
    let texel = light_and_depth(in.position.xy);
    return vec4f(texel.rgb, nearness_of(texel));
}

// The share of light that haze lets through. Haze thins with height, so that peaks stand out of it.
fn clearness(direction: vec3f, distance: f32) -> f32 {
    if frame.haze_meters == 0.0 {
        return 1.0;
    }
    let scale = max(frame.height_range_meters.y - frame.height_range_meters.x, 0.05 * frame.haze_meters);
    let middle = 0.5 * (frame.height_range_meters.x + frame.height_range_meters.y);
    let ends = max((frame.eye.y + vec2f(0.0, direction.y * distance) - middle) / scale, vec2f(-1.0));
    let densities = exp(-ends);
    let mean = select((densities.x - densities.y) / (ends.y - ends.x), densities.x, abs(ends.y - ends.x) < 1e-2);
    return exp2(-mean * distance / frame.haze_meters);
}

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let texel = light_and_depth(in.position.xy);
    let ray = ray_through(in.position.xy);
    let direction = normalize(ray);
    let is_sky = texel.a > 50000.0;
    let distance = select(texel.a * frame.size_meters.x * length(ray), FAR_METERS, is_sky);

    // Thin haze is blue, like the sky overhead; thick haze becomes the horizon.
    let horizon = sky_light(normalize(vec3f(direction.x, 0.02, direction.z)), 0.0);
    let haze = select(horizon, frame.backdrop_colour / frame.exposure, frame.has_plain_backdrop != 0u);
    let by_wavelength = select(vec3f(0.72, 1.0, 1.5), vec3f(1.0), frame.has_plain_backdrop != 0u);
    var colour = texel.rgb;
    if !is_sky {
        colour = mix(haze, colour, pow(vec3f(max(clearness(direction, distance), 1e-6)), by_wavelength));
    }
    // An even dither would show as hatching on a cloud.
    let offset = fract(unit_float(hash2(vec2i(in.position.xy), 0u)) + frame.sample_number * 0.61803399);
    let clouds = march_clouds(direction, distance, offset, soft_light(vec3f(0.0, 1.0, 0.0)));
    let cloud_light = mix(haze * (1.0 - clouds.clear), clouds.light, clearness(direction, clouds.distance_meters));
    let fog = march_fog(direction, distance, offset, soft_light(vec3f(0.0, 1.0, 0.0)));
    let fog_light = mix(haze * (1.0 - fog.clear), fog.light, clearness(direction, fog.distance_meters));
    let in_front = select(fog_light + fog.clear * cloud_light, cloud_light + clouds.clear * fog_light, clouds.distance_meters < fog.distance_meters);
    return vec4f(colour * clouds.clear * fog.clear + in_front, nearness_of(texel));
}
