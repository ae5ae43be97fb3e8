//! Drawing egui's output onto a texture: the window's, or a finished picture's.

use egui::{Context, FullOutput, Rect};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
use glam::UVec2;
use talweg_core::Picture;
use talweg_engine::Drawable;
use talweg_gpu::{Gpu, GpuError};
use talweg_render::{DrawError, FrameParams, Renderer};
use talweg_scene::Legend;

pub struct Overlay {
    gpu: Gpu,
    pub renderer: egui_wgpu::Renderer,
}

impl Overlay {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        // Dithering would make the viewport's pixels differ from a rendered file's.
        let options = RendererOptions { dithering: false, ..Default::default() };
        Self { gpu: gpu.clone(), renderer: egui_wgpu::Renderer::new(&gpu.device, format, options) }
    }

    /// Draws `output` on `target`. Its font and image textures are uploaded even if there is no target.
    pub fn paint(
        &mut self,
        context: &Context,
        mut output: FullOutput,
        target: Option<(&wgpu::TextureView, wgpu::LoadOp<wgpu::Color>)>,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas.iter() {
                self.renderer.update_texture(device, queue, id, delta);
            }
        }
        if let Some((view, load)) = target {
            let size_in_pixels = [view.texture().width(), view.texture().height()];
            let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
            let meshes = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
            let mut encoder = self.gpu.encoder("panels");
            let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
            let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
            let attachment = wgpu::RenderPassColorAttachment { view, ops, depth_slice: None, resolve_target: None };
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some("panels"),
                color_attachments: &[Some(attachment)],
                ..Default::default()
            };
            self.renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &meshes, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
        }
        for id in std::mem::take(&mut output.textures_delta.free) {
            self.renderer.free_texture(&id);
        }
    }
}

/// Renders a still picture, with a legend if its view has one.
pub fn finished_picture(
    gpu: &Gpu,
    renderer: &mut Renderer,
    drawable: &Drawable,
    params: &FrameParams,
) -> Result<Picture, DrawError> {
    let legend = params.view.legend(&drawable.gpu_scene.ground);
    drawable.still(params).picture(renderer, &|tile, origin_pixels| match &legend {
        Some(legend) => add_legend(gpu, tile, origin_pixels, params.size_pixels.into(), legend),
        None => Ok(()),
    })
}

/// Paints the editor's legend onto a tile of a picture, scaled to the picture's width.
fn add_legend(
    gpu: &Gpu,
    picture: &wgpu::TextureView,
    origin_pixels: UVec2,
    size_pixels: UVec2,
    legend: &Legend,
) -> Result<(), GpuError> {
    let [origin_pixels, size_pixels] =
        [origin_pixels, size_pixels].map(|pixels| egui::Vec2::from(pixels.as_vec2().to_array()));
    let pixels_per_point = (size_pixels.x / 1100.0).clamp(0.6, 6.0);
    let rect = Rect::from_min_size((-origin_pixels / pixels_per_point).to_pos2(), size_pixels / pixels_per_point);
    let mut input = egui::RawInput { screen_rect: Some(rect), ..Default::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);
    let context = Context::default();
    let output = context.run_ui(input, |ui| talweg_ui::paint_legend(ui.painter(), rect, legend));
    gpu.scoped(|| {
        Overlay::new(gpu, picture.texture().format()).paint(&context, output, Some((picture, wgpu::LoadOp::Load)))
    })
}
