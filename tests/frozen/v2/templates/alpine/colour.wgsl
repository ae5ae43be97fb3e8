import talweg::materials;
import talweg::noise::{Fractal, fbm2, simplex2_slope, value3};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// The height above which snow lies, in metres.
/// @range(0, 3000)
var<private> snow_line: f32 = 980.0;

/// The height at which grass gives out, in metres.
/// @range(0, 3000)
var<private> grass_line: f32 = 820.0;

/// @colour(#66783a) @group(Colours)
var<private> meadow: vec3f;
/// @colour(#8a7f52) @group(Colours)
var<private> heath: vec3f;
/// @colour(#26381f) @group(Colours)
var<private> woods: vec3f;
/// @colour(#6c6a67) @group(Colours)
var<private> rock: vec3f;
/// @colour(#a39a8b) @group(Colours)
var<private> gravel: vec3f;
/// @colour(#4f8894) @group(Colours)
var<private> river: vec3f;

/// @map(bedding)
var bedding: texture_2d<f32>;

/// @map(forest)
var forest: texture_2d<f32>;

// Facets finer than the grid: a value, and its slope east and south.
fn crags(s: Surface, size: f32) -> vec3f {
    let noise = simplex2_slope(s.pos / size);
    return vec3f(abs(noise.x) - 0.4, noise.yz * sign(noise.x)) * fade(0.5, 0.2, s.footprint / size);
}

/// @splat(turf, rock, gravel, snow)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 260.0, Fractal(4, 2.3, 0.68, s.footprint / 260.0));
    let g = materials::grain(s);
    // Every border is ragged, and lies higher on slopes that face the sun.
    let altitude = s.height + 130.0 * patches - 90.0 * s.normal.z;
    // From -1 in a gully to 1 on a rib.
    let rib = clamp(s.curvature * 30.0, -1.0, 1.0);
    let stream = log2(s.flow + 1.0);

    let grass = mix(meadow, heath, fade(-500.0, 0.0, altitude - grass_line + 200.0 * rib)) * (1.0 + 0.4 * patches);
    let wooded = fade(0.1, 0.7, sample_map(forest, s.uv));
    var ground = materials::turf(g, mix(grass, woods, wooded));
    ground = materials::over(ground, materials::soil(g, woods * vec3f(2.4, 0.9, 1.1)), 0.4 * wooded);

    let strata = value3(vec3f(s.pos / 170.0, sample_map(bedding, s.uv) / 13.0).xzy);
    let crag = crags(s, 90.0);
    let cliff = fade(38.0, 49.0, s.slope + 9.0 * patches - 4.0 * crag.x + 4.0 * rib + (altitude - grass_line) / 70.0);
    let bare = max(cliff, fade(-80.0, 160.0, altitude - grass_line));
    ground = materials::over(ground, materials::rock(g, rock * (1.0 + 0.2 * strata + 0.4 * patches + 0.25 * crag.x)), bare);

    // Loose stone gathers in high gullies, along streams and on the beach.
    let scree = fade(0.5, 5.0, s.deposit) * fade(-450.0, -100.0, altitude - grass_line);
    let wash = fade(12.5, 16.0, stream + 2.0 * patches) * 0.7;
    let beach = fade(4.0, 1.0, s.height - s.sea_level + 3.0 * patches);
    let loose = max(max(0.8 * scree, wash), beach);
    ground = materials::over(ground, materials::scree(g, gravel), loose);

    // Snow slides off the steepest faces, and lingers in gullies.
    let snow = fade(-30.0, 80.0, altitude - snow_line - 200.0 * rib + 110.0 * crag.x + 60.0 * g.patches - 14.0 * (s.slope - 36.0));
    var paint = materials::finished(s, materials::over(ground, materials::snow(g, vec3f(0.86, 0.88, 0.92)), snow));
    paint.bump += vec3f(crag.y, 0.0, crag.z) * mix(0.015, 0.075, bare * (1.0 - snow));

    let wet = fade(16.5, 18.5, stream) * step(s.water_depth, 0.0) * (1.0 - snow);
    paint.albedo = mix(paint.albedo, river, wet);
    paint.roughness = mix(paint.roughness, 0.4, wet);
    paint.bump *= 1.0 - 0.8 * wet;

    let uncovered = vec3f(vec2f(1.0 - bare, bare) * (1.0 - loose), loose) * (1.0 - snow);
    paint.splat = array(uncovered.x, uncovered.y, uncovered.z, snow, 0.0, 0.0, 0.0, 0.0);
    return paint;
}
