//! Storing fields on a terrain that wraps.

use glam::Vec2;
use talweg_fields::{Dims, SharedGrid};

/// The share of the map over which a small misfit between two edges is made up.
pub(crate) const FINE_SHARE: f32 = 1.0 / 32.0;

/// A field as it is to be stored on a grid of `dims`: if that wraps, with edges that meet.
pub(crate) fn fitted(grid: SharedGrid, dims: Dims) -> SharedGrid {
    if !dims.wraps {
        return if grid.dims().wraps { grid.into_grid().wrapping(false).into() } else { grid };
    }
    if grid.dims().wraps && grid.read_back().edges_meet() {
        return grid;
    }
    grid.into_grid().with_edges_joined((FINE_SHARE * dims.cells()).max(Vec2::ONE)).into()
}
