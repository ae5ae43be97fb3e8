// The samples that a kernel runs on. Its grids have one number for each, north row first.

struct Extent {
    dims: vec2i,
    // Where the samples start on the whole map's grid, whose size is `map_dims`.
    first_sample: vec2i,
    map_dims: vec2i,
    cell_meters: vec2f,
}

@group(0) @binding(0) var<uniform> extent: Extent;

const WORKGROUP_SIZE = 64u;
const SAMPLES_A_CHUNK = 1024u;
const HUGE = 1e37;

fn is_outside(id: vec3u) -> bool {
    return i32(id.x) >= extent.dims.x;
}

fn index_of(id: vec3u) -> u32 {
    return id.y * u32(extent.dims.x) + id.x;
}

// The index of the sample at `offset` from `id`, clamped to the edge.
fn index_near(id: vec3u, offset: vec2i) -> u32 {
    let sample = clamp(vec2i(id.xy) + offset, vec2i(0), extent.dims - 1);
    return u32(sample.y * extent.dims.x + sample.x);
}

fn is_on_edge(id: vec3u) -> bool {
    return any(id.xy == vec2u(0u)) || any(vec2i(id.xy) == extent.dims - 1);
}

fn sample_count() -> u32 {
    return u32(extent.dims.x * extent.dims.y);
}

// For a kernel whose workgroups each take a chunk of `count` items: a thread's first item, and the end of its chunk.
// The thread goes on from its first item in steps of `WORKGROUP_SIZE`.
fn share_of(id: vec3u, count: u32) -> vec2u {
    let first = id.x / WORKGROUP_SIZE * SAMPLES_A_CHUNK;
    return vec2u(first + id.x % WORKGROUP_SIZE, min(first + SAMPLES_A_CHUNK, count));
}

// Maps a float to a whole number that sorts in the same order, for atomics.
fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits > 0x80000000u);
}

fn float_of(ordered_bits: u32) -> f32 {
    return bitcast<f32>(select(~ordered_bits, ordered_bits ^ 0x80000000u, ordered_bits >= 0x80000000u));
}

fn ease(share: f32) -> f32 {
    return smoothstep(0.0, 1.0, share);
}
