//! Scalar code in which each value is assigned once. It is folded and shared as it is written.

use rustc_hash::FxHashMap;

use crate::fusion::Fusion;
use crate::operations;
use crate::operations::{Atomic, Binary, TRUE, Unary, Word};
use crate::resource::Slot;

/// A node's index, which stands for its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    pub const ZERO: Self = Self(0);
    pub const FALSE: Self = Self::ZERO;
    pub const TRUE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Words that can be indexed at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Buffer {
        slot: Slot,
        plane: u16,
        planes: u16,
    },
    /// One of `Code::tables`.
    Table(u32),
    /// Each invocation's own memory, for long arrays.
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u32),
    /// A word of a uniform buffer that changes from one dispatch to the next.
    Uniform(Slot, u32),
    Column,
    Row,
    /// Whether a lane has an invocation. The last batch may not be full.
    IsInvoked,
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// The operands of the first operation, and then the other operand of the second.
    Fused(Fusion, [Id; 3]),
    Select {
        mask: Id,
        accept: Id,
        reject: Id,
    },
    Load {
        memory: Memory,
        index: Id,
    },
    Store {
        memory: Memory,
        index: Id,
        value: Id,
        mask: Id,
    },
    Atomic {
        slot: Slot,
        operation: Atomic,
        index: Id,
        value: Id,
        mask: Id,
    },
    ClearScratch {
        first: u32,
        len: u32,
    },
    /// Starts nodes that can be left out if the mask has no lane. Their values are then arbitrary.
    SkipUnless(Id),
    EndSkip,
    /// A value that a loop carries from one iteration to the next, with what it starts as.
    Carried(Id),
    StartLoop,
    Carry {
        carried: Id,
        next: Id,
    },
    /// Ends a loop, which goes on while the mask has a lane.
    RepeatWhile(Id),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        let operands = match self {
            Self::Unary(_, a) | Self::SkipUnless(a) | Self::Carried(a) | Self::RepeatWhile(a) => [Some(a), None, None],
            Self::Load { index, .. } => [Some(index), None, None],
            Self::Binary(_, a, b) | Self::Carry { carried: a, next: b } => [Some(a), Some(b), None],
            Self::Fused(_, operands) => operands.map(Some),
            Self::Select { mask, accept, reject } => [mask, accept, reject].map(Some),
            Self::Store { index, value, mask, .. } | Self::Atomic { index, value, mask, .. } => {
                [index, value, mask].map(Some)
            }
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }
}

#[derive(Default)]
pub struct Code {
    pub nodes: Vec<Node>,
    /// For each node, whether all invocations have one value. Such a node is worked out once for a dispatch.
    pub is_uniform: Vec<bool>,
    pub tables: Vec<Vec<u32>>,
    table_indices: FxHashMap<Vec<u32>, u32>,
    /// The pure nodes that later code can use again.
    known: FxHashMap<Node, Id>,
    /// The entries of `known` that are not uniform, in order.
    varying: Vec<Node>,
}

/// How much was known where a skipped part or a loop began.
pub struct Scope(usize);

impl Code {
    pub fn new() -> Self {
        let mut code = Self::default();
        code.constant(false);
        code.constant(true);
        code
    }

