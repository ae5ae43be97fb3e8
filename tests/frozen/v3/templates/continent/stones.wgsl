import super::biomes::{biome_at};
import talweg::noise::{simplex2};
import talweg::shape::{fade};

// Stones lie in drifts wherever the turf is thin. Most are small.
fn scatter(s: Surface) -> Copy {
    let b = biome_at(s);
    let random = copy_random();
    let chance = (0.03 + 0.35 * (1.0 - b.turf)) * (1.0 + 1.5 * simplex2(s.pos / 25.0)) * fade(44.0, 34.0, s.slope);

    var copy = usual_copy();
    copy.size = 0.3 / (0.1 + random.y) * f32(random.x < chance * (1.0 - 0.8 * b.snow));
    copy.lean = 30.0 * (random.zw - 0.5);
    copy.snow = b.snow;
    return copy;
}
