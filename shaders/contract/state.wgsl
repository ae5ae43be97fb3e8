// What the engine gives a user's shader behind its back: parameter values, the seed and the loop budget.

struct Settings {
    seed: u32,
    loop_budget: u32,
    // Always 2. The compiler must not know that; see `end_loops`.
    two: u32,
    is_on_cpu: u32,
    // Where `Point.pos` has the terrain's north-west corner, and the terrain's extent.
    corner_meters: vec2f,
    size_meters: vec2f,
    // 1 if the terrain's opposite edges are one line.
    wraps: u32,
    // One for each parameter, and from 256 on the stops of gradients and curves.
    values: array<vec4u, 512>,
}

@group(1) @binding(0) var<uniform> settings: Settings;
// 0, or twice (a loop's number + 1), plus 1 if it was the budget and not the driver that ended it.
@group(1) @binding(1) var<storage, read_write> loop_fault: atomic<u32>;
@group(1) @binding(2) var heights_below: texture_2d<f32>;

// In a tile, each map is a texture with the tile's samples at its top left, and a coarse copy of the whole map under them.
struct Atlas {
    // No image of the user's has this size. It is 0 outside a tile.
    size: vec2u,
    // Of the whole map, and where the tile starts on it.
    map_cells: vec2f,
    first_sample: vec2f,
    overview_cells: vec2f,
    overview_row: f32,
    // A shader sees the tile's own samples up to this many away, and the coarse copy beyond.
    near_samples: f32,
}

// Only a bake sets these, so other passes compile without what depends on them.
var<private> atlas: Atlas;
var<private> own_uv: vec2f;

// Of the copy that a scatter's shader is asked about.
var<private> usual_kind: u32;
var<private> usual_leaves_and_snow: vec2f;
var<private> copy_random: vec4f;

var<private> seed: u32;
// The bits of what was last passed to `probe`. `Probe` in `probe.rs` knows this first value as "not called".
var<private> probed: u32 = 0x7fc0beefu;
var<private> iterations_left: i32;
var<private> is_void: bool;
// When the budget ends, every loop that is under way breaks. The one that has taken most iterations is to blame.
var<private> culprit: u32;
var<private> culprit_iterations: i32;
var<private> latest_loop: u32;

fn begin() {
    seed = settings.seed;
}

fn is_atlas(map: texture_2d<f32>) -> bool {
    return atlas.size.x != 0u && all(textureDimensions(map) == atlas.size);
}

// The samples across the whole terrain, even where the texture holds only a tile of them.
fn columns_of(map: texture_2d<f32>) -> f32 {
    return select(f32(textureDimensions(map).x), atlas.map_cells.x + 1.0, is_atlas(map));
}

// The place on the terrain that stands for any `uv`: the nearest, or where the terrain wraps, the one that it repeats.
fn on_terrain(uv: vec2f) -> vec2f {
    if settings.wraps != 0u {
        return select(fract(uv), uv, uv == saturate(uv));
    }
    return saturate(uv);
}

// The column and row, with a fraction, at which a map has the terrain's `uv`.
fn texel_at(map: texture_2d<f32>, uv: vec2f) -> vec2f {
    let on_map = on_terrain(uv);
    if !is_atlas(map) {
        return on_map * (vec2f(textureDimensions(map)) - 1.0);
    }
    let is_near = all(abs(on_map - own_uv) * atlas.map_cells <= vec2f(atlas.near_samples));
    let far = on_map * atlas.overview_cells + vec2f(0.0, atlas.overview_row);
    return select(far, max(on_map * atlas.map_cells - atlas.first_sample, vec2f(0.0)), is_near);
}

// Unlike a sampler, this takes any floats, has weights of full precision, and rounds alike in textures of any size.
fn interpolated(map: texture_2d<f32>, uv: vec2f) -> f32 {
    let at = texel_at(map, uv);
    let last = vec2i(textureDimensions(map)) - 1;
    let first = min(vec2i(at), last);
    let second = min(first + 1, last);
    let north = vec2f(textureLoad(map, first, 0).x, textureLoad(map, vec2i(second.x, first.y), 0).x);
    let south = vec2f(textureLoad(map, vec2i(first.x, second.y), 0).x, textureLoad(map, second, 0).x);
    // `mix` need not give back a value that both ends have.
    let across = north + (south - north) * fract(at.y);
    return across.x + (across.y - across.x) * fract(at.x);
}

// The two stops around `x`, of the `stops.y` that start at `stops.x`. It has no loop, so it takes none of the budget.
fn stops_around(stops: vec2u, x: f32) -> mat2x4f {
    let last = stops.x + max(stops.y, 1u) - 1u;
    var before = stops.x;
    before = advanced(before, 8u, last, x);
    before = advanced(before, 4u, last, x);
    before = advanced(before, 2u, last, x);
    before = advanced(before, 1u, last, x);
    return mat2x4f(bitcast<vec4f>(settings.values[before]), bitcast<vec4f>(settings.values[min(before + 1u, last)]));
}

fn advanced(stop: u32, stride: u32, last: u32, x: f32) -> u32 {
    let further = min(stop + stride, last);
    return select(stop, further, bitcast<f32>(settings.values[further].x) <= x);
}

fn begin_loops() {
    // Once one sample has failed the result is void, and the rest need not spend their budgets to fail too. The CPU
    // stops between batches instead, and so can count a loop's iterations while it compiles.
    is_void = settings.is_on_cpu == 0u && atomicLoad(&loop_fault) != 0u;
    iterations_left = select(i32(settings.loop_budget), 0, is_void);
    culprit_iterations = -1;
}

// The linker calls this at the top of every iteration of a user's loop, and breaks when it is true.
fn is_out_of_iterations(loop_number: u32, loop_iterations: ptr<function, i32>) -> bool {
    iterations_left = max(iterations_left - 1, -1);
    latest_loop = loop_number;
    *loop_iterations += 1;
    if iterations_left < 0 && *loop_iterations > culprit_iterations {
        culprit = loop_number;
        culprit_iterations = *loop_iterations;
    }
    return iterations_left < 0;
}

fn end_loops() {
    if is_void {
        return;
    }
    if iterations_left < 0 {
        atomicMax(&loop_fault, (culprit + 1u) * 2u + 1u);
        return;
    }
    if settings.is_on_cpu != 0u {
        return;
    }
    // Some drivers silently end all loops after 65,535 iterations in total. One more loop shows whether they have.
    var witness = 0u;
    while witness < settings.two {
        witness += 1u + (witness & latest_loop & settings.two);
    }
    if witness < settings.two {
        atomicMax(&loop_fault, (latest_loop + 1u) * 2u);
    }
}
