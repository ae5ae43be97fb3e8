import talweg::water::{current_foam, current_waves};

/// @colour(#24695f)
var<private> tint: vec3f;

/// The speed at which the water turns white, in metres a second.
/// @range(0.5, 10)
var<private> rapids: f32 = 4.0;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    surface.absorption = vec3f(1.5, 0.8, 0.8);
    surface.normal = current_waves(w, 9.0, 0.04);
    surface.roughness = 0.1;
    surface.foam = current_foam(w, 8.0, rapids);
    return surface;
}
