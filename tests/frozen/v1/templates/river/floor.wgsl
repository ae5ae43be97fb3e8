import talweg::shape::{fade};
import super::valley::{off_course};

// Erosion shapes the hills, and leaves the valley's floor to the running water.
fn mask(s: Surface) -> f32 {
    return fade(90.0, 40.0, off_course(s.pos));
}
