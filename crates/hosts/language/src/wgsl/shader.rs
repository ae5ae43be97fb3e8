//! What a name means, through imports.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use talweg_core::{Files, limits, paths, text};
use talweg_shader::Library;

use super::source::{Declaration, Source};
use crate::{Home, Kind};

static LIBRARY: LazyLock<HashMap<String, Arc<Source>>> = LazyLock::new(|| {
    let mut sources = HashMap::new();
    for folder in ["talweg", "contract"] {
        for name in Library::modules_in(folder) {
            let path = format!("{folder}/{name}");
            let mut text = Library::text_of(&path).to_owned();
            if path == "contract/systems" {
                text += &talweg_shader::built_in_structs();
            }
            let source = Source::new(Home::Library(path.clone()), text);
            sources.insert(path, Arc::new(source));
        }
    }
    sources
});
static LANGUAGE: LazyLock<Arc<Source>> =
    LazyLock::new(|| Arc::new(Source::new(Home::Language, include_str!("built_in.txt").to_owned())));

#[derive(Clone)]
pub struct Symbol {
    pub source: Arc<Source>,
    pub declared: Declaration,
}

impl Symbol {
    pub fn name(&self) -> &str {
        self.source.word(self.declared.name)
    }

    pub fn doc(&self) -> String {
        self.source.doc_of(self.declared.head.start)
    }

    pub fn members(&self) -> impl Iterator<Item = Self> {
        let members = self.source.typed_names(self.declared.value.clone(), Kind::Member);
        members.map(|declared| Self { source: Arc::clone(&self.source), declared })
    }
}

pub enum Meaning {
    Symbol(Symbol),
    Module(Arc<Source>),
}

impl Meaning {
    pub fn symbol(self) -> Option<Symbol> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }
}

/// The declarations that a file offers as completions. A library module offers only those that it documents.
pub fn offered(source: &Arc<Source>) -> impl Iterator<Item = Symbol> {
    let all =
        source.declarations.iter().map(|declared| Symbol { source: Arc::clone(source), declared: declared.clone() });
    all.filter(|symbol| {
        !matches!(source.home, Home::Library(_)) || !(symbol.doc().is_empty() || symbol.doc().starts_with('@'))
    })
}

/// The modules of `talweg` that offer any completions, with their names.
pub fn library_modules() -> impl Iterator<Item = (String, &'static Arc<Source>)> {
    let all = Library::modules_in("talweg").into_iter().map(|name| (&LIBRARY[&format!("talweg/{name}")], name));
    all.filter(|(source, _)| offered(source).next().is_some()).map(|(source, name)| (name, source))
}

fn find(source: &Arc<Source>, name: &str) -> Option<Symbol> {
    let declared = source.declarations.iter().find(|declared| source.word(declared.name) == name)?;
    Some(Symbol { source: Arc::clone(source), declared: declared.clone() })
}

/// The file that is being edited, and those that it leads to.
pub struct Shader<'a> {
    pub(super) root: Arc<Source>,
    /// The modules whose names are in scope without an import.
    pub(super) implicit: Vec<Arc<Source>>,
    path: &'a Path,
    files: &'a mut Files,
    read: HashMap<Home, Arc<Source>>,
}

impl<'a> Shader<'a> {
    pub fn new(path: &'a Path, text: &str, files: &'a mut Files) -> Self {
        let root = Arc::new(Source::new(Home::File(path.to_owned()), text.to_owned()));
        let uses = |name: &str| find(&root, name).is_none() && (0..root.len()).any(|at| root.word(at) == name);
        let contracts: &[_] = match (uses("Cell"), uses("Now")) {
            _ if text.contains("@system") || text.contains("@component") => &["systems", "process", "prelude"],
            (true, _) => &["solver", "process", "prelude"],
            (_, true) => &["agents", "meeting", "process", "prelude"],
            _ if uses("ImagePoint") => &["image", "prelude"],
            _ => &["prelude"],
        };
        let implicit =
            contracts.iter().map(|name| &LIBRARY[&format!("contract/{name}")]).chain([&*LANGUAGE]).cloned().collect();
        Self { root, implicit, path, files, read: HashMap::new() }
    }

