// What the shading passes can look up, besides `frame.wgsl`.

import contract::prelude::{Surface};
import super::frame::{frame, clamped, repeating, cell_meters, uv_of, PI};
import super::close_ups::{close_up_at};
import super::horizon::{Source};

@group(0) @binding(5) var slopes: texture_2d<f32>;
// The logarithm of flow, wear, deposit, and how far a lake's level is above the ground. Wear of -1 marks a value that is not finite.
@group(0) @binding(6) var maps: texture_2d<f32>;
@group(0) @binding(7) var openness: texture_2d<f32>;
@group(0) @binding(8) var panorama: texture_2d<f32>;
// The panorama, more blurred in each slice.
@group(0) @binding(9) var blurred_panorama: texture_3d<f32>;
@group(0) @binding(10) var cloud_noise: texture_3d<f32>;
@group(0) @binding(11) var shadow_depths: texture_depth_2d_array;
@group(0) @binding(12) var comparison: sampler_comparison;
// Running water: its depth, which is below 0 on a bank; its velocity; and the ground's wetness.
@group(0) @binding(13) var stream: texture_2d<f32>;
// Where a probed value lies in its range, whether there is one, and whether it is not finite.
@group(0) @binding(14) var probed: texture_2d<f32>;

// Stands for the depth of the sky.
const FAR_METERS = 1e12;

// Samples a grid's texture at `xz`. A grid has samples on its edges, where a texture has the edges of texels.
fn grid_lookup(grid: texture_2d<f32>, xz: vec2f, level: f32) -> vec4f {
    let size = vec2f(textureDimensions(grid));
    return textureSampleLevel(grid, clamped, (uv_of(xz) * (size - 1.0) + 0.5) / size, level);
}

// Like `grid_lookup` at level 0, but with no sampler: a software driver takes as long to compile a sampler as a whole
// user's shader.
fn finest_grid_lookup(grid: texture_2d<f32>, xz: vec2f) -> vec4f {
    let last = vec2i(textureDimensions(grid)) - 1;
    let at = saturate(uv_of(xz)) * vec2f(last);
    let first = vec2i(at);
    let next = min(first + 1, last);
    let north = mix(textureLoad(grid, first, 0), textureLoad(grid, vec2i(next.x, first.y), 0), fract(at.x));
    let south = mix(textureLoad(grid, vec2i(first.x, next.y), 0), textureLoad(grid, next, 0), fract(at.x));
    return mix(north, south, fract(at.y));
}

fn openness_at(xz: vec2f) -> f32 {
    return mix(1.0, grid_lookup(openness, xz, 0.0).x, frame.occlusion);
}

// Everything that the grids say about the land at a point.
struct TerrainSample {
    height: f32,
    gradient: vec2f,
    normal: vec3f,
    curvature: f32,
    flow: f32,
    wear: f32,
    deposit: f32,
    water_depth: f32,
    wetness: f32,
    is_non_finite: bool,
}

// What `slopes` and `maps` hold at a point, with the water's depth and the ground's wetness in w.
struct GridTexels {
    @location(0) slope_and_depth: vec4f,
    @location(1) maps_and_wetness: vec4f,
}

fn grid_texels_at(source: Source, footprint_meters: f32) -> GridTexels {
    let xz = source.xz;
    let level = log2(max(footprint_meters / cell_meters(), 1.0));
    let map = grid_lookup(maps, xz, level);
    let water = select(vec2f(map.w, 0.0), grid_lookup(stream, xz, 0.0).xw, frame.has_stream != 0u);
    let coarse = grid_lookup(slopes, xz, level).xyz;
    let close_up = close_up_at(source.place);
    let mixed = close_up.maps * vec4f(cell_meters(), 1.0, 1.0, 1.0) + close_up.rest * vec4f(coarse.z, map.x, map.z, water.x);
    let slope = vec3f(coarse.xy + close_up.tilt, clamp(mixed.x, -60000.0, 60000.0)) * vec3f(source.flip, 1.0) * source.relief;
    return GridTexels(vec4f(slope, mixed.w), vec4f(mixed.y, map.y, mixed.z, water.y));
}

