// Ice flows by the shallow-ice approximation, wears its bed where it moves, and drops that rock where it melts.
// The parameters, `hardness` and `mask` are the settings of the `glacier` component.
//
// A step that followed the equation exactly would have to be thousands of times shorter. So the flow lags behind its
// slope by just as much as keeps it stable, which changes nothing once it is steady.

import talweg::shape::{fade};
import talweg::texture::{sample_map};

struct State {
    height: f32,
    // Metres of each: the ice, the rock that it carries, and the rock that it has dropped.
    ice: f32,
    load: f32,
    moraine: f32,
    // Metres a year.
    speed: f32,
    // Square metres a year, through the east and south sides.
    flux: vec2f,
}

/// @range(0, 100000)
var<private> years: f32 = 200.0;
/// @range(-60, 60)
var<private> chill: f32 = 9.0;
/// @range(0, 60)
var<private> warming: f32 = 0.5;
/// @range(0, 10)
var<private> snowfall: f32 = 2.0;
/// @range(0, 4)
var<private> sliding: f32 = 0.3;
/// @range(0, 1000)
var<private> carving: f32 = 120.0;

/// @map(ice)
var earlier: texture_2d<f32>;
/// @map(temperature)
var temperature: texture_2d<f32>;
/// @map(rainfall)
var rainfall: texture_2d<f32>;
/// @map(hardness)
var hardness: texture_2d<f32>;
/// @map(mask)
var mask: texture_2d<f32>;

const YEAR_SECS = 31557600.0;
// 2A(ρg)³/5, for Glen's A of 1e-16 a year and ice of 910 kg a cubic metre; and the same for sliding.
const CREEP = 2.8457e-5;
const SLIP = 1.3;
const LAG = 6.0;
// The most of a sample's ice that leaves by one side in a step.
const MOST_SHARE = 0.4;
const FASTEST_CELLS = 0.3;
const SNOW_LINE_C = -4.0;
const AVERAGE_RAINFALL_MM = 900.0;
// Ice that is this fast wears its bed at half the full rate.
const WEARING_SPEED = 15.0;
// A bed wears no more where it is this sharply hollow. That is what turns a V into a U.
const HOLLOW_RADIUS_METERS = 260.0;
// The rest is ground to flour, and washed away.
const BOULDER_SHARE = 0.04;

// A terrain under 8 km wide is taken for a model of one that is. This many real metres go to one of its own.
fn scale_of(c: Cell) -> f32 {
    return max(8000.0 / (c.cell * f32(max(c.samples.x, c.samples.y) - 1)), 1.0);
}

fn start(c: Cell) -> State {
    return State(c.below, sample_map(earlier, c.uv), 0.0, 0.0, 0.0, vec2f(0.0));
}

fn update_flux(c: Cell) -> State {
    var s = state_at(0, 0);
    let east = state_at(1, 0);
    let south = state_at(0, 1);
    let corner = state_at(1, 1).height;
    let along = (vec2f(east.height, south.height) - s.height) / c.spacing;
    let behind = vec2f(state_at(0, -1).height + state_at(1, -1).height, state_at(-1, 0).height + state_at(-1, 1).height);
    let across = (vec2f(south.height, east.height) + corner - behind) / (4.0 * c.spacing.yx);

    let scale = scale_of(c);
    let cell = scale * c.spacing;
    let own = vec2f(scale * s.ice);
    let theirs = scale * vec2f(east.ice, south.ice);
    let depth = min(0.5 * (own + theirs), select(theirs, own, along < vec2f(0.0)));
    let slopes_squared = along * along + across * across;
    let free = (CREEP * depth * depth + SLIP * sliding) * depth * depth * depth * slopes_squared;

    // Valley walls hold fast ice back. Here that also keeps it from outrunning the step.
    let step_years = c.dt / YEAR_SECS;
    let haste = free * sqrt(slopes_squared) * step_years / (FASTEST_CELLS * cell * max(depth, vec2f(1e-3)));
    let ease = free * inverseSqrt(1.0 + min(haste * haste, vec2f(1e30)));
    let lag = LAG * ease * step_years / (min(cell.x, cell.y) * min(cell.x, cell.y));
    let most = MOST_SHARE * cell / step_years;
    let flux = clamp(mix(s.flux, -ease * along, 1.0 / (1.0 + lag)), -most * theirs, most * own);
    s.flux = select(vec2f(0.0), flux, c.index + 1 < c.samples);
    return s;
}

