// The wind lifts sand from open ground and drops it further on, and above all in the shelter of a crest. Sand that
// lies too steeply slips. Dunes follow from those two rules (Werner 1995). What leaves the map comes in at its other side.
// The parameters and `mask` are the settings of the `dunes` component.

import talweg::noise::{simplex2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

struct State {
    height: f32,
    sand: f32,
    // The height of the still air behind crests.
    shelter: f32,
    // Metres of sand that are in the air, on their way east and south.
    flying: vec2f,
}

/// @range(0, 1)
var<private> supply: f32 = 0.5;
/// @range(0, 100000)
var<private> spacing: f32 = 0.0;

/// @map(sand)
var earlier: texture_2d<f32>;
/// @map(mask)
var mask: texture_2d<f32>;

// The slopes of 32°, at which sand rests; of the still air behind a crest; and of a dune's windward side.
const REPOSE = 0.625;
const SHELTER = 0.15;
const STOSS = 0.15;
// Cells of depth that the wind lifts from level sand in a step, and how much more for each unit of slope that faces it.
const LIFT = 0.04;
const SPEED_UP = 8.0;
// The share of what flies that lands on sand, on rock and in shelter.
const LANDING = vec3f(0.33, 0.2, 0.7);
// Shares of a difference in height that creep away in a step: anywhere, and past the slope of a windward side.
const CREEP = 0.01;
const SCOUR = 0.12;
const STORM_STEPS = 48u;
const CALM_STEPS = 12u;
// Between the crests of about the largest dunes on Earth, which are over 100 m high.
const LARGEST_SPACING = 1600.0;

fn spacing_of(c: Cell) -> f32 {
    return select(20.0 * c.cell, clamp(spacing, 4.0 * c.cell, 256.0 * c.cell), spacing > 0.0);
}

// On a grid too coarse to hold real dunes, they are drawn out and grow no taller. So the rules see lengths as this much shorter.
fn shortening(c: Cell) -> f32 {
    return min(max(spacing, LARGEST_SPACING) / spacing_of(c), 1.0);
}

fn is_calm(c: Cell) -> bool {
    return c.step % STORM_STEPS >= STORM_STEPS - CALM_STEPS;
}

fn is_on_map(c: Cell, dx: i32, dy: i32) -> bool {
    return c.wraps || all(vec2u(c.index + vec2i(dx, dy)) < vec2u(c.samples));
}

// Heaps, drawn out across the wind, on land that is dry and not steep.
fn start(c: Cell) -> State {
    let wind = normalize(wind_at(c.pos));
    let place = vec2f(dot(c.pos, wind), dot(c.pos, vec2f(-wind.y, wind.x)) * mix(1.0, 0.45, supply)) / spacing_of(c);
    let heaps = max(simplex2(0.85 * place) + 0.3 * simplex2(0.2 * place + 9.0) + 1.7 * supply - 0.75, 0.0);
    let cell = c.cell * shortening(c);
    let run = vec2f(3.0 * c.cell, 0.0);
    let rise = vec2f(below_at(c.pos + run) - below_at(c.pos - run), below_at(c.pos + run.yx) - below_at(c.pos - run.yx));
    let room = fade(0.45, 0.15, length(rise) / (6.0 * cell)) * fade(0.0, cell, c.below - c.sea_level);
    let brought = 0.06 * spacing_of(c) * shortening(c) * heaps * room * saturate(sample_map(mask, c.uv)) * fade(0.0, 0.02, supply);
    return State(c.below + brought, sample_map(earlier, c.uv) + brought, c.below + brought, vec2f(0.0));
}

fn update_wind(c: Cell) -> State {
    let cell = c.cell * shortening(c);
    let strides = c.spacing * shortening(c);
    let s = state_at(0, 0);
    let east = state_at(1, 0);
    let west = state_at(-1, 0);
    let south = state_at(0, 1);
    let north = state_at(0, -1);
    let is_open = vec4(is_on_map(c, 1, 0), is_on_map(c, -1, 0), is_on_map(c, 0, 1), is_on_map(c, 0, -1));
    let heights = select(vec4f(s.height), vec4f(east.height, west.height, south.height, north.height), is_open);
    let gradient = (heights.xz - heights.yw) / (2.0 * strides);

    let sands = select(vec4f(s.sand), vec4f(east.sand, west.sand, south.sand, north.sand), is_open);
    let rock = gradient - (sands.xz - sands.yw) / (2.0 * strides);

    let wind = normalize(wind_at(c.pos));
    let shares = abs(wind) / (abs(wind.x) + abs(wind.y));
    let shelters = select(vec4f(s.height), vec4f(east.shelter, west.shelter, south.shelter, north.shelter), is_open);
    let upwind = dot(shares, select(shelters.xz, shelters.yw, wind > vec2f(0.0)));
    let shelter = upwind - SHELTER * dot(shares, abs(wind) * strides);
    let is_sheltered = fade(0.0, 0.1 * cell, shelter - s.height);

    let is_dry = f32(s.height > c.sea_level);
    let arrived = dot(max(vec4f(-east.flying.x, west.flying.x, -south.flying.y, north.flying.y), vec4f(0.0)), vec4f(1.0));
    // Sand cannot climb a steep face, and piles up against it.
    let stopped = max(is_sheltered, fade(0.25, 0.6, dot(rock, wind)));
    let landing = mix(mix(LANDING.y, LANDING.x, fade(0.0, 0.03 * cell, s.sand)), LANDING.z, max(stopped, f32(is_calm(c))));
    let landed = arrived * landing * is_dry;
    // The wind speeds up on slopes that face it, until they are too steep for grains to climb.
    let climb = dot(gradient, wind);
    let strength = LIFT * cell * clamp(1.0 + SPEED_UP * min(climb, STOSS), 0.3, 4.0) * (1.0 - stopped) * is_dry * f32(!is_calm(c));
    let gain = landed - min(strength, s.sand + landed);

    // It is turned aside by slopes that lie across it.
    let across = vec2f(-wind.y, wind.x);
    let way = wind - across * clamp(0.5 * dot(gradient, across) + 1.5 * dot(rock, across), -2.0, 2.0);
    let flying = (arrived - gain) * way / (abs(way.x) + abs(way.y));
    return State(s.height + gain, s.sand + gain, max(shelter, s.height + gain), flying);
}

// Both samples work out the same number, so none is lost.
fn slipped_from(c: Cell, dx: i32, dy: i32) -> f32 {
    let own = state_at(0, 0);
    let other = state_at(dx, dy);
    let rise = other.height - own.height;
    let run = vec2f(f32(dx), f32(dy)) * c.spacing * shortening(c);
    // Grains also creep downhill as others strike them, the more so on a steep face that is open to the wind.
    let facing = saturate(sign(rise) * dot(normalize(wind_at(c.pos)), run) / length(run));
    let creep = CREEP * min(abs(rise), 0.2 * c.cell * shortening(c)) + SCOUR * facing * max(abs(rise) - STOSS * length(run), 0.0);
    let excess = max(abs(rise) - REPOSE * length(run), 0.0);
    return f32(is_on_map(c, dx, dy)) * sign(rise) * min(0.22 * excess + creep, select(own.sand, other.sand, rise > 0.0) / 8.0);
}

fn update_slip(c: Cell) -> State {
    let s = state_at(0, 0);
    let sides = slipped_from(c, 1, 0) + slipped_from(c, -1, 0) + slipped_from(c, 0, 1) + slipped_from(c, 0, -1);
    let gain = sides + slipped_from(c, 1, 1) + slipped_from(c, -1, 1) + slipped_from(c, 1, -1) + slipped_from(c, -1, -1);
    return State(s.height + gain, max(s.sand + gain, 0.0), s.shelter, s.flying);
}
