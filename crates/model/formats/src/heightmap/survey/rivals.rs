//! Refusing a folder in which two files cover the same ground with different values, since nothing says which is the
//! land.

use std::path::{Path, PathBuf};

use talweg_core::Diagnostic;
use talweg_fields::{Grid, Window};

use super::layout::file_name;

/// A file hides one that is earlier by name if it covers this share of the earlier file. Less is a margin or a patch.
const COVERING_SHARE: f64 = 0.75;
/// How far two samples may differ and still agree, since copies of one tile may be rounded to whole units.
const ROUNDING: f32 = 1.0;
/// The share of two files' common samples that may differ by more than `ROUNDING`.
const STRAY_SHARE: f64 = 0.01;
/// Files are compared in three by three squares of up to this side.
const TRIAL_SAMPLES: usize = 256;

/// Refuses overlapping files that disagree. `read` takes a file's path, the window at which the file lies, and the
/// window of the survey to read.
pub fn refuse_conflicting_files(
    files: &[(PathBuf, Window)],
    read: impl Fn(&Path, Window, Window) -> Result<Grid, Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut from_west: Vec<_> = files.iter().collect();
    from_west.sort_by_key(|(_, window)| window.first_column);
    for (index, (path, window)) in from_west.iter().enumerate() {
        let later = from_west[index + 1..].iter();
        for (other_path, other) in later.take_while(|(_, other)| other.first_column < window.columns().end) {
            let earlier = if path < other_path { window } else { other };
            let least_samples = COVERING_SHARE * earlier.dims.samples() as f64;
            let Some(shared) = window.overlap(*other).filter(|shared| shared.dims.samples() as f64 >= least_samples)
            else {
                continue;
            };
            let mut compared_count = 0_u32;
            let mut differing_count = 0_u32;
            for trial in trial_windows(shared) {
                let values = read(path, *window, trial)?;
                for (a, b) in values.values().iter().zip(read(other_path, *other, trial)?.values()) {
                    compared_count += u32::from(!(a - b).is_nan());
                    differing_count += u32::from((a - b).abs() > ROUNDING);
                }
            }
            if f64::from(differing_count) > STRAY_SHARE * f64::from(compared_count) {
                let cause = format!(
                    "it covers the same ground as `{}` with other values; keep only the heights that are meant in \
                     this folder",
                    file_name(path)
                );
                return Err(Diagnostic::in_file(other_path, cause));
            }
        }
    }
    Ok(())
}

fn trial_windows(shared: Window) -> Vec<Window> {
    let [across, down] = [0, 1].map(|axis| {
        let span = shared.along(axis);
        let len = span.len().min(TRIAL_SAMPLES);
        let mut starts = vec![span.start, span.start.midpoint(span.end - len), span.end - len];
        starts.dedup();
        starts.into_iter().map(|start| start..start + len).collect::<Vec<_>>()
    });
    down.iter().flat_map(|rows| across.iter().map(|columns| Window::spanning(columns.clone(), rows.clone()))).collect()
}
