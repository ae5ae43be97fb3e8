import super::biomes::{biome_at};
import talweg::materials;
import talweg::shape::{fade};

/// @colour(#c2a173) @group(Colours)
var<private> desert: vec3f;
/// @colour(#9a9155) @group(Colours)
var<private> steppe: vec3f;
/// @colour(#62793a) @group(Colours)
var<private> meadow: vec3f;
/// @colour(#837a55) @group(Colours)
var<private> tundra: vec3f;
/// @colour(#2c4422) @group(Colours)
var<private> woods: vec3f;
/// @colour(#63625f) @group(Colours)
var<private> rock: vec3f;
/// @colour(#aca08a) @group(Colours)
var<private> gravel: vec3f;
/// @colour(#3b7d94) @group(Colours)
var<private> river: vec3f;

/// @splat(soil, turf, forest floor, rock, gravel, snow)
fn colour(s: Surface) -> Material {
    let b = biome_at(s);
    let g = materials::grain(s);
    let shade = 1.0 + 0.25 * b.patches;
    let grass = mix(mix(steppe, meadow, fade(0.55, 0.9, b.moisture)), tundra, fade(3.0, 0.0, b.degrees_c));

    var ground = materials::soil(g, desert * shade);
    ground = materials::over(ground, materials::turf(g, mix(grass, woods, b.forest) * shade), b.turf);
    ground = materials::over(ground, materials::rock(g, rock * shade), b.rock);
    ground = materials::over(ground, materials::scree(g, gravel), b.loose);
    var paint = materials::finished(s, materials::over(ground, materials::snow(g, vec3f(0.86, 0.88, 0.92)), b.snow));
    paint.albedo = mix(paint.albedo, river, b.river);
    paint.roughness = mix(paint.roughness, 0.5, b.river);
    paint.bump *= 1.0 - 0.9 * b.river;

    let open = 1.0 - b.snow;
    let soil = max(1.0 - b.turf - b.rock - b.loose, 0.0);
    let grown = open * vec2f(max(b.turf - b.forest, 0.0), b.forest);
    paint.splat = array(open * soil, grown.x, grown.y, open * b.rock, open * b.loose, b.snow, 0.0, 0.0);
    return paint;
}
