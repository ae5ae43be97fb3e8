//! The pipelines of `shaders/water/`.

use talweg_gpu::Binding::{Input, Storage, Target, Uniform};
use talweg_gpu::{Binding, Gpu};
use wgpu::TextureFormat::{R32Float, Rgba16Float};

/// The bindings of `water/state.wgsl`.
pub const STATE: &[Binding] = &[Uniform, Storage, Storage, Input, Storage, Storage];
pub const POUR: &[Binding] = &[Input, Input];
/// The binding of the buffer that one pass of a pair hands to the other.
pub const SCRATCH: &[Binding] = &[Storage];
pub const SENSE: &[Binding] = &[Target(Rgba16Float); 2];
pub const FLOATERS: &[Binding] = &[Storage, Input];
pub const SHOW: &[Binding] = &[Target(R32Float), Target(Rgba16Float)];

pub struct WaterKernels {
    pub(super) gpu: Gpu,
    pub(super) pour: wgpu::ComputePipeline,
    pub(super) flow: [wgpu::ComputePipeline; 2],
    pub(super) momentum: [wgpu::ComputePipeline; 2],
    pub(super) sediment: [wgpu::ComputePipeline; 2],
    pub(super) totals: wgpu::ComputePipeline,
    pub(super) make_bed: wgpu::ComputePipeline,
    pub(super) drift: wgpu::ComputePipeline,
    pub(super) show: wgpu::ComputePipeline,
    pub(super) sense: wgpu::ComputePipeline,
}

impl WaterKernels {
    /// The files under `shaders/` whose modules `new` takes, in order.
    pub const SHADERS: [&str; 8] = [
        "water/pour",
        "water/flow",
        "water/momentum",
        "water/sediment",
        "water/totals",
        "water/floaters",
        "water/show",
        "water/sense",
    ];

    pub fn new(
        gpu: &Gpu,
        [pour, flow, momentum, sediment, totals, floaters, show, sense]: &[wgpu::ShaderModule; 8],
    ) -> Self {
        Self {
            gpu: gpu.clone(),
            pour: gpu.compute_pipeline(pour, "pour", &[STATE, POUR]),
            flow: ["accelerate", "advance"].map(|entry| gpu.compute_pipeline(flow, entry, &[STATE])),
            momentum: ["accelerate", "advance"].map(|entry| gpu.compute_pipeline(momentum, entry, &[STATE, SCRATCH])),
            sediment: ["carry", "settle"].map(|entry| gpu.compute_pipeline(sediment, entry, &[STATE, SCRATCH])),
            totals: gpu.compute_pipeline(totals, "totals", &[STATE]),
            make_bed: gpu.compute_pipeline(totals, "make_bed", &[STATE]),
            drift: gpu.compute_pipeline(floaters, "drift", &[STATE, FLOATERS]),
            show: gpu.compute_pipeline(show, "show", &[STATE, SHOW]),
            sense: gpu.compute_pipeline(sense, "sense", &[STATE, SENSE]),
        }
    }
}
