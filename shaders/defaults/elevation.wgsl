fn elevation(p: Point) -> f32 {
    return p.below;
}
