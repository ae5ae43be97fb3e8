// How much daylight reaches a point under or beside a solid. `solids.rs` packs the probes.

import super::frame::{frame};

// Whether the scene has solids. This is an override and not a uniform, since some drivers run both sides of every branch.
@id(2) override has_solids: bool = false;

// The number of lattices, and `LATTICE_WORDS` for each. Then two words for each column, and two for each probe.
@group(0) @binding(15) var<storage, read> enclosures: array<u32>;

const LATTICE_WORDS = 6u;
const OPEN = vec4f(0.0, 0.0, 0.0, 1.0);

// The light in a column at a height, which is in spacings.
fn light_in_column(column: u32, level: f32) -> vec4f {
    let first_word = 2u * (enclosures[column] >> 9u);
    let count = enclosures[column] & 511u;
    let at = max(level - f32(bitcast<i32>(enclosures[column + 1u])), 0.0);
    var sum = vec4f(0.0);
    for (var step = 0u; step < 2u; step++) {
        let index = u32(min(at, 512.0)) + step;
        let word = first_word + 2u * min(index, max(count, 1u) - 1u);
        let probe = vec4f(unpack2x16float(enclosures[word]), unpack2x16float(enclosures[word + 1u]));
        sum += select(OPEN, probe, index < count) * select(1.0 - fract(at), fract(at), step == 1u);
    }
    return sum;
}

// The share of the light under the open sky that reaches a surface.
fn daylight_at(world: vec3f, normal: vec3f) -> f32 {
    var least = 1.0;
    // The terrain's cut sides lie among probes that are in the rock.
    if !has_solids || any(abs(world.xz) > 0.499 * frame.size_meters) {
        return least;
    }
    for (var lattice = 0u; lattice < enclosures[0]; lattice++) {
        let header = 1u + lattice * LATTICE_WORDS;
        let corner = bitcast<vec2f>(vec2u(enclosures[header], enclosures[header + 1u]));
        let spacing = bitcast<f32>(enclosures[header + 2u]);
        let counts = vec2u(enclosures[header + 3u], enclosures[header + 4u]);
        // Stepping off the surface keeps the light on the far side of a thin wall out.
        let at = (world - vec3f(corner.x, 0.0, corner.y)) / spacing + 0.4 * normal;
        if any(at.xz < vec2f(0.0)) || any(at.xz >= vec2f(counts - 1u)) {
            continue;
        }
        var light = vec4f(0.0);
        for (var index = 0u; index < 4u; index++) {
            let offset = vec2u(index & 1u, index >> 1u);
            let shares = select(1.0 - fract(at.xz), fract(at.xz), offset == vec2u(1u));
            let column = vec2u(at.xz) + offset;
            light += shares.x * shares.y * light_in_column(enclosures[header + 5u] + 2u * (column.y * counts.x + column.x), at.y);
        }
        // What faces away from the light still gets some, off the rock opposite.
        least = min(least, max(light.w + dot(light.xyz, normal), 0.3 * light.w));
    }
    return least;
}
