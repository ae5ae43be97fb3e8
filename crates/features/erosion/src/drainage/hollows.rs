//! Routing water out of hollows, each by its lowest pass.
//!
//! The basins that end in pits, and the passes between them, make a graph. Its minimum spanning tree is the way that
//! filling lakes would spill. Borůvka's method finds that without sorting: every group of basins takes its lowest
//! pass, and groups merge, until all have reached the outlets.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use talweg_core::hash_u32;
use talweg_fields::{Dims, Domain, Grid, Window, vectorised};

use super::{Drainage, OUTLET, PIT, STEPS};

/// Marks an entry of `basins` as a basin's number. Without it, the entry is a sample further downstream.
const KNOWN: u32 = 1 << 31;
/// The basin of all that reaches an outlet.
const OPEN: u32 = 0;
const CHUNK_ROWS: usize = 32;
const RUN_SAMPLES: usize = 512;
const SLOT_BITS: u32 = 12;

/// Two neighbouring samples in different basins.
#[derive(Clone, Copy)]
struct Pass {
    height: f32,
    sample: u32,
    heading: u8,
    basins: [u32; 2],
}

impl Pass {
    /// A key for the pass's two basins, which is the same whichever is first.
    fn pair(&self) -> u64 {
        u64::from(self.basins[0].min(self.basins[1])) << 32 | u64::from(self.basins[0].max(self.basins[1]))
    }

    /// Whether this pass is lower than `other`. Ties are broken at random, or level ground would drain in straight
    /// lines. They go by the place on the map, so that a part breaks them as the whole does.
    fn is_below(&self, other: &Self, domain: &Domain) -> bool {
        let tiebreak = |pass: &Self| {
            let Window { first_column, first_row, dims } = domain.window;
            let column = first_column + pass.sample as usize % dims.columns;
            let row = first_row + pass.sample as usize / dims.columns;
            (hash_u32(row.wrapping_mul(domain.map.dims.columns).wrapping_add(column) as u32), pass.heading)
        };
        self.height < other.height || (self.height == other.height && tiebreak(self) < tiebreak(other))
    }
}

pub(super) fn connect(drainage: &mut Drainage, heights: &Grid) {
    // The previous `order` is no longer needed, so its buffer is reused for the basins.
    drainage.order.resize(drainage.headings.len(), 0);
    let basins: Vec<_> = std::mem::take(&mut drainage.order).into_iter().map(AtomicU32::new).collect();
    let basin_count = label_basins(drainage, &basins);
    drainage.order = basins.into_iter().map(AtomicU32::into_inner).collect();
    if basin_count == 1 {
        return;
    }
    let mut passes = find_passes(drainage, &drainage.order, heights);
    let mut groups: Vec<u32> = (0..basin_count).collect();
    let mut lowest: Vec<Option<Pass>> = vec![None; basin_count as usize];
    while passes.iter().any(|chunk| !chunk.is_empty()) {
        for pass in passes.iter().flatten() {
            for group in pass.basins {
                let best = &mut lowest[group as usize];
                if best.is_none_or(|best| pass.is_below(&best, &drainage.domain)) {
                    *best = Some(*pass);
                }
            }
        }
        for group in OPEN + 1..basin_count {
            let Some(pass) = lowest[group as usize].take() else { continue };
            let is_first = pass.basins[0] == group;
            let beyond = root(&mut groups, if is_first { pass.basins[1] } else { pass.basins[0] });
            if beyond != group {
                groups[group as usize] = beyond;
                let other_side = drainage.neighbours.receiver(pass.sample as usize, pass.heading);
                let (sample, heading) =
                    if is_first { (pass.sample as usize, pass.heading) } else { (other_side, pass.heading ^ 4) };
                spill(drainage, sample, heading);
            }
        }
        for basin in 0..basin_count {
            groups[basin as usize] = root(&mut groups, basin);
        }
        passes.par_iter_mut().for_each(|chunk| {
            chunk.retain_mut(|pass| {
                pass.basins = pass.basins.map(|basin| groups[basin as usize]);
                pass.basins[0] != pass.basins[1]
            });
        });
    }
}

fn root(groups: &mut [u32], mut basin: u32) -> u32 {
    while groups[basin as usize] != basin {
        groups[basin as usize] = groups[groups[basin as usize] as usize];
        basin = groups[basin as usize];
    }
    basin
}

/// Sends `sample` over its pass, and reverses the path from there to the pit.
fn spill(drainage: &mut Drainage, mut sample: usize, mut heading: u8) {
    loop {
        let former = std::mem::replace(&mut drainage.headings[sample], heading);
        if former == PIT {
            return;
        }
        sample = drainage.neighbours.receiver(sample, former);
        heading = former ^ 4;
    }
}

