//! The passes that work pixel by pixel, each with the shader of the same name.

use std::slice::from_ref;

use talweg_gpu::Binding::{Texture, UnfilteredTexture};
use talweg_gpu::{Binding, Gpu};
use wgpu::BindingResource::TextureView as View;
use wgpu::{BindGroup, Color, ColorTargetState, CommandEncoder, LoadOp, RenderPipeline, ShaderModule, TextureView};

use super::fullscreen::{FullscreenPipeline, Pixels, TOWARD_CONSTANT, begin, draw};
use super::variants::{Features, Variants};
use super::{Band, FRAME_BINDINGS, SCENE_BINDINGS};
use crate::targets::{HDR, OUTPUT, Targets, WATER_POINTS};

/// The bindings of `render/gbuffer_read.wgsl` and `render/user_output.wgsl`. A pass takes those that are finished before it.
/// With `SCENE_BINDINGS` they make the 16 textures that any device can bind.
pub(super) const EARLIER: &[Binding] = &[UnfilteredTexture, Texture, Texture, Texture, Texture, Texture];
pub(super) const GBUFFER: usize = 3;
pub(super) const CLEAR: LoadOp<Color> = LoadOp::Clear(Color::TRANSPARENT);
/// The background of the views that are not lit. Its alpha is the sky's depth.
const STUDIO: LoadOp<Color> = LoadOp::Clear(Color { r: 0.012, g: 0.014, b: 0.018, a: 60_000.0 });

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    GridTexels,
    Shade,
    TintedShade,
    Sky,
    NightSky,
    View,
    WaterPoints,
    Water,
    Atmosphere,
    ClearAtmosphere,
    Defocus,
    Compose,
    Tonemap,
    SmoothedTonemap,
}

pub struct ScreenPasses {
    /// In the order of `Passes::SHADERS`.
    modules: [ShaderModule; 8],
    pipelines: Variants<(Pass, Features)>,
}

/// What the passes of one sample share.
pub struct PassResources<'a> {
    pub gpu: &'a Gpu,
    pub targets: &'a Targets,
    pub scene: &'a BindGroup,
    pub frame: &'a BindGroup,
    pub features: Features,
    pub has_haze: bool,
    pub has_water: bool,
    pub tints_mask: bool,
    pub is_night: bool,
    pub sample_number: u32,
    pub band: Band,
}

impl PassResources<'_> {
    pub(super) fn earlier(&self, count: usize) -> BindGroup {
        self.earlier_with(&self.targets.albedo, count)
    }

    fn earlier_with(&self, albedo: &TextureView, count: usize) -> BindGroup {
        let Targets { depth_copy, normal, user_output: [first, second, third], .. } = self.targets;
        self.gpu.bind(
            "earlier passes",
            &EARLIER[..count],
            &[depth_copy, albedo, normal, first, second, third].map(View)[..count],
        )
    }

    pub(super) fn no_user(&self) -> BindGroup {
        self.gpu.bind("no user's shader", &[], &[])
    }

    pub(super) fn two_textures(&self, textures: [&TextureView; 2]) -> BindGroup {
        self.gpu.bind("two textures", &[Texture; 2], &textures.map(View))
    }
}

impl ScreenPasses {
    pub fn new(gpu: &Gpu, modules: &[ShaderModule; 8]) -> Self {
        use Pass::*;
        let passes = Self { modules: modules.clone(), pipelines: Variants::default() };
        // What most scenes need is compiled now, on the thread that plans and not the one that draws.
        for pass in
            [GridTexels, Shade, Sky, View, WaterPoints, Water, Atmosphere, ClearAtmosphere, Tonemap, SmoothedTonemap]
        {
            for has_clouds in [false, true] {
                passes.pipeline(gpu, pass, Features { has_clouds, ..Features::default() });
            }
        }
        passes
    }

    fn pipeline(&self, gpu: &Gpu, pass: Pass, features: Features) -> RenderPipeline {
        let Features { has_clouds, has_fog, has_solids, has_waterfalls, is_composed } = features;
        let none = Features::default();
        let features = match pass {
            Pass::Shade | Pass::TintedShade => Features { has_clouds, has_solids, has_waterfalls, ..none },
            Pass::WaterPoints => Features { has_solids, has_waterfalls, ..none },
            Pass::Water => Features { has_clouds, has_solids, ..none },
            Pass::Atmosphere => Features { has_clouds, has_fog, ..none },
            Pass::Tonemap | Pass::SmoothedTonemap => Features { is_composed, ..none },
            _ => none,
        };
        self.pipelines.get((pass, features), || self.build(gpu, pass, features))
    }

