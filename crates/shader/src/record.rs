//! The structs that a solver or agents declare, as they lie in a buffer.

use naga::{ScalarKind, TypeInner};

pub const MAX_NUMBERS: usize = 16;

/// `process/share.wgsl` knows these by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Float,
    Signed,
    Unsigned,
}

impl Number {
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
    /// More than one for a vector.
    pub count: usize,
    pub offset_words: usize,
}

/// One number of a member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// As WGSL spells it, such as `velocity.x`.
    pub name: String,
    pub number: Number,
    pub offset_words: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub members: Vec<Member>,
    pub stride_words: usize,
}

impl Record {
    /// The error has the name of the member that is to blame, if one is.
    pub(crate) fn of(module: &naga::Module, ty: &naga::Type) -> Result<Self, (Option<String>, String)> {
        let TypeInner::Struct { members, span } = &ty.inner else {
            return Err((None, "this must be a `struct`".to_owned()));
        };
        let member = |member: &naga::StructMember| {
            let refuse =
                || (member.name.clone(), "a member is an `f32`, `i32` or `u32`, or a vector of those".to_owned());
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
            Ok(Member {
                name: member.name.clone().unwrap_or_default(),
                number,
                count,
                offset_words: member.offset as usize / 4,
            })
        };
        let record =
            Self { members: members.iter().map(member).collect::<Result<_, _>>()?, stride_words: *span as usize / 4 };
        match record.parts().len() {
            count if count > MAX_NUMBERS => {
                Err((None, format!("this holds {count} numbers, and the limit is {MAX_NUMBERS}")))
            }
            _ => Ok(record),
        }
    }

    /// The member of this name, if it is so many floats.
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
