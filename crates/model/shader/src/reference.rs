//! What the library offers, read from its doc comments. The editor and the manual both show this.

use talweg_core::{Files, text};

use crate::Library;

pub struct Chapter {
    pub title: String,
    /// The module to import, or `None` for names that need no import.
    pub module: Option<String>,
    pub summary: String,
    /// Each declaration with its doc comment, and without its body.
    pub items: Vec<String>,
}

pub fn reference() -> Vec<Chapter> {
    let mut chapters = Vec::new();
    chapters.extend(read_chapter("Built in", "contract/prelude", None));
    for name in Library::modules_in("talweg") {
        chapters.extend(read_chapter(&format!("talweg::{name}"), &format!("talweg/{name}"), Some(name)));
    }
    for (title, name) in [
        ("Image shaders", "image"),
        ("Solvers", "solver"),
        ("Agents", "agents"),
        ("Agents that meet", "meeting"),
        ("Solvers, agents and systems", "process"),
        ("Systems", "systems"),
    ] {
        chapters.extend(read_chapter(title, &format!("contract/{name}"), None));
    }
    if let Some(systems) = chapters.last_mut() {
        systems.items.extend(crate::Component::built_in().map(|component| component.as_wgsl().trim_end().to_owned()));
    }
    chapters
}

fn read_chapter(title: &str, path: &str, module: Option<String>) -> Option<Chapter> {
    let content = Library::EMBEDDED.read(&mut Files::empty(), &format!("{path}.wgsl")).ok()?;
    let source = text::decode(&content.bytes);
    let summary = source.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join("\n");
    let items = source
        .split("\n\n")
        .filter(|item| item.starts_with("///") && !item.starts_with("/// @"))
        .map(without_body)
        .collect();
    Some(Chapter { title: title.to_owned(), module, summary, items })
}

fn without_body(item: &str) -> String {
    let body = item.find("\nfn ").and_then(|start| Some(start + item[start..].find(" {")?));
    item[..body.unwrap_or(item.len())].trim_end().to_owned()
}
