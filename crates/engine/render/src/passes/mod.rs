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
mod terrain;

pub use band::Band;
pub use mesh::{Draw, MeshMaterial, Placing};
pub use mesh_part::{Finish, MeshPart};
pub use relief::mip_level;
pub use screen::PassResources;
pub use shadow::{Cascade, cascades};
use talweg_core::Diagnostic;
use talweg_gpu::Binding::{ComparisonSampler, DepthArray, Sampler, Texture, UnfilteredTexture, Uniform, Volume};
use talweg_gpu::{Binding, Gpu, LazyGpu};
use talweg_scene::Role;
use talweg_shader::{Program, UserShader};

pub use terrain::{PATCH_QUADS, Patches};

use crate::targets::{ALBEDO, DEPTH, DEPTH_COPY, HDR};

/// The bindings of `render/frame.wgsl`.
pub const FRAME_BINDINGS: &[Binding] = &[Uniform, UnfilteredTexture, Sampler, Sampler, Binding::Input];
/// `FRAME_BINDINGS`, followed by the bindings of `render/scene.wgsl`.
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
];

/// The passes of one sample, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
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
    pub const ALL: [Self; 9] = {
        use Phase::*;
        [Shadow, Geometry, Colour, Shade, WaterSurface, Water, Atmosphere, Bloom, Tonemap]
    };

    pub fn name(self) -> &'static str {
        ["shadow", "geometry", "colour", "shade", "water surface", "water", "atmosphere", "bloom", "tonemap"]
            [self as usize]
    }
}

/// What meshes are being drawn into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Shadow,
    Geometry,
}

pub struct Passes {
    pub(crate) relief: relief::Relief,
    pub(crate) terrain: terrain::TerrainPass,
    pub(crate) mesh: mesh::MeshPass,
    pub(crate) bloom: bloom::BloomPass,
    pub(crate) screen: screen::ScreenPasses,
}

/// The passes that call a colour or water shader for each pixel.
pub struct PerPixel;

impl talweg_loader::ShaderPass for PerPixel {
    type Pipeline = wgpu::RenderPipeline;

    fn file(role: Role) -> &'static str {
        role.pass
    }

    fn pipeline(gpu: &LazyGpu, shader: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        let gpu = gpu.get().map_err(|cause| shader.error(cause.to_string()))?;
        talweg_loader::compile_on(gpu, shader, program.module, Passes::for_user)
    }
}

impl Passes {
    /// The files under `shaders/` whose modules `new` takes, in order.
    pub const SHADERS: [&str; 11] = [
        "render/relief",
        "render/terrain",
        "render/mesh",
        "render/flora",
        "render/bloom",
        "render/grid_texels",
        "render/shade",
        "render/view",
        "render/water",
        "render/atmosphere",
        "render/tonemap",
    ];

    pub fn new(gpu: &Gpu, [relief, terrain, mesh, flora, bloom, screen @ ..]: &[wgpu::ShaderModule; 11]) -> Self {
        // Drivers compile on the calling thread, and compiling is most of the wait for a scene whose land is cached.
        let (screen, (relief, terrain, mesh, bloom)) = rayon::join(
            || screen::ScreenPasses::new(gpu, screen),
            || {
                (
                    relief::Relief::new(gpu, relief),
                    terrain::TerrainPass::new(gpu, terrain),
                    mesh::MeshPass::new(mesh, flora),
                    bloom::BloomPass::new(gpu, bloom),
                )
            },
        );
        Self { relief, terrain, mesh, bloom, screen }
    }

    /// The pipeline for a colour shader linked into `render/colour`, or a water shader linked into `render/water_surface`.
    pub fn for_user(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        screen::user_pipeline(gpu, module, &talweg_loader::UserBinder::bindings(shader), shader.role)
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
        let gbuffer = [Some(ALBEDO.into()), Some(HDR.into()), Some(DEPTH_COPY.into())];
        let is_shadow = purpose == Purpose::Shadow;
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
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: fragment.map(|entry_point| wgpu::FragmentState {
                module: self.module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: if is_shadow { &[] } else { &gbuffer },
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
