//! What a user's shader reads, from naga's IR. Only code that its function can reach counts, the library's included.

use std::collections::{BTreeSet, HashSet};

use naga::{Expression, TypeInner};

use crate::Program;
use crate::cost::{add_callees, visit_calls};
use crate::link::{FIRST_TEXTURE_BINDING, linked_name, with_source_names};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The members that the shader reads from its input: a `Point`, a `Surface` and so on.
    members: BTreeSet<String>,
    /// The members that the shader reads or writes in anything of the type that it returns.
    output_members: BTreeSet<String>,
    /// The functions of the contract that the shader calls.
    calls: BTreeSet<String>,
    /// The textures that the shader reads other than through one of the `map_readers`.
    raw_textures: BTreeSet<usize>,
}

impl Usage {
    /// `roots` are the linked names of the functions that the engine calls, and `contract` the numbers of its modules.
    /// `map_readers` are the functions that read a map rightly in a tile.
    pub(crate) fn of(
        Program { module, info }: &Program,
        roots: &[String],
        contract: &[usize],
        map_readers: &[String],
    ) -> Self {
        let is_root = |function: &naga::Function| function.name.as_ref().is_some_and(|name| roots.contains(name));
        let mut pending: Vec<_> =
            module.functions.iter().filter(|(_, function)| is_root(function)).map(|(handle, _)| handle).collect();
        let input = pending.first().and_then(|&root| module.functions[root].arguments.last());
        let input = input.map(|input| &module.types[input.ty].inner);
        let output = pending.first().and_then(|&root| module.functions[root].result.as_ref());
        let output = output.map(|output| &module.types[output.ty].inner);
        let mut reached = HashSet::new();
        let mut usage = Self::default();
        while let Some(handle) = pending.pop() {
            if !reached.insert(handle) {
                continue;
            }
            let function = &module.functions[handle];
            add_callees(&function.body, &mut pending);
            let linked = function.name.as_deref().unwrap_or_default();
            let name = with_source_names(linked);
            if contract.iter().any(|&index| linked_name(&name, index) == linked) {
                usage.calls.insert(name);
            }
            for (_, expression) in function.expressions.iter() {
                let Expression::AccessIndex { base, index } = *expression else { continue };
                // Going by type finds the input wherever it has been passed or stored.
                let indexed = match info[handle][base].ty.inner_with(&module.types) {
                    TypeInner::Pointer { base, .. } => &module.types[*base].inner,
                    by_value => by_value,
                };
                let TypeInner::Struct { members: declared, .. } = indexed else { continue };
                if Some(indexed) == input {
                    usage.members.extend(declared[index as usize].name.clone());
                } else if Some(indexed) == output {
                    usage.output_members.extend(declared[index as usize].name.clone());
                }
            }
        }
        usage.raw_textures = raw_textures(module, &reached, map_readers);
        usage
    }

    /// Whether the shader reads a texture directly, which is wrong in a tile. `texture` indexes the shader's textures.
    pub fn reads_texels_of(&self, texture: usize) -> bool {
        self.raw_textures.contains(&texture)
    }

    /// Whether a colour shader can move the surface.
    pub fn displaces(&self) -> bool {
        self.output_members.contains("displacement")
    }

    pub fn calls(&self, function: &str) -> bool {
        self.calls.contains(function)
    }

    pub fn reads_any(&self, members: &[&str]) -> bool {
        members.iter().any(|member| self.members.contains(*member))
    }
}

fn raw_textures(
    module: &naga::Module,
    reached: &HashSet<naga::Handle<naga::Function>>,
    map_readers: &[String],
) -> BTreeSet<usize> {
    let mut textures = BTreeSet::new();
    let mut raw_arguments = HashSet::new();
    // naga puts every function after those that it calls.
    let is_reader = |function: &naga::Function| function.name.as_ref().is_some_and(|name| map_readers.contains(name));
    let functions =
        module.functions.iter().filter(|(handle, function)| reached.contains(handle) && !is_reader(function));
    for (handle, function) in functions {
        let image_of = |(_, expression): (_, &Expression)| match *expression {
            Expression::ImageSample { image, .. }
            | Expression::ImageLoad { image, .. }
            | Expression::ImageQuery { image, .. } => Some(image),
            _ => None,
        };
        let mut images: Vec<_> = function.expressions.iter().filter_map(image_of).collect();
        visit_calls(&function.body, &mut |callee, arguments| {
            let raw = arguments.iter().zip(0..).filter(|&(_, index)| raw_arguments.contains(&(callee, index)));
            images.extend(raw.map(|(&argument, _)| argument));
        });
        for image in images {
            match function.expressions[image] {
                Expression::FunctionArgument(index) => _ = raw_arguments.insert((handle, index)),
                Expression::GlobalVariable(global) => {
                    if let Some(resource) = &module.global_variables[global].binding {
                        textures.extend((resource.binding as usize).checked_sub(FIRST_TEXTURE_BINDING));
                    }
                }
                _ => {}
            }
        }
    }
    textures
}
