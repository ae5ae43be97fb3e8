//! Checking each `gpu_struct!` against the layout that naga gives the WGSL struct of the same name.

use std::ops::Range;

use talweg_core::GpuStruct;
use talweg_shader::{Library, engine_shader};

pub fn faults(library: &Library) -> Vec<String> {
    let mut faults = Vec::new();
    for rust_struct in GpuStruct::all() {
        if let Err(cause) = check(rust_struct, library) {
            faults.push(format!("`{}` of shaders/{}.wgsl: {cause}", rust_struct.name, rust_struct.module));
        }
    }
    faults
}

fn check(rust_struct: &GpuStruct, library: &Library) -> Result<(), String> {
    let linked = engine_shader(&mut talweg_platform::files(), library, rust_struct.module);
    let module = linked.and_then(|linked| linked.check()).map_err(|fault| fault.to_string())?.module;
    // The linker adds a module's number to each name, and the root module's number is 0.
    let mut types = module.types.iter().map(|(_, ty)| ty);
    let wgsl_struct = types.find(|ty| ty.name == Some(talweg_shader::linked_name(rust_struct.name, 0)));
    let Some(naga::TypeInner::Struct { members, span }) = wgsl_struct.map(|ty| &ty.inner) else {
        return Err("there is no such struct".to_owned());
    };
    let laid_out = |member: &naga::StructMember| {
        let end = member.offset + module.types[member.ty].inner.size(module.to_ctx());
        (member.name.clone().unwrap_or_default(), member.offset as usize..end as usize)
    };
    let opaque: Vec<&Range<usize>> =
        rust_struct.members.iter().filter(|(name, _)| name.starts_with('_')).map(|(_, bytes)| bytes).collect();
    let in_wgsl =
        members.iter().map(laid_out).filter(|(_, bytes)| !opaque.iter().any(|opaque| opaque.contains(&bytes.start)));
    let in_rust = rust_struct
        .members
        .iter()
        .filter(|(name, _)| !name.starts_with('_'))
        .map(|(name, bytes)| ((*name).to_owned(), bytes.clone()));
    let in_wgsl: Vec<_> = in_wgsl.collect();
    let in_rust: Vec<_> = in_rust.collect();
    for index in 0..in_wgsl.len().max(in_rust.len()) {
        let wgsl = in_wgsl.get(index);
        let rust = in_rust.get(index);
        if wgsl != rust {
            return Err(format!("WGSL has {wgsl:?} where Rust has {rust:?}"));
        }
    }
    if *span as usize != rust_struct.size_bytes {
        return Err(format!("it takes {span} bytes, and {} in Rust", rust_struct.size_bytes));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swapped_member_and_missing_padding_are_faults() {
        let cell = |members, size_bytes| {
            check(&GpuStruct { module: "water/state", name: "Cell", size_bytes, members }, &Library::EMBEDDED)
        };
        assert_eq!(cell(&[("bed_meters", 0..4), ("depth_quanta", 4..8)], 8), Ok(()));
        assert!(
            cell(&[("depth_quanta", 0..4), ("bed_meters", 4..8)], 8).is_err_and(|fault| fault.contains("bed_meters"))
        );
        assert!(
            cell(&[("bed_meters", 0..4), ("depth_quanta", 4..8)], 16).is_err_and(|fault| fault.contains("8 bytes"))
        );
    }
}
