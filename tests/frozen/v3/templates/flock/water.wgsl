import talweg::water::{current_foam, current_waves};

/// @colour(#17516e)
var<private> tint: vec3f;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    surface.absorption = vec3f(0.9, 0.4, 0.3);
    surface.normal = current_waves(w, 8.0, 0.02);
    // A stream on a hillside is too shallow to show, except as white water.
    surface.foam = current_foam(w, 8.0, 2.5);
    return surface;
}
