//! What a tile needs of the land around it, from the operators' declarations alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_fields::{Domain, FieldId, Lattice};

use crate::{Graph, Node, Reach};

/// A tile's halo ends on multiples of this, so that coarser copies of it have their samples where the whole map's do.
pub const ALIGNMENT_SAMPLES: usize = 16;

impl Graph {
    /// The first `count` steps, and what derives their inputs and `targets`.
    pub fn operators_for<'a>(
        &'a self,
        count: usize,
        targets: impl IntoIterator<Item = &'a FieldId>,
    ) -> impl Iterator<Item = &'a Arc<Node>> {
        let steps = &self.steps[..count];
        self.derived_for(steps.iter().flat_map(|step| &step.access.reads).chain(targets)).chain(steps)
    }

    /// What has to be built for `targets` to be right on `tile` after `count` steps.
    pub fn padded<'a>(&self, count: usize, tile: &Domain, targets: impl IntoIterator<Item = &'a FieldId>) -> Domain {
        if tile.is_whole() {
            return *tile;
        }
        let mut known = BTreeMap::new();
        let map = tile.map;
        let of_steps: usize = self.steps[..count].iter().map(|step| self.halo_of(step, map, &mut known)).sum();
        let padded = tile.region().with_halo(of_steps + self.widest_halo(targets, map, &mut known));
        let has_pyramid = self.steps[..count].iter().any(|step| step.erodes());
        Domain { window: if has_pyramid { padded.aligned(ALIGNMENT_SAMPLES) } else { padded }.window, ..*tile }
    }

    fn halo_of(&self, node: &Node, map: Lattice, known: &mut BTreeMap<FieldId, usize>) -> usize {
        let reads_here = !matches!(node.access.reach, Reach::OwnGrid(_));
        node.access.reach.halo_samples(map)
            + self.widest_halo(node.access.reads.iter().filter(|_| reads_here), map, known)
    }

    fn widest_halo<'a>(
        &self,
        fields: impl IntoIterator<Item = &'a FieldId>,
        map: Lattice,
        known: &mut BTreeMap<FieldId, usize>,
    ) -> usize {
        let of_field = |id: &FieldId| {
            let node = self.derived.get(id).filter(|node| !node.access.reach.is_from_overview(map))?;
            let samples = known.get(id).copied().unwrap_or_else(|| self.halo_of(node, map, known));
            Some(*known.entry(id.clone()).or_insert(samples))
        };
        fields.into_iter().filter_map(of_field).max().unwrap_or(0)
    }
}
