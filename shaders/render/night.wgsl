// Stars, the Milky Way and the moon, which is where the light comes from at night.
import common::solid_noise::{random_vector, solid_noise};
import talweg::hash::{hash3, hash_u32, unit_vec2};
import super::frame::{frame};
import super::scene::{backdrop, sharp_sky_light};

// The moon's angular radius: about three times the true one, which is how large the moon seems.
const MOON_RADIANS = 0.014;
const GALACTIC_POLE = vec3f(0.62, 0.45, -0.643);

// The light of stars, one for each cell of a lattice that the sky's sphere cuts through. A star's light is spread over
// a pixel, however large.
fn stars(direction: vec3f, cells: f32, brightest: f32) -> vec3f {
    let cell = floor(direction * cells);
    let bits = hash3(vec3i(cell), u32(cells));
    let star = normalize(cell + 0.5 + 0.3 * random_vector(bits));
    let radius = max(0.6 * frame.pixel_radians, 2e-4);
    let off = length(direction - star) / radius;
    let random = unit_vec2(hash_u32(bits));
    let colour = mix(vec3f(0.7, 0.85, 1.25), vec3f(1.2, 0.95, 0.7), random.y * random.y);
    return colour * exp(-off * off) * brightest / (radius * radius * (1.0 + 300.0 * random.x));
}

fn milky_way(direction: vec3f) -> f32 {
    let clumps = solid_noise(direction * 4.0).w + 0.6 * solid_noise(direction * 11.0).w + 0.4 * solid_noise(direction * 29.0).w;
    let latitude = dot(direction, GALACTIC_POLE) / 0.16;
    let dust = latitude * 3.5 + 1.6 * clumps;
    return exp(-latitude * latitude) * max(1.0 + 0.7 * clumps, 0.0) * (1.0 - 0.7 * exp(-dust * dust));
}

// The moon's light, and in w how much of the pixel the moon covers.
fn moon(direction: vec3f) -> vec4f {
    let right = normalize(cross(frame.sun_direction, vec3f(0.2, 1.0, 1e-3)));
    let offset = direction - frame.sun_direction;
    let disc = vec2f(dot(offset, right), dot(offset, cross(right, frame.sun_direction))) / MOON_RADIANS;
    let normal = vec3f(disc, sqrt(saturate(1.0 - dot(disc, disc))));
    let facing = 2.0 * frame.moon_phase - 1.0;
    let lit = smoothstep(0.0, 0.2, dot(normal, vec3f(sqrt(1.0 - facing * facing), 0.0, facing)));
    let seas = smoothstep(-0.2, 0.4, solid_noise(normal * 1.3).w + 0.4 * solid_noise(normal * 4.0).w);
    let coverage = saturate((MOON_RADIANS - length(offset)) / frame.pixel_radians + 0.5);
    return vec4f(vec3f(1.15, 1.1, 1.0) * lit * (1.0 - 0.45 * seas), 1.0) * coverage * step(1e-3, frame.moon_phase);
}

fn night_sky(direction: vec3f) -> vec3f {
    if frame.has_plain_backdrop != 0u {
        return backdrop(direction);
    }
    let galaxy = milky_way(direction);
    let points = stars(direction, 37.0, 3e-6) + stars(direction, 130.0, 2.5e-7) * (0.5 + 2.0 * galaxy);
    let starlight = (points + vec3f(0.011, 0.0105, 0.012) * galaxy) * frame.moon_and_stars.y * smoothstep(0.0, 0.25, direction.y);
    let off_moon = length(direction - frame.sun_direction);
    let halo = frame.sun_light * (0.2 * exp(-off_moon / 0.03) + 0.05 * exp(-off_moon / 0.25));
    let disc = moon(direction);
    return sharp_sky_light(direction, frame.sky_blur) + halo + starlight * (1.0 - disc.a) + disc.rgb * frame.moon_and_stars.x;
}
