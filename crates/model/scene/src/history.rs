//! Undo and redo. A step is the edits that reverse it, so it holds only the changed values, and never a grid.

use std::collections::VecDeque;

use crate::{Edit, Scene};

const MAX_STEPS: usize = 10_000;

#[derive(Clone, Debug)]
struct Step {
    label: String,
    reversal: Vec<Edit>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: VecDeque<Step>,
    /// The gesture that made the last step, for as long as that gesture may add more edits.
    gesture: Option<u64>,
}

impl History {
    /// Records what `Scene::apply` returned. Edits in a row with the same `gesture`, such as a drag's, are one step.
    pub fn record(&mut self, label: &str, mut reversal: Vec<Edit>, gesture: Option<u64>) {
        if reversal.is_empty() {
            return;
        }
        self.undone.clear();
        let continues_gesture = std::mem::replace(&mut self.gesture, gesture) == gesture && gesture.is_some();
        if continues_gesture && let Some(last) = self.done.back_mut() {
            let is_covered = |edit: &Edit| {
                let same = |other: &Edit| (&other.entity, other.slot()) == (&edit.entity, edit.slot());
                edit.slot().is_some() && last.reversal.iter().any(same)
            };
            reversal.retain(|edit| !is_covered(edit));
            last.reversal.splice(..0, reversal);
        } else {
            self.done.push_back(Step { label: label.to_owned(), reversal });
            self.done.drain(..self.done.len().saturating_sub(MAX_STEPS));
        }
    }

    /// The labels of the next undo and the next redo, in that order.
    pub fn labels(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|steps| steps.back().map(|step| step.label.as_str()))
    }

    /// Every stored edit, so that the file paths in them can be rebased when the scene moves.
    pub fn edits_mut(&mut self) -> impl Iterator<Item = &mut Edit> {
        self.done.iter_mut().chain(&mut self.undone).flat_map(|step| &mut step.reversal)
    }

    pub fn undo(&mut self, scene: &mut Scene) -> Result<(), String> {
        self.gesture = None;
        reverse(&mut self.done, &mut self.undone, scene)
    }

    pub fn redo(&mut self, scene: &mut Scene) -> Result<(), String> {
        self.gesture = None;
        reverse(&mut self.undone, &mut self.done, scene)
    }
}

fn reverse(from: &mut VecDeque<Step>, to: &mut VecDeque<Step>, scene: &mut Scene) -> Result<(), String> {
    let Some(Step { label, reversal }) = from.pop_back() else { return Ok(()) };
    to.push_back(Step { label, reversal: scene.apply(&reversal)? });
    Ok(())
}