// The maps describe the land's surface, and say nothing of a solid's own rock over or under it.
fn faded_by_solid(texels: GridTexels, own_share: f32) -> GridTexels {
    let kept = 1.0 - own_share;
    return GridTexels(texels.slope_and_depth * vec4f(1.0, 1.0, kept, kept), texels.maps_and_wetness * kept);
}

// `height` is that of the point that is drawn. On a wall, the grid's own height at that x and z may be metres off.
fn terrain_from(texels: GridTexels, height: f32) -> TerrainSample {
    let slope = texels.slope_and_depth;
    let map = texels.maps_and_wetness;
    let sea_depth = select(0.0, frame.sea_level_meters - height, frame.sea_extent != 0u);
    let normal = normalize(vec3f(-slope.x, 1.0, -slope.y));
    let depth = max(max(slope.w, sea_depth), 0.0);
    let curvature = slope.z / cell_meters();
    return TerrainSample(height, slope.xy, normal, curvature, exp2(map.x), max(map.y, 0.0), map.z, depth, map.w, map.y < -0.01);
}

// What a colour shader is told of a point. `uv` is that of the place on the terrain which stands for it.
fn surface_of(terrain: TerrainSample, xz: vec2f, uv: vec2f, normal: vec3f, footprint: f32) -> Surface {
    var s: Surface;
    s.pos = xz + frame.offset_meters;
    s.uv = uv;
    s.time = frame.time_secs;
    s.height = terrain.height;
    s.sea_level = frame.sea_level_meters;
    s.normal = normal;
    s.slope = degrees(atan2(length(normal.xz), normal.y));
    s.curvature = terrain.curvature;
    s.flow = terrain.flow;
    s.wear = terrain.wear;
    s.deposit = terrain.deposit;
    s.water_depth = terrain.water_depth;
    s.footprint = footprint;
    s.wetness = terrain.wetness;
    return s;
}

// How wide a pixel is on a surface. The long way of a slanting pixel counts only in part, or far land would blur.
fn footprint_meters(depth_meters: f32, normal: vec3f, to_eye: vec3f) -> f32 {
    return depth_meters * frame.pixel_radians * inverseSqrt(max(abs(dot(normal, to_eye)), 0.1));
}

fn panorama_uv(direction: vec3f, rows: f32) -> vec2f {
    let u = atan2(direction.x, -direction.z + 1e-12) / (2.0 * PI) + 0.5 - frame.sky_turns;
    return vec2f(u, clamp(acos(clamp(direction.y, -1.0, 1.0)) / PI, 0.5 / rows, 1.0 - 0.5 / rows));
}

fn sky_light(direction: vec3f, roughness: f32) -> vec3f {
    let size = vec3f(textureDimensions(blurred_panorama));
    let at = vec3f(panorama_uv(direction, size.y), (saturate(roughness) * (size.z - 1.0) + 0.5) / size.z);
    return textureSampleLevel(blurred_panorama, repeating, at, 0.0).rgb * frame.sky_intensity;
}

// The sky in as much detail as `roughness` leaves.
fn sharp_sky_light(direction: vec3f, roughness: f32) -> vec3f {
    let uv = panorama_uv(direction, f32(textureDimensions(panorama).y));
    let sharp = textureSampleLevel(panorama, repeating, uv, 0.0).rgb * frame.sky_intensity;
    return mix(sharp, sky_light(direction, roughness), saturate(roughness * 10.0));
}

fn backdrop(direction: vec3f) -> vec3f {
    if frame.has_plain_backdrop != 0u {
        return frame.backdrop_colour / frame.exposure;
    }
    let off_sun = length(direction - frame.sun_direction);
    let disc = (1.0 - smoothstep(0.008, 0.011, off_sun)) * 30.0 * f32(frame.has_sun_disc) * step(0.0, direction.y);
    return sharp_sky_light(direction, frame.sky_blur) + frame.sun_light * disc;
}
