//! Holding each `gpu_struct!` against the layout that naga gives its twin.

use std::ops::Range;

use talweg_core::GpuStruct;
use talweg_shader::{Files, Library, engine_shader};

pub fn faults(library: &Library) -> Vec<String> {
    let fault = |own: &GpuStruct| {
        Some(format!("`{}` of shaders/{}.wgsl: {}", own.name, own.module, check(own, library).err()?))
    };
    GpuStruct::all().filter_map(fault).collect()
}

fn check(own: &GpuStruct, library: &Library) -> Result<(), String> {
    let linked = engine_shader(&mut Files::default(), library, own.module);
    let module = linked.and_then(|linked| linked.check()).map_err(|fault| fault.to_string())?.module;
    // The linker adds the module's number, and the root is the first.
    let mut types = module.types.iter().map(|(_, ty)| ty);
    let twin = types.find(|ty| ty.name == Some(talweg_shader::linked_name(own.name, 0)));
    let Some(naga::TypeInner::Struct { members, span }) = twin.map(|ty| &ty.inner) else {
        return Err("there is no such struct".to_owned());
    };
    let laid_out = |member: &naga::StructMember| {
        let end = member.offset + module.types[member.ty].inner.size(module.to_ctx());
        (member.name.clone().unwrap_or_default(), member.offset as usize..end as usize)
    };
    let opaque: Vec<&Range<usize>> =
        own.members.iter().filter(|(name, _)| name.starts_with('_')).map(|(_, bytes)| bytes).collect();
    let in_wgsl =
        members.iter().map(laid_out).filter(|(_, bytes)| !opaque.iter().any(|opaque| opaque.contains(&bytes.start)));
    let in_rust = own
        .members
        .iter()
        .filter(|(name, _)| !name.starts_with('_'))
        .map(|(name, bytes)| ((*name).to_owned(), bytes.clone()));
    let (in_wgsl, in_rust): (Vec<_>, Vec<_>) = (in_wgsl.collect(), in_rust.collect());
    match (0..in_wgsl.len().max(in_rust.len()))
        .map(|at| (in_wgsl.get(at), in_rust.get(at)))
        .find(|(wgsl, rust)| wgsl != rust)
    {
        Some((wgsl, rust)) => Err(format!("WGSL has {wgsl:?} where Rust has {rust:?}")),
        None if *span as usize != own.size_bytes => {
            Err(format!("it takes {span} bytes, and {} in Rust", own.size_bytes))
        }
        None => Ok(()),
    }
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
