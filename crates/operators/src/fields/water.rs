//! `water`

use talweg_fields::{Domain, Grid, HEIGHT, LAKE, WATER};
use talweg_graph::{Access, Fields, Global, Job, Reach, Result, derived_field};

derived_field!(WATER; Access::reading([HEIGHT, LAKE], Reach::Point).with_global(Global::SeaLevel) => water);

fn water(_: &Domain, fields: &mut Fields, job: &Job) -> Result<Grid> {
    let sea_level_meters = job.globals.sea_level_meters;
    let mut depths =
        fields.read(&HEIGHT)?.map(|height| sea_level_meters.map_or(0.0, |level| (level - height).max(0.0)));
    fields.read_unless_zero(&LAKE)?.iter().for_each(|lakes| depths.merge(lakes, f32::max));
    Ok(depths)
}
