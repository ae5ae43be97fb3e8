//! Saving by splicing changed values into the user's own text.

use std::ops::Range;

use super::read;
use super::syntax::{self, Entry, Fault, Node};
use crate::schema::ComponentKind;
use crate::{Edit, Scene, Slot, Value};

/// `original`, changed so that it reads as `scene`.
pub fn to_match(original: &str, scene: &Scene) -> Result<String, Fault> {
    let saved = read::scene(original, &syntax::parse(original)?)?;
    let mut text = original.to_owned();
    for edit in scene.edits_since(&saved) {
        let kind = scene.kind(scene.find(&edit.entity).map_err(|cause| Fault::new(&(0..0), cause))?);
        while !splice(&mut text, &edit, kind)? {}
    }
    Ok(text)
}

/// Writes an edit and returns true, or else adds the missing thing that will hold it and returns false.
fn splice(text: &mut String, edit: &Edit, kind: &ComponentKind) -> Result<bool, Fault> {
    let root = syntax::parse(text)?;
    let quoted = |name: &str| Value::Text(name.to_owned()).to_string();
    let Some(entity) = read::entity_node(text, &root, &edit.entity) else {
        let list = root.entry("entities").ok_or_else(|| Fault::new(&root.bytes, "`entities` is missing"))?;
        append(text, &list.value, &format!("(name: {}, {}: ())", quoted(&edit.entity), kind.name));
        return Ok(false);
    };
    let Some(parent) = read::slot_parent(entity, &edit.slot) else {
        let newline = newline_of(text);
        let braces = match entity.entries.last().and_then(|last| indent_before(text, last.key_bytes.start)) {
            Some(indent) => format!("{{{newline}{indent}}}"),
            None => "{}".to_owned(),
        };
        append(text, entity, &format!("parameters: {braces}"));
        return Ok(false);
    };
    match (read::slot_entry(entity, &edit.slot), &edit.value) {
        (Some(entry), Some(value)) => replace(text, entry.value.bytes.clone(), value),
        (Some(entry), None) => remove(text, entry),
        (None, Some(value)) => {
            let key = if let Slot::Parameter(name) = &edit.slot { quoted(name) } else { edit.slot.to_string() };
            append(text, parent, &format!("{key}: {value}"));
        }
        (None, None) => {}
    }
    Ok(true)
}

fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The indentation before `at`, if nothing else comes before it on its line.
fn indent_before(text: &str, at: usize) -> Option<&str> {
    Some(&text[line_start(text, at)..at]).filter(|lead| lead.trim().is_empty())
}

/// The comments in a stretch of source that holds no string, each followed by what it takes to end it.
fn comments_in(text: &str, bytes: Range<usize>) -> String {
    let mut rest = if text[bytes.clone()].starts_with(['"', 'r']) { "" } else { &text[bytes] };
    let mut comments = String::new();
    while let Some(start) = rest.find('/') {
        rest = &rest[start..];
        let (end, after) = if rest.starts_with("//") {
            (rest.find(['\r', '\n']).unwrap_or(rest.len()), newline_of(text))
        } else {
            // Block comments nest.
            let balanced = |&end: &usize| rest[..end].matches("/*").count() == rest[..end].matches("*/").count();
            (rest.match_indices("*/").map(|(at, _)| at + 2).find(balanced).unwrap_or(rest.len()), " ")
        };
        comments.extend([&rest[..end], after]);
        rest = &rest[end..];
    }
    comments
}

fn replace(text: &mut String, bytes: Range<usize>, value: &Value) {
    let comments = comments_in(text, bytes.clone());
    text.replace_range(bytes, &format!("{comments}{value}"));
}

/// Takes an entry out, with its line if it has that to itself.
fn remove(text: &mut String, entry: &Entry) {
    let mut start = entry.key_bytes.start;
    let mut end = entry.comma_end.unwrap_or(entry.value.bytes.end);
    let value = entry.value.bytes.clone();
    let comments =
        [entry.key_bytes.end..value.start, value.clone(), value.end..end].map(|part| comments_in(text, part));
    let comments = comments.concat();
    end = text.len() - text[end..].trim_start_matches([' ', '\t']).len();
    let newline = newline_of(text);
    if indent_before(text, start).is_some() {
        if comments.is_empty() && text[end..].starts_with(newline) {
            (start, end) = (line_start(text, start), end + newline.len());
        }
    } else if entry.comma_end.is_none() {
        start = text[..start].strip_suffix(", ").map_or(start, str::len);
    }
    text.replace_range(start..end, &comments);
}

/// Adds a last entry to a struct, map or list, laid out as its neighbours are.
fn append(text: &mut String, parent: &Node, entry: &str) {
    let close = parent.bytes.end - 1;
    let last = parent.entries.last();
    let (at, addition) = match (indent_before(text, close), last) {
        (Some(outer), _) => {
            let indent = last.and_then(|last| indent_before(text, last.key_bytes.start));
            let indent = indent.map_or_else(|| format!("{outer}    "), str::to_owned);
            (line_start(text, close), format!("{indent}{entry},{}", newline_of(text)))
        }
        (None, Some(last)) => (last.comma_end.unwrap_or(last.value.bytes.end), format!(" {entry}")),
        (None, None) => (close, entry.to_owned()),
    };
    text.insert_str(at, &addition);
    if let Some(last) = last.filter(|last| last.comma_end.is_none()) {
        text.insert(last.value.bytes.end, ',');
    }
}
