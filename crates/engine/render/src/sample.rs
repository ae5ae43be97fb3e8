//! The passes of one sample of a picture.

use std::cell::Cell;

use glam::{Mat4, Vec3, Vec3Swizzles};
use talweg_core::Key;
use talweg_fields::LAKE;
use talweg_gpu::{Gpu, GpuError, SubmissionBudget};
use talweg_loader::UserBinder;
use talweg_scene::Eye;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::CommandEncoder;

use crate::frustum::Frustum;
use crate::lod::TerrainLod;
use crate::passes::{Band, Draw, FRAME_BINDINGS, PassResources, Patches, Purpose, SCENE_BINDINGS};
use crate::props::Viewpoint;
use crate::targets::{ShadowMaps, Targets};
use crate::uniforms::FrameUniform;
use crate::{DrawError, FrameParams, GpuScene, Ground, Phase, Quality, UserPass, View, passes};

/// The pixels in one submission of a built-in pass. The costliest such pass marches through clouds.
const PIXELS_A_BAND: SubmissionBudget = SubmissionBudget { software: 1 << 22, integrated: 1 << 19, discrete: 1 << 22 };
/// The fewest bands in a pass that can be interrupted. A draft has a quarter of the pixels, so each band takes less
/// time than a draft's whole pass.
const BANDS_WHEN_YIELDING: u32 = 6;
/// A user's loops first get as many iterations as fit in one submission, but at least this many.
const LEAST_ITERATIONS: u32 = 64;
/// The factor by which the loop budget grows each time that it proves too small.
const ITERATIONS_GROWTH: u32 = 8;

/// Why a sample was not finished.
pub(crate) enum Stop {
    Failed(DrawError),
    Unwanted,
}

impl From<GpuError> for Stop {
    fn from(error: GpuError) -> Self {
        Self::Failed(error.into())
    }
}

/// What is kept from one sample to the next, besides its targets.
pub(crate) struct RendererState {
    pub gpu: Gpu,
    /// The frame uniforms: one buffer for the eye, and one for each shadow map.
    pub uniforms: [wgpu::Buffer; 4],
    pub samplers: [wgpu::Sampler; 3],
    pub colour: UserShaderState,
    pub water: UserShaderState,
    pub no_clouds: wgpu::TextureView,
}

/// What is kept between samples for the colour shader, or for the water shader.
pub(crate) struct UserShaderState {
    binder: UserBinder,
    /// A shader's key, and the largest loop budget that has proved too small for that shader.
    too_few_iterations: Cell<(Key, u32)>,
}

impl UserShaderState {
    pub fn new(gpu: &Gpu) -> Self {
        Self { binder: UserBinder::new(gpu), too_few_iterations: Cell::default() }
    }
}

/// The geometry that the eye or a shadow map sees.
struct VisibleMeshes<'a> {
    patches: Patches,
    draws: Vec<Draw<'a>>,
}

/// What the passes of one sample share.
pub(crate) struct Sample<'a> {
    renderer: &'a RendererState,
    /// Says whether to abandon the sample. If set, each band is waited for, and this is called after it.
    pub is_unwanted: Option<&'a dyn Fn() -> bool>,
    gpu_scene: &'a GpuScene,
    params: &'a FrameParams,
    targets: &'a Targets,
    shadow_maps: &'a ShadowMaps,
    eye: Eye,
    lod: TerrainLod<'a>,
    frame: FrameUniform,
    cascade_count: usize,
    scene_bindings: wgpu::BindGroup,
    has_water: bool,
}

