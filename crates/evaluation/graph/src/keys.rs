//! Cache keys. An operator's key hashes its settings, the globals that it declares and the keys of what it reads.
//!
//! Keys leave the grid out, so that the levels of an erosion pass serve a preview and an export alike.

use std::collections::{BTreeMap, BTreeSet};

use talweg_core::{Bits, Key};
use talweg_fields::{Domain, FieldId};

use crate::operator::NodeKeys;
use crate::{BuildRequest, Globals, Graph, Node};

/// The keys of the fields at one point of the stack.
pub(crate) type FieldKeys = BTreeMap<FieldId, Key>;

#[derive(Clone, Default)]
pub(crate) struct StackKeys {
    /// No local edit changes these.
    pub steps: Vec<NodeKeys>,
    pub edits: Vec<NodeKeys>,
    /// The keys of the stored fields of the finished land, with its edits.
    pub stored: FieldKeys,
}

pub(crate) struct KeyMaker<'a> {
    graph: &'a Graph,
    globals: Globals,
    /// The hash of the map's extent and pan, of whether it wraps, and of whether its land is a draft.
    map: Key,
    /// The keys of every operator that has been visited so far.
    pub made: Vec<Key>,
}

impl<'a> KeyMaker<'a> {
    pub fn new(graph: &'a Graph, globals: Globals, domain: &Domain) -> Self {
        Self {
            graph,
            globals,
            map: Key::of(&(
                Bits([domain.map.size_meters, domain.offset_meters]),
                domain.map.dims.wraps,
                graph.is_draft(),
            )),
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

    pub fn of_field(&mut self, id: &FieldId, known: &mut FieldKeys) -> Key {
        if let Some(&key) = known.get(id) {
            return key;
        }
        let key = match self.graph.derived.get(id) {
            Some(node) => self.of_node(node, known).of_output(id),
            None => Key::default(),
        };
        *known.entry(id.clone()).or_insert(key)
    }

    pub fn of_stack(&mut self) -> StackKeys {
        let graph = self.graph;
        let mut keys = StackKeys::default();
        let mut edits = graph.edits.iter().peekable();
        for position in 0..=graph.steps.len() {
            let mut known = keys.stored.clone();
            while let Some(edit) = edits.next_if(|edit| edit.position == position) {
                let NodeKeys { inputs, whole } = self.of_node(&edit.node, &mut known);
                keys.edits.push(NodeKeys { inputs, whole: Key::of(&(whole, edit)) });
            }
            let Some(step) = graph.steps.get(position) else { break };
            let step_keys = self.of_node(step, &mut known);
            keys.stored.extend(step.access.outputs().map(|id| (id.clone(), step_keys.of_output(id))));
            keys.steps.push(step_keys);
        }
        if graph.has_edits() {
            // An edit may act on a field through any step, even one that the unedited field does not come from.
            let all_keys = keys.steps.iter().chain(&keys.edits).map(|keys| keys.whole);
            let edited = Key::of(&all_keys.collect::<Vec<_>>());
            let nodes = graph.steps.iter().chain(graph.edits.iter().map(|edit| &edit.node));
            let outputs: BTreeSet<_> = nodes.flat_map(|node| node.access.outputs()).collect();
            for id in outputs.into_iter().filter(|id| !matches!(id, FieldId::State(_))) {
                keys.stored.insert(id.clone(), Key::of(&(edited, id)));
            }
        }
        keys
    }
}

impl BuildRequest {
    /// A key that differs whenever the result of the build would.
    pub fn key(&self) -> Key {
        Key::of(&(self.domain, self.target_keys()))
    }

    pub(crate) fn target_keys(&self) -> Vec<(&FieldId, Key)> {
        let mut maker = KeyMaker::new(&self.graph, self.globals, &self.domain);
        let mut known = maker.of_stack().stored;
        self.targets.iter().map(|id| (id, maker.of_field(id, &mut known))).collect()
    }
}
