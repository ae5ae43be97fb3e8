// Waves and foam.

import contract::prelude::{WaterPoint};
import super::noise::{simplex2, simplex2_slope};
import super::shape::{fade};

/// A normal for wind ripples, the longest `size` metres, at a typical slope of `steepness`. Ripples too small for the
/// pixel are left out. `time` is in seconds; 0 holds them still.
fn waves(pos: vec2f, time: f32, footprint: f32, size: f32, steepness: f32) -> vec3f {
    var slope = vec2f(0.0);
    var along = vec2f(0.94, 0.34);
    var wavelength = size;
    for (var train = 0; train < 4; train++) {
        // Crests are longer than they are wide, and short waves pass more often.
        let across = 0.45 * vec2f(-along.y, along.x);
        let travelled = time * 0.25 * sqrt(size / wavelength);
        let noise = simplex2_slope(vec2f(dot(pos, along), dot(pos, across)) / wavelength - vec2f(travelled, 0.0));
        slope += (noise.y * along + noise.z * across) * fade(0.5, 0.15, footprint / wavelength);
        along = vec2f(0.62 * along.x + 0.785 * along.y, 0.62 * along.y - 0.785 * along.x);
        wavelength *= 0.47;
    }
    return normalize(vec3f(-0.25 * steepness * slope, 1.0).xzy);
}

/// Foam that laps where the water is less than `depth_reached` deep, in patches `size` metres wide.
fn shore_foam(pos: vec2f, time: f32, depth: f32, depth_reached: f32, size: f32) -> f32 {
    let p = pos / size;
    let patches = 0.6 * simplex2(p + 0.1 * time) + 0.4 * simplex2(2.7 * p - 0.17 * time);
    let shallowness = 1.0 - depth / max(depth_reached, 1e-20);
    let lapping = sin(9.0 * shallowness - 1.2 * time + 2.0 * patches);
    return fade(0.45, 0.95, shallowness + 0.25 * patches + 0.2 * lapping) * fade(0.0, 0.3, shallowness);
}

// Noise that the current carries: its value and slope. A pattern that was carried for ever would be stretched to
// threads, so two take turns, each fading in afresh while the other is at its fullest.
fn carried(w: WaterPoint, size: f32) -> vec3f {
    const TURN_SECS = 3.0;
    let phase = fract(w.time / TURN_SECS + vec2f(0.0, 0.5));
    let first = simplex2_slope((w.pos - w.velocity * (phase.x - 0.5) * TURN_SECS) / size);
    let second = simplex2_slope((w.pos - w.velocity * (phase.y - 0.5) * TURN_SECS) / size + 17.3);
    let weights = normalize(0.5 - abs(phase - 0.5));
    return (weights.x * first + weights.y * second) * fade(0.8, 0.2, w.footprint / size);
}

/// A normal for ripples `size` metres wide that ride the current. `steepness` is their slope on still water, and they
/// grow with its speed.
fn current_waves(w: WaterPoint, size: f32, steepness: f32) -> vec3f {
    let slope = carried(w, size).yz + 0.6 * carried(w, 0.37 * size).yz;
    return normalize(vec3f(-0.25 * steepness * (1.0 + min(length(w.velocity), 4.0)) * slope, 1.0).xzy);
}

/// White water in patches `size` metres wide, which begins where the current nears `speed` metres a second.
fn current_foam(w: WaterPoint, size: f32, speed: f32) -> f32 {
    let haste = length(w.velocity) / max(speed, 1e-20);
    return fade(0.7, 1.9, haste * (1.0 + 0.45 * carried(w, size).x + 0.35 * carried(w, 0.37 * size).x));
}
