// The detailed plants and boulders, whose meshes `talweg-meshes` makes.
import common::solid_noise::{solid_noise};
import super::close_ups::{close_up_at};
import super::copies::{Posed, Scattered, Stance, Vertex, SNOW, TWIGS, image, material, posed_stance, scattered_stance, snow_on};
import super::frame::{frame, clamped, dither, height_at, height_of_sample, uv_of, PI};
import super::gbuffer::{Texel, COVER, LEAF, facet_normal};

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    // On a card, the texture coordinates. On wood and stone, where the grain is read.
    @location(3) place: vec3f,
    // The copy's leaves and snow, a random number of the card's, and the first of the mesh's own uv.
    @location(4) @interpolate(flat) traits: vec4f,
}

// The land's triangle at `xz`, exactly as it is drawn: the gradient in x and y, and the height in z.
fn ground_under(xz: vec2f) -> vec3f {
    let close_up = close_up_at(xz);
    let at = saturate(uv_of(xz)) * frame.cells;
    let corner = min(floor(at), frame.cells - 1.0);
    let within = at - corner;
    let is_east = within.x > within.y;
    let first = height_of_sample(corner);
    let between = height_of_sample(corner + select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_east));
    let steps = vec2f(between - first, height_of_sample(corner + 1.0) - between);
    let rise = select(steps.yx, steps, is_east);
    // A close-up is measured from the bilinear surface, and not from the triangles.
    let height = select(first + dot(rise, within), height_at(xz), frame.close_up_count > 0u);
    return vec3f(rise * frame.cells / frame.size_meters + close_up.tilt, height + close_up.rise);
}

// How far the wind moves a vertex, as a share of the plant's height. Gusts travel with the wind, and a taller plant
// swings more slowly.
fn bending(position: vec3f, stance: Stance) -> vec3f {
    let speed = length(frame.wind_meters_per_sec);
    let way = frame.wind_meters_per_sec / max(speed, 1e-6);
    let travelled = dot(stance.foot.xz, way) - speed * frame.time_secs + 3.0 * sin(0.11 * dot(stance.foot.zx, way * vec2f(1.0, -1.0)));
    let gust = 0.7 + 0.3 * sin(0.09 * travelled) + 0.25 * sin(0.53 * travelled);
    let phase = 2.0 * PI * (1.1 * inverseSqrt(material.size_meters) * frame.time_secs + 7.0 * stance.random);
    let strength = material.sway * 2.0 * speed / (speed + 10.0);
    let aside = strength * (way * (gust + 0.3 * sin(phase)) + way.yx * vec2f(0.12, -0.12) * sin(1.3 * phase));
    let flutter = strength * length(position.xz) * 0.5 * sin(3.1 * phase + dot(position, vec3f(23.0, 17.0, 29.0)));
    let height = max(position.y, 0.0);
    return vec3f(aside.x, -0.6 * dot(aside, aside) * height, aside.y) * height * height + vec3f(0.0, flutter * sqrt(height), 0.0);
}

fn stand(vertex: Vertex, stance: Stance, gradient: vec2f) -> Varyings {
    let still = stance.turn * (vertex.position * stance.size_meters);
    var world = stance.foot + still + bending(vertex.position, stance) * stance.size_meters.y;
    world.y += material.follows_slope * dot(gradient, still.xz);
    // A `uv.y` below 0 marks wood and stalks, which take no tint.
    let colour = vertex.colour * stance.shade * select(material.colour * stance.tint, vec3f(1.0), vertex.uv.y < 0.0);
    let grain = stance.turn * vertex.position + 40.0 * vec3f(stance.random, 0.0, 0.0);
    let place = select(grain, vec3f(vertex.uv.x, fract(vertex.uv.y), 0.0), vertex.uv.y >= 1.0);
    let traits = vec4f(stance.leaves_and_snow, fract(0.618034 * floor(vertex.uv.y) + stance.random), vertex.uv.x);
    return Varyings(frame.clip_from_world * vec4f(world, 1.0), world - frame.eye, stance.turn * vertex.normal, colour, place, traits);
}

@vertex
fn place_scattered(vertex: Vertex, copy: Scattered) -> Varyings {
    let ground = ground_under(copy.xz);
    return stand(vertex, scattered_stance(copy, ground.z), ground.xy * f32(copy.lift_meters == 0.0));
}

@vertex
fn place_posed(vertex: Vertex, copy: Posed) -> Varyings {
    return stand(vertex, posed_stance(copy), vec2f(0.0));
}

struct Sprig {
    is_there: bool,
    is_leaf: bool,
    shade: f32,
    // A random number for each leaf, from 0 to 1.
    random: f32,
}

// Reads a card's image at a fragment. `sprig.rs` says what the channels hold.
fn sprig_at(in: Varyings) -> Sprig {
    let texel = textureSampleBias(image, clamped, in.place.xy, -0.6);
    let own = texel.rg / max(texel.a, 1e-3);
    let leaf = texel.a * f32(mix(own.y, in.traits.z, 0.5) < 1.01 * in.traits.x);
    // Far leaves are finer than a pixel. A threshold that varies keeps their share of it, which samples then smooth.
    let threshold = 0.02 + 0.7 * fract(dither(in.clip.xy) + in.traits.z);
    return Sprig(max(leaf, texel.b) > threshold, leaf > threshold, own.x, own.y);
}

