//! Ordering samples from the sources to the outlets, and summing the rain on the way.

use rayon::prelude::*;
use talweg_fields::Grid;

use super::{Drainage, OUTLET, STEPS};

/// Sources are taken up this many samples at a time, so that the front of the work stays in the cache.
const BATCH_SAMPLES: usize = 1 << 14;
/// Added to the count of a sample that has donors, so that reaching it cannot be taken for being a source.
const HAS_DONORS: u8 = 0x40;

pub(super) fn accumulate(drainage: &mut Drainage, rain: Option<&Grid>) {
    count_donors(drainage);
    let Drainage { headings, order, discharge, donors_left, neighbours, boundary, .. } = drainage;
    discharge.par_rows_mut().for_each(|(row, discharge)| match rain {
        Some(rain) => discharge.copy_from_slice(rain.row(row)),
        None => discharge.fill(1.0),
    });

    boundary.inflows.iter().for_each(|&(sample, inflow)| discharge.values_mut()[sample] += inflow);

    let samples = headings.len();
    let (discharge, donors_left) = (&mut discharge.values_mut()[..samples], &mut donors_left[..samples]);
    // Whether a sample is ready is a coin toss to the branch predictor, so each is written to the end of the queue
    // and the end moves on only if it was. That needs one slot to spare.
    order.resize(samples + 1, 0);
    let (mut done, mut queued) = (0, 0);
    for first in (0..samples).step_by(BATCH_SAMPLES) {
        for (sample, &donors) in (first..).zip(&donors_left[first..samples.min(first + BATCH_SAMPLES)]) {
            order[queued] = sample as u32;
            queued += usize::from(donors == 0);
        }
        while done < queued {
            let wave_end = queued;
            for position in done..wave_end {
                let sample = order[position] as usize;
                let heading = headings[sample];
                if heading == OUTLET {
                    continue;
                }
                let receiver = neighbours.receiver(sample, heading);
                discharge[receiver] += discharge[sample];
                donors_left[receiver] -= 1;
                order[queued] = receiver as u32;
                queued += usize::from(donors_left[receiver] == HAS_DONORS);
            }
            done = wave_end;
        }
    }
    order.truncate(samples);
}

fn count_donors(drainage: &mut Drainage) {
    let (columns, rows) = (drainage.dims().columns, drainage.dims().rows);
    let headings = &drainage.headings;
    drainage.donors_left.par_chunks_mut(columns).enumerate().with_min_len(16).for_each(|(row, counts)| {
        counts.fill(0);
        for (toward, (x, y)) in (0..).zip(STEPS) {
            let Some(other_row) = row.checked_add_signed(y).filter(|&other_row| other_row < rows) else { continue };
            let others = &headings[other_row * columns..][usize::from(x > 0)..columns];
            for (count, &heading) in counts[usize::from(x < 0)..].iter_mut().zip(others) {
                *count += u8::from(heading == toward ^ 4);
            }
        }
        counts.iter_mut().for_each(|count| *count |= if *count > 0 { HAS_DONORS } else { 0 });
    });
}
