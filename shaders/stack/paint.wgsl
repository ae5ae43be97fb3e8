// Runs a colour shader once for each sample, for an export. `Colours` in `colours.rs` reads the results.

import common::finite::{has_non_finite};
import super::strip::{strip, results, store};
import super::surface::{surface_at};

fn encoded(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}

fn running_sums(weights: vec4f) -> vec4f {
    return weights + vec4f(0.0, weights.xyz) + vec4f(0.0, 0.0, weights.xy) + vec4f(0.0, 0.0, 0.0, weights.x);
}

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let paint = user::run(surface_at(id.xy));
    if strip.wants_probe != 0u {
        store(id.xy, 0.0);
        return;
    }
    let first = vec4f(paint.splat[0], paint.splat[1], paint.splat[2], paint.splat[3]);
    let second = vec4f(paint.splat[4], paint.splat[5], paint.splat[6], paint.splat[7]);
    let is_non_finite = has_non_finite(vec4f(paint.albedo, paint.roughness)) || has_non_finite(first) || has_non_finite(second);

    // Rounding the running sums, and not each weight, makes the eight add up to exactly 255. With no weight at all,
    // the first layer has everything.
    let low = running_sums(max(first, vec4f(1e-20, 0.0, 0.0, 0.0)));
    let high = low.w + running_sums(max(second, vec4f(0.0)));
    let low_levels = round(low / high.w * 255.0);
    let high_levels = round(high / high.w * 255.0);

    let at = 4u * (id.y * strip.dims.x + id.x);
    results[at] = pack4x8unorm(vec4f(encoded(saturate(paint.albedo)), paint.roughness));
    results[at + 1u] = pack4x8unorm((low_levels - vec4f(0.0, low_levels.xyz)) / 255.0);
    results[at + 2u] = pack4x8unorm((high_levels - vec4f(low_levels.w, high_levels.xyz)) / 255.0);
    results[at + 3u] = u32(is_non_finite);
}
