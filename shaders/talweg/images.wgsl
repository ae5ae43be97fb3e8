// Materials from photographs. `/// @material("folder")` binds a set of albedo, normal, roughness and height images as one texture.
// A set is projected from three sides, and shifted from patch to patch, so that it neither stretches nor shows its repeats.

import common::solid_noise::{solid_noise};
import contract::prelude::{Surface};
import super::hash::{hash_u32, unit_vec2};
import super::materials::{Layer};

// From a set's lowest to its highest, as a share of its width.
const DEPTH_SHARE = 0.1;

// `image_set.rs` says how a set is packed.
struct Texel {
    left: vec4f,
    right: vec4f,
}

fn height_of(texel: Texel) -> f32 {
    return 2.0 * (texel.left.a + texel.right.a / 255.0) - 1.0;
}

fn texel_at(images: texture_2d<f32>, uv: vec2f, level: f32) -> Texel {
    var sum = Texel();
    let last_level = textureNumLevels(images) - 1u;
    for (var tap = 0u; tap < 8u; tap++) {
        let mip = min(u32(level) + (tap >> 2u), last_level);
        let size = max(textureDimensions(images) >> vec2u(mip + 1u, mip), vec2u(1u));
        let at = fract(uv) * vec2f(size) + 0.5;
        let corner = vec2u(tap & 1u, (tap >> 1u) & 1u);
        let shares = select(1.0 - fract(vec3f(at, level)), fract(vec3f(at, level)), vec3(corner == vec2u(1u), tap > 3u));
        let share = shares.x * shares.y * shares.z;
        // The sides are powers of two.
        let texel = (vec2u(at) + corner - 1u) & (size - 1u);
        sum.left += share * textureLoad(images, texel, mip);
        sum.right += share * textureLoad(images, texel + vec2u(min(size.x, textureDimensions(images).x - 1u), 0u), mip);
    }
    return sum;
}

fn sampled(s: Surface, images: texture_2d<f32>, size: f32, least_level: f32) -> Layer {
    let pixels = vec2f(textureDimensions(images)) * vec2f(0.5, 1.0);
    let level = max(log2(s.footprint / size * pixels.x), least_level);
    let place = vec3f(s.pos.x, s.height, s.pos.y) / size;
    let squared = s.normal * s.normal;
    let sides = squared * squared / dot(squared, squared);
    let variant = 3.0 * solid_noise(0.23 * place).w + 8.0;

    var sum = Layer();
    var total = 0.0;
    for (var index = 0u; index < 6u; index++) {
        let axis = index >> 1u;
        let share = sides[axis] * select(1.0 - fract(variant), fract(variant), (index & 1u) == 1u);
        if share < 0.02 {
            continue;
        }
        // Each side is seen from outside, with a wall's images upright and the ground's with north at the top.
        let facing = select(-1.0, 1.0, s.normal[axis] > 0.0);
        let right = select(vec3f(facing, 0.0, 0.0), vec3f(0.0, 0.0, -facing), axis == 0u);
        let up = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), axis == 1u);
        let shift = unit_vec2(hash_u32(u32(variant) + (index & 1u)));
        let texel = texel_at(images, vec2f(dot(place, right), -dot(place, up) * pixels.x / pixels.y) + shift, level);
        // The higher of two wins, so that their border follows the stones. The weight is 0 where the look-up is left out.
        let lead = (share - 0.02) * exp2(height_of(texel));
        let weight = lead * lead * lead * lead;
        let tilt = 2.0 * texel.right.xy - 1.0;
        sum.albedo += weight * texel.left.rgb * texel.left.rgb;
        sum.roughness += weight * texel.right.z;
        sum.slope -= weight * (tilt.x * right + tilt.y * up) * inverseSqrt(max(1.0 - dot(tilt, tilt), 0.1));
        sum.height += weight * height_of(texel);
        total += weight;
    }
    let blur = 0.08 + 0.92 * smoothstep(0.02, 2.0, s.footprint / size);
    return Layer(sum.albedo / total, sum.roughness / total, sum.slope / total, sum.height / total, blur);
}

/// A set as a layer for `talweg::materials`, with its images `size` metres wide. Layers blend by their heights.
fn image_layer(s: Surface, images: texture_2d<f32>, size: f32) -> Layer {
    return sampled(s, images, size, 0.0);
}

/// A set's heights in metres, for a material's `displacement`. It leaves the finest detail to the map of normals.
fn image_relief(s: Surface, images: texture_2d<f32>, size: f32) -> f32 {
    let blurred_level = max(log2(f32(textureDimensions(images).x) / 256.0), 0.0);
    return 0.5 * DEPTH_SHARE * size * sampled(s, images, size, blurred_level).height;
}
