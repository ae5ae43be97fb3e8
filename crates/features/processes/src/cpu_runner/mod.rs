//! A solver or agents on the CPU: for exact land, and for agents that meet.

mod births;

use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use talweg_graph::{Job, Result};
use talweg_interpreter::{Kernel, Resource, from_planes, to_planes};
use talweg_loader::{LoopWatch, uniform_resource};

use crate::device_state::probe_count;
use crate::meeting::{AgentId, Claim, Crowd, Meetings, Population, settle};
use crate::passes::{Dispatch, Pass, PassKind, START};
use crate::plan::{PUBLISH, ProcessPlan, entry_point_of};
use crate::senses::Senses;
use crate::state::Surroundings;
use crate::{ProcessState, faults, passes};

/// A test for whether to stop, which any thread may ask.
type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

/// After an error or a stop, a runner may be in the middle of a step, and must be dropped.
pub struct CpuRunner {
    plan: Arc<ProcessPlan>,
    surroundings: Arc<Surroundings>,
    /// Its textures must keep their sizes from the first step on, since kernels have those built in.
    pub(crate) senses: Senses,
    pub(crate) steps_done: u64,
    /// A kernel for each of the shader's functions, and then one that publishes. Each is compiled when it first runs.
    kernels: Vec<Option<Kernel>>,
    /// The samples' states or the agents, in planes.
    records: Vec<u32>,
    /// The buffer that a solver's next pass fills.
    next_records: Vec<u32>,
    sums: Vec<AtomicU32>,
    pub(crate) traces: Vec<u32>,
    moves: Vec<u32>,
    probes: Vec<AtomicU32>,
    /// The rest is empty unless agents meet.
    pub(crate) population: Population,
    meetings: Meetings,
    fates: Vec<u32>,
    births: Vec<AtomicU32>,
}

/// Runs the plan's `steps` from the start. Agents see those of earlier steps as they ended, and claim only their own kind.
pub fn run(plan: &Arc<ProcessPlan>, surroundings: &Arc<Surroundings>, job: &Job) -> Result<ProcessState> {
    let should_stop = job.cancel_test();
    let mut runner = CpuRunner::start(plan, surroundings, None, &should_stop)?;
    let steps = u64::from(plan.steps);
    for step in 0..steps {
        job.check_cancel_if_slow()?;
        job.report_progress(step as f32 / steps as f32);
        runner.step_alone(steps - step - 1, &should_stop)?;
    }
    job.check_cancel_if_slow()?;
    runner.next_records = Vec::new();
    runner.state()
}

impl CpuRunner {
    fn new(plan: &Arc<ProcessPlan>, surroundings: &Arc<Surroundings>, population: Population) -> Self {
        let layout = plan.layout();
        let count = if layout.meets { population.ids.len() } else { plan.record_count() };
        Self {
            plan: Arc::clone(plan),
            surroundings: Arc::clone(surroundings),
            senses: Senses::still(&plan.kernel, surroundings),
            steps_done: 0,
            kernels: (0..=layout.functions.len()).map(|_| None).collect(),
            records: vec![0; count * layout.record.stride_words],
            next_records: vec![0; if layout.is_solver { plan.record_words() } else { 0 }],
            sums: bytemuck::zeroed_vec(plan.sum_words()),
            traces: vec![0; plan.sum_words() / 2],
            moves: vec![0; if plan.wants_moves { 2 * count } else { 0 }],
            probes: bytemuck::zeroed_vec(probe_count(plan)),
            population,
            meetings: Meetings::default(),
            fates: Vec::new(),
            births: bytemuck::zeroed_vec(plan.birth_words()),
        }
    }

    /// Runs the shader's `start` or `spawn`: for `population`, if agents that meet are to be those.
    pub(crate) fn start(
        plan: &Arc<ProcessPlan>,
        surroundings: &Arc<Surroundings>,
        population: Option<Population>,
        should_stop: ShouldStop,
    ) -> Result<Self> {
        let first = || if plan.layout().meets { Population::of(plan.agent_count) } else { Population::default() };
        let mut runner = Self::new(plan, surroundings, population.unwrap_or_else(first));
        runner.meet(&[]);
        for pass in START {
            runner.pass(pass, should_stop)?;
        }
        Ok(runner)
    }

