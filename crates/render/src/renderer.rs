//! Drawing one sample of a picture: the passes, called in order.

use glam::{Mat4, Vec3Swizzles};
use talweg_core::components::{Camera, Sun};
use talweg_core::{Bounds, Diagnostic, Eye, Picture, Role, Srgb};
use talweg_fields::LAKE;
use talweg_gpu::{Gpu, GpuError};
use wgpu::BindingResource::{Sampler, TextureView};

use crate::frustum::Frustum;
use crate::lod::Detail;
use crate::passes::{self, FRAME_BINDINGS, PassResources, Purpose, SCENE_BINDINGS};
use crate::targets::{ShadowMaps, Targets};
use crate::uniforms::FrameUniform;
use crate::{FrameParams, GpuScene, Phase, Quality, UserPass, View};
use talweg_assets::UserBinder;

#[derive(Debug, thiserror::Error)]
pub enum DrawError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A loop in the shader of this role was cut short. The picture is as it was.
    #[error("{1}")]
    Loop(Role, Diagnostic),
}

pub struct Renderer {
    gpu: Gpu,
    /// By quality, so that going from draft to full and back allocates nothing.
    targets: [Option<(Targets, ShadowMaps)>; 2],
    /// For the eye, and for each shadow map.
    uniforms: [wgpu::Buffer; 3],
    samplers: [wgpu::Sampler; 3],
    binders: [UserBinder; 2],
    no_clouds: wgpu::TextureView,
}

/// Each pixel's colour before it was lit, and its roughness.
pub struct ColourReadback {
    size_pixels: [u32; 2],
    texels: Vec<[half::f16; 4]>,
    pub not_finite_count: usize,
}

impl ColourReadback {
    /// `share` runs from 0 to 1 across and down the picture.
    pub fn colour_at(&self, share: glam::Vec2) -> Srgb {
        let size = glam::UVec2::from(self.size_pixels);
        let pixel = (share * size.as_vec2()).as_uvec2().min(size - 1);
        let [red, green, blue, _] = self.texels[(pixel.y * size.x + pixel.x) as usize];
        Srgb::from_linear(glam::Vec3::from([red, green, blue].map(half::f16::to_f32)))
    }
}

impl GpuScene {
    /// The box that a camera frames: the land down to its base, and the frame around it.
    fn bounds(&self) -> Bounds {
        let half_size = self.ground.land.lattice.size_meters / 2.0;
        let (lowest, highest) = self.ground.height_range_meters;
        match &self.frame {
            Some(frame) => {
                let heights = (lowest.min(frame.bounds.low.y), highest.max(frame.bounds.high.y));
                Bounds::over(frame.bounds.low.xz(), frame.bounds.high.xz(), heights)
            }
            None => Bounds::over(-half_size, half_size, (lowest - 0.05 * half_size.max_element(), highest)),
        }
    }

    pub fn eye(&self, camera: &Camera, size_pixels: [u32; 2]) -> Eye {
        Eye::new(&self.carried(camera), size_pixels, self.bounds())
    }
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
        Self {
            gpu: gpu.clone(),
            targets: [None, None],
            uniforms: ["frame", "near shadow frame", "far shadow frame"]
                .map(|label| gpu.buffer(label, wgpu::BufferUsages::UNIFORM, size_of::<FrameUniform>())),
            samplers: [gpu.sampler(wgpu::AddressMode::ClampToEdge), gpu.sampler(wgpu::AddressMode::Repeat), comparison],
            binders: [(); 2].map(|()| UserBinder::new(gpu)),
            no_clouds: gpu.volume_of("no clouds", [1; 3], wgpu::TextureFormat::Rg8Unorm, &[0; 2]),
        }
    }

    /// Adds sample `sample_number` to the picture, and returns it in sRGB. Sample 0 starts a new picture.
    ///
    /// With `on_phase_done`, each pass is waited for and then reported, so that it can be timed.
    pub fn draw(
        &mut self,
        gpu_scene: &GpuScene,
        params: &FrameParams,
        sample_number: u32,
        mut on_phase_done: Option<&mut dyn FnMut(Phase)>,
    ) -> Result<wgpu::TextureView, DrawError> {
        let (gpu, _span) = (self.gpu.clone(), tracing::debug_span!("draw", sample_number).entered());
        let wanted_texels = gpu_scene.scenery.sun.as_ref().unwrap_or(&Sun::default()).shadow_resolution;
        let shadow_texels = params.quality.pick(wanted_texels.min(512), wanted_texels);
        let kept = self.targets[params.quality as usize].take();
        let textures = match kept
            .filter(|(targets, maps)| (targets.size_pixels, maps.side_texels) == (params.size_pixels, shadow_texels))
        {
            Some(kept) => kept,
            None => gpu.scoped(|| (Targets::new(&gpu, params.size_pixels), ShadowMaps::new(&gpu, shadow_texels)))?,
        };
        let drawn = gpu.scoped(|| {
            let sample = Sample::new(self, gpu_scene, params, &textures, sample_number);
            let mut encoder = gpu.encoder("frame");
            for phase in Phase::ALL {
                encoder = sample.encode(phase, encoder)?;
                if let Some(report) = &mut on_phase_done {
                    gpu.finish(std::mem::replace(&mut encoder, gpu.encoder("frame")))?;
                    report(phase);
                }
            }
            gpu.queue.submit([encoder.finish()]);
            Ok(textures.0.output.clone())
        });
        self.targets[params.quality as usize] = Some(textures);
        drawn?
    }

    /// The users' shaders' results in the last full sample of the lit view.
    pub fn colours(&self) -> Result<Option<ColourReadback>, GpuError> {
        let Some((targets, _)) = &self.targets[Quality::Full as usize] else { return Ok(None) };
        let texels: Vec<[half::f16; 4]> =
            bytemuck::pod_collect_to_vec(&self.gpu.read_texture(targets.user_output[0].texture())?);
        let not_finite_count = texels.iter().filter(|texel| texel[3].to_f32() < 0.0).count();
        Ok(Some(ColourReadback { size_pixels: targets.size_pixels, texels, not_finite_count }))
    }

    pub fn read(&self, output: &wgpu::TextureView) -> Result<Picture, GpuError> {
        let (texture, bytes) = (output.texture(), self.gpu.read_texture(output.texture())?);
        Ok(Picture {
            width: texture.width() as usize,
            height: texture.height() as usize,
            pixels: bytes.as_chunks().0.to_vec(),
        })
    }
}

