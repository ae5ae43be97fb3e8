//! What a tile needs of the land around it, from the operators' declarations alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_fields::{Domain, FieldId, Lattice};

use crate::{Graph, Node, Reach};

/// A tile's halo ends on multiples of this, so that coarser copies of it have their samples where the whole map's do.
pub const ALIGNMENT_SAMPLES: usize = 16;

impl Graph {
    /// The first `count` steps, and the operators that derive their inputs and `targets`.
    pub fn operators_for<'a>(
        &'a self,
        count: usize,
        targets: impl IntoIterator<Item = &'a FieldId>,
    ) -> impl Iterator<Item = &'a Arc<Node>> {
        let steps = &self.steps[..count];
        self.derived_for(steps.iter().flat_map(|step| &step.access.reads).chain(targets)).chain(steps)
    }

    /// The domain that has to be built for `targets` to be right on `tile` after `count` steps.
    pub fn padded<'a>(&self, count: usize, tile: &Domain, targets: impl IntoIterator<Item = &'a FieldId>) -> Domain {
        if tile.is_whole() {
            return *tile;
        }
        let mut known = BTreeMap::new();
        let map = tile.map;
        let needs_halo = |step: &&Arc<Node>| !step.is_survey();
        let of_steps: usize =
            self.steps[..count].iter().filter(needs_halo).map(|step| self.halo_of(step, map, &mut known)).sum();
        let padded = tile.region().with_halo(of_steps + self.widest_halo(targets, map, &mut known));
        let has_pyramid = self.steps[..count].iter().any(|step| step.erodes());
        let region = if has_pyramid { padded.aligned(ALIGNMENT_SAMPLES) } else { padded };
        Domain { window: region.window, ..*tile }
    }

    pub(crate) fn halo_of(&self, node: &Node, map: Lattice, known: &mut BTreeMap<FieldId, usize>) -> usize {
        let halo_samples = node.access.reach.halo_samples(map);
        // An operator with a grid of its own reads its inputs on that grid, not on the tile.
        if matches!(node.access.reach, Reach::OwnGrid(_)) {
            return halo_samples;
        }
        halo_samples + self.widest_halo(&node.access.reads, map, known)
    }

    fn widest_halo<'a>(
        &self,
        fields: impl IntoIterator<Item = &'a FieldId>,
        map: Lattice,
        known: &mut BTreeMap<FieldId, usize>,
    ) -> usize {
        let mut widest: usize = 0;
        for id in fields {
            let Some(node) = self.derived.get(id) else { continue };
            if node.access.reach.is_from_overview(map) {
                continue;
            }
            if !known.contains_key(id) {
                let samples = self.halo_of(node, map, known);
                known.insert(id.clone(), samples);
            }
            widest = widest.max(known[id]);
        }
        widest
    }
}
