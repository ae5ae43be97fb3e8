// The light from each direction. It is the backdrop, and lights the land too.
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};

/// @range(0, 1)
var<private> cirrus: f32 = 0.5;

fn sky(r: SkyRay) -> vec3f {
    // Where the ray meets a level sheet of cloud.
    let sheet = r.direction.xz / (abs(r.direction.y) + 0.12);
    let streaks = fbm2(sheet * vec2f(0.5, 1.6), Fractal(6, 2.1, 0.6, 6.0 * r.footprint));
    let cover = cirrus * fade(0.0, 0.8, streaks) * fade(0.0, 0.15, r.direction.y);
    return mix(r.clear, 0.2 + 0.4 * r.sunlight, cover);
}
