//! What a shader's bindings are given.

use std::sync::atomic::AtomicU32;

/// What one binding holds. An array of structs or vectors lies in planes: the first word of every element, then the
/// second, and so on. That lets neighbouring invocations load with one instruction.
pub enum Resource<'a> {
    /// A uniform buffer. A kernel has the values of its words built in, except for those at the `varying` indices.
    Uniform {
        words: &'a [u32],
        varying: &'a [usize],
    },
    Read(&'a [u32]),
    /// A buffer in equal shares, one for each invocation in order. An invocation may reach only its own share.
    Own(&'a mut [u32]),
    Atomics(&'a [AtomicU32]),
    /// The texels of each mip level in turn. A kernel has the shape built in.
    Texture(TextureShape, &'a [u32]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureShape {
    pub size: [u32; 2],
    pub mip_levels: u32,
    pub texels: Texels,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Texels {
    R32Float,
    Rgba32Float,
    Rgba8Unorm,
    Rgba8UnormSrgb,
}

/// A binding's group, and its number within that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub group: u8,
    pub binding: u8,
}

impl Slot {
    pub fn of<T>(self, groups: &[Vec<T>]) -> Option<&T> {
        groups.get(usize::from(self.group))?.get(usize::from(self.binding))
    }
}

/// Puts the planes of an array whose elements have `stride` words back in the order of WGSL.
pub fn from_planes(planes: &[u32], stride: usize) -> Vec<u32> {
    let count = planes.len() / stride.max(1);
    (0..count).flat_map(|element| planes[element..].iter().step_by(count).copied()).collect()
}

/// Undoes `from_planes`.
pub fn to_planes(words: &[u32], stride: usize) -> Vec<u32> {
    (0..stride).flat_map(|word| words.iter().skip(word).step_by(stride).copied()).collect()
}
