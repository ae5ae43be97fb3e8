//! Saying what a name is, and where it comes from.

use std::ops::Range;
use std::sync::Arc;

use talweg_core::TextPosition;

use super::shader::{Meaning, Shader, Symbol, offered};
use super::source::Source;
use super::types::{Type, TypeResolver};
use crate::{Completion, Definition, Home, Hover, Kind, Signature};

/// A declaration of more tokens than this, such as a table of numbers, is shown without its value.
const MAX_HEAD_TOKENS: usize = 48;

impl Symbol {
    pub fn head(&self) -> String {
        let head = &self.declared.head;
        let is_too_long = head.len() > MAX_HEAD_TOKENS && self.declared.kind != Kind::Function;
        self.source.spelled(head.start..if is_too_long { self.declared.ty.end } else { head.end })
    }

    /// The declaration as a hover shows it: its head, and the members if it is a struct.
    fn code(&self) -> String {
        if self.declared.kind != Kind::Type {
            return self.head();
        }
        let members: Vec<_> = self.members().map(|member| format!("    {},\n", member.head())).collect();
        if members.is_empty() {
            return self.head();
        }
        format!("{} {{\n{}}}", self.head(), members.concat())
    }
}

impl From<Symbol> for Completion {
    fn from(symbol: Symbol) -> Self {
        Self::new(symbol.name(), symbol.declared.kind, symbol.head(), symbol.doc())
    }
}

fn definition_in(source: &Source, bytes: Range<usize>) -> Definition {
    let name = source.text[bytes.clone()].to_owned();
    let TextPosition { line, column, .. } = TextPosition::of(&source.text, bytes);
    Definition { home: source.home.clone(), name, line, column }
}

impl Shader<'_> {
    fn meaning_at(&mut self, at: usize) -> Option<Meaning> {
        let root = Arc::clone(&self.root);
        if root.before(at, 1) != "." {
            return self.meaning(&root, at);
        }
        let Type::Struct(owner) = TypeResolver::new(self).of_operand(&root, at - 1)? else { return None };
        owner.members().find(|member| member.name() == root.word(at)).map(Meaning::Symbol)
    }

    pub fn hover(&mut self, byte: usize) -> Option<Hover> {
        let at = self.root.name_at(byte)?;
        let (code, doc) = match self.meaning_at(at)? {
            Meaning::Symbol(symbol) => (symbol.code(), symbol.doc()),
            Meaning::Module(module) => (self.root.path_to(at).join("::"), module.summary()),
        };
        Some(Hover { bytes: self.root.bytes(at), code, doc })
    }

    pub fn definition(&mut self, byte: usize) -> Option<Definition> {
        let (source, bytes) = match self.meaning_at(self.root.name_at(byte)?)? {
            Meaning::Symbol(Symbol { source, declared }) => (Arc::clone(&source), source.bytes(declared.name)),
            Meaning::Module(module) => (module, 0..0),
        };
        if source.home == Home::Language {
            return None;
        }
        Some(definition_in(&source, bytes))
    }

    /// The variables that a scene can set: those with a hint, in this file and in the user's files that it imports.
    pub fn parameters(&mut self) -> Vec<(Completion, Definition)> {
        let is_hinted = |symbol: &Symbol| {
            symbol.source.word(symbol.declared.head.start + 2) == "private" && symbol.doc().contains('@')
        };
        let described = |symbol: Symbol| {
            (symbol.clone().into(), definition_in(&symbol.source, symbol.source.bytes(symbol.declared.name)))
        };
        self.own_declarations().into_iter().filter(is_hinted).map(described).collect()
    }

    /// Each struct that has `@component`, with its members.
    pub fn components(&mut self) -> Vec<(Completion, Vec<Completion>)> {
        let components = self.own_declarations().into_iter().filter(|symbol| symbol.doc().contains("@component"));
        components.map(|symbol| (symbol.clone().into(), symbol.members().map(Completion::from).collect())).collect()
    }

    /// What the file declares, and the user's files that it imports.
    fn own_declarations(&mut self) -> Vec<Symbol> {
        let root = Arc::clone(&self.root);
        let mut sources = vec![Arc::clone(&root)];
        for meaning in root.imports.iter().filter_map(|import| self.at_path(&root, &import.path)) {
            let (Meaning::Symbol(Symbol { source, .. }) | Meaning::Module(source)) = meaning;
            if matches!(source.home, Home::File(_)) && sources.iter().all(|other| other.home != source.home) {
                sources.push(source);
            }
        }
        sources.iter().flat_map(offered).collect()
    }

    pub fn signature(&mut self, byte: usize) -> Option<Signature> {
        let root = Arc::clone(&self.root);
        let here = self.root.tokens_before(byte);
        let openers = std::iter::successors(root.opener_of(here), |&open| root.opener_of(open));
        let open = openers
            .take_while(|&open| root.word(open) != "{")
            .find(|&open| root.word(open) == "(" && root.is_name(open.wrapping_sub(1)))?;
        let callee = self.meaning(&root, open - 1)?.symbol()?;
        if root.before(open, 2) == "fn" {
            return None;
        }
        let source = &callee.source;
        let declared = &callee.declared;
        let (tokens, result) = match declared.kind {
            Kind::Function if declared.ty.is_empty() => (declared.head.clone(), String::new()),
            Kind::Function => (declared.head.clone(), format!(" -> {}", source.spelled(declared.ty.clone()))),
            Kind::Type if !declared.value.is_empty() => (declared.value.clone(), String::new()),
            _ => return None,
        };
        let mut code = format!("{}(", callee.name());
        let mut parameters = Vec::new();
        for declaration in source.typed_names(tokens, Kind::Variable) {
            let parameter = source.spelled(declaration.head);
            if !parameters.is_empty() {
                code += ", ";
            }
            parameters.push(code.len()..code.len() + parameter.len());
            code += &parameter;
        }
        let commas = std::iter::successors(Some(open), |&last| {
            Some(root.end_of(last + 1, &[","])).filter(|&at| at < here && root.word(at) == ",")
        });
        Some(Signature { code: format!("{code}){result}"), doc: callee.doc(), parameters, active: commas.count() - 1 })
    }
}
