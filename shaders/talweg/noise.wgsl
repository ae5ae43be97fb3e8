// Noise with features about one unit wide. All of it follows the entity's seed.

import contract::state;
import super::hash::{hash2, hash3, unit_float, unit_vec2};

const MAX_OCTAVES = 16;
// Turns each octave by about 37 degrees, so that their lattices never line up.
const OCTAVE_TURN = mat2x2f(0.8, 0.6, -0.6, 0.8);

// Has no first or second derivative at either end, so that cell borders leave no crease in the light.
fn ease(t: vec2f) -> vec2f {
    return t * t * t * (10.0 + t * (6.0 * t - 15.0));
}

fn blend(corners: vec4f, t: vec2f) -> f32 {
    let down = mix(corners.xy, corners.zw, t.y);
    return mix(down.x, down.y, t.x);
}

// A random direction. Neither part is ever 0, as the lattice of values is offset by half a step.
fn heading(cell: vec2i, seed: u32) -> vec2f {
    return normalize(unit_vec2(hash2(cell, seed)) - (0.5 - 0.5 / 65536.0));
}

fn value_with(p: vec2f, seed: u32) -> f32 {
    let cell = vec2i(floor(p));
    let corners = vec4f(
        unit_float(hash2(cell, seed)),
        unit_float(hash2(cell + vec2i(1, 0), seed)),
        unit_float(hash2(cell + vec2i(0, 1), seed)),
        unit_float(hash2(cell + vec2i(1, 1), seed)),
    );
    return 2.0 * blend(corners, ease(p - floor(p))) - 1.0;
}

fn gradient_with(p: vec2f, seed: u32) -> f32 {
    let cell = vec2i(floor(p));
    let t = p - floor(p);
    let corners = vec4f(
        dot(heading(cell, seed), t),
        dot(heading(cell + vec2i(1, 0), seed), t - vec2f(1.0, 0.0)),
        dot(heading(cell + vec2i(0, 1), seed), t - vec2f(0.0, 1.0)),
        dot(heading(cell + vec2i(1, 1), seed), t - 1.0),
    );
    // The extreme is half a diagonal, with all four slopes facing the middle.
    return blend(corners, ease(t)) * 1.41421356;
}

const SKEW = 0.36602540;
const UNSKEW = 0.21132487;

// One corner's share of simplex noise: the value, then its two derivatives.
fn simplex_corner(cell: vec2i, offset: vec2f, seed: u32) -> vec3f {
    let slope = heading(cell, seed);
    let reach = max(0.5 - dot(offset, offset), 0.0);
    let cubed = reach * reach * reach;
    let ramp = dot(slope, offset);
    return cubed * vec3f(reach * ramp, reach * slope - 8.0 * ramp * offset);
}

fn simplex_with(p: vec2f, seed: u32) -> vec3f {
    let origin = floor(p + (p.x + p.y) * SKEW);
    let offset = p - origin + (origin.x + origin.y) * UNSKEW;
    let middle = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), offset.x > offset.y);
    let cell = vec2i(origin);
    let sum = simplex_corner(cell, offset, seed)
        + simplex_corner(cell + vec2i(middle), offset - middle + UNSKEW, seed)
        + simplex_corner(cell + 1, offset - 1.0 + 2.0 * UNSKEW, seed);
    // The sum peaks at 0.01008, near the middle of a triangle whose slopes all face it.
    return sum * 99.2;
}

/// Smoothly blended random values, from -1 to 1.
fn value2(p: vec2f) -> f32 {
    return value_with(p, state::seed);
}

/// Gradient noise on a square lattice, from -1 to 1.
fn gradient2(p: vec2f) -> f32 {
    return gradient_with(p, state::seed);
}

/// Gradient noise on a triangular lattice, from -1 to 1. It shows the least direction.
fn simplex2(p: vec2f) -> f32 {
    return simplex_with(p, state::seed).x;
}

/// `simplex2` in x, with its derivatives along the two axes in y and z.
fn simplex2_slope(p: vec2f) -> vec3f {
    return simplex_with(p, state::seed);
}

