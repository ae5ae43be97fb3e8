//! Finding a road's way from one point to the next.
//!
//! Like Galin and others (2010), it is a shortest path whose cost counts length, bends, earthworks, bridges and tunnels.
//! But the search is over arcs, each with a height of its own (hybrid A*, after Dolgov and others, 2010). So every
//! course that it tries keeps to the grade and the radius, and switchbacks come by themselves where nothing else does.
//!
//! No estimate foresees what hairpins will cost, so plain A* would flood a mountain. Only the cheapest few courses go on
//! from each stage of the way, as in a beam search, and more are let through if none of those arrives.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f32::consts::{FRAC_PI_2, TAU};

use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;
use talweg_graph::Result;

use super::Footing;
use super::arc::{Arc, Move};
use super::estimate::CostMap;
use super::limits::Limits;
use super::moves::{Leg, MILESTONE_STEPS, Node};

/// What the courses that compete for a place in the beam have in common.
#[derive(Clone, Copy)]
enum Staging {
    /// About the same cost to come.
    Progress,
    /// About the same place and height. That spreads the search, so it gets out of where the estimate has led it astray.
    Place,
}

/// One manner of searching.
#[derive(Clone, Copy)]
pub struct Attempt {
    counts_on_tunnels: bool,
    staging: Staging,
    beam_width: usize,
    /// The factor on the cost to come. More finds a good way soon, in place of the best one late.
    haste: f32,
    max_expansions: usize,
}

impl Attempt {
    pub fn shortened(self) -> Self {
        Self { max_expansions: self.max_expansions / 4, ..self }
    }
}

/// The first finds tunnels, and the second long traverses. The last is made only if neither finds a way.
pub const ATTEMPTS: [Attempt; 3] = [
    Attempt {
        counts_on_tunnels: true,
        staging: Staging::Progress,
        beam_width: 40,
        haste: 1.05,
        max_expansions: 40_000,
    },
    Attempt {
        counts_on_tunnels: false,
        staging: Staging::Progress,
        beam_width: 40,
        haste: 1.2,
        max_expansions: 160_000,
    },
    Attempt { counts_on_tunnels: false, staging: Staging::Place, beam_width: 10, haste: 2.5, max_expansions: 300_000 },
];
/// How many expansions look for a better arrival, at the end of the road and at a point that it goes on from.
const LAST_PATIENCE: usize = 500;
const PATIENCE: usize = 3000;
const MAX_STAGES: f32 = 400.0;
/// The width of a stage by place, in steps.
const STAGE_STEPS: f32 = 4.0;
/// The turns that are tried from each place, as shares of the tightest.
const TURNS: [f32; 5] = [0.0, -0.25, 0.25, -1.0, 1.0];
pub const HEADINGS: f32 = 16.0;

/// The nodes that are still to be gone on from.
struct Frontier {
    /// Each node's priority, index and stage.
    open: BinaryHeap<Reverse<(u32, u32, Stage)>>,
    /// The nodes whose stage has had its turns.
    deferred: Vec<Reverse<(u32, u32, Stage)>>,
    expansions_by_stage: FxHashMap<Stage, usize>,
    beam_width: usize,
}

impl Frontier {
    /// The best node that `is_wanted`. With `may_widen`, there is none only once all have been tried.
    fn next(&mut self, may_widen: bool, is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
        loop {
            if self.open.is_empty() && may_widen {
                self.open = std::mem::take(&mut self.deferred).into();
                self.beam_width *= 2;
            }
            let entry @ Reverse((_, index, stage)) = self.open.pop()?;
            let expansions = self.expansions_by_stage.entry(stage).or_default();
            if *expansions >= self.beam_width {
                self.deferred.push(entry);
            } else if is_wanted(index) {
                *expansions += 1;
                return Some(index);
            }
        }
    }
}

type Stage = ([i16; 3], bool);

