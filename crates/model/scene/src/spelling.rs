//! Names that users spell in more than one way.

/// Replaces `color` with `colour`, so that a user may type either.
pub fn with_colour(typed: &str) -> String {
    typed.replace("color", "colour")
}

/// Whether two names are equal once `color` is read as `colour`.
pub fn same_name(a: &str, b: &str) -> bool {
    a == b || (a.len() != b.len() && with_colour(a) == with_colour(b))
}
