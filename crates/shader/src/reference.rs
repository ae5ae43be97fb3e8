//! What the library offers, read from its doc comments. The editor and the manual both show this.

use talweg_core::disk;

use crate::{Files, Library};

pub struct Chapter {
    pub title: String,
    /// `None` for names that need no import.
    pub module: Option<String>,
    pub summary: String,
    /// Each declaration with its doc comment, and without its body.
    pub items: Vec<String>,
}

pub fn reference() -> Vec<Chapter> {
    let chapter = |(title, path, module): (String, String, Option<String>)| {
        let content = Library::EMBEDDED.read(&mut Files::default(), &format!("{path}.wgsl")).ok()?;
        let source = disk::decode(&content.bytes);
        let summary = source.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join("\n");
        let items = source
            .split("\n\n")
            .filter(|item| item.starts_with("///") && !item.starts_with("/// @map"))
            .map(without_body)
            .collect();
        Some(Chapter { title, module, summary, items })
    };
    let built_in = |(title, name): (&str, &str)| (title.to_owned(), format!("contract/{name}"), None);
    let imported = Library::modules_in("talweg")
        .into_iter()
        .map(|name| (format!("talweg::{name}"), format!("talweg/{name}"), Some(name)));
    let of_processes = [("Solvers", "solver"), ("Agents", "agents"), ("Solvers and agents", "process")].map(built_in);
    [built_in(("Built in", "prelude"))].into_iter().chain(imported).chain(of_processes).filter_map(chapter).collect()
}

fn without_body(item: &str) -> String {
    let body = item.find("\nfn ").and_then(|start| Some(start + item[start..].find(" {")?));
    item[..body.unwrap_or(item.len())].trim_end().to_owned()
}
