// Where the meshes of solids replace the land's.

import super::frame::{frame, clamped, uv_of};

@group(1) @binding(0) var holes: texture_2d<f32>;

fn is_hole_at(xz: vec2f) -> bool {
    let size = vec2f(textureDimensions(holes));
    return textureSampleLevel(holes, clamped, (uv_of(xz) * (size - 1.0) + 0.5) / size, 0.0).x > 0.5;
}
