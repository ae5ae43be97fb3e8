/// @colour(#17516e)
var<private> tint: vec3f;

fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = tint;
    surface.absorption = vec3f(0.35, 0.14, 0.1);
    return surface;
}
