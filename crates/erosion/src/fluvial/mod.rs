use crate::{ErosionError, Level, Site};
use talweg_core::Grid;
use talweg_core::components::Fluvial;
pub fn erode_level(
    base: &Grid,
    coarser: Option<&Level>,
    _settings: &Fluvial,
    _site: &mut Site,
) -> Result<Level, ErosionError> {
    Ok(Level::of_change(0, Grid::zeros(base.dims())))
}
