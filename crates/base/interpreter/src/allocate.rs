//! Leaving out the code that has no effect, and giving the rest its registers.

use crate::code::{Code, Id, Node};
use crate::fusion::{Fusion, Side};
use crate::instruction::{COLUMN, FIRST_FREE, IS_INVOKED, Instruction, Listing, Operand, ROW, Register, UniformStep};
use crate::operations::Unary;

/// Running this many cheap nodes costs no more than asking whether they can be skipped.
const LONGEST_UNSKIPPED: usize = 4;

pub fn listing_of(mut code: Code, scratch_words: usize) -> Listing {
    fuse_pairs(&mut code);
    let is_needed = needed_nodes(&code);
    let mut allocator = Allocator {
        last_uses: last_uses(&code, &is_needed),
        places: vec![Operand::Uniform(0); code.nodes.len()],
        listing: Listing { scratch_words, register_count: FIRST_FREE as usize, ..Listing::default() },
        free: Vec::new(),
        temporaries: Vec::new(),
        open_jumps: Vec::new(),
    };
    let mut by_last_use: Vec<_> = (0..code.nodes.len()).filter(|&index| is_needed[index]).collect();
    by_last_use.sort_by_key(|&index| allocator.last_uses[index]);
    let mut expiring = by_last_use.into_iter().peekable();
    for (index, &node) in code.nodes.iter().enumerate().filter(|&(index, _)| is_needed[index]) {
        if code.is_uniform[index] {
            allocator.add_uniform(index, node);
        } else {
            allocator.add(index, node);
        }
        while let Some(expired) = expiring.next_if(|&value| allocator.last_uses[value] <= index) {
            if let Operand::Register(register @ FIRST_FREE..) = allocator.places[expired] {
                allocator.free.push(register);
            }
        }
    }
    Listing { tables: code.tables, ..allocator.listing }
}

/// Fuses operations with those whose results nothing else uses. The latter are then no longer needed.
fn fuse_pairs(code: &mut Code) {
    let mut use_counts = vec![0_u32; code.nodes.len()];
    for (node, _) in code.nodes.iter().zip(needed_nodes(code)).filter(|(_, is_needed)| *is_needed) {
        for operand in node.operands() {
            use_counts[operand.index()] += 1;
        }
    }
    // No operation may move into a loop, or past the point where a carried value changes.
    let mut first_movable = 0;
    for index in 0..code.nodes.len() {
        match code.nodes[index] {
            Node::Binary(second, left, right) => {
                let fused = |between: Id, side, other| {
                    let Node::Binary(first, left, right) = code.nodes[between.index()] else { return None };
                    let (left, right) =
                        if first.commutes() && code.is_uniform[left.index()] { (right, left) } else { (left, right) };
                    let is_free = between.index() >= first_movable && use_counts[between.index()] == 1;
                    let fusion =
                        Fusion::of(first, side, second).filter(|_| is_free && !code.is_uniform[left.index()])?;
                    Some(Node::Fused(fusion, [left, right, other]))
                };
                if let Some(node) = fused(right, Side::Right, left).or_else(|| fused(left, Side::Left, right)) {
                    code.nodes[index] = node;
                }
            }
            Node::SkipUnless(_) | Node::EndSkip | Node::StartLoop | Node::Carry { .. } | Node::RepeatWhile(_) => {
                first_movable = index
            }
            _ => {}
        }
    }
}

/// Finds the nodes that an effect depends on, and the jumps that are worth making around them.
fn needed_nodes(code: &Code) -> Vec<bool> {
    let mut carries = rustc_hash::FxHashMap::default();
    let mut waiting = Vec::new();
    for (index, node) in code.nodes.iter().enumerate() {
        match node {
            Node::Carry { carried, .. } => _ = carries.insert(carried.index(), index),
            Node::Store { .. } | Node::Atomic { .. } | Node::ClearScratch { .. } => waiting.push(index),
            Node::StartLoop | Node::RepeatWhile(_) => waiting.push(index),
            _ => {}
        }
    }
    let mut is_needed = vec![false; code.nodes.len()];
    let need = |is_needed: &mut [bool], mut waiting: Vec<usize>| {
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_needed[index], true) {
                waiting.extend(code.nodes[index].operands().map(Id::index));
                waiting.extend(carries.get(&index));
            }
        }
    };
    need(&mut is_needed, waiting);

    let mut skips = Vec::new();
    let mut open_skips = Vec::new();
    let mut cost = 0;
    for (index, node) in code.nodes.iter().enumerate() {
        match node {
            Node::SkipUnless(_) => open_skips.push((index, cost)),
            Node::EndSkip => {
                let (start, cost_before) = open_skips.pop().expect("skips are nested");
                if cost - cost_before > LONGEST_UNSKIPPED {
                    skips.extend([start, index]);
                }
            }
            _ if !is_needed[index] || code.is_uniform[index] => {}
            Node::Binary(..) | Node::Fused(..) | Node::Select { .. } => cost += 1,
            _ => cost += LONGEST_UNSKIPPED,
        }
    }
    need(&mut is_needed, skips);
    is_needed
}

/// For each node, the node after which its register is free. A value that a loop uses, and that is from before the
/// loop, lasts to the loop's end.
fn last_uses(code: &Code, is_needed: &[bool]) -> Vec<usize> {
    let mut last_uses: Vec<_> = (0..code.nodes.len()).collect();
    // Each loop that has begun, with the values from before it that it uses.
    let mut open_loops: Vec<(usize, Vec<usize>)> = Vec::new();
    for (index, node) in code.nodes.iter().enumerate().filter(|&(index, _)| is_needed[index]) {
        for operand in node.operands().map(Id::index) {
            last_uses[operand] = index;
            if let Some((_, used)) = open_loops.iter_mut().find(|(start, _)| operand < *start) {
                used.push(operand);
            }
        }
        match node {
            Node::StartLoop => open_loops.push((index, Vec::new())),
            Node::RepeatWhile(_) => {
                for value in open_loops.pop().expect("loops are nested").1 {
                    last_uses[value] = index;
                }
            }
            _ => {}
        }
    }
    last_uses
}

