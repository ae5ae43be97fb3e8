//! The buffers of `water/floaters.wgsl`.

use std::collections::HashMap;

use glam::Vec2;
use talweg_gpu::{Gpu, GpuError};
use talweg_scene::Pose;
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
    /// Floaters that are also among `earlier` carry on from where they are.
    pub fn new(gpu: &Gpu, launches: Vec<Launch>, earlier: Option<&Self>) -> Result<Self, GpuError> {
        let poses = gpu.buffer("floater poses", BufferUsages::STORAGE, launches.len() * size_of::<Pose>());
        let starts = gpu.buffer_of("floater launches", BufferUsages::STORAGE, &launches);
        let bindings = gpu.bind("floaters", FLOATERS, &[poses.as_entire_binding(), starts.as_entire_binding()]);
        let floaters = Self { launches, poses, bindings };
        match earlier {
            Some(earlier) => floaters.place(gpu, &earlier.launches, &earlier.read(gpu)?),
            None => floaters.place(gpu, &[], &[]),
        }
        Ok(floaters)
    }

    /// Places the floaters. One that has the same start as one of `launches` takes the matching pose from `poses`. The
    /// rest go to their starts.
    pub fn place(&self, gpu: &Gpu, launches: &[Launch], poses: &[Pose]) {
        let start_of = |launch: &Launch| launch.xz_meters.to_array().map(f32::to_bits);
        let under_way: HashMap<_, _> = launches.iter().map(start_of).zip(poses.iter().copied()).collect();
        let pose = |launch: &Launch| {
            let &Launch { xz_meters, heading_radians, .. } = launch;
            under_way.get(&start_of(launch)).copied().unwrap_or(Pose { xz_meters, height_meters: 0.0, heading_radians })
        };
        let placed: Vec<_> = self.launches.iter().map(pose).collect();
        gpu.queue.write_buffer(&self.poses, 0, bytemuck::cast_slice(&placed));
    }

    pub fn read(&self, gpu: &Gpu) -> Result<Vec<Pose>, GpuError> {
        let mut poses = bytemuck::zeroed_vec(self.launches.len());
        gpu.read_buffer(gpu.encoder("floater readback"), &self.poses, &mut poses)?;
        Ok(poses)
    }
}
