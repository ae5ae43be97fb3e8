//! The steps that a road can take, and what each costs.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_exact::{ExactMath, direction};

use super::Footing;
use super::arc::{Arc, Move};
use super::limits::{BRIDGE_COST, Limits, TUNNEL_COST};
use super::terrain::Terrain;

/// What it costs to begin a bridge or a tunnel, in widths of the road.
const ABUTMENT_WIDTHS: f32 = 8.0;
/// The cost of turning by a radian, in widths of the road.
const TURN_WIDTHS: f32 = 3.0;

pub const MILESTONE_STEPS: u32 = 16;

/// The end of an arc, and the way that led there.
#[derive(Clone, Copy)]
pub struct Node {
    pub position: Vec3,
    pub heading: Vec2,
    /// The angle of `heading`, in turns.
    pub turns: f32,
    /// The arc that ends here.
    pub arc: Arc,
    pub cost: f32,
    pub footing: Footing,
    /// How long the road has had this footing.
    pub stretch_meters: f32,
    /// Whether the user has given this point's height, or it is an end of the road.
    pub is_fixed: bool,
    pub parent: Option<u32>,
    /// How many nodes come before this one.
    pub depth: u32,
    /// The last of those whose depth is a multiple of `MILESTONE_STEPS`.
    pub milestone: Option<u32>,
}

impl Node {
    /// A node that faces a number of turns clockwise from `toward`.
    pub fn first(position: Vec3, toward: Vec2, turns: f32) -> Self {
        let turns = turns + toward.y.exact_atan2(toward.x) / TAU;
        Self {
            position,
            heading: direction(turns * TAU),
            turns,
            arc: Arc::default(),
            cost: 0.0,
            footing: Footing::Ground,
            stretch_meters: 0.0,
            is_fixed: true,
            parent: None,
            depth: 0,
            milestone: None,
        }
    }

    /// This node as the one that follows `parent`, whose index is given.
    pub fn after(self, parent: &Self, index: u32) -> Self {
        let milestone = if parent.depth.is_multiple_of(MILESTONE_STEPS) { Some(index) } else { parent.milestone };
        Self { parent: Some(index), depth: parent.depth + 1, milestone, ..self }
    }
}

/// The way from one of a road's points to the next.
#[derive(Clone, Copy)]
pub struct Leg<'a> {
    pub terrain: &'a Terrain,
    pub limits: Limits,
    pub start: Vec2,
    pub goal: Vec3,
    pub is_goal_fixed: bool,
}

