// Runs a mask shader once for each sample.

import super::strip::{strip, store};
import super::surface::{surface_at};

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x < strip.dims.x {
        store(id.xy, user::run(surface_at(id.xy)));
    }
}
