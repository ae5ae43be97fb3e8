import talweg::water::{current_foam, current_waves};

/// @colour(#1d6076)
var<private> tint: vec3f;

/// The speed at which the water turns white, in metres a second.
/// @range(0.5, 10)
var<private> rapids: f32 = 3.5;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    surface.absorption = vec3f(1.6, 0.7, 0.55);
    surface.normal = current_waves(w, 3.0, 0.03);
    surface.roughness = 0.1;
    surface.foam = current_foam(w, 3.0, rapids);
    return surface;
}
