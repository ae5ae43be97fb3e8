//! Messages that point at a place in a user's file.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A position in a text file. Lines and columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextPosition {
    pub line: usize,
    pub column: usize,
    /// How many characters of the line the fault covers.
    pub chars: usize,
    /// The line, with carets under the fault on a second line.
    pub excerpt: Box<str>,
}

impl TextPosition {
    /// Generated files can be one enormous line, so an excerpt shows this many characters each way.
    const REACH_CHARS: usize = 80;

    pub fn of(text: &str, bytes: Range<usize>) -> Self {
        let start = text.floor_char_boundary(bytes.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(bytes.end).clamp(start, line_end);

        let before = &text[line_start..start];
        let column = before.chars().count() + 1;
        let shown = |part: &str, skip: usize| -> String {
            part.chars().skip(skip).take(Self::REACH_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
        };
        let lead = shown(before, (column - 1).saturating_sub(Self::REACH_CHARS));
        let indent = " ".repeat(lead.chars().count());
        let chars = text[start..end].chars().count();
        let carets = "^".repeat(chars.clamp(1, Self::REACH_CHARS));
        let excerpt = format!("{lead}{}\n{indent}{carets}", shown(&text[start..line_end], 0)).into();
        Self { line: text[..line_start].matches('\n').count() + 1, column, chars, excerpt }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: PathBuf,
    pub place: Option<TextPosition>,
    pub message: String,
}

impl Diagnostic {
    /// An error about a file as a whole.
    pub fn in_file(file: &Path, message: impl fmt::Display) -> Self {
        Self { severity: Severity::Error, file: file.to_owned(), place: None, message: message.to_string() }
    }

    /// An error about some bytes of `text`, the content of `file`.
    pub fn at(file: &Path, text: &str, bytes: Range<usize>, message: impl fmt::Display) -> Self {
        Self { place: Some(TextPosition::of(text, bytes)), ..Self::in_file(file, message) }
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// A copy of this diagnostic with another message.
    pub fn with_message(&self, message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), ..self.clone() }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(TextPosition { line, column, .. }) = &self.place {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}: {}", self.severity, self.message)?;
        if let Some(place) = &self.place {
            for line in place.excerpt.lines() {
                write!(f, "\n    {line}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// A clause that ends a message about an unknown name: the nearest valid one, or else all of them.
pub fn suggestion<S: AsRef<str>>(typed: &str, valid: impl IntoIterator<Item = S>) -> String {
    const MAX_LISTED: usize = 24;
    let valid: Vec<String> = valid.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    match valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) >= 0.5 => format!("; did you mean `{nearest}`?"),
        Some(_) if valid.len() <= MAX_LISTED => format!("; expected one of: {}", valid.join(", ")),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_excerpts_drop_the_line_ending() {
        let text = "one\r\nhöhe = x;\r\n";
        let at = text.find('x').unwrap();
        assert_eq!(
            TextPosition::of(text, at..at + 1),
            TextPosition { line: 2, column: 8, chars: 1, excerpt: "höhe = x;\n       ^".into() }
        );
    }

    #[test]
    fn a_span_past_the_end_points_at_the_end() {
        assert_eq!(TextPosition::of("ab", 7..9).column, 3);
    }
}
