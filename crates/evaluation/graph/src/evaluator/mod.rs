//! Running operators.
//!
//! A pass back down the stack finds the steps whose outputs are needed and not cached. A pass up runs those, and frees
//! each field once nothing above needs it. A derived field is worked out when it is first read.

mod blend;
mod local_edits;
mod rebuild;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use talweg_core::{Bits, Key};
use talweg_fields::{Domain, FieldId, HEIGHT, Interpolation, Rebuild, levels, overview_of};
use talweg_gpu::LazyGpu;

use crate::cache::Owner;
use crate::field_set::Field;
use crate::job::MIN_TIME_BEFORE_CANCEL;
use crate::keys::{KeyMaker, StackKeys};
use crate::operator::{Call, NodeKeys, Provider, checkpoint_key};
use crate::{
    Access, BuildRequest, Cache, Context, FieldSet, Fields, Globals, Graph, Job, Node, Reach, Rebuilding, Result,
    StageReport,
};

pub struct Evaluator<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    globals: Globals,
    cache: &'a mut Cache,
    keys: StackKeys,
    /// Whether the targets are asked for on the whole map, and not on a tile.
    is_whole_build: bool,
    /// The part that is being rebuilt around local edits.
    rebuilding: Option<Rebuilding>,
    /// The index of the first step that works on a pyramid. A preview changes nothing in the steps before that one.
    first_on_pyramid: usize,
    /// The whole map on the coarse grid that tiles read, and the hash of everything that goes into it.
    overview: Option<(Domain, Key)>,
    /// Until this time on the clock, the build goes on even if it is cancelled.
    pub patient_until: Duration,
    /// The time spent in steps that the running step has asked for on other grids. `None` outside any step.
    nested_secs: Option<f64>,
    /// A report for each step that has run, and one named `maps` if derived targets had to be worked out.
    pub reports: Vec<StageReport>,
    /// Puts fields that are known by other means on the finished land, before anything is derived from it.
    pub amend: &'a dyn Fn(&mut FieldSet),
}

/// What one step has to give.
struct Task {
    index: usize,
    cached: Vec<(FieldId, Field)>,
    missing: Vec<FieldId>,
    needed_after: BTreeSet<FieldId>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: Context<'a>, graph: &'a Graph, globals: Globals, cache: &'a mut Cache) -> Self {
        let first_on_pyramid = graph.steps.iter().position(|step| step.is_coarse_to_fine()).unwrap_or(usize::MAX);

