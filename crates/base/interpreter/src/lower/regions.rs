//! Regions: code that only some lanes take part in.
//!
//! Within a region all lanes run, and cells are set as if they all took part. When it ends, the other lanes get their
//! earlier values back. So a region that has no lane can be skipped, whatever that leaves in its registers.

use std::collections::BTreeMap;

use super::Lowering;
use crate::code::{Id, Node, Scope};
use crate::operations::Binary;

pub struct Region {
    mask: Id,
    /// Cells from this one on are made within the region, and end before it does.
    cell_count: usize,
    /// What the cells that have been set held before.
    earlier: BTreeMap<usize, Id>,
    scope: Scope,
}

/// What a region has done, which is yet to be merged into the cells.
pub struct Outcome {
    mask: Id,
    /// The lanes that have come to the region's end.
    pub remaining: Id,
    changes: Vec<(usize, Id)>,
}

impl Lowering<'_> {
    /// Returns the index of the first.
    pub(super) fn new_cells(&mut self, values: &[Id]) -> usize {
        self.cells.extend_from_slice(values);
        self.cells.len() - values.len()
    }

    pub(super) fn set_cell(&mut self, cell: usize, value: Id) {
        if let Some(region) = self.regions.last_mut().filter(|region| cell < region.cell_count) {
            region.earlier.entry(cell).or_insert(self.cells[cell]);
        }
        self.cells[cell] = value;
    }

    pub(super) fn open_region(&mut self, mask: Id) {
        self.code.push(Node::SkipUnless(mask));
        let scope = self.code.open_scope();
        self.regions.push(Region { mask, cell_count: self.cells.len(), earlier: BTreeMap::new(), scope });
        self.mask = mask;
    }

    /// Ends the latest region, and leaves the cells as they were before it.
    pub(super) fn close_region(&mut self) -> Outcome {
        let Region { mask, earlier, scope, .. } = self.regions.pop().expect("a region is open");
        self.code.push(Node::EndSkip);
        self.code.close_scope(scope);
        let changes = earlier.into_iter().map(|(cell, value)| (cell, std::mem::replace(&mut self.cells[cell], value)));
        let changes = changes.collect();
        Outcome { mask, remaining: self.code.binary(Binary::And, mask, self.mask), changes }
    }

    pub(super) fn merge(&mut self, outcome: &Outcome) {
        self.work += outcome.changes.len();
        for &(cell, value) in &outcome.changes {
            let merged = self.code.select(outcome.mask, value, self.cells[cell]);
            self.set_cell(cell, merged);
        }
    }

    /// Ends regions until `count` are left. The lanes that come out of the innermost go on.
    pub(super) fn close_regions_to(&mut self, count: usize) {
        while self.regions.len() > count {
            let outcome = self.close_region();
            self.merge(&outcome);
            self.mask = outcome.remaining;
        }
    }

    /// Goes on with these lanes alone, in a region if that is needed. Returns whether there can be any.
    pub(super) fn narrow(&mut self, from: Id, to: Id) -> bool {
        self.mask = to;
        if to != from && to != Id::FALSE {
            self.open_region(to);
        }
        to != Id::FALSE
    }
}
