// Waves push the shore back where they are strong, and leave a cliff over a platform. Some of that rock becomes sand,
// which drifts along the shore and settles where they are weak. The parameters, `hardness` and `mask` are the settings of
// the `coast` component.

import talweg::noise::{simplex2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

struct State {
    height: f32,
    // Metres of sand: on the beach, and adrift.
    sand: f32,
    adrift: f32,
    // Metres out to sea from the foot of the cliff.
    shore: f32,
    // As the map has them, and the metres that they wear back in a thousand years.
    waves: f32,
    pace: f32,
    // How readily sand moves on from here.
    unrest: f32,
    // The share of their usual heights and depths that platforms and beaches have. It is 1 except on very low land.
    tallness: f32,
}

/// @range(0, 100000)
var<private> retreat: f32 = 0.0;
/// @range(0, 2)
var<private> beaches: f32 = 0.5;

/// @map(sand)
var earlier: texture_2d<f32>;
/// @map(shore)
var shore: texture_2d<f32>;
/// @map(waves)
var waves: texture_2d<f32>;
/// @map(hardness)
var hardness: texture_2d<f32>;
/// @map(mask)
var mask: texture_2d<f32>;

const MILLENNIUM_SECS = 3.15576e10;
const CLIFF_SLOPE = 4.0;
const PLATFORM_SLOPE = 0.03;
const BEACH_SLOPE = 0.07;
// Of the rock that falls. The rest is mud, and goes out to sea.
const SAND_SHARE = 0.35;
// Under water, a beach is this times the distance from its edge to the power 2/3 deep (Dean 1977).
const DEAN_FACTOR = 0.13;
// Metres in a thousand years, as soft rock on an open coast does.
const FASTEST_USUAL_RETREAT = 400.0;
const RELIEF_TAPS = 6;

fn retreat_of(c: Cell) -> f32 {
    let usual = min(0.02 * c.cell * f32(max(c.samples.x, c.samples.y) - 1), FASTEST_USUAL_RETREAT);
    return select(usual, retreat, retreat > 0.0);
}

// Of the whole land, from its lowest to its highest.
fn relief_of(c: Cell) -> f32 {
    let size = c.spacing * vec2f(c.samples - 1);
    var range = vec2f(1e30, -1e30);
    for (var tap = 0; tap < RELIEF_TAPS * RELIEF_TAPS; tap++) {
        let uv = vec2f(vec2(tap % RELIEF_TAPS, tap / RELIEF_TAPS)) / f32(RELIEF_TAPS - 1);
        let height = below_at(c.pos + (uv - c.uv) * size);
        range = vec2f(min(range.x, height), max(range.y, height));
    }
    return range.y - range.x;
}

fn start(c: Cell) -> State {
    let reach = retreat_of(c);
    let distance = sample_map(shore, c.uv);
    let strength = sample_map(waves, c.uv);
    let share = saturate(sample_map(mask, c.uv));
    // Joints in the rock make coves, and leave stacks.
    let joints = 1.0 + 0.3 * simplex2(c.pos / (1.5 * reach)) + 0.13 * simplex2(c.pos / (0.5 * reach) + 7.0);
    let pace = reach * share * joints * fade(0.35, 0.68, strength) * (1.0 - saturate(sample_map(hardness, c.uv)));
    let tallness = select(saturate(relief_of(c) / (0.15 * reach)), 1.0, retreat > 0.0);
    // Rivers have brought some sand to every shore.
    let brought = 0.09 * reach * tallness * beaches * fade(1.5 * reach, reach, abs(distance)) * share;
    return State(c.below, sample_map(earlier, c.uv), brought, distance, strength, pace, strength, tallness);
}

// Both samples work out the same number, so none is lost.
fn drifted_from(c: Cell, dx: i32, dy: i32) -> f32 {
    let own = state_at(0, 0);
    let other = state_at(dx, dy);
    let is_in_surf = max(abs(own.shore), abs(other.shore)) < 2.0 * retreat_of(c);
    let is_on_map = c.wraps || all(vec2u(c.index + vec2i(dx, dy)) < vec2u(c.samples));
    return 0.25 * f32(is_in_surf && is_on_map) * (other.adrift * other.unrest - own.adrift * own.unrest);
}

fn update(c: Cell) -> State {
    var s = state_at(0, 0);
    if c.sea_level < -1e9 {
        return s;
    }
    // Long strides carry sand from headlands to bays, and short ones spread it.
    let stride = max((max(c.samples.x, c.samples.y) / 16) >> (c.step % 5u), 1);
    s.adrift += drifted_from(c, stride, 0) + drifted_from(c, -stride, 0) + drifted_from(c, 0, stride) + drifted_from(c, 0, -stride);

    let reach = retreat_of(c);
    let worn_back = s.pace * (c.time + c.dt) / MILLENNIUM_SECS;
    s.shore += s.pace * c.dt / MILLENNIUM_SECS;
    let platform = 0.008 * reach - PLATFORM_SLOPE * min(s.shore, 1.5 * reach);
    let profile = c.sea_level + max(platform * s.tallness, -CLIFF_SLOPE * s.shore);
    let cut = max(s.height - s.sand - profile, 0.0) * fade(0.0, 0.25 * c.cell, worn_back);
    s.height -= cut;
    s.adrift += SAND_SHARE * cut;

    let calm = fade(0.56, 0.38, s.waves);
    let offshore = s.shore - reach * beaches * calm;
    let depth = DEAN_FACTOR * pow(reach / 160.0, 1.0 / 3.0) * pow(max(offshore, 1e-6), 2.0 / 3.0) + 0.3 * max(offshore - 0.75 * reach, 0.0);
    let beach = c.sea_level + s.tallness * (min(-BEACH_SLOPE * min(offshore, 0.0), 0.02 * reach) - depth);
    let settled = clamp(beach - s.height, 0.0, max(s.adrift, 0.0) * calm * f32(beaches > 0.0) * saturate(sample_map(mask, c.uv)));
    let unrest = select(1.0, 1.0 - 0.9 * calm, beach > s.height + settled + 1e-4 * reach);
    return State(s.height + settled, s.sand + settled, s.adrift - settled, s.shore, s.waves, s.pace, unrest, s.tallness);
}