impl Leg<'_> {
    /// The heights that are tried for the end of a move: with the land, straight on, and toward the goal.
    pub fn heights_after(&self, node: &Node, way: &Move) -> impl Iterator<Item = f32> + use<> {
        let height = node.position.y;
        let most_meters = self.limits.grade * way.offsets[1].length();
        let toward = |goal: f32| goal.clamp(height - most_meters, height + most_meters);
        let place = node.position.xz() + node.heading.rotate(way.offsets[1]);
        let preferred = self.terrain.built_at(place).unwrap_or_else(|| self.terrain.preferred.at(place));
        let with_land = toward(preferred);
        let is_other = |other: &f32| (other - with_land).abs() > 0.2 * most_meters;
        let level = Some(height).filter(|level| with_land != preferred && is_other(level));
        let to_goal = Some(toward(self.goal.y)).filter(|to_goal| is_other(to_goal) && level != Some(*to_goal));
        [with_land].into_iter().chain(level).chain(to_goal)
    }

    /// The node that a move leads to, unless the road cannot be built there.
    pub fn moved(&self, node: &Node, index: u32, way: &Move, end_height: f32) -> Option<Node> {
        let limits = &self.limits;
        let half_meters = way.arc.length_meters / 2.0;
        let turning = way.arc.turn_radians.abs() + 0.5 * (way.arc.turn_radians - node.arc.turn_radians).abs();
        let mut next = Node {
            heading: node.heading.rotate(way.turn).normalize(),
            turns: node.turns + way.arc.turn_radians / TAU,
            is_fixed: false,
            arc: way.arc,
            cost: node.cost + TURN_WIDTHS * limits.width_meters * turning,
            ..node.after(node, index)
        };
        for (offset, height) in way.offsets.into_iter().zip([node.position.y.midpoint(end_height), end_height]) {
            let place = node.position.xz() + node.heading.rotate(offset);
            let (footing, cost) = self.building_at(place, height)?;
            let begins = footing != next.footing;
            next.stretch_meters = half_meters + if begins { 0.0 } else { next.stretch_meters };
            next.cost += cost * half_meters
                + if begins && footing != Footing::Ground { ABUTMENT_WIDTHS * limits.width_meters } else { 0.0 };
            next.footing = footing;
            next.position = Vec3::new(place.x, height, place.y);
            let longest_meters = match footing {
                Footing::Ground => f32::MAX,
                Footing::Bridge => limits.max_bridge_meters - limits.step_meters,
                Footing::Tunnel => limits.max_tunnel_meters - limits.step_meters,
            };
            if next.stretch_meters > longest_meters {
                return None;
            }
        }
        // A site is met at its level, and another road at its own or well clear of it.
        let step_off_meters = self.terrain.built_at(next.position.xz()).map_or(0.0, |built| (end_height - built).abs());
        let is_near_goal = next.position.xz().distance(self.goal.xz()) < 3.0 * limits.step_meters;
        let is_near_start = next.position.xz().distance(self.start) < 3.0 * limits.step_meters;
        let is_given = (is_near_goal || is_near_start) && self.terrain.pad_at(next.position.xz()).is_none();
        (step_off_meters < 1e-3
            || next.footing != Footing::Ground
            || (is_given && step_off_meters < 3.0 * limits.grade * limits.step_meters))
            .then_some(next)
    }

    /// What the road runs on at a place and height, and what a metre of it costs there.
    #[inline]
    fn building_at(&self, place: Vec2, height: f32) -> Option<(Footing, f32)> {
        let Self { terrain, limits, .. } = self;
        let above_meters = height - terrain.ground.at(place);
        let water = terrain.water_at(place);
        let footing = limits.footing(above_meters, water.is_some());
        let is_flooded = footing != Footing::Tunnel
            && water.is_some_and(|surface| height < surface + 0.1 * limits.clearance_meters());
        if is_flooded || !terrain.ground.contains(place) {
            return None;
        }
        let cost = match footing {
            Footing::Tunnel => TUNNEL_COST,
            Footing::Bridge => BRIDGE_COST + 0.5 * above_meters.max(0.0) / limits.width_meters,
            Footing::Ground if terrain.built_at(place).is_some() => 0.7,
            Footing::Ground => limits.earthwork_cost(above_meters) + if terrain.has_stream(place) { 2.0 } else { 0.0 },
        };
        Some((footing, cost))
    }

    /// The node at the goal, if one arc leads there.
    pub fn arrival(&self, node: &Node, index: u32) -> Option<Node> {
        let Limits { step_meters, radius_meters, grade, .. } = self.limits;
        let offset = (self.goal - node.position).xz();
        let is_in_range = offset.length() <= 3.0 * step_meters
            && (node.position.xz() == self.start || offset.length() >= step_meters / 2.0);
        if !is_in_range {
            return None;
        }
        let arc = Arc::to(offset, node.heading);
        if arc.turn_radians.abs() > (arc.length_meters / radius_meters).min(TAU / 4.0) {
            return None;
        }
        let most_meters = grade * offset.length();
        let height = self.goal.y.clamp(node.position.y - most_meters, node.position.y + most_meters);
        let mut last =
            self.moved(node, index, &arc.into(), height).filter(|_| height == self.goal.y || !self.is_goal_fixed)?;
        last.position = self.goal.with_y(height);
        last.cost += 4.0 * (height - self.goal.y).abs() / grade;
        last.is_fixed = self.is_goal_fixed;
        Some(last)
    }
}
