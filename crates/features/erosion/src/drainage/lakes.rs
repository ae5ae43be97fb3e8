//! The lakes of land that is too large to hold, from one tile at a time, after Barnes (2016).
//!
//! Each tile is flooded as if water could leave it anywhere on its border. The passes between the places where it would leave
//! make a graph of the whole map, in which the lowest way out gives each of those places its true level.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use serde::{Deserialize, Serialize};
use talweg_fields::{Dims, Domain, Grid, Window};

use super::{Boundary, Drainage, OUTLET, SHALLOWEST_LAKE, STEPS};

/// Where water would leave a tile: a sample of its border, by its index in the map, or else `OPEN`.
type Exit = usize;
/// The exit that stands for the sea and the map's edge.
const OPEN: Exit = usize::MAX;

/// Wet samples side by side.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Run {
    row: u32,
    first_column: u32,
    len: u32,
    level_meters: f32,
}

/// The lakes of a whole map, as runs of wet samples in order of row.
#[derive(Serialize, Deserialize)]
pub struct Lakes(Vec<Run>);

/// A tile, flooded by itself.
struct Flood {
    window: Window,
    heights: Grid,
    levels: Grid,
    exits: Vec<Exit>,
}

/// A way over the land, and the highest point on it.
#[derive(Clone, Copy, PartialEq)]
struct Pass {
    from: Exit,
    to: Exit,
    level_meters: f32,
}

/// The part of a lake that lies in one tile.
struct Pool {
    runs: Vec<Run>,
    is_deep: bool,
    /// The pool's samples on the tile's border, by their indices in the map.
    border_samples: Vec<usize>,
}

impl Lakes {
    /// Finds the lakes of `map`, a tile at a time. Neighbours among `tiles` share a row or a column. `heights_of` takes
    /// an index into `tiles`, and is called twice for each.
    pub fn of_tiles<E>(
        map: &Domain,
        sea_level_meters: Option<f32>,
        tiles: &[Window],
        mut heights_of: impl FnMut(usize) -> Result<Grid, E>,
    ) -> Result<Self, E> {
        // A tile that is a single line of samples lies wholly within its neighbour.
        let tiles = || tiles.iter().copied().enumerate().filter(|(_, tile)| tile.dims.columns.min(tile.dims.rows) > 1);
        let mut flood =
            |index, window| Ok(Flood::new(&Domain { window, ..*map }, heights_of(index)?, sea_level_meters));
        let mut passes = Vec::new();
        let mut lowest = f32::MAX;
        let mut highest = f32::MIN;
        for (index, window) in tiles() {
            let flood = flood(index, window)?;
            passes.extend(flood.passes());
            let (low, high) = flood.heights.range();
            lowest = lowest.min(low);
            highest = highest.max(high);
        }
        let exit_levels = lowest_ways_out(passes);

        let mut pools = Vec::new();
        for (index, window) in tiles() {
            let mut flood = flood(index, window)?;
            for (level, exit) in flood.levels.values_mut().iter_mut().zip(&flood.exits) {
                *level = level.max(exit_levels[exit]);
            }
            pools.extend(flood.pools(map.map.dims, SHALLOWEST_LAKE * (highest - lowest)));
        }
        let mut runs = runs_of_deep_lakes(pools);
        runs.sort_by_key(|run| run.row);
        Ok(Self(runs))
    }

    /// About the most memory that `of_tiles` holds at once.
    pub fn peak_bytes(tile: Dims, tile_count: usize) -> usize {
        40 * tile.samples() + 200 * tile_count * (tile.columns + tile.rows)
    }

    /// The field `lake` on `window` of the map. `heights` and `rivers`, the depths of rivers, cover that window.
    pub fn depths_on(&self, window: Window, heights: &Grid, rivers: &Grid) -> Grid {
        let mut depths = Grid::zeros(window.dims);
        let first = self.0.partition_point(|run| (run.row as usize) < window.first_row);
        for run in self.0[first..].iter().take_while(|run| window.rows().contains(&(run.row as usize))) {
            let first_column = window.first_column.max(run.first_column as usize);
            for column in first_column..window.columns().end.min((run.first_column + run.len) as usize) {
                let sample = window.index_of(column, run.row as usize);
                depths.values_mut()[sample] = (run.level_meters - heights.values()[sample]).max(0.0);
            }
        }
        depths.merge(rivers, f32::max);
        depths
    }
}

