//! Planning live processes, and joining them to what the stack has built.

use std::sync::Arc;

use talweg_compute::{Device, Kernels};
use talweg_core::{Diagnostic, Keyed};
use talweg_fields::{Dims, FieldId};
use talweg_gpu::Gpu;
use talweg_graph::{FieldSet, Planner, Result};
use talweg_runtime::{Live, LiveSetup, Now, WaterMaps, downcast};

use super::{DeviceFrame, LiveProcesses, height_change, share};
use crate::ProcessState;

pub(super) struct LiveKernels {
    pub share: wgpu::ComputePipeline,
    pub height_change: wgpu::ComputePipeline,
}

impl LiveKernels {
    const SHADERS: [&str; 2] = ["process/share", "process/height_change"];

    fn new(gpu: &Gpu, [share, height_change]: &[wgpu::ShaderModule; 2]) -> Self {
        Self { share: share::pipeline(gpu, share), height_change: height_change::pipeline(gpu, height_change) }
    }
}

pub struct LivePlan {
    /// The `FieldId::State` of each live process, which the stack has to give.
    pub states: Vec<FieldId>,
    kernels: Arc<LiveKernels>,
    device: Device,
    frame_kernels: Arc<Kernels>,
}

/// All that live processes need in order to run.
#[derive(Clone)]
pub struct ProcessSetup {
    /// The state of each live process as the stack left it.
    pub(super) starts: Vec<Keyed<Arc<ProcessState>>>,
    pub(super) kernels: Arc<LiveKernels>,
    pub(super) device: Device,
    pub(super) frame_kernels: Arc<Kernels>,
    /// The grid of the land that the processes' changes are shown on.
    pub land_dims: Dims,
}

impl LivePlan {
    /// `None` if nothing is live.
    pub fn new(planner: &mut Planner) -> Result<Option<Self>, Diagnostic> {
        let scene = planner.scene();
        let live = scene.entities().filter(|&entity| scene.shaders().is_live(entity));
        let states: Vec<_> = live.map(|entity| FieldId::State(scene.name(entity).into())).collect();
        if states.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            states,
            kernels: planner.loader.engine(LiveKernels::SHADERS, LiveKernels::new)?.value,
            device: Device::load(&mut planner.loader)?.value,
            frame_kernels: Kernels::load(&mut planner.loader, DeviceFrame::SHADER)?.value,
        }))
    }

    /// Collects the states that the stack has left in `land`. A process with faulty settings is missing from the stack,
    /// and keeps its state from `earlier`, so that it loses nothing.
    pub fn setup(&self, land: &FieldSet, earlier: Option<&ProcessSetup>) -> ProcessSetup {
        let last_good = |id: &FieldId| earlier?.starts.iter().find(|start| start.plan.state_id() == *id).cloned();
        let starts = self.states.iter().filter_map(|id| land.payload(id).or_else(|| last_good(id))).collect();
        ProcessSetup {
            starts,
            kernels: Arc::clone(&self.kernels),
            device: self.device.clone(),
            frame_kernels: Arc::clone(&self.frame_kernels),
            land_dims: land.domain.dims(),
        }
    }
}

impl LiveSetup for ProcessSetup {
    fn start(&self, gpu: &Gpu, now: Now, water: Option<WaterMaps>) -> Result<Box<dyn Live>> {
        Ok(Box::new(LiveProcesses::new(gpu, self, water, now.time_secs)))
    }

    fn is_same_as(&self, other: &dyn LiveSetup) -> bool {
        let other: &Self = downcast(other);
        self.starts.iter().map(|start| start.key).eq(other.starts.iter().map(|start| start.key))
            && Arc::ptr_eq(&self.kernels, &other.kernels)
            && self.land_dims == other.land_dims
    }
}
