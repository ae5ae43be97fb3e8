//! What the library offers, read from its doc comments. The editor and the manual both show this.

use talweg_core::disk;

use crate::{Files, Library};

pub struct Chapter {
    /// `None` for the names that need no import.
    pub module: Option<String>,
    pub summary: String,
    /// Each declaration with its doc comment, and without its body.
    pub items: Vec<String>,
}

pub fn reference() -> Vec<Chapter> {
    let chapter = |module: Option<String>| {
        let path = module.as_ref().map_or(crate::link::PRELUDE.to_owned(), |name| format!("talweg/{name}"));
        let content = Library::EMBEDDED.read(&mut Files::default(), &format!("{path}.wgsl")).ok()?;
        let source = disk::decode(&content.bytes);
        let summary = source.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join("\n");
        let items = source.split("\n\n").filter(|item| item.starts_with("///")).map(without_body).collect();
        Some(Chapter { module, summary, items })
    };
    [None].into_iter().chain(Library::modules_in("talweg").into_iter().map(Some)).filter_map(chapter).collect()
}

fn without_body(item: &str) -> String {
    let body = item.find("\nfn ").and_then(|start| Some(start + item[start..].find(" {")?));
    item[..body.unwrap_or(item.len())].trim_end().to_owned()
}
