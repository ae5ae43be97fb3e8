//! The pipelines that do not depend on a user's shader, one file to a pass.

mod band;
mod bloom;
mod cut_out;
mod fullscreen;
mod mesh;
mod mesh_part;
mod relief;
mod screen;
mod shadow;
mod solid;
mod terrain;
mod user;
mod variants;
mod waterfall;

pub use band::Band;
pub use mesh::{Draw, MeshMaterial, Placing};
pub use mesh_part::MeshPart;
pub use relief::mip_level;
pub use screen::PassResources;
pub use shadow::{Cascade, cascades};
pub use solid::{Cut, SolidDraw, SolidMesh};
use talweg_gpu::Binding::{ComparisonSampler, DepthArray, Sampler, Texture, UnfilteredTexture, Uniform, Volume};
use talweg_gpu::{Binding, Gpu};
pub use terrain::{PATCH_QUADS, Patches};
pub use user::{PerPixel, PerVertex};
pub use variants::Features;

use crate::targets::{ALBEDO, DEPTH, DEPTH_COPY, HDR};

/// The bindings of `render/frame.wgsl`.
pub const FRAME_BINDINGS: &[Binding] = &[Uniform, UnfilteredTexture, Sampler, Sampler, Binding::Input];
/// `FRAME_BINDINGS`, followed by the bindings of `render/scene.wgsl`, `render/enclosures.wgsl` and `render/waterfall_sites.wgsl`.
pub const SCENE_BINDINGS: &[Binding] = &[
    Uniform,
    UnfilteredTexture,
    Sampler,
    Sampler,
    Binding::Input,
    Texture,
    Texture,
    Texture,
    Texture,
    Volume,
    Volume,
    DepthArray,
    ComparisonSampler,
    Texture,
    Texture,
    Binding::Input,
    Binding::Input,
];
/// The vertices that `render/displace.wgsl` reads and writes.
pub(crate) const VERTEX_BINDINGS: &[Binding] = &[Binding::Input, Binding::Storage];
/// The bindings of `render/holes.wgsl`.
pub const HOLE_BINDINGS: &[Binding] = &[Texture];

/// The passes of one sample, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Displacement,
    Shadow,
    Geometry,
    Colour,
    Shade,
    WaterSurface,
    Water,
    Atmosphere,
    Bloom,
    Tonemap,
}

impl Phase {
    pub const ALL: [Self; 10] = {
        use Phase::*;
        [Displacement, Shadow, Geometry, Colour, Shade, WaterSurface, Water, Atmosphere, Bloom, Tonemap]
    };

    pub fn name(self) -> &'static str {
        [
            "displacement",
            "shadow",
            "geometry",
            "colour",
            "shade",
            "water surface",
            "water",
            "atmosphere",
            "bloom",
            "tonemap",
        ][self as usize]
    }
}

/// What meshes are being drawn into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Shadow,
    Geometry,
    /// The targets of the colour pass, wherever the geometry pass has left the same mesh in front.
    Finish,
}

/// A user's pipeline, with its inputs bound.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub pipeline: &'a wgpu::RenderPipeline,
    pub inputs: &'a wgpu::BindGroup,
}

pub struct Passes {
    pub(crate) relief: relief::Relief,
    pub(crate) terrain: terrain::TerrainPass,
    pub(crate) mesh: mesh::MeshPass,
    pub(crate) solid: solid::SolidPass,
    pub(crate) waterfall: waterfall::WaterfallPass,
    pub(crate) bloom: bloom::BloomPass,
    pub(crate) screen: screen::ScreenPasses,
}

impl Passes {
    /// The files under `shaders/` whose modules `new` takes, in order.
    pub const SHADERS: [&str; 16] = [
        "render/relief",
        "render/terrain",
        "render/mesh",
        "render/flora",
        "render/model_maps",
        "render/solid",
        "render/waterfall",
        "render/bloom",
        "render/grid_texels",
        "render/shade",
        "render/view",
        "render/water_points",
        "render/water",
        "render/atmosphere",
        "render/defocus",
        "render/tonemap",
    ];

    pub fn new(gpu: &Gpu, modules: &[wgpu::ShaderModule; 16]) -> Self {
        let [relief, terrain, mesh, flora, model_maps, solid, waterfall, bloom, screen @ ..] = modules;
        // Drivers compile on the calling thread, and compiling is most of the wait for a scene whose land is cached.
        let (screen, (relief, terrain, mesh, bloom)) = rayon::join(
            || screen::ScreenPasses::new(gpu, screen),
            || {
                (
                    relief::Relief::new(gpu, relief),
                    terrain::TerrainPass::new(gpu, terrain),
                    mesh::MeshPass::new(mesh, flora, model_maps),
                    bloom::BloomPass::new(gpu, bloom),
                )
            },
        );
        let solid = solid::SolidPass::new(solid);
        Self { relief, terrain, mesh, solid, waterfall: waterfall::WaterfallPass::new(waterfall), bloom, screen }
    }
}

/// A pipeline that draws meshes.
struct Raster<'a> {
    module: &'a wgpu::ShaderModule,
    groups: &'a [&'a [Binding]],
    vertex: &'a str,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    primitive: wgpu::PrimitiveState,
}

impl Raster<'_> {
    fn build(&self, gpu: &Gpu, purpose: Purpose, fragment: Option<&str>) -> wgpu::RenderPipeline {
        let formats: &[wgpu::TextureFormat] = match purpose {
            Purpose::Shadow => &[],
            Purpose::Geometry => &[ALBEDO, HDR, DEPTH_COPY],
            Purpose::Finish => &[HDR; 3],
        };
        let targets = &Vec::from_iter(formats.iter().map(|&format| Some(format.into())));
        let is_again = purpose == Purpose::Finish;
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex),
            layout: Some(&gpu.pipeline_layout(self.vertex, self.groups)),
            vertex: wgpu::VertexState {
                module: self.module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: self.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(!is_again),
                depth_compare: Some(if is_again {
                    wgpu::CompareFunction::Equal
                } else {
                    wgpu::CompareFunction::Greater
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: fragment.map(|entry_point| wgpu::FragmentState {
                module: self.module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Begins a pass that clears its targets in the first band. Depth is reversed, so it too clears to 0.
pub fn begin_raster<'a>(
    label: &str,
    encoder: &'a mut wgpu::CommandEncoder,
    colours: &[&wgpu::TextureView],
    depth: &wgpu::TextureView,
    band: Band,
) -> wgpu::RenderPass<'a> {
    let attach = |view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: band.load(wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)),
        })
    };
    let depth_ops = Some(band.load(wgpu::LoadOp::Clear(0.0)));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &colours.iter().copied().map(attach).collect::<Vec<_>>(),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
