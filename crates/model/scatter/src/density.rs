//! A scatter as maps of how dense it is, for an engine that places the copies itself.

use rayon::prelude::*;
use talweg_core::{Diagnostic, hash_u32};
use talweg_fields::Grid;

use crate::{Choice, Instance, Scattering, Style, is_obstacle, kinds_in};

/// The shader is asked about so many copies at each sample.
const TRIALS: usize = 4;
const ROWS_A_TASK: usize = 16;

impl Scattering {
    /// For each kind, the share of the places around each sample that have a copy of it.
    pub fn densities(&self) -> Result<Vec<Grid>, Diagnostic> {
        let dims = self.land.window.dims;
        let kind_count = kinds_in(&self.settings.mesh).len();
        let mut chances = self
            .mask
            .as_ref()
            .map_or(Grid::from_fn(dims, |_, _| 1.0), |mask| mask.read_back().map(|share| share.clamp(0.0, 1.0)));
        for (id, grid) in &self.obstacles {
            chances.merge(grid.read_back(), |chance, value| if is_obstacle(id, value) { 0.0 } else { chance });
        }
        let Some(shader) = &self.shader else {
            return Ok(vec![chances.map(|chance| chance / kind_count as f32); kind_count]);
        };
        let task_len = ROWS_A_TASK * dims.columns;
        let counts_from = |first: usize| {
            let samples = first..(first + task_len).min(dims.samples());
            let trials: Vec<_> = samples.flat_map(|at| self.trials_at(at)).collect();
            let mut counts = vec![0_u8; trials.len() / TRIALS * kind_count];
            for (index, Choice { kind, style }) in shader.choose(&trials)?.into_iter().enumerate() {
                counts[index / TRIALS * kind_count + kind as usize % kind_count] += u8::from(style.scale() > 0.0);
            }
            Ok(counts)
        };
        let tasks: Vec<Result<_, Diagnostic>> =
            (0..dims.samples()).into_par_iter().step_by(task_len).map(counts_from).collect();
        let counts = tasks.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        let share =
            |kind: usize, at: usize| chances.values()[at] * f32::from(counts[at * kind_count + kind]) / TRIALS as f32;
        Ok((0..kind_count)
            .map(|kind| Grid::from_fn(dims, |column, row| share(kind, row * dims.columns + column)))
            .collect())
    }

    /// Their random bits follow the sample's place on the whole map, so that tiles agree.
    fn trials_at(&self, index: usize) -> [Instance; TRIALS] {
        let Self { land, settings, .. } = self;
        let column = land.window.first_column + index % land.window.dims.columns;
        let row = land.window.first_row + index / land.window.dims.columns;
        let xz = (land.lattice.dims.uv_of(column, row) - 0.5) * land.lattice.size_meters;
        let bits = hash_u32(hash_u32(hash_u32(settings.seed) ^ column as u32) ^ row as u32);
        let style = Style::plain(settings.leaves, settings.snow_cover);
        std::array::from_fn(|trial| Instance::new(xz, hash_u32(bits ^ trial as u32), style))
    }
}
