import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height at which trees give out, in metres.
/// @range(0, 1000)
var<private> tree_line: f32 = 300.0;

// Woods cover the slopes, and leave the valley's floor to its meadows.
fn mask(s: Surface) -> f32 {
    let patches = fbm2(s.pos / 330.0, fractal(5));
    let climate = fade(40.0, -90.0, s.height - tree_line + 140.0 * patches);
    let wooded = fade(0.0, 0.15, 0.35 * fade(5.0, 20.0, s.slope) + patches - 0.36);
    return climate * fade(46.0, 38.0, s.slope) * max(wooded, 0.006);
}
