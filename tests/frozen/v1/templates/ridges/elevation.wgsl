import talweg::noise::{Fractal, gradient_fbm2};

/// The height that a noise value of 1 would reach. The colour shader has a `relief` to match.
/// @range(0, 5)
var<private> relief: f32 = 2.0;

/// @range(1, 8)
var<private> octaves: i32 = 6;

/// How much finer each octave is than the last.
/// @range(1, 4)
var<private> lacunarity: f32 = 2.0;

/// How much weaker each octave is than the last.
/// @range(0, 1)
var<private> gain: f32 = 0.5;

/// Creases the crests instead of the valleys.
/// @toggle
var<private> invert: bool = false;

fn elevation(p: Point) -> f32 {
    // Given the cell size, the sum leaves out octaves that the grid is too coarse to hold.
    let sum = gradient_fbm2(p.pos * 0.5, Fractal(octaves, lacunarity, gain, p.cell * 0.5));
    // The sum seldom passes 0.6, so that is where the crests go.
    return select(abs(sum), 0.6 - abs(sum), invert) * relief;
}
