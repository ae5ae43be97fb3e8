//! Where erosion runs.

use talweg_gpu::Binding::{self, Input, Storage, Uniform};
use talweg_gpu::Gpu;

pub(crate) const DROPLET_BINDINGS: &[Binding] = &[Uniform, Storage, Storage, Storage, Storage, Storage, Input, Input];
pub(crate) const THERMAL_BINDINGS: &[Binding] = &[Uniform, Input, Storage, Input];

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
            plan: pipeline(droplets, "plan", DROPLET_BINDINGS),
            commit: pipeline(droplets, "commit", DROPLET_BINDINGS),
            relax: pipeline(thermal, "relax", THERMAL_BINDINGS),
        }
    }
}
