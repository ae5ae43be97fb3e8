fn colour(s: Surface) -> Material {
    return material(vec3f(0.35));
}
