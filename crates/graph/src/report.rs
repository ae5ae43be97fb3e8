//! What each stage of a build did.

use std::time::Instant;

#[derive(Clone, Debug, PartialEq)]
pub struct StageReport {
    /// For a step of the stack, its entity's name.
    pub name: String,
    /// For a step of the stack, its component's name; otherwise the same as `name`.
    pub kind: &'static str,
    pub seconds: f64,
    pub cached: bool,
    pub counts: Vec<(&'static str, f64)>,
    /// The heights after a step, on a small grid, for the editor to show.
    pub thumbnail: Option<std::sync::Arc<talweg_fields::Grid>>,
}

impl StageReport {
    /// A stage that has had nothing to do so far.
    pub fn idle(name: &str, kind: &'static str) -> Self {
        Self { name: name.to_owned(), kind, seconds: 0.0, cached: true, counts: Vec::new(), thumbnail: None }
    }

    /// A stage that began at `start` and has just ended.
    pub fn since(kind: &'static str, start: Instant) -> Self {
        Self { seconds: start.elapsed().as_secs_f64(), cached: false, ..Self::idle(kind, kind) }
    }

    pub fn add_work(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.cached = false;
    }

    pub fn count(&mut self, name: &'static str, amount: f64) {
        match self.counts.iter_mut().find(|(other, _)| *other == name) {
            Some((_, total)) => *total += amount,
            None => self.counts.push((name, amount)),
        }
    }
}