    /// Adds a node that is never shared, because it has an effect or reads what can change.
    pub fn push(&mut self, node: Node) -> Id {
        let is_uniform = match node {
            Node::Constant(_) | Node::Uniform(..) => true,
            Node::Unary(..) | Node::Binary(..) | Node::Select { .. } => {
                node.operands().all(|operand| self.is_uniform[operand.index()])
            }
            _ => false,
        };
        self.is_uniform.push(is_uniform);
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    /// Adds a pure node, unless the same one is there already.
    pub fn shared(&mut self, node: Node) -> Id {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let id = self.push(node);
        self.known.insert(node, id);
        if !self.is_uniform[id.index()] {
            self.varying.push(node);
        }
        id
    }

    pub fn open_scope(&self) -> Scope {
        Scope(self.varying.len())
    }

    pub fn close_scope(&mut self, scope: Scope) {
        for node in self.varying.drain(scope.0..) {
            self.known.remove(&node);
        }
    }

    pub fn constant(&mut self, value: impl Word) -> Id {
        self.shared(Node::Constant(value.to_word()))
    }

    pub fn word_of(&self, id: Id) -> Option<u32> {
        if let Node::Constant(word) = self.nodes[id.index()] { Some(word) } else { None }
    }

    pub fn unary(&mut self, operation: Unary, operand: Id) -> Id {
        match self.word_of(operand) {
            Some(word) => self.constant(operation.of(word)),
            None => self.shared(Node::Unary(operation, operand)),
        }
    }

    /// Every rule here keeps the result's bits. So `x + 0.0` and `x * 0.0` stay, for the sake of -0 and NaN.
    pub fn binary(&mut self, operation: Binary, mut left: Id, mut right: Id) -> Id {
        use Binary::*;
        const ONE: u32 = 1.0_f32.to_bits();

        let rank = |id: Id| (self.word_of(id).is_some(), id);
        if operation.commutes() && rank(left) > rank(right) {
            std::mem::swap(&mut left, &mut right);
        }
        match (operation, self.word_of(left), self.word_of(right)) {
            (_, Some(left), Some(right)) => self.constant(operation.of(left, right)),
            (AddI | SubtractI | SubtractF | Or | Xor | AndNot | ShiftLeft | ShiftRightS | ShiftRightU, _, Some(0))
            | (MultiplyF | DivideF, _, Some(ONE))
            | (MultiplyI | DivideS | DivideU, _, Some(1))
            | (And, _, Some(TRUE)) => left,
            (MultiplyI | And, _, Some(0)) | (Or, _, Some(TRUE)) => right,
            (AndNot, _, Some(TRUE)) | (AndNot, Some(0), _) => Id::FALSE,
            (And | Or, ..) if left == right => left,
            (AndNot | Xor | NotEqualI, ..) if left == right => Id::FALSE,
            (DivideF, _, Some(divisor)) if has_exact_reciprocal(f32::from_bits(divisor)) => {
                let reciprocal = self.constant(1.0 / f32::from_bits(divisor));
                self.binary(MultiplyF, left, reciprocal)
            }
            (DivideU, _, Some(divisor)) if divisor.is_power_of_two() => self.with(ShiftRightU, left, divisor.ilog2()),
            (RemainderU, _, Some(divisor)) if divisor.is_power_of_two() => self.with(And, left, divisor - 1),
            _ => self.shared(Node::Binary(operation, left, right)),
        }
    }

    /// `binary`, with a constant on the right.
    pub fn with(&mut self, operation: Binary, left: Id, right: impl Word) -> Id {
        let right = self.constant(right);
        self.binary(operation, left, right)
    }

    pub fn select(&mut self, mask: Id, accept: Id, reject: Id) -> Id {
        match (self.word_of(mask), accept, reject) {
            (Some(word), ..) => Id(operations::select(word, accept.0, reject.0)),
            _ if accept == reject => accept,
            (_, Id::TRUE, _) => self.binary(Binary::Or, mask, reject),
            (_, _, Id::ZERO) => self.binary(Binary::And, mask, accept),
            (_, Id::ZERO, _) => self.binary(Binary::AndNot, reject, mask),
            _ => self.shared(Node::Select { mask, accept, reject }),
        }
    }

    /// The word at an index, which must be within the table in the lanes that count.
    pub fn look_up(&mut self, table: Vec<u32>, index: Id) -> Id {
        if let Some(index) = self.word_of(index) {
            return self.constant(table[(index as usize).min(table.len() - 1)]);
        }
        let number = *self.table_indices.entry(table).or_insert_with_key(|table| {
            self.tables.push(table.clone());
            self.tables.len() as u32 - 1
        });
        self.shared(Node::Load { memory: Memory::Table(number), index })
    }

    /// The choice at an index, which must be within them in the lanes that count.
    pub fn choose(&mut self, choices: &[Id], index: Id) -> Id {
        const LONGEST_CHAIN: usize = 4;
        if choices.len() > LONGEST_CHAIN
            && let Some(table) = choices.iter().map(|&choice| self.word_of(choice)).collect()
        {
            return self.look_up(table, index);
        }
        let mut chosen = choices[0];
        for (number, &choice) in choices.iter().enumerate().skip(1) {
            let is_it = self.with(Binary::EqualI, index, number as u32);
            chosen = self.select(is_it, choice, chosen);
        }
        chosen
    }
}

fn has_exact_reciprocal(x: f32) -> bool {
    let is_power_of_two = x.to_bits() & 0x007f_ffff == 0;
    is_power_of_two && x.is_normal() && (1.0 / x).is_normal()
}
