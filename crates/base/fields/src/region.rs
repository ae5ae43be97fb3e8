//! Part of a grid that spans the whole map.

use serde::{Deserialize, Serialize};

use crate::{Dims, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Region {
    /// The whole grid.
    pub map: Dims,
    pub window: Window,
}

impl Region {
    pub fn whole(map: Dims) -> Self {
        Self { map, window: Window::whole(map) }
    }

    pub fn is_whole(self) -> bool {
        self.window.dims == self.map
    }

    pub fn dims(self) -> Dims {
        Dims { wraps: self.map.wraps && self.is_whole(), ..self.window.dims }
    }

    /// A region of `map` with other ends. `ends` takes this region's first and last sample along an axis, and that axis
    /// (0 for x), and returns the new ones. They are clamped to `map`.
    fn with_ends(self, map: Dims, ends: impl Fn([usize; 2], usize) -> [usize; 2]) -> Self {
        let [columns, rows] = [0, 1].map(|axis| {
            let span = self.window.along(axis);
            let [first, last] = ends([span.start, span.end - 1], axis);
            first..last.min(map.along(axis) - 1) + 1
        });
        Self { map: self.map.resized(map), window: Window::spanning(columns, rows) }
    }

    /// The region with `samples` more on each side, as far as the map goes.
    pub fn with_halo(self, samples: usize) -> Self {
        self.with_ends(self.map, |[first, last], _| [first.saturating_sub(samples), last.saturating_add(samples)])
    }

    /// The region widened until its outer samples lie on multiples of `stride`, or on the map's edge.
    pub fn aligned(self, stride: usize) -> Self {
        self.with_ends(self.map, |[first, last], _| [first / stride * stride, last.next_multiple_of(stride)])
    }

    /// The smallest region of another grid that contains all of this region.
    pub fn covered_on(self, map: Dims) -> Self {
        self.with_ends(map, |[first, last], axis| {
            let from_cells = self.map.along(axis) - 1;
            let to_cells = map.along(axis) - 1;
            [first * to_cells / from_cells, (last * to_cells).div_ceil(from_cells)]
        })
    }

    /// How many samples a sample of the region is from the nearest side, not counting sides where the land ends.
    pub fn inset_of(self, column: usize, row: usize) -> usize {
        let along = |at: usize, axis: usize| {
            let span = self.window.along(axis);
            let goes_on = self.map.wraps && !self.is_whole();
            let before = if span.start > 0 || goes_on { at } else { usize::MAX };
            before.min(if span.end < self.map.along(axis) || goes_on { span.len() - 1 - at } else { usize::MAX })
        };
        along(column, 0).min(along(row, 1))
    }
}
