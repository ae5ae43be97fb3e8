// Wears rock back into a cliff: its soft beds, or the line where waves break. `p.local.x` is the distance from the cliff,
// as seen from above.

import talweg::sdf::{weathering};
import talweg::shape::{fade};
import talweg::strata::{hard_bed_at};

/// @range(0, 100)
var<private> undercut: f32 = 5.0;
/// @toggle
var<private> is_by_waves: bool = false;

// Must match `UNDERCUT_REACH_DEPTHS` in `extent.rs`.
const REACH_DEPTHS = 2.0;

fn solid(p: Point3) -> f32 {
    let depth = undercut;
    let rough = weathering(p.pos, 2.0 * depth, p.cell) / depth;
    var share: f32;
    if is_by_waves {
        // A notch is deepest just above the water, and has a low floor and a long, sloping roof.
        let above = (p.pos.y - p.sea_level) / depth - 0.1 + 0.25 * rough;
        share = fade(-0.3, 0.0, above) * fade(1.1, 0.0, above);
    } else {
        // The mean over some heights rounds the back of the hollow, and leaves the roof flat.
        let up = vec3f(0.0, depth, 0.0);
        let soft = 1.0 - hard_bed_at(p.pos + 0.1 * rough * up);
        share = soft * (1.0 - 0.4 * hard_bed_at(p.pos - 0.25 * up) - 0.4 * hard_bed_at(p.pos - 0.6 * up));
    }
    return p.land + depth * share * (0.85 + 0.5 * rough) * fade(REACH_DEPTHS * depth, 1.2 * depth, p.local.x);
}
