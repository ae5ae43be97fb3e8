//! `curvature`

use talweg_fields::{Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Job, Reach, Result, derived_field};

derived_field! {
    /// How sharply the ground bends: above 0 on ridges, and below it in valleys.
    CURVATURE as "curvature", "1/m", Scale::Signed;
    Access::reading([HEIGHT], Reach::Samples(1)) => curvature
}

fn curvature(domain: &Domain, fields: &mut Fields, _: &Job) -> Result<Grid> {
    let heights = fields.read(&HEIGHT)?;
    let cell_meters = domain.cell_meters();
    Ok(Grid::from_fn(domain.dims(), |column, row| heights.gradient_and_curvature(column, row, cell_meters).1))
}
