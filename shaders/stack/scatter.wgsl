// Runs a scatter's shader once for each copy. `styler.rs` fills the buffers.
import common::finite::{has_non_finite};
import contract::state;
import talweg::hash::{hash_u32, unit_vec2};
import super::strip::{strip, maps, results, position_of, cell_meters};

// The floats that `maps` holds for each copy: uv, height, gradient, curvature, flow, wear, deposit and lake depth.
const FLOATS_A_COPY = 10u;

fn surface_under(copy: u32) -> Surface {
    let at = copy * FLOATS_A_COPY;
    let gradient = vec2f(maps[at + 3u], maps[at + 4u]);
    var s: Surface;
    s.uv = vec2f(maps[at], maps[at + 1u]);
    s.pos = position_of(s.uv);
    s.time = strip.time_secs;
    s.height = maps[at + 2u];
    s.sea_level = strip.sea_level_meters;
    s.normal = normalize(vec3f(-gradient.x, 1.0, -gradient.y));
    s.slope = degrees(atan(length(gradient)));
    s.curvature = maps[at + 5u];
    s.flow = maps[at + 6u];
    s.wear = maps[at + 7u];
    s.deposit = maps[at + 8u];
    s.water_depth = max(maps[at + 9u], strip.flood_level_meters - s.height);
    s.footprint = max(cell_meters().x, cell_meters().y);
    return s;
}

// `results` has a `Choice` for each copy: the usual one before, and the shader's after.
@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let at = 4u * id.x;
    let s = surface_under(id.x);
    state::atlas = strip.atlas;
    state::own_uv = s.uv;
    state::usual_kind = results[at];
    state::usual_leaves_and_snow = vec2f(unpack4x8unorm(results[at + 3u]).w, unpack2x16float(results[at + 2u]).y);
    state::copy_random = vec4f(unit_vec2(hash_u32(results[at])), unit_vec2(hash_u32(~results[at])));

    let copy = user::run(s);
    let lean = radians(copy.lean * 90.0 / max(length(copy.lean), 90.0));
    // A size below 0 marks a result that is not finite.
    let is_finite = !has_non_finite(vec4f(copy.tint, copy.leaves)) && !has_non_finite(vec4f(copy.size, copy.lean, copy.snow));
    results[at] = copy.kind;
    results[at + 1u] = pack2x16float(select(vec2f(-1.0), vec2f(clamp(copy.size, 0.0, 16.0), lean.x), is_finite));
    results[at + 2u] = pack2x16float(vec2f(lean.y, saturate(copy.snow)));
    results[at + 3u] = pack4x8unorm(vec4f(copy.tint * 128.0 / 255.0, copy.leaves));
}
