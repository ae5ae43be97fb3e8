//! Adds, drops and reorders the entities in a scene's text, each with the comments that go with it.

use hecs::Entity;
use talweg_scene::components::IMPLIED;
use talweg_scene::{Scene, Value};

use crate::splice::{indent_before, newline_of, rename, splice};
use crate::syntax::{Entry, Fault, Node};
use crate::{VERSION, read, syntax};

/// Returns the text `original`, changed so that it parses as `scene`.
pub fn to_match(original: &str, scene: &Scene) -> Result<String, Fault> {
    let root = syntax::parse(original)?;
    let saved = read::scene(original, &root)?;
    if let Some(version) = root.entry("version")
        && read::version(original, &root)? != VERSION
    {
        let mut text = original.to_owned();
        text.replace_range(version.value.bytes.clone(), &VERSION.to_string());
        return to_match(&text, scene);
    }
    let list = &root.entry("entities").ok_or_else(|| Fault::new(&root.bytes, "`entities` is missing"))?.value;
    let origins = scene.origins_in(&saved);
    let newline = newline_of(original);
    let SplitList { head_end, parts: old_parts, tail_start } = split_list(original, list);
    // Implied entities come after those that are written, so they are left without a part.
    let old_parts: std::collections::HashMap<_, _> = saved.entities().zip(old_parts).collect();

    let is_implied = |entity: &Entity| {
        origins.get(entity).is_some_and(|old| !old_parts.contains_key(old))
            && scene.edits().copy(*entity, "", 0).len() == 1
    };
    let entities: Vec<_> = scene.entities().collect();
    let unwritten = entities.iter().rev().take_while(|entity| is_implied(entity)).count();
    let mut written = entities.len() - unwritten;
    if !would_imply(scene, &entities[written..]) {
        written = entities.len();
    }

    let outer_indent = indent_before(original, list.bytes.end - 1);
    let indent = list.entries.first().and_then(|first| indent_before(original, first.value.bytes.start));
    let indent = indent.map(str::to_owned).or(outer_indent.map(|outer| format!("{outer}    ")));
    let mut text = original[..head_end].to_owned();
    for (index, &entity) in entities[..written].iter().enumerate() {
        let name = scene.name(entity);
        let known = origins.get(&entity).and_then(|old| Some((*old, old_parts.get(old)?)));
        let (mut part, edits) = match known {
            Some((old, part)) => (part.text(index + 1 < written), scene.values_since(entity, &saved, old)),
            None => {
                let first: String = scene.kinds(entity).iter().take(1).map(|kind| kind.name).collect();
                let bare = format!("(name: {}, {first}: ()),", Value::Text(name.clone()));
                let part = indent.as_ref().map_or(format!(" {bare}"), |indent| format!("{indent}{bare}{newline}"));
                (part, scene.edits().copy(entity, &name, 0))
            }
        };
        if known.is_some_and(|(old, _)| saved.name(old) != name) {
            rename(&mut part, &name, newline)?;
        }
        for edit in &edits {
            splice(&mut part, edit, newline)?;
        }
        text += &part;
    }
    Ok(text + &original[tail_start..])
}

/// Whether a file that left out these last entities would get them back, with their names and in this order.
fn would_imply(scene: &Scene, last: &[Entity]) -> bool {
    let rank = |&entity: &Entity| IMPLIED.iter().position(|kind| kind.name == scene.name(entity));
    let is_alone = |&entity: &Entity| {
        scene.entities().filter(|&other| scene.kinds(other).overlaps(scene.kinds(entity))).count() == 1
    };
    last.iter().map(rank).is_sorted() && last.iter().all(|entity| rank(entity).is_some() && is_alone(entity))
}

/// One entity's text, from the comments above it to the end of its line.
struct Part<'a> {
    through_value: &'a str,
    has_comma: bool,
    rest: &'a str,
}

impl Part<'_> {
    fn text(&self, needs_comma: bool) -> String {
        let comma = if needs_comma && !self.has_comma { "," } else { "" };
        [self.through_value, comma, self.rest].concat()
    }
}

/// The text of the `entities` list, cut into one part for each entity.
struct SplitList<'a> {
    /// The byte at which the first part starts.
    head_end: usize,
    parts: Vec<Part<'a>>,
    /// The byte at which the last part ends.
    tail_start: usize,
}

fn split_list<'a>(text: &'a str, list: &Node) -> SplitList<'a> {
    let past_line = |at: usize| {
        let line = text[at..].split_inclusive('\n').next().unwrap_or_default();
        if line.trim().is_empty() || line.trim_start().starts_with("//") { at + line.len() } else { at }
    };
    let head_end = past_line(list.bytes.start + 1);
    let mut start = head_end;
    let mut parts = Vec::new();
    for Entry { value, comma_end, .. } in &list.entries {
        let end = past_line(comma_end.unwrap_or(value.bytes.end));
        parts.push(Part {
            through_value: &text[start..value.bytes.end],
            has_comma: comma_end.is_some(),
            rest: &text[value.bytes.end..end],
        });
        start = end;
    }
    SplitList { head_end, parts, tail_start: start }
}
