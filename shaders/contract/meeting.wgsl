// What agents have for meeting each other, besides the hint `@near`.

import super::agents::{own_index};
import user::{Agent, AGENT_NUMBERS, MEETING_WORDS, write_child};

// For each 256 agents, the first word that each is told, then the second, and so on. `meeting.rs` fills it.
@group(0) @binding(8) var<storage, read> meetings: array<u32>;
// For each agent, whether it dies and the key that it claims.
@group(0) @binding(9) var<storage, read_write> fates: array<vec2u>;
// How many are born, and then for each its parent, its number among that parent's, and its members.
@group(0) @binding(10) var<storage, read_write> births: array<atomic<u32>>;

var<private> fate: vec2u;
var<private> child_count: u32;

/// What came of a claim in the last step.
struct Claim {
    happened: bool,
    /// The id of the other agent.
    id: u32,
}

fn word(index: u32) -> u32 {
    return meetings[((own_index >> 8u) * MEETING_WORDS + index) * 256u + (own_index & 255u)];
}

fn write_birth(at: u32, value: u32) {
    atomicStore(&births[at], value);
}

/// Adds an agent of this kind, which behaves from the next step on.
fn birth(child: Agent) {
    // The index must not overflow, however many are asked for.
    let at = 1u + min(atomicAdd(&births[0], 1u), 1u << 27u) * (AGENT_NUMBERS + 2u);
    write_birth(at, own_index);
    write_birth(at + 1u, child_count);
    write_child(at + 2u, child);
    child_count++;
}

/// Removes this agent when the step ends.
fn die() {
    fate.x = 1u;
}

/// Claims the neighbour that has this `key`. The nearest claimant wins. Only a step's last call counts.
fn claim(key: u32) {
    fate.y = key;
}

/// Whether this agent has won what it claimed in the last step.
fn claimed() -> Claim {
    return Claim(word(1u) != 0u, max(word(1u), 1u) - 1u);
}

/// Whether another agent has won this one since its last step.
fn claimed_by() -> Claim {
    return Claim(word(2u) != 0u, max(word(2u), 1u) - 1u);
}

fn store_fate() {
    fates[own_index] = fate;
}
