//! Loading and storing lanes, each at an index of its own.
//!
//! Lanes that are masked off have arbitrary indices, so no index is trusted. A load past the end gives the last word,
//! and a store there is dropped.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::instruction::{LANES, Lanes};
use crate::operations::{Atomic, select};

/// A binding, as one task has it.
pub enum View<'a> {
    Read(&'a [u32]),
    /// The task's part of each plane, and the index of the element at which those start.
    Own {
        first: u32,
        planes: Vec<&'a mut [u32]>,
    },
    Atomics(&'a [AtomicU32]),
}

/// Where a batch is not one run of words, as at the end of a row, it is looked at in parts of this many lanes.
const PART_LANES: usize = 16;

impl View<'_> {
    #[inline(always)]
    pub fn load(&self, plane: usize, plane_count: usize, indices: &Lanes, to: &mut Lanes) {
        match self {
            Self::Read(words) => {
                let len = words.len() / plane_count;
                load(&words[plane * len..][..len], 0, indices, to);
            }
            Self::Own { first, planes } => load(planes[plane], *first, indices, to),
            Self::Atomics(words) => {
                *to = indices.map(|index| words.get(index as usize).map_or(0, |word| word.load(Relaxed)));
            }
        }
    }

    #[inline(always)]
    pub fn store(&mut self, plane: usize, indices: &Lanes, values: &Lanes, mask: &Lanes) {
        match self {
            Self::Read(_) => unreachable!("a buffer that is stored in is bound for that"),
            Self::Own { first, planes } => store(planes[plane], *first, indices, values, mask),
            Self::Atomics(words) => _ = change_atomics(words, None, indices, values, mask),
        }
    }
}

/// Where the lanes' words start, if each is one after the last. The `len` words that there are start at the index `first`.
#[inline(always)]
fn run_of<const N: usize>(indices: &[u32; N], first: u32, len: usize) -> Option<usize> {
    let start = indices[0].wrapping_sub(first) as usize;
    if indices[N - 1].wrapping_sub(indices[0]) != N as u32 - 1 || start > len.checked_sub(N)? {
        return None;
    }
    let mut differences = 0;
    for (lane, index) in indices.iter().enumerate() {
        differences |= index.wrapping_sub(lane as u32) ^ indices[0];
    }
    (differences == 0).then_some(start)
}

/// `words` starts at the index `first`.
#[inline(always)]
pub fn load(words: &[u32], first: u32, indices: &Lanes, to: &mut Lanes) {
    if let Some(start) = run_of(indices, first, words.len()) {
        for (to, word) in to.iter_mut().zip(&words[start..][..LANES]) {
            *to = *word;
        }
        return;
    }
    let Some(last) = words.len().checked_sub(1) else { return to.fill(0) };
    for (indices, to) in indices.as_chunks::<PART_LANES>().0.iter().zip(to.as_chunks_mut::<PART_LANES>().0) {
        if let Some(start) = run_of(indices, first, words.len()) {
            to.copy_from_slice(&words[start..][..PART_LANES]);
            continue;
        }
        for (to, index) in to.iter_mut().zip(indices) {
            *to = words[(index.wrapping_sub(first) as usize).min(last)];
        }
    }
}

#[inline(always)]
pub fn store(words: &mut [u32], first: u32, indices: &Lanes, values: &Lanes, mask: &Lanes) {
    if let Some(start) = run_of(indices, first, words.len()) {
        for (lane, word) in words[start..][..LANES].iter_mut().enumerate() {
            *word = select(mask[lane], values[lane], *word);
        }
        return;
    }
    for lane in (0..LANES).filter(|&lane| mask[lane] != 0) {
        if let Some(word) = words.get_mut(indices[lane].wrapping_sub(first) as usize) {
            *word = values[lane];
        }
    }
}

/// Changes each word, or with no `operation` replaces it. Returns what the words were.
pub fn change_atomics(
    words: &[AtomicU32],
    operation: Option<Atomic>,
    indices: &Lanes,
    values: &Lanes,
    mask: &Lanes,
) -> Lanes {
    let mut before = [0; LANES];
    for lane in (0..LANES).filter(|&lane| mask[lane] != 0) {
        let Some(word) = words.get(indices[lane] as usize) else { continue };
        before[lane] = match operation {
            Some(Atomic::Add) => word.fetch_add(values[lane], Relaxed),
            Some(Atomic::MaxU) => word.fetch_max(values[lane], Relaxed),
            None => word.swap(values[lane], Relaxed),
        };
    }
    before
}
