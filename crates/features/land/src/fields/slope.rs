//! `slope`

use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Job, Reach, Result, derived_field};

derived_field! {
    /// The angle of the ground from level.
    SLOPE as "slope", "°", Scale::Fixed(0.0, 90.0);
    Access::reading([HEIGHT], Reach::Samples(1)) => slope
}

fn slope(domain: &Domain, fields: &mut Fields, _: &Job) -> Result<Grid> {
    let heights = fields.read(&HEIGHT)?;
    let cell_meters = domain.cell_meters();
    Ok(Grid::from_fn(domain.dims(), |column, row| {
        heights.gradient_and_curvature(column, row, cell_meters).0.length().exact_atan().to_degrees()
    }))
}