impl Flood {
    fn new(tile: &Domain, heights: Grid, sea_level_meters: Option<f32>) -> Self {
        let mut drainage = Drainage::within(tile, Boundary::default());
        drainage.route(&heights, sea_level_meters, None, 0);
        let map = tile.map.dims;
        let mut levels = heights.clone();
        let mut exits = vec![OPEN; tile.dims().samples()];
        for sample in drainage.order.iter().rev().map(|&sample| sample as usize) {
            if drainage.headings[sample] != OUTLET {
                let receiver = drainage.receiver(sample);
                levels.values_mut()[sample] = heights.values()[sample].max(levels.values()[receiver]);
                exits[sample] = exits[receiver];
                continue;
            }
            let (column, row) = place_of(tile.window, sample);
            let is_within_map = (1..map.columns - 1).contains(&column) && (1..map.rows - 1).contains(&row);
            if is_within_map && heights.values()[sample] > sea_level_meters.unwrap_or(f32::MIN) {
                exits[sample] = row * map.columns + column;
            }
        }
        Self { window: tile.window, heights, levels, exits }
    }

    fn neighbours_of(&self, sample: usize) -> impl Iterator<Item = usize> + use<> {
        let Dims { columns, rows, .. } = self.window.dims;
        STEPS.into_iter().filter_map(move |(east, south)| {
            let column = (sample % columns).checked_add_signed(east).filter(|&column| column < columns)?;
            let row = (sample / columns).checked_add_signed(south).filter(|&row| row < rows)?;
            Some(row * columns + column)
        })
    }

    /// The lowest pass from the land that drains to each exit to the land of each neighbouring exit.
    fn passes(&self) -> impl Iterator<Item = Pass> + use<> {
        let levels = self.levels.values();
        let mut lowest = HashMap::new();
        for (sample, &from) in self.exits.iter().enumerate() {
            for other in self.neighbours_of(sample).filter(|&other| self.exits[other] != from) {
                let known = lowest.entry((from, self.exits[other])).or_insert(f32::MAX);
                *known = levels[sample].max(levels[other]).min(*known);
            }
        }
        lowest.into_iter().map(|((from, to), level_meters)| Pass { from, to, level_meters })
    }

    /// The tile's pools that are deep, or that touch its border and so may be joined to a deep one.
    fn pools(&self, map: Dims, least_depth_meters: f32) -> Vec<Pool> {
        let depth_at = |sample: usize| self.levels.values()[sample] - self.heights.values()[sample];
        // Hollows that spill over one dry sample are one lake, as they are to `Drainage::lake_depths`.
        let are_joined = |sample: usize, other: usize| {
            self.levels.values()[sample] == self.levels.values()[other] && depth_at(sample).max(depth_at(other)) > 0.0
        };
        let mut is_unseen = vec![true; self.exits.len()];
        let mut pools = Vec::new();
        for first in (0..is_unseen.len()).filter(|&sample| depth_at(sample) > 0.0) {
            if !std::mem::take(&mut is_unseen[first]) {
                continue;
            }
            let mut samples = vec![first];
            let mut done = 0;
            while let Some(&sample) = samples.get(done) {
                let joined = self.neighbours_of(sample).filter(|&other| are_joined(sample, other));
                samples.extend(joined.filter(|&other| std::mem::take(&mut is_unseen[other])));
                done += 1;
            }
            let is_deep = samples.iter().any(|&sample| depth_at(sample) >= least_depth_meters);
            let on_border = samples.iter().filter(|&&sample| self.neighbours_of(sample).count() < STEPS.len());
            let places = on_border.map(|&sample| place_of(self.window, sample));
            let border_samples: Vec<_> = places.map(|(column, row)| row * map.columns + column).collect();
            if is_deep || !border_samples.is_empty() {
                samples.retain(|&sample| depth_at(sample) > 0.0);
                pools.push(Pool { runs: self.runs_of(samples), is_deep, border_samples });
            }
        }
        pools
    }

    fn runs_of(&self, mut samples: Vec<usize>) -> Vec<Run> {
        samples.sort_unstable();
        let are_side_by_side =
            |west: &usize, east: &usize| west + 1 == *east && !east.is_multiple_of(self.window.dims.columns);
        let run_of = |samples: &[usize]| {
            let (column, row) = place_of(self.window, samples[0]);
            let level_meters = self.levels.values()[samples[0]];
            Run { row: row as u32, first_column: column as u32, len: samples.len() as u32, level_meters }
        };
        samples.chunk_by(are_side_by_side).map(run_of).collect()
    }
}

