// Bare agents: each moves, and shares a positive amount among four sums of 64 bits. The yardstick for `emit`.

@group(0) @binding(0) var<uniform> dims: vec2u;
@group(0) @binding(1) var<storage, read_write> positions: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

fn add(sample: u32, share: f32) {
    let low = u32(share * 1073741824.0);
    if atomicAdd(&sums[2u * sample], low) + low < low {
        atomicAdd(&sums[2u * sample + 1u], 1u);
    }
}

@compute @workgroup_size(64)
fn walk(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&positions) {
        let position = positions[id.x];
        let at = saturate(position) * vec2f(dims - 1u);
        let corner = min(vec2u(at), dims - 2u);
        let t = at - vec2f(corner);
        let first = corner.y * dims.x + corner.x;
        add(first, (1.0 - t.x) * (1.0 - t.y));
        add(first + 1u, t.x * (1.0 - t.y));
        add(first + dims.x, (1.0 - t.x) * t.y);
        add(first + dims.x + 1u, t.x * t.y);
        positions[id.x] = fract(position + 0.001);
    }
}
