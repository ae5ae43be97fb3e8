//! Many copies of one model, and choosing which of them to draw.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use talweg_core::scatter::{Placed, max_drawn};
use talweg_core::{Appearance, Bits, Bounds, Eye, Instances, Poses};
use talweg_fields::Land;
use talweg_gpu::Gpu;

use crate::frustum::Frustum;
use crate::passes::{MeshMaterial, MeshPart};
use crate::{GpuModel, Ground};

/// Below this height a model's distant mesh is drawn.
const DISTANT_PIXELS: f32 = 14.0;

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
    model: Arc<GpuModel>,
    chunks: Arc<[Chunk]>,
    /// For things that move: the copies to draw, wherever they are, and how far they are above the highest land.
    posed: Option<(Range<u32>, f32)>,
}

impl InstanceBatch {
    pub fn new(gpu: &Gpu, placed: Placed, model: Arc<GpuModel>, land: &Land) -> Self {
        let (mut copies, mut chunks) = (Vec::new(), Vec::new());
        let Placed { settings: scatter, size_stops, chunks: placed } = placed;
        let count: usize = placed.iter().map(|(_, own)| own.len()).sum();
        let (drawn, mut seen) = (max_drawn(scatter.size_meters, land.lattice.size_meters).min(count), 0);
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
            size_stops,
            distance_meters: if scatter.distance_meters > 0.0 { scatter.distance_meters } else { 1e30 },
            ..MeshMaterial::default()
        };
        let copies = gpu.buffer_of("scatter instances", wgpu::BufferUsages::VERTEX, &copies);
        Self { copies, material: settings.bind(gpu), settings, model, chunks: chunks.into(), posed: None }
    }

    /// `afloat` is the water's buffer of poses, without which floaters give `None`.
    pub fn posed(
        gpu: &Gpu,
        model: Arc<GpuModel>,
        instances: &Instances,
        afloat: Option<&wgpu::Buffer>,
        ground: &Ground,
    ) -> Option<Self> {
        let Appearance { size_meters: Bits(size_meters), colour, lift_meters: Bits(lift_meters), turn_radians, .. } =
            instances.appearance;
        let (copies, mut range, top_meters) = match &instances.poses {
            Poses::Afloat(range) => (afloat?.clone(), range.clone(), f32::MIN),
            Poses::Listed(poses) | Poses::Styled(poses) => {
                let poses: Vec<_> = poses.iter().map(|pose| pose.0).collect();
                let top_meters = poses.iter().map(|pose| pose.height_meters).fold(f32::MIN, f32::max);
                (gpu.buffer_of("poses", wgpu::BufferUsages::VERTEX, &poses), 0..poses.len() as u32, top_meters)
            }
        };
        range.end = range.start + range.len().min(max_drawn(size_meters, ground.land.lattice.size_meters)) as u32;
        let settings = MeshMaterial {
            colour: colour.linear(),
            roughness: 0.9,
            kind: if model.is_foliage { MeshMaterial::FOLIAGE } else { 0.0 },
            size_meters,
            is_posed: 1,
            is_styled: matches!(instances.poses, Poses::Styled(_)).into(),
            lift_meters,
            turn_radians: turn_radians.0,
            ..MeshMaterial::default()
        };
        let posed = Some((range, (top_meters - ground.height_range_meters.1).max(0.0) + lift_meters.max(0.0)));
        Some(Self { copies, material: settings.bind(gpu), settings, model, chunks: Arc::default(), posed })
    }

    pub(crate) fn tallest_meters(&self) -> f32 {
        self.settings.size_meters
            * self.model.radius
            * (self.settings.size_stops[1] + 0.4 * self.settings.variation).exp2()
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
