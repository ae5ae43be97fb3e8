//! The state of a solver or agents, in buffers on the GPU.

use std::sync::Arc;

use talweg_gpu::Gpu;
use talweg_graph::Result;

use crate::ProcessState;
use crate::plan::ProcessPlan;
use crate::state::Surroundings;

/// Has the parts of a `ProcessState`. A solver has no `sums`, `traces` or `moves`.
pub struct DeviceState {
    pub gpu: Gpu,
    pub plan: Arc<ProcessPlan>,
    pub surroundings: Arc<Surroundings>,
    pub steps_done: u64,
    pub records: wgpu::Buffer,
    pub sums: Option<wgpu::Buffer>,
    /// The `sums` as floats.
    pub traces: Option<wgpu::Buffer>,
    pub moves: Option<wgpu::Buffer>,
    pub probes: wgpu::Buffer,
}

impl DeviceState {
    /// The same state in buffers of its own.
    pub fn copied(&self) -> Result<Self> {
        let gpu = &self.gpu;
        Ok(gpu.scoped(|| {
            let mut encoder = gpu.encoder("copy process state");
            let mut copy = |buffer: &wgpu::Buffer| {
                let copy = gpu.buffer("process state", wgpu::BufferUsages::STORAGE, buffer.size() as usize);
                encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
                copy
            };
            let copied = Self {
                gpu: gpu.clone(),
                plan: Arc::clone(&self.plan),
                surroundings: Arc::clone(&self.surroundings),
                steps_done: self.steps_done,
                records: copy(&self.records),
                sums: self.sums.as_ref().map(&mut copy),
                traces: self.traces.as_ref().map(&mut copy),
                moves: self.moves.as_ref().map(&mut copy),
                probes: copy(&self.probes),
            };
            gpu.queue.submit([encoder.finish()]);
            copied
        })?)
    }

    pub fn size_bytes(&self) -> usize {
        let of_agents = [&self.sums, &self.traces, &self.moves].into_iter().flatten();
        of_agents.chain([&self.records, &self.probes]).map(|buffer| buffer.size() as usize).sum()
    }

    /// The buffer that a `FieldLocation` refers to.
    pub fn field_buffer(&self) -> &wgpu::Buffer {
        self.traces.as_ref().unwrap_or(&self.records)
    }

    pub fn read_back(&self) -> Result<ProcessState> {
        let plan = &self.plan;
        let state = ProcessState {
            plan: Arc::clone(plan),
            surroundings: Arc::clone(&self.surroundings),
            steps_done: self.steps_done,
            records: self.read(Some(&self.records), plan.record_words())?,
            sums: self.read(self.sums.as_ref(), plan.sum_words() / 2)?,
            moves: self.read(self.moves.as_ref(), move_count(plan))?,
            probes: self.read(Some(&self.probes), probe_count(plan))?,
            population: Default::default(),
        };
        state.check_height()?;
        Ok(state)
    }

    /// One `Agent`, if there is one of this index.
    pub fn read_agent(&self, index: usize) -> Result<Option<Vec<u32>>> {
        let words = self.plan.layout().record.stride_words;
        if index >= self.plan.record_count() {
            return Ok(None);
        }
        let one = self.gpu.scoped(|| self.gpu.buffer("one agent", wgpu::BufferUsages::STORAGE, 4 * words))?;
        let mut encoder = self.gpu.encoder("one agent");
        encoder.copy_buffer_to_buffer(&self.records, (4 * words * index) as u64, &one, 0, 4 * words as u64);
        let mut agent = vec![0; words];
        self.gpu.read_buffer(encoder, &one, &mut agent)?;
        Ok(Some(agent))
    }

    fn read<T: bytemuck::Pod>(&self, buffer: Option<&wgpu::Buffer>, count: usize) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(count);
        if let Some(buffer) = buffer
            && count > 0
        {
            self.gpu.read_buffer(self.gpu.encoder("process state"), buffer, &mut values)?;
        }
        Ok(values)
    }
}

pub fn move_count(plan: &ProcessPlan) -> usize {
    if plan.wants_moves { plan.record_count() } else { 0 }
}

pub fn probe_count(plan: &ProcessPlan) -> usize {
    if plan.probes() { plan.dims.samples() } else { 0 }
}
