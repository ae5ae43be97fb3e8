//! Cache keys. An operator's is a hash of its settings, the globals that it declares and the keys of what it reads.
//!
//! They leave the grid out, so that the levels of an erosion pass serve a preview and an export alike.

use std::collections::BTreeMap;

use talweg_core::{Bits, Key};
use talweg_fields::{Domain, FieldId};

use crate::operator::NodeKeys;
use crate::{BuildRequest, Globals, Graph, Node};

/// The keys of the fields at one point of the stack.
type Known = BTreeMap<FieldId, Key>;

pub(crate) struct KeyMaker<'a> {
    graph: &'a Graph,
    globals: Globals,
    /// Of the map's extent and pan.
    map: Key,
    /// Of every operator so far.
    pub made: Vec<Key>,
}

impl<'a> KeyMaker<'a> {
    pub fn new(graph: &'a Graph, globals: Globals, domain: &Domain) -> Self {
        Self { graph, globals, map: Key::of(&Bits([domain.map.size_meters, domain.offset_meters])), made: Vec::new() }
    }

    pub fn of_node(&mut self, node: &Node, known: &mut Known) -> NodeKeys {
        let read: Vec<_> =
            node.access.reads.iter().chain(&node.access.updates).map(|id| self.of_field(id, known)).collect();
        let inputs = Key::of(&(self.map, self.globals.seen_by(&node.access), read));
        let keys = NodeKeys { inputs, whole: Key::of(&(inputs, node.settings)) };
        self.made.extend([keys.inputs, keys.whole]);
        keys
    }

    fn of_field(&mut self, id: &FieldId, known: &mut Known) -> Key {
        if let Some(&key) = known.get(id) {
            return key;
        }
        let key = self.graph.derived.get(id).map_or(Key::default(), |node| self.of_node(node, known).of_output(id));
        *known.entry(id.clone()).or_insert(key)
    }

    /// Each step's keys, and those of the stored fields after the last.
    pub fn of_steps(&mut self) -> (Vec<NodeKeys>, Known) {
        let mut stored = Known::new();
        let graph = self.graph;
        let of_step = |step: &std::sync::Arc<Node>| {
            let keys = self.of_node(step, &mut stored.clone());
            stored.extend(step.access.outputs().map(|id| (id.clone(), keys.of_output(id))));
            keys
        };
        (graph.steps.iter().map(of_step).collect(), stored)
    }
}

impl BuildRequest {
    /// Differs whenever the result would.
    pub fn key(&self) -> Key {
        Key::of(&(self.domain, self.target_keys()))
    }

    pub(crate) fn target_keys(&self) -> Vec<(&FieldId, Key)> {
        let mut maker = KeyMaker::new(&self.graph, self.globals, &self.domain);
        let (_, mut known) = maker.of_steps();
        self.targets.iter().map(|id| (id, maker.of_field(id, &mut known))).collect()
    }
}
