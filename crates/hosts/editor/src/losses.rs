//! What the editor remembers of the graphics devices that it has lost.

use std::time::Duration;

use talweg_gpu::GpuError;
use talweg_graph::Backend;
use talweg_platform::Instant;
use talweg_session::{DeviceRetries, Options};

/// How long a loss is remembered. Windows counts a card's resets over the same time.
const LOSS_WINDOW: Duration = Duration::from_secs(60);

pub struct DeviceLosses {
    retries: DeviceRetries,
    last_at: Option<Instant>,
    /// The back end that the user asked for. A retry may since have chosen another.
    asked_backend: Backend,
    /// Set while a scene that keeps losing the device is kept off it, until the user resumes.
    pub is_halted: bool,
}

impl DeviceLosses {
    pub fn new(options: &Options) -> Self {
        Self { retries: DeviceRetries::default(), last_at: None, asked_backend: options.backend, is_halted: false }
    }

    /// Records a loss, and returns what `DeviceRetries::after` does. Sets `is_halted` if no retry is worth making.
    pub fn add(&mut self, cause: &GpuError, options: &mut Options) -> Option<&'static str> {
        self.last_at = Some(Instant::now());
        let retry = self.retries.after(cause, options).filter(|_| !self.is_halted);
        self.is_halted = retry.is_none();
        retry
    }

    pub fn forget_old(&mut self) {
        if self.last_at.take_if(|at| at.elapsed() > LOSS_WINDOW).is_some() {
            self.retries = DeviceRetries::default();
        }
    }

    /// Ends a halt and restores the back end in `options`, when the user opens another scene or resumes this one.
    pub fn forget_all(&mut self, options: &mut Options) {
        options.backend = self.asked_backend;
        *self = Self::new(options);
    }
}
