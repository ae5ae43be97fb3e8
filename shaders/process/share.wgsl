// Copies one number of a live process's records into the rows of a texture, for another process to read by `@map`.

struct Source {
    dims: vec2u,
    // `stride`, `offset` and `row_pitch` are in words.
    stride: u32,
    offset: u32,
    row_pitch: u32,
    kind: u32,
}

// The kinds of scalar, in the order of the Rust enum `Number`. A float needs no conversion.
const SIGNED = 1u;
const UNSIGNED = 2u;

@group(0) @binding(0) var<uniform> source: Source;
@group(0) @binding(1) var<storage, read> records: array<u32>;
@group(0) @binding(2) var<storage, read_write> texels: array<u32>;

@compute @workgroup_size(64)
fn share(@builtin(global_invocation_id) id: vec3u) {
    if id.x < source.dims.x {
        let bits = records[(id.y * source.dims.x + id.x) * source.stride + source.offset];
        let whole = select(f32(bitcast<i32>(bits)), f32(bits), source.kind == UNSIGNED);
        let value = select(bitcast<f32>(bits), whole, source.kind >= SIGNED);
        texels[id.y * source.row_pitch + id.x] = bitcast<u32>(value);
    }
}
