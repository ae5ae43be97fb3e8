//! Grouping cells into parts, each of which is built at once.
//!
//! A part's samples follow from its edits and its place alone. Were they to follow from the cells that happen to use
//! it, an edit could change a part that it does not reach.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use talweg_core::Key;
use talweg_fields::{Domain, Region, Window};

use super::cells::{Cell, CellLattice, Zone};

/// A tile builds an edit's part only this far beyond its own samples.
const TILE_HALO_SAMPLES: usize = 64;

pub struct PartPlan {
    pub key: Key,
    /// In the order of the stack.
    pub zones: Vec<Arc<Zone>>,
    /// The samples that the part gives.
    pub kept: Window,
    /// The samples that are built, for those to be right.
    pub context: Window,
}

/// The cells of one lattice that are rebuilt, each with the key of its part.
#[derive(Clone)]
pub struct Layer {
    pub lattice: CellLattice,
    pub cells: HashMap<Cell, Key>,
}

pub struct Layout {
    /// Coarsest first, which is the order in which they are blended in.
    pub layers: Vec<Layer>,
    parts: BTreeMap<Key, PartPlan>,
}

impl Layout {
    pub fn new(domain: &Domain, zones: &[Arc<Zone>], unedited: Key) -> Self {
        let lattices: BTreeMap<_, _> = zones.iter().map(|zone| (Reverse(zone.lattice.size), zone.lattice)).collect();
        let mut layout = Self { layers: Vec::new(), parts: BTreeMap::new() };
        for lattice in lattices.into_values() {
            let mut cells = HashMap::new();
            for (cell, indices) in edits_by_cell(lattice, zones, domain) {
                let zones: Vec<_> = indices.into_iter().map(|index| Arc::clone(&zones[index])).collect();
                let plan = PartPlan::new(lattice, cell, zones, domain, unedited);
                cells.insert(cell, plan.key);
                layout.parts.entry(plan.key).or_insert(plan);
            }
            layout.layers.push(Layer { lattice, cells });
        }
        layout
    }

    pub fn part_keys(&self) -> impl Iterator<Item = Key> {
        self.parts.keys().copied()
    }

    /// The parts that have any weight in `windows`.
    pub fn parts_in(&self, windows: &[Window]) -> Vec<&PartPlan> {
        let mut keys = BTreeSet::new();
        for Layer { lattice, cells } in &self.layers {
            keys.extend(
                windows.iter().flat_map(|&window| lattice.cells_over(window)).filter_map(|cell| cells.get(&cell)),
            );
        }
        keys.into_iter().map(|key: &Key| &self.parts[key]).collect()
    }
}

/// The cells that the edits of `lattice` reach, each with the indices of all the edits that it is built with. Those
/// include the edits of coarser lattices, since the cell takes the place of their cells.
fn edits_by_cell(lattice: CellLattice, zones: &[Arc<Zone>], domain: &Domain) -> HashMap<Cell, Vec<usize>> {
    let mut edits = HashMap::<_, Vec<_>>::new();
    for (index, zone) in zones.iter().enumerate().filter(|(_, zone)| zone.lattice == lattice) {
        for cell in zone.cells(lattice, domain.window, domain) {
            edits.entry(cell).or_default().push(index);
        }
    }
    let reached = edits.keys().map(|&cell| lattice.window(cell)).reduce(Window::joined);
    for (index, zone) in zones.iter().enumerate().filter(|(_, zone)| zone.lattice.size > lattice.size) {
        for cell in reached.into_iter().flat_map(|window| zone.cells(lattice, window, domain)) {
            if let Some(indices) = edits.get_mut(&cell) {
                indices.insert(indices.partition_point(|&other| other < index), index);
            }
        }
    }
    edits
}

impl PartPlan {
    fn new(lattice: CellLattice, cell: Cell, zones: Vec<Arc<Zone>>, domain: &Domain, unedited: Key) -> Self {
        let with_halo = |window, samples| Region { map: domain.map.dims, window }.with_halo(samples).window;
        let (kept, context) = match &zones[..] {
            // All the cells of an edit that is alone share one part, so that they agree wherever its water goes.
            [only] => {
                let near = with_halo(domain.window, TILE_HALO_SAMPLES);
                let window = with_halo(only.window.overlap(near).expect("a zone lies on its domain"), 2);
                (window, window)
            }
            _ => {
                let near = with_halo(domain.window, TILE_HALO_SAMPLES);
                let window = with_halo(lattice.block_of(cell).overlap(near).expect("the cell lies on the domain"), 1);
                let around = zones.iter().map(|zone| zone.context_of(window)).fold(window, Window::joined);
                let reached = zones.iter().map(|zone| zone.window).fold(window, Window::joined);
                let room = with_halo(near, 4 * TILE_HALO_SAMPLES);
                (
                    window,
                    around.overlap(reached).and_then(|context| context.overlap(room)).expect("all hold the window"),
                )
            }
        };
        let keys: Vec<_> = zones.iter().map(|zone| zone.key).collect();
        Self { key: Key::of(&(unedited, keys, kept, context)), zones, kept, context }
    }
}
