//! The passes that work pixel by pixel, each with the shader of the same name.

use std::slice::from_ref;
use std::sync::OnceLock;

use talweg_gpu::Binding::{Texture, UnfilteredTexture};
use talweg_gpu::{Binding, Gpu};
use talweg_scene::Role;
use wgpu::BindingResource::TextureView as View;
use wgpu::{BindGroup, Color, CommandEncoder, LoadOp, RenderPipeline, ShaderModule};

use super::fullscreen::{ByClouds, FullscreenPipeline, Pixels, TOWARD_CONSTANT, begin, draw};
use super::{Band, FRAME_BINDINGS, SCENE_BINDINGS};
use crate::targets::{HDR, OUTPUT, Targets};

/// The bindings of `render/gbuffer_read.wgsl` and `render/user_output.wgsl`. A pass takes those that are finished before it.
/// With `SCENE_BINDINGS` they make the 16 textures that any device can bind.
const EARLIER: &[Binding] = &[UnfilteredTexture, Texture, Texture, Texture, Texture, Texture];
const GBUFFER: usize = 3;
const WITH_GRID_TEXELS: usize = 5;
const CLEAR: LoadOp<Color> = LoadOp::Clear(Color::TRANSPARENT);
/// The background of the views that are not lit. Its alpha is the sky's depth.
const STUDIO: LoadOp<Color> = LoadOp::Clear(Color { r: 0.012, g: 0.014, b: 0.018, a: 60_000.0 });

pub struct ScreenPasses {
    grid_texels: RenderPipeline,
    shade: ByClouds<RenderPipeline>,
    sky: RenderPipeline,
    view: RenderPipeline,
    water: ByClouds<RenderPipeline>,
    atmosphere: ByClouds<RenderPipeline>,
    clear_atmosphere: RenderPipeline,
    tonemap: RenderPipeline,
    tonemap_smoothed: RenderPipeline,
    /// Kept for the pipelines that few scenes need, which are made on first use.
    shade_module: ShaderModule,
    /// Kept for `foggy_atmosphere`, which is made on first use.
    atmosphere_module: ShaderModule,
    night_sky: OnceLock<RenderPipeline>,
    tinted_shade: ByClouds<OnceLock<RenderPipeline>>,
    foggy_atmosphere: ByClouds<OnceLock<RenderPipeline>>,
}

/// What the passes of one sample share.
pub struct PassResources<'a> {
    pub gpu: &'a Gpu,
    pub targets: &'a Targets,
    pub scene: &'a BindGroup,
    pub has_clouds: bool,
    pub has_fog: bool,
    pub has_haze: bool,
    pub has_water: bool,
    pub tints_mask: bool,
    pub is_night: bool,
    pub sample_number: u32,
    pub band: Band,
}

pub fn user_pipeline(gpu: &Gpu, module: &ShaderModule, user: &[Binding], role: Role) -> RenderPipeline {
    let is_water = role == Role::WATER;
    let (pixels, earlier) = if is_water { (Pixels::Marking, GBUFFER) } else { (Pixels::Drawn, WITH_GRID_TEXELS) };
    let first = if is_water { SCENE_BINDINGS } else { FRAME_BINDINGS };
    let groups = &[first, user, &EARLIER[..earlier]];
    let targets = &[HDR; 3].map(|format| Some(format.into()));
    FullscreenPipeline { module, entry_point: "draw", groups, targets, pixels }.build(gpu)
}

