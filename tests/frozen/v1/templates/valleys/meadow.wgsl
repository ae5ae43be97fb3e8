import talweg::shape::{band, fade};

// Where the colour ramp is green and the ground is not too steep.
fn mask(s: Surface) -> f32 {
    return band(7.0, 11.0, 1.5, s.height) * fade(48.0, 32.0, s.slope);
}
