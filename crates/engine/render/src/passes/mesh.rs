//! The pass that draws meshes, with `render/mesh.wgsl`, `render/flora.wgsl` and `render/model_maps.wgsl`.

use std::mem::offset_of;
use std::ops::Range;

use glam::Vec3;
use talweg_core::Vertex;
use talweg_gpu::{Binding, Gpu};
use talweg_scatter::Instance;
use talweg_scene::{ModelShader, Pose};

use super::fullscreen::{Pixels, begin};
use super::mesh_part::{Finish, MAP_BINDINGS, MeshPart, PART_BINDINGS};
use super::variants::Variants;
use super::{Band, Bound, FRAME_BINDINGS, PassResources, Purpose, Raster};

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
    pub shader: Option<&'a ModelShader>,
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
    maps: wgpu::ShaderModule,
    pipelines: Variants<PipelineKey>,
}

/// A mesh's pipeline. `groups` are the user's and the part's.
fn mesh_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    groups: [&[Binding]; 2],
    key: PipelineKey,
    fragment: Option<&str>,
) -> wgpu::RenderPipeline {
    let layout = |array_stride: usize, step_mode, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride: array_stride as u64, step_mode, attributes })
    };
    let of_vertex = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 9 => Float32, 10 => Float32x2];
    let mut of_copy = wgpu::vertex_attr_array![4 => Float32x2, 5 => Float32, 6 => Uint32, 7 => Float16x4, 8 => Unorm8x4, 11 => Float32];
    of_copy[5].offset = offset_of!(Instance, lift_meters) as u64;
    let vertices = layout(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &of_vertex);
    let each = wgpu::VertexStepMode::Instance;
    let (vertex, buffers) = match key.placing {
        Placing::Fixed => ("place_fixed", vec![vertices]),
        Placing::Scattered => ("place_scattered", vec![vertices, layout(size_of::<Instance>(), each, &of_copy)]),
        Placing::Posed => ("place_posed", vec![vertices, layout(size_of::<Pose>(), each, &of_copy[..3])]),
    };
    let groups = &[FRAME_BINDINGS, groups[0], groups[1], &[Binding::Uniform]];
    let primitive = wgpu::PrimitiveState { cull_mode: key.cull_mode, ..Default::default() };
    Raster { module, groups, vertex, buffers: &buffers, primitive }.build(gpu, key.purpose, fragment)
}

/// The pipeline of a model's shader, which is linked into `render/model.wgsl`.
pub(super) fn shaded_pipeline(gpu: &Gpu, module: &wgpu::ShaderModule, user: &[Binding]) -> wgpu::RenderPipeline {
    let key = PipelineKey { finish: Finish::Plain, placing: Placing::Posed, purpose: Purpose::Finish, cull_mode: None };
    mesh_pipeline(gpu, module, [user, MAP_BINDINGS], key, Some("draw_shaded"))
}

impl MeshPass {
    pub fn new(plain: &wgpu::ShaderModule, flora: &wgpu::ShaderModule, maps: &wgpu::ShaderModule) -> Self {
        Self { plain: plain.clone(), flora: flora.clone(), maps: maps.clone(), pipelines: Variants::default() }
    }

    fn build(&self, gpu: &Gpu, key: PipelineKey) -> wgpu::RenderPipeline {
        if key.purpose == Purpose::Finish {
            return mesh_pipeline(gpu, &self.maps, [&[], MAP_BINDINGS], key, Some("draw_maps"));
        }
        let (module, in_picture, in_shadow) = match key.finish {
            Finish::Plain => (&self.plain, "draw", None),
            Finish::Holed => (&self.plain, "draw_holed", Some("cut_out")),
            Finish::Cards => (&self.flora, "draw_cards", Some("cut_out_cards")),
            Finish::Blades => (&self.flora, "draw_blades", None),
            Finish::Bark => (&self.flora, "draw_bark", None),
            Finish::Stone => (&self.flora, "draw_stone", None),
        };
        let fragment = if key.purpose == Purpose::Shadow { in_shadow } else { Some(in_picture) };
        mesh_pipeline(gpu, module, [&[], PART_BINDINGS], key, fragment)
    }

    fn set_pipeline(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        placing: Placing,
        purpose: Purpose,
        part: &MeshPart,
    ) {
        // Either side of a triangle stops the light.
        let cull_mode = (part.is_one_sided && purpose != Purpose::Shadow).then_some(wgpu::Face::Back);
        let key = PipelineKey { finish: part.finish, placing, purpose, cull_mode };
        pass.set_pipeline(&self.pipelines.get(key, || self.build(gpu, key)));
    }

    /// Draws the parts that have maps again, or with `user` all the parts of its `draws`, over the colour pass's results.
    pub fn finish<'a>(
        &self,
        resources: &PassResources,
        encoder: &mut wgpu::CommandEncoder,
        draws: impl Iterator<Item = &'a Draw<'a>>,
        user: Option<Bound>,
    ) {
        let targets = resources.targets;
        let no_user = resources.no_user();
        let groups = [resources.frame, user.map_or(&no_user, |user| user.inputs)];
        let depth = Some((&targets.depth, Pixels::Drawn));
        let mut pass =
            begin("model maps", encoder, resources.band, &groups, &targets.user_output, wgpu::LoadOp::Load, depth);
        for draw in draws {
            let Some(maps) = &draw.part.maps else { continue };
            match user {
                Some(user) => pass.set_pipeline(user.pipeline),
                None => self.set_pipeline(resources.gpu, &mut pass, draw.placing, Purpose::Finish, draw.part),
            }
            bind(&mut pass, draw.part, maps, draw.material);
            draw.draw_ranges(&mut pass, Band::WHOLE);
        }
    }

    /// Like `draw_copies`, for a mesh that is in its place. The pass must have an empty group 1 for either.
    pub fn draw_fixed(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        purpose: Purpose,
        part: &MeshPart,
        material: &wgpu::BindGroup,
    ) {
        self.set_pipeline(gpu, pass, Placing::Fixed, purpose, part);
        bind(pass, part, &part.texture, material);
        pass.draw_indexed(0..part.index_count, 0, 0..1);
    }

    pub fn draw_copies(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, purpose: Purpose, draw: &Draw, band: Band) {
        self.set_pipeline(gpu, pass, draw.placing, purpose, draw.part);
        bind(pass, draw.part, &draw.part.texture, draw.material);
        draw.draw_ranges(pass, band);
    }
}

fn bind(pass: &mut wgpu::RenderPass, part: &MeshPart, textures: &wgpu::BindGroup, material: &wgpu::BindGroup) {
    pass.set_bind_group(2, textures, &[]);
    pass.set_bind_group(3, material, &[]);
    pass.set_vertex_buffer(0, part.vertices.slice(..));
    pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
}

impl Draw<'_> {
    fn draw_ranges(&self, pass: &mut wgpu::RenderPass, band: Band) {
        pass.set_vertex_buffer(1, self.copies.slice(..));
        for range in &self.ranges {
            pass.draw_indexed(0..self.part.index_count, 0, band.of(range.clone()));
        }
    }
}
