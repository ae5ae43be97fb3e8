fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.absorption = vec3f(0.3, 0.08, 0.06);
    surface.opacity = 0.2;
    return surface;
}
