//! The natural process `vegetation`. Its rule is `shaders/nature/vegetation.wgsl`.

use talweg_graph::operator;
use talweg_scatter::Vegetation;

use super::{Schedule, YEAR_SECS};

operator!(Vegetation => |planner, entity, vegetation: Vegetation| {
    Schedule::lasting(vegetation.years * YEAR_SECS, 10.0 * YEAR_SECS, vegetation.cells).plan(planner, entity)
});