/// What the passes of one sample share.
struct Sample<'a> {
    renderer: &'a Renderer,
    gpu_scene: &'a GpuScene,
    params: &'a FrameParams,
    targets: &'a Targets,
    shadow_maps: &'a ShadowMaps,
    eye: Eye,
    detail: Detail<'a>,
    frame: FrameUniform,
    cascade_count: usize,
    scene_bindings: wgpu::BindGroup,
    has_water: bool,
}

impl<'a> Sample<'a> {
    fn new(
        renderer: &'a Renderer,
        gpu_scene: &'a GpuScene,
        params: &'a FrameParams,
        (targets, shadow_maps): &'a (Targets, ShadowMaps),
        sample_number: u32,
    ) -> Self {
        let (gpu, ground) = (&renderer.gpu, &**gpu_scene.ground);
        let eye = gpu_scene.eye(&params.camera, params.size_pixels);
        let mut frame = FrameUniform::new(gpu_scene, params, &eye, sample_number);
        // Triangles of a few pixels would turn a wireframe into a solid.
        let detail =
            Detail::new(ground, &eye, if frame.has_wireframe != 0 { 10.0 } else { params.quality.pick(3.0, 2.0) });
        let mut bounds = gpu_scene.bounds();
        (frame.base_meters, frame.finest_reach_meters) = (bounds.low.y, detail.finest_reach_meters);

        bounds.high.y += gpu_scene.batches().map(|batch| batch.tallest_meters()).fold(0.0, f32::max);
        let clearance_meters = eye.position.y - ground.land.ground_at(eye.position.xz()).y;
        let near_meters = (0.8 * eye.distance_meters()).min(6.0 * clearance_meters.abs()).max(eye.near_meters());
        let cascades = passes::cascades(bounds, frame.sun_direction, &eye, near_meters, shadow_maps.side_texels);
        frame.set_cascades(&cascades);
        gpu.queue.write_buffer(&renderer.uniforms[0], 0, bytemuck::bytes_of(&frame));

        let [clamped, repeating, comparison] = renderer.samplers.each_ref().map(Sampler);
        let textures = [
            &ground.slopes,
            &ground.maps,
            ground.openness(
                gpu,
                &gpu_scene.passes,
                if frame.occlusion == 0.0 { Quality::Draft } else { params.quality },
            ),
            &gpu_scene.environment.panorama,
            &gpu_scene.environment.blurred,
            gpu_scene.cloud_noise.as_deref().unwrap_or(&renderer.no_clouds),
            &shadow_maps.both,
        ];
        let first = [renderer.uniforms[0].as_entire_binding(), TextureView(&ground.heights), clamped, repeating];
        // A texture that is not there is never read, so any other can stand in.
        let last = [ground.stream.as_ref(), (params.view == View::Probe).then(|| ground.probe(gpu))]
            .map(|own| TextureView(own.unwrap_or(&ground.maps)));
        let scene_bindings =
            gpu.bind("scene", SCENE_BINDINGS, &[&first[..], &textures.map(TextureView), &[comparison], &last].concat());
        let has_water = params.view == View::Lit
            && (frame.sea_extent != 0 || ground.land.field(&LAKE).is_some() || ground.stream.is_some());
        let cascade_count = if frame.has_sun_shadows != 0 && sample_number == 0 { cascades.len() } else { 0 };
        Self {
            renderer,
            gpu_scene,
            params,
            targets,
            shadow_maps,
            eye,
            detail,
            frame,
            cascade_count,
            scene_bindings,
            has_water,
        }
    }

