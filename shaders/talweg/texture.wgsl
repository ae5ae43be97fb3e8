// Reading `@texture` and `@map` parameters.

import contract::prelude::{Surface};
import contract::state;

/// A repeating image at `uv`. `footprint` is the width to average over, in the same units as `uv`.
fn sample(image: texture_2d<f32>, uv: vec2f, footprint: f32) -> vec4f {
    let size = vec2f(textureDimensions(image));
    return textureSampleLevel(image, state::repeating, uv, log2(max(footprint * max(size.x, size.y), 1.0)));
}

/// A `@map` at the terrain's `uv`.
fn sample_map(map: texture_2d<f32>, uv: vec2f) -> f32 {
    if state::is_atlas(map) {
        return state::interpolated(map, uv);
    }
    let size = vec2f(textureDimensions(map));
    return textureSampleLevel(map, state::clamped, (uv * (size - 1.0) + 0.5) / size, 0.0).x;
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
