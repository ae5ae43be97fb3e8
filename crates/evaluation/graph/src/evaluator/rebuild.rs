//! Building one part again, with its edits.
//!
//! The steps run as they do on a tile, and all that they know of the whole map is of the unedited land.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use talweg_core::{Diagnostic, Key};
use talweg_fields::{Domain, FieldId, Grid, HEIGHT, Rebuild, Region, SharedGrid, Window};

use super::Evaluator;
use crate::cache::Owner;
use crate::field_set::Field;
use crate::local::{MOST_TILE_HALO_SAMPLES, PartPlan, Zone};
use crate::operator::{NodeKeys, Provider};
use crate::{FieldSet, Misfit, Node, Reach, Rebuilding, Result};

/// Threads share what they have made, and progress is reported, after about this many parts each.
const PARTS_A_THREAD: usize = 32;

/// The edited land on some samples.
pub struct Part {
    pub window: Window,
    /// A field that is missing is 0 there.
    pub grids: BTreeMap<FieldId, Grid>,
    pub remarks: Remarks,
}

#[derive(Clone, Default)]
pub struct Remarks {
    pub defect: Option<Arc<Diagnostic>>,
    pub misfits: Vec<Misfit>,
}

/// A step or a local edit, as a rebuild runs it.
struct Entry {
    node: Arc<Node>,
    keys: NodeKeys,
    /// How many steps come before it.
    position: usize,
}

