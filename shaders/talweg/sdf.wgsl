// Signed distances for solids: metres to a shape's surface, below 0 inside it. Each shape lies about the origin of `p`.
// `min` joins two shapes, `max` keeps what both have, and `max(a, -b)` cuts `b` out of `a`.

import common::solid_noise::{fragment_at, solid_noise};
import contract::state;
import super::hash::{hash_u32};
import super::shape::{smooth_max, smooth_min};

/// A ball.
fn sphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

/// A ball with another radius along each axis. The distance is true only near its surface.
fn ellipsoid(p: vec3f, radii: vec3f) -> f32 {
    let share = length(p / radii);
    let slope = length(p / (radii * radii));
    return select((share - 1.0) * share / slope, -min(min(radii.x, radii.y), radii.z), slope == 0.0);
}

/// A box of this width, height and depth. Subtract a radius from the result to round it.
fn cuboid(p: vec3f, size: vec3f) -> f32 {
    let beyond = abs(p) - 0.5 * size;
    return length(max(beyond, vec3f(0.0))) + min(max(max(beyond.x, beyond.y), beyond.z), 0.0);
}

/// A rod with round ends.
fn capsule(p: vec3f, start: vec3f, end: vec3f, radius: f32) -> f32 {
    let along = end - start;
    let share = saturate(dot(p - start, along) / max(dot(along, along), 1e-20));
    return distance(p, start + share * along) - radius;
}

/// An upright cylinder, half of whose height lies below the origin.
fn cylinder(p: vec3f, radius: f32, height: f32) -> f32 {
    let beyond = vec2f(length(p.xz) - radius, abs(p.y) - 0.5 * height);
    return length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0);
}

/// A cone that stands on the origin. The distance is true only near its surface.
fn cone(p: vec3f, radius: f32, height: f32) -> f32 {
    let outward = normalize(vec2f(height, radius));
    return max(dot(vec2f(length(p.xz), p.y - height), outward), -p.y);
}

/// A ring that lies flat. `p.xzy` stands it up.
fn torus(p: vec3f, radius: f32, thickness: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - 0.5 * thickness;
}

/// Both shapes, with a fillet of about `width` where they meet.
fn smooth_union(a: f32, b: f32, width: f32) -> f32 {
    return smooth_min(a, b, width);
}

/// What both shapes have, with its edges rounded.
fn smooth_intersection(a: f32, b: f32, width: f32) -> f32 {
    return smooth_max(a, b, width);
}

/// `a` with `b` cut out of it, and the edges rounded.
fn smooth_subtraction(a: f32, b: f32, width: f32) -> f32 {
    return smooth_max(a, -b, width);
}

/// The place to give a shape, for that to be turned clockwise from above.
fn turned(p: vec3f, angle_degrees: f32) -> vec3f {
    let ahead = vec2f(cos(radians(angle_degrees)), sin(radians(angle_degrees)));
    return vec3f(dot(p.xz, ahead), p.y, p.z * ahead.x - p.x * ahead.y);
}

fn seeded(p: vec3f) -> vec3f {
    return p + vec3f((vec3u(hash_u32(state::seed)) >> vec3u(0u, 8u, 16u)) & vec3u(63u));
}

/// Metres to add to a distance, for a weathered surface: swells `size` across and a sixth as deep, and up to three finer
/// octaves. Give it `p.cell`, and it leaves out what the mesh cannot show.
fn weathering(p: vec3f, size: f32, cell: f32) -> f32 {
    var sum = 0.0;
    var wavelength = size;
    for (var octave = 0; octave < 4 && wavelength > 2.5 * cell; octave++) {
        sum += solid_noise(seeded(p / wavelength)).w * wavelength / 6.0;
        wavelength *= 0.43;
    }
    return sum;
}

/// Metres to add to a distance, for a surface that has broken into flat-faced blocks about `size` across.
fn fracturing(p: vec3f, size: f32) -> f32 {
    let block = fragment_at(seeded(vec3f(0.8 * p.x + 0.6 * p.z, 0.6 * p.y, 0.8 * p.z - 0.6 * p.x) / size));
    let face = 0.16 * block.random.z + 0.3 * dot(block.offset, block.random.yzx);
    return size * mix(0.05, face, saturate(5.0 * block.margin));
}