    pub fn resume(state: &ProcessState) -> Result<Self> {
        let halves = |sum: &i64| [*sum as u32, (*sum >> 32) as u32].map(AtomicU32::new);
        let mut runner = Self {
            steps_done: state.steps_done,
            records: to_planes(&state.records, state.plan.layout().record.stride_words),
            sums: state.sums.iter().flat_map(halves).collect(),
            moves: to_planes(bytemuck::cast_slice(&state.moves), 2),
            ..Self::new(&state.plan, &state.surroundings, state.population.clone())
        };
        runner.pass(Pass { function: 0, kind: PassKind::Publish }, &|| false)?;
        Ok(runner)
    }

    pub(crate) fn state(&self) -> Result<ProcessState> {
        let sum = |[low, high]: &[AtomicU32; 2]| (i64::from(high.load(Relaxed)) << 32) | i64::from(low.load(Relaxed));
        let state = ProcessState {
            plan: Arc::clone(&self.plan),
            surroundings: Arc::clone(&self.surroundings),
            steps_done: self.steps_done,
            records: from_planes(&self.records, self.plan.layout().record.stride_words),
            sums: self.sums.as_chunks().0.iter().map(sum).collect(),
            moves: bytemuck::pod_collect_to_vec(&from_planes(&self.moves, 2)),
            probes: self.probes.iter().map(|probe| probe.load(Relaxed)).collect(),
            population: self.population.clone(),
        };
        state.check_height()?;
        Ok(state)
    }

    fn count(&self) -> usize {
        self.records.len() / self.plan.layout().record.stride_words
    }

    pub(crate) fn crowd(&self) -> Crowd {
        let record = &self.plan.layout().record;
        Crowd::new(record, self.population.ids.clone(), from_planes(&self.records, record.stride_words))
    }

    /// Finds each agent's neighbours for the next step. `crowds` has, for each `@near`, whom it looks for and whether
    /// they are these agents.
    pub(crate) fn meet(&mut self, crowds: &[Option<(&Crowd, bool)>]) {
        let layout = self.plan.layout();
        let Some(position) = layout.record.floats("pos", 2).filter(|_| layout.meets) else { return };
        let count = self.count();
        let places = [0, 1].map(|axis| &self.records[(position.offset_words + axis) * count..][..count]);
        self.meetings.fill(layout, &self.population, places, crowds, &self.surroundings.domain);
        self.fates.resize(2 * count, 0);
    }

    /// A step in which nothing else moves. `steps_after` more are to follow before the state is looked at.
    pub fn step_alone(&mut self, steps_after: u64, should_stop: ShouldStop) -> Result<()> {
        let plan = Arc::clone(&self.plan);
        let surroundings = Arc::clone(&self.surroundings);
        let is_own = |name: &String| *name == plan.name;
        let own = plan.near_targets.iter().any(is_own).then(|| self.crowd());
        let crowd_of =
            |name| Some((if is_own(name) { own.as_ref() } else { surroundings.crowds.get(name) }?, is_own(name)));
        self.meet(&plan.near_targets.iter().map(crowd_of).collect::<Vec<_>>());
        let kinds: Vec<_> = plan.near_targets.iter().map(|name| is_own(name).then_some(0)).collect();
        let claims = self.step(0, &kinds, steps_after, should_stop)?;
        settle(claims, &mut [Some(&mut self.population)]);
        Ok(())
    }

