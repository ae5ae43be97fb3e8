//! `bedrock`

use talweg_fields::{COVERS, DEPOSIT, Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Job, Reach, Result, derived_field, heights_under};

derived_field! {
    /// The height of the rock under the loose cover, whose depths are `deposit`, `snow`, `ice` and `sand`.
    BEDROCK as "bedrock", "m", Scale::Own;
    Access::reading([HEIGHT, DEPOSIT].into_iter().chain(COVERS), Reach::Point) => bedrock
}

fn bedrock(_: &Domain, fields: &mut Fields, _: &Job) -> Result<Grid> {
    heights_under(COVERS.iter().chain([&DEPOSIT]), fields)
}
