//! Adding a live process's change of `height` to other heights, without leaving the GPU.

use talweg_fields::Dims;
use talweg_gpu::{Binding, Gpu};

use crate::ProcessState;
use crate::plan::FieldLocation;

const BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Input, Binding::Storage];

talweg_core::gpu_struct! {
    #[wgsl("process/height_change", Grids)]
    struct Grids {
        own_dims: [u32; 2],
        target_dims: [u32; 2],
        stride: u32,
        offset: u32,
    }
}

pub fn pipeline(gpu: &Gpu, module: &wgpu::ShaderModule) -> wgpu::ComputePipeline {
    gpu.compute_pipeline(module, "add_change", &[BINDINGS])
}

pub struct HeightChange {
    grids: wgpu::Buffer,
    starts: wgpu::Buffer,
    target_dims: [u32; 2],
}

impl HeightChange {
    /// `None` if the process has no `height`.
    pub fn new(gpu: &Gpu, start: &ProcessState, target_dims: Dims) -> Option<Self> {
        let FieldLocation { stride, offset, .. } = start.plan.locate(&start.plan.height_field()?)?;
        let target_dims = target_dims.into();
        let grids =
            Grids { own_dims: start.plan.dims.into(), target_dims, stride: stride as u32, offset: offset as u32 };
        let starts = gpu.buffer_of("starting heights", wgpu::BufferUsages::STORAGE, start.height()?.values());
        Some(Self { grids: gpu.uniform("height change", &grids), starts, target_dims })
    }

    /// Adds the change of height in `source` to `targets`, which has two floats for each sample, the height first.
    pub fn add_to(&self, gpu: &Gpu, pass: &mut wgpu::ComputePass, source: &wgpu::Buffer, targets: &wgpu::Buffer) {
        let buffers = [&self.grids, source, &self.starts, targets].map(wgpu::Buffer::as_entire_binding);
        pass.set_bind_group(0, &gpu.bind("height change", BINDINGS, &buffers), &[]);
        pass.dispatch_workgroups(self.target_dims[0].div_ceil(64), self.target_dims[1], 1);
    }
}
