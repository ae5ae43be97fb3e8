//! Where a scatter's copies stand.
//!
//! Places lie on a jittered lattice in the land's own drifting coordinates, and each takes its random numbers from its own
//! position. So copies travel with the land, and changing the mask in one spot moves none elsewhere.

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;
use talweg_fields::{Grid, Land};

use crate::components::Scatter;
use crate::{Bounds, hash_u32, unit_float};

/// What a `mesh` can name besides a file.
pub const BUILT_IN_MESHES: [&str; 4] = ["grass", "conifer", "broadleaf", "rock"];
const MAX_PLACES: f32 = 8_000_000.0;
/// Copies that cover the land more often than this hide each other, and cost a whole screen each.
const MAX_OVERLAP: f32 = 256.0;
/// Places along a side of the square that is culled and drawn as one.
const CHUNK_PLACES: i32 = 32;

/// One copy, as `render/mesh.wgsl` takes it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    xz: Vec2,
    /// From 0 to 1. The higher, the sooner it is thinned out.
    rank: f32,
    bits: u32,
}

pub struct Placement {
    pub foot_meters: Vec3,
    pub height_meters: f32,
    pub clockwise_degrees: f32,
}

/// Refuses a spacing that would give too many places on a terrain of this size.
pub fn check_spacing(scatter: &Scatter, size_meters: Vec2) -> Result<(), String> {
    let places = (size_meters / scatter.spacing_meters + 1.0).element_product();
    match places > MAX_PLACES {
        true => Err(format!("this spacing gives {places:.0} places, and the limit is {MAX_PLACES}")),
        false => Ok(()),
    }
}

/// How many copies of this size are drawn on a terrain, at most.
pub fn max_drawn(copy_meters: f32, terrain_meters: Vec2) -> usize {
    (MAX_OVERLAP * (terrain_meters / copy_meters).element_product()).ceil() as usize
}

/// The copies as `place_copy` in `render/mesh.wgsl` stands them.
pub fn placements(scatter: &Scatter, land: &Land, mask: Option<&Grid>) -> impl Iterator<Item = Placement> {
    place(scatter, land, mask).into_iter().flat_map(|(_, copies)| copies).map(|Instance { xz, bits, .. }| Placement {
        foot_meters: land.ground_at(xz),
        height_meters: scatter.size_meters * (((bits >> 16) as f32 / 32_768.0 - 1.0) * scatter.variation).exp2(),
        clockwise_degrees: 360.0 * unit_float(bits.wrapping_mul(0x9e37_79b1)),
    })
}

/// By chunk, each with the box around its copies' feet. Within one they are in order of rank.
pub fn place(scatter: &Scatter, land: &Land, mask: Option<&Grid>) -> Vec<(Bounds, Vec<Instance>)> {
    let (size, spacing) = (land.lattice.size_meters, f64::from(scatter.spacing_meters));
    let chunk_of = |xz: Vec2| {
        ((xz.as_dvec2() + land.offset_meters.as_dvec2()) / spacing / f64::from(CHUNK_PLACES)).floor().as_ivec2()
    };
    let (first, last) = (chunk_of(-size / 2.0), chunk_of(size / 2.0));
    let copy_at = |place: glam::I64Vec2| {
        let bits = hash_u32(hash_u32(hash_u32(scatter.seed) ^ place.x as u32) ^ place.y as u32);
        let jitter = Vec2::new(unit_float(bits), unit_float(bits << 12));
        let xz = ((place.as_dvec2() + jitter.as_dvec2()) * spacing - land.offset_meters.as_dvec2()).as_vec2();
        let (bits, uv) = (hash_u32(bits), xz / size + 0.5);
        let is_taken = xz.abs().cmplt(size / 2.0).all() && unit_float(bits) < mask.map_or(1.0, |mask| mask.sample(uv));
        is_taken.then(|| Instance { xz, rank: 0.0, bits: hash_u32(bits) })
    };
    let fill = |chunk: IVec2| {
        let places = (0..CHUNK_PLACES * CHUNK_PLACES).map(|at| IVec2::new(at % CHUNK_PLACES, at / CHUNK_PLACES));
        let corner = chunk.as_i64vec2() * i64::from(CHUNK_PLACES);
        let mut copies: Vec<Instance> = places.filter_map(|place| copy_at(corner + place.as_i64vec2())).collect();
        copies.sort_unstable_by_key(|copy| copy.bits.swap_bytes());
        let count = copies.len() as f32;
        copies.iter_mut().enumerate().for_each(|(index, copy)| copy.rank = (index as f32 + 0.5) / count);
        let feet = copies.iter().map(|copy| Vec3::new(copy.xz.x, land.heights.sample(copy.xz / size + 0.5), copy.xz.y));
        let bounds = feet.map(|foot| Bounds { low: foot, high: foot });
        Some((bounds.reduce(|a, b| Bounds { low: a.low.min(b.low), high: a.high.max(b.high) })?, copies))
    };
    let chunks: Vec<IVec2> =
        (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))).collect();
    chunks.into_par_iter().filter_map(fill).collect()
}
