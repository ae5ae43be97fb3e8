//! Following imports from file to file.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use talweg_core::{Diagnostic, FileContent, Files, Key, limits, paths, suggestion, text};

use super::{Module, Origin, Outline, Target, linked_name};
use crate::Library;

/// Why a module could not be added.
enum LoadFault {
    Missing(String),
    Broken(Diagnostic),
}

/// The modules reached so far. WGSL's declarations may come in any order, so cycles and diamonds link once.
#[derive(Clone)]
pub struct Linker {
    library: Library,
    pub modules: Vec<Module>,
    resolved: usize,
    /// Where `package::` leads.
    package_folder: PathBuf,
    /// Modules whose documented names a user's files see without an import, like the prelude's.
    pub implicit: Vec<usize>,
}

impl std::hash::Hash for Linker {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.modules.iter().map(|module| (module.key, &module.path)).collect::<Vec<_>>().hash(state);
    }
}

impl Linker {
    pub fn new(library: &Library) -> Self {
        Self {
            library: library.clone(),
            modules: Vec::new(),
            resolved: 0,
            package_folder: PathBuf::new(),
            implicit: Vec::new(),
        }
    }

    /// Adds a user's file, which has been read already, and all that it imports.
    pub fn add_users(&mut self, files: &mut Files, content: &FileContent) -> Result<usize, Diagnostic> {
        self.package_folder = paths::folder_of(&content.path).to_owned();
        let module = self.push(Origin::User(files.storage.identity(&content.path)), content)?;
        self.resolve_pending(files)?;
        Ok(module)
    }

    /// Adds a file under `shaders/` and all that it imports.
    pub fn add_shipped(&mut self, files: &mut Files, path: &str) -> Result<usize, Diagnostic> {
        let module = self.load(files, Origin::shipped(path)).map_err(|fault| match fault {
            LoadFault::Missing(cause) => Diagnostic::in_file(Path::new(path), cause),
            LoadFault::Broken(diagnostic) => diagnostic,
        })?;
        self.resolve_pending(files)?;
        Ok(module)
    }

    /// Adds the generated glue module. It replaces any earlier glue, and must declare all the names that the earlier
    /// glue did.
    pub fn add_generated(&mut self, files: &mut Files, text: &str) -> Result<usize, Diagnostic> {
        let content = FileContent { path: "generated".into(), bytes: text.as_bytes().into(), key: Key::of(&text) };
        let mut module = self.push(Origin::Generated, &content)?;
        if let Some(earlier) = self.find(&Origin::Generated).filter(|&earlier| earlier != module) {
            self.modules.swap_remove(earlier);
            module = earlier;
            self.resolve_imports(files, module)?;
            self.resolve_inline_paths(files, module)?;
        }
        self.resolve_pending(files)?;
        Ok(module)
    }

    pub fn find(&self, origin: &Origin) -> Option<usize> {
        self.modules.iter().position(|module| module.origin == *origin)
    }

    /// The linked name of what `word` means in a module, if it means anything at module scope.
    pub fn meaning(&self, module: usize, word: &str) -> Option<String> {
        if self.modules[module].outline.declaration(word).is_some() {
            return Some(linked_name(word, module));
        }
        if let Some(Target::Item { module, name }) = self.modules[module].imported.get(word) {
            return Some(linked_name(name, *module));
        }
        let offers = |&&other: &&usize| {
            self.modules[other].outline.declaration(word).is_some_and(|declaration| !declaration.doc_lines.is_empty())
        };
        if self.modules[module].is_users()
            && let Some(&other) = self.implicit.iter().find(offers)
        {
            return Some(linked_name(word, other));
        }
        let prelude = self.find(&Origin::shipped(super::PRELUDE))?;
        self.modules[prelude].outline.declaration(word).map(|_| linked_name(word, prelude))
    }

