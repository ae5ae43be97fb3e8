// The surface of the sea, of lakes and of running water, for each pixel.

import talweg::water::{current_foam, current_waves};

/// The colour of deep water.
/// @colour(#17516e)
var<private> tint: vec3f;

/// The width of ripples, in metres.
/// @range(0.1, 50)
var<private> ripples: f32 = 6.0;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    // For each metre, and for red, green and blue.
    surface.absorption = vec3f(0.9, 0.45, 0.35);
    surface.normal = current_waves(w, ripples, 0.03);
    surface.foam = current_foam(w, ripples, 3.0);
    return surface;
}
