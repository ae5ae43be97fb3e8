//! Where a scatter's copies stand.
//!
//! Places lie on a jittered lattice in the land's own drifting coordinates, and each takes its random numbers from its own
//! position. So copies travel with the land, and changing the mask in one spot moves none elsewhere.

use std::sync::Arc;

use glam::{I64Vec2, IVec2, Vec2, Vec3};
use rayon::prelude::*;
use talweg_core::{Diagnostic, hash_u32, paths, unit_float};
use talweg_exact::ExactMath;
use talweg_fields::{FieldId, Land, RIVER, ROAD, SITE, SharedGrid};
use talweg_scene::Bounds;

use crate::{Choice, Scatter, Style, Styling, cover, is_cover};

/// Models with branches, leaves or blades, which sway in the wind.
pub const PLANT_MESHES: [&str; 8] = ["spruce", "pine", "oak", "birch", "shrub", "fern", "meadow", "flowers"];
const OTHER_MESHES: [&str; 6] = ["boulder", "grass", "conifer", "broadleaf", "rock", "house"];
pub(crate) const MAX_PLACES: f32 = 8_000_000.0;
/// The most times over that copies cover the land. Any more would hide each other, and cost a whole screen each.
pub(crate) const MAX_OVERLAP: f32 = 256.0;
/// The value of a road's or river's mask above which no copy stands. Such a mask is at least a half on the road or
/// river, however narrow, and fades over a cell.
const VERGE_SHARE: f32 = 0.3;
/// The depth of water above which no copy stands. Rain leaves a thinner film on all the land.
const FILM_METERS: f32 = 0.01;
/// Places along a side of the square that is culled and drawn as one.
pub(crate) const CHUNK_PLACES: i32 = 32;

/// What a `mesh` can name besides a file.
pub fn built_in_meshes() -> impl Iterator<Item = &'static str> {
    PLANT_MESHES.into_iter().chain(OTHER_MESHES)
}

pub fn is_built_in(mesh: &str) -> bool {
    built_in_meshes().any(|name| name.eq_ignore_ascii_case(mesh))
}

/// The meshes that a scatter's `mesh` lists. A comma in a file's own name makes no list.
pub fn kinds_in(mesh: &str) -> Vec<&str> {
    let pieces: Vec<_> = mesh.split(',').map(str::trim).collect();
    let is_file = |piece: &str| ["gltf", "glb"].iter().any(|extension| paths::has_extension(piece.as_ref(), extension));
    let is_list = pieces.iter().all(|piece| is_built_in(piece) || is_file(piece)) || !mesh.contains('.');
    if is_list && pieces.len() > 1 { pieces } else { vec![mesh] }
}

/// One copy, as `render/copies.wgsl` takes it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    pub xz: Vec2,
    /// The copy's rank in its chunk, from 0 to 1. Copies of higher rank are thinned out sooner.
    pub rank: f32,
    /// Random bits. For a plant of a `vegetation`, the upper 16 are not random, and give its size.
    pub bits: u32,
    pub style: Style,
    pub foot_meters: f32,
    /// How far the foot is above the height grid, for a copy that stands on a solid.
    pub lift_meters: f32,
}

impl Instance {
    pub(crate) fn new(xz: Vec2, bits: u32, style: Style) -> Self {
        Self { xz, rank: 0.0, bits, style, foot_meters: 0.0, lift_meters: 0.0 }
    }

    pub fn foot(&self) -> Vec3 {
        Vec3::new(self.xz.x, self.foot_meters, self.xz.y)
    }
}

/// The copies in a square of places, which are culled as one.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// The chunk's north-west place on the lattice.
    pub corner: I64Vec2,
    /// The bounds of the copies' feet.
    pub bounds: Bounds,
    pub largest_scale: f32,
    /// The copies in order of rank, so that drawing only the first ones thins them out.
    pub copies: Vec<Instance>,
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub foot_meters: Vec3,
    pub height_meters: f32,
    pub clockwise_degrees: f32,
    pub style: Style,
}

