// Each kind of plant spreads from its neighbours, as far as warmth, water and soil allow. Trees compete with each
// other, and shade out what is lower. Fires and storms clear patches, which then grow back. The parameter and `mask` are
// the settings of the `vegetation` component, which stands single plants by `conifer`, `broadleaf`, `shrub` and `age`.

import talweg::noise::{tiling2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

struct State {
    // Shares of the ground.
    conifer: f32,
    broadleaf: f32,
    shrub: f32,
    turf: f32,
    canopy: f32,
    // Years since the trees were last cleared.
    age: f32,
    // The share that each of the first four could cover alone.
    habitat: vec4f,
}

/// @range(0, 1)
var<private> clearings: f32 = 0.4;

/// @map(temperature)
var temperature: texture_2d<f32>;
/// @map(rainfall)
var rainfall: texture_2d<f32>;
/// @map(sunlight)
var sunlight: texture_2d<f32>;
/// @map(flow)
var flow: texture_2d<f32>;
/// @map(slope)
var slope: texture_2d<f32>;
/// @map(deposit)
var deposit: texture_2d<f32>;
/// @map(water)
var water: texture_2d<f32>;
/// @map(ice)
var ice: texture_2d<f32>;
/// @map(sand)
var sand: texture_2d<f32>;
/// @map(mask)
var mask: texture_2d<f32>;

const YEAR_SECS = 31557600.0;
// The share of its free room that each takes in a year, where there are seeds.
const GROWTH = vec4f(0.09, 0.1, 0.1, 0.1);
// Above 1, one kind of tree drives out the other, so they stand in patches.
const RIVALRY = 1.1;

fn width_of(c: Cell) -> f32 {
    return c.cell * f32(max(c.samples.x, c.samples.y) - 1);
}

// From 0 to 1, by the largest stream that roots can reach.
fn stream_water(c: Cell) -> f32 {
    let reach = vec3f(1.3, -1.3, 0.0) / f32(max(c.samples.x, c.samples.y));
    let east_and_west = max(sample_map(flow, c.uv + reach.xz), sample_map(flow, c.uv + reach.yz));
    let north_and_south = max(sample_map(flow, c.uv + reach.zx), sample_map(flow, c.uv + reach.zy));
    let area = max(sample_map(flow, c.uv), max(east_and_west, north_and_south));
    return fade(-12.0, -7.0, log2(area / (width_of(c) * width_of(c)) + 1e-9));
}

// The terrain's size in its own widths if it wraps, and otherwise 0.
fn period_of(c: Cell) -> vec2f {
    return f32(c.wraps) * vec2f(c.samples - 1) * c.spacing / width_of(c);
}

fn start(c: Cell) -> State {
    let place = c.pos / width_of(c);
    let patches = tiling2(13.0 * place, 13.0 * period_of(c)) + 0.6 * tiling2(41.0 * place, 41.0 * period_of(c));
    let degrees_c = sample_map(temperature, c.uv) + 0.4 * patches;
    let warmth = vec4f(
        fade(1.5, 3.5, degrees_c) * mix(1.0, 0.3, fade(6.0, 13.0, degrees_c)),
        fade(4.5, 8.0, degrees_c),
        fade(-0.5, 2.5, degrees_c),
        fade(-2.0, 1.5, degrees_c),
    );
    // The rain, over what sun and warmth would dry up.
    let thirst_mm = max(350.0 + 35.0 * degrees_c, 200.0) * (0.6 + 0.4 * sample_map(sunlight, c.uv));
    let wetness = sample_map(rainfall, c.uv) / thirst_mm * (1.0 + 0.1 * patches) + stream_water(c);
    let watered = vec4f(fade(0.55, 1.0, wetness), fade(0.6, 1.05, wetness), 0.35 * fade(0.0, 0.7, wetness), fade(0.2, 0.8, wetness));

    let degrees_steep = sample_map(slope, c.uv);
    let soil = fade(46.0, 35.0, degrees_steep - 4.0 * saturate(sample_map(deposit, c.uv) / (0.1 * c.cell)));
    let burial = sample_map(ice, c.uv) + sample_map(sand, c.uv) + sample_map(water, c.uv);
    // Nothing grows where the waves reach.
    let is_inland = fade(0.2 * c.cell, 0.5 * c.cell, c.below - c.sea_level);
    let habitat = warmth * watered * soil * is_inland * fade(0.01 * c.cell, 0.0, burial) * saturate(sample_map(mask, c.uv));
    // Level ground is grazed.
    let wooded = fade(0.25, -0.05, clearings * (1.0 + fade(16.0, 4.0, degrees_steep)) + 0.45 * patches - 0.6);
    let seedlings = 0.02 * saturate(0.5 + tiling2(23.0 * place + 5.0, 23.0 * period_of(c)) * vec2f(1.0, -1.0)) * habitat.xy;
    return State(seedlings.x, seedlings.y, 0.0, 0.0, 0.0, 0.0, habitat * vec4f(wooded, wooded, mix(0.25, 1.0, wooded), 1.0));
}

fn cover_at(dx: i32, dy: i32) -> vec4f {
    let s = state_at(dx, dy);
    return vec4f(s.conifer, s.broadleaf, s.shrub, s.turf);
}

fn update(c: Cell) -> State {
    let s = state_at(0, 0);
    let years = c.dt / YEAR_SECS;
    let own = cover_at(0, 0);
    let seeds = 0.3 * (own + cover_at(1, 0) + cover_at(-1, 0) + cover_at(0, 1) + cover_at(0, -1)) + vec4f(0.03, 0.03, 0.3, 0.5);
    let light = vec4f(1.0, 1.0, 1.0 - s.canopy, 1.0 - 0.8 * s.canopy - 0.5 * s.shrub);
    let room = s.habitat * light - own - RIVALRY * vec4f(own.yx, 0.0, 0.0);
    var cover = saturate(own + room * min(GROWTH * years * seeds, vec4f(0.7)));

    let is_cleared = tiling2(17.0 * c.pos / width_of(c) + 7.3 * f32(c.step % 512u), 17.0 * period_of(c)) > 1.0 - 0.55 * clearings;
    cover *= select(vec4f(1.0), vec4f(0.15, 0.15, 0.5, 1.0), is_cleared);
    return State(cover.x, cover.y, cover.z, cover.w, saturate(cover.x + cover.y), select(s.age + years, 0.0, is_cleared), s.habitat);
}
