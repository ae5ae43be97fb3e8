//! The passes of one sample of a picture.

mod finishing;
mod geometry;
mod user_shaders;

use std::cell::OnceCell;

use glam::Vec3Swizzles;
use talweg_fields::LAKE;
use talweg_gpu::{Gpu, GpuError, SubmissionBudget};
use talweg_scene::Eye;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::CommandEncoder;

use geometry::VisibleMeshes;
pub(crate) use geometry::cell_radians;
pub(crate) use user_shaders::UserShaderState;

use crate::displacement::DisplacedMesh;
use crate::lod::TerrainLod;
use crate::passes::{Band, FRAME_BINDINGS, Features, PassResources, SCENE_BINDINGS};
use crate::targets::{ShadowMaps, Targets, Tile};
use crate::uniforms::FrameUniform;
use crate::{DrawError, Environment, FrameParams, GpuScene, Phase, Quality, View, passes};

/// The pixels in one submission of a built-in pass. The costliest such pass marches through clouds.
const PIXELS_A_BAND: SubmissionBudget = SubmissionBudget { software: 1 << 22, integrated: 1 << 19, discrete: 1 << 22 };
/// The fewest bands in a pass that can be interrupted. A draft has a quarter of the pixels, so each band takes less
/// time than a draft's whole pass.
const BANDS_WHEN_YIELDING: u32 = 6;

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
    pub sky: UserShaderState,
    pub image: UserShaderState,
    /// What is bound in place of what a scene lacks. None of it is read, but for the one texel of no holes.
    pub no_clouds: wgpu::TextureView,
    pub no_holes: wgpu::TextureView,
    pub no_list: wgpu::Buffer,
}

/// What a sample is drawn into.
#[derive(Clone, Copy)]
pub(crate) struct Canvas<'a> {
    pub targets: &'a Targets,
    pub shadow_maps: &'a ShadowMaps,
    pub displaced: Option<&'a DisplacedMesh>,
    pub tile: Option<Tile<'a>>,
    /// Whether the picture is wanted before tone mapping too.
    pub keeps_linear: bool,
}

/// What the passes of one sample share.
pub(crate) struct Sample<'a> {
    renderer: &'a RendererState,
    /// Says whether to abandon the sample. If set, each band is waited for, and this is called after it.
    pub is_unwanted: Option<&'a dyn Fn() -> bool>,
    gpu_scene: &'a GpuScene,
    params: &'a FrameParams,
    canvas: Canvas<'a>,
    eye: Eye,
    lod: TerrainLod<'a>,
    frame: FrameUniform,
    cascade_count: usize,
    scene_bindings: wgpu::BindGroup,
    /// What the eye sees, once the geometry pass has chosen it.
    visible: OnceCell<VisibleMeshes<'a>>,
    pub has_water: bool,
}

impl<'a> Sample<'a> {
    pub fn new(
        renderer: &'a RendererState,
        gpu_scene: &'a GpuScene,
        params: &'a FrameParams,
        canvas: Canvas<'a>,
        sample_number: u32,
    ) -> Self {
        let gpu = &renderer.gpu;
        let ground = &**gpu_scene.ground;
        let eye = gpu_scene.eye(&params.camera, params.size_pixels);
        let mut frame = FrameUniform::new(gpu_scene, params, &eye, sample_number);
        // Triangles of a few pixels would turn a wireframe into a solid.
        let lod =
            TerrainLod::new(ground, &eye, if frame.has_wireframe != 0 { 10.0 } else { params.quality.pick(3.0, 2.0) });
        frame.base_meters = gpu_scene.bounds().low.y;
        frame.finest_reach_meters = lod.finest_reach_meters;
        if let Some(tile) = &canvas.tile {
            frame.set_tile(tile);
        }
        if let Some(displaced) = canvas.displaced {
            frame.set_displacement(displaced.focus());
        }

        let mut bounds = gpu_scene.bounds_with_solids();
        bounds.high.y += gpu_scene.batches().map(|batch| batch.tallest_meters()).fold(0.0, f32::max);
        let clearance_meters = eye.position.y - ground.land.ground_at(eye.position.xz()).y;
        frame.clearance_meters = clearance_meters;
        frame.lod_height_meters = lod.height_meters;
        let near_meters = (0.8 * eye.distance_meters()).min(6.0 * clearance_meters.abs()).max(eye.near_meters());
        // The finest shadow map must cover a whole tree.
        let trees = gpu_scene.batches().filter(|batch| batch.is_detailed());
        let near_meters = trees.map(|batch| batch.size_meters()).fold(near_meters, f32::max);
        let cascades = passes::cascades(bounds, frame.sun_direction, &eye, near_meters, canvas.shadow_maps);
        frame.set_cascades(&cascades);
        gpu.queue.write_buffer(&renderer.uniforms[0], 0, bytemuck::bytes_of(&frame));

        let has_water = params.view == View::Lit
            && (frame.sea_extent != 0 || ground.land.fields.contains_key(&LAKE) || ground.stream.is_some());
        let cascade_count = if frame.has_sun_shadows != 0 && sample_number == 0 { cascades.len() } else { 0 };
        Self {
            renderer,
            is_unwanted: None,
            gpu_scene,
            params,
            canvas,
            eye,
            lod,
            frame,
            cascade_count,
            scene_bindings: renderer.scene_bindings(gpu_scene, params, canvas.shadow_maps, &gpu_scene.environment),
            visible: OnceCell::new(),
            has_water,
        }
    }

