//! Agents that see and claim each other, are born and die. They run on the CPU, so a seed gives the same bytes anywhere.

mod crowd;
mod tree;

pub use crowd::{Crowd, Meetings};

/// Who the agents are. Each list has an entry for each agent.
#[derive(Clone, Default)]
pub struct Population {
    /// In ascending order.
    pub ids: Vec<u32>,
    /// One more than the id that the agent won in its last step, or 0.
    pub claimed: Vec<u32>,
    /// One more than the id that has won the agent since its last step, or 0.
    pub claimed_by: Vec<u32>,
    pub next_id: u32,
    /// The first step in which a birth found no room.
    pub full_at_step: Option<u64>,
}

impl Population {
    pub fn of(count: u32) -> Self {
        let none = vec![0; count as usize];
        Self { ids: (0..count).collect(), claimed: none.clone(), claimed_by: none, next_id: count, full_at_step: None }
    }

    /// Keeps the agents that live, adds some that are born, and forgets the last step's claims.
    pub fn renew(&mut self, lives: impl Fn(usize) -> bool, born: u32) {
        let mut indices = 0..;
        self.ids.retain(|_| indices.next().is_some_and(&lives));
        self.ids.extend(self.next_id..self.next_id + born);
        self.next_id += born;
        for news in [&mut self.claimed, &mut self.claimed_by] {
            news.clear();
            news.resize(self.ids.len(), 0);
        }
    }
}

/// A kind of agents, by its index among those that step together, and one of them by its id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct AgentId {
    pub kind: usize,
    pub id: u32,
}

#[derive(Clone, Copy)]
pub struct Claim {
    pub claimant: AgentId,
    pub target: AgentId,
    pub distance_meters: f32,
}

/// Gives each target to its nearest claimant, and tells both. An agent that has died neither wins nor is won. Agents that do
/// not meet have no population, and learn nothing.
pub fn settle(mut claims: Vec<Claim>, populations: &mut [Option<&mut Population>]) {
    claims.sort_by_key(|claim| (claim.target, claim.distance_meters.to_bits(), claim.claimant));
    for rivals in claims.chunk_by(|a, b| a.target == b.target) {
        let index_of = |AgentId { kind, id }| populations[kind].as_ref()?.ids.binary_search(&id).ok();
        let target = rivals[0].target;
        let target_index = index_of(target);
        let Some((winner, index)) = rivals.iter().find_map(|claim| Some((claim.claimant, index_of(claim.claimant)?)))
        else {
            continue;
        };
        if let Some(population) = &mut populations[target.kind] {
            // One that steps less often may not yet have heard of an earlier winner.
            let Some(index) = target_index.filter(|&index| population.claimed_by[index] == 0) else { continue };
            population.claimed_by[index] = winner.id + 1;
        }
        if let Some(population) = &mut populations[winner.kind] {
            population.claimed[index] = target.id + 1;
        }
    }
}
