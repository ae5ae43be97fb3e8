//! Cache keys. An operator's key hashes its settings, the globals that it declares and the keys of what it reads.
//!
//! Keys leave the grid out, so that the levels of an erosion pass serve a preview and an export alike.

use std::collections::BTreeMap;

use talweg_core::{Bits, Key};
use talweg_fields::{Domain, FieldId};

use crate::operator::NodeKeys;
use crate::{BuildRequest, Globals, Graph, Node};

/// The keys of the fields at one point of the stack.
type FieldKeys = BTreeMap<FieldId, Key>;

pub(crate) struct KeyMaker<'a> {
    graph: &'a Graph,
    globals: Globals,
    /// The hash of the map's extent and pan, and of whether its land is a draft.
    map: Key,
    /// The keys of every operator that has been visited so far.
    pub made: Vec<Key>,
}

impl<'a> KeyMaker<'a> {
    pub fn new(graph: &'a Graph, globals: Globals, domain: &Domain) -> Self {
        Self {
            graph,
            globals,
            map: Key::of(&(Bits([domain.map.size_meters, domain.offset_meters]), graph.is_draft())),
            made: Vec::new(),
        }
    }

    pub fn of_node(&mut self, node: &Node, known: &mut FieldKeys) -> NodeKeys {
        let read: Vec<_> =
            node.access.reads.iter().chain(&node.access.updates).map(|id| self.of_field(id, known)).collect();
        let inputs = Key::of(&(self.map, self.globals.seen_by(&node.access), read));
        let keys = NodeKeys { inputs, whole: Key::of(&(inputs, node.settings)) };
        self.made.extend([keys.inputs, keys.whole]);
        keys
    }

    fn of_field(&mut self, id: &FieldId, known: &mut FieldKeys) -> Key {
        if let Some(&key) = known.get(id) {
            return key;
        }
        let key = match self.graph.derived.get(id) {
            Some(node) => self.of_node(node, known).of_output(id),
            None => Key::default(),
        };
        *known.entry(id.clone()).or_insert(key)
    }

    /// Each step's keys, and those of the stored fields after the last.
    pub fn of_steps(&mut self) -> (Vec<NodeKeys>, FieldKeys) {
        let mut stored = FieldKeys::new();
        let graph = self.graph;
        let mut step_keys = Vec::new();
        for step in &graph.steps {
            let keys = self.of_node(step, &mut stored.clone());
            stored.extend(step.access.outputs().map(|id| (id.clone(), keys.of_output(id))));
            step_keys.push(keys);
        }
        (step_keys, stored)
    }
}

impl BuildRequest {
    /// A key that differs whenever the result of the build would.
    pub fn key(&self) -> Key {
        Key::of(&(self.domain, self.target_keys()))
    }

    pub(crate) fn target_keys(&self) -> Vec<(&FieldId, Key)> {
        let mut maker = KeyMaker::new(&self.graph, self.globals, &self.domain);
        let (_, mut known) = maker.of_steps();
        self.targets.iter().map(|id| (id, maker.of_field(id, &mut known))).collect()
    }
}
