fn image(p: ImagePoint) -> vec3f {
    return p.colour;
}