pub(crate) fn places_on(scatter: &Scatter, size_meters: Vec2) -> f32 {
    (size_meters / scatter.spacing_meters + 1.0).element_product()
}

/// Whether all of a scatter's copies can be placed at once, as an export needs.
pub fn can_place_whole(scatter: &Scatter, size_meters: Vec2) -> bool {
    places_on(scatter, size_meters) <= MAX_PLACES
}

/// Refuses a spacing that would give too many places, both on a terrain of this size and around the eye.
pub fn check_spacing(scatter: &Scatter, size_meters: Vec2) -> Result<(), String> {
    if can_place_whole(scatter, size_meters) || is_cover(scatter, size_meters) {
        return Ok(());
    }
    let places = places_on(scatter, size_meters);
    let reach_meters = cover::longest_reach_meters(scatter).floor();
    let advice = if cover::buries_land(scatter) {
        String::new()
    } else {
        format!("; with a `distance` of up to {reach_meters} m, copies are made only around the eye")
    };
    Err(format!("this spacing gives {places:.0} places, and the limit is {MAX_PLACES}{advice}"))
}

/// How many copies of this size are drawn on a terrain, at most.
pub fn max_drawn(copy_meters: f32, terrain_meters: Vec2) -> usize {
    (MAX_OVERLAP * (terrain_meters / copy_meters).element_product()).ceil() as usize
}

/// The ground where solids have changed it.
pub trait Floors: Send + Sync {
    /// The height at which a copy stands whose `foot` is on the height grid, or `None` if it has nowhere to stand. `bits`
    /// are random.
    fn floor_meters(&self, foot: Vec3, headroom_meters: f32, bits: u32) -> Option<f32>;
}

/// Copies of one mesh.
#[derive(Clone)]
pub struct Placed {
    /// The copies' mesh, size and look.
    pub settings: Scatter,
    /// The least and the greatest base-2 logarithm of the factor on a copy's size.
    pub size_stops: [f32; 2],
    pub chunks: Vec<Chunk>,
}

impl Placed {
    /// A `Placed` for each of a scatter's kinds, with no copies.
    pub fn kinds_of(settings: &Scatter) -> Vec<Self> {
        let of_kind = |mesh: &str| Self {
            settings: Scatter { mesh: mesh.to_owned(), ..settings.clone() },
            size_stops: [-settings.variation, settings.variation],
            chunks: Vec::new(),
        };
        kinds_in(&settings.mesh).into_iter().map(of_kind).collect()
    }

    /// Moves copies onto the solids that are over or under them, and drops those that have no room.
    pub fn stand_on(&mut self, floors: &dyn Floors) {
        let size_meters = self.settings.size_meters;
        self.chunks.par_iter_mut().for_each(|chunk| {
            chunk.copies.retain_mut(|copy| {
                let headroom_meters = size_meters * copy.style.scale();
                let Some(floor_meters) = floors.floor_meters(copy.foot(), headroom_meters, hash_u32(!copy.bits)) else {
                    return false;
                };
                copy.lift_meters = floor_meters - copy.foot_meters;
                copy.foot_meters = floor_meters;
                chunk.bounds =
                    Bounds { low: chunk.bounds.low.min(copy.foot()), high: chunk.bounds.high.max(copy.foot()) };
                true
            });
            rank_in_order(&mut chunk.copies);
        });
        self.chunks.retain(|chunk| !chunk.copies.is_empty());
    }

    /// Each copy's position, height and rotation, as `render/copies.wgsl` works them out.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        let [least, most] = self.size_stops;
        let stops =
            move |bits: u32| least.midpoint(most) + ((bits >> 16) as f32 / 32_768.0 - 1.0) * ((most - least) / 2.0);
        self.chunks.iter().flat_map(|chunk| &chunk.copies).map(move |copy| Placement {
            foot_meters: copy.foot(),
            height_meters: self.settings.size_meters * stops(copy.bits).exact_exp2() * copy.style.scale(),
            clockwise_degrees: 360.0 * unit_float(copy.bits.wrapping_mul(0x9e37_79b1)),
            style: copy.style,
        })
    }
}

