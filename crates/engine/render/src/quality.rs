//! How well a picture is drawn.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For a slow adapter while things move.
    Draft,
    Full,
}

impl Quality {
    pub(crate) fn pick<T>(self, draft: T, full: T) -> T {
        if self == Self::Draft { draft } else { full }
    }
}
