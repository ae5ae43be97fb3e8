//! Placing a scatter's copies, and choosing which to draw.
//!
//! Places lie on a jittered lattice in the land's own drifting coordinates, and each takes its random numbers from its own
//! position. So copies travel with the land, and changing the mask in one spot moves none elsewhere.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;
use talweg_core::components::Scatter;
use talweg_core::{Bounds, Eye, hash_u32, unit_float};
use talweg_fields::{Grid, Land};
use talweg_gpu::Gpu;

use crate::Model;
use crate::frustum::Frustum;
use crate::passes::{MeshMaterial, MeshPart};

const MAX_PLACES: f32 = 8_000_000.0;
/// Copies that cover the land more often than this hide each other, and cost a whole screen each.
const MAX_OVERLAP: f32 = 256.0;
/// Places along a side of the square that is culled and drawn as one.
const CHUNK_PLACES: i32 = 32;
/// Below this height a model's distant mesh is drawn.
const DISTANT_PIXELS: f32 = 14.0;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Copy {
    xz: Vec2,
    rank: f32,
    bits: u32,
}

pub struct Placement {
    pub foot_meters: Vec3,
    pub height_meters: f32,
    pub clockwise_degrees: f32,
}

struct Chunk {
    /// Of the copies' feet.
    bounds: Bounds,
    /// In order of rank, so that thinning out is drawing fewer.
    copies: Range<u32>,
}

#[derive(Clone)]
pub struct InstanceBatch {
    pub(crate) copies: wgpu::Buffer,
    pub(crate) material: wgpu::BindGroup,
    settings: MeshMaterial,
    model: Arc<Model>,
    chunks: Arc<[Chunk]>,
    /// For things that move: the copies to draw, wherever they are, and how far they rise above the land.
    posed: Option<(Range<u32>, f32)>,
}

impl InstanceBatch {
    /// Refuses a spacing that would give too many places on a terrain of this size.
    pub fn check(scatter: &Scatter, size_meters: Vec2) -> Result<(), String> {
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

    pub fn new(gpu: &Gpu, scatter: &Scatter, model: Arc<Model>, land: &Land, mask: Option<&Grid>) -> Self {
        let (mut copies, mut chunks) = (Vec::new(), Vec::new());
        let placed = place(scatter, land, mask);
        let count: usize = placed.iter().map(|(_, own)| own.len()).sum();
        let (drawn, mut seen) = (Self::max_drawn(scatter.size_meters, land.lattice.size_meters).min(count), 0);
        for (bounds, mut own) in placed {
            seen += own.len();
            own.truncate((seen * drawn).div_ceil(count) - copies.len());
            chunks.push(Chunk { bounds, copies: copies.len() as u32..(copies.len() + own.len()) as u32 });
            copies.extend(own);
        }
        let settings = MeshMaterial {
            colour: scatter.colour.linear(),
            roughness: 0.95,
            kind: if model.is_foliage { MeshMaterial::FOLIAGE } else { 0.0 },
            size_meters: scatter.size_meters,
            variation: scatter.variation,
            distance_meters: if scatter.distance_meters > 0.0 { scatter.distance_meters } else { 1e30 },
            ..MeshMaterial::default()
        };
        let copies = gpu.buffer_of(wgpu::BufferUsages::VERTEX, &copies);
        Self { copies, material: settings.bind(gpu), settings, model, chunks: chunks.into(), posed: None }
    }

    /// Copies that something else has placed. `poses` holds x, z, height and heading for each.
    pub fn posed(
        gpu: &Gpu,
        model: Arc<Model>,
        (size_meters, colour): (f32, Vec3),
        poses: &wgpu::Buffer,
        range: Range<u32>,
    ) -> Self {
        let kind = if model.is_foliage { MeshMaterial::FOLIAGE } else { 0.0 };
        let settings =
            MeshMaterial { colour, roughness: 0.9, kind, size_meters, is_posed: 1, ..MeshMaterial::default() };
        Self {
            copies: poses.clone(),
            material: settings.bind(gpu),
            settings,
            model,
            chunks: Arc::default(),
            posed: Some((range, 0.0)),
        }
    }

    /// For copies that fly, so that the shadow map reaches them.
    pub fn airborne(self, clearance_meters: f32) -> Self {
        Self { posed: self.posed.map(|(range, _)| (range, clearance_meters.max(0.0))), ..self }
    }

    /// The copies as `place_copy` in `render/mesh.wgsl` stands them.
    pub fn placements(scatter: &Scatter, land: &Land, mask: Option<&Grid>) -> impl Iterator<Item = Placement> + use<> {
        let (&Scatter { size_meters, variation, .. }, heights) = (scatter, Arc::clone(&land.heights));
        let land_meters = land.lattice.size_meters;
        place(scatter, land, mask).into_iter().flat_map(|(_, copies)| copies).map(move |Copy { xz, bits, .. }| {
            Placement {
                foot_meters: Vec3::new(xz.x, heights.sample(xz / land_meters + 0.5), xz.y),
                height_meters: size_meters * (((bits >> 16) as f32 / 32_768.0 - 1.0) * variation).exp2(),
                clockwise_degrees: 360.0 * unit_float(bits.wrapping_mul(0x9e37_79b1)),
            }
        })
    }

    pub(crate) fn tallest_meters(&self) -> f32 {
        self.settings.size_meters * self.model.radius * (1.4 * self.settings.variation).exp2()
            + self.posed.as_ref().map_or(0.0, |posed| posed.1)
    }

    /// Each mesh to draw, with the ranges of copies to draw it at.
    pub(crate) fn visible(&self, eye: &Eye, frustum: Frustum, least_pixels: f32) -> Vec<(&MeshPart, Vec<Range<u32>>)> {
        let (mut near, mut distant) = (Vec::from_iter(self.posed.clone().map(|posed| posed.0)), Vec::new());
        let margin = Vec3::splat(self.tallest_meters());
        for Chunk { bounds, copies } in self.chunks.iter() {
            let distance = bounds.distance_to(eye.position).max(1e-9);
            let pixels = self.settings.size_meters / (distance * eye.pixel_radians);
            // The twin of `share_kept` in `render/mesh.wgsl`.
            let fade = (2.0 - 2.0 * distance / self.settings.distance_meters).clamp(0.0, 1.0);
            let kept = ((pixels / least_pixels).powi(2).min(1.25) * fade).min(1.0);
            let count = (copies.len() as f32 * kept).round() as u32;
            if count > 0 && frustum.touches(Bounds { low: bounds.low - margin, high: bounds.high + margin }) {
                let is_distant = pixels < DISTANT_PIXELS && self.model.distant.is_some();
                if is_distant { &mut distant } else { &mut near }.push(copies.start..copies.start + count);
            }
        }
        let parts = self.model.parts.iter().map(|part| (part, near.clone()));
        parts.chain(self.model.distant.iter().map(|part| (part, distant.clone()))).collect()
    }
}

fn place(scatter: &Scatter, land: &Land, mask: Option<&Grid>) -> Vec<(Bounds, Vec<Copy>)> {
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
        is_taken.then(|| Copy { xz, rank: 0.0, bits: hash_u32(bits) })
    };
    let fill = |chunk: IVec2| {
        let places = (0..CHUNK_PLACES * CHUNK_PLACES).map(|at| IVec2::new(at % CHUNK_PLACES, at / CHUNK_PLACES));
        let corner = chunk.as_i64vec2() * i64::from(CHUNK_PLACES);
        let mut copies: Vec<Copy> = places.filter_map(|place| copy_at(corner + place.as_i64vec2())).collect();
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
