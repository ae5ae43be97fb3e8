//! Many copies of one model.

use std::ops::Range;
use std::sync::Arc;

use talweg_core::{Bits, Key, Mesh};
use talweg_exact::ExactMath;
use talweg_fields::Land;
use talweg_gpu::Gpu;
use talweg_scatter::{Chunk, Cover, Placed, max_drawn};
use talweg_scene::{Appearance, Instances, ModelShader, Pose, Poses, Srgb};

use crate::passes::MeshMaterial;
use crate::{GpuModel, Ground};

#[derive(Clone)]
pub(super) enum Copies {
    /// Copies that are placed once. Each chunk comes with the index of its first copy in the buffer.
    Scattered {
        buffer: wgpu::Buffer,
        chunks: Arc<[(u32, Chunk)]>,
        largest_scale: f32,
    },
    Cover {
        cover: Arc<Cover>,
        kind: usize,
        shader_key: Key,
    },
    /// Things that move, which are drawn wherever they are.
    Posed {
        buffer: wgpu::Buffer,
        range: Range<u32>,
        above_land_meters: f32,
    },
}

#[derive(Clone)]
pub struct InstanceBatch {
    pub(super) copies: Copies,
    pub(super) material: wgpu::BindGroup,
    pub(super) settings: MeshMaterial,
    pub(super) model: Arc<GpuModel>,
    pub(super) shader: Option<ModelShader>,
}

impl InstanceBatch {
    pub fn new(gpu: &Gpu, mut placed: Placed, model: Arc<GpuModel>, land: &Land) -> Self {
        let mut copies = Vec::new();
        let mut chunks = Vec::new();
        let count: usize = placed.chunks.iter().map(|chunk| chunk.copies.len()).sum();
        let largest_scale = placed.chunks.iter().map(|chunk| chunk.largest_scale).fold(1.0, f32::max);
        let drawn = max_drawn(placed.settings.size_meters, land.lattice.size_meters).min(count);
        let mut seen = 0;
        for mut chunk in std::mem::take(&mut placed.chunks) {
            let first = copies.len();
            seen += chunk.copies.len();
            chunk.copies.truncate((seen * drawn).div_ceil(count) - first);
            copies.extend_from_slice(&chunk.copies);
            chunks.push((first as u32, chunk));
        }
        let buffer = gpu.buffer_of("scatter instances", wgpu::BufferUsages::VERTEX, &copies);
        Self::of_scatter(gpu, &placed, model, Copies::Scattered { buffer, chunks: chunks.into(), largest_scale })
    }

    /// The batch for one `kind` of a ground cover. `placed` holds that kind's settings.
    pub fn of_cover(
        gpu: &Gpu,
        placed: &Placed,
        model: Arc<GpuModel>,
        cover: Arc<Cover>,
        kind: usize,
        shader_key: Key,
    ) -> Self {
        Self::of_scatter(gpu, placed, model, Copies::Cover { cover, kind, shader_key })
    }

    fn of_scatter(
        gpu: &Gpu,
        Placed { settings: scatter, size_stops, .. }: &Placed,
        model: Arc<GpuModel>,
        copies: Copies,
    ) -> Self {
        let settings = MeshMaterial {
            colour: scatter.colour.linear(),
            roughness: 0.95,
            size_meters: scatter.size_meters,
            variation: scatter.variation,
            size_stops: *size_stops,
            distance_meters: if scatter.distance_meters > 0.0 { scatter.distance_meters } else { 1e30 },
            ..model.material
        };
        Self { copies, material: settings.bind(gpu), settings, model, shader: None }
    }

    /// One mesh that is already in its place, such as a road's. It stands at most `above_land_meters` above the land.
    pub fn fixed(gpu: &Gpu, mesh: Mesh, above_land_meters: f32) -> Option<Self> {
        if mesh.indices.is_empty() {
            return None;
        }
        let model = Arc::new(GpuModel { radius: 0.0, ..GpuModel::new(gpu, &[mesh]) });
        let buffer = gpu.buffer_of("poses", wgpu::BufferUsages::VERTEX, &[Pose::default()]);
        let settings =
            MeshMaterial { colour: Srgb::WHITE.linear(), roughness: 0.9, size_meters: 1.0, ..model.material };
        Some(Self {
            copies: Copies::Posed { buffer, range: 0..1, above_land_meters },
            material: settings.bind(gpu),
            settings,
            model,
            shader: None,
        })
    }

    /// A batch of copies that can move. `on_device` has the poses that are not listed. Without it, those are not drawn.
    pub fn posed(
        gpu: &Gpu,
        model: Arc<GpuModel>,
        instances: &Instances,
        on_device: Option<&wgpu::Buffer>,
        ground: &Ground,
    ) -> Option<Self> {
        let Appearance { size_meters: Bits(size_meters), colour, lift_meters: Bits(lift_meters), turn_radians, .. } =
            instances.appearance;
        let (buffer, mut range, top_meters) = match &instances.poses {
            Poses::Afloat(range) => (on_device?.clone(), range.clone(), f32::MIN),
            Poses::StyledOnDevice { count, top_meters } => (on_device?.clone(), 0..*count, top_meters.0),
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
            size_meters,
            is_styled: matches!(instances.poses, Poses::Styled(_) | Poses::StyledOnDevice { .. }).into(),
            lift_meters,
            turn_radians: turn_radians.0,
            ..model.material
        };
        let above_land_meters = (top_meters - ground.height_range_meters.1).max(0.0) + lift_meters.max(0.0);
        Some(Self {
            copies: Copies::Posed { buffer, range, above_land_meters },
            material: settings.bind(gpu),
            settings,
            model,
            shader: instances.appearance.shader.clone(),
        })
    }

    pub(crate) fn is_detailed(&self) -> bool {
        self.model.is_detailed
    }

    pub(crate) fn size_meters(&self) -> f32 {
        self.settings.size_meters
    }

    /// How far from its foot a copy can reach, unless a shader has scaled it.
    pub(super) fn reach_meters(&self) -> f32 {
        self.settings.size_meters
            * self.model.radius
            * (self.settings.size_stops[1] + 0.4 * self.settings.variation).exact_exp2()
    }

    pub(crate) fn tallest_meters(&self) -> f32 {
        match self.copies {
            Copies::Scattered { largest_scale, .. } => self.reach_meters() * largest_scale,
            Copies::Cover { .. } => self.reach_meters(),
            Copies::Posed { above_land_meters, .. } => self.reach_meters() + above_land_meters,
        }
    }

    /// The memory that the batch's ground cover holds now. Only kind 0 reports it, since the kinds share one cover.
    pub fn cover_bytes(&self) -> usize {
        if let Copies::Cover { cover, kind: 0, .. } = &self.copies { cover.size_bytes() } else { 0 }
    }
}
