//! Drawing pictures, a sample at a time.

use talweg_core::Picture;
use talweg_gpu::{Gpu, GpuError};
use talweg_scene::Srgb;
use talweg_scene::components::Sun;

use crate::displacement::{DisplacedMesh, Focus};
use crate::sample::{Canvas, RendererState, Sample, Stop, UserShaderState, cell_radians};
use crate::targets::{ShadowMaps, Targets, Tile};
use crate::uniforms::FrameUniform;
use crate::{DrawError, FrameParams, GpuScene, Phase, Quality, View};

pub struct Renderer {
    state: RendererState,
    /// The render targets for each `Quality`, so that going from draft to full and back allocates nothing.
    targets: [Option<(Targets, ShadowMaps)>; 2],
    displaced: [Option<DisplacedMesh>; 2],
}

/// How a sample is drawn, besides what it shows.
#[derive(Default)]
pub(crate) struct Manner<'a> {
    pub on_phase_done: Option<&'a mut dyn FnMut(Phase)>,
    pub is_unwanted: Option<&'a dyn Fn() -> bool>,
    pub tile: Option<Tile<'a>>,
    pub keeps_linear: bool,
}

/// What a sample has left in its targets.
pub(crate) struct Drawn<'a> {
    pub targets: &'a Targets,
    /// The picture before tone mapping, if the sample has kept it.
    pub linear: Option<wgpu::TextureView>,
    pub has_water: bool,
}

/// Each pixel's colour before it was lit, and its roughness.
pub struct ColourReadback {
    size_pixels: [u32; 2],
    texels: Vec<[half::f16; 4]>,
    pub not_finite_count: usize,
}

impl ColourReadback {
    /// The colour at a place in the picture. `share` runs from 0 to 1 across and down.
    pub fn colour_at(&self, share: glam::Vec2) -> Srgb {
        let [x, y] = pixel_at(share, self.size_pixels);
        colour_of(self.texels[(y * self.size_pixels[0] + x) as usize])
    }
}

fn pixel_at(share: glam::Vec2, size_pixels: [u32; 2]) -> [u32; 2] {
    let size = glam::UVec2::from(size_pixels);
    (share * size.as_vec2()).as_uvec2().min(size - 1).into()
}

