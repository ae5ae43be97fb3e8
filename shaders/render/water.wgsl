// Sea, lakes and streams, over the lit picture.

import super::user_output::{NON_FINITE_COLOUR, user_output_at};
import super::underwater::{water_hit, water_under};
import super::enclosures::{daylight_at, has_solids};
import super::frame::{frame, cell_meters, disc_point, dither, height_at, ray_through, taps};
import super::fullscreen::{Pixel};
import super::light::{grazing, highlight, soft_light, sun_visibility};
import super::scene::{FAR_METERS, footprint_meters, sharp_sky_light};
import super::gbuffer_read::{depth_meters_at, with_depth};

// The lit picture. It takes the binding of the albedos, which this pass does not use.
@group(2) @binding(1) var lit: texture_2d<f32>;

const REFRACTIVE_INDEX = 1.333;

// Projects a point to its pixel, with its depth in z.
fn project(world: vec3f) -> vec3f {
    let clip = frame.clip_from_world * vec4f(world, 1.0);
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * frame.viewport_pixels, clip.w);
}

fn is_in_picture(at: vec3f) -> bool {
    return at.z > 0.0 && all(at.xy > vec2f(0.0)) && all(at.xy < frame.viewport_pixels);
}

fn lit_at(pixel: vec2f) -> vec3f {
    return textureLoad(lit, vec2i(clamp(pixel, vec2f(0.0), frame.viewport_pixels - 1.0)), 0).rgb;
}

// The light of the bed around `centre`. Taps that land on something above the water are left out, or that object would
// bleed in.
fn bed_light(pixel: vec2f, centre: vec2f, radius_pixels: f32, level: f32) -> vec3f {
    var sum = vec4f(lit_at(pixel), 1.0) * 1e-3;
    for (var tap = 0u; tap < taps(); tap++) {
        let offset = disc_point(f32(tap), f32(taps())) * radius_pixels;
        let at = clamp(centre + offset, vec2f(0.5), frame.viewport_pixels - 0.5);
        let depth = depth_meters_at(at);
        let is_submerged = depth < FAR_METERS && frame.eye.y + ray_through(at).y * depth < level;
        sum += vec4f(textureLoad(lit, vec2i(at), 0).rgb, 1.0) * f32(is_submerged);
    }
    return sum.rgb / sum.a;
}

// Like `mirrored`, by the picture's depths and not the height grid, which knows nothing of arches and roofs.
fn mirrored_in_picture(origin: vec3f, direction: vec3f, roughness: f32, first_step: f32, random: f32) -> vec3f {
    // Under a roof, a ray that meets nothing in the picture most likely meets rock, unless it heads for sky that can be seen.
    let far = project(frame.eye + direction);
    let daylight = select(daylight_at(origin, direction), 1.0, is_in_picture(far) && depth_meters_at(far.xy) >= FAR_METERS);
    let sky = sharp_sky_light(direction, roughness) * daylight * daylight * daylight;
    let steps = 8u + 5u * taps();
    let growth = pow(max(length(frame.size_meters) / first_step, 1.0), 1.0 / f32(steps));
    var span = vec2f(0.0, first_step * pow(growth, random));
    var is_behind = false;
    var at: vec3f;
    // The ray goes on until it passes behind something, and the last steps halve the span in which it did.
    var halvings = 0u;
    for (var step = 0u; step < steps + 5u && halvings < 5u; step++) {
        let reach = select(span.y, 0.5 * (span.x + span.y), is_behind);
        let probe = project(origin + direction * reach);
        if !is_in_picture(probe) {
            break;
        }
        let behind = probe.z - depth_meters_at(probe.xy);
        halvings += u32(is_behind);
        if behind > 0.0 && behind < 1.2 * (growth - 1.0) * reach {
            is_behind = true;
            at = probe;
            span.y = reach;
        } else {
            span = vec2f(reach, select(reach * growth, span.y, is_behind));
        }
    }
    return mix(select(sky, lit_at(at.xy), is_behind), sky, smoothstep(0.2, 0.45, roughness));
}

