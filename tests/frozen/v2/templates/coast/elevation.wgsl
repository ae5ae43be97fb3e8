// Downs whose spurs run out into the sea in the south.

import talweg::noise::{fbm2, fractal};

/// The height of the downs, in metres.
/// @range(20, 500)
var<private> strength: f32 = 100.0;

/// The distance from one headland to the next, in metres.
/// @range(300, 3000)
var<private> spacing: f32 = 1150.0;

fn elevation(p: Point) -> f32 {
    let rolling = fbm2(p.pos / 900.0, fractal(5));
    let spurs = sin(6.2832 * p.pos.x / spacing + 2.5 * rolling);
    let inland = (250.0 - p.pos.y + 300.0 * spurs + 350.0 * rolling) / 190.0;
    return p.below + strength * tanh(inland) * select(0.2, 0.8 + 0.5 * rolling, inland > 0.0);
}
