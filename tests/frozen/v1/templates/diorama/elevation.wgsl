import talweg::noise::{simplex2};
import talweg::shape::{signed_pow};

/// @range(0, 1)
var<private> frequency: f32 = 0.2;

/// @range(0, 10)
var<private> strength: f32 = 2.0;

/// Above 1, flattens the land near sea level.
/// @range(0.5, 5)
var<private> plateau_power: f32 = 2.0;

/// @range(0, 10) @group(Warp)
var<private> warp_frequency: f32 = 5.0;

/// @range(0, 1) @group(Warp)
var<private> warp_strength: f32 = 0.5;

fn elevation(p: Point) -> f32 {
    let warped = p.pos + simplex2(p.pos * frequency * warp_frequency) * warp_strength;
    let q = warped * frequency;
    let sum = simplex2(q) / 2.0 + simplex2(q * 2.0) / 4.0 + simplex2(q * 4.0) / 8.0;
    return signed_pow(sum, plateau_power) * strength;
}
