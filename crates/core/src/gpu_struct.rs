//! Rust structs that a shader reads. `cargo xtask validate` holds each against the layout that naga gives its twin.

use std::ops::Range;

pub struct GpuStruct {
    /// A file under `shaders/`, and the struct's name there.
    pub module: &'static str,
    pub name: &'static str,
    pub size_bytes: usize,
    /// A name that starts with `_` is padding, or stands for members that only the shader uses.
    pub members: &'static [(&'static str, Range<usize>)],
}
inventory::collect!(GpuStruct);

impl GpuStruct {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>()
    }
}

/// Declares a plain-old-data struct, whose first attribute is `#[wgsl("module", Name)]`.
#[macro_export]
macro_rules! gpu_struct {
    (
        #[wgsl($module:literal, $twin:ident)]
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$member_attribute:meta])* $member_visibility:vis $member:ident: $ty:ty,)+
        }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$member_attribute])* $member_visibility $member: $ty,)+
        }

        $crate::schema::inventory::submit!($crate::GpuStruct {
            module: $module,
            name: stringify!($twin),
            size_bytes: size_of::<$name>(),
            members: &[$((
                stringify!($member),
                std::mem::offset_of!($name, $member)..std::mem::offset_of!($name, $member) + size_of::<$ty>(),
            )),+],
        });
    };
}
