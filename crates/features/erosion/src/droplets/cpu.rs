//! Sharing droplets among threads without sharing samples.
//!
//! Each wave cuts the bed into bands of rows, and each band runs the droplets that are on it. A droplet that nears
//! its band's edge waits for the next wave, whose bands are cut elsewhere. The bands depend on the grid alone, so the
//! number of threads cannot change the result.

use std::ops::Range;

use rayon::prelude::*;
use talweg_core::Cancelled;

use super::lanes::Band;
use super::{Bed, Droplet, MassBalance, Model, Progress, lanes};

/// One droplet falls on this many samples in a wave: sparse enough that the order within a wave does not show.
const SAMPLES_A_DROPLET: usize = 16;

pub(super) fn rain_on(
    bed: &mut Bed,
    model: &Model,
    mut droplets: Range<u32>,
    progress: Progress,
) -> Result<MassBalance, Cancelled> {
    let band_rows = (bed.rows() / 4).clamp(48, 160);
    let wave_size = (bed.samples() / SAMPLES_A_DROPLET).clamp(1 << 10, 1 << 20);
    let level = fearless_simd::Level::new();
    let mut balance = MassBalance::default();
    let mut queues: Vec<Vec<Droplet>> = vec![Vec::new(); bed.rows() / band_rows + 2];
    let mut waiting = queues.clone();

    for wave in 0_usize.. {
        if droplets.is_empty() && waiting.iter().all(Vec::is_empty) {
            break;
        }
        progress(droplets.start)?;
        // Steps of about the golden ratio put each wave's cuts far from those of the last few.
        let shift_rows = wave * ((band_rows * 13 / 21) | 1) % band_rows;
        let band_of: Vec<u16> = (0..bed.rows()).map(|row| ((row + shift_rows) / band_rows) as u16).collect();
        let mut enqueue = |droplet: Droplet| queues[usize::from(band_of[droplet.position.y as usize])].push(droplet);
        for droplet in waiting.iter_mut().flat_map(|band| band.drain(..)) {
            enqueue(droplet);
        }
        for number in droplets.by_ref().take(wave_size) {
            enqueue(Droplet::falling(number, model, bed));
        }

        let stride = bed.stride;
        let cells = bed.cells;
        let is_last = droplets.is_empty();
        let first_len = ((band_rows - shift_rows) * stride).min(bed.heights.len());
        let (first, rest) = bed.heights.split_at_mut(first_len);
        let bands = rayon::iter::once(first).chain(rest.par_chunks_mut(band_rows * stride));
        let work = bands.zip(&mut queues).zip(&mut waiting).enumerate().with_max_len(1);
        let balances = work.map(|(index, ((heights, queue), waiting))| {
            let first_row = (index * band_rows).saturating_sub(shift_rows);
            let softness = bed.softness.as_ref().map(|softness| &softness[first_row * stride..][..heights.len()]);
            let band = Band { heights, softness, stride, first_row, cells, queue, waiting, runs_dry: is_last };
            fearless_simd::dispatch!(level, simd => lanes::run(simd, band, model))
        });
        for part in balances.collect::<Vec<_>>() {
            balance += part;
        }
    }
    Ok(balance)
}