/// The column and row in the map of a tile's sample.
fn place_of(tile: Window, sample: usize) -> (usize, usize) {
    (tile.first_column + sample % tile.dims.columns, tile.first_row + sample / tile.dims.columns)
}

impl Eq for Pass {}

impl Ord for Pass {
    /// The lowest pass compares greatest, so that a heap gives it first.
    fn cmp(&self, other: &Self) -> Ordering {
        other.level_meters.total_cmp(&self.level_meters).then((self.from, self.to).cmp(&(other.from, other.to)))
    }
}

impl PartialOrd for Pass {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// For each exit, the level that water must rise to there before it can reach `OPEN`.
fn lowest_ways_out(mut passes: Vec<Pass>) -> HashMap<Exit, f32> {
    passes.sort_unstable_by_key(|pass| pass.from);
    let mut levels = HashMap::new();
    let mut reached = BinaryHeap::from([Pass { from: OPEN, to: OPEN, level_meters: f32::MIN }]);
    while let Some(Pass { to: exit, level_meters, .. }) = reached.pop() {
        if levels.contains_key(&exit) {
            continue;
        }
        levels.insert(exit, level_meters);
        let first = passes.partition_point(|pass| pass.from < exit);
        for pass in passes[first..].iter().take_while(|pass| pass.from == exit) {
            reached.push(Pass { level_meters: pass.level_meters.max(level_meters), ..*pass });
        }
    }
    levels
}

/// Pools that share a sample are one lake, which is kept if any of them is deep.
fn runs_of_deep_lakes(mut pools: Vec<Pool>) -> Vec<Run> {
    let mut pools_at = HashMap::<usize, Vec<usize>>::new();
    for (index, pool) in pools.iter().enumerate() {
        for &sample in &pool.border_samples {
            pools_at.entry(sample).or_default().push(index);
        }
    }
    let mut waiting: Vec<_> = (0..pools.len()).filter(|&index| pools[index].is_deep).collect();
    let mut runs = Vec::new();
    while let Some(index) = waiting.pop() {
        runs.append(&mut pools[index].runs);
        for sample in std::mem::take(&mut pools[index].border_samples) {
            waiting.extend(pools_at.remove(&sample).unwrap_or_default());
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use talweg_core::{hash_u32, unit_float};
    use talweg_fields::Lattice;

    use super::*;
    use crate::drainage::routed;

    #[test]
    fn tiles_of_any_size_give_the_lakes_of_the_whole() {
        let lattice = Lattice { dims: Dims::new(83, 61), size_meters: Vec2::new(820.0, 600.0) };
        let map = Domain::whole(lattice, Vec2::ZERO);
        let mut wet_count = 0;
        for seed in 0..40 {
            let noise = |dims: Dims| {
                let bits = |column: usize, row: usize| hash_u32(hash_u32(seed) ^ (row * dims.columns + column) as u32);
                Grid::from_fn(dims, |column, row| unit_float(bits(column, row))).resample_cubic(lattice.dims)
            };
            let mut heights = noise(Dims::new(9, 7));
            heights.merge(&noise(Dims::new(50, 40)), |broad, fine| 100.0 * broad + 4.0 * fine);
            let sea_level_meters = (seed % 3 == 0).then_some(20.0);
            let spacing = 2 + seed as usize;
            let spans = |len: usize| (0..len).step_by(spacing).map(move |first| first..len.min(first + spacing + 1));
            let in_rows =
                |rows: std::ops::Range<usize>| spans(83).map(move |columns| Window::spanning(columns, rows.clone()));
            let tiles: Vec<_> = spans(61).flat_map(in_rows).collect();

            let heights_of = |index: usize| Ok::<_, std::convert::Infallible>(heights.cropped(tiles[index]));
            let Ok(lakes) = Lakes::of_tiles(&map, sea_level_meters, &tiles, heights_of);
            let found = lakes.depths_on(map.window, &heights, &Grid::zeros(lattice.dims));
            let whole = routed(lattice, &heights, sea_level_meters).lake_depths(&heights);
            assert!(found == whole, "seed {seed}");
            wet_count += usize::from(whole.range().1 > 0.0);
        }
        assert!(wet_count >= 35, "only {wet_count} lands have a lake");
    }
}
