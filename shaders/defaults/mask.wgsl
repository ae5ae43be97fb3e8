fn mask(s: Surface) -> f32 {
    return 1.0;
}
