//! Choosing which copies a view draws, and in how much detail.

use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};
use talweg_core::hash_u32;
use talweg_exact::ExactMath;
use talweg_gpu::Gpu;
use talweg_scatter::{Chunk, Instance};
use talweg_scene::{Bounds, Eye};

use super::instances::{Copies, InstanceBatch};
use crate::DrawError;
use crate::frustum::Frustum;
use crate::passes::{Draw, Placing};

/// Detailed cover that is fewer texels high than this would only speckle a shadow map.
const LEAST_SHADOW_TEXELS: f32 = 4.0;
/// More posed copies than this are drawn a level coarser for each time as many again.
const POSED_IN_FULL_DETAIL: usize = 16;

pub struct Viewpoint<'a> {
    pub eye: &'a Eye,
    /// The frustum of the eye, or of a shadow map.
    pub frustum: Frustum,
    /// Copies begin to thin out below this height on screen.
    pub least_pixels: f32,
    pub shadow_texel_meters: Option<f32>,
    /// The height of the land's highest point.
    pub highest_meters: f32,
    /// How far above or below their feet copies may be drawn.
    pub lift_meters: f32,
}

/// What is drawn with one variant of one level.
#[derive(Clone, Default)]
struct Chosen {
    /// Ranges of copies in the batch's buffer.
    ranges: Vec<Range<u32>>,
    singly: Vec<Instance>,
}

struct Selection<'a> {
    batch: &'a InstanceBatch,
    view: &'a Viewpoint<'a>,
    /// The chosen copies, indexed by level and then by variant.
    chosen: Vec<Vec<Chosen>>,
}

impl Selection<'_> {
    /// The share of copies that are drawn at a distance. Must match `share_kept` in `render/copies.wgsl`.
    fn share_kept(&self, distance_meters: f32) -> f32 {
        let settings = &self.batch.settings;
        let pixels = settings.size_meters / (distance_meters * self.view.eye.pixel_radians);
        let fade = (2.0 - 2.0 * distance_meters / settings.distance_meters).clamp(0.0, 1.0);
        ((pixels / self.view.least_pixels).exact_powi(2).min(1.25) * fade).min(1.0)
    }

    fn level_at(&self, distance_meters: f32, scale: f32) -> usize {
        let finest_meters = self.view.shadow_texel_meters.filter(|_| self.batch.model.is_detailed).unwrap_or(0.0);
        let pixel_meters = (distance_meters * self.view.eye.pixel_radians).max(2.0 * finest_meters);
        self.batch.model.level_at(self.batch.settings.size_meters * scale / pixel_meters)
    }

    fn touches(&self, feet: Bounds, scale: f32) -> bool {
        let margin = Vec3::splat(self.batch.reach_meters() * scale) + Vec3::Y * self.view.lift_meters;
        self.view.frustum.touches(Bounds { low: feet.low - margin, high: feet.high + margin })
    }

    /// Selects from one chunk. `first` is the index of the chunk's first copy in the batch's buffer, if the buffer has
    /// them.
    fn add(&mut self, chunk: &Chunk, first: Option<u32>) {
        let distance_meters = chunk.bounds.distance_to(self.view.eye.position).max(1e-9);
        let count = (chunk.copies.len() as f32 * self.share_kept(distance_meters)).round() as u32;
        if count == 0 || !self.touches(chunk.bounds, chunk.largest_scale) {
            return;
        }
        let copies = &chunk.copies[..count as usize];
        let level = self.level_at(distance_meters, chunk.largest_scale);
        if self.batch.model.is_detailed && level + 1 < self.chosen.len() {
            for copy in copies {
                self.add_singly(copy);
            }
            return;
        }
        match first {
            Some(first) => self.chosen[level][0].ranges.push(first..first + count),
            None => self.chosen[level][0].singly.extend_from_slice(copies),
        }
    }

    fn add_singly(&mut self, copy: &Instance) {
        let foot = copy.foot();
        let scale = copy.style.scale();
        let bits = hash_u32(copy.bits);
        let distance_meters = foot.distance(self.view.eye.position).max(1e-9);
        if copy.rank < self.share_kept(distance_meters) && self.touches(Bounds { low: foot, high: foot }, scale) {
            // Each copy changes level at a slightly different distance, so that no ring shows.
            let level = self.level_at(distance_meters * (0.85 + 0.3 * talweg_core::unit_float(bits)), scale);
            let variants = &mut self.chosen[level];
            let variant = (bits & 0xffff) as usize % variants.len();
            variants[variant].singly.push(*copy);
        }
    }
}

impl InstanceBatch {
    /// The draw calls for the copies that `view` sees. Fails if a ground cover's shader does.
    pub(crate) fn draws(&self, gpu: &Gpu, view: &Viewpoint) -> Result<Vec<Draw<'_>>, DrawError> {
        let chosen = self.model.levels.iter().map(|level| vec![Chosen::default(); level.variants.len()]).collect();
        let mut selection = Selection { batch: self, view, chosen };
        let (placing, batch_buffer) = match &self.copies {
            Copies::Scattered { buffer, chunks, .. } => {
                for (first, chunk) in chunks.iter() {
                    selection.add(chunk, Some(*first));
                }
                (Placing::Scattered, Some(buffer))
            }
            Copies::Cover { cover, kind, shader_key } => {
                if self.may_show_cover(view) {
                    let chunks = cover.around(view.eye.position.xz(), *kind);
                    let chunks = chunks.map_err(|fault| DrawError::Shader(*shader_key, fault))?;
                    for chunk in chunks.iter() {
                        selection.add(chunk, None);
                    }
                }
                (Placing::Scattered, None)
            }
            Copies::Posed { buffer, range, .. } => {
                let coarser = if self.model.is_detailed { range.len().max(1).ilog(POSED_IN_FULL_DETAIL) } else { 0 };
                let level = (coarser as usize).min(self.model.levels.len() - 1);
                selection.chosen[level][0].ranges.push(range.clone());
                (Placing::Posed, Some(buffer))
            }
        };
        let shapes = self.model.levels.iter().flat_map(|level| &level.variants);
        let mut draws = Vec::new();
        for (parts, Chosen { ranges, mut singly }) in shapes.zip(selection.chosen.into_iter().flatten()) {
            let mut sources = Vec::new();
            if let Some(buffer) = batch_buffer
                && !ranges.is_empty()
            {
                sources.push((buffer.clone(), ranges));
            }
            if !singly.is_empty() {
                // The nearest copies go first, so that what they hide is not shaded.
                singly.sort_by_cached_key(|copy| copy.foot().distance_squared(view.eye.position).to_bits());
                let all = 0..singly.len() as u32;
                sources.push((gpu.buffer_of("chosen copies", wgpu::BufferUsages::VERTEX, &singly), vec![all]));
            }
            for (copies, ranges) in sources {
                let draw = |part| Draw {
                    part,
                    material: &self.material,
                    shader: self.shader.as_ref(),
                    placing,
                    copies: copies.clone(),
                    ranges: ranges.clone(),
                };
                draws.extend(parts.iter().map(draw));
            }
        }
        Ok(draws)
    }

    fn may_show_cover(&self, view: &Viewpoint) -> bool {
        let is_too_fine = |texel_meters: f32| self.settings.size_meters < LEAST_SHADOW_TEXELS * texel_meters;
        view.eye.position.y < view.highest_meters + self.settings.distance_meters
            && !(self.model.is_detailed && view.shadow_texel_meters.is_some_and(is_too_fine))
    }
}
