// A whole material from the fields that natural processes write.

import contract::state;
import super::cover::{covered, shares};
import super::noise::{Fractal, fbm2, simplex2_slope, value3};
import super::shape::{fade};
import super::texture::{sample_map};

/// @map(canopy)
var canopy: texture_2d<f32>;
/// @map(turf)
var turf: texture_2d<f32>;
/// @map(rainfall)
var rainfall: texture_2d<f32>;
/// @map(temperature)
var temperature: texture_2d<f32>;

// Facets finer than the grid: a value, and its slope east and south.
fn facets(s: Surface, size: f32) -> vec3f {
    let noise = simplex2_slope(s.pos / size);
    return vec3f(abs(noise.x) - 0.4, noise.yz * sign(noise.x)) * fade(0.5, 0.2, s.footprint / size);
}

/// Rock, soil, plants, sand, ice and snow, as the climate and the scene's processes have left them. It takes 7 of a
/// shader's maps. Its `splat` layers are turf, rock, soil, forest floor, sand, ice and snow.
fn natural(s: Surface) -> Material {
    let size = 0.01 * state::settings.size_meters.x;
    let patches = fbm2(s.pos / (3.0 * size), Fractal(5, 2.3, 0.68, s.footprint / (3.0 * size)));
    let crag = facets(s, size) + facets(s, 0.41 * size) + facets(s, 0.17 * size);
    let beds = value3(vec3f(s.pos / (3.0 * size), (s.height + 0.1 * s.pos.x) / (0.09 * size)).xzy);
    let degrees_c = sample_map(temperature, s.uv);
    // Iron rusts the rock and soil of hot, dry land.
    let arid = fade(0.7, 0.2, sample_map(rainfall, s.uv) / max(350.0 + 35.0 * degrees_c, 200.0));

    let rock = mix(vec3f(0.16, 0.15, 0.14), vec3f(0.3, 0.14, 0.07), arid) * (1.0 + 0.3 * beds + 0.4 * patches + 0.25 * crag.x);
    let soil = mix(vec3f(0.2, 0.175, 0.14), vec3f(0.38, 0.23, 0.125), arid) * (1.0 + 0.35 * patches);
    let withered = max(fade(5.0, 0.0, degrees_c + 3.0 * patches), saturate(1.5 * arid + 0.5 * patches));
    let grass = mix(vec3f(0.1, 0.165, 0.035), vec3f(0.21, 0.19, 0.075), withered) * (1.0 + 0.35 * patches);

    let steep = fade(35.0, 44.0, s.slope + 9.0 * patches - 4.0 * crag.x);
    let is_dry = f32(s.water_depth <= 0.0);
    let wooded = fade(0.15, 0.8, sample_map(canopy, s.uv)) * is_dry;
    let grassy = max(fade(0.1, 0.6, sample_map(turf, s.uv) + 0.25 * patches), fade(0.0, 0.3, wooded)) * is_dry;
    let ground = mix(mix(soil, grass, grassy), vec3f(0.03, 0.05, 0.017), wooded);
    var paint = material(mix(ground, rock, steep) * (1.0 - 0.4 * s.wetness));
    paint.bump = vec3f(crag.y, 0.0, crag.z) * mix(0.007, 0.075, steep);

    let top = shares(s);
    let bare = (1.0 - top.x) * (1.0 - top.y) * (1.0 - top.z);
    let gentle = bare * (1.0 - steep) * vec3f(vec2f(grassy, 1.0 - grassy) * (1.0 - wooded), wooded);
    let sandy = top.x * (1.0 - top.y) * (1.0 - top.z);
    paint.splat = array(gentle.x, bare * steep, gentle.y, gentle.z, sandy, top.y * (1.0 - top.z), top.z, 0.0);
    return covered(s, paint);
}
