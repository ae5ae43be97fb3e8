import talweg::noise::{simplex2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(forest)
var forest: texture_2d<f32>;

// The scatter's meshes, in its order.
const SPRUCE = 0u;
const PINE = 1u;
const BIRCH = 2u;
const SHRUB = 3u;

// Spruce fills the forest, pine takes the dry ribs, and birch and shrubs make its edge.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    let edge = fade(0.9, 0.25, sample_map(forest, s.uv)) * fade(500.0, 250.0, s.height);
    let dryness = 25.0 * s.curvature + 0.4 * simplex2(s.pos / 150.0);

    var copy = usual_copy();
    copy.kind = select(SPRUCE, PINE, random.x < dryness);
    copy.kind = select(copy.kind, select(BIRCH, SHRUB, random.z < 0.5), random.y < edge);
    copy.size = select(1.0 - 0.3 * edge, 0.14, copy.kind == SHRUB) * mix(1.1, 0.65, fade(250.0, 700.0, s.height));
    copy.lean = 4.0 * s.normal.xz + 5.0 * (random.zw - 0.5);
    return copy;
}
