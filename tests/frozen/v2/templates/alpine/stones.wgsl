import talweg::noise::{simplex2};
import talweg::shape::{fade};

// Stones lie in drifts, thickest up high and along streams. Most are small.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    let stony = 0.03 + 0.5 * max(fade(450.0, 800.0, s.height), fade(12.0, 15.0, log2(s.flow + 1.0)));
    let chance = stony * (1.0 + 1.5 * simplex2(s.pos / 25.0)) * fade(44.0, 34.0, s.slope);

    var copy = usual_copy();
    copy.size = 0.3 / (0.1 + random.y) * f32(random.x < chance);
    copy.lean = 30.0 * (random.zw - 0.5);
    copy.snow = fade(850.0, 1100.0, s.height);
    return copy;
}
