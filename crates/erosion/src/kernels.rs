//! Where erosion runs.

use talweg_gpu::{Binding, Gpu};

use crate::{droplets, thermal};

#[derive(Clone, Copy)]
pub enum Backend<'a> {
    /// Threaded SIMD kernels, for the best instruction set that this CPU has.
    Cpu,
    Gpu(&'a GpuKernels),
}

pub struct GpuKernels {
    pub(crate) gpu: Gpu,
    pub(crate) plan: wgpu::ComputePipeline,
    pub(crate) commit: wgpu::ComputePipeline,
    pub(crate) relax: wgpu::ComputePipeline,
}

impl GpuKernels {
    /// The files under `shaders/` whose modules `new` takes, in order.
    pub const SHADERS: [&str; 2] = ["erosion/droplets", "erosion/thermal"];

    pub fn new(gpu: &Gpu, [droplets, thermal]: &[wgpu::ShaderModule; 2]) -> Self {
        let pipeline = |module, entry, bindings: &[Binding]| gpu.compute_pipeline(module, entry, &[bindings]);
        Self {
            gpu: gpu.clone(),
            plan: pipeline(droplets, "plan", droplets::BINDINGS),
            commit: pipeline(droplets, "commit", droplets::BINDINGS),
            relax: pipeline(thermal, "relax", thermal::BINDINGS),
        }
    }
}
