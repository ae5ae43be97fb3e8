import super::biomes::{biome_at};
import talweg::shape::{fade};

// The scatter's meshes, in its order.
const SPRUCE = 0u;
const PINE = 1u;
const BIRCH = 2u;
const SHRUB = 3u;

// Spruce takes the cold forest and birch the warm. Pines and shrubs stand alone in the open.
fn scatter(s: Surface) -> Copy {
    let b = biome_at(s);
    let random = copy_random();
    var copy = usual_copy();
    copy.lean = 4.0 * s.normal.xz + 5.0 * (random.zw - 0.5);
    if random.x < 0.9 * b.forest {
        copy.kind = select(SPRUCE, BIRCH, random.y < fade(7.0, 14.0, b.degrees_c));
        copy.size = mix(0.6, 1.0, fade(2.0, 7.0, b.degrees_c));
    } else {
        let is_pine = random.y < 0.12 * fade(0.6, 0.9, b.moisture) * fade(1.0, 3.0, b.degrees_c);
        copy.kind = select(SHRUB, PINE, is_pine);
        copy.size = select(0.1, 0.7, is_pine) * f32(random.z < 0.02 * (1.0 - b.rock) + 0.1 * b.turf);
    }
    return copy;
}