@fragment
fn cut_out_cards(in: Varyings) {
    if !sprig_at(in).is_there {
        discard;
    }
}

@fragment
fn draw_cards(in: Varyings) -> Texel {
    let sprig = sprig_at(in);
    let facet = facet_normal(in.from_eye);
    if !sprig.is_there {
        discard;
    }
    let own = 2.0 * fract(sprig.random * vec3f(1.0, 2.0, 3.0) + in.traits.z) - 1.0;
    let leaf = in.colour * sprig.shade * 1.3 * (1.0 + vec3f(0.3, 0.12, 0.0) * (sprig.random + in.traits.z - 1.0));
    // The mesh's normal is the crown's, which shades a tree as one body.
    let upper = facet * sign(facet.y);
    let normal = normalize(normalize(in.normal) + 0.4 * upper + 0.2 * own);
    let snow = snow_on(0.35 * upper.y + 0.5 * sprig.random + 0.25 * in.traits.z - 0.25 - 0.9 * abs(in.place.x - 0.5), in.traits.y * select(0.8, 1.0, sprig.is_leaf));
    return Texel(vec4f(mix(select(TWIGS, leaf, sprig.is_leaf), SNOW, snow), 0.9), vec4f(normal, LEAF), in.clip.z);
}

// Draws blades of grass and flowers. The mesh's `uv.x` is the share of the colour that comes from the ground.
@fragment
fn draw_blades(in: Varyings) -> Texel {
    let facet = facet_normal(in.from_eye);
    let snow = 0.8 * in.traits.y;
    return Texel(vec4f(mix(in.colour, SNOW, snow), in.traits.w * (1.0 - snow)), vec4f(in.normal + 0.25 * facet, COVER), in.clip.z);
}

// Noise that fades to 0 as it grows finer than a pixel.
fn resolved_noise(p: vec3f) -> vec4f {
    return solid_noise(p) * (1.0 - smoothstep(0.25, 0.8, length(fwidth(p))));
}

fn solid(in: Varyings, colour: vec3f, slope: vec3f, roughness_of_snow: f32) -> Texel {
    let smooth_normal = normalize(in.normal);
    let normal = normalize(smooth_normal - slope + smooth_normal * dot(smooth_normal, slope));
    let snow = snow_on(smooth_normal.y - 0.25 + roughness_of_snow, in.traits.y);
    return Texel(vec4f(mix(colour, SNOW, snow), 0.92), vec4f(normalize(mix(normal, smooth_normal, snow)), 0.0), in.clip.z);
}

// Draws bark. The mesh's `uv.x` is 0 for furrowed bark, and 1 for a birch's, with its dark scars.
@fragment
fn draw_bark(in: Varyings) -> Texel {
    let is_birch = in.traits.w;
    let coarse = resolved_noise(in.place * mix(vec3f(170.0, 24.0, 170.0), vec3f(30.0, 75.0, 30.0), is_birch));
    let fine = resolved_noise(in.place * mix(vec3f(420.0, 200.0, 420.0), vec3f(110.0, 700.0, 110.0), is_birch));
    let furrowed = 1.0 - 0.9 * saturate(coarse.w) + 0.4 * saturate(-coarse.w) + 0.35 * fine.w;
    let scarred = 1.0 - 0.92 * smoothstep(0.22, 0.4, coarse.w + 0.5 * fine.w);
    let slope = (0.08 * fine.xyz - 0.2 * coarse.xyz) * vec3f(1.0, 0.2, 1.0) * (1.0 - 0.8 * is_birch);
    return solid(in, in.colour * mix(furrowed, scarred, is_birch), slope, 0.2 * coarse.w);
}

@fragment
fn draw_stone(in: Varyings) -> Texel {
    let coarse = resolved_noise(in.place * vec3f(1.7, 3.4, 1.7));
    let medium = resolved_noise(in.place * 7.0 + 0.3 * coarse.w);
    let fine = resolved_noise(in.place * 23.0);
    let grit = resolved_noise(in.place * 70.0);
    let lichen = smoothstep(0.38, 0.5, 0.7 * medium.w + 0.5 * coarse.w + 0.4 * fine.w + 0.2 * grit.w + 0.1 * in.normal.y);
    let tone = 1.0 + vec3f(0.3, 0.25, 0.18) * coarse.w - 0.2 * medium.w + 0.25 * fine.w + 0.35 * grit.w;
    let colour = in.colour * tone * mix(vec3f(1.0), vec3f(1.4, 1.55, 1.1), lichen);
    let slope = 0.06 * coarse.xyz * sign(coarse.w) + 0.05 * medium.xyz + 0.05 * fine.xyz + 0.05 * grit.xyz;
    return solid(in, colour, slope, 0.25 * medium.w + 0.1 * fine.w);
}
