import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height at which trees give out, in metres.
/// @range(0, 800)
var<private> tree_line: f32 = 230.0;

// Trees climb highest in gullies, and keep off beaches and cliffs.
fn mask(s: Surface) -> f32 {
    let patches = fbm2(s.pos / 380.0, fractal(5));
    let climate = fade(50.0, -70.0, s.height - tree_line + 170.0 * patches + 1500.0 * s.curvature);
    return climate * fade(3.5, 7.0, s.height - s.sea_level) * fade(46.0, 38.0, s.slope) * fade(-0.42, -0.25, patches);
}
