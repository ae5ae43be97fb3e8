//! Laying a road's course through all of its points, one leg after another.

use glam::{Vec3, Vec3Swizzles};
use talweg_graph::Result;
use talweg_scene::Waypoint;

use super::arc::Arc;
use super::estimate::CostMap;
use super::limits::Limits;
use super::moves::{Leg, Node};
use super::search::{ATTEMPTS, Attempt, HEADINGS, Search};
use super::terrain::Terrain;

/// A point of a course.
#[derive(Clone, Copy)]
pub struct Peg {
    pub position: Vec3,
    /// Whether the user has given this point's height, or it is an end of the road.
    pub is_fixed: bool,
}

#[derive(Clone, Copy)]
pub struct Surveyor<'a> {
    pub terrain: &'a Terrain,
    pub limits: Limits,
    pub check_cancel: &'a dyn Fn() -> Result<()>,
}

/// A way, or else the number from 0 of the leg that has none.
type Outcome<T> = Result<Result<T, usize>>;

impl Surveyor<'_> {
    /// Finds a course through two or more points, or says why there is none.
    pub fn find(&self, points: &[Waypoint]) -> Result<Result<Vec<Peg>, String>> {
        if let Some(index) = points.iter().position(|point| !self.terrain.ground.contains(point.xz_meters)) {
            return Ok(Err(format!("point {} of this road is off the terrain", index + 1)));
        }
        let leg = match self.way_through(points, &ATTEMPTS)? {
            Ok(way) => return Ok(Ok(pegs_along(&way, &self.limits))),
            Err(leg) => leg,
        };
        let advice = self.what_to_ease(&points[leg.saturating_sub(1)..points.len().min(leg + 3)])?;
        Ok(Err(format!("no way was found from point {} of this road to point {}; {advice}", leg + 1, leg + 2)))
    }

    /// Tries the points again with each limit eased, to tell the user which one stands in the way.
    fn what_to_ease(&self, points: &[Waypoint]) -> Result<&'static str> {
        let limits = self.limits;
        let Limits { grade, radius_meters, step_meters, .. } = limits;
        let grade_of = |ends: &[Waypoint]| {
            let way = self.position_of(&ends[1]) - self.position_of(&ends[0]);
            way.y.abs() / way.xz().length().max(limits.width_meters)
        };
        let steeper = points.windows(2).map(|ends| 1.2 * grade_of(ends)).fold(3.0 * grade, f32::max);
        let tighter =
            Limits { radius_meters: radius_meters / 8.0, step_meters: step_meters.min(radius_meters), ..limits };
        let trials = [
            (Limits { grade: steeper, ..limits }, "raise its `max_grade`"),
            (Limits { max_bridge_meters: f32::MAX, ..limits }, "raise its `max_bridge`"),
            (Limits { max_tunnel_meters: f32::MAX, ..limits }, "raise its `max_tunnel`"),
            (tighter, "lower its `min_radius`"),
        ];
        let quick = ATTEMPTS.map(Attempt::shortened);
        for (limits, advice) in trials {
            if (Self { limits, ..*self }).way_through(points, &quick)?.is_ok() {
                return Ok(advice);
            }
        }
        Ok("raise its `max_grade` and lower its `min_radius`, or move a point")
    }

    fn position_of(&self, point: &Waypoint) -> Vec3 {
        let terrain = self.terrain;
        let place = point.xz_meters;
        let of_works = terrain.pad_at(place).map(|pad| pad.level_meters).or_else(|| terrain.road_at(place));
        Vec3::new(place.x, point.height_meters.or(of_works).unwrap_or_else(|| terrain.preferred.at(place)), place.y)
    }

    /// Works outward from the highest point. Room is scarce at a summit, so it is easier to leave than to arrive at.
    fn way_through(&self, points: &[Waypoint], attempts: &[Attempt]) -> Outcome<Vec<Node>> {
        let height_of = |index: &usize| self.position_of(&points[*index]).y;
        let top = (0..points.len()).rev().max_by(|a, b| height_of(a).total_cmp(&height_of(b))).unwrap_or(0);
        let last = points.len() - 1;
        let through = points[(top + 1).min(last)].xz_meters - points[top.saturating_sub(1)].xz_meters;
        let is_end = top == 0 || top == last;
        let facing = |sector: usize| {
            let mut node = Node::first(self.position_of(&points[top]), -through, sector as f32 / HEADINGS);
            node.is_fixed = is_end || points[top].height_meters.is_some();
            // A road that leaves the wrong way has to turn back on both sides of the point.
            let astray = 1.0 + node.heading.dot(through.normalize_or_zero());
            node.cost = if is_end { 0.0 } else { astray * 20.0 * self.limits.radius_meters };
            node
        };
        let cost_map = CostMap::new(self.terrain, &self.limits);
        let mut ways: Vec<_> = (0..HEADINGS as usize).map(|sector| vec![facing(sector)]).collect();

        let backward = (0..top).rev().map(|index| (index, index));
        let forward = (top + 1..=last).map(|index| (index, index - 1));
        for (index, leg_number) in backward.chain(forward) {
            let start = ways[0][ways[0].len() - 1].position.xz();
            let goal = self.position_of(&points[index]);
            let is_end = index == 0 || index == last;
            if start.distance(goal.xz()) >= self.limits.spacing_meters() / 100.0 {
                let is_goal_fixed = is_end || points[index].height_meters.is_some();
                let leg = Leg { terrain: self.terrain, limits: self.limits, start, goal, is_goal_fixed };
                let search = Search { leg, cost_map: &cost_map, is_last: is_end, check_cancel: self.check_cancel };
                ways = search.extend(&ways, attempts)?;
            }
            match ways.first() {
                None => return Ok(Err(leg_number)),
                Some(best) if index == 0 => ways = vec![reversed(best)],
                Some(_) => {}
            }
        }
        Ok(Ok(ways.swap_remove(0)))
    }
}

fn reversed(way: &[Node]) -> Vec<Node> {
    let arcs = way[1..].iter().map(|node| node.arc).chain([Arc::default()]);
    let turned = |(node, arc): (&Node, Arc)| Node {
        heading: -node.heading,
        turns: node.turns + 0.5,
        arc: Arc { turn_radians: -arc.turn_radians, ..arc },
        ..*node
    };
    let mut turned: Vec<_> = way.iter().zip(arcs).map(turned).collect();
    turned.reverse();
    turned
}

fn pegs_along(way: &[Node], limits: &Limits) -> Vec<Peg> {
    let peg_at = |node: &Node| Peg { position: node.position, is_fixed: node.is_fixed };
    let mut course = vec![peg_at(&way[0])];
    for ends in way.windows(2) {
        let [from, to] = [ends[0].position, ends[1].position];
        let pieces = (ends[1].arc.length_meters / limits.spacing_meters()).round().max(1.0);
        for share in (1..pieces as usize).map(|piece| piece as f32 / pieces) {
            let place = from.xz() + ends[0].heading.rotate(ends[1].arc.offset(share));
            course.push(Peg { position: Vec3::new(place.x, from.lerp(to, share).y, place.y), is_fixed: false });
        }
        course.push(peg_at(&ends[1]));
    }
    course
}
