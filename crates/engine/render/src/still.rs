//! Finished pictures of any size, drawn in tiles if need be.

use glam::UVec2;
use talweg_core::{CancelFlag, Image, LinearPicture, LinearPixel, Picture};
use talweg_gpu::{Gpu, GpuError};

use crate::renderer::{Drawn, Manner};
use crate::targets::{Overview, Tile};
use crate::uniforms::WIDEST_BLUR_SHARE;
use crate::{DrawError, FrameParams, GpuScene, Renderer, View};

/// The samples in a picture that is written to a file.
const SAMPLES: u32 = 8;
/// A picture with a longer side than this is drawn in tiles.
pub const TILE_SIDE_PIXELS: u32 = 4096;
/// A tile is drawn with at least this much of its neighbours around it, for the passes that read other pixels.
const MARGIN_PIXELS: u32 = 128;
const OVERVIEW_SIDE_PIXELS: u32 = 2048;

/// A picture that is to be drawn.
pub struct Still<'a> {
    pub gpu_scene: &'a GpuScene,
    pub params: &'a FrameParams,
    pub tile_side_pixels: u32,
    /// Stops the drawing between two samples.
    pub cancel: Option<&'a CancelFlag>,
}

impl Still<'_> {
    /// The picture in sRGB. `decorate` may draw on each tile, given where that starts in the picture.
    pub fn picture(
        &self,
        renderer: &mut Renderer,
        decorate: &dyn Fn(&wgpu::TextureView, UVec2) -> Result<(), GpuError>,
    ) -> Result<Picture, DrawError> {
        self.stitched(renderer, |renderer, tile| {
            let gpu = renderer.gpu().clone();
            let output = &self.samples(renderer, 0..SAMPLES, tile, false)?.targets.output;
            decorate(output, tile.map_or(UVec2::ZERO, |tile| tile.origin_pixels))?;
            Ok(read(&gpu, output)?)
        })
    }

    /// The picture before tone mapping. Depths and normals are those at each pixel's middle, since a mean across an outline
    /// would be of no surface.
    pub fn linear(&self, renderer: &mut Renderer) -> Result<LinearPicture, DrawError> {
        self.stitched(renderer, |renderer, tile| {
            let gpu = renderer.gpu().clone();
            let mut pixels = self.geometry(&gpu, &self.samples(renderer, 0..1, tile, true)?)?;
            let linear = self.samples(renderer, 1..SAMPLES, tile, true)?.linear.expect("it has been asked for");
            for (pixel, [red, green, blue, _]) in pixels.iter_mut().zip(read::<[u16; 4]>(&gpu, &linear)?) {
                pixel.light_bits = [red, green, blue];
            }
            Ok(pixels)
        })
    }

    fn geometry(&self, gpu: &Gpu, Drawn { targets, has_water, .. }: &Drawn) -> Result<Vec<LinearPixel>, GpuError> {
        let near_meters = self.gpu_scene.eye(&self.params.camera, self.params.size_pixels).near_meters();
        let normals = if self.params.view == View::Lit { &targets.user_output[1] } else { &targets.normal };
        let mut pixels = Vec::new();
        for (depth, [x, y, z, _]) in
            read::<f32>(gpu, &targets.depth_copy)?.into_iter().zip(read::<[u16; 4]>(gpu, normals)?)
        {
            pixels.push(LinearPixel {
                normal_bits: [x, y, z],
                depth_meters: near_meters / depth,
                ..LinearPixel::default()
            });
        }
        if *has_water {
            for (pixel, [depth_meters, ..]) in pixels.iter_mut().zip(read::<[f32; 4]>(gpu, targets.water_points(gpu))?)
            {
                if depth_meters > 0.0 {
                    pixel.depth_meters = depth_meters;
                }
            }
        }
        Ok(pixels)
    }

    fn samples<'r>(
        &self,
        renderer: &'r mut Renderer,
        numbers: std::ops::Range<u32>,
        tile: Option<Tile>,
        keeps_linear: bool,
    ) -> Result<Drawn<'r>, DrawError> {
        let manner = || Manner { tile, keeps_linear, ..Manner::default() };
        for number in numbers.start..numbers.end - 1 {
            self.cancel.map_or(Ok(()), CancelFlag::check)?;
            renderer.draw_in(self.gpu_scene, self.params, number, manner())?;
        }
        Ok(renderer.draw_in(self.gpu_scene, self.params, numbers.end - 1, manner())?.expect("nothing has stopped it"))
    }

    fn overview(&self, renderer: &mut Renderer) -> Result<Overview, DrawError> {
        let size = UVec2::from(self.params.size_pixels);
        let scale = OVERVIEW_SIDE_PIXELS.min(self.tile_side_pixels) as f32 / size.max_element() as f32;
        let size_pixels = (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE).into();
        let small = Still { params: &FrameParams { size_pixels, ..self.params.clone() }, ..*self };
        let gpu = renderer.gpu().clone();
        let targets = small.samples(renderer, 0..SAMPLES, None, true)?.targets;
        let overview = Overview { scale, composed: targets.composed(&gpu).clone(), bloom: targets.bloom[0].clone() };
        renderer.release_targets();
        Ok(overview)
    }

    /// Joins the pixels that `draw` gives for each tile, or for `None` if the picture is drawn whole.
    fn stitched<Pixel: Copy + Default>(
        &self,
        renderer: &mut Renderer,
        draw: impl Fn(&mut Renderer, Option<Tile>) -> Result<Vec<Pixel>, DrawError>,
    ) -> Result<Image<Pixel>, DrawError> {
        let size = UVec2::from(self.params.size_pixels);
        let [width, height] = self.params.size_pixels.map(|side| side as usize);
        if size.max_element() <= self.tile_side_pixels {
            return Ok(Image { width, height, pixels: draw(renderer, None)? });
        }
        let overview = &self.overview(renderer)?;
        let blur_pixels =
            if self.params.camera.aperture_meters > 0.0 { WIDEST_BLUR_SHARE * size.y as f32 } else { 0.0 };
        let margin = MARGIN_PIXELS.max(blur_pixels as u32 + 2).min(self.tile_side_pixels / 3);
        let counts =
            size.map(
                |side| {
                    if side <= self.tile_side_pixels { 1 } else { side.div_ceil(self.tile_side_pixels - 2 * margin) }
                },
            );
        let kept_size = (size + counts - 1) / counts;
        // All tiles have one size, so that they share their targets.
        let size_pixels = (kept_size + 2 * margin).min(size);
        let mut pixels = vec![Pixel::default(); width * height];
        for index in 0..counts.element_product() {
            let first = (UVec2::new(index % counts.x, index / counts.x) * kept_size).min(size);
            let end = (first + kept_size).min(size);
            let origin_pixels = first.saturating_sub(UVec2::splat(margin)).min(size - size_pixels);
            let tile = draw(renderer, Some(Tile { origin_pixels, size_pixels, overview }))?;
            let count = (end.x - first.x) as usize;
            for row in first.y..end.y {
                let from = ((row - origin_pixels.y) * size_pixels.x + first.x - origin_pixels.x) as usize;
                pixels[row as usize * width + first.x as usize..][..count].copy_from_slice(&tile[from..][..count]);
            }
        }
        Ok(Image { width, height, pixels })
    }
}

fn read<Texel: bytemuck::Pod>(gpu: &Gpu, view: &wgpu::TextureView) -> Result<Vec<Texel>, GpuError> {
    Ok(bytemuck::pod_collect_to_vec(&gpu.read_texture(view.texture())?))
}
