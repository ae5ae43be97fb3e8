//! The part that is being rebuilt, as its operators see it.

use std::sync::Arc;

use talweg_core::Key;
use talweg_fields::{Domain, Grid, Region, Window, ease};
use talweg_scene::Outline;

use super::Misfit;
use super::cells::Zone;

/// A tile or a window has no room for more than this around a part.
pub const MOST_TILE_HALO_SAMPLES: usize = 1024;

pub struct Rebuilding {
    /// The samples that must come out right.
    pub kept: Region,
    /// The samples that water is followed over.
    pub context: Region,
    /// Whether the unedited land is built whole, and not as a tile.
    pub is_whole_build: bool,
    /// Whether the land is only wanted for where water would stand on it, and so is not eroded again.
    pub is_rough: bool,
    pub(crate) domain: Domain,
    pub(crate) unedited_key: Key,
    pub(crate) zones: Vec<Arc<Zone>>,
    pub(crate) misfits: Vec<Misfit>,
}

/// The ground that one edit works on.
#[derive(Clone)]
pub struct EditedGround(Arc<Zone>);

impl EditedGround {
    pub fn outline(&self) -> &Outline {
        &self.0.outline
    }

    pub fn has_culverts(&self) -> bool {
        self.0.edit.has_culverts
    }

    /// Whether the edit's cells have all the weight at a column and row of the map.
    fn coverage(&self, window: Window, domain: &Domain) -> impl Fn(&(usize, usize)) -> bool + use<> {
        let lattice = self.0.lattice;
        let cells = self.0.cells(lattice, window, domain);
        move |&(column, row)| {
            lattice.cells_over(Window::spanning(column..column + 1, row..row + 1)).all(|cell| cells.contains(&cell))
        }
    }
}

impl Rebuilding {
    pub fn edits(&self) -> Vec<EditedGround> {
        self.zones.iter().cloned().map(EditedGround).collect()
    }

    /// Whether all of `samples`, which are columns and rows of the map, are within the reach of each of `edits`. The
    /// user is told of any edit that `what` does not fit in.
    pub fn check_fit(&mut self, what: &'static str, samples: &[(usize, usize)], edits: &[EditedGround]) -> bool {
        let windows = samples.iter().map(|&(column, row)| Window::spanning(column..column + 1, row..row + 1));
        let Some(window) = windows.reduce(Window::joined) else { return true };
        let too_short = edits.iter().filter(|edit| !samples.iter().all(edit.coverage(window, &self.domain)));
        let misfits: Vec<_> = too_short.map(|edit| edit.0.edit.misfit(what)).collect();
        let fits = misfits.is_empty();
        self.misfits.extend(misfits);
        fits
    }

    /// A rough rebuild with only `edits`, over all the ground that the smallest of them reaches, and its key.
    pub(crate) fn rough(&self, edits: &[EditedGround]) -> Option<(Self, Key)> {
        let zones: Vec<_> = edits.iter().map(|edit| Arc::clone(&edit.0)).collect();
        let smallest = zones.iter().map(|zone| zone.window).min_by_key(|window| window.dims.samples())?;
        let mut context = Region { window: smallest, ..self.context }.with_halo(2);
        // A tile has no room for all of a long road.
        if !self.is_whole_build {
            context.window = context.window.overlap(self.context.with_halo(MOST_TILE_HALO_SAMPLES).window)?;
        }
        let keys: Vec<_> = zones.iter().map(|zone| zone.key).collect();
        let rough = Self { kept: context, context, is_rough: true, zones, misfits: Vec::new(), ..*self };
        Some((rough, Key::of(&(self.unedited_key, keys, context))))
    }

    pub(crate) fn unedited_key(&self) -> Key {
        self.unedited_key
    }

    /// Counts only the first `edit_count` edits of the graph.
    pub(crate) fn replaced_shares(&self, edit_count: usize, domain: &Domain) -> Grid {
        let mut shares = Grid::zeros(domain.dims());
        let earlier = self.zones.iter().filter(|zone| zone.index < edit_count);
        for outline in earlier.filter_map(|zone| zone.edit.replaced.as_ref()) {
            let near = domain.window_around(&outline.points_meters, outline.radius_meters);
            let half_width_meters = outline.half_width_meters().max(1e-9);
            for (column, row) in near.into_iter().flat_map(Window::samples) {
                let depth_meters = -outline.distance_meters(domain.position_meters(column, row));
                let share = &mut shares.values_mut()[domain.window.index_of(column, row)];
                *share = share.max(ease(2.0 * depth_meters / half_width_meters));
            }
        }
        shares
    }
}
