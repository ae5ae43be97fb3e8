// Adds how far a live process has moved its `height` to heights on another grid.

struct Grids {
    own_dims: vec2u,
    target_dims: vec2u,
    // The stride and offset of `height` in `records`, in words.
    stride: u32,
    offset: u32,
}

@group(0) @binding(0) var<uniform> grids: Grids;
@group(0) @binding(1) var<storage, read> records: array<f32>;
// The heights that the process started from, as the stack left them.
@group(0) @binding(2) var<storage, read> starts: array<f32>;
// The samples that the change is added to. The height is in x.
@group(0) @binding(3) var<storage, read_write> targets: array<vec2f>;

fn change_at(sample: vec2u) -> f32 {
    let index = sample.y * grids.own_dims.x + sample.x;
    return records[index * grids.stride + grids.offset] - starts[index];
}

@compute @workgroup_size(64)
fn add_change(@builtin(global_invocation_id) id: vec3u) {
    if id.x < grids.target_dims.x {
        let at = vec2f(id.xy * (grids.own_dims - 1u)) / vec2f(grids.target_dims - 1u);
        let corner = min(vec2u(at), grids.own_dims - 2u);
        let t = at - vec2f(corner);
        let north = mix(change_at(corner), change_at(corner + vec2u(1u, 0u)), t.x);
        let south = mix(change_at(corner + vec2u(0u, 1u)), change_at(corner + 1u), t.x);
        targets[id.y * grids.target_dims.x + id.x].x += mix(north, south, t.y);
    }
}