struct Allocator {
    last_uses: Vec<usize>,
    /// Where each node's value is.
    places: Vec<Operand>,
    listing: Listing,
    /// The one that was freed last is used first, since it is still in the cache.
    free: Vec<Register>,
    /// The registers that hold uniform words for the current instruction.
    temporaries: Vec<Register>,
    /// The first instruction of each skip and loop that has begun.
    open_jumps: Vec<usize>,
}

impl Allocator {
    fn add_uniform(&mut self, index: usize, node: Node) {
        let word = |id: Id| match self.places[id.index()] {
            Operand::Uniform(word) => word,
            Operand::Register(_) => unreachable!("a uniform node has uniform operands"),
        };
        let step = match node {
            Node::Constant(word) => UniformStep::Constant(word),
            Node::Uniform(slot, offset) => UniformStep::Read(slot, offset),
            Node::Unary(operation, operand) => UniformStep::Unary(operation, word(operand)),
            Node::Binary(operation, left, right) => UniformStep::Binary(operation, word(left), word(right)),
            Node::Select { mask, accept, reject } => UniformStep::Select([mask, accept, reject].map(word)),
            _ => unreachable!("no other node is uniform"),
        };
        self.places[index] = Operand::Uniform(self.listing.uniform_steps.len() as u32);
        self.listing.uniform_steps.push(step);
    }

    fn add(&mut self, index: usize, node: Node) {
        let instruction = match node {
            Node::Constant(_) | Node::Uniform(..) => unreachable!("these are uniform"),
            Node::Column => return self.places[index] = Operand::Register(COLUMN),
            Node::Row => return self.places[index] = Operand::Register(ROW),
            Node::IsInvoked => return self.places[index] = Operand::Register(IS_INVOKED),
            Node::Unary(operation, operand) => {
                Instruction::Unary { operation, operand: self.register_of(operand), to: self.result(index) }
            }
            Node::Binary(operation, left, right) => {
                let [left, right] = [left, right].map(|id| self.places[id.index()]);
                Instruction::Binary { operation, left, right, to: self.result(index) }
            }
            Node::Fused(fusion, [left, right, other]) => {
                let [right, other] = [right, other].map(|id| self.places[id.index()]);
                Instruction::Fused { fusion, left: self.register_of(left), right, other, to: self.result(index) }
            }
            Node::Select { mask, accept, reject } => {
                let [accept, reject] = [accept, reject].map(|id| self.places[id.index()]);
                Instruction::Select { mask: self.register_of(mask), accept, reject, to: self.result(index) }
            }
            Node::Load { memory, index: at } => {
                Instruction::Load { memory, index: self.register_of(at), to: self.result(index) }
            }
            Node::Store { memory, index, value, mask } => {
                let [index, value, mask] = [index, value, mask].map(|id| self.register_of(id));
                Instruction::Store { memory, index, value, mask }
            }
            Node::Atomic { slot, operation, index: at, value, mask } => {
                let [at, value, mask] = [at, value, mask].map(|id| self.register_of(id));
                Instruction::Atomic { slot, operation, index: at, value, mask, to: self.result(index) }
            }
            Node::ClearScratch { first, len } => Instruction::ClearScratch { first, len },
            Node::Carried(first) => {
                let to = self.result(index);
                self.copy(to, first)
            }
            Node::Carry { carried, next } => {
                let to = self.register_of(carried);
                self.copy(to, next)
            }
            Node::SkipUnless(mask) => {
                let mask = self.register_of(mask);
                self.open_jumps.push(self.listing.instructions.len());
                Instruction::JumpUnlessAny { mask, target: 0 }
            }
            Node::EndSkip => return self.end_skip(),
            Node::StartLoop => return self.open_jumps.push(self.listing.instructions.len()),
            Node::RepeatWhile(mask) => {
                let start = self.open_jumps.pop().expect("loops are nested");
                Instruction::JumpIfAny { mask: self.register_of(mask), target: start as u32 }
            }
        };
        self.listing.instructions.push(instruction);
        self.free.append(&mut self.temporaries);
    }

    fn end_skip(&mut self) {
        let end = self.listing.instructions.len() as u32;
        let start = self.open_jumps.pop().expect("skips are nested");
        if let Instruction::JumpUnlessAny { target, .. } = &mut self.listing.instructions[start] {
            *target = end;
        }
    }

    fn copy(&self, to: Register, from: Id) -> Instruction {
        match self.places[from.index()] {
            Operand::Register(operand) => Instruction::Unary { operation: Unary::Copy, to, operand },
            Operand::Uniform(uniform) => Instruction::Splat { to, uniform },
        }
    }

    fn take_register(&mut self) -> Register {
        self.free.pop().unwrap_or_else(|| {
            self.listing.register_count += 1;
            self.listing.register_count as Register - 1
        })
    }

    fn result(&mut self, index: usize) -> Register {
        let register = self.take_register();
        self.places[index] = Operand::Register(register);
        register
    }

    /// The register with a node's value. A uniform word is first spread over a temporary one.
    fn register_of(&mut self, id: Id) -> Register {
        match self.places[id.index()] {
            Operand::Register(register) => register,
            Operand::Uniform(uniform) => {
                let to = self.take_register();
                self.listing.instructions.push(Instruction::Splat { to, uniform });
                self.temporaries.push(to);
                to
            }
        }
    }
}
