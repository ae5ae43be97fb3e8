// Runs a water shader once for each sample, for the sake of its `probe`.

import super::strip::{strip, store};
import super::surface::{surface_at};

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x < strip.dims.x {
        let s = surface_at(id.xy);
        store(id.xy, user::run(WaterPoint(s.pos, s.water_depth, vec2f(0.0), s.time, s.footprint)).foam);
    }
}
