//! A frame's agents and entities, for the editor's panels.

use talweg_runtime::{FIRST_SPAWNED_ID, Frame};
use talweg_scene::running::{AgentPlace, Members, RunningWorld, SystemReport};

use crate::{LiveState, SystemsFrame};

pub struct Inspection<'a>(pub &'a Frame);

impl Inspection<'_> {
    fn systems(&self) -> Option<&SystemsFrame> {
        self.0.part().filter(|_| self.0.has_moved_on())
    }
}

impl RunningWorld for Inspection<'_> {
    fn best_agent(&self, score: &dyn Fn(AgentPlace) -> Option<f32>) -> Option<(String, u32)> {
        self.0.part::<LiveState>()?.best_agent(score)
    }

    fn agent(&self, entity: &str, id: u32) -> Option<(AgentPlace, Members)> {
        self.0.part::<LiveState>()?.agent(entity, id)
    }

    fn copies(&self) -> &[(String, Vec<u32>)] {
        self.systems().map_or(&[], |frame| frame.world.copies())
    }

    fn members_of_copy(&self, number: u32) -> Members {
        self.systems().map(|frame| frame.world.values(FIRST_SPAWNED_ID + number)).unwrap_or_default()
    }

    fn members_of(&self, entity: &str) -> Members {
        self.systems().and_then(|frame| Some(frame.world.values(frame.world.id_of(entity)?))).unwrap_or_default()
    }

    fn has_despawned(&self, entity: &str) -> bool {
        self.systems().is_some_and(|frame| frame.world.has_despawned(entity))
    }

    fn reports(&self) -> &[SystemReport] {
        self.systems().map_or(&[], |frame| &frame.reports)
    }
}