/// Gives every sample the number of its basin, and returns how many there are.
fn label_basins(drainage: &Drainage, basins: &[AtomicU32]) -> u32 {
    let chunk_len = CHUNK_ROWS * drainage.dims().columns;
    let neighbours = drainage.neighbours;
    let count_pits = |headings: &[u8]| headings.iter().map(|&heading| u32::from(heading == PIT)).sum();
    let pit_counts: Vec<u32> = drainage.headings.par_chunks(chunk_len).map(count_pits).collect();
    let basin_count = 1 + pit_counts.iter().sum::<u32>();
    if basin_count == 1 {
        return 1;
    }
    drainage.headings.par_chunks(chunk_len).zip(basins.par_chunks(chunk_len)).enumerate().for_each(
        |(chunk, (headings, entries))| {
            let mut last_basin: u32 = pit_counts[..chunk].iter().sum();
            for (offset, (&heading, entry)) in headings.iter().zip(entries).enumerate() {
                last_basin += u32::from(heading == PIT);
                let downstream = neighbours.receiver(chunk * chunk_len + offset, heading) as u32;
                let known = KNOWN | if heading == PIT { last_basin } else { OPEN };
                entry.store(if matches!(heading, OUTLET | PIT) { known } else { downstream }, Relaxed);
            }
        },
    );

    // Pointer jumping: each sweep replaces every entry by its target's. Threads race, but only toward the one answer.
    let jump = |index: usize, entry: &AtomicU32| {
        let target = entry.load(Relaxed);
        let further =
            basins[std::hint::select_unpredictable(target & KNOWN != 0, index, target as usize)].load(Relaxed);
        entry.store(further, Relaxed);
        further
    };
    let mut unfinished: Vec<usize> = (0..pit_counts.len()).collect();
    while !unfinished.is_empty() {
        let sweep = |&chunk: &usize| {
            let samples = chunk * chunk_len..basins.len().min((chunk + 1) * chunk_len);
            for (index, entry) in (samples.start..).zip(&basins[samples.clone()]) {
                jump(index, entry);
            }
            samples.rev().fold(KNOWN, |all, index| all & jump(index, &basins[index])) == 0
        };
        unfinished = unfinished.into_par_iter().filter(sweep).collect();
        unfinished.reverse();
    }
    basin_count
}

fn find_passes(drainage: &Drainage, basins: &[u32], heights: &Grid) -> Vec<Vec<Pass>> {
    let Dims { columns, rows, wraps } = drainage.dims();
    let offsets = [1, columns + 1, columns, columns - 1];
    let in_rows = |first_row: usize| {
        // A step off one side of a row comes in on the other. That finds nothing where the edge is all one basin.
        let samples = first_row * columns..((first_row + CHUNK_ROWS) * columns).min((rows - 1) * columns - 1);
        let mut passes = Vec::<Pass>::new();
        let mut crossings = [0; RUN_SAMPLES];
        // A hash table from two basins to the index in `passes` of the lowest pass between them so far. A collision
        // only makes the list longer.
        let mut latest = [u32::MAX; 1 << SLOT_BITS];
        for first in samples.clone().step_by(RUN_SAMPLES) {
            crossings.fill(0);
            let run = &mut crossings[..RUN_SAMPLES.min(samples.end - first)];
            vectorised!(mark_crossings(&basins[first..], offsets, run));
            for (first, mut bits) in
                (first..).step_by(8).zip(crossings.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)))
            {
                while bits != 0 {
                    let sample = first + bits.trailing_zeros() as usize / 8;
                    let heading = bits.trailing_zeros() as usize % 4;
                    bits &= bits - 1;
                    if wraps && !(0..columns).contains(&(sample % columns).wrapping_add_signed(STEPS[heading].0)) {
                        continue;
                    }
                    let ends = [sample, sample + offsets[heading]];
                    let height = heights.values()[ends[0]].max(heights.values()[ends[1]]);
                    let pass = Pass {
                        height,
                        sample: sample as u32,
                        heading: heading as u8,
                        basins: ends.map(|end| basins[end] & !KNOWN),
                    };
                    let slot =
                        &mut latest[(pass.pair().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
                    match passes.get_mut(*slot as usize).filter(|other| other.pair() == pass.pair()) {
                        Some(other) if pass.is_below(other, &drainage.domain) => *other = pass,
                        Some(_) => {}
                        None => {
                            *slot = passes.len() as u32;
                            passes.push(pass);
                        }
                    }
                }
            }
        }
        passes.shrink_to_fit();
        passes
    };
    let mut passes: Vec<_> = (0..rows - 1).into_par_iter().step_by(CHUNK_ROWS).map(in_rows).collect();
    if wraps {
        // The sweep stops one sample short, whose step to the south-west matters only here.
        let ends = [(rows - 1) * columns - 1, rows * columns - 2];
        let height = heights.values()[ends[0]].max(heights.values()[ends[1]]);
        let pass = Pass { height, sample: ends[0] as u32, heading: 3, basins: ends.map(|end| basins[end] & !KNOWN) };
        passes.push(Vec::from_iter((pass.basins[0] != pass.basins[1]).then_some(pass)));
    }
    passes
}

/// A bit for each of `offsets` at which a sample has a neighbour in another basin.
#[inline(always)]
fn mark_crossings(basins: &[u32], offsets: [usize; 4], crossings: &mut [u8]) {
    for (heading, offset) in offsets.into_iter().enumerate() {
        for ((bits, basin), other) in crossings.iter_mut().zip(basins).zip(&basins[offset..]) {
            *bits |= u8::from(basin != other) << heading;
        }
    }
}
