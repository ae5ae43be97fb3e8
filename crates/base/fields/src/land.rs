//! Finished land, as the renderer, the editor and the writers of files look at it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Domain, FieldId, Grid, Lattice, Probe, SharedGrid, Window};

/// The heights and other fields of finished land. Clones share their grids.
#[derive(Clone, Debug)]
pub struct Land {
    pub lattice: Lattice,
    /// The samples that the grids have, which is all of the lattice's except in a tile of an export.
    pub window: Window,
    /// Pan and drift: what shaders saw added to each position.
    pub offset_meters: Vec2,
    pub heights: SharedGrid,
    /// The fields besides the heights. A field that is missing is 0 everywhere.
    pub fields: BTreeMap<FieldId, SharedGrid>,
    /// What a shader last passed to `probe`, or a field that is being looked at.
    pub probe: Option<Arc<Probe>>,
    /// Finer land in some windows, coarsest first.
    pub close_ups: Arc<[Self]>,
}

impl Land {
    pub fn new(domain: &Domain, heights: impl Into<SharedGrid>) -> Self {
        Self {
            lattice: domain.map,
            window: domain.window,
            offset_meters: domain.offset_meters,
            heights: heights.into(),
            fields: BTreeMap::new(),
            probe: None,
            close_ups: Arc::new([]),
        }
    }

    pub fn domain(&self) -> Domain {
        Domain { window: self.window, ..Domain::whole(self.lattice, self.offset_meters) }
    }

    pub fn field(&self, id: &FieldId) -> Option<&Grid> {
        self.fields.get(id).map(|grid| &**grid.read_back())
    }

    /// This land on a grid with no more than `side` samples each way.
    pub fn at_most(&self, side: usize) -> Self {
        let dims = self.lattice.dims.at_most(side);
        if dims == self.lattice.dims {
            return self.clone();
        }
        let fields =
            self.fields.iter().map(|(id, grid)| (id.clone(), grid.read_back().fitted_to(dims).into())).collect();
        Self {
            lattice: self.lattice.with_dims(dims),
            window: Window::whole(dims),
            heights: self.heights.read_back().fitted_to(dims).into(),
            fields,
            ..self.clone()
        }
    }

    /// Converts a place that is measured from the terrain's middle to one from 0 to 1 across the land's grids.
    pub fn uv_of(&self, xz_meters: Vec2) -> Vec2 {
        let uv = xz_meters / self.lattice.size_meters + 0.5;
        let Self { lattice, window, .. } = self;
        if window.dims == lattice.dims {
            uv
        } else {
            (uv * lattice.dims.cells() - window.corner()) / window.dims.cells()
        }
    }

    /// The north-west and south-east corners of the land's grids, measured from the terrain's middle.
    pub fn corners_meters(&self) -> [Vec2; 2] {
        let first = self.window.corner();
        [first, first + self.window.dims.cells()]
            .map(|sample| (sample / self.lattice.dims.cells() - 0.5) * self.lattice.size_meters)
    }

    /// The finest close-up that has a place, or else this land.
    pub fn finest_at(&self, xz_meters: Vec2) -> &Self {
        let holds = |land: &&Self| (land.uv_of(xz_meters) - 0.5).abs().max_element() <= 0.5;
        self.close_ups.iter().rfind(holds).unwrap_or(self)
    }

    /// The ground at a place that is measured from the terrain's middle. Past the edge, the height is the edge's.
    pub fn ground_at(&self, xz_meters: Vec2) -> Vec3 {
        let finest = self.finest_at(xz_meters);
        Vec3::new(xz_meters.x, finest.heights.sample(finest.uv_of(xz_meters)), xz_meters.y)
    }

    /// Where a ray first comes down onto the land.
    pub fn hit(&self, origin: Vec3, direction: Vec3) -> Option<Vec3> {
        const STEPS: usize = 2048;
        // A ray straight down crosses no side, and must still come to an end.
        let half_size = Vec3::new(self.lattice.size_meters.x, 0.0, self.lattice.size_meters.y) / 2.0;
        let reach = half_size.with_y(20.0 * half_size.max_element() + self.ground_at(Vec2::ZERO).y.abs());
        let [low, high] = [-reach, reach].map(|corner| (corner - origin) / direction);
        let near = low.min(high).max_element().max(0.0);
        let far = low.max(high).min_element();
        let ground_under = |distance: f32| self.ground_at((origin + direction * distance).xz());
        let is_under = |distance: f32| origin.y + direction.y * distance < ground_under(distance).y;
        // Close-ups lie near the eye, so that is where the steps are shortest.
        let distance_of = |index: usize| {
            let share = index as f32 / STEPS as f32;
            near + (far - near) * if self.close_ups.is_empty() { share } else { share * share * share }
        };
        let mut steps = (0..STEPS).map(|index| (distance_of(index), distance_of(index + 1))).take_while(|_| far > near);
        let (mut above, below) = steps.find(|&(from, to)| !is_under(from) && is_under(to))?;
        // Bisect the step in which the ray goes under the ground.
        let mut span = below - above;
        for _ in 0..16 {
            span /= 2.0;
            if !is_under(above + span) {
                above += span;
            }
        }
        Some(ground_under(above))
    }

    pub fn normal(&self, column: usize, row: usize) -> Vec3 {
        self.heights.read_back().normal(column, row, self.lattice.cell_meters())
    }

    /// The rise for each metre east and south, and the curvature.
    pub fn gradient_and_curvature(&self, column: usize, row: usize) -> (Vec2, f32) {
        self.heights.read_back().gradient_and_curvature(column, row, self.lattice.cell_meters())
    }
}
