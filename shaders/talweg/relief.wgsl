// Shapes for a material's `displacement`, in metres. Each has a mean near 0, and fades out once a pixel is too wide to show it.

import common::solid_noise::{fragment_at, solid_noise};
import contract::prelude::{Surface};
import super::hash::{hash_u32, unit_float};

// Turns a lattice about the upright, and tips it a little, so that no wall shows its rows.
const TURN = mat3x3f(0.8, 0.05, -0.6, -0.08, 1.0, -0.02, 0.6, 0.06, 0.8);

fn place_of(s: Surface) -> vec3f {
    return vec3f(s.pos.x, s.height, s.pos.y);
}

fn clarity(s: Surface, size: f32) -> f32 {
    return 1.0 - smoothstep(0.2, 0.7, s.footprint / size);
}

fn bed_offset(bed: f32) -> f32 {
    return unit_float(hash_u32(bitcast<u32>(i32(bed)))) - 0.5;
}

fn bed_profile(s: Surface, height: f32, thickness: f32) -> f32 {
    let at = height / thickness;
    let nearest = round(at);
    let width = clamp(s.footprint / thickness, 0.07, 0.5);
    let step = mix(bed_offset(nearest - 1.0), bed_offset(nearest), smoothstep(-width, width, at - nearest));
    let parting = 1.0 - smoothstep(0.0, 0.12 + width, abs(at - nearest));
    return thickness * (0.42 * step - 0.09 * parting + 0.02) * clarity(s, thickness);
}

/// Level beds about `thickness` thick, that stand out of a wall by different amounts. Level ground stays as it is.
fn ledges(s: Surface, thickness: f32) -> f32 {
    let sway = solid_noise(place_of(s) / (vec3f(9.0, 2.5, 9.0) * thickness));
    let height = s.height + 0.3 * thickness * sway.w;
    let beds = bed_profile(s, height, thickness) * (1.0 + 1.2 * sway.x * 0.2) + 0.7 * bed_profile(s, height, 0.27 * thickness);
    return beds * length(s.normal.xz);
}

/// Upright blocks about `size` across, with flat faces and open cracks between them.
fn joints(s: Surface, size: f32) -> f32 {
    let block = fragment_at(TURN * place_of(s) / (size * vec3f(1.0, 1.7, 1.0)));
    let face = 0.09 * block.random.z + 0.2 * dot(block.offset, block.random.yzx) + 0.015;
    let width = clamp(2.0 * s.footprint / size, 0.09, 0.6);
    return size * mix(-0.06, face, saturate(block.margin / width)) * clarity(s, size);
}

/// Loose stones of up to `size` across.
fn stones(s: Surface, size: f32) -> f32 {
    let stone = fragment_at(TURN * place_of(s) / size);
    let inside = saturate(min(2.5 * stone.margin, 3.0 * (0.55 + 0.15 * stone.random.x - length(stone.offset))));
    let top = 0.24 + 0.1 * stone.random.z + 0.25 * dot(stone.offset, stone.random.yzx);
    return size * (inside * (2.0 - inside) * top - 0.09) * clarity(s, 0.8 * size);
}

/// Gentle hummocks about `size` across.
fn lumps(s: Surface, size: f32) -> f32 {
    return 0.05 * size * solid_noise(place_of(s) / size).w * clarity(s, size);
}
