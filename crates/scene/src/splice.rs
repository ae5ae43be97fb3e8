//! Saving's smaller moves: writing changed values into the user's own text of one entity.

use std::ops::Range;

use talweg_core::{Change, Edit, Slot, Value};

use crate::read;
use crate::syntax::{self, Entry, Fault, Node};

/// A list that is longer than this gets a line for each item, so that a new stroke is one new line of a diff.
const LONGEST_LIST_CHARS: usize = 80;

/// Lets `change` work on the text of one entity, which may have comments around it and a comma after it.
fn within<T>(part: &mut String, newline: &str, change: impl FnOnce(&mut String, &Node) -> T) -> Result<T, Fault> {
    let opening = format!("[{newline}");
    let mut text = format!("{opening}{part}]");
    let list = syntax::parse(&text)?;
    let entity = list.entries.first().ok_or_else(|| Fault::new(&list.bytes, "an entity is missing"))?;
    let outcome = change(&mut text, &entity.value);
    *part = text[opening.len()..text.len() - 1].to_owned();
    Ok(outcome)
}

pub fn rename(part: &mut String, name: &str, newline: &str) -> Result<(), Fault> {
    within(part, newline, |text, entity| {
        entity.entry("name").into_iter().for_each(|entry| replace(text, entry.value.bytes.clone(), &name.into()));
    })
}

pub fn splice(part: &mut String, edit: &Edit, newline: &str) -> Result<(), Fault> {
    while !within(part, newline, |text, entity| match &edit.change {
        Change::Set(slot, value) => write(text, entity, slot, value.as_ref()),
        Change::Attach(kind) => {
            append(text, entity, &format!("{}: ()", kind.name));
            true
        }
        Change::Detach(kind) => {
            entity.entry(kind.name).into_iter().for_each(|entry| remove(text, entry));
            true
        }
        _ => true,
    })? {}
    Ok(())
}

/// Writes a value and returns true, or else prepares the text for that and returns false.
fn write(text: &mut String, entity: &Node, slot: &Slot, value: Option<&Value>) -> bool {
    let (parents, key) = read::slot_parents(entity, slot);
    let entries = read::slot_entries(entity, slot);
    if let [_, .., repeat] = entries[..] {
        remove(text, repeat);
        return false;
    }
    let Some(parent) = parents.first() else {
        let Some(table) = read::table_of(slot) else { return true };
        let newline = newline_of(text);
        let braces = match entity.entries.last().and_then(|last| indent_before(text, last.key_bytes.start)) {
            Some(indent) => format!("{{{newline}{indent}}}"),
            None => "{}".to_owned(),
        };
        append(text, entity, &format!("{table}: {braces}"));
        return false;
    };
    match (entries.first(), value) {
        (Some(entry), Some(value)) => replace(text, entry.value.bytes.clone(), value),
        (Some(entry), None) => remove(text, entry),
        (None, Some(value)) => {
            let key = if read::table_of(slot).is_some() { Value::Text(key).to_string() } else { key };
            let at = parent.entries.last().map_or(parent.bytes.start, |last| last.key_bytes.start);
            append(text, parent, &format!("{key}: {}", spelled(text, at, value)));
        }
        (None, None) => {}
    }
    true
}

/// A value as it is to be written on the line of `at`.
fn spelled(text: &str, at: usize, value: &Value) -> String {
    match (value, value.to_string()) {
        (Value::List(items), long) if long.len() > LONGEST_LIST_CHARS => {
            let line = &text[line_start(text, at)..at];
            let newline = newline_of(text);
            let indent = &line[..line.len() - line.trim_start().len()];
            let lines: String = items.iter().map(|item| format!("{indent}    {item},{newline}")).collect();
            format!("[{newline}{lines}{indent}]")
        }
        (_, short) => short,
    }
}

pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The indentation before `at`, if nothing else comes before it on its line.
pub fn indent_before(text: &str, at: usize) -> Option<&str> {
    Some(&text[line_start(text, at)..at]).filter(|lead| lead.trim().is_empty())
}

/// The comments in a stretch of source, each followed by what it takes to end it.
fn comments_in(text: &str, bytes: Range<usize>) -> String {
    let mut rest = &text[bytes];
    let mut comments = String::new();
    while let Some(start) = rest.find(['/', '"', 'r']) {
        rest = &rest[start..];
        if !rest.starts_with('/') {
            rest = past_string(rest).unwrap_or(&rest[1..]);
            continue;
        }
        let (end, after) = match rest.starts_with("//") {
            true => (rest.lines().next().map_or(rest.len(), str::len), newline_of(text)),
            false => (block_comment_len(rest), " "),
        };
        comments.extend([&rest[..end], after]);
        rest = &rest[end..];
    }
    comments
}

/// What follows the plain or raw string that `text` starts with, if it does.
fn past_string(text: &str) -> Option<&str> {
    let mut reader = ron::Deserializer::from_str(text).ok()?;
    <String as serde::Deserialize>::deserialize(&mut reader).ok()?;
    Some(&text[text.len() - reader.remainder().len()..])
}

/// Block comments nest, and the star that opens one cannot also close it.
fn block_comment_len(text: &str) -> usize {
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 && at < text.len() {
        (at, depth) = match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at.min(text.len())
}

fn replace(text: &mut String, bytes: Range<usize>, value: &Value) {
    let comments = comments_in(text, bytes.clone());
    let spelling = spelled(text, bytes.start, value);
    text.replace_range(bytes, &(comments + &spelling));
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
