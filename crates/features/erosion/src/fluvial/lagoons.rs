//! Silting up the pockets of sea that land has cut off, which would otherwise swallow their rivers for ever.

use talweg_fields::{Dims, Grid};

/// An enclosed sea that covers more than this share of the map is taken to be part of the design, and is kept.
const LARGEST_SHARE: f32 = 0.04;

/// Raises each lagoon's bed `share` of the way to `dry_meters`, which is just above the sea.
pub fn silt_up(heights: &mut Grid, sea_level_meters: f32, dry_meters: f32, share: impl Fn(usize) -> f32) {
    let Dims { columns, rows, .. } = heights.dims();
    let mut is_unseen_sea: Vec<bool> = heights.values().iter().map(|&height| height <= sea_level_meters).collect();
    for first in 0..columns * rows {
        if !std::mem::take(&mut is_unseen_sea[first]) {
            continue;
        }
        let mut body = vec![first];
        let mut done = 0;
        let mut is_open = false;
        while let Some(&sample) = body.get(done) {
            let x = sample % columns;
            let y = sample / columns;
            is_open |= x == 0 || y == 0 || x == columns - 1 || y == rows - 1;
            let around = |at: usize, len: usize| at.saturating_sub(1)..len.min(at + 2);
            let block = around(y, rows).flat_map(|v| around(x, columns).map(move |u| v * columns + u));
            body.extend(block.filter(|&other| std::mem::take(&mut is_unseen_sea[other])));
            done += 1;
        }
        if !is_open && (body.len() as f32) < LARGEST_SHARE * (columns * rows) as f32 {
            for sample in body {
                let height = &mut heights.values_mut()[sample];
                *height += (dry_meters - *height) * share(sample);
            }
        }
    }
}
