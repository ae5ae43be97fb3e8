//! From the mean of the samples to the picture: depth of field, bloom, the image shader and tone mapping.

use wgpu::{CommandEncoder, TextureView};

use super::{Sample, Stop};
use crate::{UserPass, View};

impl Sample<'_> {
    fn image_shader(&self) -> Option<&UserPass> {
        self.gpu_scene.image.as_ref().filter(|_| self.params.view == View::Lit)
    }

    /// Whether exposure and bloom have a pass of their own, before tone mapping.
    pub(super) fn is_composed(&self) -> bool {
        self.canvas.keeps_linear || self.image_shader().is_some()
    }

    /// The light that comes through the lens.
    fn light(&self) -> &TextureView {
        let targets = self.canvas.targets;
        if self.frame.defocus_pixel_meters > 0.0 { targets.filtered(&self.renderer.gpu) } else { &targets.mean }
    }

    /// The texture that has the picture before tone mapping, if it `is_composed`.
    pub fn linear(&self) -> Option<&TextureView> {
        let targets = self.canvas.targets;
        let gpu = &self.renderer.gpu;
        self.is_composed()
            .then(|| if self.image_shader().is_some() { targets.filtered(gpu) } else { targets.composed(gpu) })
    }

    pub(super) fn defocus_and_bloom(&self, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let passes = &self.gpu_scene.passes;
        let targets = self.canvas.targets;
        if self.frame.defocus_pixel_meters > 0.0 {
            let whole = self.canvas.tile.map_or(&targets.mean, |tile| &tile.overview.composed);
            self.in_bands(encoder, &|resources, encoder| passes.screen.defocus(resources, encoder, whole))?;
        }
        if self.frame.bloom > 0.0 && self.canvas.tile.is_none() {
            passes.bloom.encode(&self.renderer.gpu, encoder, self.light(), targets, &self.frame_bindings(0));
        }
        Ok(())
    }

    pub(super) fn tonemap(&self, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let screen = &self.gpu_scene.passes.screen;
        let targets = self.canvas.targets;
        let overview = self.canvas.tile.map(|tile| tile.overview);
        let bloom = overview.map_or(&targets.bloom[0], |overview| &overview.bloom);
        if self.is_composed() {
            self.in_bands(encoder, &|resources, encoder| screen.compose(resources, encoder, [self.light(), bloom]))?;
        }
        if let Some(image) = self.image_shader() {
            let whole = overview.map_or_else(|| targets.composed(&self.renderer.gpu), |overview| &overview.composed);
            self.with_user(&self.renderer.image, image, encoder, |resources, encoder, user| {
                resources.image(encoder, user, whole)
            })?;
        }
        let light = self.linear().unwrap_or_else(|| self.light());
        self.in_bands(encoder, &|resources, encoder| screen.tonemap(resources, encoder, [light, bloom]))
    }
}
