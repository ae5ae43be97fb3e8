import talweg::water::{shore_foam, waves};

/// @colour(#0c3a4c)
var<private> tint: vec3f;

/// How far down the bed can be seen, in metres.
/// @range(1, 60)
var<private> clarity: f32 = 14.0;

/// @range(0, 0.5)
var<private> swell: f32 = 0.022;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    // From far off the water is made clearer, so that the shelves show.
    surface.absorption = vec3f(3.2, 0.9, 0.8) / (clarity + min(0.4 * w.footprint, 160.0));
    surface.normal = waves(w.pos, w.time, w.footprint, 45.0, swell);
    surface.roughness = 0.1;
    surface.foam = 0.6 * shore_foam(w.pos, w.time, w.depth, 1.2, 14.0);
    // A stream on a hillside is too shallow to show, except as white water.
    surface.foam += 0.7 * smoothstep(2.0, 5.0, length(w.velocity));
    return surface;
}
