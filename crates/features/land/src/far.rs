//! Distances in a tile, whose nearest target may lie beyond any halo.

use talweg_fields::{Domain, Grid, Interpolation, ease};
use talweg_graph::{Fields, Reach, Result};

const HALO_CELLS: usize = 8;
pub const REACH: Reach = Reach::Far(HALO_CELLS);

/// The signed distances that `measure` computes. In a tile, long distances are taken from its surroundings.
pub fn distances(
    domain: &Domain,
    fields: &mut Fields,
    measure: &dyn Fn(&Domain, &mut Fields) -> Result<Grid>,
) -> Result<Grid> {
    let mut near = measure(domain, fields)?;
    if !domain.is_whole() {
        let (around, far) = fields.surroundings(|domain, fields| distances(domain, fields, measure))?;
        let sure_meters = HALO_CELLS as f32 * around.cell_meters().min_element();
        let far = far.resample_between(around.region(), domain.region(), Interpolation::Linear);
        near.merge(&far, |near, far| near + (far - near) * ease(2.0 * near.abs() / sure_meters - 1.0));
    }
    Ok(near)
}