    fn push(&mut self, origin: Origin, content: &FileContent) -> Result<usize, Diagnostic> {
        let text = text::decode(&content.bytes);
        let users = self.modules.iter().filter(|module| module.is_users());
        let so_far: usize = users.map(|module| module.outline.text.len()).sum();
        if matches!(origin, Origin::User(_)) && so_far + text.len() > limits::SHADER_BYTES {
            let message = format!("a shader and its imports are limited to {} MiB", limits::SHADER_BYTES >> 20);
            return Err(Diagnostic::in_file(&content.path, message));
        }
        let outline =
            Outline::new(&text).map_err(|(bytes, message)| Diagnostic::at(&content.path, &text, bytes, message))?;
        self.modules.push(Module {
            origin,
            path: content.path.clone(),
            key: content.key,
            outline: Arc::new(outline),
            imported: HashMap::new(),
            inline_paths: HashMap::new(),
        });
        Ok(self.modules.len() - 1)
    }

    fn load(&mut self, files: &mut Files, origin: Origin) -> Result<usize, LoadFault> {
        let (origin, content) = match &origin {
            Origin::Generated => {
                return self.find(&origin).ok_or(LoadFault::Missing("no user's shader is linked".into()));
            }
            Origin::User(path) => {
                let content = files.read(path, limits::SHADER_BYTES).map_err(LoadFault::Missing)?;
                (Origin::User(files.storage.identity(&content.path)), content)
            }
            Origin::Shipped(path) => {
                let content = self.library.read(files, &format!("{}.wgsl", path.join("/"))).map_err(|_| {
                    let name = path.last().map_or("", String::as_str);
                    let folder = &path[..path.len().saturating_sub(1)];
                    let hint = suggestion(name, Library::modules_in(&folder.join("/")));
                    LoadFault::Missing(format!("there is no module `{}`{hint}", path.join("::")))
                })?;
                (origin, content)
            }
        };
        match self.find(&origin) {
            Some(module) => Ok(module),
            None => self.push(origin, &content).map_err(LoadFault::Broken),
        }
    }

    /// The file that a module path names, as seen from module `from`.
    fn origin_of(&self, from: usize, path: &[String]) -> Result<Origin, String> {
        let module = &self.modules[from];
        let supers = path.iter().take_while(|segment| *segment == "super").count();
        let file_in = |folder: &Path, rest: &[String]| match rest {
            [] => Err("name a file, as in `super::shapes::dome`".to_owned()),
            _ => Ok(Origin::User(folder.join(format!("{}.wgsl", rest.join("/"))))),
        };
        match (path.first().map_or("", String::as_str), &module.origin) {
            ("talweg", _) => Ok(Origin::Shipped(path.iter().map(|name| name.replace("color", "colour")).collect())),
            ("super", Origin::User(_)) => {
                file_in(&paths::folder_of(&module.path).join("../".repeat(supers - 1)), &path[supers..])
            }
            ("package", Origin::User(_)) => file_in(&self.package_folder, &path[1..]),
            (root, Origin::User(_)) => Err(format!(
                "`{root}` is unknown: a path starts with `talweg` for the library, or `super` for a file beside this one"
            )),
            ("super", Origin::Shipped(importer)) => {
                Ok(Origin::Shipped([&importer[..importer.len().saturating_sub(supers)], &path[supers..]].concat()))
            }
            ("user", _) => Ok(Origin::Generated),
            _ => Ok(Origin::Shipped(path.to_vec())),
        }
    }

    fn load_path(&mut self, files: &mut Files, from: usize, path: &[String]) -> Result<usize, LoadFault> {
        let origin = self.origin_of(from, path).map_err(LoadFault::Missing)?;
        self.load(files, origin)
    }

    fn item(&self, from: usize, module: usize, name: &str) -> Result<Target, LoadFault> {
        let owner = &self.modules[module];
        // The library offers only what it documents; the rest may change.
        let is_guarded = self.modules[from].is_users() && !owner.is_users();
        let offered = |name: &&str| {
            owner.outline.declaration(name).is_some_and(|found| !is_guarded || !found.doc_lines.is_empty())
        };
        let respelt = name.replace("color", "colour");
        match [name, &respelt].into_iter().find(offered) {
            Some(name) => Ok(Target::Item { module, name: name.to_owned() }),
            None => {
                let file = owner.path.file_stem().unwrap_or_default().to_string_lossy();
                let hint = suggestion(name, owner.outline.declared_names().filter(offered));
                Err(LoadFault::Missing(format!("`{file}` has no `{name}`{hint}")))
            }
        }
    }

