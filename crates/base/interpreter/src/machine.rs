//! Running instructions on a batch of invocations.
//!
//! The loops over lanes are plain Rust, which the compiler vectorises once for each instruction set. All of them are
//! inlined into `run`, since only there is that set enabled.

use std::ops::Range;

use crate::code::Memory;
use crate::fusion::ApplyFused;
use crate::instruction::{COLUMN, IS_INVOKED, Instruction, LANES, Lanes, Listing, Operand, ROW, Register};
use crate::memory;
use crate::memory::View;
use crate::operations::{Apply, TRUE, select};

#[derive(Clone)]
#[repr(align(64))]
struct Aligned(Lanes);

/// All the registers but the one that an instruction writes, which is never among its operands.
#[derive(Clone, Copy)]
struct Others<'a> {
    before: &'a [Aligned],
    after: &'a [Aligned],
}

impl<'a> Others<'a> {
    #[inline(always)]
    fn get(self, register: Register) -> &'a Lanes {
        let index = register as usize;
        if index < self.before.len() { &self.before[index].0 } else { &self.after[index - self.before.len() - 1].0 }
    }
}

#[inline(always)]
fn split(registers: &mut [Aligned], to: Register) -> (&mut Lanes, Others<'_>) {
    let (before, rest) = registers.split_at_mut(to as usize);
    let (result, after) = rest.split_first_mut().expect("the listing has counted its registers");
    (&mut result.0, Others { before, after })
}

trait Source: Copy {
    fn lane(self, lane: usize) -> u32;
}

impl Source for &Lanes {
    #[inline(always)]
    fn lane(self, lane: usize) -> u32 {
        self[lane]
    }
}

impl Source for u32 {
    #[inline(always)]
    fn lane(self, _: usize) -> u32 {
        self
    }
}

struct Fill<'a, First, Second>(&'a mut Lanes, First, Second);

impl<First: Source, Second: Source> Apply for Fill<'_, First, Second> {
    type Output = ();

    #[inline(always)]
    fn apply(self, function: impl Fn(u32, u32) -> u32 + Copy) {
        fill(
            self.0,
            self.1,
            self.2,
            0,
            #[inline(always)]
            |first, second, _| function(first, second),
        );
    }
}

struct FillFused<'a, Right, Other>(&'a mut Lanes, &'a Lanes, Right, Other);

impl<Right: Source, Other: Source> ApplyFused for FillFused<'_, Right, Other> {
    #[inline(always)]
    fn apply(self, function: impl Fn(u32, u32, u32) -> u32 + Copy) {
        fill(self.0, self.1, self.2, self.3, function);
    }
}

/// A function of its own tells the compiler that `to` overlaps no operand, which it would otherwise test each time.
#[inline(always)]
fn fill(
    to: &mut Lanes,
    first: impl Source,
    second: impl Source,
    third: impl Source,
    function: impl Fn(u32, u32, u32) -> u32,
) {
    for (lane, word) in to.iter_mut().enumerate() {
        *word = function(first.lane(lane), second.lane(lane), third.lane(lane));
    }
}

#[inline(always)]
fn has_any(mask: &Lanes) -> bool {
    let mut union = 0;
    for word in mask {
        union |= word;
    }
    union != 0
}

/// One thread's registers and scratch memory.
pub struct Machine {
    registers: Vec<Aligned>,
    /// Word `n` of a lane is at `n * LANES + lane`.
    scratch: Vec<u32>,
}

impl Machine {
    pub fn new(listing: &Listing) -> Self {
        Self {
            registers: vec![Aligned([0; LANES]); listing.register_count],
            scratch: vec![0; listing.scratch_words * LANES],
        }
    }

