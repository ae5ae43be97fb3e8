//! What each stage of a build did.

use std::borrow::Cow;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct StageReport {
    /// For a step of the stack, its entity's name.
    pub name: String,
    /// For a step of the stack, its component's name; otherwise the same as `name`.
    pub kind: &'static str,
    pub seconds: f64,
    pub cached: bool,
    pub counts: Vec<(Cow<'static, str>, f64)>,
    /// The heights after a step, on a small grid, for the editor to show.
    pub thumbnail: Option<std::sync::Arc<talweg_fields::Grid>>,
}

impl StageReport {
    /// A stage that has had nothing to do so far.
    pub fn idle(name: &str, kind: &'static str) -> Self {
        Self { name: name.to_owned(), kind, seconds: 0.0, cached: true, counts: Vec::new(), thumbnail: None }
    }

    /// A stage that has had work to do.
    pub fn took(kind: &'static str, time: Duration) -> Self {
        Self { seconds: time.as_secs_f64(), cached: false, ..Self::idle(kind, kind) }
    }

    pub fn with_counts(mut self, counts: impl IntoIterator<Item = (&'static str, f64)>) -> Self {
        self.counts.extend(counts.into_iter().map(|(name, amount)| (name.into(), amount)));
        self
    }

    pub fn add_work(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.cached = false;
    }

    pub fn count(&mut self, name: &'static str, amount: f64) {
        match self.counts.iter_mut().find(|(other, _)| *other == name) {
            Some((_, total)) => *total += amount,
            None => self.counts.push((name.into(), amount)),
        }
    }
}
