// The names that every shader has without importing them. A file's own name of the same spelling wins.

import super::state;

/// Where `elevation` is asked for a height.
struct Point {
    /// x and z in metres, plus pan and drift.
    pos: vec2f,
    /// 0 to 1 across the terrain; never drifts.
    uv: vec2f,
    /// The height left by the stack so far; 0 at first.
    below: f32,
    /// Metres between samples, the larger way.
    cell: f32,
    /// Seconds.
    time: f32,
    /// This layer's seed. The library's noise follows it unasked.
    seed: u32,
}

/// The land at one pixel or sample, for `colour`, `mask` and `scatter`.
struct Surface {
    pos: vec2f,
    uv: vec2f,
    time: f32,
    height: f32,
    /// 0 in a scene without a sea.
    sea_level: f32,
    normal: vec3f,
    /// Degrees.
    slope: f32,
    /// Per metre, positive on ridges.
    curvature: f32,
    /// The area that drains through here, in square metres.
    flow: f32,
    /// Metres of rock that erosion took.
    wear: f32,
    /// Metres of sediment that erosion left.
    deposit: f32,
    /// Metres of sea, lake or running water above.
    water_depth: f32,
    /// Metres that this pixel or sample covers.
    footprint: f32,
    /// 1 where rain or running water has just been, drying to 0. It is 0 in masks and exports.
    wetness: f32,
}

/// What `colour` returns. Start from `material(albedo)`.
struct Material {
    /// Linear.
    albedo: vec3f,
    roughness: f32,
    emission: vec3f,
    /// Weights of a game engine's terrain layers, which an export scales to sum to 1. The preview does not use them.
    splat: array<f32, 8>,
    /// Added to the surface's normal, for bumps finer than the grid.
    bump: vec3f,
    /// Metres by which the surface moves along its normal near the eye. It tilts the normal too, at any distance.
    displacement: f32,
}

/// The water's surface at one pixel.
struct WaterPoint {
    pos: vec2f,
    /// Metres down to the bed.
    depth: f32,
    /// Metres a second, east and south. Only running water moves.
    velocity: vec2f,
    time: f32,
    footprint: f32,
}

/// What `water` returns. Start from `clear_water()`.
struct Water {
    /// The colour that takes the bed's place as light is absorbed.
    tint: vec3f,
    /// Per metre, for red, green and blue.
    absorption: vec3f,
    normal: vec3f,
    /// Blurs the bed and the reflections.
    roughness: f32,
    /// 0 to 1.
    foam: f32,
    /// Covers the bed with `tint` whatever the depth; 0 to 1.
    opacity: f32,
}

/// What `scatter` returns. Start from `usual_copy()`.
struct Copy {
    /// Which of the scatter's meshes, from 0. Past the last, it counts on from the first.
    kind: u32,
    /// Multiplies its size; 0 to 16. At 0 it is left out.
    size: f32,
    /// Degrees to the east and to the south; up to 90 in all.
    lean: vec2f,
    /// Multiplies its linear colour; 0 to 2.
    tint: vec3f,
    /// The share of its leaves that a broadleaf has on.
    leaves: f32,
    /// How much snow lies on it; 0 to 1.
    snow: f32,
}

/// Where `solid` is asked for a distance.
struct Point3 {
    /// x, height and z in metres, plus pan and drift.
    pos: vec3f,
    /// The same place, measured from the middle of the solid's box, and turned with that.
    local: vec3f,
    /// The box's width, height and depth.
    size: vec3f,
    /// Metres to the land and the earlier solids; below 0 in rock.
    land: f32,
    /// 0 to 1 across the terrain.
    uv: vec2f,
    /// The side of a cell of the mesh. Detail that is finer does not show.
    cell: f32,
    /// 0 in a scene without a sea.
    sea_level: f32,
    /// This solid's seed. The library's noise follows it unasked.
    seed: u32,
}

/// A model's surface, which `model` returns. Start from `m.finish`.
struct Finish {
    /// Linear.
    albedo: vec3f,
    roughness: f32,
    metallic: f32,
    normal: vec3f,
    emission: vec3f,
    /// The share of the sky's light that reaches it.
    occlusion: f32,
}