        Self {
            context,
            graph,
            globals,
            cache,
            keys: StackKeys::default(),
            is_whole_build: true,
            rebuilding: None,
            first_on_pyramid,
            overview: None,
            patient_until: context.clock.now() + MIN_TIME_BEFORE_CANCEL,
            nested_secs: None,
            reports: Vec::new(),
            amend: &|_| {},
        }
    }

    /// An evaluator that can run the steps of `build`. Their cached results survive the cache's next sweep.
    pub fn for_build(context: Context<'a>, build: &'a BuildRequest, cache: &'a mut Cache) -> Self {
        let mut maker = KeyMaker::new(&build.graph, build.globals, &build.domain);
        let keys = maker.of_stack();
        let asked = build.domain.map;
        let full_resolution = build.domain.map.with_dims(build.globals.scene_grid);
        let grids = [asked.dims, full_resolution.dims].into_iter().chain(levels(asked)).chain(levels(full_resolution));
        cache.keep_alive(maker.made, grids);
        let Graph { steps, derived, device, edits: _ } = &*build.graph;
        let overview_key = Key::of(&(steps, derived, device, build.globals, asked, Bits(build.domain.offset_meters)));
        let overview = Some((build.domain.on_grid(overview_of(asked, build.domain.region())), overview_key));
        Self { keys, overview, ..Self::new(context, &build.graph, build.globals, cache) }
    }

    /// Runs `work` once on each thread of the pool, or on `most_threads` of them, with an evaluator of its own.
    fn on_each_thread<T: Send>(&mut self, most_threads: usize, work: impl Fn(&mut Evaluator) -> T + Sync) -> Vec<T> {
        let Context { gpu, clock, cancel, .. } = self.context;
        let Self { graph, globals, is_whole_build, overview, patient_until, .. } = *self;
        let keys = &self.keys;
        let count = rayon::current_num_threads().min(most_threads);
        let caches: Vec<_> = (0..count).map(|_| self.cache.fork()).collect();
        let run = |mut cache| {
            let context = Context { gpu, clock, cancel, progress: &|_, _| {} };
            let new = Evaluator::new(context, graph, globals, &mut cache);
            let mut evaluator = Evaluator { keys: keys.clone(), is_whole_build, overview, patient_until, ..new };
            let result = work(&mut evaluator);
            let reports = evaluator.reports;
            (result, reports, cache)
        };
        // Within the pool, the many small parallel loops of such work need not wake a thread each.
        let outcomes: Vec<_> = rayon::scope(|_| caches.into_par_iter().map(run).collect());
        let mut results = Vec::new();
        for (result, reports, cache) in outcomes {
            self.cache.absorb(cache);
            for report in reports.into_iter().filter(|report| !report.cached) {
                self.report(&report.name, report.kind).add_work(report.seconds / count as f64);
            }
            results.push(result);
        }
        results
    }

    /// `targets` on each of several small domains, which are shared among the threads.
    pub(crate) fn targets_on_each(&mut self, domains: &[Domain], targets: &BTreeSet<FieldId>) -> Result<Vec<FieldSet>> {
        let next = AtomicUsize::new(0);
        let build_some = |evaluator: &mut Evaluator| -> Result<Vec<_>> {
            let taken = std::iter::from_fn(|| domains.get(next.fetch_add(1, Ordering::Relaxed)));
            taken.map(|domain| evaluator.targets(domain, targets)).collect()
        };
        let built: Result<Vec<_>> = self.on_each_thread(domains.len(), build_some).into_iter().collect();
        Ok(built?.into_iter().flatten().collect())
    }

    /// Builds the targets of `build` with a new evaluator, and adds the work that was done to `reports`.
    pub fn build(
        context: Context,
        build: &BuildRequest,
        cache: &mut Cache,
        reports: &mut Vec<StageReport>,
    ) -> Result<FieldSet> {
        Evaluator::for_build(context, build, cache).finish(build, reports)
    }

    /// Like `build`, with an evaluator from `for_build`.
    pub fn finish(mut self, build: &BuildRequest, reports: &mut Vec<StageReport>) -> Result<FieldSet> {
        self.reports = std::mem::take(reports);
        let built = self.targets(&build.domain, &build.targets);
        *reports = self.reports;
        built
    }

    pub fn gpu(&self) -> &'a LazyGpu {
        self.context.gpu
    }

    /// Evaluates `targets` on the land after the last step.
    pub fn targets(&mut self, domain: &Domain, targets: &BTreeSet<FieldId>) -> Result<FieldSet> {
        let count = self.graph.steps.len();
        let padded = self.graph.padded(count, domain, targets);
        self.is_whole_build = domain.is_whole();
        let mut set = if self.graph.has_edits() {
            self.with_edits(&padded, targets)?
        } else {
            self.after_steps(count, &padded, targets)?
        };
        self.cache.finish_steps();
        (self.amend)(&mut set);
        let start = self.context.clock.now();
        let mut has_run = false;
        for id in targets {
            has_run |= self.derive(&mut set, id)?;
        }
        if has_run {
            let secs = self.context.clock.since(start).as_secs_f64();
            self.report("maps", "maps").add_work(secs);
        }
        Ok(set.only(|id| targets.contains(id)).cropped(domain))
    }

    /// The heights after a step, if they are cached.
    pub fn heights_after(&mut self, step: usize, domain: &Domain) -> Option<talweg_fields::SharedGrid> {
        let writer =
            self.graph.steps[..=step].iter().rposition(|step| step.access.outputs().any(|id| *id == HEIGHT))?;
        let domain = self.domain_of_step(writer, domain);
        self.cached(self.keys.steps[writer], &HEIGHT, &domain)?.grid
    }

    /// Whether a step has this `Fields::checkpoint`.
    pub fn has_checkpoint(&self, step: usize, number: usize) -> bool {
        self.cache.has(checkpoint_key(self.keys.steps[step], number))
    }

    /// Adds a derived field to `set`, which must hold the field's stored inputs. Returns whether anything had to run.
    pub fn derive(&mut self, set: &mut FieldSet, id: &FieldId) -> Result<bool> {
        let Some(node) = self.graph.derived.get(id) else { return Ok(false) };
        if set.fields.contains_key(id) {
            return Ok(false);
        }
        let mut maker = KeyMaker::new(self.graph, self.globals, &set.domain);
        let keys = maker.of_node(node, &mut set.fields.iter().map(|(id, field)| (id.clone(), field.key)).collect());
        if !set.is_transient {
            self.cache.keep_alive(maker.made, [set.domain.map.dims]);
        }
        let is_beyond_rebuild =
            matches!(node.access.reach, Reach::WholeMap(_)) || node.access.reach.is_from_overview(set.domain.map);
        if set.domain.rebuild.is_some() && is_beyond_rebuild {
            set.fields.extend(self.unedited(set.steps_done, &set.domain, std::slice::from_ref(id))?.fields);
            return Ok(true);
        }
        if !set.domain.is_whole() && node.access.reach.is_from_overview(set.domain.map) {
            let mut coarse = self.overview_of(set, std::slice::from_ref(id))?;
            self.derive(&mut coarse, id)?;
            let grid = coarse
                .get(id)
                .map(|grid| grid.read_back().resample_to(set.domain.region(), Interpolation::Linear).into());
            set.fields.insert(id.clone(), Field { key: keys.of_output(id), grid, ..coarse.fields[id].clone() });
            return Ok(true);
        }
        let found = self.cached(keys, id, &set.domain);
        let has_to_run = found.is_none();
        let outputs = match found {
            Some(field) => vec![(id.clone(), field)],
            None => self.run(node, keys, None, std::slice::from_ref(id), set)?,
        };
        for (id, field) in outputs {
            set.fields.entry(id).or_insert(field);
        }
        Ok(has_to_run)
    }

    /// Lets something that writes no field read those of `set` as an operator would.
    pub fn read<T>(
        &mut self,
        name: &str,
        access: &Access,
        set: &mut FieldSet,
        read: impl FnOnce(&Domain, &mut Fields, &Job) -> Result<T>,
    ) -> Result<T> {
        self.call(Call { name, access, keys: None, step: None, wanted: &[] }, set, read).map(|(result, _)| result)
    }

    /// The stored fields that `fields` come from, after the first `count` steps. Local edits are left out.
    fn after_steps<'f>(
        &mut self,
        count: usize,
        domain: &Domain,
        fields: impl IntoIterator<Item = &'f FieldId>,
    ) -> Result<FieldSet> {
        let graph = self.graph;
        let mut tasks = Vec::new();
        let mut needed = graph.stored_inputs(fields);
        for (index, step) in graph.steps[..count].iter().enumerate().rev() {
            if !step.access.outputs().any(|id| needed.contains(id)) {
                continue;
            }
            let mut task = Task { index, cached: Vec::new(), missing: Vec::new(), needed_after: needed.clone() };
            for id in step.access.outputs().filter(|id| needed.remove(*id)) {
                match self.cached(self.keys.steps[index], id, &self.domain_of_step(index, domain)) {
                    Some(field) => task.cached.push((id.clone(), field)),
                    None => task.missing.push(id.clone()),
                }
            }
            if !task.missing.is_empty() {
                needed.extend(graph.stored_inputs(step.access.inputs_for(&task.missing)));
            }
            tasks.push(task);
        }

        let mut set = FieldSet { steps_done: count, ..FieldSet::new(*domain) };
        for Task { index, mut cached, missing, needed_after } in tasks.into_iter().rev() {
            if !missing.is_empty() {
                let mut inputs =
                    FieldSet { domain: self.domain_of_step(index, domain), steps_done: index, ..set.clone() };
                let outputs =
                    self.run(&graph.steps[index], self.keys.steps[index], Some(index), &missing, &mut inputs)?;
                cached.extend(outputs);
            }
            set.fields.extend(cached);
            set.fields.retain(|id, _| needed_after.contains(id));
        }
        Ok(set)
    }

    fn domain_of_step(&self, index: usize, domain: &Domain) -> Domain {
        Domain { last_level: domain.last_level.filter(|_| index >= self.first_on_pyramid), ..*domain }
    }

    fn cached(&mut self, keys: NodeKeys, id: &FieldId, domain: &Domain) -> Option<Field> {
        self.cache.get::<Field>(Key::of(&(keys.of_output(id), domain))).map(Arc::unwrap_or_clone)
    }

    /// Runs an operator and caches its outputs. Returns the `wanted` ones, and any others that it wrote.
    fn run(
        &mut self,
        node: &Node,
        keys: NodeKeys,
        step: Option<usize>,
        wanted: &[FieldId],
        inputs: &mut FieldSet,
    ) -> Result<Vec<(FieldId, Field)>> {
        let _span = tracing::info_span!("operator", name = node.name, grid = %inputs.domain.dims()).entered();
        let call = Call { name: &node.name, access: &node.access, keys: Some(keys), step, wanted };
        let start = self.context.clock.now();
        let outer_secs = if step.is_some() { self.nested_secs.replace(0.0) } else { None };
        let outcome = self.call(call, inputs, |domain, fields, job| {
            job.check_cancel_if_slow()?;
            node.operator.run(domain, fields, job)?;
            Ok(fields.take_outputs(keys))
        });
        if step.is_some() {
            let secs = self.context.clock.since(start).as_secs_f64();
            let nested_secs = std::mem::replace(&mut self.nested_secs, outer_secs.map(|outer| outer + secs));
            let report = self.report(&node.name, node.kind);
            report.add_work(secs - nested_secs.unwrap_or(0.0));
            if let Ok((_, counts)) = &outcome
                && inputs.domain.rebuild.is_none()
            {
                for &(name, amount) in counts {
                    report.count(name, amount);
                }
            }
        }
        let (outputs, _) = outcome?;
        if inputs.is_worth_caching() {
            let owner = Owner { key: keys.whole, grid: Some(inputs.domain.map.dims) };
            for (_, field) in &outputs {
                let key = Key::of(&(field.key, &inputs.domain));
                self.cache.insert(key, owner, Arc::new(field.clone()), field.size_bytes());
            }
        }
        Ok(outputs)
    }

    /// Runs `work` with a `Fields` and a `Job` for `call`. Returns its result, and what the job counted.
    fn call<T>(
        &mut self,
        call: Call,
        inputs: &mut FieldSet,
        work: impl FnOnce(&Domain, &mut Fields, &Job) -> Result<T>,
    ) -> Result<(T, Vec<(&'static str, f64)>)> {
        let Context { gpu, clock, cancel, progress } = self.context;
        let domain = inputs.domain;
        // A mask that a step asks for is part of that step's progress.
        let is_shown = domain.rebuild.is_none() && (call.step.is_some() || self.nested_secs.is_none());
        let graph = self.graph;
        let job = Job {
            gpu,
            // A rebuild is too small to be worth sending to the GPU.
            device: graph.device.as_deref().filter(|_| domain.rebuild.is_none()),
            cancel,
            globals: self.globals.seen_by(call.access),
            progress: &|share_done| {
                if is_shown {
                    progress(call.name, share_done);
                }
            },
            clock,
            patient_until: self.patient_until,
            counts: Default::default(),
        };
        let result = work(&domain, &mut Fields::new(self, call, inputs), &job)?;
        // Reading back from a lost GPU gives zeros, which must not pass for a result.
        gpu.check_not_lost()?;
        Ok((result, job.counts.into_inner()))
    }

    fn report(&mut self, name: &str, kind: &'static str) -> &mut StageReport {
        let found = self.reports.iter().position(|report| report.name == name && report.kind == kind);
        let index = found.unwrap_or_else(|| {
            self.reports.push(StageReport::idle(name, kind));
            self.reports.len() - 1
        });
        &mut self.reports[index]
    }
}

