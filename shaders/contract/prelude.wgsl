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

/// The land at one pixel or sample, for `colour` and `mask`.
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
    /// Metres of sea or lake above.
    water_depth: f32,
    /// Metres that this pixel or sample covers.
    footprint: f32,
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
}

/// The water's surface at one pixel.
struct WaterPoint {
    pos: vec2f,
    /// Metres down to the bed.
    depth: f32,
    /// Metres a second. Sea and lakes are still.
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

/// A matt material of this linear colour.
fn material(albedo: vec3f) -> Material {
    return Material(albedo, 0.9, vec3f(0.0), array<f32, 8>(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0), vec3f(0.0));
}

/// Flat water that absorbs nothing.
fn clear_water() -> Water {
    return Water(vec3f(0.004, 0.03, 0.05), vec3f(0.0), vec3f(0.0, 1.0, 0.0), 0.05, 0.0, 0.0);
}

/// The height left by the stack so far at any position, given as `Point.pos` is. Past the edge it is the edge's.
/// In the other kinds of shader it is the height of the land that they see.
fn below_at(pos: vec2f) -> f32 {
    let cells = vec2f(textureDimensions(state::heights_below)) - 1.0;
    let at = saturate((pos - state::settings.corner_meters) / state::settings.size_meters) * cells;
    let corner = min(floor(at), cells - 1.0);
    let texel = vec2i(corner);
    let north = vec2f(
        textureLoad(state::heights_below, texel, 0).x,
        textureLoad(state::heights_below, texel + vec2i(1, 0), 0).x,
    );
    let south = vec2f(
        textureLoad(state::heights_below, texel + vec2i(0, 1), 0).x,
        textureLoad(state::heights_below, texel + vec2i(1, 1), 0).x,
    );
    let across = mix(north, south, at.y - corner.y);
    return mix(across.x, across.y, at.x - corner.x);
}
