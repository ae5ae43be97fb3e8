import talweg::noise::{simplex2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(forest)
var forest: texture_2d<f32>;

const GRASS = 0u;
const FLOWERS = 1u;
const FERN = 2u;

// Grass and drifts of flowers in the open, and ferns under the trees.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    let drifts = simplex2(s.pos / 9.0) + 0.5 * simplex2(s.pos / 2.3);
    let shade = fade(0.2, 0.7, sample_map(forest, s.uv));
    let soil = fade(40.0, 33.0, s.slope) * fade(720.0, 600.0, s.height) * fade(3.0, 6.0, s.height - s.sea_level);
    let growth = soil * fade(14.5, 13.0, log2(s.flow + 1.0)) * step(s.water_depth, 0.0);

    var copy = usual_copy();
    copy.size = (0.95 + 0.3 * drifts) * (1.0 - 0.45 * shade);
    if random.x < shade * (0.05 + 0.1 * drifts) {
        copy.kind = FERN;
        copy.size = 1.7;
    } else if random.x < (1.0 - shade) * 0.16 * drifts {
        copy.kind = FLOWERS;
        copy.tint = select(vec3f(1.0), select(vec3f(1.1, 0.75, 0.02), vec3f(0.35, 0.15, 0.9), random.z < 0.3), random.z < 0.7);
    } else {
        copy.kind = GRASS;
    }
    copy.size *= f32(random.y < growth * (1.0 - 0.4 * shade));
    return copy;
}
