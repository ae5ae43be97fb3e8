// Sea and lakes, over the lit picture. Neither has a mesh: the sea is a box, and a lake is a plane that is found from
// the bed seen through it.

import super::frame::{frame, clamped, disc_point, dither, height_at, ray_through, reach_meters, span_in_box};
import super::fullscreen::{Pixel};
import super::light::{grazing, highlight, soft_light, sun_visibility};
import super::scene::{FAR_METERS, footprint_meters, grid_lookup, maps, sharp_sky_light};
import super::seen::{FLAW_COLOUR, depth_meters_at, is_finite, with_depth};

@group(2) @binding(3) var lit: texture_2d<f32>;

const REFRACTIVE_INDEX = 1.333;
const BLUR_TAPS = 6;
const MIRROR_STEPS = 14;

// The stretch of a pixel's ray that is under water.
struct Dive {
    // Depths from the eye.
    span: vec2f,
    level: f32,
    // The face that the ray came in by.
    normal: vec3f,
}

fn dive(ray: vec3f, solid_depth: f32) -> Dive {
    let up = vec3f(0.0, 1.0, 0.0);
    let solid = frame.eye + ray * solid_depth;
    let lake_depth = grid_lookup(maps, solid.xz, 0.0).w;
    var level = frame.sea_level_meters;
    var extent = frame.sea_extent;
    if lake_depth > 0.0 && all(abs(solid.xz) < reach_meters(1u)) {
        level = height_at(solid.xz) + lake_depth;
        extent = 1u;
    }
    let reach = reach_meters(extent);
    let bottom = select(frame.base_meters, -FAR_METERS, extent == 2u);
    let span = span_in_box(frame.eye, ray, vec3f(-reach.x, bottom, -reach.y), vec3f(reach.x, level, reach.y));
    if extent == 0u || level <= bottom {
        return Dive(vec2f(0.0), level, up);
    }
    let entry = frame.eye + ray * span.x;
    let outward = abs(entry.xz) / reach;
    let side = select(vec3f(0.0, 0.0, sign(entry.z)), vec3f(sign(entry.x), 0.0, 0.0), outward.x > outward.y);
    let normal = select(up, side, max(outward.x, outward.y) > 0.99999);
    return Dive(vec2f(max(span.x, 0.0), min(span.y, solid_depth)), level, normal);
}

// The pixel, and in z the depth.
fn project(world: vec3f) -> vec3f {
    let clip = frame.clip_from_world * vec4f(world, 1.0);
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * frame.viewport_pixels, clip.w);
}

fn is_in_picture(at: vec3f) -> bool {
    return at.z > 0.0 && all(at.xy > vec2f(0.0)) && all(at.xy < frame.viewport_pixels);
}

fn lit_at(pixel: vec2f) -> vec3f {
    return textureSampleLevel(lit, clamped, pixel / frame.viewport_pixels, 0.0).rgb;
}

// The bed around `centre`. Taps that land on something above the water are left out, or it would bleed in.
fn bed_light(pixel: vec2f, centre: vec2f, radius_pixels: f32, level: f32) -> vec3f {
    var sum = vec4f(lit_at(pixel), 1.0) * 1e-3;
    for (var tap = 0; tap < BLUR_TAPS; tap++) {
        let at = clamp(centre + disc_point(f32(tap), f32(BLUR_TAPS)) * radius_pixels, vec2f(0.5), frame.viewport_pixels - 0.5);
        let depth = depth_meters_at(at);
        let is_submerged = depth < FAR_METERS && frame.eye.y + ray_through(at).y * depth < level;
        sum += vec4f(textureLoad(lit, vec2i(at), 0).rgb, 1.0) * f32(is_submerged);
    }
    return sum.rgb / sum.a;
}

