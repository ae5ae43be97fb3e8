//! What the engine and a user's shader agree on.

use talweg_core::Diagnostic;
use talweg_scene::Role;

use crate::link::{Linker, is_stage_attribute, linked_name};

pub struct Signature {
    pub function: &'static str,
    argument: &'static str,
    pub input: &'static str,
    pub output: &'static str,
}

impl Signature {
    pub fn of(role: Role) -> Self {
        let talweg_scene::Signature { argument, input, output } =
            role.signature.expect("`process.rs` has the contract of a process");
        Self { function: role.name, argument, input, output }
    }

    /// The linked name of the user's function, declared in `root` or imported into it.
    pub fn find(&self, linker: &Linker, root: usize) -> Option<String> {
        linker.meaning(root, self.function).or_else(|| linker.meaning(root, &self.function.replace("colour", "color")))
    }

    /// Whether `root` has a function of this name. A variable may have the name too, such as a map of `water`.
    pub fn is_declared(&self, linker: &Linker, root: usize) -> bool {
        let Some(found) = self.find(linker, root) else { return false };
        linker.modules.iter().enumerate().any(|(index, module)| {
            let outline = &module.outline;
            let mut functions = outline.declarations.iter().filter(|declared| outline.word(declared.keyword) == "fn");
            functions.any(|function| linked_name(outline.word(function.name), index) == found)
        })
    }

    /// Checks the signature of the user's function, and returns the function's linked name.
    pub fn check(
        &self,
        linker: &Linker,
        root: usize,
        prelude: usize,
        module: &naga::Module,
    ) -> Result<String, Diagnostic> {
        let has_type = |ty: naga::Handle<naga::Type>, name: &str| match name {
            "f32" => module.types[ty].inner == naga::TypeInner::Scalar(naga::Scalar::F32),
            "vec3f" => {
                module.types[ty].inner
                    == naga::TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::F32 }
            }
            _ => module.types[ty].name == Some(linked_name(name, prelude)),
        };
        let fits = |function: &naga::Function| {
            matches!(&function.arguments[..], [only] if has_type(only.ty, self.input))
                && function.result.as_ref().is_some_and(|result| has_type(result.ty, self.output))
        };
        let found = self.find(linker, root);
        if let Some(name) = found.clone()
            && module.functions.iter().any(|(_, function)| function.name == found && fits(function))
        {
            return Ok(name);
        }

        let Self { function, argument, input, output } = self;
        let wanted = format!("`fn {function}({argument}: {input}) -> {output}`");
        let outline = &linker.modules[root].outline;
        let declared = found.and_then(|name| outline.declaration(&crate::link::with_source_names(&name)));
        let hidden = [input, output].into_iter().find(|name| outline.declaration(name).is_some());
        Err(linker.modules[root].error(match (declared, hidden) {
            (Some(declared), Some(hidden)) => (
                outline.bytes(declared.name),
                format!("this function must be {wanted}, and this file's own `{hidden}` hides the built-in one"),
            ),
            (Some(declared), None) => (outline.bytes(declared.name), format!("this function must be {wanted}")),
            (None, _) => (0..0, format!("this shader needs a function {wanted}")),
        }))
    }
}

/// Refuses what belongs to the engine, and what would work in only one of the stages that users' code runs in.
pub fn check_restrictions(linker: &Linker) -> Result<(), Diagnostic> {
    for (index, module) in linker.modules.iter().enumerate().filter(|(_, module)| module.is_users()) {
        let outline = &*module.outline;
        for at in outline.items.iter().cloned().flatten() {
            let word = outline.word(at);
            let next = outline.word(at + 1);
            let is_builtin_call = || next == "(" && linker.meaning(index, word).is_none();
            let is_derivative = ["dpdx", "dpdy", "fwidth"].iter().any(|stem| word.starts_with(stem));
            let cause = match word {
                "@" if is_stage_attribute(outline, at) => "a shader has no entry points; Talweg calls its function",
                "@" if matches!(next, "group" | "binding") => {
                    "a shader has no bindings; put hints such as `/// @range(0, 1)` in a doc comment"
                }
                "var" if next == "<" && !matches!(outline.word(at + 2), "private" | "function") => {
                    "a shader has no bindings; use `var<private>` with a hint such as `/// @range(0, 1)`"
                }
                "override" => "`override` is not supported; use `var<private>` with a hint such as `/// @range(0, 1)`",
                "discard" => "`discard` is not supported, since this code also runs in compute passes",
                "textureSample" | "textureSampleBias" if is_builtin_call() => "sample textures with `talweg::texture`",
                _ if is_derivative && is_builtin_call() => {
                    "derivatives are not available, since this code also runs in compute passes; use `footprint`"
                }
                _ => continue,
            };
            return Err(module.error((outline.bytes(at), cause.to_owned())));
        }
    }
    Ok(())
}
