//! Strips on the CPU.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use talweg_core::{Diagnostic, Key};
use talweg_fields::{Dims, SharedGrid};
use talweg_graph::{BuildError, Job, Result};
use talweg_interpreter::{Kernel, Resource};
use talweg_loader::{CpuInputs, LoopWatch, uniform_resource};

use super::{ENTRY_POINT, Strip, StripInputs};

/// Few enough that a strip's inputs stay in the processor's cache.
const STRIP_SAMPLES: usize = 1 << 18;

/// A shader that runs strip after strip, or copy after copy.
pub struct Runner {
    user: CpuInputs,
    /// Compiled for the first dispatch. Later ones may differ from that only in their `varying` word.
    kernel: OnceLock<Result<Kernel, Diagnostic>>,
}

/// The bindings of `stack/strip.wgsl`.
struct Dispatch<'a> {
    strip: Strip,
    varying_byte: usize,
    heights: &'a [f32],
    maps: &'a [f32],
    results: &'a mut [u32],
    invocations: [usize; 2],
}

impl Runner {
    pub fn new(inputs: &StripInputs) -> Self {
        let below = inputs.below.read_back().fitted_to(inputs.dims_below());
        let field = |id: &_| Arc::clone(inputs.mapped[id].read_back());
        Self { user: CpuInputs::new(&inputs.kernel, &inputs.domain, below, field), kernel: OnceLock::new() }
    }

    fn dispatch(
        &self,
        inputs: &StripInputs,
        dispatch: Dispatch,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Result<(), Diagnostic> {
        let watch = LoopWatch::default();
        let varying = [dispatch.varying_byte / size_of::<u32>()];
        let [heights, maps] =
            [dispatch.heights, dispatch.maps].map(|floats| Resource::Read(bytemuck::cast_slice(floats)));
        let own = vec![uniform_resource(&dispatch.strip, &varying), heights, maps, Resource::Own(dispatch.results)];
        let groups = vec![own, self.user.group(&watch)];
        let kernel = self.kernel.get_or_init(|| inputs.kernel.cpu_kernel(ENTRY_POINT, &groups));
        kernel
            .as_ref()
            .map_err(Diagnostic::clone)?
            .run(dispatch.invocations, groups, &|| watch.has_fault() || is_cancelled());
        self.user.check_loops(&watch)
    }

    /// Runs a pass once for each of `count` items of a list, such as a scatter's copies. The pass has `list` as `maps`.
    pub fn run_list(
        &self,
        inputs: &StripInputs,
        count: usize,
        list: &[f32],
        results: &mut [u32],
    ) -> Result<(), Diagnostic> {
        let dispatch = Dispatch {
            strip: Strip { dims: [count as u32, 1], ..inputs.strip },
            varying_byte: offset_of!(Strip, dims),
            heights: &[],
            maps: list,
            invocations: [count, 1],
            results,
        };
        self.dispatch(inputs, dispatch, &|| false)
    }
}

/// Fills `results`, which has the same number of words for each sample.
pub fn run(inputs: &StripInputs, results: &mut [u32], wants_probe: bool, job: &Job) -> Result<()> {
    let runner = Runner::new(inputs);
    let Dims { columns, rows, .. } = inputs.domain.dims();
    let strip_rows = (STRIP_SAMPLES / columns).clamp(1, rows);
    let plane_len = strip_rows * columns;
    let words_a_row = results.len() / rows;
    let mut heights = vec![0.0; if inputs.heights.is_some() { plane_len + 2 * columns } else { 0 }];
    let mut maps = vec![0.0; if inputs.has_maps() { inputs.maps.len() * plane_len } else { 0 }];
    for (first_row, results) in (0..rows).step_by(strip_rows).zip(results.chunks_mut(strip_rows * words_a_row)) {
        job.report_progress(first_row as f32 / rows as f32);
        // A small grid is soon done, and one that is shown late is better than none.
        if first_row * columns >= 2 * STRIP_SAMPLES {
            job.cancel.check()?;
        }
        let end_row = rows.min(first_row + strip_rows);
        if let Some(grid) = &inputs.heights {
            let with_halo = first_row.saturating_sub(1)..rows.min(end_row + 1);
            copy_rows(grid, with_halo, &mut heights[if first_row == 0 { columns } else { 0 }..]);
        }
        for (plane, map) in maps.chunks_mut(plane_len).zip(&inputs.maps) {
            if let Some(grid) = map {
                copy_rows(grid, first_row..end_row, plane);
            }
        }
        let dispatch = Dispatch {
            strip: Strip { first_row: first_row as u32, ..inputs.first_strip(strip_rows, wants_probe) },
            varying_byte: offset_of!(Strip, first_row),
            heights: &heights,
            maps: &maps,
            results,
            invocations: [columns, end_row - first_row],
        };
        let outcome = runner.dispatch(inputs, dispatch, &job.cancel_test());
        job.check_cancel_if_slow()?;
        outcome.map_err(|fault| BuildError::Bake(Key::of(&inputs.kernel), fault))?;
    }
    Ok(())
}

fn copy_rows(grid: &SharedGrid, rows: Range<usize>, to: &mut [f32]) {
    let columns = grid.dims().columns;
    to[..rows.len() * columns].copy_from_slice(&grid.read_back().values()[rows.start * columns..rows.end * columns]);
}
