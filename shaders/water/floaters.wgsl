// Moves the things afloat.

import super::state::{tick, cells, index_of, is_on_rim, meters, ground_meters, velocity_at};

struct Pose {
    xz_meters: vec2f,
    height_meters: f32,
    heading_radians: f32,
}

struct Launch {
    xz_meters: vec2f,
    heading_radians: f32,
    draught_meters: f32,
}

@group(1) @binding(0) var<storage, read_write> poses: array<Pose>;
@group(1) @binding(1) var<storage, read> launches: array<Launch>;

// The share of the wind's speed that a floater takes on.
const WINDAGE = 0.03;
const TURNING_PER_METER = 0.15;

// The velocity, the height of the surface, and the depth. The sea counts as water.
fn water_of(sample: vec2u) -> vec4f {
    let cell = cells[index_of(sample)];
    let level = cell.bed_meters + meters(cell.depth_quanta);
    return vec4f(velocity_at(sample), level, level - ground_meters(index_of(sample)));
}

fn in_samples(xz: vec2f) -> vec2f {
    let last = vec2f(tick.dims - 1u);
    return clamp(xz / tick.cell_meters + 0.5 * last, vec2f(0.0), last);
}

fn water_at(xz: vec2f) -> vec4f {
    let corner = min(vec2u(in_samples(xz)), tick.dims - 2u);
    let t = in_samples(xz) - vec2f(corner);
    let north = mix(water_of(corner), water_of(corner + vec2u(1u, 0u)), t.x);
    return mix(north, mix(water_of(corner + vec2u(0u, 1u)), water_of(corner + 1u), t.x), t.y);
}

@compute @workgroup_size(64)
fn drift(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&launches) {
        return;
    }
    var pose = poses[id.x];
    let launch = launches[id.x];
    let water = water_at(pose.xz_meters);
    let freedom = saturate(2.0 * water.w / launch.draught_meters - 2.0);
    let travel = (water.xy + WINDAGE * tick.wind_meters_per_sec) * freedom * tick.tick_secs;
    let half_size = 0.5 * vec2f(tick.dims - 1u) * tick.cell_meters;
    pose.xz_meters = clamp(pose.xz_meters + travel, -half_size, half_size);
    // A floater swings round until it lies along its direction of travel.
    pose.heading_radians += TURNING_PER_METER * dot(travel, vec2f(-sin(pose.heading_radians), cos(pose.heading_radians)));
    if tick.is_open != 0u && freedom > 0.0 && is_on_rim(vec2u(round(in_samples(pose.xz_meters)))) {
        pose.xz_meters = launch.xz_meters;
    }
    pose.height_meters = water_at(pose.xz_meters).z;
    poses[id.x] = pose;
}
