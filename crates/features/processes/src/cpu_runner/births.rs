//! Removing the agents that have died in a step, and adding those that were born.

use std::sync::atomic::Ordering::Relaxed;

use talweg_core::Diagnostic;
use talweg_shader::Number;

use super::CpuRunner;
use crate::plan::BIRTHS_A_PLACE;

/// The words that come before a child's members: its parent's index, and its number among that parent's.
const HEAD_WORDS: usize = 2;

impl CpuRunner {
    /// The words of each child, in an order that does not depend on the threads'.
    fn take_children(&self) -> Result<Vec<Vec<u32>>, Diagnostic> {
        let Some((count, entries)) = self.births.split_first() else { return Ok(Vec::new()) };
        let count = count.swap(0, Relaxed) as usize;
        let parts = self.plan.layout().record.parts();
        let refuse = |cause: String| {
            self.plan.kernel.shader.error_in("behave", &["birth("], format!("{cause} in step {}", self.steps_done))
        };
        let entries = entries.chunks(HEAD_WORDS + parts.len());
        if count > entries.len() {
            return Err(refuse(format!(
                "{count} agents are born, which is over {BIRTHS_A_PLACE} times the `capacity`,"
            )));
        }
        if count >= (u32::MAX - self.population.next_id) as usize {
            return Err(refuse("the ids run out".to_owned()));
        }
        let mut children: Vec<Vec<u32>> =
            entries.take(count).map(|entry| entry.iter().map(|word| word.load(Relaxed)).collect()).collect();
        children.sort_unstable();
        for child in &children {
            let is_unsound = |(part, word): &(&talweg_shader::Part, &u32)| {
                part.number == Number::Float && !f32::from_bits(**word).is_finite()
            };
            if let Some((part, _)) = parts.iter().zip(&child[HEAD_WORDS..]).find(is_unsound) {
                let parent = self.population.ids[child[0] as usize];
                return Err(refuse(format!("agent {parent} has a child whose `{}` is not finite", part.name)));
            }
        }
        Ok(children)
    }

    pub(super) fn renew(&mut self) -> Result<(), Diagnostic> {
        let mut children = self.take_children()?;
        let count = self.count();
        let deaths = &self.fates[..count];
        let survivors = deaths.iter().filter(|&&dies| dies == 0).count();
        let room = (self.plan.capacity as usize).saturating_sub(survivors);
        if children.len() > room {
            // Parents are in the order of their age, so taking the first would favour the old.
            let salt = talweg_core::hash_u32(self.steps_done as u32);
            children.sort_by_key(|child| talweg_core::hash_u32(talweg_core::hash_u32(child[0] ^ salt) ^ child[1]));
            children.truncate(room);
            children.sort_unstable();
            self.population.full_at_step.get_or_insert(self.steps_done);
        }
        self.population.renew(|index| deaths[index] == 0, children.len() as u32);
        if survivors == count && children.is_empty() {
            return Ok(());
        }
        let parts = self.plan.layout().record.parts();
        let renewed = |planes: &[u32], word_of: &dyn Fn(usize) -> Option<usize>| {
            let mut renewed = Vec::with_capacity(planes.len() / count * (survivors + children.len()));
            for (offset, plane) in planes.chunks(count).enumerate() {
                renewed.extend(plane.iter().zip(deaths).filter(|(_, dies)| **dies == 0).map(|(word, _)| word));
                let word = word_of(offset);
                renewed.extend(children.iter().map(|child| word.map_or(0, |word| child[HEAD_WORDS + word])));
            }
            renewed
        };
        self.records = renewed(&self.records, &|offset| parts.iter().position(|part| part.offset_words == offset));
        self.moves = renewed(&self.moves, &|_| None);
        Ok(())
    }
}
