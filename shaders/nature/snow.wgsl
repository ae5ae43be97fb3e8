// Snow falls where it is cold and melts where it is not. What a slope cannot hold slides down it, and the wind takes
// snow from exposed ground to the lee. The parameters and `mask` are the settings of the `snow` component.

import talweg::shape::{fade};
import talweg::texture::{sample_map};

struct State {
    height: f32,
    // Metres. All that has fallen is lying, or moving, or has melted.
    snow: f32,
    fallen: f32,
    melted: f32,
    // To the east, west, south and north. It arrives in the next step.
    moving: vec4f,
}

/// @range(0, 100)
var<private> snowfall: f32 = 2.5;
/// @range(-60, 60)
var<private> chill: f32 = 6.0;
/// @range(0, 1)
var<private> drift: f32 = 0.5;

/// @map(snow)
var earlier: texture_2d<f32>;
/// @map(temperature)
var temperature: texture_2d<f32>;
/// @map(rainfall)
var rainfall: texture_2d<f32>;
/// @map(water)
var water: texture_2d<f32>;
/// @map(mask)
var mask: texture_2d<f32>;

const WINTER_SECS = 120.0 * 86400.0;
const AVERAGE_RAINFALL_MM = 900.0;
// In a winter, for each degree of thaw: 4 mm of water a day, from snow that is a third as dense.
const MELT_METERS = 1.44;

fn start(c: Cell) -> State {
    let snow = sample_map(earlier, c.uv);
    return State(c.below, snow, snow, 0.0, vec4f(0.0));
}

fn update(c: Cell) -> State {
    var s = state_at(0, 0);
    let east = state_at(1, 0);
    let west = state_at(-1, 0);
    let south = state_at(0, 1);
    let north = state_at(0, -1);
    let is_open = vec4f(vec4(c.index.x + 1 < c.samples.x, c.index.x > 0, c.index.y + 1 < c.samples.y, c.index.y > 0) | vec4(c.wraps));
    let arrived = dot(is_open, vec4f(east.moving.y, west.moving.x, south.moving.w, north.moving.z));

    // A terrain under 100 m wide is taken for a model of one of 500 m.
    let width = c.cell * f32(max(c.samples.x, c.samples.y) - 1);
    let scale = select(1.0, width / 500.0, width < 100.0);
    let degrees_c = sample_map(temperature, c.uv) - chill;
    let supply = sample_map(rainfall, c.uv) / AVERAGE_RAINFALL_MM * saturate(sample_map(mask, c.uv));
    let fall = scale * snowfall * supply * fade(2.0, -1.0, degrees_c) * c.dt / WINTER_SECS;
    let thaw = scale * MELT_METERS * max(degrees_c + 1.0, 0.0) * c.dt / WINTER_SECS;
    let lying = s.snow + arrived + fall;
    let melt = select(min(thaw, lying), lying, sample_map(water, c.uv) > 0.0);
    let snow = lying - melt;

    // Slopes down to each neighbour: of the surface, and of the ground under it.
    let runs = c.spacing.xxyy;
    let drops = (s.height - vec4f(east.height, west.height, south.height, north.height)) / runs;
    let ground = drops - (s.snow - vec4f(east.snow, west.snow, south.snow, north.snow)) / runs;
    let slope = degrees(atan(length((ground.xz - ground.yw) / (is_open.xz + is_open.yw))));
    let held = 2.0 * scale * max(snowfall, 1.0) * pow(fade(59.0, 25.0, slope), 1.5);
    let sliding = max(snow - held, 0.0);
    let downhill = is_open * (max(drops, vec4f(0.0)) + 1e-6);

    let wind = wind_at(c.pos);
    let downwind = is_open * max(vec4f(wind.x, -wind.x, wind.y, -wind.y), vec4f(0.0)) / (abs(wind.x) + abs(wind.y));
    let exposure = saturate(0.4 + 2.0 * dot(downwind, drops.yxwz * 2.0 + drops * 0.5));
    let blown = (snow - sliding) * 0.4 * drift * exposure * fade(2.0, 8.0, length(wind));

    s.moving = sliding * downhill / dot(downhill, vec4f(1.0)) + blown * downwind;
    let left = max(snow - dot(s.moving, vec4f(1.0)), 0.0);
    return State(c.below - sample_map(earlier, c.uv) + left, left, s.fallen + fall, s.melted + melt, s.moving);
}
