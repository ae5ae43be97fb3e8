// How a copy of a mesh stands: one of a scatter's, or one that has a pose.
import talweg::hash::{hash_u32, unit_float, unit_vec2};
import super::frame::{frame, PI};

struct MeshMaterial {
    colour: vec3f,
    roughness: f32,
    // The kind of surface, as `gbuffer.wgsl` defines it.
    kind: f32,
    size_meters: f32,
    variation: f32,
    distance_meters: f32,
    // How far a plant's top bends in a fresh wind, as a share of its height.
    sway: f32,
    lift_meters: f32,
    turn_radians: f32,
    // Whether a posed copy has a size and a tint packed in with its heading, by `Pose::styled`.
    is_styled: u32,
    // The range of a copy's size, as powers of two.
    size_stops: vec2f,
    // 1 if the plant sheds its leaves.
    is_deciduous: f32,
    // 1 if the model's base follows the slope.
    follows_slope: f32,
}

// Group 1 is for a model's shader.
@group(3) @binding(0) var<uniform> material: MeshMaterial;
@group(2) @binding(0) var image: texture_2d<f32>;

const SNOW = vec3f(0.86, 0.88, 0.92);
const TWIGS = vec3f(0.085, 0.062, 0.045);

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec2f,
    @location(9) alpha: f32,
    @location(10) second_uv: vec2f,
}

struct Scattered {
    @location(4) xz: vec2f,
    // The copy's rank, from 0 to 1. The higher the rank, the sooner the copy is thinned out.
    @location(5) rank: f32,
    @location(6) bits: u32,
    @location(7) scale_lean_and_snow: vec4f,
    @location(8) tint_and_leaves: vec4f,
    // The height of the copy's foot above the land, if it stands on a solid.
    @location(11) lift_meters: f32,
}

struct Posed {
    @location(4) xz: vec2f,
    @location(5) height: f32,
    @location(6) heading_bits: u32,
}

struct Stance {
    foot: vec3f,
    turn: mat3x3f,
    size_meters: vec3f,
    // Multipliers of the copy's colour: `shade` is random, and `tint` is a shader's choice.
    shade: vec3f,
    tint: vec3f,
    leaves_and_snow: vec2f,
    // The copy's random number, from 0 to 1.
    random: f32,
}

fn clockwise(radians: f32) -> mat3x3f {
    return mat3x3f(cos(radians), 0.0, sin(radians), 0.0, 1.0, 0.0, -sin(radians), 0.0, cos(radians));
}

// Tips the y axis by so many radians to the east and to the south.
fn leaning(radians: vec2f) -> mat3x3f {
    let angle = length(radians);
    let way = radians / max(angle, 1e-9);
    let aside = way * sin(angle);
    let lost = way * (cos(angle) - 1.0);
    return mat3x3f(
        1.0 + lost.x * way.x, -aside.x, lost.x * way.y,
        aside.x, cos(angle), aside.y,
        lost.y * way.x, -aside.y, 1.0 + lost.y * way.y,
    );
}

// The share of copies that are drawn at a distance. Must match `share_kept` in `selection.rs`, which counts the copies
// to draw.
fn share_kept(distance: f32) -> f32 {
    let enough = material.size_meters / (distance * frame.pixel_radians * frame.least_scatter_pixels);
    return min(enough * enough, 1.25) * saturate(2.0 - 2.0 * distance / material.distance_meters);
}

fn scattered_stance(copy: Scattered, ground_meters: f32) -> Stance {
    let foot = vec3f(copy.xz.x, ground_meters + copy.lift_meters, copy.xz.y);
    // A copy shrinks away as it is thinned out, instead of vanishing.
    let kept = share_kept(distance(foot, frame.eye));
    let growth = saturate((kept - copy.rank) / max(0.2 * kept, 1e-6));
    let random = 2.0 * vec4f(unit_vec2(copy.bits), unit_vec2(hash_u32(copy.bits))) - 1.0;
    let stops = mix(material.size_stops.x, material.size_stops.y, 0.5 + 0.5 * random.x);
    let girth = exp2(0.4 * random.y * material.variation);
    let turns = unit_float(copy.bits * 0x9e3779b1u);
    return Stance(
        foot,
        leaning(copy.scale_lean_and_snow.yz) * clockwise(2.0 * PI * turns),
        vec3f(girth, 1.0, girth) * (material.size_meters * copy.scale_lean_and_snow.x * growth * exp2(stops)),
        exp2(material.variation * (random.z + vec3f(0.7, 0.2, -0.2) * random.w)),
        copy.tint_and_leaves.rgb * (255.0 / 128.0),
        vec2f(mix(1.0, copy.tint_and_leaves.a, material.is_deciduous), copy.scale_lean_and_snow.w),
        turns,
    );
}

fn posed_stance(copy: Posed) -> Stance {
    let bits = copy.heading_bits;
    // Styling is chosen with `select` and not with a branch; see `opaque.wgsl`.
    let is_styled = material.is_styled != 0u;
    let size_level = (bits >> 8u) & 255u;
    let scale = select(1.0, f32(size_level != 0u) * exp2((f32(size_level) - 128.0) * 8.0 / 254.0), is_styled);
    let tint_levels = vec3f((vec3u(bits) >> vec3u(16u, 21u, 27u)) & vec3u(31u, 63u, 31u)) / vec3f(31.0, 63.0, 31.0);
    let heading = select(bitcast<f32>(bits), f32(bits & 255u) * PI / 128.0, is_styled) + material.turn_radians;
    let foot = vec3f(copy.xz.x, copy.height + material.lift_meters, copy.xz.y);
    let tint = select(vec3f(1.0), tint_levels * tint_levels, is_styled);
    return Stance(foot, clockwise(heading), vec3f(material.size_meters * scale), vec3f(1.0), tint, vec2f(1.0, 0.0), 0.0);
}

// The share of a surface that is white, for an `amount` of snow. `upward` is from -1 to 1.
fn snow_on(upward: f32, amount: f32) -> f32 {
    return saturate((upward - 1.0 + 1.1 * amount) * 5.0) * saturate(20.0 * amount);
}
