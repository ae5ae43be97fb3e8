//! Blending rebuilt cells into the unedited land. From one build to the next, only the blocks that differ are blended again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use talweg_core::Key;
use talweg_fields::{Domain, FieldId, Grid, SharedGrid, Window};

use super::rebuild::{Part, Remarks};
use crate::FieldSet;
use crate::local::{FULL_WEIGHT, Layer, Layout};

const BLOCK_SAMPLES: usize = 64;

/// The edited land, and the parts that it was blended from.
#[derive(Clone)]
pub struct Blend {
    /// `None` stands for a field that is 0 everywhere.
    grids: BTreeMap<FieldId, Option<SharedGrid>>,
    layers: Vec<Layer>,
    remarks: BTreeMap<Key, Remarks>,
}

impl Blend {
    pub fn of_unedited(set: &FieldSet, fields: &BTreeSet<FieldId>) -> Self {
        let grids = fields.iter().map(|id| (id.clone(), set.get(id).cloned())).collect();
        Self { grids, layers: Vec::new(), remarks: BTreeMap::new() }
    }

    pub fn size_bytes(&self) -> usize {
        self.grids.values().flatten().map(SharedGrid::size_bytes).sum()
    }

    pub fn remarks(&self) -> impl Iterator<Item = &Remarks> {
        self.remarks.values()
    }

    pub fn into_grids(self) -> BTreeMap<FieldId, Option<SharedGrid>> {
        self.grids
    }

    /// The blocks of `domain` in which any cell has another part in `layout`.
    pub fn stale_blocks(&self, layout: &Layout, domain: &Domain) -> Vec<Window> {
        let mut blocks = BTreeSet::new();
        for (layers, others) in [(&self.layers, &layout.layers), (&layout.layers, &self.layers)] {
            for layer in layers {
                let other = others.iter().find(|other| other.lattice == layer.lattice);
                let changed = layer
                    .cells
                    .iter()
                    .filter(|&(cell, key)| other.is_none_or(|other| other.cells.get(cell) != Some(key)));
                for window in changed.filter_map(|(&cell, _)| layer.lattice.window(cell).overlap(domain.window)) {
                    let [columns, rows] = [0, 1].map(|axis| {
                        window.along(axis).start / BLOCK_SAMPLES..window.along(axis).end.div_ceil(BLOCK_SAMPLES)
                    });
                    blocks.extend(Window::spanning(columns, rows).samples());
                }
            }
        }
        let span = |number: usize| number * BLOCK_SAMPLES..(number + 1) * BLOCK_SAMPLES;
        blocks.into_iter().filter_map(|(x, y)| Window::spanning(span(x), span(y)).overlap(domain.window)).collect()
    }

    /// Blends `blocks` again. `parts` are those that have weight in them.
    pub fn update(
        &mut self,
        layout: &Layout,
        blocks: &[Window],
        parts: &BTreeMap<Key, Arc<Part>>,
        unedited: &FieldSet,
    ) {
        let domain = unedited.domain;
        for (id, grid) in &mut self.grids {
            let is_zero = grid.is_none() && parts.values().all(|part| !part.grids.contains_key(id));
            if blocks.is_empty() || is_zero {
                continue;
            }
            let below = unedited.get(id).map(|grid| &**grid.read_back());
            let blended_block = |&block: &Window| {
                let mut values = match below {
                    Some(below) => below.rows_in(block.within(domain.window)).flatten().copied().collect(),
                    None => vec![0.0; block.dims.samples()],
                };
                for layer in &layout.layers {
                    blend_layer(layer, block, &mut values, |key| (parts[key].window, parts[key].grids.get(id)));
                }
                values
            };
            let blended: Vec<_> = blocks.par_iter().map(blended_block).collect();
            let mut whole = grid.take().map_or_else(|| Grid::zeros(domain.dims()), SharedGrid::into_grid);
            for (block, values) in blocks.iter().zip(blended) {
                for (row, values) in block.rows().zip(values.chunks(block.dims.columns)) {
                    whole.values_mut()[domain.window.index_of(block.first_column, row)..][..values.len()]
                        .copy_from_slice(values);
                }
            }
            *grid = Some(whole.into());
        }
        let in_use: BTreeSet<_> = layout.part_keys().collect();
        self.remarks.retain(|key, _| in_use.contains(key));
        let remarked =
            parts.iter().filter(|(_, part)| part.remarks.defect.is_some() || !part.remarks.misfits.is_empty());
        self.remarks.extend(remarked.map(|(&key, part)| (key, part.remarks.clone())));
        self.layers.clone_from(&layout.layers);
    }
}

/// Replaces `values` by the weighted mean of the cells there. What weight the cells leave stays with the old value.
/// Where all of those are equal, so is the mean, to the bit.
fn blend_layer<'a>(
    layer: &Layer,
    block: Window,
    values: &mut [f32],
    part_of: impl Fn(&Key) -> (Window, Option<&'a Grid>),
) {
    let lattice = layer.lattice;
    // For each sample, the mean of the cells so far and the sum of their weights.
    let mut means = vec![(0.0, 0); values.len()];
    for cell in lattice.cells_over(block) {
        let Some(key) = layer.cells.get(&cell) else { continue };
        let Some(shared) = lattice.window(cell).overlap(block) else { continue };
        let (window, grid) = part_of(key);
        let across: Vec<_> = shared.columns().map(|column| lattice.weight(0, cell[0], column)).collect();
        for row in shared.rows() {
            let down = lattice.weight(1, cell[1], row);
            for (column, across) in shared.columns().zip(&across) {
                let value = grid.map_or(0.0, |grid| grid.values()[window.index_of(column, row)]);
                let (mean, sum) = &mut means[block.index_of(column, row)];
                *mean = mixed(*mean, *sum, value, across * down);
                *sum += across * down;
            }
        }
    }
    for (value, (mean, sum)) in values.iter_mut().zip(means) {
        *value = mixed(*value, FULL_WEIGHT * FULL_WEIGHT - sum, mean, sum);
    }
}

#[inline]
fn mixed(first: f32, first_weight: u32, second: f32, second_weight: u32) -> f32 {
    match (first_weight, second_weight) {
        (_, 0) => first,
        (0, _) => second,
        _ if first == second => first,
        _ => first + (second - first) * (second_weight as f32 / (first_weight + second_weight) as f32),
    }
}
