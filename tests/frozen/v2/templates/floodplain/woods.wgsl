import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(to_river)
var to_river: texture_2d<f32>;

// Trees line the water and keep to the slopes. The plain between is farmed.
fn mask(s: Surface) -> f32 {
    let patches = fbm2(s.pos / 300.0, fractal(4));
    let distance = sample_map(to_river, s.uv);
    let by_water = fade(6.0, 14.0, distance) * fade(45.0, 15.0, distance - 120.0 * patches);
    return max(0.9 * by_water, 0.85 * fade(9.0, 16.0, s.slope + 14.0 * patches) * step(20.0, distance));
}
