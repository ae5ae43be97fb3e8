//! Where the scalars of a type lie.

use naga::{ArraySize, Handle, Scalar, ScalarKind, Type, TypeInner, VectorSize};

use super::Lowering;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One word for each scalar, as in values and variables.
    Packed,
    /// WGSL's layout for buffers, with its padding.
    Padded,
}

/// The parts of a vector, matrix or array.
pub struct Elements {
    pub count: usize,
    pub stride: usize,
}

impl Lowering<'_> {
    pub(super) fn len_of(&self, ty: Handle<Type>) -> usize {
        self.len_of_inner(&self.module.types[ty].inner)
    }

    pub(super) fn len_of_inner(&self, ty: &TypeInner) -> usize {
        match ty {
            TypeInner::Struct { members, .. } => members.iter().map(|member| self.len_of(member.ty)).sum(),
            _ => self.elements_of(ty, Layout::Packed).map_or(1, |elements| elements.count * elements.stride),
        }
    }

    /// `None` for a struct, a scalar, and an array of unknown length.
    pub(super) fn elements_of(&self, ty: &TypeInner, layout: Layout) -> Option<Elements> {
        let is_padded = layout == Layout::Padded;
        match *ty {
            TypeInner::Vector { size, .. } => Some(Elements { count: size as usize, stride: 1 }),
            TypeInner::Matrix { columns, rows, .. } => {
                let stride = if is_padded && rows == VectorSize::Tri { 4 } else { rows as usize };
                Some(Elements { count: columns as usize, stride })
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
                let stride = if is_padded { stride as usize / 4 } else { self.len_of(base) };
                Some(Elements { count: count.get() as usize, stride })
            }
            _ => None,
        }
    }

    /// The first word of a member or an element.
    pub(super) fn offset_in(&self, ty: &TypeInner, index: usize, layout: Layout) -> usize {
        match ty {
            TypeInner::Struct { members, .. } if layout == Layout::Padded => members[index].offset as usize / 4,
            TypeInner::Struct { members, .. } => members[..index].iter().map(|member| self.len_of(member.ty)).sum(),
            _ => self.elements_of(ty, layout).map_or(0, |elements| index.min(elements.count - 1) * elements.stride),
        }
    }

    /// The word and the kind of each scalar.
    pub(super) fn scalars_in(&self, ty: &TypeInner, layout: Layout) -> Vec<(usize, ScalarKind)> {
        let of_part = |index: usize, part: &TypeInner| {
            let first = self.offset_in(ty, index, layout);
            self.scalars_in(part, layout).into_iter().map(move |(offset, kind)| (first + offset, kind))
        };
        let types = &self.module.types;
        let element = match *ty {
            TypeInner::Struct { ref members, .. } => {
                let parts = members.iter().enumerate();
                return parts.flat_map(|(index, member)| of_part(index, &types[member.ty].inner)).collect();
            }
            TypeInner::Vector { scalar, .. } => TypeInner::Scalar(scalar),
            TypeInner::Matrix { rows, scalar, .. } => TypeInner::Vector { size: rows, scalar },
            TypeInner::Array { base, .. } => types[base].inner.clone(),
            _ => return vec![(0, kind_of(ty))],
        };
        let count = self.elements_of(ty, layout).map_or(0, |elements| elements.count);
        (0..count).flat_map(|index| of_part(index, &element)).collect()
    }

    /// The type that a pointer points to. Any other type is returned as it is.
    pub(super) fn pointee(&self, ty: &TypeInner) -> TypeInner {
        match *ty {
            TypeInner::Pointer { base, .. } => self.module.types[base].inner.clone(),
            TypeInner::ValuePointer { size: Some(size), scalar, .. } => TypeInner::Vector { size, scalar },
            TypeInner::ValuePointer { size: None, scalar, .. } => TypeInner::Scalar(scalar),
            _ => ty.clone(),
        }
    }
}

/// The kind of a scalar, or of the scalars in a vector or matrix.
pub fn kind_of(ty: &TypeInner) -> ScalarKind {
    match *ty {
        TypeInner::Atomic(Scalar { kind, .. }) => kind,
        _ => ty.scalar_kind().unwrap_or(ScalarKind::Uint),
    }
}
