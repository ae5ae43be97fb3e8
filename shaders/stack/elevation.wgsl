// Runs an elevation shader once for each sample.

import contract::state;
import super::strip::{strip, store, height_at, begin_sample, position_of, cell_meters};

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let row = strip.first_row + id.y;
    let uv = begin_sample(id.x, row);
    let cell = cell_meters();
    let below = height_at(id.x, row);
    let point = Point(position_of(uv), uv, below, max(cell.x, cell.y), strip.time_secs, state::settings.seed);
    store(id.xy, user::run(point));
}
