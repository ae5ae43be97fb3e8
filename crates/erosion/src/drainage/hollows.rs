//! Routing water out of hollows, each by its lowest pass.
//!
//! The basins that end in pits, and the passes between them, make a graph. Its minimum spanning tree is the way that
//! filling lakes would spill. Borůvka's method finds that without sorting: every group of basins takes its lowest
//! pass, and groups merge, until all have reached the outlets.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use talweg_core::hash_u32;
use talweg_fields::Grid;

use super::{Drainage, OUTLET, PIT};

/// Marks an entry of `basins` as a basin's number. Without it, the entry is a sample further downstream.
const KNOWN: u32 = 1 << 31;
/// The basin of all that reaches an outlet.
const OPEN: u32 = 0;
const CHUNK_ROWS: usize = 32;

/// Two neighbouring samples in different basins.
#[derive(Clone, Copy)]
struct Pass {
    height: f32,
    sample: u32,
    heading: u8,
    basins: [u32; 2],
}

impl Pass {
    /// Ties are broken at random, or level ground would drain in straight lines.
    fn is_below(&self, other: &Self) -> bool {
        let tiebreak = |pass: &Self| (hash_u32(pass.sample), pass.heading);
        self.height < other.height || (self.height == other.height && tiebreak(self) < tiebreak(other))
    }
}

pub(super) fn connect(drainage: &mut Drainage, heights: &Grid) {
    let basin_count = label_basins(drainage);
    if basin_count == 1 {
        return;
    }
    let mut passes = find_passes(drainage, heights);
    let mut groups: Vec<u32> = (0..basin_count).collect();
    let mut lowest: Vec<Option<Pass>> = vec![None; basin_count as usize];
    while passes.iter().any(|chunk| !chunk.is_empty()) {
        for pass in passes.iter().flatten() {
            for group in pass.basins {
                let best = &mut lowest[group as usize];
                if best.is_none_or(|best| pass.is_below(&best)) {
                    *best = Some(*pass);
                }
            }
        }
        for group in OPEN + 1..basin_count {
            let Some(pass) = lowest[group as usize].take() else { continue };
            let is_first = pass.basins[0] == group;
            let beyond = root(&mut groups, pass.basins[usize::from(is_first)]);
            if beyond != group {
                groups[group as usize] = beyond;
                let other_side = drainage.neighbours.receiver(pass.sample as usize, pass.heading);
                let (sample, heading) =
                    if is_first { (pass.sample as usize, pass.heading) } else { (other_side, pass.heading ^ 4) };
                spill(drainage, sample, heading);
            }
        }
        (0..basin_count).for_each(|basin| groups[basin as usize] = root(&mut groups, basin));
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

/// Sends `sample` over its pass, and turns round the path from there to the pit.
fn spill(drainage: &mut Drainage, mut sample: usize, mut heading: u8) {
    loop {
        let former = std::mem::replace(&mut drainage.headings[sample], heading);
        if former == PIT {
            return;
        }
        (sample, heading) = (drainage.neighbours.receiver(sample, former), former ^ 4);
    }
}

/// Gives every sample the number of its basin, and returns how many there are.
fn label_basins(drainage: &mut Drainage) -> u32 {
    let chunk_len = CHUNK_ROWS * drainage.dims().columns;
    let (basins, neighbours) = (&drainage.basins[..], drainage.neighbours);
    let count_pits = |headings: &[u8]| headings.iter().map(|&heading| u32::from(heading == PIT)).sum();
    let pit_counts: Vec<u32> = drainage.headings.par_chunks(chunk_len).map(count_pits).collect();
    let basin_count = 1 + pit_counts.iter().sum::<u32>();
    if basin_count == 1 {
        return 1;
    }
    drainage.headings.par_chunks(chunk_len).zip(basins.par_chunks(chunk_len)).enumerate().for_each(
        |(chunk, (headings, own))| {
            let mut last_basin: u32 = pit_counts[..chunk].iter().sum();
            for (offset, (&heading, entry)) in headings.iter().zip(own).enumerate() {
                last_basin += u32::from(heading == PIT);
                let downstream = neighbours.receiver(chunk * chunk_len + offset, heading) as u32;
                let known = KNOWN | if heading == PIT { last_basin } else { OPEN };
                entry.store(if heading >= OUTLET { known } else { downstream }, Relaxed);
            }
        },
    );

    // Each sweep makes every entry leap as far as its target has. Threads race, but only toward the one answer.
    let leap = |index: usize, entry: &AtomicU32| {
        let own = entry.load(Relaxed);
        let further = basins[std::hint::select_unpredictable(own & KNOWN != 0, index, own as usize)].load(Relaxed);
        entry.store(further, Relaxed);
        further
    };
    let mut unfinished: Vec<usize> = (0..pit_counts.len()).collect();
    while !unfinished.is_empty() {
        let sweep = |&chunk: &usize| {
            let entries =
                || (chunk * chunk_len..).zip(&basins[chunk * chunk_len..basins.len().min((chunk + 1) * chunk_len)]);
            entries().for_each(|(index, entry)| _ = leap(index, entry));
            let backward = (chunk * chunk_len..basins.len().min((chunk + 1) * chunk_len)).rev();
            backward.fold(KNOWN, |all, index| all & leap(index, &basins[index])) == 0
        };
        unfinished = unfinished.into_par_iter().filter(sweep).collect();
        unfinished.reverse();
    }
    basin_count
}

fn find_passes(drainage: &Drainage, heights: &Grid) -> Vec<Vec<Pass>> {
    let (columns, rows) = (drainage.dims().columns, drainage.dims().rows);
    let basin = |sample: usize| drainage.basins[sample].load(Relaxed) & !KNOWN;
    let in_rows = |first_row: usize| {
        let mut passes = Vec::new();
        // The edge is all one basin, so a step that wraps from one side to the other finds nothing.
        for sample in first_row * columns..((first_row + CHUNK_ROWS) * columns).min((rows - 1) * columns - 1) {
            let own = basin(sample);
            let others = [sample + 1, sample + columns + 1, sample + columns, sample + columns - 1]
                .map(|other| (other, basin(other)));
            if others.iter().fold(0, |differ, (_, other)| differ | (own ^ other)) == 0 {
                continue;
            }
            for (heading, (other, beyond)) in (0..).zip(others).filter(|(_, (_, beyond))| *beyond != own) {
                let height = heights.values()[sample].max(heights.values()[other]);
                let pass = Pass { height, sample: sample as u32, heading, basins: [own, beyond] };
                match passes.last_mut() {
                    Some(last @ &mut Pass { basins, .. }) if basins == pass.basins => {
                        if pass.is_below(last) {
                            *last = pass;
                        }
                    }
                    _ => passes.push(pass),
                }
            }
        }
        passes
    };
    (0..rows - 1).into_par_iter().step_by(CHUNK_ROWS).map(in_rows).collect()
}
