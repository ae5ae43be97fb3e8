import talweg::noise::{simplex2};
import talweg::shape::{fade};

// Grass on gentle, dry ground, with drifts of flowers.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    let drifts = simplex2(s.pos / 9.0) + 0.5 * simplex2(s.pos / 2.3);
    let growth = fade(36.0, 28.0, s.slope) * step(s.water_depth, 0.0) * fade(1.0, 4.0, s.height - s.sea_level);

    var copy = usual_copy();
    copy.kind = u32(random.x < 0.12 * drifts);
    copy.size = (0.95 + 0.3 * drifts) * f32(random.y < growth);
    copy.tint = select(vec3f(1.0), vec3f(1.1, 0.75, 0.02), copy.kind == 1u && random.z < 0.5);
    return copy;
}
