// The land's colour, for each pixel. Colours here are linear; pickers and hints are sRGB.

/// From level ground on the left to 60 degrees on the right.
/// @gradient(#6f9645, 0.4 #7d8a4a, 0.65 #8c8377)
var<private> by_slope: Gradient;

fn colour(s: Surface) -> Material {
    return material(gradient_at(by_slope, s.slope / 60.0) * (1.0 - 0.4 * s.wetness));
}