// What a reflected ray meets: land that is in the picture, or else the sky.
fn mirrored(origin: vec3f, direction: vec3f, roughness: f32, first_step: f32, random: f32) -> vec3f {
    if has_solids {
        return mirrored_in_picture(origin, direction, roughness, first_step, random);
    }
    let sky = sharp_sky_light(direction, roughness);
    let longest = min((frame.height_range_meters.y - origin.y) / max(direction.y, 1e-3), length(frame.size_meters));
    if longest <= first_step || roughness > 0.45 {
        return sky;
    }
    let steps = 4u + 2u * taps();
    let growth = pow(longest / first_step, 1.0 / f32(steps));
    var reach = first_step * pow(growth, random);
    var before = vec2f(0.0);
    var clearance = 0.0;
    for (var step = 0u; step < steps; step++) {
        let probe = origin + direction * reach;
        clearance = select(probe.y - height_at(probe.xz), FAR_METERS, any(abs(probe.xz) > 0.5 * frame.size_meters));
        if clearance < 0.0 || clearance == FAR_METERS {
            break;
        }
        before = vec2f(reach, clearance);
        reach *= growth;
    }
    if clearance >= 0.0 {
        return sky;
    }
    let hit = project(origin + direction * mix(before.x, reach, before.y / (before.y - clearance)));
    let is_seen = is_in_picture(hit) && depth_meters_at(hit.xy) < FAR_METERS;
    return mix(select(0.25 * sky, lit_at(hit.xy), is_seen), sky, smoothstep(0.2, 0.45, roughness));
}

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let ray = ray_through(pixel);
    let hit = water_hit(pixel);
    let water = user_output_at(pixel);
    let roughness = water.colour_and_roughness.a;
    if roughness < 0.0 {
        return with_depth(NON_FINITE_COLOUR / frame.exposure, hit.span.x);
    }
    let to_eye = -normalize(ray);
    let entry = frame.eye + ray * hit.span.x;
    let is_top = hit.normal.y > 0.5 && hit.span.x > 0.0;
    let half_size = 0.5 * frame.size_meters;
    let is_over_land = all(abs(entry.xz) <= half_size);
    let depth = water_under(entry.xz, hit).x;
    let footprint = footprint_meters(hit.span.x, hit.normal, to_eye);
    let normal = select(hit.normal, normalize(water.normal_and_foam.xyz), is_top);

    // The refracted ray is followed down to the bed, twice over, since the bed is not level.
    var path = (hit.span.y - hit.span.x) * length(ray);
    var behind = lit_at(pixel);
    if is_top && is_over_land {
        let bent = refract(-to_eye, normal, 1.0 / REFRACTIVE_INDEX);
        let descent = max(-bent.y, 0.2);
        let deeper = water_under(clamp(entry.xz + bent.xz * depth / descent, -half_size, half_size), hit).x;
        let bent_path = 0.5 * (depth + deeper) / descent;
        let bed = project(entry + bent * bent_path);
        let blur_meters = roughness * roughness * 2.0 * bent_path;
        let blur = min(blur_meters / (bed.z * frame.pixel_radians), 0.03 * frame.viewport_pixels.y);
        behind = bed_light(pixel, select(pixel, bed.xy, is_in_picture(bed)), blur, hit.level);
        // Light has come down to the bed through the water too.
        path = min(path, bent_path) + deeper;
    }

    let random = dither(pixel);
    let sun = frame.sun_light * sun_visibility(entry, hit.normal, random);
    let daylight = soft_light(vec3f(0.0, 1.0, 0.0)) * daylight_at(entry, hit.normal) + sun * saturate(frame.sun_direction.y);
    let clear = exp(-water.inner_light.rgb * min(path, 1e9)) * (1.0 - saturate(water.inner_light.a));
    var colour = mix(water.colour_and_roughness.rgb * daylight, behind, clear);
    if hit.span.x > 0.0 {
        var reflected = reflect(-to_eye, normal);
        reflected.y = select(reflected.y, abs(reflected.y), is_top);
        let mirror = mirrored(entry, reflected, select(1.0, roughness, is_top), 4.0 * footprint, random);
        let reflectance = 0.02 + 0.98 * grazing(dot(normal, to_eye)) * (1.0 - roughness);
        let of_sun = 0.02 + 0.98 * grazing(dot(to_eye, normalize(to_eye + frame.sun_direction)));
        let glint = highlight(normal, to_eye, roughness) * of_sun;
        colour = mix(colour, mirror, reflectance) + sun * min(glint, 12.0);
        colour = mix(colour, 0.85 * daylight, water.normal_and_foam.w * f32(is_top));
    }
    // A stream thins out into wet ground, and has no edge of its own.
    colour = mix(lit_at(pixel), colour, select(1.0, saturate(depth / (0.02 * cell_meters())), hit.is_stream));
    return with_depth(colour, select(hit.span.y, hit.span.x, hit.span.x > 0.0));
}
