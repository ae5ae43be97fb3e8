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
    let cell = state::settings.size_meters.x / state::columns_of(snow);
    let grain = 1.0 + vec3f(0.4, 0.15, 0.6) * simplex2(s.pos / (1.7 * cell)) * fade(2.0, 0.7, s.footprint / cell);
    let depths = vec3f(sample_map(sand, s.uv), sample_map(ice, s.uv), sample_map(snow, s.uv)) * grain;
    let full = min(cell * vec3f(0.04, 0.8, 0.05), vec3f(0.5, 8.0, 0.4));
    return smoothstep(vec3f(0.1, 0.5, 0.15), vec3f(1.0), depths / full) * vec3f(fade(52.0, 42.0, s.slope), 1.0, 1.0);
}

/// `paint`, with the fields `sand`, `ice` and `snow` over it. Its `splat` stays as it is.
fn covered(s: Surface, paint: Material) -> Material {
    let share = shares(s);
    let size = state::settings.size_meters.x;
    let mottle = simplex2_slope(s.pos / (0.012 * size));
    let sand_colour = vec3f(0.62, 0.42, 0.21) * (1.0 + 0.04 * mottle.x) * (1.0 - 0.35 * s.wetness);

    // Crevasses open across the flow, which is along the contours, where the ice steepens.
    let spacing = 0.0005 * size;
    let cracks = abs(simplex2(vec2f((s.height + spacing * mottle.x) / spacing, (s.pos.x + s.pos.y) / (18.0 * spacing))));
    let open = fade(0.3, 0.0, cracks) * fade(4.0, 17.0, s.slope + 3.0 * mottle.x) * fade(1.2, 0.3, s.footprint * tan(radians(min(s.slope, 60.0))) / spacing);
    let clean = mix(vec3f(0.48, 0.65, 0.77) * (1.0 + 0.03 * mottle.x), vec3f(0.07, 0.24, 0.38), 0.75 * open);
    // Rubble rides in stripes along the flow, as the lines of equal depth do, and covers the thin edge.
    let depth = sample_map(ice, s.uv) / (0.006 * size);
    let stripes = fade(0.15, 0.75, simplex2(vec2f(depth + 0.06 * mottle.x, (s.pos.x - s.pos.y) / (0.5 * size))));
    let rubble = max(0.7 * stripes, 0.85 * fade(0.6, 0.1, depth + 0.1 * mottle.x)) * fade(25.0, 15.0, s.slope);
    let ice_colour = mix(clean, vec3f(0.17, 0.16, 0.15), rubble);

    var result = paint;
    result.albedo = mix(mix(mix(paint.albedo, sand_colour, share.x), ice_colour, share.y), vec3f(0.86, 0.88, 0.92), share.z);
    result.roughness = mix(mix(mix(paint.roughness, 0.95, share.x), 0.55, share.y), 0.85, share.z);
    let bare = (1.0 - share.x) * (1.0 - share.y) * (1.0 - share.z);
    result.bump *= bare;
    result.emission *= bare;
    return result;
}
