fn water(w: WaterPoint) -> Water {
    var surface = clear_water();
    surface.absorption = vec3f(0.3, 0.08, 0.06);
    surface.opacity = 0.2;
    // A stream on a hillside is too shallow to show, except as white water.
    surface.foam = 0.7 * smoothstep(2.0, 5.0, length(w.velocity));
    return surface;
}