    fn build(&self, gpu: &Gpu, pass: Pass, features: Features) -> RenderPipeline {
        let [grid_texels, shade, view, water_points, water, atmosphere, defocus, tonemap] = &self.modules;
        let hdr = &[Some(HDR.into())];
        let groups = &[SCENE_BINDINGS, &[], EARLIER];
        let lighting =
            FullscreenPipeline { module: shade, entry_point: "draw", groups, targets: hdr, pixels: Pixels::Drawn };
        let sky = FullscreenPipeline { pixels: Pixels::Empty, ..lighting };
        let after_geometry = FullscreenPipeline { groups: &[SCENE_BINDINGS, &[], &EARLIER[..GBUFFER]], ..lighting };
        let blending = FullscreenPipeline {
            module: atmosphere,
            entry_point: "draw",
            groups: &[SCENE_BINDINGS, &[], &[Texture; 2]],
            targets: &[Some(ColorTargetState { blend: Some(TOWARD_CONSTANT), ..HDR.into() })],
            pixels: Pixels::All,
        };
        let finishing =
            FullscreenPipeline { module: tonemap, groups: &[FRAME_BINDINGS, &[Texture; 2]], targets: hdr, ..blending };
        let output = FullscreenPipeline { targets: &[Some(OUTPUT.into())], ..finishing };
        let two_targets = &[HDR; 2].map(|format| Some(format.into()));
        let points = &[Some(WATER_POINTS.into())];
        let pipeline = match pass {
            Pass::GridTexels => FullscreenPipeline { module: grid_texels, targets: two_targets, ..after_geometry },
            Pass::Shade => lighting,
            Pass::TintedShade => FullscreenPipeline { entry_point: "draw_tinted", ..lighting },
            Pass::Sky => FullscreenPipeline { entry_point: "draw_sky", ..sky },
            Pass::NightSky => FullscreenPipeline { entry_point: "draw_night_sky", ..sky },
            Pass::View => FullscreenPipeline { module: view, ..lighting },
            Pass::WaterPoints => {
                FullscreenPipeline { module: water_points, targets: points, pixels: Pixels::Marking, ..after_geometry }
            }
            Pass::Water => FullscreenPipeline { module: water, ..sky },
            Pass::Atmosphere => blending,
            Pass::ClearAtmosphere => FullscreenPipeline { entry_point: "draw_clear", ..blending },
            Pass::Defocus => FullscreenPipeline { module: defocus, ..finishing },
            Pass::Compose => FullscreenPipeline { entry_point: "draw_composed", ..finishing },
            Pass::Tonemap => output,
            Pass::SmoothedTonemap => FullscreenPipeline { entry_point: "draw_smoothed", ..output },
        };
        pipeline.build_with(gpu, &features.constants())
    }

    fn draw(&self, resources: &PassResources, render_pass: &mut wgpu::RenderPass, pass: Pass) {
        draw(render_pass, &self.pipeline(resources.gpu, pass, resources.features));
    }

