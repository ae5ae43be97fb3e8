//! A device that is opened only if something needs one.

use std::sync::{Arc, OnceLock};

use crate::{Gpu, GpuError};

/// Clones share one device.
#[derive(Clone)]
pub struct LazyGpu {
    gpu: Arc<OnceLock<Result<Gpu, GpuError>>>,
    open: fn() -> Result<Gpu, GpuError>,
}

impl LazyGpu {
    pub fn new(open: fn() -> Result<Gpu, GpuError>) -> Self {
        Self { gpu: Arc::default(), open }
    }

    /// For a host that has no GPU.
    pub fn absent() -> Self {
        Self::new(|| Err(GpuError::NoAdapter("the host has given none".to_owned())))
    }

    pub fn get(&self) -> Result<&Gpu, GpuError> {
        self.gpu.get_or_init(self.open).as_ref().map_err(GpuError::clone)
    }

    /// The device, if it is open already.
    pub fn opened(&self) -> Option<&Gpu> {
        self.gpu.get()?.as_ref().ok()
    }

    pub fn check_not_lost(&self) -> Result<(), GpuError> {
        self.opened().map_or(Ok(()), Gpu::check_not_lost)
    }
}

impl From<&Gpu> for LazyGpu {
    fn from(gpu: &Gpu) -> Self {
        Self { gpu: Arc::new(Ok(gpu.clone()).into()), ..Self::absent() }
    }
}
