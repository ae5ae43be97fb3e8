// Snow, ice and sand, over a material of your own.

import contract::state;
import super::noise::{simplex2, simplex2_slope};
import super::shape::{fade};
import super::texture::{sample_map};

/// @map(snow)
var snow: texture_2d<f32>;
/// @map(ice)
var ice: texture_2d<f32>;
/// @map(sand)
var sand: texture_2d<f32>;

// The shares of the ground that sand, ice and snow hide. Thin cover lies in patches.
fn shares(s: Surface) -> vec3f {
    let cell = state::settings.size_meters.x / f32(textureDimensions(snow).x);
    let grain = 1.0 + 0.6 * simplex2(s.pos / (1.7 * cell)) * fade(2.0, 0.7, s.footprint / cell);
    let depths = vec3f(sample_map(sand, s.uv), sample_map(ice, s.uv), sample_map(snow, s.uv)) * grain;
    let full = min(cell * vec3f(0.04, 0.8, 0.05), vec3f(0.5, 8.0, 0.4));
    return smoothstep(vec3f(0.1, 0.5, 0.15), vec3f(1.0), depths / full);
}

/// `paint`, with the fields `sand`, `ice` and `snow` over it. Its `splat` stays as it is.
fn covered(s: Surface, paint: Material) -> Material {
    let share = shares(s);
    let size = state::settings.size_meters.x;
    let mottle = simplex2_slope(s.pos / (0.012 * size));
    let sand_colour = vec3f(0.6, 0.42, 0.22) * (1.0 + 0.04 * mottle.x) * (1.0 - 0.35 * s.wetness);

    // Crevasses open across the flow, which is along the contours, where the ice steepens.
    let spacing = 0.0007 * size;
    let cracks = abs(simplex2(vec2f((s.height + 2.0 * spacing * mottle.x) / spacing, (s.pos.x + s.pos.y) / (14.0 * spacing))));
    let open = fade(0.25, 0.0, cracks) * fade(7.0, 22.0, s.slope + 8.0 * mottle.x) * fade(3.0, 0.8, s.footprint / spacing);
    let ice_colour = mix(vec3f(0.5, 0.66, 0.76) * (1.0 + 0.08 * mottle.x), vec3f(0.06, 0.22, 0.36), 0.8 * open);

    var result = paint;
    result.albedo = mix(mix(mix(paint.albedo, sand_colour, share.x), ice_colour, share.y), vec3f(0.86, 0.88, 0.92), share.z);
    result.roughness = mix(mix(mix(paint.roughness, 0.95, share.x), 0.55, share.y), 0.85, share.z);
    let bare = (1.0 - share.x) * (1.0 - share.y) * (1.0 - share.z);
    result.bump *= bare;
    result.emission *= bare;
    return result;
}
