fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.tint = vec3f(0.1, 0.3, 0.5);
    surface.absorption = vec3f(14.0, 8.0, 6.0);
    return surface;
}
