// Noise in three dimensions, which no slope can stretch. It has no seed, so the engine's own passes can use it too.
import talweg::hash::{hash3};

// A random vector, with each component from -1 to 1.
fn random_vector(bits: u32) -> vec3f {
    return vec3f(vec3i((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) / 511.5 - 1.0;
}

fn simplex_corner(cell: vec3f, offset: vec3f) -> vec4f {
    let gradient = random_vector(hash3(vec3i(cell), 0u));
    let weight = max(0.5 - dot(offset, offset), 0.0);
    let along = dot(gradient, offset);
    return weight * weight * vec4f(weight * gradient - 6.0 * along * offset, weight * along);
}

// Simplex noise: the gradient in xyz, and in w a value from about -1 to 1.
fn solid_noise(p: vec3f) -> vec4f {
    let cell = floor(p + (p.x + p.y + p.z) / 3.0);
    let offset = p - cell + (cell.x + cell.y + cell.z) / 6.0;
    // The two corners on the way to the far one step along the longest axis, and then the next longest.
    let wins = vec3f(vec3(offset.x >= offset.y, offset.y >= offset.z, offset.z > offset.x));
    let rank = wins + 1.0 - wins.zxy;
    let first = step(vec3f(1.5), rank);
    let second = step(vec3f(0.5), rank);
    return 42.0 * (simplex_corner(cell, offset) + simplex_corner(cell + first, offset - first + 1.0 / 6.0)
        + simplex_corner(cell + second, offset - second + 1.0 / 3.0) + simplex_corner(cell + 1.0, offset - 0.5));
}

// One of the pieces that space is broken into.
struct Fragment {
    // The offset from the piece's middle.
    offset: vec3f,
    // About twice the distance to the next piece.
    margin: f32,
    random: vec3f,
}

fn fragment_at(p: vec3f) -> Fragment {
    let corner = floor(p - 0.5);
    var nearest = Fragment();
    var squares = vec2f(9.0);
    for (var index = 0u; index < 8u; index++) {
        let cell = corner + vec3f((vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let random = random_vector(hash3(vec3i(cell), 1u));
        // A middle that strayed further could be the nearest without being one of these eight.
        let offset = p - cell - 0.5 - 0.3 * random;
        let square = dot(offset, offset);
        let is_nearer = square < squares.x;
        nearest.offset = select(nearest.offset, offset, is_nearer);
        nearest.random = select(nearest.random, random, is_nearer);
        squares = vec2f(min(square, squares.x), min(max(square, squares.x), squares.y));
    }
    nearest.margin = sqrt(squares.y) - sqrt(squares.x);
    nearest.random = 2.0 * fract(nearest.random * 7.31 + nearest.random.yzx * 3.7) - 1.0;
    return nearest;
}
