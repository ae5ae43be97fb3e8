import talweg::shape::{band, fade};
import super::strata::{bed_at, off_course};

// The top of each bed resists erosion. The river's own bed does not wear at all, and so keeps its even fall.
fn mask(s: Surface) -> f32 {
    let cap = band(0.45, 0.95, 0.1, fract(bed_at(s.pos, s.height)));
    return max(0.9 * cap, fade(60.0, 35.0, off_course(s.pos)));
}
