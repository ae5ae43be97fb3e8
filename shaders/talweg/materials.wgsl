// Ground as it looks from near by, with form and grain below the grid's cell. Sizes are those of nature, in metres.
import common::solid_noise::{Fragment, fragment_at, solid_noise};
import contract::prelude::{Material, Surface, material};

// Turns a lattice off every axis, so that neither level ground nor a cliff shows its rows.
const TURN = mat3x3f(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);

/// The noise that all the materials share. Make it once, with `grain`.
struct Grain {
    /// From about -1 to 1, in patches of 40 m down to 3 m. Add it to a border to make that ragged.
    patches: f32,
    /// The same from 1.4 m down to 0.25 m.
    mottle: f32,
    // The rest may change. Each band has its slope in xyz and its value in w.
    bands: array<vec4f, 3>,
    // All but the finest again, folded into sharp creases.
    creases: vec4f,
    pieces: array<Fragment, 3>,
    // How much of each size of piece can be made out.
    clarity: vec3f,
    place: vec3f,
    footprint: f32,
}

/// A material, part way through being mixed.
struct Layer {
    albedo: vec3f,
    roughness: f32,
    /// The rise of its surface for each metre in x, y and z.
    slope: vec3f,
    /// From -1 in its hollows to 1 on its tops.
    height: f32,
    /// 1 where it is too far off for its heights to show.
    blur: f32,
}

// What is finer than a few pixels fades to its mean, and so cannot shimmer.
fn clarity_of(size_meters: f32, footprint: f32) -> f32 {
    return 1.0 - smoothstep(0.15, 0.5, footprint / size_meters);
}

/// The noise at a point of the land. It costs less the further off that is.
fn grain(s: Surface) -> Grain {
    var g: Grain;
    g.place = vec3f(s.pos.x, s.height, s.pos.y);
    g.footprint = s.footprint;
    var size = 40.0;
    for (var octave = 0u; octave < 10u && s.footprint < 0.5 * size; octave++) {
        let clarity = clarity_of(size, s.footprint);
        let noise = solid_noise(g.place / size + f32(octave)) * clarity * vec4f(vec3f(0.2), 0.6);
        g.creases += vec4f(noise.xyz * sign(noise.w), 3.0 * min(abs(noise.w), 0.2 * clarity) - 0.4 * clarity) * f32(octave < 7u);
        g.bands[0] += noise * f32(octave < 4u);
        g.bands[1] += noise * f32(octave >= 4u && octave < 7u);
        g.bands[2] += noise * f32(octave >= 7u);
        size *= 0.43;
    }
    g.patches = g.bands[0].w;
    g.mottle = g.bands[1].w;

    let warped = TURN * g.place + vec3f(0.0, 0.5, 0.3) * g.patches + vec3f(0.05, 0.0, 0.04) * g.mottle;
    let sizes = vec3f(3.1, 0.42, 0.085);
    for (var index = 0u; index < 3u && s.footprint < 0.3 * sizes[index]; index++) {
        g.pieces[index] = fragment_at(warped / sizes[index]);
        g.clarity[index] = clarity_of(0.6 * sizes[index], s.footprint);
    }
    return g;
}

// 1 in the gap between two pieces, less its mean over them, so that it darkens nothing from afar.
fn gap(piece: Fragment, width: f32) -> f32 {
    return 1.0 - smoothstep(0.0, width, piece.margin) - 1.9 * width;
}

// A loose stone, flat on top and rounded at its edge.
fn stone(piece: Fragment, clarity: f32) -> Layer {
    let edge = 1.0 - smoothstep(0.0, 0.3, piece.margin);
    let shade = (1.0 + 0.45 * piece.random.x + vec3f(0.05, 0.0, -0.06) * piece.random.y) * (1.0 - 0.75 * gap(piece, 0.13));
    let slope = 0.5 * piece.random.yzx - (0.3 + 1.3 * edge) * (piece.offset * TURN);
    return Layer(mix(vec3f(1.0), shade, clarity), 0.9, slope * clarity, (0.5 * piece.random.z + 0.6 - 1.2 * edge) * clarity, 0.0);
}

fn layer_of(g: Grain, albedo: vec3f, roughness: f32, slope: vec3f, height: f32) -> Layer {
    return Layer(max(albedo, vec3f(0.0)), roughness, slope, height, smoothstep(0.05, 8.0, g.footprint) * 0.92 + 0.08);
}

