//! Just enough of WGSL's lexical grammar to find names, braces and comments.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// One character, or `::`.
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub bytes: Range<usize>,
}

/// A fault at some bytes of the file being read.
pub type Fault = (Range<usize>, String);

#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    /// The text of each `///` comment, after the slashes.
    pub doc_lines: Vec<Range<usize>>,
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn lex(text: &str) -> Result<Lexed, Fault> {
    let mut lexed = Lexed::default();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let run = |keep: fn(char) -> bool| rest.find(|c| !keep(c)).unwrap_or(rest.len());
        let (kind, len) = if rest.starts_with("//") {
            let len = run(|c| !ends_line(c));
            if rest.starts_with("///") && !rest.starts_with("////") {
                lexed.doc_lines.push(at + 3..at + len);
            }
            (None, len)
        } else if rest.starts_with("/*") {
            (None, block_comment_len(rest).ok_or((at..at + 2, "this comment is never closed".to_owned()))?)
        } else if first.is_whitespace() || matches!(first, '\u{200e}' | '\u{200f}') {
            (None, first.len_utf8())
        } else if first.is_ascii_digit() {
            (Some(Kind::Number), run(|c| c.is_ascii_alphanumeric() || c == '.'))
        } else if first == '_' || unicode_ident::is_xid_start(first) {
            (Some(Kind::Word), run(unicode_ident::is_xid_continue))
        } else if first == '\0' || first == '\u{fffd}' {
            return Err((at..at, "this is not UTF-8 text; save the file as UTF-8".to_owned()));
        } else {
            (Some(Kind::Symbol), if rest.starts_with("::") { 2 } else { first.len_utf8() })
        };
        lexed.tokens.extend(kind.map(|kind| Token { kind, bytes: at..at + len }));
        at += len;
    }
    Ok(lexed)
}

fn block_comment_len(text: &str) -> Option<usize> {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 {
        let (change, len) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (1, 2),
            b"*/" => (-1, 2),
            _ => (0, 1),
        };
        depth += change;
        at += len;
    }
    Some(at)
}
