// Streaks of high cloud.

import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};

/// @range(0, 1)
var<private> cirrus: f32 = 0.7;

fn sky(r: SkyRay) -> vec3f {
    // Where the ray meets a level sheet of cloud.
    let sheet = r.direction.xz / (abs(r.direction.y) + 0.12);
    let streaks = fbm2(sheet * vec2f(1.1, 0.45), Fractal(8, 2.1, 0.66, 6.0 * r.footprint));
    let cover = cirrus * fade(0.0, 0.8, streaks) * fade(0.0, 0.15, r.direction.y);
    return mix(r.clear, 0.2 + 0.4 * r.sunlight, cover);
}
