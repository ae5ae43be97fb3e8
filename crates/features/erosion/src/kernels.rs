//! Where erosion runs.

use std::sync::Arc;

use talweg_compute::{Device, Kernels};
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_gpu::Gpu;
use talweg_loader::Loader;

#[derive(Clone, Copy)]
pub enum Backend<'a> {
    /// Threaded SIMD kernels, for the best instruction set that this CPU has.
    Cpu,
    Gpu(&'a GpuKernels),
}

/// The erosion passes' compute kernels. Each field but `device` is named after its shader.
pub struct GpuKernels {
    pub(crate) device: Device,
    pub(crate) routing: Arc<Kernels>,
    pub(crate) trees: Arc<Kernels>,
    pub(crate) lakes: Arc<Kernels>,
    pub(crate) hillslopes: Arc<Kernels>,
    pub(crate) fluvial: Arc<Kernels>,
    pub(crate) passes: Arc<Kernels>,
    pub(crate) thermal: Arc<Kernels>,
    pub(crate) droplets: Arc<Kernels>,
}

impl GpuKernels {
    pub const SHADERS: [&str; 8] = [
        "erosion/routing",
        "erosion/trees",
        "erosion/lakes",
        "erosion/hillslopes",
        "erosion/fluvial",
        "erosion/passes",
        "erosion/thermal",
        "erosion/droplets",
    ];

    pub(crate) fn load(loader: &mut Loader) -> Result<Keyed<Arc<Self>>, Diagnostic> {
        let Keyed { key, value: device } = Device::load(loader)?;
        let mut keys = vec![key];
        let all = Self::of(device, |path| {
            let kernels = Kernels::load(loader, path)?;
            keys.push(kernels.key);
            Ok(kernels.value)
        })?;
        Ok(Keyed { key: Key::of(&keys), value: Arc::new(all) })
    }

    /// Loads the kernels from the embedded shaders, without a scene.
    pub fn embedded(gpu: &Gpu) -> Result<Self, Diagnostic> {
        Self::of(Device::embedded(gpu)?, |path| Kernels::embedded(gpu, path))
    }

    fn of(device: Device, load: impl FnMut(&str) -> Result<Arc<Kernels>, Diagnostic>) -> Result<Self, Diagnostic> {
        let [routing, trees, lakes, hillslopes, fluvial, passes, thermal, droplets] = Self::SHADERS.map(load);
        Ok(Self {
            device,
            routing: routing?,
            trees: trees?,
            lakes: lakes?,
            hillslopes: hillslopes?,
            fluvial: fluvial?,
            passes: passes?,
            thermal: thermal?,
            droplets: droplets?,
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }
}