    /// Runs up to `LANES` invocations, which are numbered along rows of `columns`.
    #[inline(always)]
    pub fn run(
        &mut self,
        listing: &Listing,
        uniforms: &[u32],
        views: &mut [Vec<View>],
        batch: Range<usize>,
        columns: usize,
    ) {
        self.number_lanes(batch, columns);
        let registers = &mut self.registers[..];
        let uniform = |index: u32| uniforms[index as usize];
        let mut next = 0;
        while let Some(instruction) = listing.instructions.get(next) {
            next += 1;
            match *instruction {
                Instruction::Splat { to, uniform: index } => registers[to as usize].0.fill(uniform(index)),
                Instruction::Unary { operation, to, operand } => {
                    let (to, others) = split(registers, to);
                    operation.with(Fill(to, others.get(operand), 0));
                }
                Instruction::Binary { operation, to, left, right } => {
                    let (to, others) = split(registers, to);
                    match (left, right) {
                        (Operand::Register(a), Operand::Register(b)) => {
                            operation.with(Fill(to, others.get(a), others.get(b)))
                        }
                        (Operand::Register(a), Operand::Uniform(b)) => {
                            operation.with(Fill(to, others.get(a), uniform(b)))
                        }
                        (Operand::Uniform(a), Operand::Register(b)) => {
                            operation.with(Fill(to, uniform(a), others.get(b)))
                        }
                        (Operand::Uniform(_), Operand::Uniform(_)) => unreachable!("that is a uniform step"),
                    }
                }
                Instruction::Fused { fusion, to, left, right, other } => {
                    let (to, others) = split(registers, to);
                    let left = others.get(left);
                    match (right, other) {
                        (Operand::Register(a), Operand::Register(b)) => {
                            fusion.with(FillFused(to, left, others.get(a), others.get(b)))
                        }
                        (Operand::Register(a), Operand::Uniform(b)) => {
                            fusion.with(FillFused(to, left, others.get(a), uniform(b)))
                        }
                        (Operand::Uniform(a), Operand::Register(b)) => {
                            fusion.with(FillFused(to, left, uniform(a), others.get(b)))
                        }
                        (Operand::Uniform(a), Operand::Uniform(b)) => {
                            fusion.with(FillFused(to, left, uniform(a), uniform(b)))
                        }
                    }
                }
                Instruction::Select { to, mask, accept, reject } => {
                    let (to, others) = split(registers, to);
                    let mask = others.get(mask);
                    match (accept, reject) {
                        (Operand::Register(a), Operand::Register(b)) => {
                            fill(to, mask, others.get(a), others.get(b), select)
                        }
                        (Operand::Register(a), Operand::Uniform(b)) => {
                            fill(to, mask, others.get(a), uniform(b), select)
                        }
                        (Operand::Uniform(a), Operand::Register(b)) => {
                            fill(to, mask, uniform(a), others.get(b), select)
                        }
                        (Operand::Uniform(a), Operand::Uniform(b)) => fill(to, mask, uniform(a), uniform(b), select),
                    }
                }
                Instruction::Load { memory, to, index } => {
                    let (to, others) = split(registers, to);
                    let indices = others.get(index);
                    match memory {
                        Memory::Scratch => memory::load(&self.scratch, 0, &in_scratch(indices), to),
                        Memory::Table(table) => memory::load(&listing.tables[table as usize], 0, indices, to),
                        Memory::Buffer { slot, plane, planes } => {
                            let view = slot.of(views).expect("the kernel was made for these bindings");
                            view.load(plane.into(), planes.into(), indices, to);
                        }
                    }
                }
                Instruction::Store { memory, index, value, mask } => {
                    let [indices, values, mask] = [index, value, mask].map(|register| &registers[register as usize].0);
                    if let Memory::Buffer { slot, plane, .. } = memory {
                        views[usize::from(slot.group)][usize::from(slot.binding)].store(
                            plane.into(),
                            indices,
                            values,
                            mask,
                        );
                    } else {
                        memory::store(&mut self.scratch, 0, &in_scratch(indices), values, mask);
                    }
                }
                Instruction::Atomic { slot, operation, to, index, value, mask } => {
                    let Some(View::Atomics(words)) = slot.of(views) else { unreachable!("atomics are bound as such") };
                    let (to, others) = split(registers, to);
                    *to = memory::change_atomics(
                        words,
                        Some(operation),
                        others.get(index),
                        others.get(value),
                        others.get(mask),
                    );
                }
                Instruction::ClearScratch { first, len } => {
                    self.scratch[first as usize * LANES..][..len as usize * LANES].fill(0);
                }
                Instruction::JumpUnlessAny { mask, target } if !has_any(&registers[mask as usize].0) => {
                    next = target as usize
                }
                Instruction::JumpIfAny { mask, target } if has_any(&registers[mask as usize].0) => {
                    next = target as usize
                }
                Instruction::JumpUnlessAny { .. } | Instruction::JumpIfAny { .. } => {}
            }
        }
    }

    #[inline(always)]
    fn number_lanes(&mut self, batch: Range<usize>, columns: usize) {
        let mut lane = 0;
        let mut column = batch.start % columns;
        let mut row = batch.start / columns;
        while lane < LANES {
            let end = LANES.min(lane + columns - column);
            for (offset, word) in self.registers[COLUMN as usize].0[lane..end].iter_mut().enumerate() {
                *word = (column + offset) as u32;
            }
            self.registers[ROW as usize].0[lane..end].fill(row as u32);
            lane = end;
            column = 0;
            row += 1;
        }
        let (invoked, spare) = self.registers[IS_INVOKED as usize].0.split_at_mut(batch.len());
        invoked.fill(TRUE);
        spare.fill(0);
    }
}

/// Where each lane's own word of these numbers lies in the scratch memory.
#[inline(always)]
fn in_scratch(words: &Lanes) -> Lanes {
    let mut indices = *words;
    for (lane, index) in indices.iter_mut().enumerate() {
        *index = index.wrapping_mul(LANES as u32) | lane as u32;
    }
    indices
}
