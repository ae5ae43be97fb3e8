//! Rust structs that a shader reads. `cargo xtask validate` checks each against naga's layout of the WGSL struct.

use std::ops::Range;

pub struct GpuStruct {
    /// The file under `shaders/` that declares the WGSL struct.
    pub module: &'static str,
    /// The struct's name in WGSL.
    pub name: &'static str,
    pub size_bytes: usize,
    /// Each member's name and bytes. A name that starts with `_` is padding, or stands for members that only the shader
    /// uses.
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
        #[wgsl($module:literal, $wgsl_name:ident)]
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

        $crate::inventory::submit!($crate::GpuStruct {
            module: $module,
            name: stringify!($wgsl_name),
            size_bytes: size_of::<$name>(),
            members: &[$((
                stringify!($member),
                std::mem::offset_of!($name, $member)..std::mem::offset_of!($name, $member) + size_of::<$ty>(),
            )),+],
        });
    };
}