    /// A path names a declaration if it can, and otherwise a whole module.
    fn target(&mut self, files: &mut Files, from: usize, path: &[String]) -> Result<Target, LoadFault> {
        let parent = &path[..path.len() - 1];
        let name = &path[path.len() - 1];
        let is_root = |segment: &String| matches!(segment.as_str(), "talweg" | "super" | "package");
        if parent.iter().all(is_root) {
            return self.load_path(files, from, path).map(Target::Module);
        }
        match self.load_path(files, from, parent) {
            Ok(module) => self.item(from, module, name),
            Err(LoadFault::Missing(cause)) => match self.load_path(files, from, path) {
                Err(LoadFault::Missing(_)) => Err(LoadFault::Missing(cause)),
                loaded => loaded.map(Target::Module),
            },
            Err(broken) => Err(broken),
        }
    }

    fn resolve_pending(&mut self, files: &mut Files) -> Result<(), Diagnostic> {
        while self.resolved < self.modules.len() {
            self.resolve_imports(files, self.resolved)?;
            self.resolve_inline_paths(files, self.resolved)?;
            self.resolved += 1;
        }
        Ok(())
    }

    fn blame(&self, module: usize, bytes: Range<usize>, fault: LoadFault) -> Diagnostic {
        match fault {
            LoadFault::Missing(cause) => self.modules[module].error((bytes, cause)),
            LoadFault::Broken(diagnostic) => diagnostic,
        }
    }

    fn resolve_imports(&mut self, files: &mut Files, module: usize) -> Result<(), Diagnostic> {
        let outline = Arc::clone(&self.modules[module].outline);
        for import in &outline.imports {
            let target = self
                .target(files, module, &import.path)
                .map_err(|fault| self.blame(module, import.bytes.clone(), fault))?;
            let is_declared = matches!(target, Target::Item { .. }) && outline.declaration(&import.alias).is_some();
            let earlier = self.modules[module].imported.insert(import.alias.clone(), target.clone());
            if is_declared || earlier.is_some_and(|earlier| earlier != target) {
                let message = format!("this file already has a `{}`; import it `as` another name", import.alias);
                return Err(self.modules[module].error((import.bytes.clone(), message)));
            }
        }
        Ok(())
    }

    fn resolve_inline_paths(&mut self, files: &mut Files, module: usize) -> Result<(), Diagnostic> {
        let outline = Arc::clone(&self.modules[module].outline);
        let starts_path = |&at: &usize| {
            outline.is_word(at) && outline.word(at + 1) == "::" && outline.word(at.wrapping_sub(1)) != "::"
        };
        for first in outline.items.iter().cloned().flatten().filter(starts_path) {
            let mut last = first;
            while outline.word(last + 1) == "::" && outline.is_word(last + 2) {
                last += 2;
            }
            let path: Vec<String> = (first..=last).step_by(2).map(|at| outline.word(at).to_owned()).collect();
            let target = match (self.modules[module].imported.get(&path[0]), &path[1..]) {
                (Some(&Target::Module(owner)), [name]) => self.item(module, owner, name),
                _ => self.target(files, module, &path),
            };
            let bytes = outline.bytes(first).start..outline.bytes(last).end;
            match target.map_err(|fault| self.blame(module, bytes.clone(), fault))? {
                Target::Item { module: owner, name } => {
                    self.modules[module].inline_paths.insert(first, (last, linked_name(&name, owner)));
                }
                Target::Module(_) => {
                    return Err(self.modules[module].error((bytes, "this is a module; name something in it".into())));
                }
            }
        }
        Ok(())
    }
}
