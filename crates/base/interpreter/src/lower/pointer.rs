//! Variables, and loading and storing through pointers to them.

use std::ops::Range;

use naga::valid::GlobalUse;
use naga::{
    AddressSpace, ArraySize, AtomicFunction, GlobalVariable, Handle, ScalarKind, StorageAccess, Type, TypeInner,
};

use super::types::Layout;
use super::{CompileError, Lowering, MAX_SCRATCH_WORDS, Result, Scalars, Value, unsupported};
use crate::Resource;
use crate::code::{Id, Memory, Node};
use crate::operations::{Atomic, Binary, Unary};
use crate::resource::Slot;

/// A variable with more scalars than this is kept in memory. In cells, an index at run time costs as much as it is long.
const MOST_CELLS: usize = 64;

#[derive(Clone, Copy)]
enum Variable {
    Cells {
        first: usize,
        len: usize,
    },
    Scratch {
        first: usize,
    },
    /// A buffer of fixed size.
    Words(Buffer),
    /// A buffer that holds an array of unknown length, in planes.
    Array {
        buffer: Buffer,
        stride: usize,
    },
    Element {
        buffer: Buffer,
        stride: usize,
        index: Id,
    },
}

#[derive(Clone, Copy)]
struct Buffer {
    slot: Slot,
    is_read_only: bool,
}

#[derive(Clone)]
pub struct Pointer {
    variable: Variable,
    /// The words from the variable's start, as far as they are known.
    offset: usize,
    /// The words that indices add at run time.
    moving_offset: Id,
    /// All that `moving_offset` can be, if the variable cannot be indexed at run time.
    possible_offsets: Vec<usize>,
}

impl Pointer {
    fn to(variable: Variable) -> Self {
        Self { variable, offset: 0, moving_offset: Id::ZERO, possible_offsets: vec![0] }
    }

    pub fn cells_of_variable(&self) -> Range<usize> {
        if let Variable::Cells { first, len } = self.variable { first..first + len } else { 0..0 }
    }

    fn layout(&self) -> Layout {
        if matches!(self.variable, Variable::Cells { .. } | Variable::Scratch { .. }) {
            Layout::Packed
        } else {
            Layout::Padded
        }
    }
}

