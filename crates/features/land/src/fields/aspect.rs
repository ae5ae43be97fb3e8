//! `aspect`

use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT, Scale};
use talweg_graph::{Access, Fields, Job, Reach, Result, derived_field};

derived_field! {
    /// The compass bearing that the ground faces, clockwise from north. Level ground has 0.
    ASPECT as "aspect", "°", Scale::Fixed(0.0, 360.0);
    Access::reading([HEIGHT], Reach::Samples(1)) => aspect
}

fn aspect(domain: &Domain, fields: &mut Fields, _: &Job) -> Result<Grid> {
    let heights = fields.read(&HEIGHT)?;
    let cell_meters = domain.cell_meters();
    Ok(Grid::from_fn(domain.dims(), |column, row| {
        // Ground that rises to the south faces north.
        let (rise, _) = heights.gradient_and_curvature(column, row, cell_meters);
        (0.0 - rise.x).exact_atan2(rise.y).to_degrees().rem_euclid(360.0) % 360.0
    }))
}
