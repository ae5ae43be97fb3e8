//! The window's surface, the device that draws on it, and egui's link to both.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Context as _;
use egui::{Context, FullOutput, TextureId, Ui, ViewportId};
use talweg_gpu::{Gpu, GpuError};
use wgpu::{CurrentSurfaceTexture, FilterMode};

use crate::backlog::Backlog;
use crate::overlay::Overlay;
use crate::window::Window;

pub struct Screen {
    pub window: Rc<dyn Window>,
    pub gpu: Gpu,
    /// A second device on the same adapter. On one queue, the panels would wait for erosion and the driver's compiler.
    pub scene_gpu: Gpu,
    instance: wgpu::Instance,
    /// `None` once the surface is lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    pub context: Context,
    backlog: Backlog,
    overlay: Overlay,
    /// Indexed by `Picture`.
    textures: [Option<(TextureId, wgpu::Texture)>; 2],
}

#[derive(Clone, Copy)]
pub enum Picture {
    Main,
    /// The land without erosion.
    Before,
}

impl Screen {
    pub fn new(window: Rc<dyn Window>) -> anyhow::Result<Self> {
        let instance = talweg_adapters::instance();
        let surface = window.new_surface(&instance).context(talweg_gpu::NO_ADAPTER)?;
        let gpu = talweg_adapters::open(&instance, Some(&surface), |limits| limits)?;
        let scene_gpu = talweg_adapters::open(&instance, None, |limits| limits)?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 1, 1).context("the adapter cannot draw in this window")?;
        // Pictures and panels are in sRGB already, so the surface must not encode them again.
        configuration.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;

        let context = Context::default();
        talweg_ui::apply_theme(&context);
        window.attach(&context);
        let overlay = Overlay::new(&gpu, configuration.format);
        let surface = Some(surface);
        Ok(Self {
            window,
            gpu,
            scene_gpu,
            instance,
            surface,
            configuration,
            is_configured: false,
            context,
            backlog: Backlog::default(),
            overlay,
            textures: [None, None],
        })
    }

    /// `None` while the window is minimised.
    pub fn size_pixels(&self) -> Option<[u32; 2]> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        Some(self.window.size_pixels()?.map(|side| side.min(largest)))
    }

    pub fn texture(&self, picture: Picture) -> Option<TextureId> {
        self.textures[picture as usize].as_ref().map(|&(id, _)| id)
    }

    /// Why the panels' device was lost, if it has been.
    pub fn loss(&self) -> Option<GpuError> {
        self.gpu.loss()
    }

    pub fn set_texture(&mut self, picture: Picture, pixels: &talweg_core::Picture) {
        let size = [pixels.width as u32, pixels.height as u32];
        let slot = &mut self.textures[picture as usize];
        if slot.as_ref().is_none_or(|(_, texture)| [texture.width(), texture.height()] != size) {
            let format = wgpu::TextureFormat::Rgba8Unorm;
            let texture = self.gpu.texture("viewport picture", size, format, 1, wgpu::TextureUsages::COPY_DST);
            let view = talweg_gpu::whole_view("viewport picture", &texture);
            let renderer = &mut self.overlay.renderer;
            // This frame's panels already refer to the picture, so its id must stay.
            let id = match slot.take() {
                Some((id, _)) => {
                    renderer.update_egui_texture_from_wgpu_texture(&self.gpu.device, &view, FilterMode::Linear, id);
                    id
                }
                None => renderer.register_native_texture(&self.gpu.device, &view, FilterMode::Linear),
            };
            *slot = Some((id, texture));
        }
        if let Some((_, texture)) = slot {
            self.gpu.write_mip_level(texture, 0, pixels.pixels.as_flattened());
        }
    }

    pub fn run_panels(&mut self, panels: impl FnMut(&mut Ui)) -> FullOutput {
        let mut input = self.window.take_input();
        input.max_texture_side = Some(self.gpu.device.limits().max_texture_dimension_2d as usize);
        input.events = self.backlog.next_frame(input.events);
        if self.backlog.needs_frame() {
            self.window.request_redraw();
        }
        let mut output = self.context.run_ui(input, panels);
        self.window.take_output(std::mem::take(&mut output.platform_output));
        output
    }

    /// Returns how soon the panels, or a surface that was not ready, want another frame.
    pub fn present(&mut self, output: FullOutput, size_pixels: [u32; 2]) -> anyhow::Result<Duration> {
        let delay = output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        let frame = self.next_frame(size_pixels)?;
        let view = frame.as_ref().map(|frame| talweg_gpu::whole_view("window", &frame.texture));
        let target = view.as_ref().map(|view| (view, wgpu::LoadOp::Clear(wgpu::Color::BLACK)));
        self.overlay.paint(&self.context, output, target);
        let Some(frame) = frame else { return Ok(Duration::from_millis(100)) };
        self.window.before_present();
        self.gpu.queue.present(frame);
        Ok(delay)
    }

    fn next_frame(&mut self, [width, height]: [u32; 2]) -> anyhow::Result<Option<wgpu::SurfaceTexture>> {
        let surface = match self.surface.take() {
            Some(surface) => surface,
            None => self.window.new_surface(&self.instance)?,
        };
        if !self.is_configured || [width, height] != [self.configuration.width, self.configuration.height] {
            self.configuration.width = width;
            self.configuration.height = height;
            // If this fails, the next frame tries again.
            self.is_configured = self.gpu.scoped(|| surface.configure(&self.gpu.device, &self.configuration)).is_ok();
        }
        let current = self.is_configured.then(|| surface.get_current_texture());
        if !matches!(current, Some(CurrentSurfaceTexture::Lost)) {
            self.surface = Some(surface);
        }
        self.is_configured = matches!(
            current,
            Some(CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded)
        );
        Ok(match current {
            Some(CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame)) => Some(frame),
            _ => None,
        })
    }
}

impl Drop for Screen {
    /// wgpu panics on dropping a surface whose device was lost before its frame was presented.
    fn drop(&mut self) {
        let surface = self.surface.take();
        _ = self.gpu.unless_lost(|| drop(surface));
    }
}
