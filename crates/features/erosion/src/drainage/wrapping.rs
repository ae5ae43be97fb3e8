//! Routing on a map that wraps.
//!
//! A sample on the edge is stored two or four times. The copy that has its receiver beside it takes the heading. The others
//! take a jump, a heading of no length to the opposite edge.

use talweg_core::hash_u32;
use talweg_fields::{Dims, Grid, Window};

use super::receivers::{choose_in_row, per_meter};
use super::{Drainage, OUTLET, STEPS};

/// The jumps to the east and to the south edge. As with any heading, `^ 4` gives the opposite.
const JUMPS: [u8; 2] = [10, 11];

/// The columns and rows that a heading crosses if it is a jump, and otherwise none.
pub(super) fn jump(heading: u8, dims: Dims) -> (isize, isize) {
    let along = |axis: usize| {
        let way = isize::from(heading == JUMPS[axis]) - isize::from(heading == JUMPS[axis] ^ 4);
        way * (dims.along(axis) as isize - 1)
    };
    (along(0), along(1))
}

/// The indices of the samples on all four edges.
fn edge_samples(Dims { columns, rows, .. }: Dims) -> impl Iterator<Item = usize> {
    let west_and_east = (1..rows - 1).flat_map(move |row| [row * columns, (row + 1) * columns - 1]);
    (0..columns).chain((rows - 1) * columns..rows * columns).chain(west_and_east)
}

/// The lowest sample of a whole map that has no other outlet, or the lowest near there on a part of such a map.
pub(super) fn find_sink(drainage: &Drainage, heights: &Grid, sea_level_meters: f32) -> Option<usize> {
    let dims = drainage.dims();
    let window = if dims.wraps { Window::whole(dims) } else { drainage.boundary.around_sink? };
    let samples = window.samples().map(|(column, row)| row * dims.columns + column);
    let lowest = samples.min_by(|&a, &b| heights.values()[a].total_cmp(&heights.values()[b]))?;
    (heights.values()[lowest] > sea_level_meters).then_some(lowest)
}

pub(super) fn choose_on_edges(drainage: &mut Drainage, heights: &Grid, sea_level_meters: f32, seed: u32) {
    let dims = drainage.dims();
    let per_meter = per_meter(drainage);
    let cells = [dims.columns - 1, dims.rows - 1];
    for sample in edge_samples(dims) {
        let place = [sample % dims.columns, sample / dims.columns];
        let first = [0, 1].map(|axis| place[axis] % cells[axis]);
        let [columns, rows] = [0, 1].map(|axis| {
            let [before, after] = dims.beside(axis, first[axis]);
            [before, first[axis], after]
        });
        let around = rows.into_iter().flat_map(|row| columns.map(|column| heights.at(column, row)));
        let first_sample = first[1] * dims.columns + first[0];
        let mut heading = [OUTLET];
        if drainage.sink != Some(first_sample) {
            let seed = hash_u32(seed ^ hash_u32(first_sample as u32));
            choose_in_row(
                &Grid::new(Dims::square(3), around.collect()),
                1,
                &per_meter,
                sea_level_meters,
                seed,
                &mut heading,
            );
        }
        let step = <[isize; 2]>::from(STEPS.get(usize::from(heading[0])).copied().unwrap_or_default());
        let jump_along = |axis: usize| {
            let taker = if first[axis] == 0 && step[axis] < 0 { cells[axis] } else { first[axis] };
            (taker != place[axis]).then_some(if taker > place[axis] { JUMPS[axis] } else { JUMPS[axis] ^ 4 })
        };
        drainage.headings[sample] = jump_along(0).or(jump_along(1)).unwrap_or(heading[0]);
    }
}

/// Each sample that jumps, with the copy of it that has its heading.
pub(super) fn copies(drainage: &Drainage) -> Vec<(usize, usize)> {
    if !drainage.dims().wraps {
        return Vec::new();
    }
    edge_samples(drainage.dims())
        .filter(|&sample| drainage.is_copy(sample))
        .map(|copy| (copy, drainage.taker(copy)))
        .collect()
}

#[cfg(test)]
mod tests {
    use talweg_core::unit_float;
    use talweg_fields::Lattice;

    use super::*;

    #[test]
    fn all_rain_reaches_the_lowest_sample_and_lakes_are_as_deep_as_a_plain_flood_makes_them() {
        for seed in 0..30 {
            let dims = Dims { columns: 3 + seed % 17, rows: 3 + seed % 13, wraps: true };
            let mut heights = Grid::from_fn(dims, |x, y| unit_float(hash_u32((seed * 9999 + x * 99 + y) as u32)));
            heights.repeat_first_edges();
            let drainage = crate::drainage::routed(Lattice { dims, size_meters: dims.cells() }, &heights, None);
            let sink = drainage.sink.expect("there is no sea");
            assert_eq!(heights.values()[sink], heights.range().0);
            assert_eq!(drainage.discharge.values()[sink], dims.cells().element_product(), "seed {seed}");
            assert!(drainage.discharge.edges_meet());

            // A sample's level is the least height to which water must rise on any way to the sink.
            let mut levels =
                Grid::from_fn(dims, |x, y| if heights.at(x, y) == heights.range().0 { heights.at(x, y) } else { 1.0 });
            for _ in 0..dims.samples() {
                levels = Grid::from_fn(dims, |x, y| {
                    let around = |axis: usize, at: usize| [at].into_iter().chain(dims.beside(axis, at));
                    let places = around(0, x).flat_map(|column| around(1, y).map(move |row| (column, row)));
                    places.map(|(column, row)| levels.at(column, row)).fold(1.0, f32::min).max(heights.at(x, y))
                });
            }
            let mut difference = drainage.lake_depths(&heights);
            levels.merge(&heights, |level, height| level - height);
            difference.merge(&levels, |found, plain| (found - plain).abs());
            assert!(difference.range().1 < 0.005, "seed {seed}: {}", difference.range().1);
        }
    }
}
