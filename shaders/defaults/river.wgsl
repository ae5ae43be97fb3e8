import talweg::water::{current_foam, current_waves};

/// @colour(#27585c)
var<private> tint: vec3f;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    surface.absorption = vec3f(1.8, 1.0, 0.9);
    surface.normal = current_waves(w, 7.0, 0.03);
    surface.roughness = 0.1;
    surface.foam = current_foam(w, 6.0, 4.0);
    return surface;
}
