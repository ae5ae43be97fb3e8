// The shapes of the landform components. Each takes a position in its own radii from its middle, and gives a height as a
// share of its own, which is 0 from a radius of about 1 on. A `roughness` of 0 gives the bare form.

import super::noise::{Fractal, fbm2, ridged2};
import super::shape::{fade};

// The distance from the middle, bent so that the outline is ragged. It is never under 0.6 of the true one.
fn ragged_length(p: vec2f, roughness: f32, frequency: f32) -> f32 {
    return length(p) * exp(0.5 * roughness * clamp(fbm2(p * frequency + 3.7, Fractal(5, 2.1, 0.55, 0.0)), -1.0, 1.0));
}

// Straight near the top, and easing out at the foot.
fn flank(distance: f32) -> f32 {
    return pow(max(1.0 - distance, 1e-9), 1.4);
}

// From -1 in a gully to 1 on a spur, both of which run outward.
fn spurs(p: vec2f, count: f32) -> f32 {
    let around = p / max(length(p), 1e-6) * count / 6.3;
    return clamp(1.0 - 3.0 * abs(fbm2(around + 0.9 * p, Fractal(3, 2.0, 0.45, 0.0))), -1.0, 1.0);
}

/// A peak with spurs.
fn mountain(p: vec2f, roughness: f32) -> f32 {
    let distance = length(p) * (1.0 - 0.3 * roughness * spurs(p, 5.0));
    let crags = ridged2(p * 1.7, Fractal(4, 2.0, 0.45, 0.0)) - 0.5;
    return flank(distance) * (1.0 + roughness * crags * fade(0.0, 0.5, distance));
}

/// A chain of peaks and passes. `distance` is from its crest, also in radii.
fn range(p: vec2f, distance: f32, roughness: f32) -> f32 {
    let crags = ridged2(p * 0.9, Fractal(5, 2.0, 0.45, 0.0));
    let foothills = exp(0.5 * roughness * fbm2(p * 1.3 + 8.1, Fractal(4, 2.0, 0.5, 0.0)));
    return flank(distance * foothills) * mix(1.0, 0.3 + 0.8 * crags, roughness);
}

/// A concave cone. `vent` is the radius of the crater in its top.
fn volcano(p: vec2f, vent: f32, roughness: f32) -> f32 {
    let distance = ragged_length(p, 0.25 * roughness, 3.0);
    let down = saturate((distance - vent) / (1.0 - vent));
    let cone = (exp(-2.4 * down) - exp(-2.4) * (3.4 - 2.4 * down)) / (1.0 - 3.4 * exp(-2.4));
    let pit = 0.9 * vent * fade(vent, 0.35 * vent, distance);
    return cone * (1.0 + 0.12 * roughness * spurs(p, 14.0) * fade(0.0, 0.3, down)) - pit;
}

/// A bowl 1 deep under a raised rim, which lies at a radius of 1. What was thrown out reaches to 2.
fn crater(p: vec2f, peak: f32, roughness: f32) -> f32 {
    let distance = ragged_length(p, 0.16 * roughness, 2.0);
    let rim = 0.25;
    let bowl = rim - 1.0 + pow(max(distance, 1e-6), 3.0) + peak * mountain(p * 4.0, roughness);
    let ejecta = rim * pow(max(distance, 1.0), -3.0) * fade(2.0, 1.0, distance);
    return select(ejecta * (1.0 + roughness * spurs(p, 22.0) * fade(1.0, 1.5, distance)), bowl, distance < 1.0);
}

/// A flat top, a wall and an apron. `wall` is the share of its height that is cliff.
fn mesa(p: vec2f, wall: f32, roughness: f32) -> f32 {
    let distance = ragged_length(p, 0.8 * roughness, 2.2);
    return wall * fade(0.6, 0.57, distance) + (1.0 - wall) * flank(saturate((distance - 0.6) / 0.4));
}

/// Hills within a coast, which lies at a radius of about 1. Beyond that it goes on down, below 0.
fn island(p: vec2f, roughness: f32) -> f32 {
    let inland = 1.0 - ragged_length(p, 1.3 * roughness, 1.3);
    let hills = mix(1.0, 0.35 + 0.9 * ridged2(p * 1.4, Fractal(5, 2.0, 0.45, 0.0)), roughness);
    return 0.15 * inland + 0.85 * pow(max(inland, 1e-9), 1.6) * hills * step(0.0, inland);
}

/// A scarp along x, which faces y. The block behind it is tilted up, and the one in front sinks a little. `scarp` is its width.
fn fault(p: vec2f, scarp: f32, roughness: f32) -> f32 {
    let across = p.y + 0.1 * roughness * fbm2(p * 2.5, Fractal(5, 2.0, 0.55, 0.0));
    let slip = pow(saturate(1.0 - p.x * p.x), 2.0) * pow(saturate(1.0 - abs(across)), 2.0);
    return slip * mix(0.8, -0.2, saturate(0.5 + across / max(scarp, 1e-6)));
}