    /// Where a path that starts with `super` or `package` leads, without an extension.
    pub(super) fn place_of(&self, from: &Source, path: &[String]) -> Option<std::path::PathBuf> {
        let Home::File(importer) = &from.home else { return None };
        let supers = path.iter().take_while(|part| *part == "super").count();
        match path.first()?.as_str() {
            "super" => Some(paths::folder_of(importer).join("../".repeat(supers - 1)).join(path[supers..].join("/"))),
            "package" => Some(paths::folder_of(self.path).join(path[1..].join("/"))),
            _ => None,
        }
    }

    pub(super) fn module(&mut self, from: &Source, path: &[String]) -> Option<Arc<Source>> {
        let import = from.imports.iter().find(|import| matches!(path, [alias] if from.word(import.alias) == alias));
        match (import.map_or(path, |import| &import.path), &from.home) {
            ([root, name], _) if root == "talweg" => {
                LIBRARY.get(&format!("talweg/{}", name.replace("color", "colour"))).cloned()
            }
            // A contract is written in terms of the user's own structs.
            ([root], Home::Library(_)) if root == "user" => Some(Arc::clone(&self.root)),
            ([root, name], Home::Library(importer)) if root == "super" => {
                LIBRARY.get(&format!("{}/{name}", importer.split('/').next()?)).cloned()
            }
            (path, _) => {
                let content =
                    self.files.read(&self.place_of(from, path)?.with_extension("wgsl"), limits::SHADER_BYTES).ok()?;
                let read = |home: &Home| Arc::new(Source::new(home.clone(), text::decode(&content.bytes)));
                Some(Arc::clone(self.read.entry(Home::File(content.path.clone())).or_insert_with_key(read)))
            }
        }
    }

    /// Resolves a path to a declaration if there is one, and otherwise to a whole module.
    pub(super) fn at_path(&mut self, from: &Source, path: &[String]) -> Option<Meaning> {
        let (name, parent) = path.split_last()?;
        if let Some(module) = self.module(from, parent)
            && let Some(symbol) = find(&module, name).or_else(|| find(&module, &name.replace("color", "colour")))
        {
            return Some(Meaning::Symbol(symbol));
        }
        self.module(from, path).map(Meaning::Module)
    }

    /// Resolves the name at a token. The name must not follow a `.`, since a member needs its owner's type.
    pub(super) fn meaning(&mut self, source: &Arc<Source>, at: usize) -> Option<Meaning> {
        let path = source.path_to(at);
        let name = source.word(at);
        if source.word(at + 1) == "::" {
            return self.module(source, &path).map(Meaning::Module);
        } else if path.len() > 1 && source.before(at, 1) != "as" {
            return self.at_path(source, &path);
        }
        let structs =
            source.declarations.iter().filter(|declared| declared.kind == Kind::Type && declared.value.contains(&at));
        let member = structs
            .flat_map(|declared| source.typed_names(declared.value.clone(), Kind::Member))
            .find(|declared| declared.name == at);
        let local =
            member.or_else(|| source.locals_at(at).into_iter().rfind(|declared| source.word(declared.name) == name));
        if let Some(declared) = local {
            return Some(Meaning::Symbol(Symbol { source: Arc::clone(source), declared }));
        }
        if let Some(symbol) = find(source, name) {
            return Some(Meaning::Symbol(symbol));
        }
        match source.imports.iter().find(|import| source.word(import.alias) == name) {
            Some(import) => self.at_path(source, &import.path),
            None => self
                .implicit
                .iter()
                .find_map(|module| find(module, name).filter(|symbol| !symbol.doc().is_empty()))
                .map(Meaning::Symbol),
        }
    }
}