/// A model at one pixel.
struct ModelPoint {
    /// x, height and z in metres, plus pan and drift.
    pos: vec3f,
    /// The same place in the model, which is 1 high and has its foot at 0.
    local: vec3f,
    uv: vec2f,
    time: f32,
    footprint: f32,
    /// The surface as the model's own material has it.
    finish: Finish,
}

/// Where `sky` is asked for light. It returns a linear colour.
struct SkyRay {
    /// A unit vector: east, up and south.
    direction: vec3f,
    /// The light that the sky has there without the shader.
    clear: vec3f,
    /// A unit vector toward the sun.
    sun: vec3f,
    /// The sun's linear colour, times its intensity.
    sunlight: vec3f,
    time: f32,
    /// Radians that this pixel or sample covers.
    footprint: f32,
}

/// A pixel of the finished picture, for `image`. That returns a linear colour, which is then tone mapped.
struct ImagePoint {
    /// 0 to 1, across and down the picture.
    uv: vec2f,
    /// The picture's width and height in pixels.
    size: vec2f,
    /// Linear, after exposure and bloom.
    colour: vec3f,
    /// Metres along the camera's axis. The sky is over 10,000 times the terrain's size away.
    depth: f32,
    time: f32,
}

/// The type of a `@gradient` parameter. Read it with `gradient_at`.
struct Gradient {
    stops: vec2u,
}

/// The type of a `@curve` parameter. Read it with `curve_at`.
struct Curve {
    stops: vec2u,
}

/// A gradient's linear colour at `x`, from 0 to 1. Past its first or last stop, it is that stop's.
fn gradient_at(gradient: Gradient, x: f32) -> vec3f {
    let ends = state::stops_around(gradient.stops, x);
    return mix(ends[0].yzw, ends[1].yzw, saturate((x - ends[0].x) / max(ends[1].x - ends[0].x, 1e-20)));
}

/// A curve's value at `x`, from 0 to 1. It passes smoothly through its points, and never overshoots them.
fn curve_at(curve: Curve, x: f32) -> f32 {
    let ends = state::stops_around(curve.stops, x);
    let span = ends[1].xy - ends[0].xy;
    let t = saturate((x - ends[0].x) / max(span.x, 1e-20));
    let bend = vec2f(ends[0].z, ends[1].z) * span.x - span.y;
    return ends[0].y + t * span.y + t * (1.0 - t) * ((1.0 - t) * bend.x - t * bend.y);
}

/// Shows `value` under the editor's cursor and in the `probe` view, and returns it. The last call wins.
fn probe(value: f32) -> f32 {
    state::probed = bitcast<u32>(value);
    return value;
}

/// A matt material of this linear colour.
fn material(albedo: vec3f) -> Material {
    return Material(albedo, 0.9, vec3f(0.0), array<f32, 8>(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0), vec3f(0.0), 0.0);
}

/// Flat water that absorbs nothing.
fn clear_water() -> Water {
    return Water(vec3f(0.004, 0.03, 0.05), vec3f(0.0), vec3f(0.0, 1.0, 0.0), 0.05, 0.0, 0.0);
}

/// A copy as the scatter's own settings make it, of a kind chosen by chance.
fn usual_copy() -> Copy {
    return Copy(state::usual_kind, 1.0, vec2f(0.0), vec3f(1.0), state::usual_leaves_and_snow.x, state::usual_leaves_and_snow.y);
}

/// Four numbers from 0 to 1 that belong to the copy which `scatter` is asked about.
fn copy_random() -> vec4f {
    return state::copy_random;
}

/// The height left by the stack so far at any position, given as `Point.pos` is. Past the edge it is the edge's,
/// unless the terrain wraps.
/// In the other kinds of shader it is the height of the land that they see.
fn below_at(pos: vec2f) -> f32 {
    return state::interpolated(state::heights_below, (pos - state::settings.corner_meters) / state::settings.size_meters);
}
