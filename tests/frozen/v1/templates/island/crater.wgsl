import talweg::shape::{fade};

// The crater is young, hard rock. Erosion would otherwise cut it open and drain it.
fn mask(s: Surface) -> f32 {
    return fade(700.0, 150.0, length(s.pos));
}
