//! Ground cover: a scatter that is seen only from near by, and so is made around the eye as that moves.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{I64Vec2, Vec2};
use talweg_core::Diagnostic;
use talweg_exact::ExactMath;

use crate::{CHUNK_PLACES, Chunk, MAX_OVERLAP, Scatter, Scattering, chunk_corners, places_on};

const MAX_PLACES_IN_REACH: f32 = 2_000_000.0;

pub(super) fn longest_reach_meters(scatter: &Scatter) -> f32 {
    scatter.spacing_meters * (MAX_PLACES_IN_REACH / PI).sqrt()
}

/// Whether copies overlap more than `MAX_OVERLAP`. Such a scatter is thinned over the whole land, so it cannot be made
/// around the eye alone.
pub(super) fn buries_land(scatter: &Scatter) -> bool {
    (scatter.size_meters / scatter.spacing_meters).exact_powi(2) > MAX_OVERLAP
}

/// Whether a scatter is made around the eye on a terrain of this size.
pub fn is_cover(scatter: &Scatter, size_meters: Vec2) -> bool {
    let reach_meters = scatter.distance_meters;
    reach_meters > 0.0
        && reach_meters <= longest_reach_meters(scatter)
        && places_on(scatter, Vec2::splat(2.0 * reach_meters)) < places_on(scatter, size_meters)
        && !buries_land(scatter)
}

/// The chunks of one square of places, by kind. `None` stands for a kind with no copies there.
type Square = Vec<Option<Arc<Chunk>>>;

pub struct Cover {
    scattering: Scattering,
    squares: Mutex<HashMap<I64Vec2, Square>>,
}

impl Cover {
    pub fn new(scattering: Scattering) -> Self {
        Self { scattering, squares: Mutex::default() }
    }

    /// The chunks of one kind that are in reach of an eye. Missing chunks are made, and those out of reach dropped.
    pub fn around(&self, eye_xz: Vec2, kind: usize) -> Result<Vec<Arc<Chunk>>, Diagnostic> {
        let corners = self.corners_around(eye_xz);
        let mut squares = self.squares.lock().unwrap_or_else(PoisonError::into_inner);
        let missing: Vec<_> = corners.iter().copied().filter(|corner| !squares.contains_key(corner)).collect();
        if !missing.is_empty() {
            let kinds = self.scattering.place_in(&missing)?;
            let kept_or_empty = |corner: &I64Vec2| (*corner, squares.remove(corner).unwrap_or(vec![None; kinds.len()]));
            let mut in_reach: HashMap<_, _> = corners.iter().map(kept_or_empty).collect();
            for (kind, placed) in kinds.into_iter().enumerate() {
                for chunk in placed.chunks {
                    in_reach.entry(chunk.corner).and_modify(|square| square[kind] = Some(Arc::new(chunk)));
                }
            }
            *squares = in_reach;
        }
        Ok(corners.iter().filter_map(|corner| squares[corner][kind].clone()).collect())
    }

    fn corners_around(&self, eye_xz: Vec2) -> Vec<I64Vec2> {
        let Scattering { settings, land, .. } = &self.scattering;
        let [first, last] = land.corners_meters();
        let reach_meters = settings.distance_meters;
        let spacing = f64::from(settings.spacing_meters);
        let eye = eye_xz.as_dvec2() + land.offset_meters.as_dvec2();
        let square = [eye_xz - reach_meters, eye_xz + reach_meters].map(|corner| corner.clamp(first, last));
        let mut corners = chunk_corners(land, square, spacing);
        corners.retain(|corner| {
            let [low, high] = [*corner, corner + i64::from(CHUNK_PLACES)].map(|place| place.as_dvec2() * spacing);
            eye.distance(eye.clamp(low, high)) <= reach_meters.into()
        });
        corners
    }

    /// The memory taken by the copies that are cached now.
    pub fn size_bytes(&self) -> usize {
        let squares = self.squares.lock().unwrap_or_else(PoisonError::into_inner);
        squares.values().flatten().flatten().map(|chunk| size_of_val(&chunk.copies[..])).sum()
    }
}

#[cfg(test)]
mod tests {
    use talweg_fields::{Dims, Domain, Grid, Land, Lattice};

    use super::*;
    use talweg_core::{hash_u32, unit_float};

    fn meadow(size_meters: f32) -> Scattering {
        let dims = Dims::square(65);
        let mesh = "meadow, flowers".to_owned();
        let domain = Domain::whole(Lattice { dims, size_meters: Vec2::splat(size_meters) }, Vec2::new(31.0, -7.5));
        let grid = |seed: u32| Grid::new(dims, (0..65 * 65).map(|at| unit_float(hash_u32(at + seed))).collect());
        Scattering {
            settings: Scatter {
                mesh,
                spacing_meters: 0.5,
                size_meters: 0.4,
                distance_meters: 25.0,
                ..Scatter::default()
            },
            land: Land::new(&domain, grid(0)),
            mask: Some(grid(9000).into()),
            obstacles: Vec::new(),
            shader: None,
            floors: None,
        }
    }

    #[test]
    fn cover_has_the_same_copies_in_reach_as_the_whole_scatter_wherever_the_eye_has_been() {
        let whole = meadow(160.0).place().unwrap();
        let cover = Cover::new(meadow(160.0));
        let mut compared = 0;
        for step in 0..40 {
            let eye = Vec2::from([step, step + 99].map(|seed| 220.0 * unit_float(hash_u32(seed)) - 110.0));
            let in_reach = |chunk: &Chunk| {
                Vec::from_iter(chunk.copies.iter().copied().filter(|copy| copy.xz.distance(eye) < 25.0))
            };
            for (kind, placed) in whole.iter().enumerate() {
                let near: Vec<_> = cover.around(eye, kind).unwrap().iter().flat_map(|chunk| in_reach(chunk)).collect();
                assert!(near == placed.chunks.iter().flat_map(in_reach).collect::<Vec<_>>(), "at {eye}");
                compared += near.len();
            }
        }
        assert!(compared > 20_000, "{compared}");
    }

    #[test]
    fn cover_holds_no_more_after_a_long_walk() {
        let cover = Cover::new(Scattering { mask: None, ..meadow(50_000.0) });
        let sizes =
            (0..50).map(|step| cover.around(Vec2::splat(step as f32 * 11.0), 0).map(|_| cover.size_bytes()).unwrap());
        let in_a_square_around_reach = (5 * CHUNK_PLACES as usize).pow(2) * size_of::<super::super::Instance>();
        assert!((1..=in_a_square_around_reach).contains(&sizes.max().unwrap()));
    }
}
