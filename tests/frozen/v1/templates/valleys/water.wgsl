import talweg::water::{waves};

/// @colour(#1a6fa8)
var<private> tint: vec3f;

/// @range(0, 1)
var<private> opacity: f32 = 0.75;

/// @range(0, 1)
var<private> roughness: f32 = 0.05;

/// @range(0, 0.5)
var<private> ripples: f32 = 0.05;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    // The last few centimetres clear, so that the shore is not a hard line.
    surface.opacity = opacity * smoothstep(0.0, 0.25, w.depth);
    surface.roughness = roughness;
    surface.normal = waves(w.pos, w.time, w.footprint, 1.2, ripples);
    return surface;
}
