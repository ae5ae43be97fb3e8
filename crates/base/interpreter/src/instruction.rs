//! Code with registers, as a machine runs it.

use crate::code::Memory;
use crate::fusion::Fusion;
use crate::operations::{Atomic, Binary, Unary};
use crate::resource::Slot;

/// The invocations that one instruction works on. More would spill a shader's registers out of the fastest cache, and
/// fewer would spend more of the time between instructions.
pub const LANES: usize = 256;

pub type Lanes = [u32; LANES];

/// An index among the registers, which hold a word for each lane.
pub type Register = u32;

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    /// An index among the uniform words.
    Uniform(u32),
}

/// How one of a dispatch's uniform words follows from those before it.
#[derive(Clone, Copy, Debug)]
pub enum UniformStep {
    Constant(u32),
    Read(Slot, u32),
    Unary(Unary, u32),
    Binary(Binary, u32, u32),
    Select([u32; 3]),
}

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// Gives every lane one of the uniform words.
    Splat {
        to: Register,
        uniform: u32,
    },
    Unary {
        operation: Unary,
        to: Register,
        operand: Register,
    },
    Binary {
        operation: Binary,
        to: Register,
        left: Operand,
        right: Operand,
    },
    Fused {
        fusion: Fusion,
        to: Register,
        left: Register,
        right: Operand,
        other: Operand,
    },
    Select {
        to: Register,
        mask: Register,
        accept: Operand,
        reject: Operand,
    },
    Load {
        memory: Memory,
        to: Register,
        index: Register,
    },
    Store {
        memory: Memory,
        index: Register,
        value: Register,
        mask: Register,
    },
    Atomic {
        slot: Slot,
        operation: Atomic,
        to: Register,
        index: Register,
        value: Register,
        mask: Register,
    },
    ClearScratch {
        first: u32,
        len: u32,
    },
    JumpUnlessAny {
        mask: Register,
        target: u32,
    },
    JumpIfAny {
        mask: Register,
        target: u32,
    },
}

/// The registers that a machine fills before each batch.
pub const COLUMN: Register = 0;
pub const ROW: Register = 1;
pub const IS_INVOKED: Register = 2;
pub const FIRST_FREE: Register = 3;

#[derive(Default)]
pub struct Listing {
    pub uniform_steps: Vec<UniformStep>,
    pub instructions: Vec<Instruction>,
    pub tables: Vec<Vec<u32>>,
    pub register_count: usize,
    pub scratch_words: usize,
}
