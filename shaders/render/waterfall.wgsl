// Falling water, its spray and the foam where it lands, blended over the lit picture and its water.

import common::solid_noise::{solid_noise};
import talweg::hash::{hash_u32, unit_vec2};
import super::enclosures::{daylight_at};
import super::frame::{frame, dither};
import super::gbuffer_read::{depth_meters_at};
import super::light::{soft_light, sun_visibility};
import super::waterfall_sites::{Waterfall, waterfalls};

// Each fall is so many grids of quads, which are drawn in this order. Must match `PARTS` and `QUADS` in `waterfalls.rs`.
const FOAM = 0u;
const SHEETS = 3u;
const PUFFS = 20u;
const PARTS = 1u + SHEETS + PUFFS;
const QUADS = 24u;
const GRAVITY = 9.81;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // From -1 to 1 across the part. Down a sheet, y is the share of the fall's time, and is below 0 before the lip.
    @location(1) across: vec2f,
    @location(2) @interpolate(flat) fall_and_part: vec2u,
    // For a puff: how dense it is, and its radius.
    @location(3) @interpolate(flat) puff: vec2f,
}

fn world_of(fall: Waterfall, downstream: f32, up: f32, right: f32) -> vec3f {
    let level = fall.heading * downstream + vec2f(-fall.heading.y, fall.heading.x) * right;
    return fall.lip + vec3f(level.x, up - fall.drop_meters, level.y);
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let fall = waterfalls[instance / PARTS];
    let part = instance % PARTS;
    var across = vec2f(f32(vertex & 1u), f32(vertex >> 1u) / f32(QUADS)) * 2.0 - 1.0;
    var world: vec3f;
    var puff = vec2f(0.0);
    let splash = 0.4 * fall.width_meters + 0.16 * fall.drop_meters;
    if part == FOAM {
        let reach = across * 2.2 * splash;
        world = world_of(fall, fall.throw_meters + 0.6 * splash + reach.y, 0.02 * fall.depth_meters, reach.x);
    } else if part <= SHEETS {
        // The water is in free fall, and fans out as it breaks up.
        let time = 0.56 * across.y + 0.44;
        let falling = max(time, 0.0);
        let layer = f32(part - 1u) / f32(SHEETS - 1u);
        let thrown = fall.throw_meters * time * (0.88 + 0.24 * layer) + fall.depth_meters * (layer - 0.5) * falling;
        let half_width = 0.5 * fall.width_meters + 0.05 * fall.drop_meters * falling * falling;
        world = world_of(fall, thrown, fall.drop_meters * (1.0 - falling * falling) + 0.05 * fall.depth_meters, across.x * half_width);
        across.y = time;
    } else {
        // Each puff rises from where the water lands, swells, drifts downstream and thins.
        let random = vec4f(unit_vec2(hash_u32(instance)), unit_vec2(hash_u32(~instance)));
        let age = fract(f32(part) / f32(PUFFS) + frame.time_secs / (2.0 * sqrt(splash)));
        let radius = splash * (0.45 + 0.9 * age);
        let downstream = fall.throw_meters + splash * (1.6 * age * random.x - 0.1);
        let up = splash * (0.15 + 1.9 * age * random.y * random.y);
        let middle = world_of(fall, downstream, up, (random.z - 0.5) * (fall.width_meters + 2.0 * splash * age));
        let forward = normalize(middle - frame.eye);
        let right = normalize(cross(forward, vec3f(0.0, 1.0, 1e-4)));
        world = middle + radius * (across.x * right + across.y * cross(right, forward));
        puff = vec2f(smoothstep(0.0, 0.08, age) * (1.0 - age) * (1.0 - age), radius);
    }
    return Varyings(frame.clip_from_world * vec4f(world, 1.0), world, across, vec2u(instance / PARTS, part), puff);
}

// Three octaves, of which those finer than `footprint` fade.
fn billows(p: vec3f, footprint: f32) -> f32 {
    var sum = 0.0;
    var frequency = 1.0;
    for (var octave = 0u; octave < 3u; octave++) {
        sum += solid_noise(p * frequency).w * inverseSqrt(frequency) * (1.0 - smoothstep(0.3, 0.9, footprint * frequency));
        frequency *= 2.7;
    }
    return 0.6 * sum;
}

struct Blended {
    @location(0) lit: vec4f,
    @location(1) watered: vec4f,
}

@fragment
fn draw(in: Varyings) -> Blended {
    let fall = waterfalls[in.fall_and_part.x];
    let part = in.fall_and_part.y;
    let depth = 1.0 / in.clip.w;
    let in_front = depth_meters_at(in.clip.xy) - depth;
    let footprint = depth * frame.pixel_radians;
    let grain = 0.05 * fall.width_meters + 0.012 * fall.drop_meters;
    let fall_secs = sqrt(2.0 * fall.drop_meters / GRAVITY);
    let radius = length(in.across);

    // One call serves every part, since a software driver takes long to compile each.
    let is_sheet = part != FOAM && part <= SHEETS;
    // A strand keeps its pattern as it falls, so it stretches as it gathers speed.
    let of_sheet = vec3f(in.across.x * 0.5 * fall.width_meters / grain, 2.6 * (in.across.y - frame.time_secs / fall_secs), 7.0 * f32(part));
    let drift = vec3f(-fall.heading.x, 0.6, -fall.heading.y) * frame.time_secs;
    let scale = select(5.0, 1.6, part == FOAM) * grain;
    let noise = billows(select((in.world + drift) / scale, of_sheet, is_sheet), footprint / select(scale, grain, is_sheet));

    var cover: f32;
    var colour = vec3f(0.86, 0.9, 0.92);
    if part == FOAM {
        cover = smoothstep(0.0, 0.7, 1.15 - 1.3 * radius + 0.8 * noise) * smoothstep(0.0, 0.25, 1.0 - radius) * saturate(in_front / grain);
    } else if is_sheet {
        let time = in.across.y;
        let edge = 1.0 - pow(abs(in.across.x), 4.0);
        let broken = smoothstep(-0.05, 0.5, time);
        cover = smoothstep(0.0, 0.75, edge - 0.25 - 0.3 * broken + (0.45 + 0.75 * broken) * noise) * smoothstep(0.0, 0.3, edge);
        cover *= 0.8 * smoothstep(-0.12, 0.02, time) * saturate(in_front / (0.2 * grain));
        // At the lip the water is still clear, and whitens as air gets into it.
        colour = mix(vec3f(0.2, 0.33, 0.33), colour, saturate(0.25 + 2.2 * time + 0.8 * noise)) * (0.9 + 0.25 * noise);
    } else {
        let above_pool = saturate((in.world.y - fall.lip.y + fall.drop_meters) / (0.25 * in.puff.y));
        cover = 0.6 * in.puff.x * smoothstep(0.0, 0.9, 1.0 - radius) * saturate(1.0 + 0.9 * noise) * above_pool * saturate(in_front / in.puff.y);
    }
    let up = vec3f(0.0, 1.0, 0.0);
    // Drops scatter light to every side, and mostly forward.
    let toward_sun = saturate(dot(normalize(in.world - frame.eye), frame.sun_direction));
    let sun = frame.sun_light * sun_visibility(in.world, frame.sun_direction, dither(in.clip.xy));
    let light = soft_light(up) * daylight_at(in.world, up) + sun * (0.6 + 0.5 * toward_sun * toward_sun) + 0.08 * frame.sun_light;
    let blended = vec4f(colour * light, 1.0) * saturate(cover);
    return Blended(blended, blended);
}
