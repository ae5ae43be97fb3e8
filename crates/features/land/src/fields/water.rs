//! `water`

use talweg_fields::{Domain, HEIGHT, LAKE, MAX_HEIGHT_METERS, SharedGrid, WATER};
use talweg_graph::registry::ForEveryScene;
use talweg_graph::{Access, Fields, Global, Job, Operator, Reach, Result, registry};

registry::inventory::submit!(ForEveryScene(|planner| planner.add_derived("maps", Water)));

/// The depth of sea and lakes. Every scatter reads this field, so unlike a plain formula it is computed on the device.
#[derive(Hash)]
struct Water;

impl Operator for Water {
    fn access(&self) -> Access {
        Access::reading([HEIGHT, LAKE], Reach::Point).with_global(Global::SeaLevel).writing(WATER)
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let depths = water(domain, fields, job)?;
        fields.write(WATER, depths);
        Ok(())
    }
}

fn water(domain: &Domain, fields: &mut Fields, job: &Job) -> Result<SharedGrid> {
    let heights = fields.shared(&HEIGHT)?;
    let lakes = fields.shared_unless_zero(&LAKE)?;
    // Without a sea, the level is put below any land, so that the sea's depth is 0 everywhere.
    let sea_level_meters = job.globals.sea_level_meters.unwrap_or(-2.0 * MAX_HEIGHT_METERS);
    if let Some(device) = job.device_for(domain.dims()) {
        return device.record("water", |recorder| {
            let under_sea = recorder.shifted_and_scaled(&recorder.of_shared(&heights), -sea_level_meters, -1.0);
            let of_sea = recorder.clamped(&under_sea, 0.0, f32::MAX);
            Ok(lakes.map(|lakes| recorder.greater(&of_sea, &recorder.of_shared(&lakes))).unwrap_or(of_sea).into())
        });
    }
    let mut depths = heights.read_back().map(|height| (sea_level_meters - height).max(0.0));
    if let Some(lakes) = lakes {
        depths.merge(lakes.read_back(), f32::max);
    }
    Ok(depths.into())
}
