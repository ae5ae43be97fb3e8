//! The nearest points, exactly, by a k-d tree.
//!
//! Ties go to the lower index. Each node knows its box and its lowest index, so a search stays short even when all points
//! are one.

use glam::Vec2;

const LEAF_POINTS: usize = 16;
/// Fewer points than this are not worth another thread.
const PARALLEL_POINTS: usize = 4096;

#[derive(Clone, Copy)]
pub struct Point {
    pub xy: Vec2,
    pub index: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: Vec2,
    high: Vec2,
    least_index: u32,
}

/// A squared distance and an index in one number, which sorts as the pair does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Found(u64);

impl Found {
    fn new(distance_squared: f32, index: u32) -> Self {
        Self(u64::from(distance_squared.to_bits()) << 32 | u64::from(index))
    }

    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }

    pub fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32).sqrt()
    }
}

/// The nearest so far, in order.
pub struct Search {
    pub found: Vec<Found>,
    count: usize,
    /// Nothing from here on is wanted.
    bound: Found,
    excluded_index: u32,
}

impl Search {
    pub fn new(count: usize) -> Self {
        Self { found: Vec::with_capacity(count + 1), count, bound: Found(0), excluded_index: u32::MAX }
    }

    pub fn restart(&mut self, radius: f32, excluded_index: Option<usize>) {
        self.found.clear();
        self.bound = Found::new(radius * radius, u32::MAX);
        self.excluded_index = excluded_index.map_or(u32::MAX, |index| index as u32);
    }

    fn add(&mut self, new: Found) {
        let mut at = self.found.len();
        self.found.push(new);
        while at > 0 && self.found[at - 1] > new {
            self.found[at] = self.found[at - 1];
            at -= 1;
        }
        self.found[at] = new;
        self.found.truncate(self.count);
        if self.found.len() == self.count {
            self.bound = self.found[self.count - 1];
        }
    }
}

pub struct Tree {
    /// Each half of a node's points is one of its children's.
    points: Vec<Point>,
    /// Node `n` has the children `2n` and `2n + 1`.
    nodes: Vec<Node>,
}

fn node_of(points: &[Point]) -> Node {
    let empty = Node { low: Vec2::INFINITY, high: Vec2::NEG_INFINITY, least_index: u32::MAX };
    points.iter().fold(empty, |node, point| Node {
        low: node.low.min(point.xy),
        high: node.high.max(point.xy),
        least_index: node.least_index.min(point.index),
    })
}

/// Splits the points, which lie within `extent`, at the median of its longer axis, and each half likewise.
fn partition(points: &mut [Point], [low, high]: [Vec2; 2]) {
    if points.len() <= LEAF_POINTS {
        return;
    }
    let axis = usize::from(high.y - low.y > high.x - low.x);
    let middle = points.len() / 2;
    let ordered = |bits: u32| bits ^ if bits >> 31 == 1 { u32::MAX } else { 1 << 31 };
    points.select_nth_unstable_by_key(middle, |point| {
        u64::from(ordered(point.xy[axis].to_bits())) << 32 | u64::from(point.index)
    });
    let mut extents = [[low, high]; 2];
    extents[0][1][axis] = points[middle].xy[axis];
    extents[1][0][axis] = points[middle].xy[axis];
    let (lower, upper) = points.split_at_mut(middle);
    if middle < PARALLEL_POINTS {
        partition(lower, extents[0]);
        partition(upper, extents[1]);
    } else {
        rayon::join(|| partition(lower, extents[0]), || partition(upper, extents[1]));
    }
}

fn measure(nodes: &mut [Node], number: usize, points: &[Point]) -> Node {
    nodes[number] = if points.len() <= LEAF_POINTS {
        node_of(points)
    } else {
        let (lower, upper) = points.split_at(points.len() / 2);
        let [a, b] = [measure(nodes, 2 * number, lower), measure(nodes, 2 * number + 1, upper)];
        Node { low: a.low.min(b.low), high: a.high.max(b.high), least_index: a.least_index.min(b.least_index) }
    };
    nodes[number]
}

impl Tree {
    pub fn new(places: impl Iterator<Item = Vec2>) -> Self {
        let mut points: Vec<_> = places.zip(0..).map(|(xy, index)| Point { xy, index }).collect();
        let Node { low, high, .. } = node_of(&points);
        partition(&mut points, [low, high]);
        let mut nodes = vec![Node::default(); 2 * points.len().div_ceil(LEAF_POINTS).next_power_of_two()];
        measure(&mut nodes, 1, &points);
        Self { points, nodes }
    }

    /// Points that are near each other mostly lie together in this list.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn search(&self, from: Vec2, search: &mut Search) {
        if self.least(1, from) < search.bound {
            self.search_within(1, &self.points, from, search);
        }
    }

    /// No point of a node comes before this.
    fn least(&self, number: usize, from: Vec2) -> Found {
        let Node { low, high, least_index } = self.nodes[number];
        Found::new((low - from).max(from - high).max(Vec2::ZERO).length_squared(), least_index)
    }

    fn search_within(&self, number: usize, points: &[Point], from: Vec2, search: &mut Search) {
        if points.len() <= LEAF_POINTS {
            for point in points {
                let found = Found::new(point.xy.distance_squared(from), point.index);
                if found < search.bound && point.index != search.excluded_index {
                    search.add(found);
                }
            }
            return;
        }
        let (lower, upper) = points.split_at(points.len() / 2);
        let mut children = [(2 * number, lower), (2 * number + 1, upper)]
            .map(|(child, points)| (self.least(child, from), child, points));
        if children[1].0 < children[0].0 {
            children.swap(0, 1);
        }
        for (least, child, points) in children {
            if least < search.bound {
                self.search_within(child, points, from, search);
            }
        }
    }
}
