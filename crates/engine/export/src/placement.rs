//! The numbers that an engine's importer reads.

use glam::Vec3;
use serde_json::{Value, json};

use crate::BakedExport;
use crate::targets::{axes, tile_suffix};

/// Where the importer puts the land, in the engine's units and axes. The JSON has only objects, flat lists and plain
/// keys, which is all that Unity can read.
pub fn placement(export: &BakedExport) -> Value {
    let plan = &export.plan;
    let extent = export.extent();
    let axes = axes(plan.engine, &extent);
    let (low, span) = extent.low_and_span_meters();
    let size = extent.size_meters.as_vec2();
    let half_size = Vec3::new(size.x, 0.0, size.y) / 2.0;
    let north_west = (axes.position)(-half_size, half_size).as_dvec3() * axes.units_per_meter;
    let tiles = plan.tiling.windows().map(|(place, window)| {
        let suffix = tile_suffix(plan.engine, place, plan.tiling.count);
        json!({ "suffix": suffix, "column": window.first_column, "row": window.first_row })
    });
    let layer_name =
        |layer: usize| plan.splat_names.get(&layer).cloned().unwrap_or_else(|| format!("layer_{}", layer + 1));
    json!({
        "north_west": north_west.to_array(),
        "middle": ((axes.position)(Vec3::ZERO, half_size).as_dvec3() * axes.units_per_meter).to_array(),
        "units_per_meter": axes.units_per_meter,
        "spacing": (extent.cell_meters() * axes.units_per_meter).to_array(),
        "low": low * axes.units_per_meter,
        "span": span * axes.units_per_meter,
        "layers": (0..8).map(layer_name).collect::<Value>(),
        "tiles": tiles.collect::<Value>(),
    })
}
