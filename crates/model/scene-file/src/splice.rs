//! Writes changed values into the text of one entity, and keeps the user's layout and comments.

use std::ops::Range;

use talweg_scene::{Change, Edit, Slot, Value};

use crate::syntax::{Entry, Fault, Node};
use crate::{read, syntax};

/// The longest list that stays on one line. A longer one gets a line per item, so a new stroke is one line of a diff.
const LONGEST_LIST_CHARS: usize = 80;

/// Whether an edit is in the text yet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Done,
    /// The text was only prepared for the edit, which must be tried again on a fresh parse.
    Retry,
}

/// Lets `change` work on the text of one entity, which may have comments around it and a comma after it.
fn edit_entity<T>(part: &mut String, newline: &str, change: impl FnOnce(&mut String, &Node) -> T) -> Result<T, Fault> {
    let opening = format!("[{newline}");
    let mut text = format!("{opening}{part}]");
    let list = syntax::parse(&text)?;
    let entity = list.entries.first().ok_or_else(|| Fault::new(&list.bytes, "an entity is missing"))?;
    let outcome = change(&mut text, &entity.value);
    *part = text[opening.len()..text.len() - 1].to_owned();
    Ok(outcome)
}

pub fn rename(part: &mut String, name: &str, newline: &str) -> Result<(), Fault> {
    edit_entity(part, newline, |text, entity| {
        if let Some(entry) = entity.entry("name") {
            replace(text, entry.value.bytes.clone(), &name.into());
        }
    })
}

pub fn splice(part: &mut String, edit: &Edit, newline: &str) -> Result<(), Fault> {
    loop {
        let progress = edit_entity(part, newline, |text, entity| apply_change(text, entity, &edit.change))?;
        if progress == Progress::Done {
            return Ok(());
        }
    }
}

fn apply_change(text: &mut String, entity: &Node, change: &Change) -> Progress {
    let needs_marker = matches!(
        change,
        Change::Attach(_) | Change::Set(Slot::Field(_), Some(_)) | Change::Set(Slot::Component(_), None)
    );
    // An entity that has only the user's components is a marker without saying so.
    if needs_marker && read::components_of(entity).is_ok_and(|components| components.is_empty()) {
        append(text, entity, "marker: ()");
        return Progress::Retry;
    }
    match change {
        Change::Set(Slot::Component(name), Some(_)) if entity.entry(name).is_some() => {}
        Change::Set(Slot::Component(name), Some(_)) => append(text, entity, &format!("{name}: ()")),
        Change::Set(slot, value) => return write(text, entity, slot, value.as_ref()),
        Change::Attach(kind) => append(text, entity, &format!("{}: ()", kind.name)),
        Change::Detach(kind) => {
            if let Some(entry) = entity.entry(kind.name) {
                remove(text, entry);
            }
        }
        _ => {}
    }
    Progress::Done
}

/// Writes a slot's value, unless a repeated entry must be removed or a missing table added first.
fn write(text: &mut String, entity: &Node, slot: &Slot, value: Option<&Value>) -> Progress {
    let (parents, key) = read::slot_parents(entity, slot);
    let entries = read::slot_entries(entity, slot);
    if let [_, .., repeat] = entries[..] {
        remove(text, repeat);
        return Progress::Retry;
    }
    let Some(parent) = parents.first() else {
        let Some(table) = read::table_of(slot) else { return Progress::Done };
        let newline = newline_of(text);
        let braces = match entity.entries.last().and_then(|last| indent_before(text, last.key_bytes.start)) {
            Some(indent) => format!("{{{newline}{indent}}}"),
            None => "{}".to_owned(),
        };
        append(text, entity, &format!("{table}: {braces}"));
        return Progress::Retry;
    };
    match (entries.first(), value) {
        (Some(entry), Some(value)) => replace(text, entry.value.bytes.clone(), value),
        (Some(entry), None) => remove(text, entry),
        (None, Some(value)) => {
            let key = if read::table_of(slot).is_some() { Value::Text(key).to_string() } else { key };
            let at = parent.entries.last().map_or(parent.bytes.start, |last| last.key_bytes.start);
            append(text, parent, &format!("{key}: {}", format_value(text, at, value)));
        }
        (None, None) => {}
    }
    Progress::Done
}

/// The RON for a value, indented to suit the line that holds byte `at`.
fn format_value(text: &str, at: usize, value: &Value) -> String {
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

/// The indentation before byte `at`, if only whitespace precedes that byte on its line.
pub fn indent_before(text: &str, at: usize) -> Option<&str> {
    let lead = &text[line_start(text, at)..at];
    lead.trim().is_empty().then_some(lead)
}

/// The comments in a stretch of source, each followed by a newline or a space so that code can come next.
fn comments_in(text: &str, bytes: Range<usize>) -> String {
    let mut rest = &text[bytes];
    let mut comments = String::new();
    while let Some(start) = rest.find(['/', '"', 'r']) {
        rest = &rest[start..];
        if !rest.starts_with('/') {
            rest = past_string(rest).unwrap_or(&rest[1..]);
            continue;
        }
        let is_line_comment = rest.starts_with("//");
        let end =
            if is_line_comment { rest.lines().next().map_or(rest.len(), str::len) } else { block_comment_len(rest) };
        comments.push_str(&rest[..end]);
        comments.push_str(if is_line_comment { newline_of(text) } else { " " });
        rest = &rest[end..];
    }
    comments
}

/// What follows the plain or raw string that `text` starts with. `None` if `text` starts with no string.
fn past_string(text: &str) -> Option<&str> {
    let mut reader = ron::Deserializer::from_str(text).ok()?;
    <String as serde::Deserialize>::deserialize(&mut reader).ok()?;
    Some(&text[text.len() - reader.remainder().len()..])
}

/// The length in bytes of the block comment that `text` starts with. Block comments nest, and the star that opens one
/// cannot also close it.
fn block_comment_len(text: &str) -> usize {
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 && at < text.len() {
        match text.as_bytes()[at..] {
            [b'/', b'*', ..] => {
                at += 2;
                depth += 1;
            }
            [b'*', b'/', ..] => {
                at += 2;
                depth -= 1;
            }
            _ => at += 1,
        }
    }
    at.min(text.len())
}

fn replace(text: &mut String, bytes: Range<usize>, value: &Value) {
    let comments = comments_in(text, bytes.clone());
    let spelling = format_value(text, bytes.start, value);
    text.replace_range(bytes, &(comments + &spelling));
}

/// Removes an entry but keeps its comments. The line goes too if nothing else is on it.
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
            start = line_start(text, start);
            end += newline.len();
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
    if let Some(last) = last
        && last.comma_end.is_none()
    {
        text.insert(last.value.bytes.end, ',');
    }
}