impl Lowering<'_> {
    pub(super) fn is_long(&self, ty: Handle<Type>) -> bool {
        self.len_of(ty) > MOST_CELLS
    }

    /// A long array that is never written stays in cells, where it can become a table.
    pub(super) fn new_variable(
        &mut self,
        ty: Handle<Type>,
        first_value: Option<Scalars>,
        is_written: bool,
    ) -> Result<Pointer> {
        let len = self.len_of(ty);
        if !is_written || !self.is_long(ty) {
            self.add_work(len)?;
            let first = self.new_cells(&first_value.unwrap_or_else(|| vec![Id::ZERO; len].into()));
            return Ok(Pointer::to(Variable::Cells { first, len }));
        }
        let first = self.scratch_in_use;
        self.scratch_in_use += len;
        self.scratch_words = self.scratch_words.max(self.scratch_in_use);
        if self.scratch_words > MAX_SCRATCH_WORDS {
            return Err(CompileError::TooManyNumbers);
        }
        let pointer = Pointer::to(Variable::Scratch { first });
        match first_value {
            Some(scalars) => self.store(&pointer, &self.module.types[ty].inner, &scalars)?,
            None => _ = self.code.push(Node::ClearScratch { first: first as u32, len: len as u32 }),
        }
        Ok(pointer)
    }

    pub(super) fn global(&mut self, global: &GlobalVariable, usage: GlobalUse) -> Result<Value> {
        if global.space == AddressSpace::Private {
            let first_value = global.init.map(|init| self.constant_expression(init)).transpose()?;
            return self.new_variable(global.ty, first_value, usage.contains(GlobalUse::WRITE)).map(Value::Pointer);
        }
        let slot = global.binding.map(|bound| Slot { group: bound.group as u8, binding: bound.binding as u8 });
        let Some(slot) = slot.filter(|slot| slot.of(self.groups).is_some()) else { return unsupported(global) };
        let is_read_only = match global.space {
            AddressSpace::Handle => return Ok(Value::Texture(slot)),
            AddressSpace::Storage { access } => !access.contains(StorageAccess::STORE),
            _ => true,
        };
        let buffer = Buffer { slot, is_read_only };
        let variable = match self.module.types[global.ty].inner {
            TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => {
                self.strides.insert(slot, stride as usize / 4);
                Variable::Array { buffer, stride: stride as usize / 4 }
            }
            _ => Variable::Words(buffer),
        };
        Ok(Value::Pointer(Pointer::to(variable)))
    }

    /// A pointer to a part of what has the type `ty`. An index past the end means the last element, as on a GPU.
    pub(super) fn part(&mut self, mut pointer: Pointer, ty: &TypeInner, index: Id) -> Pointer {
        if let Variable::Array { buffer, stride } = pointer.variable {
            return Pointer::to(Variable::Element { buffer, stride, index });
        }
        if let Some(index) = self.code.word_of(index) {
            pointer.offset += self.offset_in(ty, index as usize, pointer.layout());
            return pointer;
        }
        let elements = self.elements_of(ty, pointer.layout()).expect("a struct's index is a constant");
        let within = self.code.with(Binary::MinU, index, elements.count as u32 - 1);
        let words = self.code.with(Binary::MultiplyI, within, elements.stride as u32);
        pointer.moving_offset = self.code.binary(Binary::AddI, pointer.moving_offset, words);
        if matches!(pointer.variable, Variable::Cells { .. } | Variable::Element { .. }) {
            let of_elements = |&outer: &usize| (0..elements.count).map(move |index| outer + index * elements.stride);
            pointer.possible_offsets = pointer.possible_offsets.iter().flat_map(of_elements).collect();
        }
        pointer
    }

    pub(super) fn load(&mut self, pointer: &Pointer, ty: &TypeInner) -> Result<Scalars> {
        let scalars = self.scalars_in(ty, pointer.layout());
        self.add_work(scalars.len() * pointer.possible_offsets.len())?;
        Ok(scalars.into_iter().map(|(offset, _)| self.load_word(pointer, pointer.offset + offset)).collect())
    }

    fn load_word(&mut self, pointer: &Pointer, offset: usize) -> Id {
        match pointer.variable {
            Variable::Cells { first, .. } => {
                self.one_of(pointer, |lowering, moved| lowering.cells[first + offset + moved])
            }
            Variable::Scratch { first } => {
                let index = self.address(pointer, first + offset);
                self.code.push(Node::Load { memory: Memory::Scratch, index })
            }
            Variable::Words(buffer) => {
                let index = self.address(pointer, offset);
                match (buffer.slot.of(self.groups), self.code.word_of(index)) {
                    (Some(Resource::Uniform { varying, .. }), Some(at)) if varying.contains(&(at as usize)) => {
                        self.code.shared(Node::Uniform(buffer.slot, at))
                    }
                    (Some(Resource::Uniform { words, .. }), Some(at)) => self.code.constant(words[at as usize]),
                    _ => self.load_plane(buffer, 0, 1, index),
                }
            }
            Variable::Element { buffer, stride, index } => {
                self.one_of(pointer, |lowering, moved| lowering.load_plane(buffer, offset + moved, stride, index))
            }
            Variable::Array { .. } => unreachable!("an array of unknown length cannot be loaded whole"),
        }
    }

    fn address(&mut self, pointer: &Pointer, offset: usize) -> Id {
        self.code.with(Binary::AddI, pointer.moving_offset, offset as u32)
    }

    fn load_plane(&mut self, buffer: Buffer, plane: usize, planes: usize, index: Id) -> Id {
        let memory = Memory::Buffer { slot: buffer.slot, plane: plane as u16, planes: planes as u16 };
        let node = Node::Load { memory, index };
        if buffer.is_read_only { self.code.shared(node) } else { self.code.push(node) }
    }

    /// What `word_at` gives for the pointer's moving offset.
    fn one_of(&mut self, pointer: &Pointer, word_at: impl Fn(&mut Self, usize) -> Id) -> Id {
        let first = word_at(self, 0);
        let last_offset = pointer.possible_offsets.last().copied().unwrap_or(0);
        // The offsets that cannot occur repeat the first choice, which costs nothing in a chain of selections.
        let mut choices = vec![first; last_offset + 1];
        for &offset in &pointer.possible_offsets[1..] {
            choices[offset] = word_at(self, offset);
        }
        self.code.choose(&choices, pointer.moving_offset)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, ty: &TypeInner, scalars: &[Id]) -> Result<()> {
        self.add_work(scalars.len() * pointer.possible_offsets.len())?;
        for ((offset, kind), &scalar) in self.scalars_in(ty, pointer.layout()).into_iter().zip(scalars) {
            // A state that decays would fill with subnormal numbers, which some processors take a hundred times longer over.
            let is_state = kind == ScalarKind::Float && pointer.layout() == Layout::Padded;
            let value = if is_state { self.code.unary(Unary::FlushSubnormal, scalar) } else { scalar };
            self.store_word(pointer, pointer.offset + offset, value);
        }
        Ok(())
    }

    fn store_word(&mut self, pointer: &Pointer, offset: usize, value: Id) {
        let in_buffer = |buffer: Buffer, plane: usize, planes: usize| Memory::Buffer {
            slot: buffer.slot,
            plane: plane as u16,
            planes: planes as u16,
        };
        for &moved in &pointer.possible_offsets {
            let is_here = self.code.with(Binary::EqualI, pointer.moving_offset, moved as u32);
            let (memory, index, mask) = match pointer.variable {
                Variable::Cells { first, .. } => {
                    let cell = first + offset + moved;
                    let value = self.code.select(is_here, value, self.cells[cell]);
                    self.set_cell(cell, value);
                    continue;
                }
                Variable::Scratch { first } => (Memory::Scratch, self.address(pointer, first + offset), self.mask),
                Variable::Words(buffer) => (in_buffer(buffer, 0, 1), self.address(pointer, offset), self.mask),
                Variable::Element { buffer, stride, index } => (
                    in_buffer(buffer, offset + moved, stride),
                    index,
                    self.code.binary(Binary::And, self.mask, is_here),
                ),
                Variable::Array { .. } => unreachable!("an array of unknown length cannot be stored whole"),
            };
            self.code.push(Node::Store { memory, index, value, mask });
        }
    }

    /// Users' shaders have no atomics. These are the ones that the passes use, whose order makes no difference.
    pub(super) fn atomic(&mut self, pointer: &Pointer, function: &AtomicFunction, value: Id) -> Result<Id> {
        let operation = match function {
            AtomicFunction::Add => Atomic::Add,
            AtomicFunction::Max => Atomic::MaxU,
            other => return unsupported(other),
        };
        let (slot, index) = match pointer.variable {
            Variable::Words(buffer) => (buffer.slot, self.address(pointer, pointer.offset)),
            Variable::Element { buffer, stride: 1, index } => (buffer.slot, index),
            _ => return unsupported(function),
        };
        Ok(self.code.push(Node::Atomic { slot, operation, index, value, mask: self.mask }))
    }
}
