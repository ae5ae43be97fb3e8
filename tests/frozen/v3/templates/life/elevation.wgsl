fn elevation(p: Point) -> f32 {
    return p.below + 1.5 * sin(p.pos.x / 9.0) * cos(p.pos.y / 11.0);
}