/// The north-west place of each chunk that touches the rectangle between two corners.
pub(crate) fn chunk_corners(land: &Land, corners_meters: [Vec2; 2], spacing_meters: f64) -> Vec<I64Vec2> {
    let chunk_of = |xz: Vec2| {
        ((xz.as_dvec2() + land.offset_meters.as_dvec2()) / spacing_meters / f64::from(CHUNK_PLACES)).floor().as_ivec2()
    };
    let [first, last] = corners_meters.map(chunk_of);
    let chunks = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    chunks.map(|chunk| chunk.as_i64vec2() * i64::from(CHUNK_PLACES)).collect()
}

/// Where a place's copy stands, and the copy's random bits. `None` if the copy is off the land. `jitter` is the share
/// of the place's square that the copy may stray over.
pub(crate) fn site(land: &Land, spacing_meters: f64, jitter: f32, seed: u32, place: I64Vec2) -> Option<(Vec2, u32)> {
    let bits = hash_u32(hash_u32(hash_u32(seed) ^ place.x as u32) ^ place.y as u32);
    let within = jitter * Vec2::new(unit_float(bits), unit_float(bits << 12));
    let xz = ((place.as_dvec2() + within.as_dvec2()) * spacing_meters - land.offset_meters.as_dvec2()).as_vec2();
    let [first, last] = land.corners_meters();
    (xz.cmpgt(first) & xz.cmplt(last)).all().then_some((xz, hash_u32(bits)))
}

/// Whether nothing can stand where a mask of roads, sites or rivers, or a depth of water, has this value.
pub(crate) fn is_obstacle(field: &FieldId, value: f32) -> bool {
    value > if [ROAD, SITE, RIVER].contains(field) { VERGE_SHARE } else { FILM_METERS }
}

/// The values of `grid` under each chunk's copies, sampled in one batch since the grid may be on the GPU.
fn values_under(chunks: &[Vec<Instance>], grid: &SharedGrid, land: &Land) -> std::vec::IntoIter<f32> {
    let uvs: Vec<_> = chunks.par_iter().flat_map_iter(|copies| copies.iter().map(|copy| land.uv_of(copy.xz))).collect();
    grid.sample_each(&uvs).into_iter()
}

fn rank_in_order(copies: &mut [Instance]) {
    let count = copies.len() as f32;
    for (index, copy) in copies.iter_mut().enumerate() {
        copy.rank = (index as f32 + 0.5) / count;
    }
}

/// Ranks the copies of each chunk and stands them on the land. Empty chunks are left out.
pub(crate) fn ranked(mut chunks: Vec<Vec<Instance>>, corners: &[I64Vec2], land: &Land) -> Vec<Chunk> {
    chunks.par_iter_mut().for_each(|copies| {
        copies.sort_unstable_by_key(|copy| copy.bits.swap_bytes());
        rank_in_order(copies);
    });
    let mut heights = values_under(&chunks, &land.heights, land);
    let to_chunk = |(mut copies, &corner): (Vec<Instance>, _)| {
        for (copy, height) in copies.iter_mut().zip(&mut heights) {
            copy.foot_meters = height;
        }
        let feet = copies.iter().map(|copy| Bounds { low: copy.foot(), high: copy.foot() });
        let bounds = feet.reduce(|a, b| Bounds { low: a.low.min(b.low), high: a.high.max(b.high) })?;
        let largest_scale = copies.iter().map(|copy| copy.style.scale()).fold(0.0, f32::max);
        Some(Chunk { corner, bounds, largest_scale, copies })
    };
    chunks.into_iter().zip(corners).filter_map(to_chunk).collect()
}

