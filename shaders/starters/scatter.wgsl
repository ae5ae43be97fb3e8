// Styles each copy of a scatter. Its mask decides where they stand.
import talweg::shape::{fade};

/// How far copies lean downhill, as a share of the slope.
/// @range(0, 1)
var<private> lean: f32 = 0.15;

fn scatter(s: Surface) -> Copy {
    // `copy.kind` chooses among the scatter's meshes, if it lists several.
    var copy = usual_copy();
    copy.size = mix(1.0, 0.6, fade(15.0, 45.0, s.slope));
    copy.lean = lean * degrees(s.normal.xz);
    copy.tint = mix(vec3f(0.9, 1.0, 0.9), vec3f(1.3, 1.1, 0.8), copy_random().x);
    return copy;
}
