//! Grids that are mostly even, as masks are, kept in little memory and without loss.

use rayon::prelude::*;
use talweg_fields::{Dims, Grid};

/// Samples are looked at this many at a time.
const BLOCK_SAMPLES: usize = 8;

pub struct PackedGrid {
    dims: Dims,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    runs: Vec<Run>,
    /// The values of the runs that are not even.
    listed: Vec<f32>,
}

struct Run {
    len: u32,
    /// The bits of the value that the whole run has, if it is even.
    even: Option<u32>,
}

impl Row {
    fn of(values: &[f32]) -> Self {
        let mut row = Self::default();
        for block in values.chunks(BLOCK_SAMPLES) {
            let first = block[0].to_bits();
            let differences = block.iter().fold(0, |so_far, value| so_far | (value.to_bits() ^ first));
            let even = (differences == 0).then_some(first);
            if even.is_none() {
                row.listed.extend_from_slice(block);
            }
            match row.runs.last_mut().filter(|run| run.even == even) {
                Some(run) => run.len += block.len() as u32,
                None => row.runs.push(Run { len: block.len() as u32, even }),
            }
        }
        row.runs.shrink_to_fit();
        row.listed.shrink_to_fit();
        row
    }
}

impl PackedGrid {
    pub fn of(grid: &Grid) -> Self {
        let rows = grid.values().par_chunks(grid.dims().columns).with_min_len(64).map(Row::of).collect();
        Self { dims: grid.dims(), rows }
    }

    pub fn unpacked(&self) -> Grid {
        let mut grid = Grid::zeros(self.dims);
        self.merge_into(&mut grid, |_, value| value);
        grid
    }

    /// Does what `grid.merge(&self.unpacked(), combine)` would.
    pub fn merge_into(&self, grid: &mut Grid, combine: impl Fn(f32, f32) -> f32 + Sync) {
        assert_eq!(self.dims, grid.dims());
        grid.par_rows_mut().for_each(|(row, mut values)| {
            let mut listed = &self.rows[row].listed[..];
            for &Run { len, even } in &self.rows[row].runs {
                let run = values.split_off_mut(..len as usize).expect("the runs add up to the row");
                if let Some(other) = even.map(f32::from_bits) {
                    for value in run {
                        *value = combine(*value, other);
                    }
                    continue;
                }
                for (value, &other) in run.iter_mut().zip(listed) {
                    *value = combine(*value, other);
                }
                listed = &listed[run.len()..];
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_lost() {
        let grid = Grid::from_fn(Dims::new(203, 40), |x, y| ((x * y) as f32 * 0.001).fract().clamp(0.2, 0.6));
        let packed = PackedGrid::of(&grid);
        assert_eq!(packed.unpacked().values(), grid.values());
        assert!(packed.rows.iter().map(|row| row.listed.len()).sum::<usize>() < grid.values().len() * 2 / 3);
    }
}