/// All that decides a scatter's copies.
#[derive(Clone)]
pub struct Scattering {
    pub settings: Scatter,
    pub land: Land,
    pub mask: Option<SharedGrid>,
    /// Fields that keep copies away, wherever `is_obstacle` holds for one of them.
    pub obstacles: Vec<(FieldId, SharedGrid)>,
    pub shader: Option<Arc<dyn Styling>>,
    pub floors: Option<Arc<dyn Floors>>,
}

impl Scattering {
    /// Places copies over the whole land. Returns a `Placed` for each of the scatter's kinds.
    pub fn place(&self) -> Result<Vec<Placed>, Diagnostic> {
        self.place_in(&chunk_corners(&self.land, self.land.corners_meters(), self.settings.spacing_meters.into()))
    }

    pub(crate) fn place_in(&self, corners: &[I64Vec2]) -> Result<Vec<Placed>, Diagnostic> {
        let mut kinds = self.place_on_grid(corners)?;
        if let Some(floors) = &self.floors {
            for kind in &mut kinds {
                kind.stand_on(&**floors);
            }
        }
        Ok(kinds)
    }

    fn place_on_grid(&self, corners: &[I64Vec2]) -> Result<Vec<Placed>, Diagnostic> {
        let chunks = self.taken_places(corners);
        let mut kinds = Placed::kinds_of(&self.settings);
        if let ([only], None) = (&mut kinds[..], &self.shader) {
            only.chunks = ranked(chunks, corners, &self.land);
            return Ok(kinds);
        }
        let choices: Vec<_> = match &self.shader {
            Some(shader) => shader.choose(&chunks.concat())?,
            None => chunks.iter().flatten().map(Choice::usual).collect(),
        };
        let copies = chunks.iter().enumerate().flat_map(|(index, copies)| copies.iter().map(move |copy| (index, copy)));
        let mut by_kind = vec![vec![Vec::new(); chunks.len()]; kinds.len()];
        for ((index, copy), Choice { kind, style }) in
            copies.zip(choices).filter(|(_, choice)| choice.style.scale() > 0.0)
        {
            by_kind[kind as usize % kinds.len()][index].push(Instance { style, ..*copy });
        }
        for (kind, chunks) in kinds.iter_mut().zip(by_kind) {
            kind.chunks = ranked(chunks, corners, &self.land);
        }
        Ok(kinds)
    }

    fn taken_places(&self, corners: &[I64Vec2]) -> Vec<Vec<Instance>> {
        let Self { settings, land, mask, obstacles, .. } = self;
        let spacing_meters = f64::from(settings.spacing_meters);
        let jitter = 1.0;
        let style = Style::plain(settings.leaves, settings.snow_cover);
        let fill = |corner: &I64Vec2| {
            let places = (0..CHUNK_PLACES * CHUNK_PLACES).map(|at| IVec2::new(at % CHUNK_PLACES, at / CHUNK_PLACES));
            let sites = places
                .filter_map(|place| site(land, spacing_meters, jitter, settings.seed, corner + place.as_i64vec2()));
            sites.map(|(xz, bits)| Instance::new(xz, bits, style)).collect()
        };
        let mut chunks: Vec<Vec<_>> = corners.par_iter().map(fill).collect();
        let mut chances = mask.as_ref().map(|mask| values_under(&chunks, mask, land));
        for copies in &mut chunks {
            copies.retain(|copy| unit_float(copy.bits) < chances.as_mut().and_then(Iterator::next).unwrap_or(1.0));
            for copy in copies {
                copy.bits = hash_u32(copy.bits);
            }
        }
        for (id, grid) in obstacles {
            let mut values = values_under(&chunks, grid, land);
            for copies in &mut chunks {
                copies.retain(|_| !values.next().is_some_and(|value| is_obstacle(id, value)));
            }
        }
        for copies in &mut chunks {
            copies.shrink_to_fit();
        }
        chunks
    }
}
