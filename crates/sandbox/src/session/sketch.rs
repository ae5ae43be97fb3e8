//! Strokes that are shown on the last finished land while the stack catches up with them.

use std::sync::Arc;

use talweg_core::{Key, Stroke};
use talweg_fields::{Grid, Land};

use crate::stack::Built;

#[derive(Default)]
pub struct Sketch {
    /// The one under the user's hand.
    current: Option<Stroke>,
    /// Those that are in the document, and not yet in the land.
    finished: Vec<Stroke>,
    /// The plan of the stack that has them.
    awaited: Option<Key>,
}

impl Sketch {
    pub fn is_drawing(&self) -> bool {
        self.current.is_some()
    }

    /// Whether the land under it must stay as it is.
    pub fn holds_land(&self) -> bool {
        self.is_drawing() || !self.finished.is_empty()
    }

    /// `None` ends the stroke.
    pub fn draw(&mut self, stroke: Option<Stroke>) {
        let ended = std::mem::replace(&mut self.current, stroke).filter(|_| !self.is_drawing());
        self.finished.extend(ended.filter(|stroke| !stroke.brush.is_for_masks()));
        self.awaited = None;
    }

    /// Any plan after the first may have undone the strokes, so they go.
    pub fn note_plan(&mut self, key: Key) {
        if self.awaited.replace(key).is_some_and(|awaited| awaited != key) {
            self.finished.clear();
        }
    }

    pub fn note_built(&mut self) {
        self.finished.clear();
    }

    pub fn painting(&self) -> Option<&Stroke> {
        self.current.as_ref().filter(|stroke| stroke.brush.is_for_masks())
    }

    pub fn on(&self, built: &Built) -> Option<(Key, Land)> {
        let strokes: Vec<_> =
            self.finished.iter().chain(&self.current).filter(|stroke| !stroke.brush.is_for_masks()).collect();
        let mut heights = (!strokes.is_empty()).then(|| Grid::clone(&built.land.heights))?;
        strokes.iter().for_each(|stroke| stroke.apply(&mut heights, &built.land));
        Some((built.key.and(&strokes), Land { heights: Arc::new(heights), ..built.land.clone() }))
    }
}
