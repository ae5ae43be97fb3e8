//! The passes that work pixel by pixel, each with the shader of the same name.

use std::slice::from_ref;

use talweg_gpu::Binding::{self, Texture, UnfilteredTexture};
use talweg_gpu::Gpu;
use wgpu::BindingResource::TextureView as View;
use wgpu::{BindGroup, Color, CommandEncoder, LoadOp, RenderPipeline, ShaderModule};

use super::cover::{Cover, Pixels, begin, draw};
use super::{FRAME_BINDINGS, SCENE_BINDINGS};
use crate::targets::{HDR, OUTPUT, Targets};

/// The bindings of `render/seen.wgsl`, of `render/answer.wgsl`, and the lit picture. A pass takes those that are
/// finished before it.
const EARLIER: &[Binding] = &[UnfilteredTexture, Texture, Texture, Texture, Texture, Texture, Texture];
const SEEN: usize = 3;
const ANSWERED: usize = 6;
const CLEAR: LoadOp<Color> = LoadOp::Clear(Color::TRANSPARENT);
/// Behind the views that are not lit. Its alpha is the sky's depth.
const STUDIO: LoadOp<Color> = LoadOp::Clear(Color { r: 0.012, g: 0.014, b: 0.018, a: 60_000.0 });

pub struct ScreenPasses {
    shade: [RenderPipeline; 2],
    sky: RenderPipeline,
    view: RenderPipeline,
    water: [RenderPipeline; 2],
    air: [RenderPipeline; 2],
    clear_air: RenderPipeline,
    develop: RenderPipeline,
    develop_smoothed: RenderPipeline,
}

/// What the passes of one sample share.
pub struct Canvas<'a> {
    pub gpu: &'a Gpu,
    pub targets: &'a Targets,
    pub scene: &'a BindGroup,
    pub has_clouds: bool,
    pub sample_number: u32,
}

pub fn user_pipeline(gpu: &Gpu, module: &ShaderModule, user: &[Binding], is_water: bool) -> RenderPipeline {
    let (groups, targets) = (&[SCENE_BINDINGS, user, &EARLIER[..SEEN]], &[HDR; 3].map(|format| Some(format.into())));
    let pixels = if is_water { Pixels::Marking } else { Pixels::Drawn };
    Cover { module, entry_point: "draw", groups, targets, pixels }.build(gpu)
}

impl Canvas<'_> {
    fn earlier(&self, count: usize) -> BindGroup {
        let Targets { depth, albedo, normal, answer: [first, second, third], lit, .. } = self.targets;
        self.gpu.bind(&EARLIER[..count], &[depth, albedo, normal, first, second, third, lit].map(View)[..count])
    }

    fn no_user(&self) -> BindGroup {
        self.gpu.bind(&[], &[])
    }

    pub fn paint(&self, encoder: &mut CommandEncoder, (pipeline, user): (&RenderPipeline, &BindGroup)) {
        let (groups, depth) = ([self.scene, user, &self.earlier(SEEN)], (&self.targets.depth, Pixels::Drawn));
        draw(&mut begin(encoder, &groups, (&self.targets.answer, CLEAR), Some(depth)), pipeline);
    }

    pub fn surface(&self, encoder: &mut CommandEncoder, (pipeline, user): (&RenderPipeline, &BindGroup)) {
        let (groups, depth) = ([self.scene, user, &self.earlier(SEEN)], (&self.targets.wet, Pixels::Marking));
        draw(&mut begin(encoder, &groups, (&self.targets.answer, LoadOp::Load), Some(depth)), pipeline);
    }
}

