import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height of the dam's crest, in metres.
/// @range(4, 20)
var<private> crest: f32 = 10.0;

fn elevation(p: Point) -> f32 {
    let across = abs(p.pos.x - 7.0 * sin((p.pos.y - 30.0) / 30.0));
    let sides = max(fade(0.0, 100.0, across), fade(-95.0, -150.0, p.pos.y));
    let valley = 3.5 - 0.03 * p.pos.y + sides * (24.0 + 9.0 * fbm2(p.pos / 110.0, fractal(5)));
    // The gate stands in a recess of the dam's lower face.
    let recess = fade(5.0, 4.0, abs(p.pos.x)) * fade(30.0, 31.5, p.pos.y);
    let dam = crest - 0.8 * max(abs(p.pos.y - 28.0) - 2.5, 0.0) - 20.0 * recess;
    return p.below + max(valley, dam);
}