/// Jointed bedrock, with facets, cracks and lichen. From afar, each material has about the `colour` that it is given.
fn rock(g: Grain, colour: vec3f) -> Layer {
    let blocks = g.pieces[0];
    let chips = g.pieces[1];
    // Most joints are tight, and open only here and there.
    let open = smoothstep(-0.2, 0.5, g.mottle + 0.6 * g.patches);
    let cracks = gap(blocks, 0.05) * clarity_of(0.7, g.footprint) * (0.3 + 0.7 * open) + 0.7 * gap(chips, 0.06) * g.clarity.y * smoothstep(0.15, 0.5, g.mottle);
    let tone = exp2(0.5 * g.creases.w) + 0.14 * g.patches + 0.2 * g.mottle + 0.25 * g.bands[2].w + dot(vec2f(0.22 * blocks.random.x, 0.14 * chips.random.x), g.clarity.xy);
    let rust = vec3f(0.1, 0.01, -0.1) * (g.patches + 0.5 * blocks.random.y * g.clarity.x);
    let lichen = smoothstep(0.45, 0.6, 0.6 * g.bands[2].w - g.mottle);
    let albedo = colour * (tone + rust) * (1.0 - 0.8 * cracks) * mix(vec3f(1.0), vec3f(1.35, 1.45, 1.1), lichen);
    let facets = 0.42 * blocks.random.yzx * g.clarity.x + 0.35 * chips.random.yzx * g.clarity.y;
    let slope = facets + 0.3 * g.creases.xyz + 0.15 * g.bands[0].xyz + 0.22 * g.bands[2].xyz;
    return layer_of(g, albedo, 0.88, slope, 0.7 * blocks.random.z * g.clarity.x + 0.8 * g.patches + 0.3 * chips.random.z * g.clarity.y - cracks);
}

/// Loose stones, with gravel between them.
fn scree(g: Grain, colour: vec3f) -> Layer {
    // A large stone fills only part of its piece, and some have none.
    var piece = g.pieces[1];
    piece.margin = min(piece.margin, 1.5 * (0.45 + 0.2 * piece.random.z + 0.15 * g.patches - length(piece.offset))) - 0.04 * g.bands[2].w;
    let large = stone(piece, g.clarity.y);
    let small = stone(g.pieces[2], g.clarity.z);
    let is_large = smoothstep(-0.03, 0.0, piece.margin);
    let shade = mix(small.albedo, large.albedo, is_large) * (1.0 + 0.12 * g.patches + 0.14 * g.mottle + 0.18 * g.bands[2].w);
    let slope = mix(small.slope, large.slope, is_large) + 0.12 * (g.bands[0].xyz + g.bands[1].xyz + g.bands[2].xyz);
    return layer_of(g, colour * shade, 0.92, slope, mix(0.5 * small.height - 0.2 * g.clarity.y, large.height, is_large) + 0.5 * g.patches);
}

/// Short grass in tussocks, lush in some places and dry in others.
fn turf(g: Grain, colour: vec3f) -> Layer {
    let dry = vec3f(0.17, 0.07, 0.12) * (g.patches + 0.6 * g.mottle);
    let tone = 1.0 + 0.18 * g.mottle + 0.6 * g.bands[2].w;
    let slope = 0.1 * g.bands[0].xyz + 0.2 * g.bands[1].xyz + 0.35 * g.bands[2].xyz;
    return layer_of(g, colour * (tone + dry), 1.0, slope, 0.8 * g.mottle + 0.6 * g.bands[2].w - 0.4 * g.patches);
}

/// Crumbly earth, with a few pebbles.
fn soil(g: Grain, colour: vec3f) -> Layer {
    let pebble = stone(g.pieces[2], g.clarity.z);
    let is_pebble = step(0.55 - 0.4 * g.mottle, g.pieces[2].random.z) * smoothstep(0.08, 0.16, g.pieces[2].margin) * g.clarity.z;
    let earth = colour * (1.0 + 0.15 * g.patches + 0.2 * g.mottle + 0.3 * g.bands[2].w);
    let albedo = mix(earth, mix(colour, colour.ggg, 0.6) * pebble.albedo * 1.5, is_pebble);
    let slope = 0.08 * g.bands[0].xyz + 0.14 * g.bands[1].xyz + mix(0.35 * g.bands[2].xyz, pebble.slope, is_pebble);
    return layer_of(g, albedo, 1.0, slope, 0.3 * g.bands[2].w + 0.6 * is_pebble - 0.4 * g.mottle);
}

