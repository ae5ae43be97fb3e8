fn solid(p: Point3) -> f32 {
    return p.land;
}
