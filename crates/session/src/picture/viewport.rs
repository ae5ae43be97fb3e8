//! Deciding when to draw, and how well.

use std::sync::Arc;
use std::time::{Duration, Instant};

use talweg_core::{Key, Picture};
use talweg_gpu::{Gpu, GpuError};
use talweg_render::{ColourReadback, DrawError, FrameParams, Quality, Renderer, View};

use super::Drawable;

/// On a software adapter a full sample takes long enough to be felt, so it waits until the user has paused.
const PAUSE_BEFORE_REFINING: Duration = Duration::from_millis(250);

/// The samples in a picture that is written to a file.
const STILL_SAMPLES: u32 = 8;

/// Draws a finished picture.
pub fn render_still(
    renderer: &mut Renderer,
    drawable: &Drawable,
    params: &FrameParams,
) -> Result<wgpu::TextureView, DrawError> {
    let mut draw = |sample| renderer.draw(&drawable.gpu_scene, params, sample, None);
    (1..STILL_SAMPLES).try_fold(draw(0)?, |_, sample| draw(sample))
}

/// A picture that follows a changing scene: quickly while it changes, better once it rests, and then not at all.
pub struct Viewport {
    renderer: Renderer,
    gpu: Gpu,
    shown: Option<(Key, FrameParams)>,
    changed_at: Instant,
    full_samples: u32,
    /// Of the picture that is shown or, while it keeps changing, of a recent one; and when they were read.
    colours: Option<(Arc<ColourReadback>, Instant)>,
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
            colours: None,
            frames_drawn: 0,
        }
    }

    /// The colour shader's result at each pixel.
    pub fn colours(&self) -> Option<Arc<ColourReadback>> {
        self.colours.as_ref().map(|(colours, _)| Arc::clone(colours))
    }

    pub fn read(&self, picture: &wgpu::TextureView) -> Result<Picture, GpuError> {
        self.renderer.read(picture)
    }

    /// Reading waits for the GPU, so a picture that never rests is read only now and then.
    pub fn read_colours(&mut self) -> Result<(), DrawError> {
        let is_lit = self.shown.as_ref().is_some_and(|(_, params)| params.view == View::Lit);
        let read_at = self.colours.as_ref().map(|&(_, read_at)| read_at);
        let is_due = read_at
            .is_none_or(|at| at < self.changed_at && (self.full_samples > 1 || at.elapsed() > PAUSE_BEFORE_REFINING));
        if !is_lit || self.full_samples == 0 {
            self.colours = None;
        } else if is_due {
            self.colours = self.renderer.colours()?.map(|colours| (Arc::new(colours), Instant::now()));
        }
        Ok(())
    }

    fn enough_samples(&self) -> u32 {
        if self.gpu.is_software() { 6 } else { 24 }
    }

    /// How long until there is more to draw, if there will be with nothing changed.
    pub fn refines_in(&self) -> Option<Duration> {
        let pause = if self.gpu.is_software() { PAUSE_BEFORE_REFINING } else { Duration::ZERO };
        (self.shown.is_some() && self.full_samples < self.enough_samples())
            .then(|| pause.saturating_sub(self.changed_at.elapsed()))
    }

    /// Returns the picture if it has changed; it may be smaller than `params` asks. While `is_busy`, a software
    /// adapter keeps to drafts, which leaves the processor to the work that the user is waiting for.
    pub fn update(
        &mut self,
        drawable: &Drawable,
        params: &FrameParams,
        is_busy: bool,
    ) -> Result<Option<wgpu::TextureView>, DrawError> {
        self.update_unless(drawable, params, is_busy, &|| false)
    }

    /// The same, but a slow sample is given up as soon as `is_outdated` says that something newer is waiting.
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
            (self.shown, self.full_samples) = (wanted, 0);
        } else if self.refines_in() != Some(Duration::ZERO) || (is_busy && self.gpu.is_software()) {
            return Ok(None);
        }
        let is_draft = is_new && self.gpu.is_software();
        let draft = || FrameParams {
            size_pixels: params.size_pixels.map(|side| side.div_ceil(2)),
            quality: Quality::Draft,
            ..params.clone()
        };
        let params = if is_draft { &draft() } else { params };
        let output = match self.gpu.is_software() && !is_draft {
            true => self.renderer.draw_unless(&drawable.gpu_scene, params, self.full_samples, is_outdated).transpose(),
            false => Some(self.renderer.draw(&drawable.gpu_scene, params, self.full_samples, None)),
        };
        let Some(output) = output else {
            self.full_samples = 0;
            return Ok(None);
        };
        self.frames_drawn += 1;
        self.full_samples =
            if output.is_ok() { self.full_samples + u32::from(!is_draft) } else { self.enough_samples() };
        if let Some(preview) = drawable.preview.as_ref().filter(|_| is_draft) {
            self.gpu.finish(self.gpu.encoder("wait for the preview"))?;
            preview.release();
        }
        if is_new {
            self.changed_at = Instant::now();
        }
        output.map(Some)
    }
}