/// `simplex2` that repeats every `period` each way, for a terrain with `wrap`. With a period of 0, it is `simplex2`.
fn tiling2(p: vec2f, period: vec2f) -> f32 {
    if any(period <= vec2f(0.0)) {
        return simplex2(p);
    }
    let within = fract(p / period);
    let at = within * period;
    let t = ease(within);
    let weights = vec4f(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4f(1.0 - t.y, 1.0 - t.y, t.y, t.y);
    let noises = vec4f(simplex2(at), simplex2(at - vec2f(period.x, 0.0)), simplex2(at - vec2f(0.0, period.y)), simplex2(at - period));
    // Dividing by the weights' length keeps the contrast even.
    return clamp(dot(noises, weights) / length(weights), -1.0, 1.0);
}

fn value_layer(cell: vec3i, t: vec2f) -> f32 {
    let corners = vec4f(
        unit_float(hash3(cell, state::seed)),
        unit_float(hash3(cell + vec3i(1, 0, 0), state::seed)),
        unit_float(hash3(cell + vec3i(0, 1, 0), state::seed)),
        unit_float(hash3(cell + vec3i(1, 1, 0), state::seed)),
    );
    return blend(corners, t);
}

/// Value noise in three dimensions, from -1 to 1: for cliffs, or with time as the third.
fn value3(p: vec3f) -> f32 {
    let cell = vec3i(floor(p));
    let t = p - floor(p);
    let across = ease(t.xy);
    return 2.0 * mix(value_layer(cell, across), value_layer(cell + vec3i(0, 0, 1), across), ease(t.zz).x) - 1.0;
}

/// What `cellular2` finds among points scattered one to a square.
struct Cell {
    /// Distance to the nearest point.
    nearest: f32,
    /// Distance to the second nearest. `second - nearest` is 0 along the cracks between cells.
    second: f32,
    /// A random number from 0 to 1 that is the same all over one cell.
    id: f32,
}

/// Cellular noise.
fn cellular2(p: vec2f) -> Cell {
    let home = vec2i(floor(p));
    var squared = vec2f(9.0);
    var id = 0u;
    for (var index = 0; index < 9; index++) {
        let neighbour = vec2i(index % 3, index / 3) - 1;
        let bits = hash2(home + neighbour, state::seed);
        // Points keep away from the borders, so that none from beyond these nine squares can be the nearest.
        let offset = vec2f(neighbour) + 0.18 + 0.64 * unit_vec2(bits) - (p - floor(p));
        let own = dot(offset, offset);
        id = select(id, bits, own < squared.x);
        squared = vec2f(min(squared.x, own), min(squared.y, max(squared.x, own)));
    }
    return Cell(sqrt(squared.x), sqrt(squared.y), unit_float(id * 0x9e3779b1u));
}

/// How octaves are summed. Start from `fractal(octaves)`.
struct Fractal {
    /// At most 16.
    octaves: i32,
    /// How much finer each octave is than the last.
    lacunarity: f32,
    /// How much weaker each octave is than the last. The first has amplitude 0.5.
    gain: f32,
    /// The distance between samples, in the noise's own units. Octaves too fine for it fade out. 0 keeps all.
    cell: f32,
}

/// This many octaves, each twice as fine and half as strong as the last.
fn fractal(octaves: i32) -> Fractal {
    return Fractal(octaves, 2.0, 0.5, 0.0);
}

const VALUE = 0;
const GRADIENT = 1;
const SIMPLEX = 2;
const RIDGED = 3;
const BILLOW = 4;

// Every caller passes a constant `kind`, so each is compiled with one branch.
fn sum_octaves(kind: i32, start: vec2f, shape: Fractal) -> f32 {
    var p = start;
    var cell = shape.cell;
    var amplitude = 0.5;
    var sum = 0.0;
    for (var octave = 0; octave < min(shape.octaves, MAX_OCTAVES); octave++) {
        let seed = state::seed + u32(octave) * 0x1f83d9abu;
        var term: f32;
        // What a faded octave leaves behind is its mean, so that a coarse grid is no lower than a fine one.
        var mean = 0.0;
        if kind == VALUE {
            term = value_with(p, seed);
        } else if kind == GRADIENT {
            term = gradient_with(p, seed);
        } else {
            term = simplex_with(p, seed).x;
        }
        if kind == RIDGED {
            term = (1.0 - abs(term)) * (1.0 - abs(term));
            mean = 0.356;
        } else if kind == BILLOW {
            term = abs(term);
            mean = 0.468;
        }
        sum += amplitude * mix(term, mean, smoothstep(0.25, 0.5, cell));
        p = OCTAVE_TURN * p * shape.lacunarity + vec2f(0.37, 0.71);
        cell *= shape.lacunarity;
        amplitude *= shape.gain;
    }
    return sum;
}

/// Fractal simplex noise, within -1 to 1 at a gain of 0.5.
fn fbm2(p: vec2f, shape: Fractal) -> f32 {
    return sum_octaves(SIMPLEX, p, shape);
}

/// Fractal value noise, within -1 to 1 at a gain of 0.5.
fn value_fbm2(p: vec2f, shape: Fractal) -> f32 {
    return sum_octaves(VALUE, p, shape);
}

/// Fractal gradient noise, within -1 to 1 at a gain of 0.5.
fn gradient_fbm2(p: vec2f, shape: Fractal) -> f32 {
    return sum_octaves(GRADIENT, p, shape);
}

/// Fractal noise with sharp crests, within 0 to 1 at a gain of 0.5.
fn ridged2(p: vec2f, shape: Fractal) -> f32 {
    return sum_octaves(RIDGED, p, shape);
}

/// Fractal noise with round tops and sharp creases, within 0 to 1 at a gain of 0.5.
fn billow2(p: vec2f, shape: Fractal) -> f32 {
    return sum_octaves(BILLOW, p, shape);
}

/// `p`, pushed about by up to `strength`. Look noise up at the result to bend it.
fn warp2(p: vec2f, strength: f32, shape: Fractal) -> vec2f {
    return p + strength * vec2f(fbm2(p + vec2f(31.4, 7.7), shape), fbm2(p + vec2f(-12.9, 53.1), shape));
}
