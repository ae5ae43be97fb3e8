//! The structs that a solver or agents declare, as they lie in a buffer.

use naga::{ScalarKind, TypeInner};

pub const MAX_NUMBERS: usize = 16;

/// The type of a scalar. `process/share.wgsl` depends on the order of the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Float,
    Signed,
    Unsigned,
}

impl Number {
    pub(crate) fn wgsl_type(self) -> &'static str {
        ["f32", "i32", "u32"][self as usize]
    }

    pub fn decode(self, bits: u32) -> f32 {
        match self {
            Self::Float => f32::from_bits(bits),
            Self::Signed => bits.cast_signed() as f32,
            Self::Unsigned => bits as f32,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub number: Number,
    /// The number of components: 1 for a scalar, more for a vector.
    pub count: usize,
    pub offset_words: usize,
}

/// One scalar component of a `Member`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// The component's path in WGSL, such as `velocity.x`.
    pub name: String,
    pub number: Number,
    pub offset_words: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub members: Vec<Member>,
    pub stride_words: usize,
}

impl Member {
    /// An error has the member's name, and a message.
    pub(crate) fn of(module: &naga::Module, member: &naga::StructMember) -> Result<Self, (Option<String>, String)> {
        let refuse = || (member.name.clone(), "a member is an `f32`, `i32` or `u32`, or a vector of those".to_owned());
        let (scalar, count) = match module.types[member.ty].inner {
            TypeInner::Scalar(scalar) => (scalar, 1),
            TypeInner::Vector { size, scalar } => (scalar, size as usize),
            _ => return Err(refuse()),
        };
        let number = match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 4) => Number::Float,
            (ScalarKind::Sint, 4) => Number::Signed,
            (ScalarKind::Uint, 4) => Number::Unsigned,
            _ => return Err(refuse()),
        };
        Ok(Self {
            name: member.name.clone().unwrap_or_default(),
            number,
            count,
            offset_words: member.offset as usize / 4,
        })
    }
}

impl Record {
    /// Reads the layout of a struct. An error has the name of the member at fault, if any, and a message.
    pub(crate) fn of(module: &naga::Module, ty: &naga::Type) -> Result<Self, (Option<String>, String)> {
        let TypeInner::Struct { members, span } = &ty.inner else {
            return Err((None, "this must be a `struct`".to_owned()));
        };
        let member = |member| Member::of(module, member);
        let record =
            Self { members: members.iter().map(member).collect::<Result<_, _>>()?, stride_words: *span as usize / 4 };
        let count = record.parts().len();
        if count > MAX_NUMBERS {
            return Err((None, format!("this holds {count} numbers, and the limit is {MAX_NUMBERS}")));
        }
        Ok(record)
    }

    /// The member called `name`, if it consists of `count` floats.
    pub fn floats(&self, name: &str, count: usize) -> Option<&Member> {
        self.members
            .iter()
            .find(|member| member.name == name && member.number == Number::Float && member.count == count)
    }

    pub fn parts(&self) -> Vec<Part> {
        let part = |member: &Member, index: usize| Part {
            name: if member.count == 1 {
                member.name.clone()
            } else {
                format!("{}.{}", member.name, &"xyzw"[index..=index])
            },
            number: member.number,
            offset_words: member.offset_words + index,
        };
        self.members.iter().flat_map(|member| (0..member.count).map(move |index| part(member, index))).collect()
    }
}
