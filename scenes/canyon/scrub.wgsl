import talweg::noise::{fbm2, fractal};
import talweg::shape::{band, fade};
import talweg::texture::{sample_map};

/// @map(to_river)
var to_river: texture_2d<f32>;

// Thick along the banks, and sparse on any other level ground.
fn mask(s: Surface) -> f32 {
    let patches = 0.5 + fbm2(s.pos / 120.0, fractal(3));
    let distance = sample_map(to_river, s.uv);
    return (band(5.0, 24.0, 6.0, distance) + 0.05 * step(24.0, distance)) * patches * fade(28.0, 16.0, s.slope);
}