impl PassResources<'_> {
    fn earlier(&self, count: usize) -> BindGroup {
        self.earlier_with(&self.targets.albedo, count)
    }

    fn earlier_with(&self, albedo: &wgpu::TextureView, count: usize) -> BindGroup {
        let Targets { depth_copy, normal, user_output: [first, second, third], .. } = self.targets;
        self.gpu.bind(
            "earlier passes",
            &EARLIER[..count],
            &[depth_copy, albedo, normal, first, second, third].map(View)[..count],
        )
    }

    fn no_user(&self) -> BindGroup {
        self.gpu.bind("no user's shader", &[], &[])
    }

    pub fn colour(&self, encoder: &mut CommandEncoder, frame: &BindGroup, pipeline: &RenderPipeline, user: &BindGroup) {
        let Targets { depth, depth_copy, albedo, normal, .. } = self.targets;
        let [first, second] = &self.targets.grid_texels();
        let earlier = self.gpu.bind(
            "earlier passes",
            &EARLIER[..WITH_GRID_TEXELS],
            &[depth_copy, albedo, normal, first, second].map(View),
        );
        let groups = [frame, user, &earlier];
        let depth = (depth, Pixels::Drawn);
        let mut pass = begin("colour", encoder, self.band, &groups, &self.targets.user_output, CLEAR, Some(depth));
        draw(&mut pass, pipeline);
    }

    pub fn water_surface(&self, encoder: &mut CommandEncoder, pipeline: &RenderPipeline, user: &BindGroup) {
        let groups = [self.scene, user, &self.earlier(GBUFFER)];
        let depth = (&self.targets.wet, Pixels::Marking);
        let mut pass =
            begin("water surface", encoder, self.band, &groups, &self.targets.user_output, LoadOp::Load, Some(depth));
        draw(&mut pass, pipeline);
    }
}

const LIGHT_GROUPS: &[&[Binding]] = &[SCENE_BINDINGS, &[], EARLIER];
const HDR_TARGET: wgpu::ColorTargetState =
    wgpu::ColorTargetState { format: HDR, blend: None, write_mask: wgpu::ColorWrites::ALL };

fn shade_pipeline(module: &ShaderModule) -> FullscreenPipeline<'_> {
    FullscreenPipeline {
        module,
        entry_point: "draw",
        groups: LIGHT_GROUPS,
        targets: &[Some(HDR_TARGET)],
        pixels: Pixels::Drawn,
    }
}

fn atmosphere_pipeline(module: &ShaderModule) -> FullscreenPipeline<'_> {
    let targets = &[Some(wgpu::ColorTargetState { blend: Some(TOWARD_CONSTANT), ..HDR_TARGET })];
    FullscreenPipeline {
        module,
        entry_point: "draw",
        groups: &[SCENE_BINDINGS, &[], &[Texture; 2]],
        targets,
        pixels: Pixels::All,
    }
}

impl ScreenPasses {
    pub fn new(gpu: &Gpu, [grid_texels, shade, view, water, atmosphere, tonemap]: &[ShaderModule; 6]) -> Self {
        let shade_module = shade.clone();
        let atmosphere_module = atmosphere.clone();
        let shade = shade_pipeline(shade);
        let groups = &[SCENE_BINDINGS, &[], &EARLIER[..GBUFFER]];
        let targets = &[HDR; 2].map(|format| Some(format.into()));
        let grid_texels = FullscreenPipeline { module: grid_texels, groups, targets, ..shade };
        let water = FullscreenPipeline { module: water, pixels: Pixels::Empty, ..shade };
        let atmosphere = atmosphere_pipeline(atmosphere);
        let tonemap = FullscreenPipeline {
            module: tonemap,
            groups: &[FRAME_BINDINGS, &[Texture; 2]],
            targets: &[Some(OUTPUT.into())],
            ..atmosphere
        };
        Self {
            shade_module,
            atmosphere_module,
            night_sky: OnceLock::new(),
            tinted_shade: Default::default(),
            foggy_atmosphere: Default::default(),
            grid_texels: grid_texels.build(gpu),
            shade: shade.build_by_clouds(gpu),
            sky: FullscreenPipeline { entry_point: "draw_sky", pixels: Pixels::Empty, ..shade }.build(gpu),
            view: FullscreenPipeline { module: view, ..shade }.build(gpu),
            water: water.build_by_clouds(gpu),
            atmosphere: atmosphere.build_by_clouds(gpu),
            clear_atmosphere: FullscreenPipeline { entry_point: "draw_clear", ..atmosphere }.build(gpu),
            tonemap: tonemap.build(gpu),
            tonemap_smoothed: FullscreenPipeline { entry_point: "draw_smoothed", ..tonemap }.build(gpu),
        }
    }

