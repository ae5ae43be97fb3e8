// Changes a model's surface. `m.finish` is what its own material gives.
import talweg::noise::{value3};
import talweg::shape::{fade};

/// @colour(#56682c)
var<private> moss: vec3f;

/// @range(0, 1)
var<private> growth: f32 = 0.5;

fn model(m: ModelPoint) -> Finish {
    var finish = m.finish;
    let share = fade(1.2, 1.4, finish.normal.y + growth + 0.3 * value3(12.0 * m.local));
    finish.albedo = mix(finish.albedo, moss, share);
    finish.roughness = mix(finish.roughness, 1.0, share);
    finish.metallic *= 1.0 - share;
    return finish;
}
