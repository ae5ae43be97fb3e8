//! Heights that are read by window: a TIFF that is too large to hold, or a folder of tiles.

mod files;
mod layout;
mod rivals;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use files::{SurveyFiles, is_tiff};
use glam::DVec2;
use rayon::prelude::*;
use talweg_core::{Diagnostic, EntryKind, Storage, limits};
use talweg_fields::{Dims, Grid, Region, Window};
use talweg_scene::components::Heightmap;

use super::dem::Dem;
use super::source::Source;
use super::{geotiff, mend};

/// The side of the blocks in which voids are filled. The blocks lie on a fixed lattice, so that a sample's height does
/// not depend on which window it was read for.
const BLOCK_SAMPLES: usize = 256;
/// How far around its block a fill looks. Beyond that, the overview stands in.
const RIM_SAMPLES: usize = 64;
const OVERVIEW_SAMPLES: usize = 1024;
/// The size of each read when the whole survey is scanned.
const SCAN_DIMS: Dims = Dims::new(8192, 512);

/// What only a scan of the whole survey can tell.
struct Overview {
    /// The means of squares of `stride` samples, with their voids filled.
    means: Grid,
    stride: usize,
    range: (f32, f32),
    void_count: usize,
    mean: f64,
}

pub struct Survey {
    path: PathBuf,
    files: SurveyFiles,
    dims: Dims,
    overview: OnceLock<Result<Overview, Diagnostic>>,
}

impl Survey {
    /// Whether `path` is a folder, or a TIFF that is past the limits of a file that is held whole.
    pub fn is_at(path: &Path, storage: &Storage) -> bool {
        let is_large = |dims: Dims| {
            // A quarter of a cap on memory is all that one file may take, at 16 bytes a sample while it is decoded.
            dims.longer_side() > limits::SAMPLES_A_SIDE as usize
                || dims.samples() > storage.memory.usable_bytes() / 64
                || matches!(storage.kind(path), Ok(EntryKind::File { size_bytes }) if size_bytes > limits::HEIGHTMAP_BYTES as u64)
        };
        storage.is_folder(path)
            || (is_tiff(path)
                && storage.is_file(path)
                && geotiff::dims_of(Source::Stored(path, storage)).is_ok_and(is_large))
    }

    /// Opens a survey. The `Dem` has what the headers say, and no values.
    pub fn open(path: &Path, settings: &Heightmap, storage: &Storage) -> Result<(Self, Dem), Diagnostic> {
        if settings.smooth {
            return Err(Diagnostic::in_file(path, "it is read by window, and so cannot be given `smooth`"));
        }
        let (files, dem) = SurveyFiles::open(path, settings, storage)?;
        Ok((Self { path: path.to_owned(), files, dims: dem.dims(), overview: OnceLock::new() }, dem))
    }

    /// Scans the whole survey, to give `dem` its range, mean and voids, and a coarse copy as its values.
    pub fn measure(&self, dem: &mut Dem) -> Result<(), Diagnostic> {
        let Overview { means, range, void_count, mean, .. } = self.overview()?;
        dem.values = means.clone();
        dem.range = *range;
        dem.void_count = *void_count;
        dem.mean = *mean;
        if *void_count > 0 {
            dem.warnings.push(mend::warning(*void_count, self.dims.samples()));
        }
        Ok(())
    }

    /// Reads a window of heights in the files' own unit, with the voids filled.
    pub fn read(&self, window: Window) -> Result<Grid, Diagnostic> {
        let mut values = self.files.read(window)?;
        if !has_voids(&values) {
            return Ok(values);
        }
        let region_of = |window| Region { map: self.dims, window };
        let [across, down] = [0, 1].map(|axis| {
            let span = window.along(axis);
            let len = self.dims.along(axis);
            (span.start / BLOCK_SAMPLES..span.end.div_ceil(BLOCK_SAMPLES))
                .map(move |block| block * BLOCK_SAMPLES..len.min((block + 1) * BLOCK_SAMPLES))
        });
        let blocks: Vec<_> =
            down.flat_map(|rows| across.clone().map(move |columns| Window::spanning(columns, rows.clone()))).collect();
        let overview = self.overview()?;
        let around = region_of(window).with_halo(BLOCK_SAMPLES + RIM_SAMPLES).window;
        let all = self.files.read(around)?;
        let fill = |block: &Window| {
            let wanted = block.overlap(window).filter(|wanted| has_voids(&values.cropped(wanted.within(window))))?;
            let rimmed = region_of(*block).with_halo(RIM_SAMPLES);
            let filled = overview.filled(&all.cropped(rimmed.window.within(around)), rimmed);
            Some((wanted, filled.cropped(wanted.within(rimmed.window))))
        };
        for (wanted, filled) in blocks.par_iter().filter_map(fill).collect::<Vec<_>>() {
            values.merge_within(wanted.within(window), &filled, |_, filled| filled);
        }
        Ok(values)
    }

    fn overview(&self) -> Result<&Overview, Diagnostic> {
        self.overview.get_or_init(|| self.read_overview()).as_ref().map_err(Diagnostic::clone)
    }

    fn read_overview(&self) -> Result<Overview, Diagnostic> {
        let stride = self.dims.longer_side().div_ceil(OVERVIEW_SAMPLES);
        let [columns, rows] = [0, 1].map(|axis| self.dims.along(axis).div_ceil(stride).max(2));
        let mut sums = vec![(0.0_f64, 0_usize); columns * rows];
        let mut range = (f32::INFINITY, f32::NEG_INFINITY);
        let [across, down] = [0, 1].map(|axis| {
            let len = self.dims.along(axis);
            let step = SCAN_DIMS.along(axis);
            (0..len).step_by(step).map(move |first| first..len.min(first + step))
        });
        for window in down.flat_map(|rows| across.clone().map(move |columns| Window::spanning(columns, rows.clone()))) {
            let values = self.files.read(window)?;
            for ((column, row), &value) in window.samples().zip(values.values()).filter(|(_, value)| !value.is_nan()) {
                let (sum, count) = &mut sums[row / stride * columns + column / stride];
                *sum += f64::from(value);
                *count += 1;
                range = (range.0.min(value), range.1.max(value));
            }
        }
        let (sum, count) = sums.iter().fold((0.0, 0), |all, square| (all.0 + square.0, all.1 + square.1));
        if count == 0 {
            return Err(Diagnostic::in_file(&self.path, "every sample is a void"));
        }
        let mut means =
            Grid::new(Dims::new(columns, rows), sums.iter().map(|&(sum, count)| (sum / count as f64) as f32).collect());
        mend::fill_voids(&mut means);
        Ok(Overview { means, stride, range, void_count: self.dims.samples() - count, mean: sum / count as f64 })
    }
}

impl Overview {
    /// Fills the voids of `values`. A void that runs out through the sides of `region` is held to the overview there.
    fn filled(&self, values: &Grid, region: Region) -> Grid {
        let is_all_void = values.values().iter().all(|value| value.is_nan());
        let mut values = Grid::from_fn(region.dims(), |column, row| {
            if !values.at(column, row).is_nan() || (region.inset_of(column, row) > 0 && !is_all_void) {
                return values.at(column, row);
            }
            let sample = region.window.corner().as_dvec2() + DVec2::new(column as f64, row as f64);
            self.means.sample_cubic(((sample + 0.5) / self.stride as f64 - 0.5) / self.means.dims().cells().as_dvec2())
        });
        mend::fill_voids(&mut values);
        values
    }
}

fn has_voids(values: &Grid) -> bool {
    values.values().iter().any(|value| value.is_nan())
}
