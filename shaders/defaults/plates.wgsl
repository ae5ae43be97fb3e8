// How far plates raise the land. `steps/plates.rs` gives the parameters, in this order.
//
// Each place belongs to the plates around it by soft weights. Two plates meet where both have weight, so ranges and
// rifts need no search for borders, and fade into each other at junctions.

import talweg::hash::{hash2, hash_u32, unit_float};
import talweg::noise::{Fractal, fbm2, fractal, ridged2, warp2};
import talweg::shape::{fade};

/// The width of a plate, the height of a range, the depth of the ocean, and the sea's level.
/// @range(0, 1000000)
var<private> lengths: vec4f = vec4f(300.0, 150.0, 100.0, 0.0);

/// The share of land, the width of a range in plates, how much the edge sinks, and the seed's lowest bits.
/// @range(0, 1)
var<private> shares: vec4f = vec4f(0.6, 0.2, 1.0, 0.0);

const AROUND = 3;

struct Plate {
    middle: vec2f,
    velocity: vec2f,
    // From 0 to 1. The lightest plates are continents.
    lightness: f32,
}

fn plate_at(cell: vec2i) -> Plate {
    var bits = hash2(cell, u32(shares.w));
    var random: array<f32, 5>;
    for (var i = 0; i < 5; i++) {
        bits = hash_u32(bits);
        random[i] = unit_float(bits);
    }
    let middle = vec2f(cell) + 0.15 + 0.7 * vec2f(random[0], random[1]);
    // Plates close in on the middle of the map, as they have wherever a continent has been put together.
    let inward = -middle / sqrt(dot(middle, middle) + 1.0);
    return Plate(middle, 1.6 * vec2f(random[2], random[3]) - 0.8 + 0.25 * inward, random[4]);
}

fn elevation(p: Point) -> f32 {
    let q = p.pos / lengths.x;
    let bent = warp2(q, 0.1, Fractal(3, 2.3, 0.5, 0.0));
    var plates: array<Plate, AROUND * AROUND>;
    var distances: array<f32, AROUND * AROUND>;
    var nearest = 9.0;
    for (var i = 0; i < AROUND * AROUND; i++) {
        plates[i] = plate_at(vec2i(floor(bent)) + vec2i(i % AROUND, i / AROUND) - 1);
        distances[i] = length(plates[i].middle - bent);
        nearest = min(nearest, distances[i]);
    }

    // The weights are for the crust, for ranges and for rifts. None reaches a plate that is not among those around.
    var weights: array<vec3f, AROUND * AROUND>;
    var total = vec3f(0.0);
    var lightness = 0.0;
    for (var i = 0; i < AROUND * AROUND; i++) {
        let within = saturate(1.0 - (distances[i] - nearest) / (vec3f(0.5, 2.6 * shares.y, 0.9 * shares.y)));
        let further = distances[i] - 1.1;
        weights[i] = within * within * (3.0 - 2.0 * within) * saturate(-6.0 * further) + vec3f(1e-6) * f32(further <= nearest - 1.1);
        total += weights[i];
        lightness += weights[i].x * plates[i].lightness;
    }
    // Each is over a broad belt in x, and a narrower one in y.
    var collision = vec2f(0.0);
    var stretching = vec2f(0.0);
    for (var i = 0; i < AROUND * AROUND; i++) {
        if all(weights[i] == vec3f(0.0)) {
            continue;
        }
        for (var j = i + 1; j < AROUND * AROUND; j++) {
            if all(weights[j] == vec3f(0.0)) {
                continue;
            }
            let shared_weights = 4.0 * weights[i] * weights[j] / (total * total);
            let closing = dot(plates[i].velocity - plates[j].velocity, normalize(plates[j].middle - plates[i].middle));
            collision += vec2f(shared_weights.x, shared_weights.y * shared_weights.y) * fade(-0.1, 0.6, closing);
            stretching += shared_weights.yz * fade(-0.2, -0.8, closing);
        }
    }

    let ragged = 0.42 * fbm2(0.9 * q + 5.0, Fractal(9, 2.1, 0.55, 0.0));
    let from_middle = 2.0 * (p.uv - 0.5);
    let outward = length(from_middle);
    let sinking = 0.9 * outward * outward - 0.32 + 0.7 * fade(0.66, 1.0, max(abs(from_middle.x), abs(from_middle.y)));
    // The crust is above 0 on land.
    let crust = 0.8 * (lightness / total.x - 0.5) + 1.0 * (shares.x - 0.5) + ragged + 0.25 * saturate(collision.y)
        - 0.2 * stretching.y - shares.z * sinking;
    let shelf = min(0.03 * lengths.y, lengths.z) * saturate(-6.0 * crust);
    let depth = mix(shelf, lengths.z, fade(-0.2, -0.45, crust));
    let inland = max(crust, 0.0);
    let plain = 0.17 * inland * (1.0 + 0.7 * fbm2(2.5 * q + 11.0, fractal(3))) + 0.02 * clamp(crust, -0.1, 0.1);
    let peaks = saturate(collision.y) * (0.4 + 0.7 * ridged2(3.5 * q, fractal(3)));
    let range = (peaks + 0.13 * saturate(collision.x)) * fade(-0.1, 0.4, crust);
    // A rift sinks between shoulders that rise.
    let rift = (0.14 * stretching.x - 0.18 * stretching.y) * fade(0.0, 0.4, crust);
    return lengths.w + lengths.y * (plain + range + rift) - depth;
}