    /// Makes a step, after `meet`, and returns its claims. `kind` is these agents', and `target_kinds` that of each
    /// `@near` that can be claimed.
    pub(crate) fn step(
        &mut self,
        kind: usize,
        target_kinds: &[Option<usize>],
        steps_after: u64,
        should_stop: ShouldStop,
    ) -> Result<Vec<Claim>> {
        if steps_after == 0 {
            self.probes = bytemuck::zeroed_vec(self.probes.len());
        }
        for pass in passes::of_step(&self.plan, steps_after) {
            self.pass(pass, should_stop)?;
        }
        let layout = self.plan.layout();
        let claim = |(index, &key): (usize, &u32)| {
            let (near, id, distance_meters) = self.meetings.neighbour(layout, index, key)?;
            let claimant = AgentId { kind, id: self.population.ids[index] };
            Some(Claim { claimant, target: AgentId { kind: target_kinds[near]?, id }, distance_meters })
        };
        let claims = self.fates[self.fates.len() / 2..].iter().enumerate().filter_map(claim).collect();
        if layout.meets {
            self.renew()?;
        }
        self.steps_done += 1;
        Ok(claims)
    }

    fn pass(&mut self, pass: Pass, should_stop: ShouldStop) -> Result<()> {
        let plan = &*self.plan;
        let layout = plan.layout();
        let publishes = pass.kind == PassKind::Publish;
        let (mut count, threads_each) = pass.extent(plan);
        let mut dispatch = pass.dispatch(plan, &self.surroundings, self.senses.flood_level_meters, self.steps_done);
        let mut varying = vec![offset_of!(Dispatch, step) / 4, offset_of!(Dispatch, time_secs) / 4];
        varying.extend(plan.probes().then_some(offset_of!(Dispatch, wants_probe) / 4));
        if layout.meets && !publishes {
            count = self.count();
            dispatch = Dispatch { end: count as u32, agent_count: count as u32, ..dispatch };
            varying.extend([offset_of!(Dispatch, end) / 4, offset_of!(Dispatch, agent_count) / 4]);
        }
        if count * threads_each == 0 {
            return Ok(());
        }
        if let Some(born) = self.births.first().filter(|_| !publishes) {
            born.store(0, Relaxed);
        }
        let faults = <[AtomicU32; 3]>::default();
        let watch = LoopWatch::default();
        let mut own = vec![
            uniform_resource(&dispatch, &varying),
            Resource::Atomics(&faults),
            Resource::Atomics(&self.probes),
            self.senses.water(),
        ];
        if layout.is_solver {
            own.extend([Resource::Read(&self.records), Resource::Own(&mut self.next_records)]);
        } else if publishes {
            own.extend([Resource::Read(&[]), Resource::Atomics(&self.sums), Resource::Own(&mut self.traces)]);
        } else {
            own.extend([Resource::Own(&mut self.records), Resource::Atomics(&self.sums)]);
            own.extend([Resource::Read(&self.traces), Resource::Own(&mut self.moves)]);
            own.extend([
                Resource::Read(&self.meetings.words),
                Resource::Own(&mut self.fates),
                Resource::Atomics(&self.births),
            ]);
        }
        let groups = vec![own, self.senses.user.group(&watch)];
        let kernel = match &mut self.kernels[if publishes { layout.functions.len() } else { pass.function }] {
            Some(kernel) => kernel,
            missing => {
                let entry_point = if publishes { PUBLISH.to_owned() } else { entry_point_of(pass.function) };
                missing.insert(plan.kernel.cpu_kernel(&entry_point, &groups)?)
            }
        };
        let invocations = if layout.is_solver || publishes { [threads_each, count] } else { [count, 1] };
        kernel.run(invocations, groups, &|| watch.has_fault() || should_stop());
        if layout.is_solver {
            std::mem::swap(&mut self.records, &mut self.next_records);
        }
        if should_stop() {
            return Err(talweg_core::Cancelled.into());
        }

        self.senses.user.check_loops(&watch)?;
        let [_, not_finite, other] = faults.map(AtomicU32::into_inner);
        match faults::explain(
            plan,
            self.surroundings.domain.map,
            pass.function,
            self.steps_done,
            [not_finite, other],
            &self.population.ids,
        ) {
            Some(fault) => Err(fault.into()),
            None => Ok(()),
        }
    }
}
