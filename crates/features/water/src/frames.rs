//! Running water at one moment: as textures to draw, or as grids to export.

use std::collections::BTreeSet;
use std::sync::Arc;

use talweg_core::{Key, Keyed};
use talweg_fields::{DEPOSIT, FLOW, FieldId, Grid, HEIGHT, LAKE, Land, RIVER_WATER, WEAR};
use talweg_graph::{FieldSet, Result};
use talweg_loader::Memo;
use talweg_runtime::{LandChange, LiveFields};
use talweg_scene::{Instances, Mount};

use crate::solver::WaterTextures;

/// The water at one time, with everything that the water moves, ready to draw.
#[derive(Clone)]
pub struct WaterFrame {
    pub key: Key,
    pub time_secs: f32,
    pub land: Land,
    /// The depths in main memory, if the user is looking at them.
    pub depths: Option<Keyed<Arc<Grid>>>,
    pub textures: WaterTextures,
    pub instances: Vec<Instances>,
    pub camera_mount: Option<Mount>,
}

impl LiveFields for WaterFrame {
    /// The textures are drawn as they come, and are no part of the land's fields.
    fn key(&self) -> Option<Key> {
        self.depths.as_ref().map(|depths| depths.key)
    }

    fn has_moved_on(&self) -> bool {
        self.time_secs > 0.0
    }

    fn has_moved_land(&self) -> bool {
        self.has_moved_on()
    }

    fn overlay(&self, fields: &mut FieldSet, _: &BTreeSet<FieldId>, _: &mut Memo) -> Result<LandChange> {
        if let Some(depths) = self.depths.clone() {
            let dims = fields.domain.dims();
            fields.replace(LAKE, depths.map(|depths| depths.fitted_to(dims)));
        }
        Ok(LandChange::None)
    }
}

/// The result of running the water, in main memory.
#[derive(Clone)]
pub struct WaterOutcome {
    pub(crate) key: Key,
    pub(crate) depths_meters: Arc<Grid>,
    /// Toward the east and the south.
    pub(crate) meters_per_sec: [Arc<Grid>; 2],
    /// How far the ground has risen. `None` before the first tick.
    pub(crate) shifts_meters: Option<Arc<Grid>>,
}

impl WaterOutcome {
    /// `fields`, on any grid, as the water has left them. `lake` becomes the water's depths, and `flow` is dropped
    /// so that it is routed again.
    fn on(&self, fields: &FieldSet) -> FieldSet {
        let dims = fields.domain.dims();
        let depths = self.depths_meters.fitted_to(dims);
        let Some(shifts) = &self.shifts_meters else { return fields.clone().with(LAKE, depths) };
        let shifts = shifts.fitted_to(dims);
        let changes: [fn(f32) -> f32; 3] = [|shift| shift, |shift| (-shift).max(0.0), |shift| shift.max(0.0)];
        let mut outcome = fields.only(|id| *id != FLOW);
        for (id, change) in [HEIGHT, WEAR, DEPOSIT].into_iter().zip(changes) {
            let mut sum = shifts.map(change);
            if let Some(grid) = fields.get(&id) {
                sum.merge(grid.read_back(), |change, value| value + change);
            }
            outcome = outcome.with(id, Arc::new(sum));
        }
        for (id, speeds) in RIVER_WATER.into_iter().skip(1).zip(&self.meters_per_sec) {
            outcome = outcome.with(id, speeds.fitted_to(dims));
        }
        let cuts = shifts.map(|shift| (-shift).max(0.0));
        outcome.with_covers_cut(cuts).with(LAKE, depths)
    }
}

impl LiveFields for WaterOutcome {
    fn key(&self) -> Option<Key> {
        Some(self.key)
    }

    fn has_moved_on(&self) -> bool {
        self.shifts_meters.is_some()
    }

    fn has_moved_land(&self) -> bool {
        self.has_moved_on()
    }

    fn overlay(&self, fields: &mut FieldSet, _: &BTreeSet<FieldId>, _: &mut Memo) -> Result<LandChange> {
        *fields = self.on(fields);
        Ok(LandChange::None)
    }
}
