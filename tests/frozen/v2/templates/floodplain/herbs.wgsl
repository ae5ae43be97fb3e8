import talweg::noise::{simplex2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(to_river)
var to_river: texture_2d<f32>;

// Grass on gentle, dry ground, with drifts of flowers.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    let drifts = simplex2(s.pos / 9.0) + 0.5 * simplex2(s.pos / 2.3);
    let growth = fade(36.0, 28.0, s.slope) * fade(8.0, 18.0, sample_map(to_river, s.uv)) * step(s.water_depth, 0.0);

    var copy = usual_copy();
    copy.kind = u32(random.x < 0.12 * drifts);
    copy.size = (0.95 + 0.3 * drifts) * f32(random.y < growth);
    copy.tint = select(vec3f(1.0), vec3f(1.1, 0.75, 0.02), copy.kind == 1u && random.z < 0.5);
    return copy;
}
