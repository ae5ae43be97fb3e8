//! Bending a grid, by taking each sample from a little way off.

use glam::Vec2;
use rayon::prelude::*;

use crate::resample::{Interpolation, taps_at};
use crate::{Grid, vectorised};

/// Adding this leaves a whole number in a double's lowest bits. Unlike a cast, that vectorises.
const ROUNDER: f64 = (3_u64 << 51) as f64;
const RUN_SAMPLES: usize = 64;
/// How far over the edge of a grid that wraps a sample can be taken from.
const WRAPPED_REACH_CELLS: f32 = 8.0;

/// Where a run of samples is taken from, along one axis.
struct Sources {
    /// The sample at or before each source.
    firsts: [u32; RUN_SAMPLES],
    positions: [f64; RUN_SAMPLES],
    weights: [[f32; RUN_SAMPLES]; 4],
}

impl Sources {
    /// The run starts at `start`, and each next sample is `stride` further along an axis of `len` samples.
    #[inline(always)]
    fn new(offsets: &[f32; RUN_SAMPLES], start: usize, stride: f64, len: usize) -> Self {
        let cells = (len - 1) as f64;
        let mut sources =
            Self { firsts: [0; RUN_SAMPLES], positions: [0.0; RUN_SAMPLES], weights: [[0.0; RUN_SAMPLES]; 4] };
        for (lane, &offset) in offsets.iter().enumerate() {
            let own = start as f64 + stride * f64::from(lane as i32);
            let position = ((own + f64::from(offset)) / cells).clamp(0.0, 1.0) * cells;
            let nearest = (position + ROUNDER) - ROUNDER;
            let position = if (position - nearest).abs() < 1e-9 { nearest } else { position };
            let first = if nearest > position { nearest - 1.0 } else { nearest };
            sources.positions[lane] = position;
            sources.firsts[lane] = (first + ROUNDER).to_bits() as u32;
            let weights = Interpolation::Cubic.weights((position - first) as f32);
            for (of_tap, weight) in sources.weights.iter_mut().zip(weights) {
                of_tap[lane] = weight;
            }
        }
        sources
    }
}

impl Grid {
    /// Takes each sample from its own place plus offsets in samples, as `sample_cubic` would.
    pub fn displaced(&self, mut east: Grid, south: &Grid) -> Self {
        if self.dims().wraps {
            let margin = Vec2::splat(WRAPPED_REACH_CELLS);
            return self.across_edges(margin, |grid| grid.displaced(east.unrolled(margin), &south.unrolled(margin)));
        }
        east.par_rows_mut().for_each(|(row, values)| {
            let runs = values.chunks_mut(RUN_SAMPLES).zip(south.row(row).chunks(RUN_SAMPLES));
            for (column, (values, south)) in (0..).step_by(RUN_SAMPLES).zip(runs) {
                vectorised!(self.displace_run(column, row, values, south));
            }
        });
        east
    }

    /// Replaces offsets to the east by the values that they lead to.
    #[inline(always)]
    fn displace_run(&self, column: usize, row: usize, values: &mut [f32], south: &[f32]) {
        let dims = self.dims();
        let mut offsets = [0.0; RUN_SAMPLES];
        offsets[..values.len()].copy_from_slice(values);
        let across = Sources::new(&offsets, column, 1.0, dims.columns);
        offsets[..south.len()].copy_from_slice(south);
        let down = Sources::new(&offsets, row, 0.0, dims.rows);
        for (lane, value) in (0..RUN_SAMPLES).zip(values) {
            let x = across.firsts[lane] as usize;
            let y = down.firsts[lane] as usize;
            if x == 0 || y == 0 || x + 2 >= dims.columns || y + 2 >= dims.rows {
                let across = taps_at(across.positions[lane], dims.columns, Interpolation::Cubic);
                *value = self.tapped(across, taps_at(down.positions[lane], dims.rows, Interpolation::Cubic));
                continue;
            }
            let weights = &across.weights;
            *value = -0.0;
            for tap in 0..4 {
                let four = &self.values()[(y + tap - 1) * dims.columns + x - 1..][..4];
                let along = four[0] * weights[0][lane]
                    + four[1] * weights[1][lane]
                    + four[2] * weights[2][lane]
                    + four[3] * weights[3][lane];
                *value += along * down.weights[tap][lane];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use crate::{Dims, Grid};

    #[test]
    fn it_has_the_bits_of_one_sample_at_a_time() {
        for dims in [Dims::new(2, 2), Dims::new(3, 70), Dims::new(131, 9)] {
            let [source, east, south] =
                [11, 13, 17].map(|period| Grid::from_fn(dims, |x, y| ((x * 7 + y * y) % period) as f32 * 0.37 - 1.85));
            let plain = Grid::from_fn(dims, |x, y| {
                let place = DVec2::new(x as f64 + f64::from(east.at(x, y)), y as f64 + f64::from(south.at(x, y)));
                source.sample_cubic(place / DVec2::from(dims.cells()))
            });
            assert_eq!(source.displaced(east, &south).values(), plain.values());
        }
    }
}