    fn begin_lit<'a>(
        resources: &PassResources,
        encoder: &'a mut CommandEncoder,
        load: LoadOp<Color>,
    ) -> wgpu::RenderPass<'a> {
        let groups = [resources.scene, &resources.no_user(), &resources.earlier(EARLIER.len())];
        begin(
            "light",
            encoder,
            resources.band,
            &groups,
            from_ref(&resources.targets.lit),
            load,
            Some((&resources.targets.depth, Pixels::Drawn)),
        )
    }

    pub fn grid_texels(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let groups = [resources.scene, &resources.no_user(), &resources.earlier(GBUFFER)];
        let targets = resources.targets;
        let depth = Some((&targets.depth, Pixels::Drawn));
        let mut pass = begin("grid texels", encoder, resources.band, &groups, &targets.grid_texels(), CLEAR, depth);
        draw(&mut pass, &self.grid_texels);
    }

    pub fn shade(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let &PassResources { gpu, has_clouds, .. } = resources;
        let mut pass = Self::begin_lit(resources, encoder, CLEAR);
        let surfaces = if resources.tints_mask {
            self.tinted_shade.get(has_clouds).get_or_init(|| {
                let tinted = FullscreenPipeline { entry_point: "draw_tinted", ..shade_pipeline(&self.shade_module) };
                tinted.build_with(gpu, &[("0", f64::from(has_clouds))])
            })
        } else {
            self.shade.get(has_clouds)
        };
        draw(&mut pass, surfaces);

        let sky = if resources.is_night {
            self.night_sky.get_or_init(|| {
                let night_sky = FullscreenPipeline {
                    entry_point: "draw_night_sky",
                    pixels: Pixels::Empty,
                    ..shade_pipeline(&self.shade_module)
                };
                night_sky.build(gpu)
            })
        } else {
            &self.sky
        };
        draw(&mut pass, sky);
    }

    pub fn view(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        draw(&mut Self::begin_lit(resources, encoder, STUDIO), &self.view);
    }

    pub fn water(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let groups =
            [resources.scene, &resources.no_user(), &resources.earlier_with(&resources.targets.lit, EARLIER.len())];
        let targets = resources.targets;
        let mut pass = begin(
            "water",
            encoder,
            resources.band,
            &groups,
            from_ref(&targets.watered),
            CLEAR,
            Some((&targets.wet, Pixels::Empty)),
        );
        draw(&mut pass, self.water.get(resources.has_clouds));
    }

    /// Adds haze, fog and clouds, and takes the result into the mean with the weight of one more sample.
    pub fn atmosphere(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let Targets { lit, watered, mean, .. } = resources.targets;
        let sources = resources.gpu.bind(
            "atmosphere",
            &[Texture; 2],
            &[lit, if resources.has_water { watered } else { lit }].map(View),
        );
        let load = if resources.sample_number == 0 { CLEAR } else { LoadOp::Load };
        let mut pass = begin(
            "atmosphere",
            encoder,
            resources.band,
            &[resources.scene, &resources.no_user(), &sources],
            from_ref(mean),
            load,
            None,
        );
        let weight = 1.0 / f64::from(resources.sample_number + 1);
        pass.set_blend_constant(Color { r: weight, g: weight, b: weight, a: weight });
        let &PassResources { gpu, has_clouds, has_fog, has_haze, .. } = resources;
        let pipeline = if has_fog {
            self.foggy_atmosphere.get(has_clouds).get_or_init(|| {
                atmosphere_pipeline(&self.atmosphere_module)
                    .build_with(gpu, &[("0", f64::from(has_clouds)), ("1", 1.0)])
            })
        } else if has_haze || has_clouds {
            self.atmosphere.get(has_clouds)
        } else {
            &self.clear_atmosphere
        };
        draw(&mut pass, pipeline);
    }

    pub fn tonemap(&self, resources: &PassResources, encoder: &mut CommandEncoder, frame: &BindGroup) {
        let mean = resources.gpu.bind(
            "tonemap",
            &[Texture; 2],
            &[&resources.targets.mean, &resources.targets.bloom[0]].map(View),
        );
        let mut pass = begin(
            "tonemap",
            encoder,
            resources.band,
            &[frame, &mean],
            from_ref(&resources.targets.output),
            CLEAR,
            None,
        );
        draw(&mut pass, if resources.sample_number == 0 { &self.tonemap_smoothed } else { &self.tonemap });
    }
}
