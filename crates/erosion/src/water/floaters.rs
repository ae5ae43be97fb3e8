//! The buffers of `water/floaters.wgsl`.

use std::collections::HashMap;

use glam::Vec2;
use talweg_core::Pose;
use talweg_gpu::{Gpu, GpuError};
use wgpu::BufferUsages;

use super::kernels::FLOATERS;

talweg_core::gpu_struct! {
    #[wgsl("water/floaters", Launch)]
    /// Where a floater starts, measured from the terrain's middle.
    #[derive(Debug, PartialEq)]
    pub struct Launch {
        pub xz_meters: Vec2,
        pub heading_radians: f32,
        pub draught_meters: f32,
    }
}

pub struct Floaters {
    pub launches: Vec<Launch>,
    pub poses: wgpu::Buffer,
    pub bindings: wgpu::BindGroup,
}

impl Floaters {
    /// One that has the same start as one of `earlier` carries on from where that is.
    pub fn new(gpu: &Gpu, launches: Vec<Launch>, earlier: Option<&Self>) -> Result<Self, GpuError> {
        let start_of = |launch: &Launch| launch.xz_meters.to_array().map(f32::to_bits);
        let mut under_way = HashMap::new();
        if let Some(earlier) = earlier {
            under_way.extend(earlier.launches.iter().map(start_of).zip(earlier.read(gpu)?));
        }
        let pose = |launch: &Launch| {
            let &Launch { xz_meters, heading_radians, .. } = launch;
            under_way.get(&start_of(launch)).copied().unwrap_or(Pose { xz_meters, height_meters: 0.0, heading_radians })
        };
        let poses =
            gpu.buffer_of("floater poses", BufferUsages::STORAGE, &launches.iter().map(pose).collect::<Vec<_>>());
        let starts = gpu.buffer_of("floater launches", BufferUsages::STORAGE, &launches);
        let bindings = gpu.bind("floaters", FLOATERS, &[poses.as_entire_binding(), starts.as_entire_binding()]);
        Ok(Self { launches, poses, bindings })
    }

    pub fn read(&self, gpu: &Gpu) -> Result<Vec<Pose>, GpuError> {
        let mut poses = bytemuck::zeroed_vec(self.launches.len());
        gpu.read_buffer(gpu.encoder("floater readback"), &self.poses, &mut poses).map(|()| poses)
    }
}
