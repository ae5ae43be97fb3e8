//! Live agents one at a time, for the editor to pick, inspect and follow.

use glam::Vec2;
use talweg_scene::Value;
use talweg_scene::running::AgentPlace;
use talweg_shader::{Number, Record};

use super::LiveState;

fn place_of(record: &Record, agent: &[u32]) -> AgentPlace {
    let float = |name, count, part: usize| {
        record.floats(name, count).map_or(0.0, |member| f32::from_bits(agent[member.offset_words + part]))
    };
    AgentPlace { xz_meters: Vec2::new(float("pos", 2, 0), float("pos", 2, 1)), lift_meters: float("lift", 1, 0) }
}

impl LiveState {
    /// The entity and id of the drawn agent to which `score` gives the least. This reads all agents back from the GPU.
    pub fn best_agent(&self, score: impl Fn(AgentPlace) -> Option<f32>) -> Option<(String, u32)> {
        let mut best: Option<(f32, &str, u32)> = None;
        for track in self.tracks.iter().filter(|track| track.start.plan.wants_moves) {
            let plan = &track.start.plan;
            let mut copy = track.clone();
            copy.read_back().ok()?;
            for (agent, id) in copy.latest.agents().zip(copy.latest.as_population().ids) {
                if let Some(score) = score(place_of(&plan.layout().record, agent))
                    .filter(|&score| best.is_none_or(|best| score < best.0))
                {
                    best = Some((score, &plan.name, id));
                }
            }
        }
        best.map(|(_, name, id)| (name.to_owned(), id))
    }

    /// An agent's place and members, unless it has died.
    pub fn agent(&self, entity: &str, id: u32) -> Option<(AgentPlace, Vec<(String, Value)>)> {
        let track = self.tracks.iter().find(|track| track.start.plan.name == entity)?;
        let layout = track.start.plan.layout();
        let index = if layout.meets { track.latest.population.ids.binary_search(&id).ok()? } else { id as usize };
        let agent = match &track.on_device {
            Some(frame) => frame.state.read_agent(index).ok()??,
            None => track.latest.agents().nth(index)?.to_vec(),
        };
        let value_of = |member: &talweg_shader::Member| {
            let number = |&word: &u32| match member.number {
                Number::Float => Value::decimal(f32::from_bits(word)),
                Number::Signed => word.cast_signed().into(),
                Number::Unsigned => word.into(),
            };
            (
                member.name.clone(),
                Value::from_numbers(agent[member.offset_words..][..member.count].iter().map(number).collect()),
            )
        };
        Some((place_of(&layout.record, &agent), layout.record.members.iter().map(value_of).collect()))
    }
}
