//! Finding modules that import each other. A module and its own submodules count as one, as they do for privacy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Context;
use syn::visit;
use syn::visit::Visit;

type ModulePath = Vec<String>;

#[derive(Default)]
struct Module {
    /// The path, as written, of each name that the module imports.
    imports: BTreeMap<String, Vec<String>>,
    /// Every path in the module's imports and code.
    paths: Vec<Vec<String>>,
    children: Vec<String>,
}

impl Module {
    fn add_import(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        let (ident, name) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_import(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_import(path.clone(), item);
                }
                return;
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(name) => (&name.ident, &name.ident),
            syn::UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.push(ident.to_string());
        self.imports.insert(name.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_import(Vec::new(), &item.tree);
    }

    /// Skips inline modules, since the only ones are tests.
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_none() {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<ModulePath, Module>);

impl Crate {
    /// Reads the module in `file`, and its submodules from `folder`.
    fn read(&mut self, file: &Path, folder: &Path, module_path: ModulePath) -> anyhow::Result<()> {
        let mut module = Module::default();
        module
            .visit_file(&syn::parse_file(&std::fs::read_to_string(file)?).with_context(|| file.display().to_string())?);
        for child in &module.children {
            let flat = folder.join(format!("{child}.rs"));
            let folder = folder.join(child);
            self.read(
                &if flat.exists() { flat } else { folder.join("mod.rs") },
                &folder,
                [&module_path[..], std::slice::from_ref(child)].concat(),
            )?;
        }
        self.0.insert(module_path, module);
        Ok(())
    }

    /// The module that defines what a path names, through any re-exports. For another crate's item, the importing module.
    fn resolve(&self, mut at: ModulePath, path: &[String]) -> ModulePath {
        for (index, name) in path.iter().enumerate() {
            let module = &self.0[&at];
            match (name.as_str(), module.imports.get(name)) {
                ("crate", _) => at.clear(),
                ("super", _) => _ = at.pop(),
                ("self", _) => {}
                _ if module.children.contains(name) => at.push(name.clone()),
                (_, Some(imported)) if imported[0] != *name => {
                    return self.resolve(at, &[imported, &path[index + 1..]].concat());
                }
                _ => break,
            }
        }
        at
    }

    /// Each group of sibling modules that lead back to themselves.
    fn cycles(&self) -> BTreeSet<BTreeSet<String>> {
        let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (user, module) in &self.0 {
            for used in module.paths.iter().map(|path| self.resolve(user.clone(), path)) {
                if let Some(depth) = user.iter().zip(&used).position(|(a, b)| a != b) {
                    uses.entry(user[..=depth].join("/")).or_default().insert(used[..=depth].join("/"));
                }
            }
        }
        let reached_from = |start: &String| {
            let mut reached = BTreeSet::new();
            let mut pending = vec![start];
            while let Some(next) = pending.pop() {
                pending.extend(uses.get(next).into_iter().flatten().filter(|&used| reached.insert(used.clone())));
            }
            reached
        };
        let cycle_of = |start: &String| {
            reached_from(start).into_iter().filter(|other| reached_from(other).contains(start)).collect()
        };
        uses.keys().map(cycle_of).filter(|cycle: &BTreeSet<_>| !cycle.is_empty()).collect()
    }
}

/// Describes each import cycle. `crates` is a folder with a subfolder for each crate.
pub fn faults(crates: &Path) -> anyhow::Result<Vec<String>> {
    let mut faults = Vec::new();
    for folder in std::fs::read_dir(crates)?.flatten().map(|entry| entry.path().join("src")).filter(|src| src.is_dir())
    {
        let mut modules = Crate(BTreeMap::new());
        let library = folder.join("lib.rs");
        modules.read(&if library.exists() { library } else { folder.join("main.rs") }, &folder, Vec::new())?;
        let describe =
            |cycle| format!("{}: these import each other: {}", folder.display(), Vec::from_iter(cycle).join(", "));
        faults.extend(modules.cycles().into_iter().map(describe));
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_found_through_re_exports_and_paths_in_code() -> anyhow::Result<()> {
        let crates = tempfile::tempdir()?;
        let write = |name: &str, text: &str| std::fs::write(crates.path().join("one/src").join(name), text);
        std::fs::create_dir_all(crates.path().join("one/src/b"))?;
        write("lib.rs", "mod a; mod b; mod c; pub use b::B;")?;
        write("a.rs", "use crate::{B, c::C};")?;
        write("b/mod.rs", "mod inner; pub use inner::B;")?;
        write("b/inner.rs", "use super::*;")?;
        write("c.rs", "use crate::B;")?;
        assert_eq!(faults(crates.path())?, [""; 0]);
        write("b/inner.rs", "fn f() { crate::c::g() }")?;
        assert!(matches!(&faults(crates.path())?[..], [only] if only.ends_with("each other: b, c")));
        Ok(())
    }
}
