//! A solver or agents on the GPU.

use std::ops::Range;
use std::sync::Arc;

use talweg_fields::{Dims, Grid};
use talweg_gpu::{Gpu, SubmissionBudget};
use talweg_graph::{BuildError, Result};
use talweg_loader::{UserBinder, UserInputs};
use wgpu::BufferUsages;

use crate::device_state::{DeviceState, move_count, probe_count};
use crate::passes::{Dispatch, Pass, PassKind, START};
use crate::plan::{ProcessPlan, bindings};
use crate::state::Surroundings;
use crate::{ProcessState, faults, passes};

/// The most dispatches that are run at once.
const SLOTS: usize = 64;
/// The alignment of a uniform's offset that every device allows.
const SLOT_BYTES: usize = 256;
const WORKGROUP_SIZE: usize = 64;
const MAX_WORKGROUPS: usize = 65_535;
/// A long run looks for faults this often. Every run also looks at its end.
const STEPS_BETWEEN_FAULT_READS: u64 = 64;
/// How many threads are run in one submission.
const SUBMISSION_THREADS: SubmissionBudget =
    SubmissionBudget { software: 1 << 22, integrated: 1 << 23, discrete: 1 << 25 };
/// Replaces `SUBMISSION_THREADS` for a shader with loops. It only keeps frames and cancellation from waiting long:
/// `UserInputs::threads_for` guards against a driver reset.
const SUBMISSION_THREADS_WITH_LOOPS: SubmissionBudget =
    SubmissionBudget { software: 1 << 16, integrated: 1 << 19, discrete: 1 << 21 };
/// A dispatch that is yet to be submitted.
struct Queued {
    pass: Pass,
    step: u64,
    /// The rows or agents that the dispatch covers.
    range: Range<usize>,
    /// Which of a solver's two buffers the dispatch reads.
    source: usize,
}

/// Runs a solver or agents on the GPU. After an error a runner may be in the middle of a step, and must be dropped.
pub struct Runner {
    gpu: Gpu,
    pub(crate) plan: Arc<ProcessPlan>,
    surroundings: Arc<Surroundings>,
    /// `None` if there is no sea, or the sea is part of the running water's texture.
    sea_level_meters: Option<f32>,
    pub(crate) steps_done: u64,
    /// A solver's two states; or the agents, sums, traces and moves.
    buffers: Vec<wgpu::Buffer>,
    /// Which of a solver's states is the latest.
    latest: usize,
    dispatches: wgpu::Buffer,
    faults: wgpu::Buffer,
    probes: wgpu::Buffer,
    /// A bind group for each slot and each value of `latest`.
    groups: Vec<[wgpu::BindGroup; 2]>,
    user: UserInputs,
    binder: UserBinder,
    user_group: wgpu::BindGroup,
    /// The most iterations that the shader's loops may run.
    loop_iterations: u32,
    threads_a_submission: usize,
    queue: Vec<Queued>,
    queued_threads: usize,
    /// The dispatches that have run since `faults` was last read.
    unchecked: Vec<Queued>,
}

/// A callback that gets the number of steps done before each submission. An error from it stops the run.
type Progress<'a> = &'a dyn Fn(u64) -> Result<()>;

impl Runner {
    fn new(
        gpu: &Gpu,
        plan: &Arc<ProcessPlan>,
        surroundings: &Arc<Surroundings>,
        user: &UserInputs,
        running_water: Option<&wgpu::TextureView>,
    ) -> Result<Self> {
        plan.check(Some(gpu)).map_err(|(_, cause)| BuildError::PastLimit(format!("`{}`: {cause}", plan.name)))?;
        plan.kernel.pipelines(gpu)?;
        let storage = |label, words: usize| gpu.buffer(label, BufferUsages::STORAGE, 4 * words);
        let texture = |label, grid: &Grid| {
            gpu.texture_of(
                label,
                grid.dims().into(),
                wgpu::TextureFormat::R32Float,
                &[bytemuck::cast_slice(grid.values())],
            )
        };
        let loop_iterations = user.iterations_for(if plan.layout().is_solver { plan.dims.columns } else { 1 });
        Ok(gpu.scoped(|| {
            let buffers = if plan.layout().is_solver {
                vec![storage("state", plan.record_words()), storage("state", plan.record_words())]
            } else {
                vec![
                    storage("agents", plan.record_words()),
                    storage("sums", plan.sum_words()),
                    storage("traces", plan.sum_words() / 2),
                    storage("moves", 2 * move_count(plan)),
                ]
            };
            let dispatches = gpu.buffer("dispatches", BufferUsages::UNIFORM, SLOTS * SLOT_BYTES);
            let faults = storage("faults", 3);
            let probes = storage("probes", probe_count(plan));
            let lakes = || texture("lakes", surroundings.lakes.as_deref().unwrap_or(&Grid::zeros(Dims::square(2))));
            let water = running_water.cloned().unwrap_or_else(lakes);
            let group = |slot: usize, latest: usize| {
                let dispatch = wgpu::BufferBinding {
                    buffer: &dispatches,
                    offset: (slot * SLOT_BYTES) as u64,
                    size: wgpu::BufferSize::new(SLOT_BYTES as u64),
                };
                let shared = [
                    wgpu::BindingResource::Buffer(dispatch),
                    faults.as_entire_binding(),
                    probes.as_entire_binding(),
                    wgpu::BindingResource::TextureView(&water),
                ];
                let of_role =
                    buffers.iter().cycle().skip(latest).take(buffers.len()).map(wgpu::Buffer::as_entire_binding);
                gpu.bind("process", &bindings(plan.layout()), &shared.into_iter().chain(of_role).collect::<Vec<_>>())
            };
            // Only a solver swaps its buffers from one pass to the next.
            let swapped = if plan.layout().is_solver { 1 } else { 0 };
            let groups = (0..SLOTS).map(|slot| [group(slot, 0), group(slot, swapped)]).collect();
            let binder = UserBinder::new(gpu);
            let user_group = binder.bind(
                user,
                loop_iterations,
                &surroundings.domain,
                &texture("heights below", &surroundings.below),
            );
            Self {
                gpu: gpu.clone(),
                plan: Arc::clone(plan),
                surroundings: Arc::clone(surroundings),
                sea_level_meters: surroundings.sea_level_meters.filter(|_| running_water.is_none()),
                steps_done: 0,
                buffers,
                latest: 0,
                dispatches,
                faults,
                probes,
                groups,
                user: user.clone(),
                binder,
                user_group,
                loop_iterations,
                threads_a_submission: gpu.shortened(user.threads_for(loop_iterations)),
                queue: Vec::new(),
                queued_threads: 0,
                unchecked: Vec::new(),
            }
        })?)
    }

