// The finished picture, in linear light. `colour_at` and `depth_at` look up other pixels.
import talweg::colour::{luminance};

/// @range(0, 2)
var<private> saturation: f32 = 1.1;

/// How dark the corners are.
/// @range(0, 1)
var<private> vignette: f32 = 0.35;

fn image(p: ImagePoint) -> vec3f {
    let graded = mix(vec3f(luminance(p.colour)), p.colour, saturation);
    let from_middle = 2.0 * p.uv - 1.0;
    return graded * (1.0 - 0.5 * vignette * dot(from_middle, from_middle));
}
