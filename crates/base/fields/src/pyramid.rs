//! The pyramid of grids that coarse-to-fine passes work through.
//!
//! The pyramid depends on the terrain's shape alone, and a requested resolution only chooses where to stop. A large
//! export is therefore the preview plus finer levels, and never a different landscape.

use crate::{Dims, Lattice, Region};

/// Cells along the longer side of the coarsest level.
const COARSEST_CELLS: usize = 128;

/// A level's cells are square, so a grid of long thin cells could call for thousands of times its own samples. No level
/// has more than this many for each of the grid's, unless it is small anyway.
const MAX_SAMPLES_RATIO: usize = 16;
const SMALL_SAMPLES: usize = 1025 * 1025;

/// The least and the most samples along an overview. Up to the least, erosion has processes that span the map.
pub const OVERVIEW_SIDES: [usize; 2] = [513, 2049];

/// The levels from the coarsest to the first that is at least as fine as `lattice` along the terrain's longer side.
pub fn levels(lattice: Lattice) -> Vec<Dims> {
    let most_samples = (MAX_SAMPLES_RATIO * lattice.dims.samples()).max(SMALL_SAMPLES);
    unlimited_levels(lattice).take_while(|level| level.samples() <= most_samples).collect()
}

/// The grid on which a tile or a window of `lattice` sees the rest of the map. Levels up to it are built whole.
///
/// It follows from the grid alone, so that no choice of tiles or of memory changes the land.
pub fn overview_of(lattice: Lattice, built: Region) -> Dims {
    // A window by itself is to cost little more than its own samples.
    let most = if built.is_whole() { OVERVIEW_SIDES[1] } else { OVERVIEW_SIDES[0] };
    let side = (lattice.dims.longer_side() / 4 + 1).clamp(OVERVIEW_SIDES[0], most);
    if lattice.dims.longer_side() <= side {
        return lattice.dims;
    }
    levels(lattice).into_iter().rfind(|level| level.longer_side() <= side).unwrap_or(lattice.dims)
}

/// Whether `levels` stops short of the grid.
pub fn is_too_thin(lattice: Lattice) -> bool {
    levels(lattice).len() < unlimited_levels(lattice).count()
}

fn unlimited_levels(lattice: Lattice) -> impl Iterator<Item = Dims> {
    let size = lattice.size_meters;
    let coarsest = (size / size.max_element() * COARSEST_CELLS as f32).round().max(glam::Vec2::splat(2.0));
    let wanted_samples = if size.x >= size.y { lattice.dims.columns } else { lattice.dims.rows };
    let wanted_cells = wanted_samples - 1;
    let count = wanted_cells.div_ceil(COARSEST_CELLS).next_power_of_two().ilog2() + 1;
    let level = move |index| Dims::new(((coarsest.x as usize) << index) + 1, ((coarsest.y as usize) << index) + 1);
    (0..count).map(move |index| lattice.dims.resized(level(index)))
}
