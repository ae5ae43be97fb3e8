// What every pass knows about the picture being drawn, and the height grid.

import super::opaque::{opaque};

struct Frame {
    clip_from_world: mat4x4f,
    // The shadow cascades: the whole scene, and then smaller and smaller parts near the eye.
    shadow_from_world: array<mat4x4f, 3>,
    // For each shadow cascade: metres a texel, metres a unit of depth, and whether the cascade is in use.
    shadow_scales: array<vec4f, 3>,
    // Nine spherical harmonics of the soft light.
    soft_light: array<vec4f, 9>,
    view_colours: array<vec4f, 5>,
    eye: vec3f,
    near_meters: f32,
    // `right` and `up` reach the picture's edge at a distance of 1.
    right: vec3f,
    time_secs: f32,
    up: vec3f,
    pixel_radians: f32,
    forward: vec3f,
    sample_number: f32,
    sun_direction: vec3f,
    sun_radius_radians: f32,
    sun_light: vec3f,
    exposure: f32,
    backdrop_colour: vec3f,
    has_plain_backdrop: u32,
    viewport_pixels: vec2f,
    jitter_pixels: vec2f,
    size_meters: vec2f,
    cells: vec2f,
    offset_meters: vec2f,
    height_range_meters: vec2f,
    view_range: vec2f,
    cloud_travel_meters: vec2f,
    wind_meters_per_sec: vec2f,
    base_meters: f32,
    // How far the finest mesh level reaches. Each coarser one reaches twice as far.
    finest_reach_meters: f32,
    sea_level_meters: f32,
    // How far the sea spreads: 0 for no sea, 1 within the terrain, 2 to the horizon.
    sea_extent: u32,
    sky_intensity: f32,
    sky_turns: f32,
    sky_blur: f32,
    has_sun_disc: u32,
    occlusion: f32,
    haze_meters: f32,
    is_faceted: u32,
    has_wireframe: u32,
    cloud_altitude_meters: f32,
    cloud_thickness_meters: f32,
    cloud_size_meters: f32,
    cloud_coverage: f32,
    // How far clouds spread: 0 for no clouds, 1 within the terrain, 2 to the horizon.
    cloud_extent: u32,
    cloud_steps: u32,
    view: u32,
    tone_mapping: u32,
    // Scattered copies begin to thin out below this height on screen.
    least_scatter_pixels: f32,
    has_sun_shadows: u32,
    has_stream: u32,
    taps: u32,
    bloom: f32,
    // Scales the relief of the land past the terrain's edge. Below 0 if the land ends at the edge.
    horizon_relief: f32,
    fog_colour: vec3f,
    fog_top_meters: f32,
    fog_depth_meters: f32,
    fog_visibility_meters: f32,
    fog_billows: f32,
    moon_phase: f32,
    // How much of the moon shows, and how bright the stars are.
    moon_and_stars: vec2f,
    close_up_count: u32,
    // The eye's height above the land under it.
    clearance_meters: f32,
    // How far the eye counts as being above the land, for its levels of detail.
    lod_height_meters: f32,
    // For a tile of a picture: the overview's pixels for each of the picture's, and where the tile starts.
    overview_scale: f32,
    tile_origin_pixels: vec2f,
    // The ball within which a finer mesh replaces the land's and the solids', and is displaced.
    displaced_centre: vec3f,
    displaced_radius_meters: f32,
    whole_pixels: vec2f,
    // 0 if the camera focuses on the middle of the picture.
    focus_meters: f32,
    // The radius of a blur, for each unit by which the inverse of a depth differs from that of the focus.
    defocus_pixel_meters: f32,
    // The length of that finer mesh's edges, for each metre from its centre.
    displaced_edge_radians: f32,
    widest_blur_pixels: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var clamped: sampler;
@group(0) @binding(3) var repeating: sampler;

const PI = 3.14159265;

// Look-ups that one sample spends on each soft effect.
fn taps() -> u32 {
    return opaque(frame.taps, heights);
}

fn height_of_sample(sample: vec2f) -> f32 {
    return textureLoad(heights, vec2i(sample), 0).x;
}

fn uv_of(xz: vec2f) -> vec2f {
    return xz / frame.size_meters + 0.5;
}

fn height_at(xz: vec2f) -> f32 {
    let at = saturate(uv_of(xz)) * frame.cells;
    let corner = min(floor(at), frame.cells - 1.0);
    let north = vec2f(height_of_sample(corner), height_of_sample(corner + vec2f(1.0, 0.0)));
    let south = vec2f(height_of_sample(corner + vec2f(0.0, 1.0)), height_of_sample(corner + 1.0));
    let across = mix(north, south, at.y - corner.y);
    return mix(across.x, across.y, at.x - corner.x);
}

// Nearness is an inverse depth that fits a half float. Unlike a depth, it can be averaged across an outline.
fn depth_from_nearness(nearness: f32) -> f32 {
    return 0.1 * frame.size_meters.x / max(nearness, 1e-6);
}

fn is_displaced_at(world: vec3f) -> bool {
    return distance(world, frame.displaced_centre) < frame.displaced_radius_meters;
}

fn cell_meters() -> f32 {
    let cell = frame.size_meters / frame.cells;
    return max(cell.x, cell.y);
}

// The ray from the eye through a pixel, scaled to a depth of 1.
fn ray_through(pixel: vec2f) -> vec3f {
    let centred = (pixel - frame.jitter_pixels) / frame.viewport_pixels * 2.0 - 1.0;
    return frame.forward + frame.right * centred.x - frame.up * centred.y;
}

// A dither value from 0 to 1, evenly spread over neighbouring pixels and over a pixel's samples.
fn dither(pixel: vec2f) -> f32 {
    return fract(dot(floor(pixel), vec2f(0.75487767, 0.56984029)) + frame.sample_number * 0.61803399);
}

// Point `index` of a Vogel spiral of `count` points in the unit disc. The spiral is rotated for each sample.
fn disc_point(index: f32, count: f32) -> vec2f {
    let angle = index * 2.39996323 + frame.sample_number * 1.4;
    return vec2f(cos(angle), sin(angle)) * sqrt((index + fract(0.5 + frame.sample_number * 0.41421356)) / count);
}

// Where a ray is inside a box, as two distances along the ray. The second is the smaller if the ray misses.
fn span_in_box(origin: vec3f, ray: vec3f, low: vec3f, high: vec3f) -> vec2f {
    let per_meter = 1.0 / select(ray, vec3f(1e-12), abs(ray) < vec3f(1e-12));
    let first = min((low - origin) * per_meter, (high - origin) * per_meter);
    let last = max((low - origin) * per_meter, (high - origin) * per_meter);
    return vec2f(max(max(first.x, first.y), first.z), min(min(last.x, last.y), last.z));
}

// How far water or cloud spreads from the origin, given its `extent`.
fn reach_meters(extent: u32) -> vec2f {
    return frame.size_meters * select(0.49995, 1000.0, extent == 2u);
}
