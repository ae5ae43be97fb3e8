//! The operators of a scene, and what follows from their declarations alone.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use talweg_compute::Device;
use talweg_core::{Key, Keyed, MemoryCap};
use talweg_fields::{Dims, Domain, FieldId};
use talweg_scene::schema::ComponentKind;

use crate::cache::{PEAK_BYTES_A_SAMPLE, PEAK_BYTES_A_SAMPLE_WITH_EROSION, UNEDITED_BYTES_A_SAMPLE};
use crate::local::EditPlace;
use crate::{Access, Fields, Global, Globals, Job, Operator, Reach, Result};

pub struct Node {
    /// The name of the operator's entity, for reports.
    pub name: String,
    /// The name of the operator's component, for reports.
    pub kind: &'static str,
    pub access: Access,
    pub(crate) operator: Box<dyn Operator>,
    /// The hash of the operator's type and all that it holds.
    pub(crate) settings: Key,
}

impl Node {
    pub fn new<O: Operator + Hash>(name: &str, kind: &'static str, operator: O) -> Arc<Self> {
        let access = operator.access();
        let settings = Key::of(&(type_name::<O>(), &operator));
        Arc::new(Self { name: name.to_owned(), kind, access, operator: Box::new(operator), settings })
    }

    pub fn erodes(&self) -> bool {
        ComponentKind::named(self.kind).is_some_and(ComponentKind::erodes)
    }

    pub fn simulates(&self) -> bool {
        ComponentKind::named(self.kind).is_some_and(ComponentKind::simulates)
    }

    pub fn is_built_last(&self) -> bool {
        ComponentKind::named(self.kind).is_some_and(ComponentKind::is_built_last)
    }

    /// Whether the operator only looks at the land, and writes no grid.
    pub(crate) fn is_survey(&self) -> bool {
        self.access.outputs().all(|id| matches!(id, FieldId::State(_)))
    }

    pub fn is_coarse_to_fine(&self) -> bool {
        matches!(self.access.reach, Reach::Pyramid(_))
    }
}

#[derive(Clone, Hash)]
pub(crate) struct LocalEdit {
    pub node: Arc<Node>,
    /// How many of the stack's steps come before the edit.
    pub position: usize,
    pub place: Arc<EditPlace>,
}

/// A node can be wrapped in another operator.
impl Operator for Arc<Node> {
    fn access(&self) -> Access {
        self.access.clone()
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        self.operator.run(domain, fields, job)
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.settings.hash(state);
    }
}

/// The operators of a scene. Each field is either stored, which means written by steps, or derived.
#[derive(Clone, Default, Hash)]
pub struct Graph {
    /// The stack, in order. Each step sees the stored fields as the earlier steps have left them.
    pub steps: Vec<Arc<Node>>,
    /// The steps that are left out of the stack, and built in only where they reach. They are in the stack's order.
    pub(crate) edits: Vec<LocalEdit>,
    /// Masks, slope and the like. Each is worked out from the land that its reader sees.
    pub(crate) derived: BTreeMap<FieldId, Arc<Node>>,
    /// The device that a draft is built on, where its fields may stay. Exact land has none, and is in main memory.
    pub device: Option<Keyed<Device>>,
}

impl Graph {
    pub fn is_draft(&self) -> bool {
        self.device.is_some()
    }

    /// The same operators, run on the CPU alone.
    pub fn exact(&self) -> Self {
        Self { device: None, ..self.clone() }
    }

    /// Roughly the most memory that a build holds at once, for each sample.
    pub fn peak_bytes_a_sample(&self) -> usize {
        let erodes = self.steps.iter().any(|step| step.erodes());
        let of_steps = if erodes { PEAK_BYTES_A_SAMPLE_WITH_EROSION } else { PEAK_BYTES_A_SAMPLE };
        of_steps + if self.has_edits() { UNEDITED_BYTES_A_SAMPLE } else { 0 }
    }

