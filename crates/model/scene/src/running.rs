//! What a host can ask of a scene as it plays.

use glam::Vec2;

use crate::Value;

/// Members by name, as they are now.
pub type Members = Vec<(String, Value)>;

/// An agent's place, and its height above the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AgentPlace {
    pub xz_meters: Vec2,
    pub lift_meters: f32,
}

/// What a system did in the last tick.
#[derive(Clone, Debug)]
pub struct SystemReport {
    /// The entity whose shader has the system.
    pub entity: String,
    pub name: String,
    pub matches: usize,
    pub secs: f64,
}

pub trait RunningWorld {
    /// The entity and id of the drawn agent to which `score` gives the least.
    fn best_agent(&self, score: &dyn Fn(AgentPlace) -> Option<f32>) -> Option<(String, u32)>;

    /// An agent's place and members, unless it has died.
    fn agent(&self, entity: &str, id: u32) -> Option<(AgentPlace, Members)>;

    /// The name of each entity that has been spawned, with the numbers of its copies in order.
    fn copies(&self) -> &[(String, Vec<u32>)];

    fn members_of_copy(&self, number: u32) -> Members;

    /// Empty until a system has run.
    fn members_of(&self, entity: &str) -> Members;

    fn has_despawned(&self, entity: &str) -> bool;

    /// Empty until a system has run.
    fn reports(&self) -> &[SystemReport];
}