fn update_ice(c: Cell) -> State {
    var s = state_at(0, 0);
    let east = state_at(1, 0);
    let west = state_at(-1, 0);
    let south = state_at(0, 1);
    let north = state_at(0, -1);
    let scale = scale_of(c);
    let step_years = c.dt / YEAR_SECS;
    let depths = vec4f(east.ice, west.ice, south.ice, north.ice);
    let behind = select(vec2f(0.0), vec2f(west.flux.x, north.flux.y), (c.index > vec2i(0)) | vec2(c.wraps));
    let drifted = vec4f(-s.flux.x, behind.x, -s.flux.y, behind.y) * step_years / (scale * scale * c.spacing.xxyy);
    // Moving ice also evens out its surface, which damps the ripples that the lag would let grow.
    let speeds = vec4f(east.speed, west.speed, south.speed, north.speed);
    let surfaces = vec4f(east.height, west.height, south.height, north.height);
    let rises = clamp(surfaces - s.height, vec4f(-0.5 * s.ice), 0.5 * depths);
    let gains = drifted + rises * min(0.5 * min(speeds, vec4f(s.speed)) * step_years / (scale * c.cell), vec4f(0.1));
    let loads = vec4f(east.load, west.load, south.load, north.load);
    let dirt = select(vec4f(s.load / max(s.ice, 1e-6)), loads / max(depths, vec4f(1e-6)), gains > vec4f(0.0));
    let bed = s.height - s.ice;

    let thaw = warming * fade(0.66 * years, 0.8 * years, c.time / YEAR_SECS);
    let cold = SNOW_LINE_C - (sample_map(temperature, c.uv) - chill + thaw);
    let supply = sample_map(rainfall, c.uv) / AVERAGE_RAINFALL_MM * saturate(sample_map(mask, c.uv));
    let balance = snowfall * min(0.5 * cold, supply) * step_years / scale;
    // Ice that floats breaks off, and ice that reaches the edge of the map runs over it, with its rock.
    let is_lost = s.ice < 1.1 * (c.sea_level - bed);
    let inward = (vec2i(c.index == vec2i(0)) - vec2i(c.index + 1 == c.samples)) * i32(!c.wraps);
    let is_edge = any(inward != vec2i(0));
    let kept = exp(-step_years * (0.3 * f32(is_lost) + 0.1 * f32(is_edge)));
    let ice = max(s.ice + dot(gains, vec4f(1.0)) + balance, 0.0) * kept;

    let own_speed = length(0.5 * (s.flux + behind)) / (scale * s.ice + 10.0);
    s.speed = mix(dot(speeds, vec4f(0.25)), own_speed, 0.4);
    let beds = surfaces - depths;
    let hollow = dot(beds - bed, vec2f(inward == vec2i(0)).xxyy / (c.spacing * c.spacing).xxyy) * HOLLOW_RADIUS_METERS / scale;
    // Ice is thin and slow on the edge only because the map ends, so the bed there wears as it does within.
    let within = state_at(inward.x, inward.y);
    let wearing = select(vec2f(s.speed, ice), vec2f(within.speed, within.ice), is_edge);
    let pace = wearing.x / (wearing.x + WEARING_SPEED) * fade(5.0, 50.0, scale * wearing.y) * (1.0 - saturate(sample_map(hardness, c.uv)));
    let wear = min(carving * step_years / 200.0 / scale, 0.01 * c.cell) * pace * clamp(1.0 - hollow, 0.0, 2.0);

    let load = f32(!is_edge) * (max(s.load + dot(gains, dirt), 0.0) + BOULDER_SHARE * wear);
    let dropped = load * saturate(-2.0 * balance / (ice + 1e-6)) * fade(40.0, 10.0, scale * ice);
    return State(bed - wear + dropped + ice, ice, load - dropped, max(s.moraine + dropped - wear, 0.0), s.speed, s.flux);
}