fn colour_of([red, green, blue, _]: [half::f16; 4]) -> Srgb {
    Srgb::from_linear(glam::Vec3::from([red, green, blue].map(half::f16::to_f32)))
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("shadow comparison"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let state = RendererState {
            gpu: gpu.clone(),
            uniforms: ["frame", "far shadow frame", "nearer shadow frame", "nearest shadow frame"]
                .map(|label| gpu.buffer(label, wgpu::BufferUsages::UNIFORM, size_of::<FrameUniform>())),
            samplers: [gpu.sampler(wgpu::AddressMode::ClampToEdge), gpu.sampler(wgpu::AddressMode::Repeat), comparison],
            colour: UserShaderState::new(gpu),
            water: UserShaderState::new(gpu),
            sky: UserShaderState::new(gpu),
            image: UserShaderState::new(gpu),
            no_holes: gpu.texture_of("no holes", [1; 2], wgpu::TextureFormat::R8Unorm, &[&[0]]),
            no_list: gpu.buffer("no list", wgpu::BufferUsages::STORAGE, 256),
            no_clouds: gpu.volume_of("no clouds", [1; 3], wgpu::TextureFormat::Rg8Unorm, &[0; 2]),
        };
        Self { state, targets: [None, None], displaced: [None, None] }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.state.gpu
    }

    /// Adds sample `sample_number` to the picture, and returns it in sRGB. Sample 0 starts a new picture.
    ///
    /// With `on_phase_done`, each pass is waited for and then reported, so that it can be timed.
    pub fn draw(
        &mut self,
        gpu_scene: &GpuScene,
        params: &FrameParams,
        sample_number: u32,
        on_phase_done: Option<&mut dyn FnMut(Phase)>,
    ) -> Result<wgpu::TextureView, DrawError> {
        let on_phase_done = on_phase_done.map(|report| report as &mut dyn FnMut(Phase));
        let drawn = self.draw_in(gpu_scene, params, sample_number, Manner { on_phase_done, ..Manner::default() })?;
        Ok(drawn.expect("nothing has stopped it").targets.output.clone())
    }

    /// Like `draw`, but in small pieces. As soon as `is_unwanted` returns true, this returns `None` and leaves the
    /// picture so far spoilt.
    pub fn draw_unless(
        &mut self,
        gpu_scene: &GpuScene,
        params: &FrameParams,
        sample_number: u32,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Option<wgpu::TextureView>, DrawError> {
        let manner = Manner { is_unwanted: Some(is_unwanted), ..Manner::default() };
        Ok(self.draw_in(gpu_scene, params, sample_number, manner)?.map(|drawn| drawn.targets.output.clone()))
    }

    /// Returns `None` if the sample was given up.
    pub(crate) fn draw_in(
        &mut self,
        gpu_scene: &GpuScene,
        params: &FrameParams,
        sample_number: u32,
        mut manner: Manner,
    ) -> Result<Option<Drawn<'_>>, DrawError> {
        let gpu = self.state.gpu.clone();
        let _span = tracing::debug_span!("draw", sample_number).entered();
        let quality = params.quality as usize;
        let eye = gpu_scene.eye(&params.camera, params.size_pixels);
        let focus = Focus::of(gpu_scene, &eye, params.quality)
            .filter(|_| params.view == View::Lit && !gpu_scene.scenery.terrain.wireframe);
        let last = self.displaced[quality].take();
        let follow = |focus| DisplacedMesh::following(last, &gpu, gpu_scene, focus, cell_radians(&eye, params.quality));
        self.displaced[quality] = focus.map(|focus| gpu.try_allocating(|| follow(focus))).transpose()?;

        let size_pixels = manner.tile.map_or(params.size_pixels, |tile| tile.size_pixels.into());
        let wanted_texels = gpu_scene.scenery.sun.as_ref().unwrap_or(&Sun::default()).shadow_resolution;
        let shadow_texels = params.quality.pick(wanted_texels.min(512), wanted_texels);
        // Leaves, blades and ledges need finer shadows than two maps can give.
        let is_detailed = gpu_scene.displacing.is_some() || gpu_scene.batches().any(|batch| batch.is_detailed());
        let shadow_count: u32 = if is_detailed { 3 } else { 2 };
        let still_fits = |(targets, maps): &(Targets, ShadowMaps)| {
            targets.size_pixels == size_pixels
                && maps.side_texels == shadow_texels
                && maps.each.len() as u32 == shadow_count
        };
        let kept = match self.targets[quality].take().filter(still_fits) {
            Some(kept) => kept,
            None => gpu.try_allocating(|| {
                (Targets::new(&gpu, size_pixels), ShadowMaps::new(&gpu, shadow_texels, shadow_count))
            })?,
        };
        let (targets, shadow_maps) = &*self.targets[quality].insert(kept);
        let displaced = self.displaced[quality].as_ref();
        let canvas = Canvas { targets, shadow_maps, displaced, tile: manner.tile, keeps_linear: manner.keeps_linear };
        let drawn = gpu.scoped(|| {
            let mut sample = Sample::new(&self.state, gpu_scene, params, canvas, sample_number);
            sample.is_unwanted = manner.is_unwanted;
            let mut encoder = gpu.encoder("frame");
            gpu.stamp(&mut encoder, None);
            for phase in Phase::ALL {
                sample.encode(phase, &mut encoder)?;
                gpu.stamp(&mut encoder, Some(phase.name()));
                if let Some(report) = &mut manner.on_phase_done {
                    gpu.finish(std::mem::replace(&mut encoder, gpu.encoder("frame")))?;
                    report(phase);
                }
            }
            gpu.queue.submit([encoder.finish()]);
            Ok((sample.linear().cloned(), sample.has_water))
        });
        match drawn? {
            Ok((linear, has_water)) => Ok(Some(Drawn { targets, linear, has_water })),
            Err(Stop::Unwanted) => Ok(None),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Gives up the targets, so that the next picture leaves what is in them alone.
    pub(crate) fn release_targets(&mut self) {
        self.targets = [None, None];
    }

    /// The users' shaders' results in the last full sample of the lit view.
    pub fn colours(&self) -> Result<Option<ColourReadback>, GpuError> {
        let Some((targets, _)) = &self.targets[Quality::Full as usize] else { return Ok(None) };
        let texels: Vec<[half::f16; 4]> =
            bytemuck::pod_collect_to_vec(&self.state.gpu.read_texture(targets.user_output[0].texture())?);
        let not_finite_count = texels.iter().filter(|texel| texel[3].to_f32() < 0.0).count();
        Ok(Some(ColourReadback { size_pixels: targets.size_pixels, texels, not_finite_count }))
    }

    /// Reads back a single pixel of what `colours` returns.
    pub fn colour_at(&self, share: glam::Vec2) -> Result<Option<Srgb>, GpuError> {
        let Some((targets, _)) = &self.targets[Quality::Full as usize] else { return Ok(None) };
        let pixel = pixel_at(share, targets.size_pixels);
        let bytes = self.state.gpu.read_texels(targets.user_output[0].texture(), pixel, [1, 1])?;
        Ok(Some(colour_of(bytemuck::pod_read_unaligned(&bytes))))
    }

    pub fn read(&self, output: &wgpu::TextureView) -> Result<Picture, GpuError> {
        let texture = output.texture();
        let bytes = self.state.gpu.read_texture(output.texture())?;
        Ok(Picture {
            width: texture.width() as usize,
            height: texture.height() as usize,
            pixels: bytes.as_chunks().0.to_vec(),
        })
    }
}