impl<'a> Sample<'a> {
    pub fn new(
        renderer: &'a RendererState,
        gpu_scene: &'a GpuScene,
        params: &'a FrameParams,
        targets: &'a Targets,
        shadow_maps: &'a ShadowMaps,
        sample_number: u32,
    ) -> Self {
        let gpu = &renderer.gpu;
        let ground = &**gpu_scene.ground;
        let eye = gpu_scene.eye(&params.camera, params.size_pixels);
        let mut frame = FrameUniform::new(gpu_scene, params, &eye, sample_number);
        // Triangles of a few pixels would turn a wireframe into a solid.
        let lod =
            TerrainLod::new(ground, &eye, if frame.has_wireframe != 0 { 10.0 } else { params.quality.pick(3.0, 2.0) });
        let mut bounds = gpu_scene.bounds();
        frame.base_meters = bounds.low.y;
        frame.finest_reach_meters = lod.finest_reach_meters;

        bounds.high.y += gpu_scene.batches().map(|batch| batch.tallest_meters()).fold(0.0, f32::max);
        let clearance_meters = eye.position.y - ground.land.ground_at(eye.position.xz()).y;
        frame.clearance_meters = clearance_meters;
        frame.lod_height_meters = lod.height_meters;
        let near_meters = (0.8 * eye.distance_meters()).min(6.0 * clearance_meters.abs()).max(eye.near_meters());
        // The finest shadow map must cover a whole tree.
        let trees = gpu_scene.batches().filter(|batch| batch.is_detailed());
        let near_meters = trees.map(|batch| batch.size_meters()).fold(near_meters, f32::max);
        let cascades = passes::cascades(bounds, frame.sun_direction, &eye, near_meters, shadow_maps);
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
            &shadow_maps.all,
        ];
        let first = [
            renderer.uniforms[0].as_entire_binding(),
            TextureView(&ground.heights),
            clamped,
            repeating,
            ground.close_ups.buffer.as_entire_binding(),
        ];
        // A texture that is not there is never read, so any other can stand in.
        let last =
            [ground.stream.as_ref(), (params.view == View::Probe || gpu_scene.tints_mask).then(|| ground.probe(gpu))]
                .map(|texture| TextureView(texture.unwrap_or(&ground.maps)));
        let scene_bindings =
            gpu.bind("scene", SCENE_BINDINGS, &[&first[..], &textures.map(TextureView), &[comparison], &last].concat());
        let has_water = params.view == View::Lit
            && (frame.sea_extent != 0 || ground.land.fields.contains_key(&LAKE) || ground.stream.is_some());
        let cascade_count = if frame.has_sun_shadows != 0 && sample_number == 0 { cascades.len() } else { 0 };
        Self {
            renderer,
            is_unwanted: None,
            gpu_scene,
            params,
            targets,
            shadow_maps,
            eye,
            lod,
            frame,
            cascade_count,
            scene_bindings,
            has_water,
        }
    }

    pub fn encode(&self, phase: Phase, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let gpu = &self.renderer.gpu;
        let screen = &self.gpu_scene.passes.screen;
        let is_lit = self.params.view == View::Lit;
        let in_bands = |encoder: &mut CommandEncoder, encode: &dyn Fn(&PassResources, &mut CommandEncoder)| {
            self.in_bands(gpu.budget(PIXELS_A_BAND), encoder, encode)
        };
        match phase {
            // Shadows use the eye's levels of detail, so that a surface is never shadowed by a coarser version of
            // itself.
            Phase::Shadow => {
                for index in 0..self.cascade_count {
                    self.encode_shadow_map(index, encoder)?;
                }
                Ok(())
            }
            Phase::Geometry => {
                let meshes = self.meshes(self.frame.clip_from_world, None)?;
                in_bands(encoder, &|&PassResources { targets, band, .. }, encoder| {
                    let mut pass = passes::begin_raster(
                        "geometry",
                        encoder,
                        &[&targets.albedo, &targets.normal, &targets.depth_copy],
                        &targets.depth,
                        band,
                    );
                    pass.set_bind_group(0, &self.frame_bindings(0), &[]);
                    self.draw_meshes(&mut pass, Purpose::Geometry, &meshes, band);
                })
            }
            Phase::Colour if is_lit => {
                in_bands(encoder, &|resources, encoder| screen.grid_texels(resources, encoder))?;
                self.with_user(
                    &self.renderer.colour,
                    &self.gpu_scene.colour,
                    encoder,
                    |resources, encoder, pipeline, user| {
                        resources.colour(encoder, &self.frame_bindings(0), pipeline, user)
                    },
                )
            }
            Phase::Shade if is_lit => in_bands(encoder, &|resources, encoder| screen.shade(resources, encoder)),
            Phase::Shade => in_bands(encoder, &|resources, encoder| screen.view(resources, encoder)),
            Phase::WaterSurface if self.has_water => self.with_user(
                &self.renderer.water,
                &self.gpu_scene.water,
                encoder,
                |resources, encoder, pipeline, user| resources.water_surface(encoder, pipeline, user),
            ),
            Phase::Water if self.has_water => in_bands(encoder, &|resources, encoder| screen.water(resources, encoder)),
            Phase::Bloom if self.frame.bloom > 0.0 => {
                self.gpu_scene.passes.bloom.encode(gpu, encoder, self.targets, &self.frame_bindings(0));
                Ok(())
            }
            Phase::Colour | Phase::WaterSurface | Phase::Water | Phase::Bloom => Ok(()),
            Phase::Atmosphere => in_bands(encoder, &|resources, encoder| screen.atmosphere(resources, encoder)),
            Phase::Tonemap => {
                in_bands(encoder, &|resources, encoder| screen.tonemap(resources, encoder, &self.frame_bindings(0)))
            }
        }
    }

    fn encode_shadow_map(&self, index: usize, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let gpu = &self.renderer.gpu;
        let clip_from_world = self.frame.shadow_from_world[index];
        let uniform = FrameUniform { clip_from_world, ..self.frame };
        gpu.queue.write_buffer(&self.renderer.uniforms[1 + index], 0, bytemuck::bytes_of(&uniform));
        let meshes = self.meshes(clip_from_world, Some(self.frame.shadow_scales[index].x))?;
        self.in_bands(gpu.budget(PIXELS_A_BAND), encoder, &|resources, encoder| {
            let mut pass = passes::begin_raster("shadow", encoder, &[], &self.shadow_maps.each[index], resources.band);
            pass.set_bind_group(0, &self.frame_bindings(1 + index), &[]);
            self.draw_meshes(&mut pass, Purpose::Shadow, &meshes, resources.band);
        })
    }

    fn in_bands(
        &self,
        pixels_a_band: usize,
        encoder: &mut CommandEncoder,
        encode: &dyn Fn(&PassResources, &mut CommandEncoder),
    ) -> Result<(), Stop> {
        let gpu = &self.renderer.gpu;
        let [width, height] = self.params.size_pixels;
        let count = height.div_ceil((pixels_a_band / width as usize).clamp(1, height as usize) as u32);
        let has_clouds = self.frame.cloud_extent != 0;
        let sample_number = self.frame.sample_number as u32;
        for band in Band::all(if self.is_unwanted.is_some() { count.max(BANDS_WHEN_YIELDING) } else { count }) {
            encode(
                &PassResources {
                    gpu,
                    targets: self.targets,
                    scene: &self.scene_bindings,
                    has_clouds,
                    tints_mask: self.gpu_scene.tints_mask,
                    has_fog: self.frame.fog_depth_meters > 0.0,
                    has_haze: self.frame.haze_meters > 0.0,
                    has_water: self.has_water,
                    is_night: self.frame.moon_and_stars.x > 0.0,
                    sample_number,
                    band,
                },
                encoder,
            );
            if let Some(is_unwanted) = self.is_unwanted {
                gpu.finish(std::mem::replace(encoder, gpu.encoder("frame")))?;
                if is_unwanted() {
                    return Err(Stop::Unwanted);
                }
            } else if count > 1 {
                gpu.queue.submit([std::mem::replace(encoder, gpu.encoder("frame")).finish()]);
            }
        }
        Ok(())
    }

    fn frame_bindings(&self, uniform: usize) -> wgpu::BindGroup {
        let [clamped, repeating, _] = self.renderer.samplers.each_ref().map(Sampler);
        let frame = self.renderer.uniforms[uniform].as_entire_binding();
        let heights = TextureView(&self.gpu_scene.ground.heights);
        let close_ups = self.gpu_scene.ground.close_ups.buffer.as_entire_binding();
        self.renderer.gpu.bind("frame", FRAME_BINDINGS, &[frame, heights, clamped, repeating, close_ups])
    }

    /// The land's patches and the copies that a view sees. `shadow_texel_meters` is set for a shadow map's view.
    fn meshes(&self, clip_from_world: Mat4, shadow_texel_meters: Option<f32>) -> Result<VisibleMeshes<'a>, Stop> {
        let frustum = Frustum::of(clip_from_world);
        let least_pixels = self.frame.least_scatter_pixels;
        let mut draws = Vec::new();
        let highest_meters = self.gpu_scene.ground.height_range_meters.1;
        // Copies are placed on the whole map's heights, and only their shader lifts them onto a close-up.
        let Ground { land, close_ups, .. } = &**self.gpu_scene.ground;
        let under_eye = self.eye.position.xz();
        let lift = Vec3::Y * (land.ground_at(under_eye).y - land.heights.sample(land.uv_of(under_eye)));
        let eye = &Eye { position: self.eye.position - lift, ..self.eye };
        let lift_meters = close_ups.deviation_meters;
        let viewpoint = Viewpoint { eye, frustum, least_pixels, shadow_texel_meters, highest_meters, lift_meters };
        for batch in self.gpu_scene.batches().filter(|_| self.params.view == View::Lit) {
            draws.extend(batch.draws(&self.renderer.gpu, &viewpoint).map_err(Stop::Failed)?);
        }
        let mut patches = self.lod.patches(frustum, self.frame.base_meters);
        if self.frame.horizon_relief >= 0.0 && shadow_texel_meters.is_none() {
            patches.far = crate::horizon::far_patches(&self.gpu_scene.ground, self.frame.horizon_relief, frustum);
        }
        Ok(VisibleMeshes { patches, draws })
    }

    fn draw_meshes(&self, pass: &mut wgpu::RenderPass, purpose: Purpose, meshes: &VisibleMeshes, band: Band) {
        let gpu = &self.renderer.gpu;
        let passes = &self.gpu_scene.passes;
        passes.terrain.draw(gpu, pass, purpose, &meshes.patches, band);
        if let Some(frame) = self.gpu_scene.frame.as_ref().filter(|_| band.is_first()) {
            passes.mesh.draw_fixed(gpu, pass, purpose, &frame.part, &frame.material);
        }
        for draw in &meshes.draws {
            passes.mesh.draw_copies(gpu, pass, purpose, draw, band);
        }
    }

    /// Encodes a pass that runs a user's shader. If the shader has loops, the pass is waited for, so that a loop that
    /// was cut short never reaches the picture.
    fn with_user(
        &self,
        state: &UserShaderState,
        user: &UserPass,
        encoder: &mut CommandEncoder,
        encode: impl Fn(&PassResources, &mut CommandEncoder, &wgpu::RenderPipeline, &wgpu::BindGroup),
    ) -> Result<(), Stop> {
        let gpu = &self.renderer.gpu;
        let ground = &self.gpu_scene.ground;
        let inputs = &user.inputs;
        let [width, height] = self.params.size_pixels.map(|side| side as usize);
        let key = inputs.shader.key;
        let most_iterations = inputs.iterations_for(width);
        loop {
            let (known_key, known_iterations) = state.too_few_iterations.get();
            let known_too_few = if known_key == key { known_iterations } else { 0 };
            let iterations = inputs
                .iterations_for(width * height)
                .max(LEAST_ITERATIONS)
                .max(known_too_few * ITERATIONS_GROWTH)
                .min(most_iterations);
            let group = state.binder.bind(inputs, iterations, &ground.land.domain(), &ground.heights);
            self.in_bands(gpu.shortened(inputs.threads_for(iterations)), encoder, &|resources, encoder| {
                encode(resources, encoder, &user.pipeline, &group)
            })?;
            if !inputs.shader.has_loops() {
                return Ok(());
            }
            match state.binder.loop_fault(std::mem::replace(encoder, gpu.encoder("frame")))? {
                None => return Ok(()),
                Some(_) if iterations < most_iterations => state.too_few_iterations.set((key, iterations)),
                Some(fault) => {
                    return Err(Stop::Failed(DrawError::Loop(inputs.shader.role, inputs.explain(fault, iterations))));
                }
            }
        }
    }
}
