//! One scale for all tiles, chosen before any is built.

use std::collections::BTreeMap;

use talweg_fields::{FLOW, FieldId, HEIGHT, Lattice, Scale};

use crate::BakedExport;

/// Finer grids have higher peaks than the overview. This share of its range is added at each end that can move.
const HEIGHT_MARGIN: f32 = 0.03;
const OTHER_MARGIN: f32 = 0.5;

pub fn foreseen(overview: &BakedExport, map: Lattice) -> BTreeMap<FieldId, (f32, f32)> {
    let range_of = |id: &FieldId| {
        let (low, high) = id.scale().range_of(&overview.maps.get_or_zeros(id));
        let margin = (high - low) * if *id == HEIGHT { HEIGHT_MARGIN } else { OTHER_MARGIN };
        let area = map.size_meters.element_product();
        match id.scale() {
            _ if *id == FLOW => (area / map.dims.samples() as f32, high + margin),
            Scale::Fixed(..) => (low, high),
            Scale::FromZero | Scale::Logarithmic => (low, high + margin),
            Scale::Own | Scale::Signed => (low - margin, high + margin),
        }
    };
    overview.plan.maps().chain([&HEIGHT]).map(|id| (id.clone(), range_of(id))).collect()
}
