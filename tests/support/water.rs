//! A runtime with running water, ticked by hand.

use talweg_core::{CancelFlag, Clock};
use talweg_gpu::Gpu;
use talweg_graph::{Context, Result};
use talweg_runtime::{FrameUse, Runtime, RuntimeSetup};
use talweg_water::solver::Water;
use talweg_water::{RunningWater, WaterFrame};

/// Runs with no clock, no progress and no way to cancel.
pub fn run_until(runtime: &mut Runtime, gpu: &Gpu, time_secs: f64) -> Result<()> {
    let cancel = &CancelFlag::default();
    runtime.run_until(
        time_secs,
        None,
        Context { gpu: &gpu.into(), clock: Clock::STOPPED, cancel, progress: &|_, _| {} },
    )
}

pub struct WaterRun {
    gpu: Gpu,
    pub runtime: Runtime,
}

impl WaterRun {
    pub fn new(gpu: &Gpu, setup: &RuntimeSetup) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), runtime: Runtime::new(gpu, setup)? })
    }

    pub fn water(&self) -> &Water {
        &self.runtime.part::<RunningWater>().expect("the scene has water").water
    }

    pub fn tick(&mut self) -> Result<()> {
        let time_secs = self.runtime.next_tick_secs();
        run_until(&mut self.runtime, &self.gpu, time_secs)
    }

    pub fn water_frame(&mut self) -> Result<WaterFrame> {
        Ok(self.runtime.frame(FrameUse::Still, None)?.part::<WaterFrame>().expect("the scene has water").clone())
    }
}
