import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height at which trees give out, in metres.
/// @range(0, 3000)
var<private> tree_line: f32 = 600.0;

/// How much of the valley floors is left open.
/// @range(0, 1)
var<private> clearings: f32 = 0.6;

// Trees keep off cliffs, beaches, lakes and river beds. The scatter and the colour shader both read this.
fn mask(s: Surface) -> f32 {
    let patches = fbm2(s.pos / 500.0, fractal(5));
    let climate = fade(60.0, -160.0, s.height - tree_line + 260.0 * patches) * fade(3.0, 14.0, s.height - s.sea_level);
    let soil = fade(50.0, 40.0, s.slope) * fade(15.5, 13.0, log2(s.flow + 1.0));
    let open = fade(0.0, 0.2, clearings * fade(22.0, 6.0, s.slope) + 0.8 * patches - 0.3);
    return climate * soil * (1.0 - open) * step(s.water_depth, 0.0);
}
