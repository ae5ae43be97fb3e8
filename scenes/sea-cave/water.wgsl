import talweg::water::{shore_foam, waves};

/// @colour(#0a5a68)
var<private> tint: vec3f;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    surface.absorption = vec3f(0.7, 0.13, 0.1);
    surface.normal = waves(w.pos, w.time, w.footprint, 2.5, 0.03);
    surface.roughness = 0.06;
    surface.foam = 0.3 * shore_foam(w.pos, w.time, w.depth, 0.5, 3.0);
    return surface;
}
