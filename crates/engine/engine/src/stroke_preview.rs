//! Strokes that are shown on the last finished land while the stack catches up with them.

use talweg_core::{Key, Keyed};
use talweg_fields::{Grid, Land};
use talweg_loader::Memo;
use talweg_scene::Stroke;

#[derive(Default)]
pub struct StrokePreview {
    /// The stroke under the user's hand.
    current: Option<Stroke>,
    /// The strokes that are in the document, and not yet in the land.
    finished: Vec<Stroke>,
    /// The key of the build that has the finished strokes.
    awaited: Option<Key>,
}

impl StrokePreview {
    pub fn is_drawing(&self) -> bool {
        self.current.is_some()
    }

    /// Whether the land under the strokes must stay as it is.
    pub fn has_unbuilt_strokes(&self) -> bool {
        self.is_drawing() || !self.finished.is_empty()
    }

    /// `None` ends the stroke.
    pub fn draw(&mut self, stroke: Option<Stroke>) {
        let ended = std::mem::replace(&mut self.current, stroke).filter(|_| !self.is_drawing());
        self.finished.extend(ended.filter(|stroke| !stroke.brush.is_for_masks()));
        self.awaited = None;
    }

    /// Any build after the first may have undone the strokes, so they go.
    pub fn note_build(&mut self, key: Key) {
        if self.awaited.replace(key).is_some_and(|awaited| awaited != key) {
            self.finished.clear();
        }
    }

    pub fn note_built(&mut self) {
        self.finished.clear();
    }

    /// The stroke that is being painted, if one is.
    pub fn on_mask(&self) -> Option<&Stroke> {
        self.current.as_ref().filter(|stroke| stroke.brush.is_for_masks())
    }

    /// `land` with the strokes that it lacks and that its close-ups do not show, if there are any.
    pub fn on_land(&self, land: &Keyed<Land>, has_close_ups: bool, memo: &mut Memo) -> Option<Keyed<Land>> {
        self.applied_to(land, |stroke| !has_close_ups || !stroke.is_finer_than(land.lattice), memo)
    }

    /// A close-up with the strokes that are too fine for `whole`. The others show through it from there.
    pub fn on_close_up(&self, close_up: Keyed<Land>, whole: &Land, memo: &mut Memo) -> Keyed<Land> {
        self.applied_to(&close_up, |stroke| stroke.is_finer_than(whole.lattice), memo).unwrap_or(close_up)
    }

    fn applied_to(
        &self,
        land: &Keyed<Land>,
        is_wanted: impl Fn(&Stroke) -> bool,
        memo: &mut Memo,
    ) -> Option<Keyed<Land>> {
        let all = self.finished.iter().chain(&self.current);
        let strokes: Vec<_> = all.filter(|stroke| !stroke.brush.is_for_masks() && is_wanted(stroke)).collect();
        (!strokes.is_empty()).then(|| {
            memo.compute((land, strokes), |(land, strokes)| {
                let mut heights = Grid::clone(land.heights.read_back());
                for stroke in strokes {
                    stroke.apply(&mut heights, &land.domain());
                }
                Land { heights: heights.into(), ..land.value.clone() }
            })
        })
    }
}
