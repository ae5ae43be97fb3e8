// A road's tunnel. `p.local` is along it from its middle, up from the road's bed, and across it.

/// The road's width.
/// @range(0, 100)
var<private> width: f32 = 8.0;

// The section is a little larger than the opening of the portal in `road/mesh.rs`, which so hides its edge.
fn solid(p: Point3) -> f32 {
    let q = p.local.zy / width;
    let vault = (length(vec2f(q.x / 0.62, max(q.y - 0.35, 0.0) / 0.52)) - 1.0) * 0.52;
    return max(p.land, -width * max(vault, -q.y - 0.02));
}
