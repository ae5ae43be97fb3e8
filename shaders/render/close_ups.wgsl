// Finer land in some windows of the map. `close_ups.rs` packs it.

import super::frame::{frame, height_at};

// Two entries for each window, finest first, and then all their samples.
@group(0) @binding(4) var<storage, read> close_ups: array<vec4u>;

// A window fades out over this many cells at its sides.
const RIM_CELLS = 16.0;

// What the windows say of a place. All but `rest` is multiplied by their weights.
struct CloseUp {
    // What they add to the map's height, and to its gradient.
    rise: f32,
    tilt: vec2f,
    // Curvature, the logarithm of flow, deposit, and the depth of water.
    maps: vec4f,
    // The weight that is left for the map's own `maps`.
    rest: f32,
}

fn close_up_at(xz: vec2f) -> CloseUp {
    var sum = CloseUp(0.0, vec2f(0.0), vec4f(0.0), 1.0);
    let from_eye = length(vec3f(xz - frame.eye.xz, frame.clearance_meters));
    for (var window = 0u; window < frame.close_up_count && sum.rest > 0.0; window++) {
        let corner_and_cell = bitcast<vec4f>(close_ups[2u * window]);
        let sizes = close_ups[2u * window + 1u];
        let at = (xz - corner_and_cell.xy) / corner_and_cell.zw;
        let inside = min(at, vec2f(sizes.xy) - 1.0 - at);
        let nearness = 1.0 - smoothstep(0.6, 1.0, from_eye / bitcast<f32>(sizes.w));
        let weight = sum.rest * smoothstep(0.0, RIM_CELLS, min(inside.x, inside.y)) * nearness;
        if weight > 0.0 {
            // A mean of logarithms would break a stream that runs from corner to corner into dots.
            var root_of_flow = 0.0;
            for (var corner = 0u; corner < 4u; corner++) {
                let offset = vec2u(corner & 1u, corner >> 1u);
                let shares = select(1.0 - fract(at), fract(at), offset == vec2u(1u));
                let share = weight * shares.x * shares.y;
                let sample = vec2u(at) + offset;
                let words = close_ups[sizes.z + sample.y * sizes.x + sample.x];
                sum.rise += share * bitcast<f32>(words.x);
                sum.tilt += share * unpack2x16float(words.y);
                let curvature_and_flow = unpack2x16float(words.z);
                sum.maps += share * vec4f(curvature_and_flow.x / corner_and_cell.z, 0.0, unpack2x16float(words.w));
                root_of_flow += shares.x * shares.y * exp2(0.5 * curvature_and_flow.y);
            }
            sum.maps.y += weight * 2.0 * log2(root_of_flow);
            sum.rest -= weight;
        }
    }
    return sum;
}

fn fine_height_at(xz: vec2f) -> f32 {
    return height_at(xz) + close_up_at(xz).rise;
}
