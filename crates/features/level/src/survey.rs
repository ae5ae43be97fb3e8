//! What the surveys of sites, lakes and roads have in common.

use std::sync::Arc;

use glam::Vec2;
use talweg_fields::{Dims, Domain, FieldId, Grid, ease};
use talweg_graph::Planner;
use talweg_scene::Entity;
use talweg_scene::schema::Described;

/// The land is surveyed on a grid no finer than this, so that every export has the same levels and lines.
const MAX_SAMPLES_A_SIDE: usize = 1025;

pub fn survey_grid(planner: &Planner) -> Dims {
    planner.scene_grid().at_most(MAX_SAMPLES_A_SIDE)
}

/// The field that holds an entity's survey.
pub fn survey_of(planner: &Planner, entity: Entity) -> FieldId {
    FieldId::State(planner.scene().name(entity).into())
}

/// The surveys of all the enabled entities with a `T`, in order.
pub fn surveys_of<T: Described>(planner: &Planner) -> Vec<FieldId> {
    planner.scene().each::<T>().map(|(entity, _)| survey_of(planner, entity)).collect()
}

/// A grid of the whole map that is read by place.
#[derive(Clone)]
pub struct Map {
    pub grid: Arc<Grid>,
    corner_meters: Vec2,
    per_meter: Vec2,
}

impl Map {
    pub fn new(grid: impl Into<Arc<Grid>>, domain: &Domain) -> Self {
        Self { grid: grid.into(), corner_meters: domain.corner_meters(), per_meter: domain.map.size_meters.recip() }
    }

    #[inline]
    pub fn uv_of(&self, place_meters: Vec2) -> Vec2 {
        (place_meters - self.corner_meters) * self.per_meter
    }

    #[inline]
    pub fn contains(&self, place_meters: Vec2) -> bool {
        let uv = self.uv_of(place_meters);
        uv.min(1.0 - uv).min_element() >= -1e-6
    }

    #[inline]
    pub fn at(&self, place_meters: Vec2) -> f32 {
        self.grid.sample(self.uv_of(place_meters))
    }

    #[inline]
    pub fn nearest(&self, place_meters: Vec2) -> f32 {
        let sample =
            (self.uv_of(place_meters).clamp(Vec2::ZERO, Vec2::ONE) * self.grid.dims().cells() + 0.5).as_uvec2();
        self.grid.at(sample.x as usize, sample.y as usize)
    }

    /// For a map of `flow`: the place of the sample that the water at a place goes to, unless it goes no further.
    pub fn next_downstream(&self, place_meters: Vec2) -> Option<Vec2> {
        let cells = self.grid.dims().cells();
        let here = (self.uv_of(place_meters) * cells + 0.5).floor();
        let around = (0..9).map(|index| here + Vec2::new((index % 3) as f32, (index / 3) as f32) - 1.0);
        let places = around.map(|sample| self.corner_meters + sample / cells / self.per_meter);
        let next =
            places.filter(|&place| self.contains(place)).max_by(|&a, &b| self.nearest(a).total_cmp(&self.nearest(b)));
        next.filter(|&next| self.nearest(next) > self.nearest(place_meters))
    }
}

/// Moves `height` to `goal`, but less and less toward the `limit` of an earthwork's distance from its outline.
pub fn within_limit(height: f32, goal: f32, distance_meters: f32, limit_meters: f32) -> f32 {
    match ease(4.0 * (1.0 - distance_meters / limit_meters.max(1e-9))) {
        1.0 => goal,
        share => height + (goal - height) * share,
    }
}

/// The lesser of two numbers, with the corner rounded off where they are within `rounding` of each other.
pub fn rounded_min(a: f32, b: f32, rounding: f32) -> f32 {
    let overlap = (rounding - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * rounding.max(1e-9))
}

pub fn rounded_max(a: f32, b: f32, rounding: f32) -> f32 {
    -rounded_min(-a, -b, rounding)
}
