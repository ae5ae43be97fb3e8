//! What could be typed next in a shader.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use talweg_core::paths;
use talweg_fields::FieldInfo;

use super::shader::{Meaning, Shader, Symbol, library_modules, offered};
use super::types::{Type, TypeResolver};
use crate::{Completion, Completions, Kind};

pub const KEYWORDS: [&str; 24] = [
    "alias",
    "as",
    "break",
    "case",
    "const",
    "continue",
    "continuing",
    "default",
    "else",
    "false",
    "fn",
    "for",
    "if",
    "import",
    "let",
    "loop",
    "private",
    "return",
    "struct",
    "super",
    "switch",
    "true",
    "var",
    "while",
];

/// Each hint's name, an example, and the control that it gives.
const HINTS: [(&str, &str, &str); 14] = [
    ("range", "@range(0, 100)", "A slider."),
    ("toggle", "@toggle", "A check box."),
    ("choice", "@choice(a, b, c)", "A list. The variable is the position in it, from 0."),
    ("colour", "@colour(#85d534)", "A picker, for a `vec3f` with no initialiser."),
    ("gradient", "@gradient(#123, 0.4 #fa0, #fff)", "A colour ramp, for a `Gradient`."),
    ("curve", "@curve(0, 0.2 3, 1)", "A curve, for a `Curve`."),
    ("group", "@group(Name)", "Puts the control under a heading."),
    ("texture", "@texture(\"rock.png\")", "An image, for a `texture_2d<f32>`."),
    ("map", "@map(flow)", "A field or mask, for a `texture_2d<f32>`."),
    ("near", "@near(deer, 30)", "For agents: the nearest of these agents, within so many metres."),
    ("component", "@component", "Makes a struct a component that entities can have."),
    ("default", "@default(30)", "The value of a component's member, where the scene gives none."),
    ("system", "@system", "Runs a function each tick, for every entity that has its components."),
    ("entity", "@entity(gate)", "For systems: this entity, or one of its components."),
];

impl Shader<'_> {
    pub fn completions(&mut self, byte: usize) -> Completions {
        let root = Arc::clone(&self.root);
        let start = root.text[..byte].trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
        let here = root.tokens_before(start);
        let gap_start = if here == 0 { 0 } else { root.bytes(here - 1).end.min(start) };
        let gap = &root.text[gap_start..start];
        let line = gap.rsplit('\n').next().unwrap_or_default();
        let previous = root.before(here, 1);
        let is_in_number = root.text[start..byte].starts_with(|letter: char| letter.is_ascii_digit())
            || (here > 0 && gap.is_empty() && previous.starts_with(|letter: char| letter.is_ascii_digit()));
        let is_in_import = root.import_statements.iter().any(|tokens| (tokens.start..=tokens.end).contains(&here));
        let mut items = match previous {
            _ if line.trim_start().starts_with("///") => hints_after(line),
            _ if is_in_number || line.contains("//") || gap.rfind("/*") > gap.rfind("*/") => Vec::new(),
            "fn" | "struct" | "let" | "var" | "const" | "alias" | "as" => Vec::new(),
            "." => TypeResolver::new(self).of_operand(&root, here - 1).map_or_else(Vec::new, members_of),
            _ if previous == "::" || is_in_import => {
                self.within(root.path_to(here).split_last().map_or(&[], |(_, parent)| parent))
            }
            _ => self.in_scope(here),
        };
        // The first item with a name shadows later items with that name.
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.name.clone()));
        Completions { typed: start..byte, items }
    }

    /// What can follow `path::`.
    fn within(&mut self, path: &[String]) -> Vec<Completion> {
        let root = Arc::clone(&self.root);
        match path {
            [] => ["talweg", "super", "package"].map(|name| Completion::bare(name, Kind::Module)).into(),
            [only] if only == "talweg" => library_modules()
                .map(|(name, source)| Completion::new(name, Kind::Module, "", source.summary()))
                .collect(),
            _ => {
                let mut items = Vec::new();
                if let Some(module) = self.module(&root, path) {
                    items.extend(offered(&module).map(Completion::from));
                }
                if let Some(folder) = self.place_of(&root, path) {
                    items.extend(modules_in(&folder));
                }
                items
            }
        }
    }

    fn in_scope(&mut self, here: usize) -> Vec<Completion> {
        let root = Arc::clone(&self.root);
        let locals =
            root.locals_at(here).into_iter().rev().map(|declared| Symbol { source: Arc::clone(&root), declared });
        let mut items: Vec<_> = locals.chain(offered(&root)).map(Completion::from).collect();
        for import in &root.imports {
            let name = root.word(import.alias).to_owned();
            match self.at_path(&root, &import.path) {
                Some(Meaning::Symbol(symbol)) => items.push(Completion { name, ..symbol.into() }),
                Some(Meaning::Module(module)) => {
                    items.push(Completion::new(name, Kind::Module, import.path.join("::"), module.summary()));
                }
                None => {}
            }
        }
        items.extend(self.implicit.iter().flat_map(offered).map(Completion::from));
        items.extend(KEYWORDS.map(|word| Completion::bare(word, Kind::Keyword)));

        // A new import goes before the first import, or else after the comment that the file starts with.
        let first_import = root.import_statements.first().map(|tokens| root.bytes(tokens.start - 1).start);
        let place = first_import.unwrap_or_else(|| {
            root.text
                .split_inclusive('\n')
                .take_while(|line| line.starts_with("// ") || line.trim().is_empty())
                .filter(|line| line.ends_with('\n'))
                .map(str::len)
                .sum()
        });
        let blank_line = if first_import.is_some() { "" } else { "\n" };
        for (module, source) in library_modules() {
            for symbol in offered(source) {
                let line = format!("import talweg::{module}::{{{}}};\n{blank_line}", symbol.name());
                items.push(Completion { import: Some((place, line)), ..symbol.into() });
            }
        }
        items
    }
}

fn hints_after(line: &str) -> Vec<Completion> {
    if line.ends_with('@') {
        HINTS.map(|(name, example, doc)| Completion::new(name, Kind::Keyword, example, doc)).into()
    } else if line.ends_with("@map(") {
        FieldInfo::all()
            .iter()
            .map(|field| Completion::new(field.name, Kind::Variable, field.unit, field.doc))
            .collect()
    } else {
        Vec::new()
    }
}

fn members_of(owner: Type) -> Vec<Completion> {
    match owner {
        Type::Struct(symbol) => symbol.members().map(Completion::from).collect(),
        Type::Vector(parts @ 2..) => {
            let is_within =
                |name: &&str| name.chars().all(|part| ["xyzw", "rgba"].iter().any(|all| all[..parts].contains(part)));
            let usual = ["x", "y", "z", "w", "xy", "xz", "yx", "zw", "xyz", "r", "g", "b", "a", "rgb"];
            usual.into_iter().filter(is_within).map(|name| Completion::bare(name, Kind::Member)).collect()
        }
        _ => Vec::new(),
    }
}

fn modules_in(folder: &Path) -> Vec<Completion> {
    let storage = talweg_platform::storage();
    let paths = storage.list(folder).into_iter();
    let stems = paths
        .filter(|path| storage.is_folder(path) || paths::has_extension(path, "wgsl"))
        .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
    let mut names: Vec<_> =
        stems.filter(|stem| stem.chars().all(|letter| letter.is_alphanumeric() || letter == '_')).collect();
    names.sort();
    names.into_iter().map(|name| Completion::bare(name, Kind::Module)).collect()
}
