//! Where each scattered copy and each plant stands, as JSON.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::json;
use talweg_core::plants::{SPECIES, plant};
use talweg_core::scatter::place;

use crate::{BakedExport, engines};

/// One copy a line, written as they come, since there can be millions.
pub fn write(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let (axes, land) = (engines::axes(export.plan.engine, &export.extent()), &export.land);
    let half_size = Vec3::new(land.lattice.size_meters.x, 0.0, land.lattice.size_meters.y) / 2.0;
    let scatters = export.plan.scatters.iter().map(|scatter| {
        let mask = scatter.mask.as_ref().map(|mask| export.maps.get_or_zeros(mask));
        (scatter.name.clone(), place(&scatter.settings, land, mask.as_deref()), None)
    });
    let plants = export.plan.vegetation.iter().flat_map(|(name, settings, maps)| {
        let maps = maps.each_ref().map(|id| export.maps.get_or_zeros(id));
        let placed = plant(settings, land, maps.each_ref().map(|map| &**map)).into_iter().zip(&SPECIES);
        placed.map(move |(placed, species)| (format!("{name}.{}", species.name), placed, Some(species)))
    });
    write!(file, r#"{{"axes": {}, "scatters": ["#, json!(axes.description))?;
    for (index, (name, placed, species)) in scatters.chain(plants).enumerate() {
        let (name, mesh) = (json!(name), json!(placed.settings.mesh));
        write!(file, "{}\n{{\"name\": {name}, \"mesh\": {mesh}, \"copies\": [", comma_before(index))?;
        for (index, copy) in placed.placements(land).enumerate() {
            let position = (axes.units_per_meter as f32 * (axes.position)(copy.foot_meters, half_size)).to_array();
            let height = axes.units_per_meter as f32 * copy.height_meters;
            let turn = (axes.clockwise * copy.clockwise_degrees).rem_euclid(360.0);
            write!(
                file,
                "{}\n{{\"position\": {position:?}, \"turn\": {turn:.1}, \"height\": {height}",
                comma_before(index)
            )?;
            if let Some(species) = species {
                write!(file, ", \"age\": {:.0}", species.age_years(&placed, copy.height_meters))?;
            }
            write!(file, "}}")?;
        }
        write!(file, "]}}")?;
    }
    writeln!(file, "]}}")
}

fn comma_before(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
