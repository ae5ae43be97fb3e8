/// @gradient(#000000, 0.5 #808080, #ffffff)
var<private> tones: Gradient;

/// @curve(0, 0.5 0.2, 1)
var<private> profile: Curve;

/// @range(0, 1)
var<private> tilt: f32 = 0.5;

fn elevation(p: Point) -> f32 {
    return probe(curve_at(profile, p.uv.x)) + tilt * gradient_at(tones, p.uv.y).g;
}
