// Draws each of the landform components. `steps/landforms.rs` gives the parameters, in this order.

import talweg::landform;
import talweg::texture::{sample_map};

/// In the order of `Form`.
/// @range(0, 6)
var<private> form: i32 = 0;

/// The x and z of its middle, and its radius each way.
/// @range(-1000, 1000)
var<private> place: vec4f = vec4f(0.0, 0.0, 300.0, 300.0);

/// Its height, its turn in radians, its roughness, and the one setting that is its form's own.
/// @range(0, 1000)
var<private> shape: vec4f = vec4f(150.0, 0.0, 0.5, 0.0);

/// For an island, the sea's level in x. For a range, the size of `crest` in radii.
/// @range(0, 1000)
var<private> extra: vec2f = vec2f(1.0);

/// For a range, the distance from its crest in radii. It is given a texture of its own, and not this map.
/// @map(height)
var crest: texture_2d<f32>;

fn elevation(p: Point) -> f32 {
    let offset = p.pos - place.xy;
    let ahead = vec2f(cos(shape.y), sin(shape.y));
    let q = vec2f(dot(offset, ahead), dot(offset, vec2f(-ahead.y, ahead.x))) / place.zw;
    var share = 0.0;
    switch form {
        case 0: { share = landform::mountain(q, shape.z); }
        case 1: { share = landform::range(q, sample_map(crest, q / extra + 0.5), shape.z); }
        case 2: { share = landform::volcano(q, shape.w, shape.z); }
        case 3: { share = landform::crater(q, shape.w, shape.z); }
        case 4: { share = landform::mesa(q, shape.w, shape.z); }
        case 5: { return max(p.below, extra.x + shape.x * landform::island(q, shape.z)); }
        default: { share = landform::fault(q, shape.w, shape.z); }
    }
    return p.below + shape.x * share;
}
