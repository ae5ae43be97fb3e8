//! Deciding when to draw, and how well.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
use talweg_core::{Key, Picture};
use talweg_engine::Drawable;
use talweg_gpu::{Gpu, GpuError};
use talweg_platform::Instant;
use talweg_render::{ColourReadback, DrawError, FrameParams, Quality, Renderer, View};
use talweg_scene::Srgb;

/// On a slow device a full sample takes long enough to be felt, so it waits until the user has paused.
const PAUSE_BEFORE_REFINING: Duration = Duration::from_millis(250);
/// A card counts as slow while this many full samples in a row have each taken longer than `SLOW_SAMPLE`. One alone may
/// have waited for a compiler.
const SLOW_SAMPLES_IN_A_ROW: u32 = 3;
const SLOW_SAMPLE: Duration = Duration::from_millis(50);
/// A picture that does not fit in the device's memory is drawn at half the size, and so on, up to this.
const MAX_SIZE_DIVISOR: u32 = 8;

/// A picture that follows a changing scene: quickly while it changes, better once it rests, and then not at all.
pub struct Viewport {
    renderer: Renderer,
    gpu: Gpu,
    shown: Option<(Key, FrameParams)>,
    changed_at: Instant,
    full_samples: u32,
    slow_samples: u32,
    /// The size that was last asked for, and what that must be divided by to fit in memory.
    size_divisor: ([u32; 2], u32),
    /// The colours of the picture that is shown, once it has come to rest.
    colours: Option<Arc<ColourReadback>>,
    /// How many samples have been drawn in all.
    pub frames_drawn: u64,
}

impl Viewport {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            renderer: Renderer::new(gpu),
            gpu: gpu.clone(),
            shown: None,
            changed_at: Instant::now(),
            full_samples: 0,
            slow_samples: 0,
            size_divisor: ([0; 2], 1),
            colours: None,
            frames_drawn: 0,
        }
    }

    /// The colour shader's result at each pixel, if `read_colours` has read it.
    pub fn colours(&self) -> Option<Arc<ColourReadback>> {
        self.colours.clone()
    }

    pub fn read(&self, picture: &wgpu::TextureView) -> Result<Picture, GpuError> {
        self.renderer.read(picture)
    }

    fn has_colours(&self) -> bool {
        self.full_samples > 0 && self.shown.as_ref().is_some_and(|(_, params)| params.view == View::Lit)
    }

    /// Reads the colours back once for each picture that comes to rest. They are twice the size of the picture.
    pub fn read_colours(&mut self) -> Result<(), DrawError> {
        let is_at_rest =
            self.full_samples >= self.enough_samples() || self.changed_at.elapsed() >= PAUSE_BEFORE_REFINING;
        if self.colours.is_none() && self.has_colours() && is_at_rest {
            self.colours = self.renderer.colours()?.map(Arc::new);
        }
        Ok(())
    }

    /// The colour at one place, for a picture that is not at rest. `share` runs from 0 to 1 across and down it.
    pub fn read_colour_at(&self, share: Vec2) -> Result<Option<Srgb>, GpuError> {
        if self.has_colours() { self.renderer.colour_at(share) } else { Ok(None) }
    }

    fn enough_samples(&self) -> u32 {
        if self.is_slow() { 6 } else { 24 }
    }

    /// Whether the viewport draws drafts while the scene changes.
    pub fn is_slow(&self) -> bool {
        self.gpu.is_software() || self.slow_samples >= SLOW_SAMPLES_IN_A_ROW
    }

    /// How long until there is more to draw, if there will be with nothing changed.
    pub fn refines_in(&self) -> Option<Duration> {
        let pause = if self.is_slow() { PAUSE_BEFORE_REFINING } else { Duration::ZERO };
        (self.shown.is_some() && self.full_samples < self.enough_samples())
            .then(|| pause.saturating_sub(self.changed_at.elapsed()))
    }

    /// Returns the picture if it has changed; it may be smaller than `params` asks. While `is_busy`, a slow
    /// device keeps to drafts, which leaves it to the work that the user is waiting for.
    pub fn update(
        &mut self,
        drawable: &Drawable,
        params: &FrameParams,
        is_busy: bool,
    ) -> Result<Option<wgpu::TextureView>, DrawError> {
        self.update_unless(drawable, params, is_busy, &|| false)
    }

    /// Like `update`, but a slow sample is given up as soon as `is_outdated` says that something newer is waiting.
    pub fn update_unless(
        &mut self,
        drawable: &Drawable,
        params: &FrameParams,
        is_busy: bool,
        is_outdated: &dyn Fn() -> bool,
    ) -> Result<Option<wgpu::TextureView>, DrawError> {
        let wanted = Some((drawable.key, params.clone()));
        let is_new = self.shown != wanted;
        if is_new {
            self.shown = wanted;
            self.full_samples = 0;
            self.colours = None;
        } else if self.refines_in() != Some(Duration::ZERO) || (is_busy && self.is_slow()) {
            return Ok(None);
        }
        let is_draft = is_new && self.is_slow();
        let Some(output) = self.draw_to_fit(drawable, params, is_draft, is_outdated).transpose() else {
            self.full_samples = 0;
            return Ok(None);
        };
        self.frames_drawn += 1;
        // A picture that has failed is not tried again until something changes.
        self.full_samples = if output.is_ok() { self.full_samples + u32::from(!is_draft) } else { u32::MAX };
        if let Some(preview) = &drawable.preview {
            preview.release();
        }
        if is_new {
            self.changed_at = Instant::now();
        }
        output.map(Some)
    }

    /// Draws one sample, at a smaller size if the device has no memory for the one that is asked for.
    fn draw_to_fit(
        &mut self,
        drawable: &Drawable,
        params: &FrameParams,
        is_draft: bool,
        is_outdated: &dyn Fn() -> bool,
    ) -> Result<Option<wgpu::TextureView>, DrawError> {
        let (asked_pixels, divisor) = self.size_divisor;
        let mut divisor = if asked_pixels == params.size_pixels { divisor } else { 1 };
        loop {
            let mut fitted = params.clone();
            fitted.size_pixels = params.size_pixels.map(|side| side.div_ceil(divisor << u32::from(is_draft)));
            if is_draft {
                fitted.quality = Quality::Draft;
            }
            match self.draw_sample(drawable, &fitted, is_draft, is_outdated) {
                Err(DrawError::Gpu(GpuError::OutOfMemory)) if divisor < MAX_SIZE_DIVISOR && !self.gpu.is_lost() => {
                    divisor *= 2;
                    self.full_samples = 0;
                }
                drawn => {
                    self.size_divisor = (params.size_pixels, divisor);
                    return drawn;
                }
            }
        }
    }

    /// Waits for the sample, to learn how quick the device is.
    fn draw_sample(
        &mut self,
        drawable: &Drawable,
        params: &FrameParams,
        is_draft: bool,
        is_outdated: &dyn Fn() -> bool,
    ) -> Result<Option<wgpu::TextureView>, DrawError> {
        let start = Instant::now();
        let output = if self.is_slow() && !is_draft {
            self.renderer.draw_unless(&drawable.gpu_scene, params, self.full_samples, is_outdated)?
        } else {
            Some(self.renderer.draw(&drawable.gpu_scene, params, self.full_samples, None)?)
        };
        self.gpu.finish(self.gpu.encoder("wait for the sample"))?;
        if output.is_some() && !is_draft {
            self.slow_samples = if start.elapsed() > SLOW_SAMPLE { self.slow_samples + 1 } else { 0 };
        }
        Ok(output)
    }
}
