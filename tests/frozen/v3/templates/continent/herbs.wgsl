import super::biomes::{biome_at};
import talweg::noise::{simplex2};
import talweg::shape::{fade};

const GRASS = 0u;
const FLOWERS = 1u;
const FERN = 2u;

// Ferns grow under the trees, and flowers in moist meadows. Dry grass is yellow.
fn scatter(s: Surface) -> Copy {
    let b = biome_at(s);
    let random = copy_random();
    let drifts = simplex2(s.pos / 9.0);
    let lush = fade(0.55, 0.9, b.moisture);

    var copy = usual_copy();
    copy.kind = GRASS;
    copy.size = (0.95 + 0.3 * drifts) * (1.0 - 0.45 * b.forest);
    copy.tint = mix(vec3f(1.9, 1.25, 1.0), vec3f(1.0), lush);
    if random.x < b.forest * (0.05 + 0.1 * drifts) {
        copy.kind = FERN;
        copy.size = 1.7;
    } else if random.x < (1.0 - b.forest) * lush * 0.2 * drifts {
        copy.kind = FLOWERS;
        copy.tint = select(vec3f(1.0), vec3f(1.1, 0.75, 0.02), random.z < 0.6);
    }
    copy.size *= f32(random.y < b.turf * (1.0 - 0.4 * b.forest));
    return copy;
}
