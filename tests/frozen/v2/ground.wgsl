fn elevation(p: Point) -> f32 {
    return 30.0 * cos(p.pos.x / 50.0) * cos(p.pos.y / 70.0) - 0.1 * p.pos.x;
}
