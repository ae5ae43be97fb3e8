import talweg::noise::{simplex2};
import talweg::shape::{fade};
import talweg::texture::{triplanar};
import super::palettes::{Palette, by_climate, preset_palette};

/// `custom` uses the six colours below.
/// @choice(custom, autumn, desert, arctic, volcanic)
var<private> preset: u32 = 0u;

/// @colour(#002b3d) @group(Colours)
var<private> deep: vec3f;
/// @colour(#66a8ff) @group(Colours)
var<private> shallow: vec3f;
/// @colour(#ffe894) @group(Colours)
var<private> sand: vec3f;
/// @colour(#85d534) @group(Colours)
var<private> grass: vec3f;
/// @colour(#bfbd8d) @group(Colours)
var<private> rock: vec3f;
/// @colour(#ffffff) @group(Colours)
var<private> snow: vec3f;

/// Blends the borders between colours.
/// @range(0, 1) @group(Options)
var<private> softness: f32 = 0.0;

/// How much of `grain.png` shows.
/// @range(0, 1) @group(Options)
var<private> texture_strength: f32 = 0.0;

/// Divides the land into tundra, forest, desert and grassland.
/// @toggle @group(Options)
var<private> biomes: bool = false;

/// @texture("grain.png", data)
var grain: texture_2d<f32>;

// 1 past `edge`: at once, or over `width` at full softness.
fn past(edge: f32, width: f32, x: f32) -> f32 {
    return fade(edge - softness * width, edge + softness * width, x);
}

fn colour(s: Surface) -> Material {
    var paints = preset_palette(preset, Palette(deep, shallow, sand, grass, rock, snow));
    if biomes {
        paints = by_climate(paints, s.pos, softness);
    }

    var albedo = mix(paints.deep, paints.shallow, fade(-1.0, -0.1, s.height));
    albedo = mix(albedo, paints.sand, past(-0.1, 0.03, s.height));
    let inland = past(-0.06, 0.03, s.height);
    albedo = mix(albedo, paints.grass, inland);
    albedo = mix(albedo, paints.rock, inland * past(-0.8, 0.12, -s.normal.y));
    // `s.pos` drifts, so the snow's ragged edge travels with the land.
    albedo = mix(albedo, paints.snow, past(0.45 + 0.1 * simplex2(15.0 * s.pos), 0.15, s.height));
    if texture_strength > 0.0 {
        albedo *= mix(1.0, 1.8 * triplanar(grain, s, 1.5).r, texture_strength);
    }

    var paint = material(albedo);
    paint.roughness = 0.5;
    return paint;
}