// What a reflected ray meets: land that is in the picture, or else the sky.
fn mirrored(origin: vec3f, direction: vec3f, roughness: f32, first_step: f32, luck: f32) -> vec3f {
    let sky = sharp_sky_light(direction, roughness);
    let longest = min((frame.height_range_meters.y - origin.y) / max(direction.y, 1e-3), length(frame.size_meters));
    if longest <= first_step || roughness > 0.45 {
        return sky;
    }
    let growth = pow(longest / first_step, 1.0 / f32(MIRROR_STEPS));
    var reach = first_step * pow(growth, luck);
    var before = vec2f(0.0);
    for (var step = 0; step < MIRROR_STEPS; step++) {
        let probe = origin + direction * reach;
        if any(abs(probe.xz) > 0.5 * frame.size_meters) {
            break;
        }
        let clearance = probe.y - height_at(probe.xz);
        if clearance < 0.0 {
            let hit = project(origin + direction * mix(before.x, reach, before.y / (before.y - clearance)));
            let is_seen = is_in_picture(hit) && depth_meters_at(hit.xy) < FAR_METERS;
            let land = select(0.25 * sky, lit_at(hit.xy), is_seen);
            return mix(land, sky, smoothstep(0.2, 0.45, roughness));
        }
        before = vec2f(reach, clearance);
        reach *= growth;
    }
    return sky;
}

@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let ray = ray_through(pixel);
    let wet = dive(ray, depth_meters_at(pixel));
    if wet.span.y <= wet.span.x {
        return textureLoad(lit, vec2i(pixel), 0);
    }
    let to_eye = -normalize(ray);
    let entry = frame.eye + ray * wet.span.x;
    let is_top = wet.normal.y > 0.5 && wet.span.x > 0.0;
    let is_over_land = all(abs(entry.xz) <= 0.5 * frame.size_meters);
    let depth = select(frame.size_meters.x, max(wet.level - height_at(entry.xz), 0.0), is_over_land);
    let footprint = footprint_meters(wet.span.x, wet.normal, to_eye);
    let water = user::run(WaterPoint(entry.xz + frame.offset_meters, depth, vec2f(0.0), frame.time_secs, footprint));
    if !is_finite(water.tint + water.absorption + water.normal + water.roughness + water.foam + water.opacity) {
        return with_depth(FLAW_COLOUR / frame.exposure, wet.span.x);
    }
    let roughness = saturate(water.roughness);
    let normal = select(wet.normal, normalize(water.normal + vec3f(0.0, 1e-6, 0.0)), is_top);

    // The refracted ray is followed down to the bed, twice over, since the bed is not level.
    var path = (wet.span.y - wet.span.x) * length(ray);
    var behind = lit_at(pixel);
    if is_top && is_over_land {
        let bent = refract(-to_eye, normal, 1.0 / REFRACTIVE_INDEX);
        let descent = max(-bent.y, 0.2);
        let deeper = max(wet.level - height_at(entry.xz + bent.xz * depth / descent), 0.0);
        let bent_path = 0.5 * (depth + deeper) / descent;
        let bed = project(entry + bent * bent_path);
        let blur = min(roughness * roughness * 2.0 * bent_path / (bed.z * frame.pixel_radians), 0.03 * frame.viewport_pixels.y);
        behind = bed_light(pixel, select(pixel, bed.xy, is_in_picture(bed)), blur, wet.level);
        // Light has come down to the bed through the water too.
        path = min(path, bent_path) + deeper;
    }

    let luck = dither(pixel);
    let sun = frame.sun_light * sun_visibility(entry, wet.normal, luck);
    let daylight = soft_light(vec3f(0.0, 1.0, 0.0)) + sun * saturate(frame.sun_direction.y);
    let clear = exp(-max(water.absorption, vec3f(0.0)) * min(path, 1e9)) * (1.0 - saturate(water.opacity));
    var colour = mix(saturate(water.tint) * daylight, behind, clear);
    if wet.span.x > 0.0 {
        var reflected = reflect(-to_eye, normal);
        reflected.y = select(reflected.y, abs(reflected.y), is_top);
        let mirror = mirrored(entry, reflected, select(1.0, roughness, is_top), 4.0 * footprint, luck);
        let reflectance = 0.02 + 0.98 * grazing(dot(normal, to_eye)) * (1.0 - roughness);
        let glint = highlight(normal, to_eye, roughness) * (0.02 + 0.98 * grazing(dot(to_eye, normalize(to_eye + frame.sun_direction))));
        colour = mix(colour, mirror, reflectance) + sun * min(glint, 12.0);
        colour = mix(colour, 0.85 * daylight, saturate(water.foam) * f32(is_top));
    }
    return with_depth(colour, select(wet.span.y, wet.span.x, wet.span.x > 0.0));
}