    fn encode(&self, phase: Phase, mut encoder: wgpu::CommandEncoder) -> Result<wgpu::CommandEncoder, DrawError> {
        let (gpu, screen, targets) = (&self.renderer.gpu, &self.gpu_scene.passes.screen, self.targets);
        let (has_clouds, sample_number) = (self.frame.cloud_extent != 0, self.frame.sample_number as u32);
        let resources = PassResources { gpu, targets, scene: &self.scene_bindings, has_clouds, sample_number };
        let is_lit = self.params.view == View::Lit;
        match phase {
            // Shadows use the eye's own levels of detail, so that a surface is never shaded by a coarser self.
            Phase::Shadow => (0..self.cascade_count).for_each(|index| {
                let clip_from_world = self.frame.shadow_from_world[index];
                let uniform = FrameUniform { clip_from_world, ..self.frame };
                gpu.queue.write_buffer(&self.renderer.uniforms[1 + index], 0, bytemuck::bytes_of(&uniform));
                let mut pass = passes::begin_raster("shadow", &mut encoder, &[], &self.shadow_maps.each[index]);
                pass.set_bind_group(0, &self.frame_bindings(1 + index), &[]);
                self.draw_meshes(&mut pass, Purpose::Shadow, clip_from_world);
            }),
            Phase::Geometry => {
                let mut pass =
                    passes::begin_raster("geometry", &mut encoder, &[&targets.albedo, &targets.normal], &targets.depth);
                pass.set_bind_group(0, &self.frame_bindings(0), &[]);
                self.draw_meshes(&mut pass, Purpose::Geometry, self.frame.clip_from_world);
            }
            Phase::Colour if is_lit => {
                return self
                    .with_user(0, &self.gpu_scene.colour, encoder, |encoder, user| resources.colour(encoder, user));
            }
            Phase::Shade if is_lit => screen.shade(&resources, &mut encoder),
            Phase::Shade => screen.view(&resources, &mut encoder),
            Phase::WaterSurface if self.has_water => {
                return self.with_user(1, &self.gpu_scene.water, encoder, |encoder, user| {
                    resources.water_surface(encoder, user)
                });
            }
            Phase::Water if self.has_water => screen.water(&resources, &mut encoder),
            Phase::Bloom if self.frame.bloom > 0.0 => {
                self.gpu_scene.passes.bloom.encode(gpu, &mut encoder, targets, &self.frame_bindings(0))
            }
            Phase::Colour | Phase::WaterSurface | Phase::Water | Phase::Bloom => {}
            Phase::Atmosphere => {
                screen.atmosphere(&resources, &mut encoder, self.has_water, self.frame.haze_meters > 0.0)
            }
            Phase::Tonemap => screen.tonemap(&resources, &mut encoder, &self.frame_bindings(0)),
        }
        Ok(encoder)
    }

    fn frame_bindings(&self, uniform: usize) -> wgpu::BindGroup {
        let [clamped, repeating, _] = self.renderer.samplers.each_ref().map(Sampler);
        let (frame, heights) =
            (self.renderer.uniforms[uniform].as_entire_binding(), TextureView(&self.gpu_scene.ground.heights));
        self.renderer.gpu.bind("frame", FRAME_BINDINGS, &[frame, heights, clamped, repeating])
    }

    fn draw_meshes(&self, pass: &mut wgpu::RenderPass, purpose: Purpose, clip_from_world: Mat4) {
        let (passes, frustum) = (&self.gpu_scene.passes, Frustum::of(clip_from_world));
        passes.terrain.draw(&self.renderer.gpu, pass, purpose, &self.detail.patches(frustum, self.frame.base_meters));
        if let Some(frame) = &self.gpu_scene.frame {
            passes.mesh.draw(pass, purpose, (&frame.part, &frame.material), None);
        }
        for batch in self.gpu_scene.batches().filter(|_| self.params.view == View::Lit) {
            for (part, ranges) in batch.visible(&self.eye, frustum, self.frame.least_scatter_pixels) {
                passes.mesh.draw(pass, purpose, (part, &batch.material), Some((&batch.copies, &ranges)));
            }
        }
    }

    /// Encodes a pass that runs a user's shader. If that has loops, it is waited for, so that a loop that was cut
    /// short never reaches the picture.
    fn with_user(
        &self,
        slot: usize,
        user: &UserPass,
        mut encoder: wgpu::CommandEncoder,
        encode: impl FnOnce(&mut wgpu::CommandEncoder, (&wgpu::RenderPipeline, &wgpu::BindGroup)),
    ) -> Result<wgpu::CommandEncoder, DrawError> {
        let (binder, ground, shader) = (&self.renderer.binders[slot], &self.gpu_scene.ground, &user.inputs.shader);
        encode(&mut encoder, (&user.pipeline, &binder.bind(&user.inputs, &ground.land.domain(), &ground.heights)));
        if !shader.has_loops() {
            return Ok(encoder);
        }
        match binder.loop_fault(encoder)? {
            Some(fault) => Err(DrawError::Loop(shader.role, shader.explain(fault, user.inputs.loop_budget))),
            None => Ok(self.renderer.gpu.encoder("frame")),
        }
    }
}
