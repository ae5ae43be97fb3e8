// Boids on a cell list: each turns toward its 8 nearest within 1 cell. The yardstick for `@near`.

// Cells each way.
@group(0) @binding(0) var<uniform> dims: vec2u;
// Position and velocity.
@group(0) @binding(1) var<storage, read> before: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> after: array<vec4f>;
// Each cell's last boid, and each boid's predecessor in its cell. Both count from 1.
@group(0) @binding(3) var<storage, read_write> heads: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> links: array<u32>;

fn cell_of(pos: vec2f) -> vec2u {
    return min(vec2u(max(pos, vec2f())), dims - 1u);
}

@compute @workgroup_size(64)
fn bin(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&before) {
        let cell = cell_of(before[id.x].xy);
        links[id.x] = atomicExchange(&heads[cell.y * dims.x + cell.x], id.x + 1u);
    }
}

@compute @workgroup_size(64)
fn steer(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&before) {
        return;
    }
    let own = before[id.x];
    let cell = cell_of(own.xy);
    var squares = array<f32, 8>(1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0);
    var nearest = array<u32, 8>();
    for (var y = max(cell.y, 1u) - 1u; y <= min(cell.y + 1u, dims.y - 1u); y++) {
        for (var x = max(cell.x, 1u) - 1u; x <= min(cell.x + 1u, dims.x - 1u); x++) {
            for (var other = atomicLoad(&heads[y * dims.x + x]); other != 0u; other = links[other - 1u]) {
                let offset = before[other - 1u].xy - own.xy;
                let square = dot(offset, offset);
                if square < squares[7] && other != id.x + 1u {
                    var rank = 7;
                    for (; rank > 0 && squares[rank - 1] > square; rank--) {
                        squares[rank] = squares[rank - 1];
                        nearest[rank] = nearest[rank - 1];
                    }
                    squares[rank] = square;
                    nearest[rank] = other;
                }
            }
        }
    }
    var sum = own.zw;
    for (var rank = 0; rank < 8 && nearest[rank] != 0u; rank++) {
        sum += before[nearest[rank] - 1u].zw;
    }
    let velocity = normalize(sum + 1e-6);
    after[id.x] = vec4f(own.xy + 0.01 * velocity, velocity);
}