    pub(crate) fn keeping(mut self, keep: impl Fn(usize, &Node) -> bool) -> Self {
        let kept: Vec<_> = (0..self.steps.len()).filter(|&index| keep(index, &self.steps[index])).collect();
        self.steps = kept.iter().map(|&index| Arc::clone(&self.steps[index])).collect();
        self.edits.retain(|edit| keep(edit.position, &edit.node));
        for edit in &mut self.edits {
            edit.position = kept.partition_point(|&index| index < edit.position);
        }
        self
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// The steps and the local edits, in the order in which they apply.
    pub fn steps_and_edits(&self) -> Vec<&Arc<Node>> {
        let of_edits = self.edits.iter().map(|edit| (edit.position, &edit.node));
        let mut all: Vec<_> = of_edits.chain(self.steps.iter().enumerate()).collect();
        all.sort_by_key(|(position, _)| *position);
        all.into_iter().map(|(_, node)| node).collect()
    }

    /// Whether a derived field is built along with each local edit, since it would otherwise spread the edit.
    pub fn is_built_with_edits(&self, id: &FieldId) -> bool {
        self.has_edits() && self.derived.get(id).is_some_and(|node| node.access.spreads_edits())
    }

    /// The steps that work on a whole grid of their own, each with that grid.
    pub(crate) fn own_grids(&self) -> impl Iterator<Item = (&Node, Dims)> {
        self.steps.iter().filter_map(|step| match step.access.reach {
            Reach::OwnGrid(dims) => Some((&**step, dims)),
            _ => None,
        })
    }

    /// Refuses a step whose own grid would not fit in memory beside `held_bytes`.
    pub(crate) fn check_own_grids(&self, held_bytes: usize, memory: MemoryCap) -> Result<(), String> {
        for (step, dims) in self.own_grids() {
            let bytes = held_bytes + dims.samples() * self.peak_bytes_a_sample() + step.access.own_bytes;
            memory.check_bytes(format_args!("`{}`, on its own grid of {dims},", step.name), bytes)?;
        }
        Ok(())
    }

    /// Makes `node` the source of its outputs. Its operator must not read its own outputs, even through others.
    pub fn add_derived(&mut self, node: &Arc<Node>) {
        self.derived.extend(node.access.outputs().map(|id| (id.clone(), Arc::clone(node))));
    }

    pub fn is_derived(&self, id: &FieldId) -> bool {
        self.derived.contains_key(id)
    }

    /// How far the operator of a derived field looks.
    pub fn reach_of(&self, id: &FieldId) -> Option<&Reach> {
        self.derived.get(id).map(|node| &node.access.reach)
    }

    /// `fields`, and every field that they are derived from.
    pub fn dependencies<'a>(&self, fields: impl IntoIterator<Item = &'a FieldId>) -> BTreeSet<FieldId> {
        let mut pending: Vec<_> = fields.into_iter().cloned().collect();
        let mut found = BTreeSet::new();
        while let Some(id) = pending.pop() {
            let node = self.derived.get(&id);
            if found.insert(id)
                && let Some(node) = node
            {
                pending.extend(node.access.reads.iter().cloned());
            }
        }
        found
    }

    /// The stored fields among the `dependencies` of `fields`.
    pub fn stored_inputs<'a>(&self, fields: impl IntoIterator<Item = &'a FieldId>) -> BTreeSet<FieldId> {
        let mut found = self.dependencies(fields);
        found.retain(|id| !self.is_derived(id));
        found
    }

    /// Whether something with this access uses a global, itself or through a derived field.
    pub fn uses(&self, access: &Access, global: Global) -> bool {
        let is_declared = |access: &Access| access.globals.contains(&global);
        is_declared(access) || self.derived_for(&access.reads).any(|node| is_declared(&node.access))
    }

    pub(crate) fn derived_for<'a>(
        &self,
        fields: impl IntoIterator<Item = &'a FieldId>,
    ) -> impl Iterator<Item = &Arc<Node>> {
        self.dependencies(fields).into_iter().filter_map(|id| self.derived.get(&id))
    }
}

/// A request for some fields of the land after a graph's last step. It refers to no file, and can go to another thread.
#[derive(Clone)]
pub struct BuildRequest {
    pub graph: Arc<Graph>,
    pub globals: Globals,
    pub domain: Domain,
    pub targets: BTreeSet<FieldId>,
}

impl BuildRequest {
    /// The same request, as a draft if `other` is one.
    pub fn on_device_of(&self, other: &Graph) -> Self {
        Self { graph: Arc::new(Graph { device: other.device.clone(), ..self.graph.exact() }), ..self.clone() }
    }

    /// A copy of the request with only the steps and local edits that `keep` accepts, given each one's index and node.
    pub fn keeping(&self, keep: impl Fn(usize, &Node) -> bool) -> Self {
        Self { graph: Arc::new(Graph::clone(&self.graph).keeping(keep)), ..self.clone() }
    }

    /// The request without its local edits, and without what is built on the finished land.
    pub fn unedited(&self) -> Self {
        let graph = Graph { edits: Vec::new(), ..Graph::clone(&self.graph) };
        Self { graph: Arc::new(graph), ..self.clone() }.keeping(|_, step| !step.is_built_last())
    }
}
