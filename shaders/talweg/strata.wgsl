// The scene's `strata` at any point, such as one on an overhang, where the fields `hardness` and `bedding` know only the
// land above or below it. `pos` is x, height and z: `p.pos` in a solid, and `vec3f(s.pos.x, s.height, s.pos.y)` for a `Surface`.

import common::beds::{Beds, datum_at, hard_share_at};
import super::noise::{value2};
import super::sdf::{fracturing, weathering};

// The scene supplies these from the settings of the same names.

/// @range(0, 1000)
var<private> scene_strata_thickness: f32 = 160.0;
/// @range(0, 1)
var<private> scene_strata_hard_share: f32;
/// @range(0, 1000)
var<private> scene_strata_level: f32;
/// @range(0, 80)
var<private> scene_strata_dip: f32;
/// @range(0, 360)
var<private> scene_strata_dip_azimuth: f32;
/// @range(0, 1000)
var<private> scene_strata_fold_height: f32;
/// @range(0, 10000)
var<private> scene_strata_fold_length: f32 = 2000.0;
/// @range(0, 1)
var<private> scene_strata_hard: f32;
/// @range(0, 1)
var<private> scene_strata_soft: f32;
/// @range(0, 1)
var<private> scene_strata_variation: f32;
/// @range(0, 1000)
var<private> scene_strata_seed: u32;

fn beds() -> Beds {
    let bearing = radians(scene_strata_dip_azimuth);
    return Beds(
        vec2f(sin(bearing), -cos(bearing)),
        tan(radians(scene_strata_dip)),
        scene_strata_level,
        scene_strata_fold_height,
        scene_strata_fold_length,
        scene_strata_thickness,
        scene_strata_variation,
        scene_strata_hard_share,
        scene_strata_seed,
    );
}

/// The height of a point within the strata, which is the same all along a bed.
fn bedding_at(pos: vec3f) -> f32 {
    return pos.y - datum_at(beds(), pos.xz);
}

/// How hard the rock is at a point. It is 0 in a scene without strata.
fn hardness_at(pos: vec3f) -> f32 {
    return mix(scene_strata_soft, scene_strata_hard, hard_bed_at(pos));
}

/// 1 in a hard bed and 0 in a soft one, however hard they are. It is 0 in a scene without strata.
fn hard_bed_at(pos: vec3f) -> f32 {
    return hard_share_at(beds(), bedding_at(pos)) * f32(scene_strata_hard > 0.0);
}

/// Metres to add to the distance to a body of rock about `size` thick, as the built-in solids do: swells, blocks, and the
/// scene's beds with finer ones between. Give it `p.cell`.
fn rock_surface(pos: vec3f, size: f32, cell: f32) -> f32 {
    let swells = weathering(pos, 1.1 * size, cell);
    let bedding = (bedding_at(pos) + 0.4 * swells) / size;
    let ledges = smoothstep(-0.25, 0.25, value2(vec2f(2.6 * bedding, 0.5))) - 0.5;
    return 0.55 * swells + 0.8 * fracturing(pos, 0.6 * size) + size * (0.09 * ledges - 0.1 * hard_bed_at(pos));
}
