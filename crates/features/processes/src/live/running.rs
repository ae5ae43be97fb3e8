//! A live process under way: on the GPU or, for agents that meet, on the CPU.

use std::sync::Arc;

use talweg_fields::{FieldId, Grid};
use talweg_gpu::Gpu;
use talweg_graph::Result;

use crate::meeting::Crowd;
use crate::plan::{FieldLocation, ProcessPlan};
use crate::{CpuRunner, ProcessState, Runner};

pub(super) enum LiveRunner {
    Device(Runner),
    /// The buffer has a copy of the traces, for what runs on the GPU to read.
    Cpu(CpuRunner, wgpu::Buffer),
}

impl LiveRunner {
    pub fn on_cpu(gpu: &Gpu, state: &ProcessState) -> Result<Self> {
        let runner = CpuRunner::resume(state)?;
        let traces = gpu.scoped(|| gpu.buffer("traces", wgpu::BufferUsages::STORAGE, size_of_val(&*runner.traces)))?;
        gpu.queue.write_buffer(&traces, 0, bytemuck::cast_slice(&runner.traces));
        Ok(Self::Cpu(runner, traces))
    }

    pub fn steps_done(&self) -> u64 {
        match self {
            Self::Device(runner) => runner.steps_done,
            Self::Cpu(runner, _) => runner.steps_done,
        }
    }

    /// Whether an agent has been claimed since `state`, as by agents that step more often.
    pub fn has_news_since(&self, state: &ProcessState) -> bool {
        matches!(self, Self::Cpu(runner, _) if runner.population.claimed_by != state.population.claimed_by)
    }

    pub fn state(&self) -> Result<ProcessState> {
        match self {
            Self::Device(runner) => runner.state(),
            Self::Cpu(runner, _) => runner.state(),
        }
    }

    pub fn load(&mut self, gpu: &Gpu, state: &ProcessState) -> Result<()> {
        match self {
            Self::Device(runner) => runner.load(state)?,
            Self::Cpu(..) => *self = Self::on_cpu(gpu, state)?,
        }
        Ok(())
    }

    pub fn crowd(&self) -> Result<Crowd> {
        match self {
            Self::Device(runner) => Ok(runner.state()?.crowd()),
            Self::Cpu(runner, _) => Ok(runner.crowd()),
        }
    }

    pub fn field_buffer(&self) -> &wgpu::Buffer {
        match self {
            Self::Device(runner) => runner.field_buffer(),
            Self::Cpu(_, traces) => traces,
        }
    }

    /// A field in main memory, if the process has it. `plan` is the runner's.
    pub fn field(&self, gpu: &Gpu, plan: &ProcessPlan, id: &FieldId) -> Result<Option<Arc<Grid>>> {
        let Some(FieldLocation { stride, offset, number }) = plan.locate(id) else { return Ok(None) };
        let mut read = Vec::new();
        let words = match self {
            Self::Cpu(runner, _) => &runner.traces,
            Self::Device(runner) => {
                read.resize(stride * plan.dims.samples(), 0);
                gpu.read_buffer(gpu.encoder("live field"), runner.field_buffer(), &mut read)?;
                &read
            }
        };
        Ok(Some(Arc::new(Grid::new(
            plan.dims,
            words[offset..].iter().step_by(stride).map(|&word| number.decode(word)).collect(),
        ))))
    }
}
