//! The grid that droplets run on: heights from 0 to 1, with a margin so that no brush needs to mind the edge.

use glam::Vec2;
use rayon::prelude::*;
use talweg_fields::{Dims, Grid};

use crate::Masks;

/// Samples of padding around the grid: room for a droplet to roam and for the widest brush.
pub const MARGIN: usize = 16;
/// The GPU's integer heights have this many steps to the relief.
pub const UNIT: f32 = (1 << 28) as f32;

pub struct Bed {
    pub heights: Vec<f32>,
    pub rain: Option<Vec<f32>>,
    pub softness: Option<Vec<f32>>,
    pub stride: usize,
    pub cells: Vec2,
    pub relief_meters: f32,
    lowest_meters: f32,
    dims: Dims,
}

impl Bed {
    /// Returns `None` for level ground, on which nothing flows.
    pub fn new(grid: &Grid, (lowest_meters, highest_meters): (f32, f32)) -> Option<Self> {
        let relief_meters = highest_meters - lowest_meters;
        let dims = grid.dims();
        // The extra width lets a whole vector be loaded at any brush's left edge.
        let stride = dims.columns + 3 * MARGIN;
        let heights = Vec::new();
        let cells = dims.cells();
        let mut bed = Self { heights, rain: None, softness: None, stride, cells, relief_meters, lowest_meters, dims };
        bed.heights = bed.padded(grid, |height| bed.normalised(height));
        relief_meters.is_normal().then_some(bed)
    }

    pub fn rows(&self) -> usize {
        self.dims.rows + 2 * MARGIN
    }

    pub fn samples(&self) -> usize {
        self.dims.samples()
    }

    #[inline]
    pub fn normalised(&self, height_meters: f32) -> f32 {
        (height_meters - self.lowest_meters) / self.relief_meters
    }

    pub fn set_masks(&mut self, masks: &Masks) {
        self.rain = masks.rain.as_ref().map(|rain| self.padded(rain, |rain| rain));
        self.softness = masks.hardness.as_ref().map(|hardness| self.padded(hardness, |hardness| 1.0 - hardness));
    }

    fn padded(&self, grid: &Grid, convert: impl Fn(f32) -> f32 + Sync) -> Vec<f32> {
        let Dims { columns, rows, .. } = self.dims;
        let mut values = vec![0.0; self.stride * self.rows()];
        values.par_chunks_mut(self.stride).enumerate().with_min_len(64).for_each(|(row, padded)| {
            let source = grid.row(row.saturating_sub(MARGIN).min(rows - 1));
            padded[..MARGIN].fill(convert(source[0]));
            for (to, &from) in padded[MARGIN..].iter_mut().zip(source) {
                *to = convert(from);
            }
            padded[MARGIN + columns..].fill(convert(source[columns - 1]));
        });
        values
    }

    /// The sum of the heights that are off the map.
    pub fn margin_sum(&self) -> f64 {
        let sum = |values: &[f32]| values.iter().map(|&value| f64::from(value)).sum::<f64>();
        let of_row = |(row, values): (usize, &[f32])| {
            if (MARGIN..MARGIN + self.dims.rows).contains(&row) {
                sum(&values[..MARGIN]) + sum(&values[MARGIN + self.dims.columns..])
            } else {
                sum(values)
            }
        };
        self.heights.chunks(self.stride).enumerate().map(of_row).sum()
    }

    /// Adds the bed's change to `grid`, so that a sample that no droplet touched keeps its exact height.
    pub fn apply_to(&self, grid: &mut Grid) {
        grid.par_rows_mut().for_each(|(row, heights)| {
            for (height, eroded) in heights.iter_mut().zip(&self.heights[(row + MARGIN) * self.stride + MARGIN..]) {
                *height += (eroded - self.normalised(*height)) * self.relief_meters;
            }
        });
    }
}
