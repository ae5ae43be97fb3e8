//! Where a scatter's copies stand.
//!
//! Places lie on a jittered lattice in the land's own drifting coordinates, and each takes its random numbers from its own
//! position. So copies travel with the land, and changing the mask in one spot moves none elsewhere.

use glam::{I64Vec2, IVec2, Vec2, Vec3};
use rayon::prelude::*;
use talweg_fields::{Land, SharedGrid};

use crate::components::Scatter;
use crate::{Bounds, hash_u32, unit_float};

/// What a `mesh` can name besides a file.
pub const BUILT_IN_MESHES: [&str; 4] = ["grass", "conifer", "broadleaf", "rock"];
pub(crate) const MAX_PLACES: f32 = 8_000_000.0;
/// Copies that cover the land more often than this hide each other, and cost a whole screen each.
const MAX_OVERLAP: f32 = 256.0;
/// Places along a side of the square that is culled and drawn as one.
pub(crate) const CHUNK_PLACES: i32 = 32;

/// One copy, as `render/mesh.wgsl` takes it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    pub(crate) xz: Vec2,
    /// From 0 to 1. The higher, the sooner it is thinned out.
    pub(crate) rank: f32,
    /// Random, but for the upper half of a plant's, which gives its size.
    pub(crate) bits: u32,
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

/// Copies of one mesh.
#[derive(Clone)]
pub struct Placed {
    /// Their mesh, size and look.
    pub settings: Scatter,
    /// The least and the most that a copy's size is doubled by.
    pub size_stops: [f32; 2],
    /// Each with the box around its copies' feet. Within one they are in order of rank.
    pub chunks: Vec<(Bounds, Vec<Instance>)>,
}

impl Placed {
    /// As `place_copy` in `render/mesh.wgsl` stands them.
    pub fn placements(&self, land: &Land) -> impl Iterator<Item = Placement> {
        let [least, most] = self.size_stops;
        let stops =
            move |bits: u32| least.midpoint(most) + ((bits >> 16) as f32 / 32_768.0 - 1.0) * ((most - least) / 2.0);
        self.chunks.iter().flat_map(|(_, copies)| copies).map(move |&Instance { xz, bits, .. }| Placement {
            foot_meters: land.ground_at(xz),
            height_meters: self.settings.size_meters * stops(bits).exp2(),
            clockwise_degrees: 360.0 * unit_float(bits.wrapping_mul(0x9e37_79b1)),
        })
    }
}

/// The north-west place of each chunk that touches the land.
pub(crate) fn chunk_corners(land: &Land, spacing_meters: f64) -> Vec<I64Vec2> {
    let chunk_of = |xz: Vec2| {
        ((xz.as_dvec2() + land.offset_meters.as_dvec2()) / spacing_meters / f64::from(CHUNK_PLACES)).floor().as_ivec2()
    };
    let [first, last] = land.corners_meters().map(chunk_of);
    let chunks = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    chunks.map(|chunk| chunk.as_i64vec2() * i64::from(CHUNK_PLACES)).collect()
}

/// Where a place's copy stands, and its random bits. It strays over `jitter` of its square. `None` is off the land.
pub(crate) fn site(
    land: &Land,
    (spacing_meters, jitter): (f64, f32),
    seed: u32,
    place: I64Vec2,
) -> Option<(Vec2, u32)> {
    let bits = hash_u32(hash_u32(hash_u32(seed) ^ place.x as u32) ^ place.y as u32);
    let within = jitter * Vec2::new(unit_float(bits), unit_float(bits << 12));
    let xz = ((place.as_dvec2() + within.as_dvec2()) * spacing_meters - land.offset_meters.as_dvec2()).as_vec2();
    let [first, last] = land.corners_meters();
    (xz.cmpgt(first) & xz.cmplt(last)).all().then_some((xz, hash_u32(bits)))
}

/// The values of `grid` under each chunk's copies, which on a device are found all at once.
fn values_under(chunks: &[Vec<Instance>], grid: &SharedGrid, land: &Land) -> std::vec::IntoIter<f32> {
    let uvs: Vec<_> = chunks.par_iter().flat_map_iter(|copies| copies.iter().map(|copy| land.uv_of(copy.xz))).collect();
    grid.sample_each(&uvs).into_iter()
}

/// Ranks the copies of each chunk, and leaves out those that have none.
pub(crate) fn ranked(mut chunks: Vec<Vec<Instance>>, land: &Land) -> Vec<(Bounds, Vec<Instance>)> {
    chunks.par_iter_mut().for_each(|copies| {
        copies.sort_unstable_by_key(|copy| copy.bits.swap_bytes());
        let count = copies.len() as f32;
        copies.iter_mut().enumerate().for_each(|(index, copy)| copy.rank = (index as f32 + 0.5) / count);
    });
    let mut heights = values_under(&chunks, &land.heights, land);
    let with_bounds = |copies: Vec<Instance>| {
        let feet = copies.iter().zip(&mut heights).map(|(copy, height)| Vec3::new(copy.xz.x, height, copy.xz.y));
        let bounds = feet.map(|foot| Bounds { low: foot, high: foot });
        Some((bounds.reduce(|a, b| Bounds { low: a.low.min(b.low), high: a.high.max(b.high) })?, copies))
    };
    chunks.into_iter().filter_map(with_bounds).collect()
}

pub fn place(scatter: &Scatter, land: &Land, mask: Option<&SharedGrid>) -> Placed {
    let spacing = f64::from(scatter.spacing_meters);
    let fill = |corner: I64Vec2| {
        let places = (0..CHUNK_PLACES * CHUNK_PLACES).map(|at| IVec2::new(at % CHUNK_PLACES, at / CHUNK_PLACES));
        let sites = places.filter_map(|place| site(land, (spacing, 1.0), scatter.seed, corner + place.as_i64vec2()));
        sites.map(|(xz, bits)| Instance { xz, rank: 0.0, bits }).collect()
    };
    let mut chunks: Vec<Vec<_>> = chunk_corners(land, spacing).into_par_iter().map(fill).collect();
    let mut chances = mask.map(|mask| values_under(&chunks, mask, land));
    for copies in &mut chunks {
        copies.retain(|copy| unit_float(copy.bits) < chances.as_mut().and_then(Iterator::next).unwrap_or(1.0));
        copies.iter_mut().for_each(|copy| copy.bits = hash_u32(copy.bits));
        copies.shrink_to_fit();
    }
    Placed {
        settings: scatter.clone(),
        size_stops: [-scatter.variation, scatter.variation],
        chunks: ranked(chunks, land),
    }
}
