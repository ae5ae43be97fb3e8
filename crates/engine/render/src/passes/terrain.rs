//! The pass that draws the land's mesh, with `render/terrain.wgsl`.

use std::sync::OnceLock;

use talweg_gpu::Gpu;
use wgpu::BufferUsages;

use super::variants::Variants;
use super::{Band, FRAME_BINDINGS, HOLE_BINDINGS, Purpose, Raster};

pub const PATCH_QUADS: u32 = 16;

/// One instance of the terrain mesh: the column and row of its north-west sample, the samples a quad, and for a cut
/// side which side it is.
pub type Patch = [f32; 4];

#[derive(Default)]
pub struct Patches {
    pub land: Vec<Patch>,
    /// The patches of which a solid or the displaced mesh replaces a part.
    pub opened: Vec<Patch>,
    pub sides: Vec<Patch>,
    /// The patches past the terrain's edge. They cast no shadows.
    pub far: Vec<Patch>,
}

pub struct TerrainPass {
    /// The land's pipelines, indexed by `Purpose`.
    land: [wgpu::RenderPipeline; 2],
    sides: [wgpu::RenderPipeline; 2],
    patch_indices: wgpu::Buffer,
    module: wgpu::ShaderModule,
    far: OnceLock<wgpu::RenderPipeline>,
    opened: Variants<Purpose>,
}

const PATCH_BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<Patch>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
})];

fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    vertex: &str,
    fragment: &str,
    topology: wgpu::PrimitiveTopology,
    purpose: Purpose,
) -> wgpu::RenderPipeline {
    let primitive = wgpu::PrimitiveState { topology, cull_mode: Some(wgpu::Face::Back), ..Default::default() };
    let raster = Raster { module, groups: &[FRAME_BINDINGS], vertex, buffers: PATCH_BUFFERS, primitive };
    raster.build(gpu, purpose, (purpose == Purpose::Geometry).then_some(fragment))
}

impl TerrainPass {
    pub fn new(gpu: &Gpu, module: &wgpu::ShaderModule) -> Self {
        let both = |vertex, fragment, topology| {
            [Purpose::Shadow, Purpose::Geometry]
                .map(|purpose| pipeline(gpu, module, vertex, fragment, topology, purpose))
        };
        // The diagonal runs from north-west to south-east, as the morph between levels assumes.
        let row = PATCH_QUADS as u16 + 1;
        let quads = (0..row - 1).flat_map(|y| (0..row - 1).map(move |x| y * row + x));
        let indices: Vec<u16> = quads.flat_map(|at| [at, at + row, at + row + 1, at, at + row + 1, at + 1]).collect();
        Self {
            land: both("place_land", "draw_land", wgpu::PrimitiveTopology::TriangleList),
            sides: both("place_side", "draw_side", wgpu::PrimitiveTopology::TriangleStrip),
            patch_indices: gpu.buffer_of("patch indices", BufferUsages::INDEX, &indices),
            module: module.clone(),
            far: OnceLock::new(),
            opened: Variants::default(),
        }
    }

    /// Both sides of opened land are drawn, so that no sky shows through the seam with what replaces it.
    fn build_opened(&self, gpu: &Gpu, purpose: Purpose) -> wgpu::RenderPipeline {
        let is_shadow = purpose == Purpose::Shadow;
        let primitive = wgpu::PrimitiveState { cull_mode: is_shadow.then_some(wgpu::Face::Back), ..Default::default() };
        let groups = &[FRAME_BINDINGS, HOLE_BINDINGS];
        let raster = Raster { module: &self.module, groups, vertex: "place_land", buffers: PATCH_BUFFERS, primitive };
        raster.build(gpu, purpose, Some(if is_shadow { "cut_opened_land" } else { "draw_opened_land" }))
    }

    /// If any patch is opened, the pass must have the holes bound.
    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, purpose: Purpose, patches: &Patches, band: Band) {
        pass.set_pipeline(&self.land[purpose as usize]);
        pass.set_index_buffer(self.patch_indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, gpu.buffer_of("land patches", BufferUsages::VERTEX, &patches.land).slice(..));
        pass.draw_indexed(0..6 * PATCH_QUADS * PATCH_QUADS, 0, band.of(0..patches.land.len() as u32));

        if !patches.opened.is_empty() {
            pass.set_pipeline(&self.opened.get(purpose, || self.build_opened(gpu, purpose)));
            pass.set_vertex_buffer(0, gpu.buffer_of("opened patches", BufferUsages::VERTEX, &patches.opened).slice(..));
            pass.draw_indexed(0..6 * PATCH_QUADS * PATCH_QUADS, 0, band.of(0..patches.opened.len() as u32));
        }
        if !patches.far.is_empty() {
            let topology = wgpu::PrimitiveTopology::TriangleList;
            let build = || pipeline(gpu, &self.module, "place_far_land", "draw_land", topology, Purpose::Geometry);
            pass.set_pipeline(self.far.get_or_init(build));
            pass.set_vertex_buffer(0, gpu.buffer_of("far patches", BufferUsages::VERTEX, &patches.far).slice(..));
            pass.draw_indexed(0..6 * PATCH_QUADS * PATCH_QUADS, 0, band.of(0..patches.far.len() as u32));
        }
        pass.set_pipeline(&self.sides[purpose as usize]);
        pass.set_vertex_buffer(0, gpu.buffer_of("side patches", BufferUsages::VERTEX, &patches.sides).slice(..));
        pass.draw(0..2 * (PATCH_QUADS + 1), band.of(0..patches.sides.len() as u32));
    }
}
