//! What a running operator has besides its fields: the device, the globals, progress and cancellation.

use std::cell::RefCell;
use std::time::Duration;

use talweg_compute::Device;
use talweg_core::{CancelFlag, Cancelled, Clock, Diagnostic, Key};
use talweg_fields::Dims;
use talweg_gpu::{GpuError, LazyGpu};

use crate::Globals;

/// A build that is quicker than this is allowed to finish, so that dragging a slider shows land and not a string of
/// cancellations.
pub(crate) const MIN_TIME_BEFORE_CANCEL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The scene asks for more than Talweg allows.
    #[error("{0}")]
    PastLimit(String),
    /// A user's shader failed.
    #[error(transparent)]
    Shader(#[from] Diagnostic),
    /// A user's shader failed, and an earlier version can stand in for it. The key is that of its `BoundShader`.
    #[error("{1}")]
    Bake(Key, Diagnostic),
}

impl BuildError {
    /// The error as a diagnostic. An error with no location of its own is blamed on the scene file.
    pub fn located(&self, scene: &std::path::Path) -> Diagnostic {
        match self {
            Self::Shader(diagnostic) | Self::Bake(_, diagnostic) => diagnostic.clone(),
            other => Diagnostic::in_file(scene, other),
        }
    }
}

pub type Result<T, E = BuildError> = std::result::Result<T, E>;

/// What all the operators of a build share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub gpu: &'a LazyGpu,
    pub clock: Clock,
    pub cancel: &'a CancelFlag,
    /// Reports progress, given an operator's name and the share of its work that is done.
    pub progress: &'a dyn Fn(&str, f32),
}

pub struct Job<'a> {
    pub gpu: &'a LazyGpu,
    pub(crate) device: Option<&'a Device>,
    pub cancel: &'a CancelFlag,
    /// The globals that the operator has declared. The others are blank.
    pub globals: Globals,
    pub(crate) progress: &'a dyn Fn(f32),
    pub(crate) clock: Clock,
    /// Until this time on the clock, the build goes on even if it is cancelled.
    pub(crate) patient_until: Duration,
    pub(crate) counts: RefCell<Vec<(&'static str, f64)>>,
}

impl Job<'_> {
    /// The compute device, if fields are to stay on the GPU and a grid of `dims` fits there.
    pub fn device_for(&self, dims: Dims) -> Option<&Device> {
        self.device.filter(|device| device.holds(dims))
    }

    /// Whether the GPU may be used. Land that it has had a part in differs from one driver to the next.
    pub fn is_draft(&self) -> bool {
        self.device.is_some()
    }

    pub fn report_progress(&self, share_done: f32) {
        (self.progress)(share_done);
    }

    /// Adds to a figure in the stage's report.
    pub fn count(&self, name: &'static str, amount: f64) {
        self.counts.borrow_mut().push((name, amount));
    }

    /// Like `cancel.check`, once the build has taken long enough to be worth abandoning.
    pub fn check_cancel_if_slow(&self) -> Result<(), Cancelled> {
        if self.cancel_test()() { self.cancel.check() } else { Ok(()) }
    }

    /// Says whether `check_cancel_if_slow` would fail, on any thread.
    pub fn cancel_test(&self) -> impl Fn() -> bool + Sync + use<'_> {
        let Self { cancel, clock, patient_until, .. } = *self;
        move || cancel.check().is_err() && clock.now() >= patient_until
    }
}
