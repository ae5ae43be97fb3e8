//! Why a picture could not be drawn.

use talweg_core::{Diagnostic, Key};
use talweg_gpu::GpuError;

#[derive(Debug, thiserror::Error)]
pub enum DrawError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Cancelled(#[from] talweg_core::Cancelled),
    /// A user's shader failed, as when a loop of it was cut short. The key is that of its `BoundShader`.
    #[error("{1}")]
    Shader(Key, Diagnostic),
}
