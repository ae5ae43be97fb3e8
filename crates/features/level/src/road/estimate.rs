//! About what the rest of a road will cost, which steers its search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use talweg_fields::{Domain, Grid};

use super::limits::{BRIDGE_COST, Limits, TUNNEL_COST};
use super::terrain::Terrain;
use crate::survey::Map;

const MAX_SAMPLES_A_SIDE: usize = 257;
/// What a metre of climbing road is taken to cost. It is the same everywhere, so that any traverse counts as progress.
const CLIMB_PRICE: f32 = 2.0;
const NEIGHBOURS: [(isize, isize); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (2, 1), (1, 2), (-1, 2), (-2, 1)];

/// The land on a coarse grid, without the bumps that a road cuts through.
pub struct CostMap {
    domain: Domain,
    heights: Map,
    /// What a metre of road costs at each sample.
    prices: Grid,
    grade: f32,
}

impl CostMap {
    pub fn new(terrain: &Terrain, limits: &Limits) -> Self {
        let domain = terrain.domain.on_grid(terrain.domain.dims().at_most(MAX_SAMPLES_A_SIDE));
        let cell = domain.cell_meters();
        let bumpy = terrain.preferred.grid.resample_linear(domain.dims());
        let heights = bumpy.gaussian_blurred(limits.step_meters.min(2.0 * cell.min_element()), cell);
        let price_at = |column, row| {
            if terrain.water_at(domain.position_meters(column, row)).is_some() {
                return BRIDGE_COST;
            }
            let slope = bumpy.gradient_and_curvature(column, row, cell).0.length();
            let bump_meters = (bumpy.at(column, row) - heights.at(column, row)).abs();
            limits.earthwork_cost(-bump_meters - 0.5 * slope * limits.width_meters).min(BRIDGE_COST)
        };
        Self {
            prices: Grid::from_fn(domain.dims(), price_at),
            heights: Map::new(heights, &domain),
            grade: limits.grade,
            domain,
        }
    }

    /// Dijkstra's method. It knows of no bends, and counts a steep slope as the length of road that it takes to climb.
    /// If it `counts_on_tunnels`, no slope costs more than a tunnel.
    pub fn to(&self, goal: Vec3, counts_on_tunnels: bool) -> Estimate<'_> {
        let dearest = if counts_on_tunnels { TUNNEL_COST } else { 5.0 * TUNNEL_COST };
        let dims = self.domain.dims();
        let heights = self.heights.grid.values();
        let prices = self.prices.values();
        let both_ways = NEIGHBOURS.into_iter().flat_map(|(east, south)| [(east, south), (-east, -south)]);
        let length_of = |east, south| (Vec2::new(east as f32, south as f32) * self.domain.cell_meters()).length();
        let steps: Vec<_> = both_ways.map(|(east, south)| (east, south, length_of(east, south))).collect();

        let mut costs = vec![f32::MAX; dims.samples()];
        let (column, row) = dims.nearest(self.heights.uv_of(goal.xz()));
        costs[row * dims.columns + column] = 0.0;
        let mut open = BinaryHeap::from([Reverse((0, (row * dims.columns + column) as u32))]);
        while let Some(Reverse((bits, from))) = open.pop() {
            let from = from as usize;
            if bits > costs[from].to_bits() {
                continue;
            }
            for &(east, south, length_meters) in &steps {
                let column = (from % dims.columns).wrapping_add_signed(east);
                let row = (from / dims.columns).wrapping_add_signed(south);
                if column >= dims.columns || row >= dims.rows {
                    continue;
                }
                let to = row * dims.columns + column;
                let of_length = length_meters * prices[from].midpoint(prices[to]);
                let of_climb = CLIMB_PRICE * (heights[to] - heights[from]).abs() / self.grade;
                let cost = costs[from] + of_length.max(of_climb.min(dearest * length_meters));
                if cost < costs[to] {
                    costs[to] = cost;
                    open.push(Reverse((cost.to_bits(), to as u32)));
                }
            }
        }
        // Steps in only 16 directions make detours, which would bend a road on level land toward those directions.
        for ((x, y), cost) in self.domain.window.samples().zip(&mut costs) {
            *cost -= detour_meters([x.abs_diff(column), y.abs_diff(row)], self.domain.cell_meters());
        }
        Estimate { land: self, costs: Map::new(Grid::new(dims, costs), &self.domain), goal }
    }
}

/// How much longer than a straight line the shortest way by `NEIGHBOURS` is, across so many columns and rows.
fn detour_meters([columns, rows]: [usize; 2], cell_meters: Vec2) -> f32 {
    let cell = if columns >= rows { cell_meters } else { cell_meters.yx() };
    let [long, short] = [columns.max(rows), columns.min(rows)].map(|cells| cells as f32);
    let knights = short.min(long - short);
    let diagonals = short - knights;
    let straights = long - 2.0 * knights - diagonals;
    let by_steps = knights * (cell * Vec2::new(2.0, 1.0)).length() + diagonals * cell.length() + straights * cell.x;
    by_steps - (cell * Vec2::new(long, short)).length()
}

pub struct Estimate<'a> {
    land: &'a CostMap,
    costs: Map,
    goal: Vec3,
}

impl Estimate<'_> {
    pub fn from(&self, position: Vec3) -> f32 {
        let place = position.xz();
        let CostMap { heights, grade, .. } = self.land;
        let climb_meters = (self.goal.y - position.y).abs();
        // A road that is further from the goal's height than the land is has that climb still to make.
        let behind_meters = (climb_meters - (self.goal.y - heights.at(place)).abs()).max(0.0);
        let by_land = self.costs.at(place).max(place.distance(self.goal.xz()));
        (by_land + CLIMB_PRICE * behind_meters / grade).max(CLIMB_PRICE * climb_meters / grade)
    }
}
