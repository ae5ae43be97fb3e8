//! A solver or agents on the CPU, as a step of exact land.

use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use talweg_fields::{Dims, Grid};
use talweg_graph::{Job, Result};
use talweg_interpreter::{Kernel, Resource, from_planes};
use talweg_loader::{CpuInputs, LoopWatch, grid_resource, uniform_resource};

use crate::device_state::{move_count, probe_count};
use crate::passes::{Dispatch, Pass, PassKind, START};
use crate::plan::{PUBLISH, ProcessPlan, entry_point_of};
use crate::state::Surroundings;
use crate::{ProcessState, faults, passes};

/// The words of a `Dispatch` that change during a run. The last does so only for a shader that probes.
const VARYING: [usize; 3] =
    [offset_of!(Dispatch, step) / 4, offset_of!(Dispatch, time_secs) / 4, offset_of!(Dispatch, wants_probe) / 4];

struct Run<'a> {
    plan: &'a ProcessPlan,
    surroundings: &'a Surroundings,
    user: CpuInputs,
    lakes: Arc<Grid>,
    /// A kernel for each of the shader's functions, and then one that publishes. Each is compiled when it first runs.
    kernels: Vec<Option<Kernel>>,
    /// The samples' states or the agents, in planes.
    records: Vec<u32>,
    /// The buffer that a solver's next pass fills.
    next_records: Vec<u32>,
    sums: Vec<AtomicU32>,
    traces: Vec<u32>,
    moves: Vec<u32>,
    probes: Vec<AtomicU32>,
}

/// Runs the plan's `steps` from the start.
pub fn run(plan: &Arc<ProcessPlan>, surroundings: &Arc<Surroundings>, job: &Job) -> Result<ProcessState> {
    let mut run = Run::new(plan, surroundings);
    for pass in START {
        run.pass(pass, 0, job)?;
    }
    let steps = u64::from(plan.steps);
    for step in 0..steps {
        job.report_progress(step as f32 / steps as f32);
        if step + 1 == steps {
            run.probes = zeros(run.probes.len());
        }
        for pass in passes::of_step(plan, steps - step - 1) {
            run.pass(pass, step, job)?;
        }
    }

    let Run { records, next_records, sums, moves, probes, .. } = run;
    drop(next_records);
    let sum = |[low, high]: &[AtomicU32; 2]| (i64::from(high.load(Relaxed)) << 32) | i64::from(low.load(Relaxed));
    let state = ProcessState {
        plan: Arc::clone(plan),
        surroundings: Arc::clone(surroundings),
        steps_done: steps,
        records: from_planes(&records, plan.layout().record.stride_words),
        sums: sums.as_chunks().0.iter().map(sum).collect(),
        moves: bytemuck::pod_collect_to_vec(&from_planes(&moves, 2)),
        probes: probes.into_iter().map(AtomicU32::into_inner).collect(),
    };
    state.check_height()?;
    Ok(state)
}

fn zeros(count: usize) -> Vec<AtomicU32> {
    std::iter::repeat_with(AtomicU32::default).take(count).collect()
}

impl<'a> Run<'a> {
    fn new(plan: &'a ProcessPlan, surroundings: &'a Surroundings) -> Self {
        let field = |id: &_| Arc::clone(surroundings.mapped[id].read_back());
        Self {
            plan,
            surroundings,
            user: CpuInputs::new(&plan.kernel, &surroundings.domain, Arc::clone(&surroundings.below), field),
            lakes: surroundings.lakes.clone().unwrap_or_else(|| Grid::zeros(Dims::square(2)).into()),
            kernels: (0..=plan.layout().functions.len()).map(|_| None).collect(),
            records: vec![0; plan.record_words()],
            next_records: vec![0; if plan.layout().is_solver { plan.record_words() } else { 0 }],
            sums: zeros(plan.sum_words()),
            traces: vec![0; plan.sum_words() / 2],
            moves: vec![0; 2 * move_count(plan)],
            probes: zeros(probe_count(plan)),
        }
    }

    fn pass(&mut self, pass: Pass, step: u64, job: &Job) -> Result<()> {
        let Self { plan, surroundings, .. } = *self;
        let (count, threads_each) = pass.extent(plan);
        if threads_each == 0 {
            return Ok(());
        }
        let publishes = pass.kind == PassKind::Publish;
        let is_solver = plan.layout().is_solver;
        let dispatch = pass.dispatch(plan, surroundings, surroundings.sea_level_meters, step);
        let faults = <[AtomicU32; 3]>::default();
        let watch = LoopWatch::default();

        let mut own = vec![
            uniform_resource(&dispatch, if plan.probes() { &VARYING } else { &VARYING[..2] }),
            Resource::Atomics(&faults),
            Resource::Atomics(&self.probes),
            grid_resource(&self.lakes),
        ];
        if is_solver {
            own.extend([Resource::Read(&self.records), Resource::Own(&mut self.next_records)]);
        } else if publishes {
            own.extend([Resource::Read(&[]), Resource::Atomics(&self.sums), Resource::Own(&mut self.traces)]);
        } else {
            own.extend([Resource::Own(&mut self.records), Resource::Atomics(&self.sums)]);
            own.extend([Resource::Read(&self.traces), Resource::Own(&mut self.moves)]);
        }
        let groups = vec![own, self.user.group(&watch)];

        let kernel = match &mut self.kernels[if publishes { plan.layout().functions.len() } else { pass.function }] {
            Some(kernel) => kernel,
            missing => {
                let entry_point = if publishes { PUBLISH.to_owned() } else { entry_point_of(pass.function) };
                missing.insert(plan.kernel.cpu_kernel(&entry_point, &groups)?)
            }
        };
        let invocations = if is_solver || publishes { [threads_each, count] } else { [count, 1] };
        let is_cancelled = job.cancel_test();
        kernel.run(invocations, groups, &|| watch.has_fault() || is_cancelled());
        if is_solver {
            std::mem::swap(&mut self.records, &mut self.next_records);
        }

        job.check_cancel_if_slow()?;
        self.user.check_loops(&watch)?;
        let [_, not_finite, other] = faults.map(AtomicU32::into_inner);
        match faults::explain(plan, surroundings.domain.map, pass.function, step, [not_finite, other]) {
            Some(fault) => Err(fault.into()),
            None => Ok(()),
        }
    }
}
