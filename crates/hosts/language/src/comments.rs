//! Commenting lines out, and in again.

use std::ops::Range;

/// Toggles every line that `selection` touches, and returns the bytes of those lines as they then are.
pub fn toggle_comments(text: &mut String, selection: Range<usize>) -> Range<usize> {
    let start = text[..selection.start].rfind('\n').map_or(0, |at| at + 1);
    // A selection that ends at the start of a line leaves that line out.
    let last = selection.end - usize::from(text[selection].ends_with('\n'));
    let end = text[last..].find('\n').map_or(text.len(), |at| last + at);
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let written = || text[start..end].split('\n').filter(|line| indent_of(line) < line.len());
    // A doc comment holds hints, so it is commented out like code.
    let are_comments =
        written().map(|line| &line[indent_of(line)..]).all(|code| code.starts_with("//") && !code.starts_with("///"));
    let least_indent = written().map(indent_of).min().unwrap_or(0);
    let toggled = |line: &str| match line.split_at(indent_of(line)) {
        (_, "") => line.to_owned(),
        (indent, code) if are_comments => format!("{indent}{}", code.strip_prefix("// ").unwrap_or(&code[2..])),
        _ => format!("{}// {}", &line[..least_indent], &line[least_indent..]),
    };
    let lines = text[start..end].split('\n').map(toggled).collect::<Vec<_>>().join("\n");
    text.replace_range(start..end, &lines);
    start..start + lines.len()
}
