// Reading `@texture` and `@map` parameters.
//
// Nothing here uses a sampler: a card's filter may have only 8 bits of weight, which leaves terraces in land, and not
// every device can filter 32-bit floats.

import contract::prelude::{Surface};
import contract::state;

/// A repeating image at `uv`. `footprint` is the width to average over, in the same units as `uv`.
fn sample(image: texture_2d<f32>, uv: vec2f, footprint: f32) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let level = min(log2(max(footprint * max(size.x, size.y), 1.0)), f32(textureNumLevels(image) - 1u));
    let finer = bilinear(image, uv, u32(level));
    if fract(level) == 0.0 {
        return finer;
    }
    return finer + (bilinear(image, uv, u32(level) + 1u) - finer) * fract(level);
}

fn bilinear(image: texture_2d<f32>, uv: vec2f, level: u32) -> vec4f {
    let size = vec2i(max(textureDimensions(image) >> vec2u(level), vec2u(1u)));
    let at = fract(uv) * vec2f(size) - 0.5;
    let corner = vec2i(floor(at));
    let first = select(corner, size - 1, corner < vec2i(0));
    let second = select(corner + 1, vec2i(0), corner + 1 >= size);
    let north_west = textureLoad(image, first, level);
    let south_west = textureLoad(image, vec2i(first.x, second.y), level);
    let weights = fract(at);
    let north = north_west + (textureLoad(image, vec2i(second.x, first.y), level) - north_west) * weights.x;
    let south = south_west + (textureLoad(image, second, level) - south_west) * weights.x;
    return north + (south - north) * weights.y;
}

/// A `@map` at the terrain's `uv`.
fn sample_map(map: texture_2d<f32>, uv: vec2f) -> f32 {
    return state::interpolated(map, uv);
}

/// An image that repeats every `size` metres, projected from three sides so that cliffs do not stretch it.
fn triplanar(image: texture_2d<f32>, s: Surface, size: f32) -> vec4f {
    let p = vec3f(s.pos.x, -s.height, s.pos.y) / size;
    let footprint = s.footprint / size;
    let squared = s.normal * s.normal;
    let weights = squared * squared / dot(squared, squared);
    return weights.x * sample(image, p.zy, footprint)
        + weights.y * sample(image, p.xz, footprint)
        + weights.z * sample(image, p.xy, footprint);
}
