// A layer: one height for each sample, in metres. Save to see it.

import talweg::noise::{fbm2, fractal};

// A hint in a doc comment turns a variable into a control.

/// How high the bumps are, as a share of their width.
/// @range(0, 0.5)
var<private> steepness: f32 = 0.05;

/// How wide the largest are, in metres.
/// @range(1, 2000)
var<private> width: f32 = 150.0;

/// Reshapes the bumps, from hollows on the left to tops on the right.
/// @curve(0, 1)
var<private> profile: Curve;

fn elevation(p: Point) -> f32 {
    // `p.pos` is x and z in metres. Wrap any number in `probe(...)` to see it on the land.
    let noise = 0.5 + 0.5 * fbm2(p.pos / width, fractal(4));
    // `p.below` is the land that the stack has made so far.
    return p.below + steepness * width * (2.0 * curve_at(profile, noise) - 1.0);
}