/// Sand, rippled by the wind.
fn sand(g: Grain, colour: vec3f) -> Layer {
    let way = vec3f(0.94, 0.0, 0.34);
    let phase = 6.2831853 * fract(dot(g.place, way) / 0.16 + 4.0 * g.patches + 0.45 * g.mottle);
    // A ripple is steeper on its lee side.
    let ripple = cos(phase + 0.5 * sin(phase)) * clarity_of(0.14, g.footprint) * smoothstep(-0.7, 0.3, g.patches + 0.4 * g.mottle);
    let tone = 1.0 + 0.04 * g.patches + 0.03 * g.mottle + 0.05 * g.bands[2].w + 0.04 * ripple;
    return layer_of(g, colour * tone, 0.95, 0.24 * ripple * way + 0.03 * (g.bands[0].xyz + g.bands[1].xyz + g.bands[2].xyz), 0.1 * ripple);
}

/// Snow in soft drifts, under a grainy crust.
fn snow(g: Grain, colour: vec3f) -> Layer {
    let slope = 0.06 * g.bands[0].xyz + 0.06 * g.bands[1].xyz + 0.04 * g.bands[2].xyz;
    return layer_of(g, colour * (1.0 + 0.02 * g.bands[2].w), 0.75, slope, 0.2 * g.mottle - 0.3 * g.patches);
}

fn coverage(layer: Layer, height_below: f32, share: f32) -> f32 {
    let width = max(layer.blur, 1e-3);
    let lead = clamp(0.6 * (layer.height - height_below), -1.0, 1.0) * (1.0 - width);
    return saturate(0.5 + (2.0 * share - 1.0 + lead) / (2.0 * width));
}

/// `above` over a `share` of `below`. It fills the hollows first, so the border follows the stones and tussocks.
fn over(below: Layer, above: Layer, share: f32) -> Layer {
    let t = coverage(above, below.height, share);
    return Layer(
        mix(below.albedo, above.albedo, t),
        mix(below.roughness, above.roughness, t),
        mix(below.slope, above.slope, t),
        mix(below.height, above.height, t),
        above.blur,
    );
}

/// The `Material` for a layer.
fn finished(s: Surface, layer: Layer) -> Material {
    var paint = material(layer.albedo);
    paint.roughness = layer.roughness;
    paint.bump = s.normal * dot(s.normal, layer.slope) - layer.slope;
    return paint;
}

/// `paint` with grain: that of snow where it is white, turf where green, rock where steep, sand where pale yellow, scree
/// where grey, and otherwise soil.
fn with_grain(s: Surface, paint: Material) -> Material {
    let g = grain(s);
    let c = paint.albedo;
    let ratios = c / max(c.g, 1e-4);
    var layer = over(soil(g, c), scree(g, c), smoothstep(0.55, 0.8, ratios.b));
    layer = over(layer, sand(g, c), smoothstep(0.2, 0.32, c.g) * (1.0 - smoothstep(0.65, 0.8, ratios.b)));
    layer = over(layer, rock(g, c), smoothstep(28.0, 42.0, s.slope));
    layer = over(layer, turf(g, c), (1.0 - smoothstep(0.95, 1.2, ratios.r)) * (1.0 - smoothstep(0.5, 0.7, ratios.b)));
    layer = over(layer, snow(g, c), smoothstep(0.45, 0.65, c.b));
    var result = paint;
    result.albedo = layer.albedo;
    result.bump += finished(s, layer).bump;
    return result;
}

/// A layer over a `share` of a finished material. It takes as much of the `splat` weights for `splat_layer`, from 1 to 8;
/// with 0 it leaves them.
fn laid_on(s: Surface, below: Material, layer: Layer, share: f32, splat_layer: u32) -> Material {
    let t = coverage(layer, 0.0, share);
    var paint = below;
    paint.albedo = mix(below.albedo, layer.albedo, t);
    paint.roughness = mix(below.roughness, layer.roughness, t);
    paint.bump = mix(below.bump, finished(s, layer).bump, t);
    paint.emission *= 1.0 - t;
    let taken = select(t, 0.0, splat_layer == 0u);
    let w = below.splat;
    let first = mix(vec4f(w[0], w[1], w[2], w[3]), vec4f(vec4u(splat_layer) == vec4u(1u, 2u, 3u, 4u)), taken);
    let last = mix(vec4f(w[4], w[5], w[6], w[7]), vec4f(vec4u(splat_layer) == vec4u(5u, 6u, 7u, 8u)), taken);
    paint.splat = array(first.x, first.y, first.z, first.w, last.x, last.y, last.z, last.w);
    return paint;
}
