//! A RON document as a tree of byte ranges: all that reading and rewriting need to know of its syntax.

use std::ops::Range;

use ron2::ast::{Expr, StructBody, StructField};
use talweg_scene::Value;
use talweg_scene::schema::same_name;

use crate::nesting::Depth;

#[derive(Debug)]
pub struct Fault {
    pub bytes: Range<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(bytes: &Range<usize>, message: impl Into<String>) -> Self {
        Self { bytes: bytes.clone(), message: message.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `(name: value)`
    Struct,
    /// `{"name": value}`
    Map,
    /// `[value]`
    List,
    Leaf,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    pub bytes: Range<usize>,
    pub entries: Vec<Entry>,
}

/// A member of a struct, map or list. In a list the key is empty.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_bytes: Range<usize>,
    pub value: Node,
    pub comma_end: Option<usize>,
}

impl Node {
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let exact = self.entries.iter().find(|entry| entry.key == key);
        exact.or_else(|| self.entries.iter().find(|entry| self.form == Form::Struct && same_name(&entry.key, key)))
    }

    pub fn value(&self, text: &str) -> Result<Value, Fault> {
        let source = &text[self.bytes.clone()];
        ron::from_str(source).map_err(|error| {
            if source.chars().all(char::is_alphabetic) {
                Fault::new(&self.bytes, format!("expected true, false or text in quotes: \"{source}\""))
            } else {
                Fault::new(&self.bytes, error.code.to_string())
            }
        })
    }
}

/// Checks the syntax with `ron`, which stops at its first error. Text from a user must pass this check before `parse`,
/// because `ron2` tries to carry on after an error, and deep in nested values it never finishes.
pub fn check(text: &str) -> Result<(), Fault> {
    let options = ron::Options::default().without_recursion_limit();
    let Err(error) = options.from_str_seed(text, Depth::OUTERMOST) else { return Ok(()) };
    let message = match error.code {
        ron::Error::Eof if ron::Deserializer::from_str(text).is_ok_and(|mut blank| blank.end().is_ok()) => {
            "the file holds no scene".to_owned()
        }
        ron::Error::SuggestRawIdentifier(word) if word.starts_with(|c: char| c.is_ascii_digit()) => {
            "a comma ends a value; write a decimal with a point, as in 1.5, and a pair in parentheses".to_owned()
        }
        ron::Error::InvalidEscape(_) => {
            "in quotes, a backslash starts an escape; write a path with / or with \\\\".to_owned()
        }
        code => code.to_string(),
    };
    let place = error.span.end;
    let line_start: usize = text.split_inclusive('\n').take(place.line - 1).map(str::len).sum();
    let at = line_start + text[line_start..].chars().take(place.col - 1).map(char::len_utf8).sum::<usize>();
    Err(Fault::new(&(at..at), message))
}

pub fn parse(text: &str) -> Result<Node, Fault> {
    let parsed = with_whole_numbers(text);
    let document = ron2::ast::parse_document(&parsed)
        .map_err(|error| Fault::new(&bytes_of(error.span()), error.kind().to_string()))?;
    let root = document.value.ok_or_else(|| Fault::new(&(0..0), "the file holds no scene"))?;
    Ok(node(text, &root))
}

/// Replaces each point that has a digit on one side only with a `0`. `ron2` refuses `.5` and `1.`, which `ron` and WGSL
/// accept. Only byte ranges are taken from `ron2`, so the changed values do no harm.
fn with_whole_numbers(text: &str) -> String {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_bare_point = |at: usize, c: char| c == '.' && is_digit(at.wrapping_sub(1)) != is_digit(at + 1);
    text.char_indices().map(|(at, c)| if is_bare_point(at, c) { '0' } else { c }).collect()
}

fn bytes_of(span: &ron2::error::Span) -> Range<usize> {
    span.start_offset..span.end_offset
}

fn node(text: &str, expr: &Expr) -> Node {
    let entry = |key: String, key_bytes, value: &Expr, comma: &Option<ron2::error::Span>| Entry {
        key,
        key_bytes,
        value: node(text, value),
        comma_end: comma.as_ref().map(|comma| comma.end_offset),
    };
    let fields = |fields: &[StructField]| {
        let field = |f: &StructField| entry(f.name.name.to_string(), bytes_of(&f.name.span), &f.value, &f.comma);
        (Form::Struct, fields.iter().map(field).collect())
    };
    let (form, entries) = match expr {
        Expr::Unit(_) => fields(&[]),
        Expr::Tuple(tuple) if tuple.elements.is_empty() => fields(&[]),
        Expr::AnonStruct(anonymous) => fields(&anonymous.fields),
        Expr::Struct(named) => match &named.body {
            Some(StructBody::Fields(body)) => fields(&body.fields),
            Some(StructBody::Tuple(body)) if body.elements.is_empty() => fields(&[]),
            _ => (Form::Leaf, Vec::new()),
        },
        Expr::Seq(list) => {
            let items = list.items.iter().map(|item| {
                let start = item.expr.span().start_offset;
                entry(String::new(), start..start, &item.expr, &item.comma)
            });
            (Form::List, items.collect())
        }
        Expr::Map(map) => {
            let pairs = map.entries.iter().map(|pair| {
                let key_bytes = bytes_of(pair.key.span());
                let key = &text[key_bytes.clone()];
                entry(ron::from_str(key).unwrap_or_else(|_| key.to_owned()), key_bytes, &pair.value, &pair.comma)
            });
            (Form::Map, pairs.collect())
        }
        _ => (Form::Leaf, Vec::new()),
    };
    Node { form, bytes: bytes_of(expr.span()), entries }
}
