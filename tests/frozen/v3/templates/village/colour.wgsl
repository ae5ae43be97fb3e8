import talweg::materials;
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @gradient(#5f7d35, 0.5 #6d7c3c, #8b8355)
var<private> grass: Gradient;
/// @colour(#2b3d22)
var<private> woods: vec3f;
/// @colour(#77736d)
var<private> rock: vec3f;
/// @colour(#a2967c)
var<private> gravel: vec3f;

/// @map(forest)
var forest: texture_2d<f32>;
/// @map(road)
var road: texture_2d<f32>;
/// @map(site)
var site: texture_2d<f32>;

/// @splat(turf, rock, gravel)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 170.0, Fractal(6, 2.3, 0.68, s.footprint / 170.0));
    let g = materials::grain(s);
    let meadow = gradient_at(grass, s.height / 420.0 + 0.5 * patches) * (1.0 + 0.35 * patches);
    var ground = materials::turf(g, mix(meadow, woods, fade(0.1, 0.7, sample_map(forest, s.uv))));

    let bare = fade(36.0, 46.0, s.slope + 10.0 * patches + 60.0 * clamp(s.curvature, -0.05, 0.05) + fade(250.0, 500.0, s.height) * 12.0);
    ground = materials::over(ground, materials::rock(g, rock * (1.0 + 0.4 * patches)), bare);

    // Gravel lies on verges, in the village's yards, and under water.
    let yards = sample_map(site, s.uv) * fade(0.0, 0.5, g.patches);
    let loose = max(max(0.8 * sample_map(road, s.uv), 0.5 * yards), fade(0.0, 0.15, s.water_depth));
    var paint = materials::finished(s, materials::over(ground, materials::scree(g, gravel), loose));
    paint.splat = array((1.0 - bare) * (1.0 - loose), bare * (1.0 - loose), loose, 0.0, 0.0, 0.0, 0.0, 0.0);
    return paint;
}