    /// Makes a runner, and runs the shader's `start` or `spawn`.
    pub(crate) fn start(
        gpu: &Gpu,
        plan: &Arc<ProcessPlan>,
        surroundings: &Arc<Surroundings>,
        progress: Progress,
    ) -> Result<Self> {
        let mut runner = Self::new(gpu, plan, surroundings, &surroundings.upload(gpu, plan)?, None)?;
        for pass in START {
            runner.enqueue(pass, progress)?;
        }
        runner.finish(progress)?;
        Ok(runner)
    }

    /// Goes on from `state`. `user` may have other textures than the state began with.
    pub(crate) fn resume(
        gpu: &Gpu,
        state: &ProcessState,
        user: &UserInputs,
        running_water: Option<&wgpu::TextureView>,
    ) -> Result<Self> {
        let mut runner = Self::new(gpu, &state.plan, &state.surroundings, user, running_water)?;
        runner.load(state)?;
        Ok(runner)
    }

    /// Uploads `state`, which must have this runner's plan.
    pub(crate) fn load(&mut self, state: &ProcessState) -> Result<()> {
        self.steps_done = state.steps_done;
        self.latest = 0;
        self.gpu.queue.write_buffer(&self.buffers[0], 0, bytemuck::cast_slice(&state.records));
        if let [_, sums, _, moves] = &self.buffers[..] {
            self.gpu.queue.write_buffer(sums, 0, bytemuck::cast_slice(&state.sums));
            self.gpu.queue.write_buffer(moves, 0, bytemuck::cast_slice(&state.moves));
        }
        self.enqueue(Pass { function: 0, kind: PassKind::Publish }, &|_| Ok(()))?;
        self.finish(&|_| Ok(()))
    }

    /// Runs `steps` more steps. Only the fault codes are read back.
    pub fn run(&mut self, steps: u64, progress: Progress) -> Result<()> {
        for left in (0..steps).rev() {
            if left == 0 && self.plan.probes() {
                self.submit(progress)?;
                let mut encoder = self.gpu.encoder("clear probes");
                encoder.clear_buffer(&self.probes, 0, None);
                self.gpu.queue.submit([encoder.finish()]);
            }
            for pass in passes::of_step(&self.plan, left) {
                self.enqueue(pass, progress)?;
            }
            self.steps_done += 1;
        }
        self.finish(progress)
    }

    /// Reads the state back.
    pub(crate) fn state(&self) -> Result<ProcessState> {
        self.buffers().read_back()
    }

    /// The state in the runner's own buffers, which its next step overwrites.
    pub(crate) fn buffers(&self) -> DeviceState {
        let of_agents = |index: usize| self.buffers.get(index).filter(|_| !self.plan.layout().is_solver).cloned();
        DeviceState {
            gpu: self.gpu.clone(),
            plan: Arc::clone(&self.plan),
            surroundings: Arc::clone(&self.surroundings),
            steps_done: self.steps_done,
            records: self.buffers[self.latest].clone(),
            sums: of_agents(1),
            traces: of_agents(2),
            moves: of_agents(3),
            probes: self.probes.clone(),
        }
    }

