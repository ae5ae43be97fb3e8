// Follows erosion, as surf does: it flattens the land on both sides of the waterline.

import talweg::noise::{fbm2, fractal};

/// The height that the surf reaches, in metres.
/// @range(1, 40)
var<private> surf: f32 = 16.0;

fn elevation(p: Point) -> f32 {
    let reach = p.below / (surf * (1.0 + 0.8 * fbm2(p.pos / 900.0, fractal(2))));
    return p.below * (1.0 - 0.8 * exp(-reach * reach));
}
