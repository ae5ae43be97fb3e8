//! Ordering samples from the sources to the outlets, and working along that order.
//!
//! Most samples drain only what lies in their own band of rows, so the bands are worked on all threads. The rest, which
//! are mostly rivers, are worked on one.

use rayon::prelude::*;
use talweg_fields::Grid;

use super::{Drainage, Neighbours, OUTLET, STEPS, wrapping};

const BAND_ROWS: usize = 96;
/// Sources are taken up this many samples at a time, so that the front of the work stays in the cache.
const BATCH_SAMPLES: usize = 1 << 14;
/// Added to the donor count of a sample that has donors, so that it is not taken for a source once they are all done.
const HAS_DONORS: u8 = 0x40;

pub(super) fn accumulate(drainage: &mut Drainage, rain: Option<&Grid>) {
    count_donors(drainage);
    let columns = drainage.dims().columns;
    let wraps = drainage.dims().wraps;
    let samples = drainage.dims().samples();
    // Even rain is whole numbers, which add up alike in any order. Other rain needs one band, to keep the order of its
    // sums.
    let band_samples = if drainage.is_banded && rain.is_none() { samples.min(BAND_ROWS * columns) } else { samples };
    drainage.band_samples = band_samples;
    let Drainage { headings, order, discharge, donors_left, neighbours, boundary, band_ends, .. } = drainage;
    discharge.par_rows_mut().for_each(|(row, discharge)| match rain {
        Some(rain) => discharge.copy_from_slice(rain.row(row)),
        None => discharge.fill(1.0),
    });
    if wraps {
        // Rain falls once on each place.
        for sample in (columns - 1..samples).step_by(columns).chain(samples - columns..samples) {
            discharge.values_mut()[sample] = 0.0;
        }
    }
    for &(sample, inflow) in &*boundary.inflows {
        discharge.values_mut()[sample] += inflow;
    }

    // A sample that drains into another band is held back as if it had one more donor.
    let beside_cuts = (band_samples..samples)
        .step_by(band_samples)
        .flat_map(|cut| (cut - columns..cut + columns).map(move |sample| (cut, sample)));
    let crosses =
        |&(cut, sample): &(usize, usize)| (sample < cut) != (neighbours.receiver(sample, headings[sample]) < cut);
    let held_back: Vec<_> = beside_cuts.filter(crosses).map(|(_, sample)| sample).collect();
    for &sample in &held_back {
        donors_left[sample] = (donors_left[sample] + 1) | HAS_DONORS;
    }

    order.resize(samples + samples.div_ceil(band_samples), 0);
    let bands = discharge.values_mut().par_chunks_mut(band_samples).zip(donors_left.par_chunks_mut(band_samples));
    let bands = bands.zip(order.par_chunks_mut(band_samples + 1)).enumerate();
    let counts = bands.map(|(index, ((discharge, donors_left), order))| {
        let first = index * band_samples;
        let len = discharge.len();
        let mut queue = Queue {
            headings: &headings[first..][..len],
            neighbours,
            discharge,
            donors_left,
            order,
            done: 0,
            queued: 0,
        };
        for batch in (0..len).step_by(BATCH_SAMPLES) {
            for sample in batch..len.min(batch + BATCH_SAMPLES) {
                queue.offer(sample, 0);
            }
            queue.run();
        }
        for sample in &mut queue.order[..queue.queued] {
            *sample += first as u32;
        }
        queue.queued
    });
    let counts: Vec<_> = counts.collect();

    band_ends.clear();
    let mut end = 0;
    for (start, count) in (0..).step_by(band_samples + 1).zip(counts) {
        order.copy_within(start..start + count, end);
        end += count;
        band_ends.push(end);
    }
    let mut queue =
        Queue { headings, neighbours, discharge: discharge.values_mut(), donors_left, order, done: end, queued: end };
    for sample in held_back {
        queue.donors_left[sample] -= 1;
        queue.offer(sample, HAS_DONORS);
    }
    queue.run();
    order.truncate(samples);
    for (copy, taker) in wrapping::copies(drainage) {
        drainage.discharge.values_mut()[copy] = drainage.discharge.values()[taker];
    }
}

/// Samples that are ready to pass their water on.
struct Queue<'a> {
    headings: &'a [u8],
    neighbours: &'a Neighbours,
    discharge: &'a mut [f32],
    donors_left: &'a mut [u8],
    order: &'a mut [u32],
    done: usize,
    queued: usize,
}

impl Queue<'_> {
    /// Queues `sample` if it is ready. The branch predictor cannot guess that, so every sample is written to the end of
    /// the queue, and the end moves on only for a ready one. The queue therefore needs one slot to spare.
    #[inline(always)]
    fn offer(&mut self, sample: usize, count_when_ready: u8) {
        self.order[self.queued] = sample as u32;
        self.queued += usize::from(self.donors_left[sample] == count_when_ready);
    }

    #[inline(always)]
    fn run(&mut self) {
        while self.done < self.queued {
            let ready = self.done..self.queued;
            self.done = self.queued;
            for position in ready {
                let sample = self.order[position] as usize;
                if self.headings[sample] != OUTLET {
                    let receiver = self.neighbours.receiver(sample, self.headings[sample]);
                    self.discharge[receiver] += self.discharge[sample];
                    self.donors_left[receiver] -= 1;
                    self.offer(receiver, HAS_DONORS);
                }
            }
        }
    }
}

