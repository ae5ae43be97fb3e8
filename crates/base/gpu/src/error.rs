//! wgpu's errors as values.

pub const NO_ADAPTER: &str = "no graphics adapter was found; install a Vulkan, Metal or Direct3D 12 driver (on Debian \
    and Ubuntu, `mesa-vulkan-drivers` works without a GPU). Only pictures, and what runs under the clock, need one";

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("{NO_ADAPTER} ({0})")]
    NoAdapter(String),
    #[error("no adapter is `{0}`; there are:{1}")]
    NoSuchAdapter(String, String),
    #[error("the graphics device was lost: {0}")]
    Lost(String),
    #[error("the graphics device is out of memory; close other programs that use it, or lower the resolution")]
    OutOfMemory,
    #[error("the graphics driver refused this: {0}")]
    Refused(String),
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            other => Self::Refused(other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}
