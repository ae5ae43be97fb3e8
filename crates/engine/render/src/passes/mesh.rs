//! The pass that draws meshes, with `render/mesh.wgsl` and `render/flora.wgsl`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use talweg_core::Vertex;
use talweg_gpu::{Binding, Gpu};
use talweg_scatter::Instance;
use talweg_scene::Pose;

use super::mesh_part::{Finish, MeshPart, PART_BINDINGS};
use super::{Band, FRAME_BINDINGS, Purpose, Raster};

talweg_core::gpu_struct! {
    #[wgsl("render/copies", MeshMaterial)]
    #[derive(Default)]
    pub struct MeshMaterial {
        pub colour: Vec3,
        pub roughness: f32,
        pub kind: f32,
        pub size_meters: f32,
        pub variation: f32,
        pub distance_meters: f32,
        pub sway: f32,
        pub lift_meters: f32,
        pub turn_radians: f32,
        pub is_styled: u32,
        pub size_stops: [f32; 2],
        pub is_deciduous: f32,
        pub follows_slope: f32,
    }
}

impl MeshMaterial {
    /// The `kind` of a surface that light passes through. Must match `FOLIAGE` in `render/gbuffer.wgsl`.
    pub const FOLIAGE: f32 = 2.0;

    pub fn bind(&self, gpu: &Gpu) -> wgpu::BindGroup {
        gpu.bind("mesh material", &[Binding::Uniform], &[gpu.uniform("mesh material", self).as_entire_binding()])
    }
}

/// Where the positions of a mesh's copies come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Placing {
    Fixed,
    /// A buffer of `Instance`.
    Scattered,
    /// A buffer of `Pose`.
    Posed,
}

/// One mesh, at each of some ranges of a buffer of copies.
pub struct Draw<'a> {
    pub part: &'a MeshPart,
    pub material: &'a wgpu::BindGroup,
    pub placing: Placing,
    pub copies: wgpu::Buffer,
    pub ranges: Vec<Range<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PipelineKey {
    finish: Finish,
    placing: Placing,
    purpose: Purpose,
    cull_mode: Option<wgpu::Face>,
}

pub struct MeshPass {
    plain: wgpu::ShaderModule,
    flora: wgpu::ShaderModule,
    /// Each pipeline is made on first use, since a scene uses few of them.
    pipelines: Mutex<HashMap<PipelineKey, wgpu::RenderPipeline>>,
}

impl MeshPass {
    pub fn new(plain: &wgpu::ShaderModule, flora: &wgpu::ShaderModule) -> Self {
        Self { plain: plain.clone(), flora: flora.clone(), pipelines: Mutex::default() }
    }

    fn pipeline(&self, gpu: &Gpu, key: PipelineKey) -> wgpu::RenderPipeline {
        let PipelineKey { finish, placing, purpose, cull_mode } = key;
        let layout = |array_stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: array_stride as u64, step_mode, attributes })
        };
        let of_vertex =
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 9 => Float32];
        let of_copy =
            wgpu::vertex_attr_array![4 => Float32x2, 5 => Float32, 6 => Uint32, 7 => Float16x4, 8 => Unorm8x4];
        let vertices = layout(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &of_vertex);
        let each = wgpu::VertexStepMode::Instance;
        let (vertex, buffers) = match placing {
            Placing::Fixed => ("place_fixed", vec![vertices]),
            Placing::Scattered => ("place_scattered", vec![vertices, layout(size_of::<Instance>(), each, &of_copy)]),
            Placing::Posed => ("place_posed", vec![vertices, layout(size_of::<Pose>(), each, &of_copy[..3])]),
        };
        let (module, in_picture, in_shadow) = match finish {
            Finish::Plain => (&self.plain, "draw", None),
            Finish::Holed => (&self.plain, "draw_holed", Some("cut_out")),
            Finish::Cards => (&self.flora, "draw_cards", Some("cut_out_cards")),
            Finish::Blades => (&self.flora, "draw_blades", None),
            Finish::Bark => (&self.flora, "draw_bark", None),
            Finish::Stone => (&self.flora, "draw_stone", None),
        };
        let groups = &[FRAME_BINDINGS, &[Binding::Uniform], PART_BINDINGS];
        let primitive = wgpu::PrimitiveState { cull_mode, ..Default::default() };
        let raster = Raster { module, groups, vertex, buffers: &buffers, primitive };
        raster.build(gpu, purpose, if purpose == Purpose::Shadow { in_shadow } else { Some(in_picture) })
    }

    fn bind(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        placing: Placing,
        purpose: Purpose,
        part: &MeshPart,
        material: &wgpu::BindGroup,
    ) {
        // Either side of a triangle stops the light.
        let cull_mode = (part.is_one_sided && purpose != Purpose::Shadow).then_some(wgpu::Face::Back);
        let key = PipelineKey { finish: part.finish, placing, purpose, cull_mode };
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        pass.set_pipeline(pipelines.entry(key).or_insert_with(|| self.pipeline(gpu, key)));
        pass.set_bind_group(1, material, &[]);
        pass.set_bind_group(2, &part.texture, &[]);
        pass.set_vertex_buffer(0, part.vertices.slice(..));
        pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    pub fn draw_fixed(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        purpose: Purpose,
        part: &MeshPart,
        material: &wgpu::BindGroup,
    ) {
        self.bind(gpu, pass, Placing::Fixed, purpose, part, material);
        pass.draw_indexed(0..part.index_count, 0, 0..1);
    }

    pub fn draw_copies(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, purpose: Purpose, draw: &Draw, band: Band) {
        self.bind(gpu, pass, draw.placing, purpose, draw.part, draw.material);
        pass.set_vertex_buffer(1, draw.copies.slice(..));
        for range in &draw.ranges {
            pass.draw_indexed(0..draw.part.index_count, 0, band.of(range.clone()));
        }
    }
}