    /// The buffer that holds the process's fields now: a solver's state, or agents' traces as floats.
    pub(crate) fn field_buffer(&self) -> &wgpu::Buffer {
        &self.buffers[if self.plan.layout().is_solver { self.latest } else { 2 }]
    }

    /// Adds a whole pass, in as many dispatches as keep each submission short.
    fn enqueue(&mut self, pass: Pass, progress: Progress) -> Result<()> {
        let (count, threads_each) = pass.extent(&self.plan);
        if threads_each == 0 {
            return Ok(());
        }
        let budgets =
            if self.plan.kernel.shader.has_loops() { SUBMISSION_THREADS_WITH_LOOPS } else { SUBMISSION_THREADS };
        let budget = self.gpu.budget(budgets);
        let at_once = (budget.min(self.threads_a_submission) / threads_each).clamp(1, MAX_WORKGROUPS * WORKGROUP_SIZE);
        for range in (0..count).step_by(at_once).map(|first| first..count.min(first + at_once)) {
            if self.queue.len() == SLOTS || self.queued_threads + range.len() * threads_each > budget {
                self.submit(progress)?;
            }
            self.queued_threads += range.len() * threads_each;
            self.queue.push(Queued { pass, step: self.steps_done, range, source: self.latest });
        }
        if self.plan.layout().is_solver {
            self.latest ^= 1;
        }
        Ok(())
    }

    fn dispatch(&self, slot: usize, queued: &Queued) -> Dispatch {
        Dispatch {
            first: queued.range.start as u32,
            end: queued.range.end as u32,
            number: (self.unchecked.len() + slot) as u32,
            ..queued.pass.dispatch(&self.plan, &self.surroundings, self.sea_level_meters, queued.step)
        }
    }

    fn submit(&mut self, progress: Progress) -> Result<()> {
        let queue = std::mem::take(&mut self.queue);
        let gpu = &self.gpu;
        let pipelines = self.plan.kernel.pipelines(gpu)?;
        self.queued_threads = 0;
        let Some(first) = queue.first() else { return Ok(()) };
        progress(first.step)?;
        let mut uniforms = vec![0; queue.len() * SLOT_BYTES];
        for (slot, queued) in queue.iter().enumerate() {
            uniforms[slot * SLOT_BYTES..][..size_of::<Dispatch>()]
                .copy_from_slice(bytemuck::bytes_of(&self.dispatch(slot, queued)));
        }
        gpu.queue.write_buffer(&self.dispatches, 0, &uniforms);
        let mut encoder = gpu.encoder("process");
        let mut threads = 0;
        for (slot, queued) in queue.iter().enumerate() {
            let threads_each = queued.pass.extent(&self.plan).1;
            if threads + queued.range.len() * threads_each > self.threads_a_submission {
                gpu.unless_lost(|| {
                    gpu.queue.submit([std::mem::replace(&mut encoder, gpu.encoder("process")).finish()])
                })?;
                threads = 0;
            }
            threads += queued.range.len() * threads_each;
            let mut pass = talweg_gpu::begin_compute(&self.plan.name, &mut encoder);
            let pipeline = match &pipelines.publish {
                Some(publish) if queued.pass.kind == PassKind::Publish => publish,
                _ => &pipelines.functions[queued.pass.function],
            };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.groups[slot][queued.source], &[]);
            pass.set_bind_group(1, &self.user_group, &[]);
            let (across, down) =
                if threads_each == 1 { (queued.range.len(), 1) } else { (threads_each, queued.range.len()) };
            pass.dispatch_workgroups(across.div_ceil(WORKGROUP_SIZE) as u32, down as u32, 1);
        }
        gpu.scoped(|| gpu.finish(encoder))??;
        self.unchecked.extend(queue);
        if self.steps_done - self.unchecked[0].step >= STEPS_BETWEEN_FAULT_READS { self.check() } else { Ok(()) }
    }

    /// Runs all that is queued, and looks for faults.
    fn finish(&mut self, progress: Progress) -> Result<()> {
        self.submit(progress)?;
        self.check()
    }

    /// Reports the first fault since the last call. What is read back does not grow with the grid.
    fn check(&mut self) -> Result<()> {
        let unchecked = std::mem::take(&mut self.unchecked);
        let gpu = &self.gpu;
        if unchecked.is_empty() {
            return Ok(());
        }
        if self.plan.kernel.shader.has_loops()
            && let Some(fault) = self.binder.loop_fault(gpu.encoder("loop fault"))?
        {
            return Err(self.user.explain(fault, self.loop_iterations).into());
        }
        let mut words = [0_u32; 3];
        gpu.read_buffer(gpu.encoder("process faults"), &self.faults, &mut words)?;
        let [number, not_finite, other] = words;
        let Some(culprit) = unchecked.get(!number as usize) else { return Ok(()) };
        match faults::explain(
            &self.plan,
            self.surroundings.domain.map,
            culprit.pass.function,
            culprit.step,
            [not_finite, other],
            &[],
        ) {
            Some(fault) => Err(fault.into()),
            None => Ok(()),
        }
    }
}
