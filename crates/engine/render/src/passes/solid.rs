//! The pass that draws solids and the displaced mesh, with `render/solid.wgsl`.

use std::ops::Range;

use talweg_gpu::Gpu;
use talweg_scene::solid_mesh::SolidVertex;

use super::variants::Variants;
use super::{Band, FRAME_BINDINGS, HOLE_BINDINGS, Purpose, Raster};

/// Triangles of `SolidVertex`.
#[derive(Clone)]
pub struct SolidMesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

/// What is left out of a mesh, since another draws it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cut {
    Nothing,
    /// What is within reach of the displaced mesh.
    Displaced,
    Holes,
}

pub struct SolidDraw<'a> {
    pub mesh: &'a SolidMesh,
    pub indices: Range<u32>,
    pub cut: Cut,
}

pub struct SolidPass {
    module: wgpu::ShaderModule,
    pipelines: Variants<(Cut, Purpose)>,
}

impl SolidPass {
    pub fn new(module: &wgpu::ShaderModule) -> Self {
        Self { module: module.clone(), pipelines: Variants::default() }
    }

    fn build(&self, gpu: &Gpu, cut: Cut, purpose: Purpose) -> wgpu::RenderPipeline {
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<SolidVertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4],
        })];
        let (in_picture, in_shadow) = match cut {
            Cut::Nothing => ("draw", None),
            Cut::Displaced => ("draw_beyond_reach", Some("cut_beyond_reach")),
            Cut::Holes => ("draw_around_holes", Some("cut_around_holes")),
        };
        // Through the seam of a mesh that is cut open, its back can be seen.
        let primitive = wgpu::PrimitiveState {
            cull_mode: (cut != Cut::Displaced).then_some(wgpu::Face::Back),
            ..Default::default()
        };
        let raster = Raster {
            module: &self.module,
            groups: &[FRAME_BINDINGS, HOLE_BINDINGS],
            vertex: "place",
            buffers,
            primitive,
        };
        raster.build(gpu, purpose, if purpose == Purpose::Shadow { in_shadow } else { Some(in_picture) })
    }

    /// The pass must have the holes bound.
    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, purpose: Purpose, draw: &SolidDraw, band: Band) {
        let triangles = band.of(draw.indices.start / 3..draw.indices.end / 3);
        if triangles.is_empty() {
            return;
        }
        pass.set_pipeline(&self.pipelines.get((draw.cut, purpose), || self.build(gpu, draw.cut, purpose)));
        pass.set_vertex_buffer(0, draw.mesh.vertices.slice(..));
        pass.set_index_buffer(draw.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(3 * triangles.start..3 * triangles.end, 0, 0..1);
    }
}