    fn begin_lighting<'a>(
        resources: &PassResources,
        encoder: &'a mut CommandEncoder,
        target: &TextureView,
        load: LoadOp<Color>,
    ) -> wgpu::RenderPass<'a> {
        let groups = [resources.scene, &resources.no_user(), &resources.earlier(EARLIER.len())];
        let depth = Some((&resources.targets.depth, Pixels::Drawn));
        begin("light", encoder, resources.band, &groups, from_ref(target), load, depth)
    }

    pub fn grid_texels(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let groups = [resources.scene, &resources.no_user(), &resources.earlier(GBUFFER)];
        let targets = resources.targets;
        let depth = Some((&targets.depth, Pixels::Drawn));
        let mut pass = begin("grid texels", encoder, resources.band, &groups, &targets.grid_texels(), CLEAR, depth);
        self.draw(resources, &mut pass, Pass::GridTexels);
    }

    pub fn shade(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let mut pass = Self::begin_lighting(resources, encoder, &resources.targets.lit, CLEAR);
        self.draw(resources, &mut pass, if resources.tints_mask { Pass::TintedShade } else { Pass::Shade });
        self.draw(resources, &mut pass, if resources.is_night { Pass::NightSky } else { Pass::Sky });
    }

    /// Draws the backdrop alone, for a sky shader to read. It borrows a texture that the water does not draw until later.
    pub fn clear_sky(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let mut pass = Self::begin_lighting(resources, encoder, &resources.targets.watered, CLEAR);
        self.draw(resources, &mut pass, if resources.is_night { Pass::NightSky } else { Pass::Sky });
    }

    pub fn view(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        self.draw(resources, &mut Self::begin_lighting(resources, encoder, &resources.targets.lit, STUDIO), Pass::View);
    }

    pub fn water_points(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let groups = [resources.scene, &resources.no_user(), &resources.earlier(GBUFFER)];
        let target = from_ref(resources.targets.water_points(resources.gpu));
        let depth = Some((&resources.targets.wet, Pixels::Marking));
        let mut pass = begin("water points", encoder, resources.band, &groups, target, CLEAR, depth);
        self.draw(resources, &mut pass, Pass::WaterPoints);
    }

    pub fn water(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let targets = resources.targets;
        let groups = [resources.scene, &resources.no_user(), &resources.earlier_with(&targets.lit, EARLIER.len())];
        let depth = Some((&targets.wet, Pixels::Empty));
        let mut pass = begin("water", encoder, resources.band, &groups, from_ref(&targets.watered), CLEAR, depth);
        self.draw(resources, &mut pass, Pass::Water);
    }

    /// Adds haze, fog and clouds, and takes the result into the mean with the weight of one more sample.
    pub fn atmosphere(&self, resources: &PassResources, encoder: &mut CommandEncoder) {
        let Targets { lit, watered, mean, .. } = resources.targets;
        let sources = resources.two_textures([lit, if resources.has_water { watered } else { lit }]);
        let load = if resources.sample_number == 0 { CLEAR } else { LoadOp::Load };
        let groups = [resources.scene, &resources.no_user(), &sources];
        let mut pass = begin("atmosphere", encoder, resources.band, &groups, from_ref(mean), load, None);
        let weight = 1.0 / f64::from(resources.sample_number + 1);
        pass.set_blend_constant(Color { r: weight, g: weight, b: weight, a: weight });
        let is_clear = !(resources.has_haze || resources.features.has_clouds || resources.features.has_fog);
        self.draw(resources, &mut pass, if is_clear { Pass::ClearAtmosphere } else { Pass::Atmosphere });
    }

    fn finish(
        &self,
        resources: &PassResources,
        encoder: &mut CommandEncoder,
        pass: Pass,
        sources: [&TextureView; 2],
        target: &TextureView,
    ) {
        let groups = [resources.frame, &resources.two_textures(sources)];
        self.draw(
            resources,
            &mut begin("finishing", encoder, resources.band, &groups, from_ref(target), CLEAR, None),
            pass,
        );
    }

    /// Blurs the mean into `Targets::filtered`. `whole` is the picture that the camera focuses by.
    pub fn defocus(&self, resources: &PassResources, encoder: &mut CommandEncoder, whole: &TextureView) {
        let targets = resources.targets;
        self.finish(resources, encoder, Pass::Defocus, [&targets.mean, whole], targets.filtered(resources.gpu));
    }

    /// Gives light its exposure and bloom, in `Targets::composed`.
    pub fn compose(&self, resources: &PassResources, encoder: &mut CommandEncoder, light_and_bloom: [&TextureView; 2]) {
        self.finish(resources, encoder, Pass::Compose, light_and_bloom, resources.targets.composed(resources.gpu));
    }

    pub fn tonemap(&self, resources: &PassResources, encoder: &mut CommandEncoder, light_and_bloom: [&TextureView; 2]) {
        let pass = if resources.sample_number == 0 { Pass::SmoothedTonemap } else { Pass::Tonemap };
        self.finish(resources, encoder, pass, light_and_bloom, &resources.targets.output);
    }
}