    pub fn encode(&self, phase: Phase, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let passes = &self.gpu_scene.passes;
        let screen = &passes.screen;
        let is_lit = self.params.view == View::Lit;
        match phase {
            Phase::Displacement => self.displace(encoder),
            Phase::Shadow => {
                for index in 0..self.cascade_count {
                    self.draw_shadow_map(index, encoder)?;
                }
                Ok(())
            }
            Phase::Geometry => self.draw_geometry(encoder),
            Phase::Colour if is_lit => {
                self.in_bands(encoder, &|resources, encoder| screen.grid_texels(resources, encoder))?;
                self.with_user(&self.renderer.colour, &self.gpu_scene.colour, encoder, |resources, encoder, user| {
                    resources.colour(encoder, user)
                })?;
                self.finish_models(encoder)
            }
            Phase::Shade if is_lit => {
                self.in_bands(encoder, &|resources, encoder| screen.shade(resources, encoder))?;
                self.paint_sky(encoder)
            }
            Phase::Shade => self.in_bands(encoder, &|resources, encoder| screen.view(resources, encoder)),
            Phase::WaterSurface if self.has_water => {
                self.in_bands(encoder, &|resources, encoder| screen.water_points(resources, encoder))?;
                self.with_user(&self.renderer.water, &self.gpu_scene.water, encoder, |resources, encoder, user| {
                    resources.water_surface(encoder, user)
                })
            }
            Phase::Water if self.has_water => {
                self.in_bands(encoder, &|resources, encoder| screen.water(resources, encoder))?;
                let Some((_, count)) = self.gpu_scene.ground.waterfalls else { return Ok(()) };
                self.in_bands(encoder, &|resources, encoder| passes.waterfall.encode(resources, encoder, count))
            }
            Phase::Colour | Phase::WaterSurface | Phase::Water => Ok(()),
            Phase::Atmosphere => self.in_bands(encoder, &|resources, encoder| screen.atmosphere(resources, encoder)),
            Phase::Bloom => self.defocus_and_bloom(encoder),
            Phase::Tonemap => self.tonemap(encoder),
        }
    }

    fn in_bands(
        &self,
        encoder: &mut CommandEncoder,
        encode: &dyn Fn(&PassResources, &mut CommandEncoder),
    ) -> Result<(), Stop> {
        self.in_bands_of(self.renderer.gpu.budget(PIXELS_A_BAND), encoder, encode)
    }

    fn in_bands_of(
        &self,
        pixels_a_band: usize,
        encoder: &mut CommandEncoder,
        encode: &dyn Fn(&PassResources, &mut CommandEncoder),
    ) -> Result<(), Stop> {
        let gpu = &self.renderer.gpu;
        let [width, height] = self.canvas.targets.size_pixels;
        let count = height.div_ceil((pixels_a_band / width as usize).clamp(1, height as usize) as u32);
        let features = Features {
            has_clouds: self.frame.cloud_extent != 0,
            has_fog: self.frame.fog_depth_meters > 0.0,
            has_solids: self.gpu_scene.solids.is_some(),
            has_waterfalls: self.gpu_scene.ground.waterfalls.is_some(),
            is_composed: self.is_composed(),
        };
        let frame = &self.frame_bindings(0);
        for band in Band::all(if self.is_unwanted.is_some() { count.max(BANDS_WHEN_YIELDING) } else { count }) {
            let resources = PassResources {
                gpu,
                targets: self.canvas.targets,
                scene: &self.scene_bindings,
                frame,
                features,
                tints_mask: self.gpu_scene.tints_mask,
                has_haze: self.frame.haze_meters > 0.0,
                has_water: self.has_water,
                is_night: self.frame.moon_and_stars.x > 0.0,
                sample_number: self.frame.sample_number as u32,
                band,
            };
            encode(&resources, encoder);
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
}

impl RendererState {
    fn scene_bindings(
        &self,
        gpu_scene: &GpuScene,
        params: &FrameParams,
        shadow_maps: &ShadowMaps,
        sky: &Environment,
    ) -> wgpu::BindGroup {
        let gpu = &self.gpu;
        let ground = &**gpu_scene.ground;
        let [clamped, repeating, comparison] = self.samplers.each_ref().map(Sampler);
        let is_occluded = gpu_scene.scenery.sky.as_ref().is_none_or(|sky| sky.occlusion != 0.0);
        let textures = [
            &ground.slopes,
            &ground.maps,
            ground.openness(gpu, &gpu_scene.passes, if is_occluded { params.quality } else { Quality::Draft }),
            &sky.panorama,
            &sky.blurred,
            gpu_scene.cloud_noise.as_deref().unwrap_or(&self.no_clouds),
            &shadow_maps.all,
        ];
        let first = [
            self.uniforms[0].as_entire_binding(),
            TextureView(&ground.heights),
            clamped,
            repeating,
            ground.close_ups.buffer.as_entire_binding(),
        ];
        // A texture that is not there is never read, so any other can stand in.
        let probe = (params.view == View::Probe || gpu_scene.tints_mask).then(|| ground.probe(gpu));
        let optional = [ground.stream.as_ref(), probe].map(|texture| TextureView(texture.unwrap_or(&ground.maps)));
        let lists = [
            gpu_scene.solids.as_ref().map(|solids| &solids.enclosures),
            ground.waterfalls.as_ref().map(|(buffer, _)| buffer),
        ];
        let lists = lists.map(|buffer| buffer.unwrap_or(&self.no_list).as_entire_binding());
        gpu.bind(
            "scene",
            SCENE_BINDINGS,
            &[&first[..], &textures.map(TextureView), &[comparison], &optional, &lists].concat(),
        )
    }
}
