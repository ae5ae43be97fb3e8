//! Converting `talweg_language`'s answers into the protocol's JSON.

use std::ops::Range;
use std::path::PathBuf;

use lsp_types::{CompletionItemKind, TextEdit};
use serde_json::{Value, json};
use talweg_core::paths;
use talweg_language::{Completion, Completions, Cursor, Definition, Home, Hover, Kind, Signature};
use talweg_platform::disk;
use talweg_shader::Library;

use super::buffers::{Buffers, range_of};
use super::capabilities::{Capabilities, Format};

pub fn completions(cursor: Cursor, buffers: &Buffers, client: &Capabilities) -> Option<Value> {
    let Completions { typed, items } = cursor.completions(&mut buffers.files());
    let typed = range_of(cursor.text, typed);
    let mut import_place = None;
    let item = |(index, Completion { name, kind, detail, doc, import }): (usize, Completion)| {
        let kind = match kind {
            Kind::Function => CompletionItemKind::FUNCTION,
            Kind::Type if client.takes_any_completion_kind => CompletionItemKind::STRUCT,
            Kind::Type => CompletionItemKind::CLASS,
            Kind::Member => CompletionItemKind::FIELD,
            Kind::Variable => CompletionItemKind::VARIABLE,
            Kind::Constant if client.takes_any_completion_kind => CompletionItemKind::CONSTANT,
            Kind::Constant => CompletionItemKind::VALUE,
            Kind::Module => CompletionItemKind::MODULE,
            Kind::Keyword => CompletionItemKind::KEYWORD,
            Kind::File => CompletionItemKind::FILE,
        };
        let import = import.map(|(byte, line)| {
            TextEdit::new(*import_place.get_or_insert_with(|| range_of(cursor.text, byte..byte)), line)
        });
        json!({
            "label": name,
            "kind": kind,
            "detail": detail,
            "documentation": client.completion_format.documentation(&doc),
            "sortText": format!("{index:05}"),
            "textEdit": TextEdit::new(typed, name),
            "additionalTextEdits": Vec::from_iter(import),
        })
    };
    Some(items.into_iter().enumerate().map(item).collect())
}

pub fn hover(cursor: Cursor, buffers: &Buffers, client: &Capabilities) -> Option<Value> {
    let Hover { bytes, code, doc } = cursor.hover(&mut buffers.files())?;
    let language = if paths::has_extension(cursor.path, "ron") { "ron" } else { "wgsl" };
    let contents = match client.hover_format {
        Format::Markdown => json!({ "kind": "markdown", "value": format!("```{language}\n{code}\n```\n{doc}") }),
        Format::PlainText => json!({ "kind": "plaintext", "value": format!("{code}\n\n{doc}").trim_end() }),
    };
    Some(json!({ "contents": contents, "range": range_of(cursor.text, bytes) }))
}

pub fn signature(cursor: Cursor, buffers: &Buffers, client: &Capabilities) -> Option<Value> {
    let Signature { code, doc, parameters, active } = cursor.signature(&mut buffers.files())?;
    let units = |byte: usize| code[..byte].encode_utf16().count();
    let labelled = |bytes: &Range<usize>| {
        if client.takes_label_offsets {
            json!({ "label": [units(bytes.start), units(bytes.end)] })
        } else {
            json!({ "label": code[bytes.clone()] })
        }
    };
    let parameters: Vec<_> = parameters.iter().map(labelled).collect();
    // The protocol treats an index past the last parameter as the first parameter.
    let active = Some(active).filter(|&active| active < parameters.len() || !client.takes_no_active_parameter);
    let documentation = client.signature_format.documentation(&doc);
    let signature = json!({ "label": code, "documentation": documentation, "parameters": parameters });
    Some(json!({ "signatures": [signature], "activeSignature": 0, "activeParameter": active }))
}

pub fn definition(cursor: Cursor, buffers: &Buffers, _: &Capabilities) -> Option<Value> {
    let Definition { home, line, column, .. } = cursor.definition(&mut buffers.files())?;
    let path = match home {
        Home::File(path) => path,
        Home::Library(module) => copy_of(&module)?,
        Home::Language => return None,
    };
    Some(json!(buffers.locate(&path, line, column, 0)?))
}

/// The folder for copies of the library's modules. They are embedded in the program, and an editor opens only files.
pub fn library_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("talweg").join("library"))
}

fn copy_of(module: &str) -> Option<PathBuf> {
    let path = library_folder()?.join(module).with_extension("wgsl");
    let text = Library::text_of(module);
    if !std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
        std::fs::create_dir_all(path.parent()?).ok()?;
        disk::write_bytes(&path, text.as_bytes()).ok()?;
    }
    Some(path)
}