impl Drainage {
    /// The first sample of each band, with its values and its part of the order.
    fn bands<'a>(&'a self, grid: &'a mut Grid) -> impl ParallelIterator<Item = (usize, &'a mut [f32], &'a [u32])> {
        grid.values_mut().par_chunks_mut(self.band_samples).enumerate().map(|(index, values)| {
            let start = if index == 0 { 0 } else { self.band_ends[index - 1] };
            (index * self.band_samples, values, &self.order[start..self.band_ends[index]])
        })
    }

    fn across_bands(&self) -> &[u32] {
        &self.order[self.band_ends[self.band_ends.len() - 1]..]
    }

    /// Combines each value into its receiver's, from the sources down.
    pub(crate) fn carry_downstream(&self, grid: &mut Grid, combine: impl Fn(f32, f32) -> f32 + Sync) {
        let carry = |(first, values, order): (usize, &mut [f32], &[u32])| {
            for sample in order.iter().map(|&sample| sample as usize) {
                let receiver = self.receiver(sample) - first;
                values[receiver] = combine(values[receiver], values[sample - first]);
            }
        };
        self.bands(grid).for_each(carry);
        carry((0, grid.values_mut(), self.across_bands()));
        for (copy, taker) in wrapping::copies(self) {
            grid.values_mut()[copy] = grid.values()[taker];
        }
    }

    /// Updates `grid` from the outlets up. `solve` takes a sample, its value, its receiver's new value and its term,
    /// and returns its new value. `terms` fills in the terms of a run of samples, given the first, which is quicker
    /// than one at a time.
    pub(crate) fn solve_upstream(
        &self,
        grid: &mut Grid,
        terms: impl Fn(usize, &mut [f32]) + Sync,
        solve: impl Fn(usize, f32, f32, f32) -> f32 + Sync,
    ) {
        let solve =
            |sample, value, below, term| if self.is_copy(sample) { below } else { solve(sample, value, below, term) };
        let values = grid.values_mut();
        for sample in self.across_bands().iter().rev().map(|&sample| sample as usize) {
            let mut term = [0.0];
            terms(sample, &mut term);
            values[sample] = solve(sample, values[sample], values[self.receiver(sample)], term[0]);
        }
        self.bands(grid).for_each_init(Vec::new, |band_terms, (first, values, order)| {
            band_terms.resize(values.len(), 0.0);
            band_terms
                .par_chunks_mut(BATCH_SAMPLES)
                .enumerate()
                .for_each(|(batch, batch_terms)| terms(first + batch * BATCH_SAMPLES, batch_terms));
            for sample in order.iter().rev().map(|&sample| sample as usize) {
                let at = sample - first;
                values[at] = solve(sample, values[at], values[self.receiver(sample) - first], band_terms[at]);
            }
        });
    }
}

fn count_donors(drainage: &mut Drainage) {
    let columns = drainage.dims().columns;
    let rows = drainage.dims().rows;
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
        for count in counts {
            *count |= if *count > 0 { HAS_DONORS } else { 0 };
        }
    });
    for (copy, _) in wrapping::copies(drainage) {
        let receiver = drainage.receiver(copy);
        drainage.donors_left[receiver] = (drainage.donors_left[receiver] + 1) | HAS_DONORS;
    }
}

#[cfg(test)]
mod tests {
    use talweg_core::{hash_u32, unit_float};
    use talweg_fields::{Dims, Lattice};

    use super::*;

    #[test]
    fn bands_give_the_bits_that_one_band_does() {
        for (seed, dims) in
            (0..).zip([Dims::new(50, 400), Dims::new(3, 2 * BAND_ROWS + 1), Dims::square(BAND_ROWS + 2)])
        {
            let heights =
                Grid::from_fn(dims, |x, y| 0.05 * y as f32 + unit_float(hash_u32(seed + (x * 999 + y) as u32)));
            let new = || Drainage::new(Lattice { dims, size_meters: dims.cells() });
            let [banded, plain] = [new(), new().in_one_band()].map(|mut drainage| {
                drainage.route(&heights, None, None, seed);
                let mut lowest = heights.clone();
                let mut solved = heights.clone();
                drainage.carry_downstream(&mut lowest, f32::min);
                let terms = |first, terms: &mut [f32]| {
                    terms.copy_from_slice(&drainage.discharge.values()[first..][..terms.len()])
                };
                drainage.solve_upstream(&mut solved, terms, |_, value, below, term| 0.5 * (value + below) + term);
                (drainage.band_ends.len(), [drainage.discharge, lowest, solved])
            });
            assert!(banded.0 > 1 && plain.0 == 1 && banded.1 == plain.1, "{dims}");
        }
    }
}
