//! Stencils that change a grid in place, so that they need no second one.

use rayon::prelude::*;

use crate::Grid;

/// The rows in a band: few enough that a band's copy stays in the cache.
const BAND_ROWS: usize = 32;

/// A band's rows as they were, with one more to each side.
pub struct OldRows<'a> {
    /// The band's own first row, not counting the extra row before it.
    pub first_row: usize,
    columns: usize,
    values: &'a [f32],
}

impl OldRows<'_> {
    /// A row of the band between its north and south neighbours. Past the grid's edge, the edge's own row stands in.
    #[inline]
    pub fn around(&self, row: usize) -> [&[f32]; 3] {
        [0, 1, 2].map(|offset| &self.values[(row - self.first_row + offset) * self.columns..][..self.columns])
    }
}

impl Grid {
    /// Calls `change` on all threads, with each band's old rows and the values that it is to replace.
    pub fn change_in_bands(&mut self, change: impl Fn(&OldRows, &mut [f32]) + Sync) {
        let columns = self.dims().columns;
        let last_row = self.dims().rows - 1;
        let beside =
            |first: usize| [first.saturating_sub(1), last_row.min(first + BAND_ROWS)].map(|row| self.row(row).to_vec());
        let neighbours: Vec<_> = (0..=last_row).step_by(BAND_ROWS).map(beside).collect();
        let bands = self.values_mut().par_chunks_mut(BAND_ROWS * columns).zip(&neighbours).enumerate();
        // A small grid is done sooner than another thread can be woken.
        bands.with_min_len(1024 / columns).for_each_init(Vec::new, |old, (index, (values, [north, south]))| {
            old.clear();
            old.extend_from_slice(north);
            old.extend_from_slice(values);
            old.extend_from_slice(south);
            change(&OldRows { first_row: index * BAND_ROWS, columns, values: old }, values);
        });
    }
}
