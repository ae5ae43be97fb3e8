// A bare five-point stencil: the yardstick for a step of running water or of a solver.

@group(0) @binding(0) var<uniform> dims: vec2u;
@group(0) @binding(1) var<storage, read> before: array<f32>;
@group(0) @binding(2) var<storage, read_write> after: array<f32>;

@compute @workgroup_size(64)
fn stencil(@builtin(global_invocation_id) id: vec3u) {
    if id.x < dims.x {
        let here = id.y * dims.x + id.x;
        let ahead = here + select(vec2u(0u), vec2u(1u, dims.x), id.xy + 1u < dims);
        let behind = here - select(vec2u(0u), vec2u(1u, dims.x), id.xy > vec2u(0u));
        after[here] = 0.2 * (before[here] + before[ahead.x] + before[ahead.y] + before[behind.x] + before[behind.y]);
    }
}
