//! `render/mesh.wgsl`

use std::ops::Range;

use glam::Vec3;
use talweg_assets::picture_texture;
use talweg_core::scatter::Instance;
use talweg_core::{Mesh, Picture, Vertex};
use talweg_gpu::{Binding, Gpu};
use wgpu::BufferUsages;

use super::{FRAME_BINDINGS, Purpose, Raster};

talweg_core::gpu_struct! {
    #[wgsl("render/mesh", MeshMaterial)]
    #[derive(Default)]
    pub struct MeshMaterial {
        pub colour: Vec3,
        pub roughness: f32,
        pub kind: f32,
        pub size_meters: f32,
        pub variation: f32,
        pub distance_meters: f32,
        /// Whether each copy has a height and a heading, in place of a rank and random bits.
        pub is_posed: u32,
        pub lift_meters: f32,
        pub turn_radians: f32,
        pub is_styled: u32,
        pub size_stops: [f32; 2],
        pub _padding: [u32; 2],
    }
}

impl MeshMaterial {
    /// See `render/gbuffer.wgsl`.
    pub const FOLIAGE: f32 = 2.0;

    pub fn bind(&self, gpu: &Gpu) -> wgpu::BindGroup {
        gpu.bind("mesh material", &[Binding::Uniform], &[gpu.uniform("mesh material", self).as_entire_binding()])
    }
}

/// A `Mesh` on the GPU.
pub struct MeshPart {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
    texture: wgpu::BindGroup,
    has_holes: bool,
}

impl MeshPart {
    pub fn new(gpu: &Gpu, mesh: &Mesh) -> Self {
        let white = Picture { width: 1, height: 1, pixels: vec![[u8::MAX; 4]] };
        let picture = mesh.texture.as_ref().unwrap_or(&white);
        Self {
            vertices: gpu.buffer_of("mesh vertices", BufferUsages::VERTEX, &mesh.vertices),
            indices: gpu.buffer_of("mesh indices", BufferUsages::INDEX, &mesh.indices),
            index_count: mesh.indices.len() as u32,
            texture: gpu.bind(
                "mesh texture",
                &[Binding::Texture],
                &[wgpu::BindingResource::TextureView(&picture_texture(gpu, "mesh texture", picture, true))],
            ),
            has_holes: picture.pixels.iter().any(|pixel| pixel[3] < 128),
        }
    }
}

/// The pipelines for a shadow, a shadow with holes in it, and the picture.
type Variants = [wgpu::RenderPipeline; 3];

pub struct MeshPass {
    fixed: Variants,
    copies: Variants,
}

impl MeshPass {
    pub fn new(gpu: &Gpu, module: &wgpu::ShaderModule) -> Self {
        let vertices = Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2],
        });
        let copies = Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![4 => Float32x2, 5 => Float32, 6 => Uint32],
        });
        let variants = |vertex, buffers: &[Option<wgpu::VertexBufferLayout>]| {
            let groups = &[FRAME_BINDINGS, &[Binding::Uniform], &[Binding::Texture]];
            let raster = Raster { module, groups, vertex, buffers, primitive: Default::default() };
            [(Purpose::Shadow, None), (Purpose::Shadow, Some("cut_out")), (Purpose::Geometry, Some("draw"))]
                .map(|(purpose, fragment)| raster.build(gpu, purpose, fragment))
        };
        let buffers = [vertices, copies];
        Self { fixed: variants("place_fixed", &buffers[..1]), copies: variants("place_copy", &buffers) }
    }

    /// Draws a part where it is, or at each of some ranges of a buffer of copies.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        purpose: Purpose,
        (part, material): (&MeshPart, &wgpu::BindGroup),
        copies: Option<(&wgpu::Buffer, &[Range<u32>])>,
    ) {
        let variant = if purpose == Purpose::Geometry { 2 } else { usize::from(part.has_holes) };
        pass.set_pipeline(&if copies.is_some() { &self.copies } else { &self.fixed }[variant]);
        pass.set_bind_group(1, material, &[]);
        pass.set_bind_group(2, &part.texture, &[]);
        pass.set_vertex_buffer(0, part.vertices.slice(..));
        pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
        match copies {
            None => pass.draw_indexed(0..part.index_count, 0, 0..1),
            Some((buffer, ranges)) => {
                pass.set_vertex_buffer(1, buffer.slice(..));
                ranges.iter().for_each(|range| pass.draw_indexed(0..part.index_count, 0, range.clone()));
            }
        }
    }
}
