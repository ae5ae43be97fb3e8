// Metres to the rock, below 0 inside it. `min(p.land, shape)` builds, and `max(p.land, -shape)` digs.
import talweg::sdf::{capsule, ellipsoid, smooth_union, weathering};

/// The width of the hole, as a share of the box's height.
/// @range(0, 0.5)
var<private> bore: f32 = 0.22;

fn solid(p: Point3) -> f32 {
    let rough = weathering(p.pos, 0.2 * p.size.y, p.cell);
    let crag = ellipsoid(p.local, 0.38 * p.size) + rough;
    let mouth = vec3f(0.0, 0.1 * p.size.y, p.size.z);
    let hole = capsule(p.local, mouth * vec3f(1.0, 1.0, -1.0), mouth, 0.5 * bore * p.size.y) + rough;
    return smooth_union(p.land, max(crag, -hole), 0.08 * p.size.y);
}