impl ScreenPasses {
    pub fn new(gpu: &Gpu, [shade, view, water, air, develop]: &[ShaderModule; 5]) -> Self {
        use wgpu::BlendFactor::{Constant, OneMinusConstant};
        let toward = wgpu::BlendComponent { src_factor: Constant, dst_factor: OneMinusConstant, ..Default::default() };
        let blend = Some(wgpu::BlendState { color: toward, alpha: toward });

        let (groups, targets) = (&[SCENE_BINDINGS, &[], &EARLIER[..ANSWERED]], &[Some(HDR.into())]);
        let shade = Cover { module: shade, entry_point: "draw", groups, targets, pixels: Pixels::Drawn };
        let water = Cover { module: water, groups: &[SCENE_BINDINGS, &[], EARLIER], pixels: Pixels::Empty, ..shade };
        let (groups, targets) =
            (&[SCENE_BINDINGS, &[], &[Texture; 2]], &[Some(wgpu::ColorTargetState { blend, ..HDR.into() })]);
        let air = Cover { module: air, groups, targets, pixels: Pixels::All, ..shade };
        let develop =
            Cover { module: develop, groups: &[FRAME_BINDINGS, &[Texture]], targets: &[Some(OUTPUT.into())], ..air };
        Self {
            shade: shade.build_by_clouds(gpu),
            sky: Cover { entry_point: "draw_sky", pixels: Pixels::Empty, ..shade }.build(gpu),
            view: Cover { module: view, ..shade }.build(gpu),
            water: water.build_by_clouds(gpu),
            air: air.build_by_clouds(gpu),
            clear_air: Cover { entry_point: "draw_clear", ..air }.build(gpu),
            develop: develop.build(gpu),
            develop_smoothed: Cover { entry_point: "draw_smoothed", ..develop }.build(gpu),
        }
    }

    fn begin_lit<'a>(canvas: &Canvas, encoder: &'a mut CommandEncoder, load: LoadOp<Color>) -> wgpu::RenderPass<'a> {
        let groups = [canvas.scene, &canvas.no_user(), &canvas.earlier(ANSWERED)];
        begin(encoder, &groups, (from_ref(&canvas.targets.lit), load), Some((&canvas.targets.depth, Pixels::Drawn)))
    }

    pub fn shade(&self, canvas: &Canvas, encoder: &mut CommandEncoder) {
        let mut pass = Self::begin_lit(canvas, encoder, CLEAR);
        draw(&mut pass, &self.shade[usize::from(canvas.has_clouds)]);
        draw(&mut pass, &self.sky);
    }

    pub fn view(&self, canvas: &Canvas, encoder: &mut CommandEncoder) {
        draw(&mut Self::begin_lit(canvas, encoder, STUDIO), &self.view);
    }

    pub fn water(&self, canvas: &Canvas, encoder: &mut CommandEncoder) {
        let (groups, targets) = ([canvas.scene, &canvas.no_user(), &canvas.earlier(EARLIER.len())], canvas.targets);
        let mut pass =
            begin(encoder, &groups, (from_ref(&targets.watered), CLEAR), Some((&targets.wet, Pixels::Empty)));
        draw(&mut pass, &self.water[usize::from(canvas.has_clouds)]);
    }

    /// Adds haze and clouds, and takes the result into the mean with the weight of one more sample.
    pub fn air(&self, canvas: &Canvas, encoder: &mut CommandEncoder, has_water: bool, has_haze: bool) {
        let Targets { lit, watered, mean, .. } = canvas.targets;
        let sources = canvas.gpu.bind(&[Texture; 2], &[lit, if has_water { watered } else { lit }].map(View));
        let load = if canvas.sample_number == 0 { CLEAR } else { LoadOp::Load };
        let mut pass = begin(encoder, &[canvas.scene, &canvas.no_user(), &sources], (from_ref(mean), load), None);
        let weight = 1.0 / f64::from(canvas.sample_number + 1);
        pass.set_blend_constant(Color { r: weight, g: weight, b: weight, a: weight });
        let is_clear = !has_haze && !canvas.has_clouds;
        draw(&mut pass, if is_clear { &self.clear_air } else { &self.air[usize::from(canvas.has_clouds)] });
    }

    pub fn develop(&self, canvas: &Canvas, encoder: &mut CommandEncoder, frame: &BindGroup) {
        let mean = canvas.gpu.bind(&[Texture], &[View(&canvas.targets.mean)]);
        let mut pass = begin(encoder, &[frame, &mean], (from_ref(&canvas.targets.output), CLEAR), None);
        draw(&mut pass, if canvas.sample_number == 0 { &self.develop_smoothed } else { &self.develop });
    }
}