impl Provider for Evaluator<'_> {
    fn add_derived(&mut self, set: &mut FieldSet, id: &FieldId) -> Result<()> {
        self.derive(set, id).map(drop)
    }

    fn inputs_of_step(&mut self, step: usize, reads: &[FieldId], domain: &Domain) -> Result<FieldSet> {
        let set = match domain.rebuild {
            None => self.after_steps(step, &self.graph.padded(step, domain, []), reads)?,
            Some(Rebuild::Edited) => self.edited(step, domain, reads)?,
            Some(Rebuild::Unedited) => self.unedited(step, domain, &self.graph.stored_inputs(reads))?,
        };
        Ok(set.cropped(domain))
    }

    fn unedited_field(&mut self, count: usize, domain: &Domain, id: &FieldId) -> Result<FieldSet> {
        self.unedited(count.min(self.graph.steps.len()), domain, [id])
    }

    fn edits_before(&self, step: usize) -> usize {
        self.graph.edits.partition_point(|edit| edit.position <= step)
    }

    fn rough_fields(&mut self, rough: Rebuilding, fields: &[FieldId]) -> Result<[FieldSet; 2]> {
        self.rough_land(rough, fields)
    }

    fn rebuilding(&mut self) -> Option<&mut Rebuilding> {
        self.rebuilding.as_mut()
    }

    fn overview(&self) -> (Domain, Key) {
        self.overview.expect("only a build has tiles")
    }

    fn overview_of(&mut self, tile: &FieldSet, fields: &[FieldId]) -> Result<FieldSet> {
        let mut whole = self.after_steps(tile.steps_done, &self.overview().0, fields)?;
        if let Some(heights) = &tile.overview_heights {
            whole.replace(HEIGHT, heights.clone());
        }
        if tile.steps_done == self.graph.steps.len() && tile.domain.rebuild.is_none() {
            (self.amend)(&mut whole);
        }
        Ok(whole)
    }

    fn is_derived(&self, id: &FieldId) -> bool {
        self.graph.is_derived(id)
    }

    fn release_memory_at(&mut self, step: usize) {
        if self.graph.steps[step + 1..].iter().all(|later| !later.simulates()) {
            self.cache.finish_steps();
        }
    }

    fn cache(&mut self) -> &mut Cache {
        self.cache
    }
}
