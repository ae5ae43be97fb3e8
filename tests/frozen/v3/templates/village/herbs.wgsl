import talweg::noise::{simplex2};
import talweg::shape::{fade};

// Grass on gentle ground, with drifts of flowers.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    let drifts = simplex2(s.pos / 7.0);
    var copy = usual_copy();
    copy.kind = u32(random.x < 0.1 * drifts);
    copy.size = (1.0 + 0.3 * drifts) * f32(random.y < fade(38.0, 30.0, s.slope));
    return copy;
}