impl Evaluator<'_> {
    /// Builds the parts that are not cached, several at a time.
    pub(super) fn parts(
        &mut self,
        plans: &[&PartPlan],
        asked: &Domain,
        fields: &BTreeSet<FieldId>,
        unedited_key: Key,
    ) -> Result<BTreeMap<Key, Arc<Part>>> {
        let mut parts: BTreeMap<_, _> =
            plans.iter().filter_map(|plan| Some((plan.key, self.cache.get(plan.key)?))).collect();
        let missing: Vec<_> = plans.iter().filter(|plan| !parts.contains_key(&plan.key)).collect();
        let mut done = 0;
        while done < missing.len() {
            (self.context.progress)("local edits", done as f32 / missing.len() as f32);
            // The first part makes what they all need of the unedited land, which each thread would otherwise make.
            let size = if done == 0 { 1 } else { PARTS_A_THREAD * rayon::current_num_threads() };
            let batch = &missing[done..missing.len().min(done + size)];
            let next = AtomicUsize::new(0);
            let build_some = |evaluator: &mut Evaluator| -> Result<Vec<_>> {
                let taken = std::iter::from_fn(|| batch.get(next.fetch_add(1, Ordering::Relaxed)));
                taken.map(|plan| Ok((plan.key, evaluator.part(plan, asked, fields, unedited_key)?))).collect()
            };
            for built in self.on_each_thread(batch.len(), build_some) {
                parts.extend(built?);
            }
            done += batch.len();
        }
        Ok(parts)
    }

    fn part(
        &mut self,
        plan: &PartPlan,
        asked: &Domain,
        fields: &BTreeSet<FieldId>,
        unedited_key: Key,
    ) -> Result<Arc<Part>> {
        let region = |window| Region { map: asked.map.dims, window };
        self.rebuilding = Some(Rebuilding {
            kept: region(plan.kept),
            context: region(plan.context),
            is_whole_build: self.is_whole_build,
            is_rough: false,
            domain: *asked,
            unedited_key,
            zones: plan.zones.clone(),
            misfits: Vec::new(),
        });
        let context = Domain { window: plan.context, rebuild: Some(Rebuild::Edited), ..*asked };
        let built = self.finished(&context, fields);
        let misfits = self.rebuilding.take().map(|rebuilding| rebuilding.misfits).unwrap_or_default();
        let set = built?;
        let kept =
            |id: &FieldId| Some((id.clone(), set.get(id)?.read_back().cropped(plan.kept.within(set.domain.window))));
        let grids: BTreeMap<_, _> = fields.iter().filter_map(kept).collect();
        let size_bytes = grids.values().map(Grid::size_bytes).sum();
        let part =
            Arc::new(Part { window: plan.kept, grids, remarks: Remarks { defect: set.defect().cloned(), misfits } });
        if asked.is_whole() {
            self.cache.insert(plan.key, Owner { key: plan.key, grid: None }, part.clone(), size_bytes);
        }
        Ok(part)
    }

    /// `fields` on the edited land after the last step, on at least `context`.
    fn finished(&mut self, context: &Domain, fields: &BTreeSet<FieldId>) -> Result<FieldSet> {
        let graph = self.graph;
        let count = graph.steps.len();
        let stored = graph.stored_inputs(fields);
        let inner = self.edited(count, context, &stored)?.cropped(context);
        // The stored fields must not depend on which others are asked for, so their halo is only pasted around them.
        let derived = fields.iter().filter(|id| graph.is_derived(id));
        let kept =
            Domain { window: self.rebuilding.as_ref().map_or(context.window, |part| part.kept.window), ..*context };
        let around = Domain { window: graph.padded(0, &kept, derived).window.joined(context.window), ..*context };
        let mut set = if around == *context { inner } else { pasted(self.unedited(count, &around, &stored)?, &inner) };
        for id in fields {
            self.derive(&mut set, id)?;
        }
        Ok(set)
    }

    /// `fields` of the finished land on `rough.context`, unedited and then with the edits of `rough`. The edited land has
    /// only the stored fields.
    pub(super) fn rough_land(&mut self, rough: Rebuilding, fields: &[FieldId]) -> Result<[FieldSet; 2]> {
        let count = self.graph.steps.len();
        let domain = Domain { window: rough.context.window, rebuild: Some(Rebuild::Edited), ..rough.domain };
        let outer = self.rebuilding.replace(rough);
        let edited = self.edited(count, &domain, &self.graph.stored_inputs(fields));
        self.rebuilding = outer;
        Ok([self.unedited(count, &domain, fields)?, edited?.cropped(&domain)])
    }

    /// `fields` after `count` steps and without local edits, on `domain`. Derived fields are those of the whole land.
    pub(super) fn unedited<'f>(
        &mut self,
        count: usize,
        domain: &Domain,
        fields: impl IntoIterator<Item = &'f FieldId> + Clone,
    ) -> Result<FieldSet> {
        let source = if self.is_whole_build || domain.map.dims.samples() <= self.overview().0.dims().samples() {
            domain.on_grid(domain.map.dims)
        } else {
            self.graph.padded(count, &Domain { rebuild: None, ..*domain }, fields.clone())
        };
        let mut set = self.after_steps(count, &source, fields.clone())?;
        for id in fields.clone() {
            self.derive(&mut set, id)?;
        }
        Ok(set.only(|id| fields.clone().into_iter().any(|wanted| wanted == id)).cropped(domain))
    }

    /// The stored fields that `fields` come from, after `count` steps and the part's edits among those, on at least `domain`.
    pub(super) fn edited<'f>(
        &mut self,
        count: usize,
        domain: &Domain,
        fields: impl IntoIterator<Item = &'f FieldId>,
    ) -> Result<FieldSet> {
        let graph = self.graph;
        let entries = self.entries_before(count);
        let first = entries.first().map_or(count, |entry| entry.position);
        let mut needed = graph.stored_inputs(fields);
        let mut tasks = Vec::new();
        let mut halo_samples = 0;
        for entry in entries.iter().rev() {
            let access = &entry.node.access;
            let wanted: Vec<_> = access.outputs().filter(|id| !is_state(id) && needed.remove(*id)).cloned().collect();
            if wanted.is_empty() {
                continue;
            }
            needed.extend(graph.stored_inputs(access.inputs_for(&wanted)));
            // A pass that erodes chooses its own samples.
            if !entry.node.is_coarse_to_fine() {
                halo_samples += graph.halo_of(&entry.node, domain.map, &mut BTreeMap::new());
            }
            tasks.push((entry, wanted));
        }

        if !self.is_whole_build {
            halo_samples = halo_samples.min(MOST_TILE_HALO_SAMPLES);
        }
        let padded = Domain { window: domain.region().with_halo(halo_samples).window, ..*domain };
        let (states, grids): (Vec<_>, Vec<_>) = needed.iter().partition(|id| is_state(id));
        let mut set = self.unedited(first, &padded, grids)?;
        set.fields.extend(self.after_steps(count, &self.overview().0, states)?.fields);
        for (Entry { node, keys, position }, wanted) in tasks.into_iter().rev() {
            let mut inputs = FieldSet { steps_done: *position, ..set.clone() };
            let outputs = match node.access.reach {
                Reach::WholeMap(_) => self.passed_through(&inputs, &wanted)?,
                _ => self.run(node, *keys, Some(*position), &wanted, &mut inputs)?,
            };
            set.fields.extend(outputs.into_iter().filter(|(id, _)| !is_state(id)));
        }
        Ok(FieldSet { steps_done: count, ..set })
    }

    /// The part's edits that come before step `count`, and the steps from the first of those on.
    fn entries_before(&self, count: usize) -> Vec<Entry> {
        let of_edit = |zone: &Arc<Zone>| {
            let edit = &self.graph.edits[zone.index];
            Entry { node: Arc::clone(&edit.node), keys: self.keys.edits[zone.index], position: edit.position }
        };
        let of_edits = self.rebuilding.iter().flat_map(|part| &part.zones).map(of_edit);
        let mut entries: Vec<_> = of_edits.filter(|entry| entry.position <= count).collect();
        let first = entries.first().map_or(count, |entry| entry.position);
        let of_step = |position| Entry {
            node: Arc::clone(&self.graph.steps[position]),
            keys: self.keys.steps[position],
            position,
        };
        entries.extend((first..count).map(of_step));
        entries.sort_by_key(|entry| entry.position);
        entries
    }

    /// Stands in for a step that can only run on the whole map: its unedited result, with the edits' change of height added.
    fn passed_through(&mut self, inputs: &FieldSet, wanted: &[FieldId]) -> Result<Vec<(FieldId, Field)>> {
        let mut outputs = self.unedited(inputs.steps_done + 1, &inputs.domain, wanted)?;
        if let Some(field) = outputs.fields.get_mut(&HEIGHT) {
            let mut heights = inputs.shared(&HEIGHT).into_grid();
            let before = self.unedited(inputs.steps_done, &inputs.domain, [&HEIGHT])?.get_or_zeros(&HEIGHT);
            heights.merge(&before, |edited, before| edited - before);
            if let Some(after) = &field.grid {
                heights.merge(after.read_back(), |change, after| after + change);
            }
            field.grid = Some(heights.into());
        }
        Ok(outputs.fields.into_iter().collect())
    }
}

/// Whether a field is a payload, which is made on the whole map and so is never rebuilt.
fn is_state(id: &FieldId) -> bool {
    matches!(id, FieldId::State(_))
}

/// The fields of `inner`, with those of `outer` around them.
fn pasted(mut outer: FieldSet, inner: &FieldSet) -> FieldSet {
    let window = inner.domain.window.within(outer.domain.window);
    for (id, field) in &inner.fields {
        let mut grid: Option<SharedGrid> = outer.get(id).cloned();
        if grid.is_some() || field.grid.is_some() {
            let mut values = outer.shared(id).into_grid();
            values.merge_within(window, &inner.get_or_zeros(id), |_, inner| inner);
            grid = Some(values.into());
        }
        outer.fields.insert(id.clone(), Field { grid, ..field.clone() });
    }
    outer
}
