//! Why a picture could not be drawn.

use talweg_core::{Diagnostic, Key};
use talweg_gpu::GpuError;
use talweg_scene::Role;

#[derive(Debug, thiserror::Error)]
pub enum DrawError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A loop in the shader of this role was cut short. The picture is as it was.
    #[error("{1}")]
    Loop(Role, Diagnostic),
    /// The shader of a ground cover failed near the eye. The key is that of its `BoundShader`.
    #[error("{1}")]
    Cover(Key, Diagnostic),
}