pub struct Search<'a> {
    pub leg: Leg<'a>,
    pub cost_map: &'a CostMap,
    /// Whether the road ends at the goal.
    pub is_last: bool,
    pub check_cancel: &'a dyn Fn() -> Result<()>,
}

impl Search<'_> {
    /// Leads `ways` on to the goal. Returns the best that arrives on each heading, cheapest first.
    pub fn extend(&self, ways: &[Vec<Node>], attempts: &[Attempt]) -> Result<Vec<Vec<Node>>> {
        let mut best = Vec::<Vec<Node>>::new();
        for attempt in attempts {
            let attempt = match attempt.staging {
                _ if best.is_empty() => *attempt,
                Staging::Progress => attempt.shortened(),
                Staging::Place => break,
            };
            let mut nodes = Vec::<Node>::new();
            let mut starts = Vec::new();
            for way in ways {
                nodes.push(Node { parent: None, depth: 0, milestone: None, ..way[0] });
                for node in &way[1..] {
                    nodes.push(node.after(&nodes[nodes.len() - 1], nodes.len() as u32 - 1));
                }
                starts.push(nodes.len() - 1);
            }
            let mut arrivals = self.run(&attempt, &mut nodes, &starts)?;
            arrivals.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let best_cost = best.first().map_or(f32::MAX, |way| way[way.len() - 1].cost);
            if arrivals.first().is_some_and(|last| last.cost < best_cost) {
                best = arrivals.into_iter().map(|last| way_to(last, &nodes)).collect();
            }
        }
        Ok(best)
    }

    /// Adds to `nodes` from those at `starts` on, and returns the nodes at the goal.
    fn run(&self, attempt: &Attempt, nodes: &mut Vec<Node>, starts: &[usize]) -> Result<Vec<Node>> {
        let leg = &self.leg;
        let Limits { step_meters, grade, .. } = leg.limits;
        let tightest = leg.limits.tightest_turn_radians();
        let moves = TURNS.map(|share| Move::from(Arc { length_meters: step_meters, turn_radians: share * tightest }));
        let estimate = self.cost_map.to(leg.goal, attempt.counts_on_tunnels);
        let stage_cost = step_meters.max(estimate.from(nodes[starts[0]].position) / MAX_STAGES);
        let stage_meters = STAGE_STEPS * step_meters * glam::Vec3::new(1.0, 2.0 * grade, 1.0);
        let entry_of = |node: &Node, index: usize| {
            let to_come = estimate.from(node.position);
            let stage = match attempt.staging {
                Staging::Progress => [(to_come / stage_cost) as i16, 0, 0],
                Staging::Place => (node.position / stage_meters).floor().to_array().map(|part| part as i32 as i16),
            };
            // Bridges and tunnels have stages of their own, since most of them lead nowhere.
            Reverse((
                (node.cost + attempt.haste * to_come).to_bits(),
                index as u32,
                (stage, node.footing == Footing::Ground),
            ))
        };
        let mut frontier = Frontier {
            open: starts.iter().map(|&index| entry_of(&nodes[index], index)).collect(),
            deferred: Vec::new(),
            expansions_by_stage: FxHashMap::default(),
            beam_width: attempt.beam_width,
        };
        let earlier_count = nodes.len();
        let mut best_costs = FxHashMap::default();
        let mut arrivals = BTreeMap::<_, Node>::new();
        let mut expansions_left = attempt.max_expansions;
        while expansions_left > 0 {
            let is_wanted = |index: u32| {
                let node = &nodes[index as usize];
                best_costs.get(&self.state_of(node)).is_none_or(|&cost| node.cost <= cost)
                    && !self.crosses_itself(node, nodes, earlier_count)
            };
            let Some(index) = frontier.next(arrivals.is_empty(), is_wanted) else { break };
            let node = nodes[index as usize];
            best_costs.insert(self.state_of(&node), f32::MIN);
            expansions_left -= 1;
            if expansions_left.is_multiple_of(1024) {
                (self.check_cancel)()?;
            }
            if let Some(last) = leg.arrival(&node, index) {
                let best = arrivals.entry((last.turns.rem_euclid(1.0) * HEADINGS) as u8).or_insert(last);
                if last.cost < best.cost {
                    *best = last;
                }
                expansions_left = expansions_left.min(if self.is_last { LAST_PATIENCE } else { PATIENCE });
            }
            for way in &moves {
                for next in leg.heights_after(&node, way).filter_map(|height| leg.moved(&node, index, way, height)) {
                    let best_cost = best_costs.entry(self.state_of(&next)).or_insert(f32::MAX);
                    if next.cost < *best_cost {
                        *best_cost = next.cost;
                        frontier.open.push(entry_of(&next, nodes.len()));
                        nodes.push(next);
                    }
                }
            }
        }
        Ok(arrivals.into_values().collect())
    }

    /// Nodes that have the same state count as one, and only the cheapest goes on.
    fn state_of(&self, node: &Node) -> (i32, i32, i16, u8) {
        let Leg { limits, start, .. } = &self.leg;
        // A cell's diagonal is shorter than a step, so that every step leaves its cell.
        let cell = ((node.position.xz() - start) / (0.7 * limits.step_meters) + 0.5).floor().as_ivec2();
        let layer =
            (node.position.y / (0.5 * limits.width_meters).max(2.0 * limits.grade * limits.step_meters)).floor();
        // Gentle bends need finer headings, or a turn would be taken for going straight on.
        let headings = HEADINGS.max(TAU / limits.tightest_turn_radians()).min(255.0);
        (cell.x, cell.y, layer as i16, ((node.turns - node.turns.floor()) * headings) as u8)
    }

    /// Whether a node is too near another part of its course for a bank to fit between the two. It may meet an earlier
    /// leg on the level, whose nodes are the first `earlier_count`.
    fn crosses_itself(&self, node: &Node, nodes: &[Node], earlier_count: usize) -> bool {
        let Limits { step_meters, width_meters, radius_meters, .. } = self.leg.limits;
        let hairpin_meters = 1.8 * radius_meters.max(step_meters / FRAC_PI_2);
        let least_meters = (1.5 * width_meters).max(0.7 * step_meters).min(hairpin_meters);
        let far_meters = least_meters + 2.0 * width_meters + (MILESTONE_STEPS + 4) as f32 * step_meters;
        let adjoining_steps = (2.0 * least_meters / step_meters) as u32 + 1;
        // A ring comes back to its start at any grade.
        let is_near_goal = node.position.xz().distance(self.leg.goal.xz()) < least_meters + 3.0 * step_meters;
        let junction_grade = if is_near_goal { 0.3 } else { 0.01 };
        let mut next = node.parent;
        while let Some(index) = next {
            let other = &nodes[index as usize];
            let distance_meters = other.position.xz().distance(node.position.xz());
            next = if distance_meters > far_meters { other.milestone } else { other.parent };
            let drop_meters = (other.position.y - node.position.y).abs();
            let is_near = distance_meters < least_meters + (0.7 * drop_meters).min(2.0 * width_meters);
            let is_on_ground = node.footing == Footing::Ground && other.footing == Footing::Ground;
            let is_junction = (index as usize) < earlier_count
                && drop_meters < junction_grade * distance_meters + 0.01 * width_meters;
            let is_clear = is_junction || (!is_on_ground && drop_meters > width_meters);
            if is_near && !is_clear && node.depth - other.depth > adjoining_steps {
                return true;
            }
        }
        false
    }
}

/// The nodes from the road's start to `last`.
fn way_to(last: Node, nodes: &[Node]) -> Vec<Node> {
    let mut way: Vec<_> = std::iter::successors(Some(last), |node| Some(nodes[node.parent? as usize])).collect();
    way.reverse();
    way
}
