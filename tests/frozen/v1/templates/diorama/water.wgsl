import talweg::water::{shore_foam, waves};

/// Blurs the bed and the reflections.
/// @range(0, 1)
var<private> roughness: f32 = 0.3;

/// @range(0, 0.5)
var<private> ripples: f32 = 0.06;

/// @range(0, 1)
var<private> foam: f32 = 0.0;

// The water is wholly clear: all its colour is the bed's.
fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.roughness = roughness;
    surface.normal = waves(w.pos, w.time, w.footprint, 0.35, ripples);
    surface.foam = foam * shore_foam(w.pos, w.time, w.depth, 0.06, 0.15);
    return surface;
}
