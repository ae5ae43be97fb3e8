//! `bedrock`

use talweg_fields::{DEPOSIT, Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Job, Reach, Result, derived_field};

derived_field! {
    /// The height of the rock under the loose cover, whose depth is `deposit`.
    BEDROCK as "bedrock", "m", Scale::Own;
    Access::reading([HEIGHT, DEPOSIT], Reach::Point) => bedrock
}

fn bedrock(_: &Domain, fields: &mut Fields, _: &Job) -> Result<Grid> {
    let mut heights = Grid::clone(&*fields.read(&HEIGHT)?);
    fields.read_unless_zero(&DEPOSIT)?.iter().for_each(|cover| heights.merge(cover, |height, cover| height - cover));
    Ok(heights)
}
