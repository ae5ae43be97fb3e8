//! Showing a picture on the page's canvas.

use anyhow::Context;
use talweg_gpu::Gpu;
use talweg_platform::page;
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

pub struct Canvas {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    blitter: TextureBlitter,
}

impl Canvas {
    pub fn new() -> anyhow::Result<Self> {
        let instance = talweg_adapters::instance();
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(page::new_canvas().into()))?;
        let gpu = talweg_adapters::open(&instance, None, |limits| limits)?;
        let configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the adapter cannot draw on this page")?;
        let blitter =
            TextureBlitterBuilder::new(&gpu.device, configuration.format).sample_type(wgpu::FilterMode::Linear).build();
        Ok(Self { gpu, surface, configuration, blitter })
    }

    /// The canvas takes the picture's size, and the page stretches it.
    pub fn show(&mut self, picture: &wgpu::TextureView) -> anyhow::Result<()> {
        let Self { gpu, surface, configuration, blitter } = self;
        let size = picture.texture().size();
        if [configuration.width, configuration.height] != [size.width, size.height] {
            configuration.width = size.width;
            configuration.height = size.height;
            surface.configure(&gpu.device, configuration);
        }
        if let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() {
            let mut encoder = gpu.encoder("canvas");
            blitter.copy(&gpu.device, &mut encoder, picture, &talweg_gpu::whole_view("canvas", &frame.texture));
            // Waiting keeps frames from piling up on a slow device.
            gpu.finish(encoder)?;
        }
        Ok(())
    }
}
