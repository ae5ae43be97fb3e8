// Erosion is kept off the shelves, which it would otherwise raise into land.
fn mask(s: Surface) -> f32 {
    return smoothstep(-10.0, 10.0, s.height - s.sea_level);
}
