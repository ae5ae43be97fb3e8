// Sun, shadow and sky on a surface. Light is scaled so that 1 on a white surface that faces it gives white.

import super::clouds::{light_through_clouds};
import super::frame::{frame, disc_point, taps};
import super::scene::{comparison, shadow_depths, sky_light};

const WIDEST_PENUMBRA_TEXELS = 24.0;

// A soft shadow from one cascade. The edge widens with the distance to the caster, so that distance is estimated first.
fn shadow_in(cascade: i32, world: vec3f, normal: vec3f) -> f32 {
    let texel_meters = frame.shadow_scales[cascade].x;
    let depth_meters = frame.shadow_scales[cascade].y;
    let size = f32(textureDimensions(shadow_depths).x);
    // Stepping off the surface by about a texel is what prevents acne, at any scale of scene.
    let clip = frame.shadow_from_world[cascade] * vec4f(world + normal * 1.5 * texel_meters, 1.0);
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    // Taps follow the receiver's own plane, or a wide kernel would find the receiver in its own way.
    let to_meters = vec3f(vec2f(0.5, -0.5) * size * texel_meters, depth_meters);
    let tilt = (frame.shadow_from_world[cascade] * vec4f(normal, 0.0)).xyz * to_meters;
    let plane = -tilt.xy / max(tilt.z, 0.15) * texel_meters / depth_meters;
    let slack = 0.25 * texel_meters / depth_meters;

    let spread = frame.sun_radius_radians * depth_meters / texel_meters;
    let search = clamp(0.2 * spread, 1.0, WIDEST_PENUMBRA_TEXELS);
    var gap = 0.0;
    for (var tap = 0u; tap < taps(); tap++) {
        let offset = disc_point(f32(tap), f32(taps())) * search;
        let texel = vec2i(clamp(uv * size + offset, vec2f(0.0), vec2f(size - 1.0)));
        gap = max(gap, textureLoad(shadow_depths, texel, cascade, 0) - clip.z - dot(plane, offset));
    }
    let radius = clamp(gap * spread, 0.8, WIDEST_PENUMBRA_TEXELS);
    var lit = 0.0;
    for (var tap = 0u; tap < taps(); tap++) {
        let offset = disc_point(f32(tap), f32(taps())) * radius;
        let depth = max(clip.z + dot(plane, offset) + slack * length(offset), 0.0);
        lit += textureSampleCompareLevel(shadow_depths, comparison, uv + offset / size, cascade, depth);
    }
    return lit / f32(taps());
}

// Returns `cascade` if it covers a point, or else 0. The border between two cascades is dithered, which samples then
// smooth out.
fn cascade_if_within(cascade: i32, world: vec3f, random: f32) -> i32 {
    let clip = abs((frame.shadow_from_world[cascade] * vec4f(world, 1.0)).xy);
    return select(0, cascade, max(clip.x, clip.y) < 0.85 + 0.12 * random && frame.shadow_scales[cascade].z != 0.0);
}

// The share of the sun that a point sees. `normal` is that of the triangle drawn, and `random` is from 0 to 1.
fn sun_visibility(world: vec3f, normal: vec3f, random: f32) -> f32 {
    var visibility = light_through_clouds(world);
    let whole = abs((frame.shadow_from_world[0] * vec4f(world, 1.0)).xy);
    if max(whole.x, whole.y) < 1.0 && frame.has_sun_shadows != 0u {
        visibility *= shadow_in(max(cascade_if_within(1, world, random), cascade_if_within(2, world, random)), world, normal);
    }
    return visibility;
}

fn soft_light(n: vec3f) -> vec3f {
    let c = frame.soft_light;
    let sum = c[0] + c[1] * n.x + c[2] * n.y + c[3] * n.z + c[4] * n.x * n.y + c[5] * n.y * n.z + c[6] * n.x * n.z
        + c[7] * (3.0 * n.y * n.y - 1.0) + c[8] * (n.x * n.x - n.z * n.z);
    return max(sum.rgb, vec3f(0.0));
}

// Schlick's Fresnel weight: the share of the way from head-on reflectance to a mirror.
fn grazing(cosine: f32) -> f32 {
    let away = 1.0 - saturate(cosine);
    return away * away * away * away * away;
}

// The GGX highlight of the sun, with its cosine but without Fresnel's term.
fn highlight(normal: vec3f, to_eye: vec3f, roughness: f32) -> f32 {
    let toward_half = saturate(dot(normal, normalize(to_eye + frame.sun_direction)));
    let toward_sun = saturate(dot(normal, frame.sun_direction));
    let toward_eye = max(dot(normal, to_eye), 1e-3);
    // The sun is not a point, so not even a mirror has an infinitely sharp highlight.
    let width = min(roughness * roughness + 0.012, 1.0);
    let peak = width / (1.0 - toward_half * toward_half * (1.0 - width * width));
    let masking = 0.5 / mix(2.0 * toward_sun * toward_eye, toward_sun + toward_eye, width);
    return peak * peak * masking * toward_sun;
}

struct Lit {
    albedo: vec3f,
    roughness: f32,
    metallic: f32,
    normal: vec3f,
    // How much of the sun and of the sky the point sees.
    sun: f32,
    sky: f32,
    // How much of the sky, and of the light off the land, gets in under solids and into a model's crevices.
    daylight: f32,
    // How much sunlit ground lies in front of the point, besides what the land's ambient occlusion accounts for.
    ground: f32,
    // How much light from behind comes through.
    translucency: f32,
}

fn shine(surface: Lit, to_eye: vec3f) -> vec3f {
    let facing = dot(surface.normal, frame.sun_direction);
    let sun = frame.sun_light * surface.sun;
    let direct = sun * saturate((facing + surface.translucency) / (1.0 + surface.translucency));
    // Where land hides the sky it is sunlit land that is seen instead, and that is much like this point.
    let bounce = frame.sun_light * surface.albedo * (0.5 * saturate(frame.sun_direction.y) * (1.0 - surface.sky + surface.ground));
    let arriving = direct + (soft_light(surface.normal) * surface.sky + bounce) * surface.daylight;
    let diffuse = surface.albedo * (1.0 - surface.metallic) * arriving;

    // A roughness of 1 is wholly matt, so that a colour can be shown exactly.
    let gloss = mix(saturate(2.5 - 2.5 * surface.roughness), 1.0, surface.metallic);
    let head_on = mix(vec3f(0.04), surface.albedo, surface.metallic);
    let of_sun = mix(head_on, vec3f(1.0), grazing(dot(to_eye, normalize(to_eye + frame.sun_direction))));
    let smoothness = 1.0 - surface.roughness;
    let of_sky = mix(head_on, vec3f(1.0), grazing(dot(surface.normal, to_eye)) * smoothness * smoothness);
    let mirrored = sky_light(reflect(-to_eye, surface.normal), surface.roughness) * surface.sky * surface.daylight;
    let glint = sun * highlight(surface.normal, to_eye, surface.roughness);
    return diffuse * (1.0 - gloss * of_sky) + gloss * (of_sun * glint + of_sky * mirrored);
}
