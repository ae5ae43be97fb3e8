import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @colour(#e6d5a8)
var<private> sand: vec3f;

/// @colour(#6d8a38)
var<private> grass: vec3f;

/// @colour(#27421c)
var<private> woods: vec3f;

/// @colour(#4d4441)
var<private> basalt: vec3f;

/// @colour(#7d5340)
var<private> cinder: vec3f;

/// The height at which grass gives way to ash, in metres.
/// @range(0, 900)
var<private> ash_line: f32 = 400.0;

/// @map(forest)
var forest: texture_2d<f32>;

/// @splat(beach, grass, forest, rock)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 160.0, Fractal(6, 2.2, 0.66, s.footprint / 160.0));
    let rib = clamp(s.curvature * 20.0, -1.0, 1.0);

    // Four weights that sum to 1 mix the colour, and are the layers that an engine gets.
    let beach = fade(4.0, 2.6, s.height - s.sea_level + 2.0 * patches);
    let ash = fade(-70.0, 70.0, s.height - ash_line + 130.0 * patches + 60.0 * rib);
    let bare = (1.0 - beach) * max(ash, fade(40.0, 47.0, s.slope + 8.0 * patches));
    let wooded = (1.0 - beach - bare) * fade(0.1, 0.7, sample_map(forest, s.uv));
    let open = 1.0 - beach - bare - wooded;

    let rock = mix(basalt, cinder, fade(-0.3, 0.6, patches + 0.5 * rib));
    var paint = material(beach * sand + (open * grass + wooded * woods + bare * rock) * (1.0 + 0.4 * patches));
    paint.splat = array(beach, open, wooded, bare, 0.0, 0.0, 0.0, 0.0);
    return with_grain(s, paint);
}
