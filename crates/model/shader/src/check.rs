//! Parsing and validating linked text with naga, and putting its errors in the user's terms.

use std::error::Error;

use talweg_core::{Diagnostic, suggestion};
use talweg_scene::Role;

use crate::Library;
use crate::link::{Linked, Linker, Outline, with_source_names};
use crate::returns::complete_returns;

/// A complete, valid module.
pub struct Program {
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

impl Program {
    pub(crate) fn new(linker: &Linker, linked: &Linked) -> Result<Self, Diagnostic> {
        Self::validated(Self::parse(linker, linked)?, linker, linked)
    }

    pub(crate) fn parse(linker: &Linker, linked: &Linked) -> Result<naga::Module, Diagnostic> {
        let mut module = naga::front::wgsl::parse_str(&linked.text).map_err(|error| {
            let mut message = error.message().to_owned();
            let label = error.labels().next().map(|(_, label)| label).filter(|label| !label.is_empty());
            if let Some(unknown) = message.strip_prefix("no definition in scope for identifier: ") {
                let name = unknown.trim_matches('`');
                message = format!("`{name}` is not defined{}", where_to_find(linker, name));
            } else if let Some(unknown) = message.strip_prefix("invalid field accessor ") {
                let name = unknown.trim_matches('`');
                message = format!("there is no member `{name}`{}", nearest_member(linker, name));
            } else if message.starts_with("Not implemented as constant expression") {
                "this can be worked out only for use within a function; use `let` there, or write the value out"
                    .clone_into(&mut message);
            } else if let Some(label) = label.filter(|label| !message.contains(label)) {
                message = format!("{message}: {label}");
            }
            let message = error.notes().fold(message, |message, note| format!("{message}; {note}"));
            locate(linker, linked, error.labels().map(|(span, _)| span), &message)
        })?;
        complete_returns(&mut module);
        Ok(module)
    }

    pub(crate) fn validated(module: naga::Module, linker: &Linker, linked: &Linked) -> Result<Self, Diagnostic> {
        let capabilities = naga::valid::Capabilities::default() | naga::valid::Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities);
        let info = validator.validate(&module).map_err(|error| {
            // The outer causes only say which function and expression is invalid, and the diagnostic's location says
            // that better.
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
            let message = causes.last().map(ToString::to_string).unwrap_or_default();
            let lacks_return = message.starts_with("The `return` expression None");
            let message =
                if lacks_return { "a way through this function returns no value".to_owned() } else { message };
            let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
            locate(linker, linked, spans.into_iter().rev(), &without_handles(&message))
        })?;
        Ok(Self { module, info })
    }
}

/// Points at the first of `spans` that is in a user's file, or else the first that is anywhere.
pub(crate) fn locate(
    linker: &Linker,
    linked: &Linked,
    spans: impl Iterator<Item = naga::Span>,
    message: &str,
) -> Diagnostic {
    let places: Vec<_> = spans.filter_map(|span| linked.source_of(linker, span.to_range()?)).collect();
    let is_users = |module: usize| linker.modules[module].is_users();
    let root = (0..linker.modules.len()).find(|&module| is_users(module)).unwrap_or(0);
    let place = places.iter().find(|(module, _)| is_users(*module)).or(places.first());
    let (module, bytes) = place.cloned().unwrap_or((root, 0..0));
    linker.modules[module].error((bytes, with_source_names(message)))
}

/// Drops naga's arena indices, such as `[12]`, which mean nothing to a user.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let inner = word.trim_end_matches([',', ':']).strip_prefix('[').and_then(|word| word.strip_suffix(']'));
        inner.is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}

/// A hint for an undefined `name`: the import that would define it, the kind of shader that has it, or else the most
/// similar name in the user's files.
fn where_to_find(linker: &Linker, name: &str) -> String {
    let offers = |path: &str| {
        let content = Library::EMBEDDED.read(&mut talweg_core::Files::empty(), &format!("{path}.wgsl")).ok();
        let outline = content.and_then(|content| Outline::new(&talweg_core::text::decode(&content.bytes)).ok());
        outline.is_some_and(|outline| {
            outline.declaration(name).is_some_and(|declaration| !declaration.doc_lines.is_empty())
        })
    };
    for module in Library::modules_in("talweg") {
        if offers(&format!("talweg/{module}")) {
            return format!("; add `import talweg::{module}::{{{name}}};`");
        }
    }
    if offers(crate::meeting::CONTRACT) {
        return "; only agents that meet have it".to_owned();
    }
    match [Role::SOLVER, Role::AGENTS].map(|role| offers(role.pass)) {
        [true, true] => return "; only solvers and agents have it".to_owned(),
        [true, false] => return "; only solvers have it".to_owned(),
        [false, true] => return "; only agents have it".to_owned(),
        [false, false] => {}
    }
    let outlines = linker.modules.iter().filter(|module| module.is_users()).map(|module| &*module.outline);
    let words = outlines
        .flat_map(|outline| (0..outline.tokens.len()).filter(|&at| outline.is_word(at)).map(|at| outline.word(at)));
    let implicit = linker.implicit.iter().flat_map(|&module| linker.modules[module].outline.declared_names());
    let words = words.chain(implicit.filter(|name| talweg_scene::UserComponents::is_name(name)));
    let words: std::collections::BTreeSet<_> = words.filter(|&word| word != name).collect();
    let hint = suggestion(name, words);
    if hint.ends_with('?') { hint } else { String::new() }
}

/// A hint for an unknown member: the most similar name that any linked file declares with a type.
fn nearest_member(linker: &Linker, name: &str) -> String {
    let outlines = linker.modules.iter().map(|module| &*module.outline);
    let typed = outlines.flat_map(|outline| {
        (0..outline.tokens.len()).filter(|&at| outline.word(at + 1) == ":").map(|at| outline.word(at))
    });
    let hint = suggestion(name, typed.filter(|&word| word != name));
    if hint.ends_with('?') { hint } else { String::new() }
}

/// A linked text that has not been checked yet.
#[derive(Hash)]
pub struct Unchecked {
    pub(crate) linker: Linker,
    pub(crate) textures: Vec<(usize, usize)>,
}

impl Unchecked {
    pub fn check(&self) -> Result<Program, Diagnostic> {
        Program::new(&self.linker, &self.linker.emit(&self.textures))
    }
}
