//! Where each scattered copy stands, as JSON.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::json;
use talweg_core::scatter::placements;

use crate::{BakedExport, engines};

/// One copy a line, written as they come, since there can be millions.
pub fn write(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let (axes, size) = (engines::axes(export.plan.engine, &export.extent()), export.land.lattice.size_meters);
    let half_size = Vec3::new(size.x, 0.0, size.y) / 2.0;
    write!(file, r#"{{"axes": {}, "scatters": ["#, json!(axes.description))?;
    for (index, scatter) in export.plan.scatters.iter().enumerate() {
        let (name, mesh) = (json!(scatter.name), json!(scatter.settings.mesh));
        write!(file, "{}\n{{\"name\": {name}, \"mesh\": {mesh}, \"copies\": [", comma_before(index))?;
        let mask = scatter.mask.as_ref().map(|mask| export.maps.get_or_zeros(mask));
        for (index, copy) in placements(&scatter.settings, &export.land, mask.as_deref()).enumerate() {
            let position = (axes.units_per_meter as f32 * (axes.position)(copy.foot_meters, half_size)).to_array();
            let height = axes.units_per_meter as f32 * copy.height_meters;
            let turn = (axes.clockwise * copy.clockwise_degrees).rem_euclid(360.0);
            write!(
                file,
                "{}\n{{\"position\": {position:?}, \"turn\": {turn:.1}, \"height\": {height}}}",
                comma_before(index)
            )?;
        }
        write!(file, "]}}")?;
    }
    writeln!(file, "]}}")
}

fn comma_before(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
