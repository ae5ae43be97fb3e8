//! Where each scattered copy and each plant stands, as JSON.

use std::io::{self, Write};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use talweg_core::plants::{SPECIES, Species, plant};
use talweg_core::scatter::{Placed, place};

use crate::baked::Part;
use crate::{BakedExport, engines};

/// Each scatter and each species, by name.
pub fn placed(export: &BakedExport) -> impl Iterator<Item = (String, Placed, Option<&'static Species>)> {
    let scatters = export.plan.scatters.iter().map(|scatter| {
        let mask = scatter.mask.as_ref().map(|mask| export.maps.keyed_shared(mask).value);
        (scatter.name.clone(), place(&scatter.settings, &export.land, mask.as_ref()), None)
    });
    let plants = export.plan.vegetation.iter().flat_map(|(name, settings, maps)| {
        let maps = maps.each_ref().map(|id| export.maps.get_or_zeros(id));
        let placed = plant(settings, &export.land, maps.each_ref().map(|map| &**map)).into_iter().zip(&SPECIES);
        placed.map(move |(placed, species)| (format!("{name}.{}", species.name), placed, Some(species)))
    });
    scatters.chain(plants)
}

/// The JSON of each copy, on one line. A tile has those from its own borders up to its neighbours'.
pub fn copies(export: &BakedExport, placed: &Placed, species: Option<&Species>) -> impl Iterator<Item = String> {
    let (axes, lattice) = (engines::axes(export.plan.engine, &export.extent()), export.land.lattice);
    let half_size = Vec3::new(lattice.size_meters.x, 0.0, lattice.size_meters.y) / 2.0;
    let [first, end] = match export.part {
        Part::Tile(_, window) => {
            let spacing = Vec2::from(export.plan.tiling.spacing().map(|samples| samples as f32));
            [window.corner(), window.corner() + spacing]
                .map(|sample| (sample / lattice.dims.cells() - 0.5) * lattice.size_meters)
        }
        _ => [Vec2::MIN, Vec2::MAX],
    };
    let own = placed
        .placements(&export.land)
        .filter(move |copy| (copy.foot_meters.xz().cmpge(first) & copy.foot_meters.xz().cmplt(end)).all());
    own.map(move |copy| {
        let position = (axes.units_per_meter as f32 * (axes.position)(copy.foot_meters, half_size)).to_array();
        let height = axes.units_per_meter as f32 * copy.height_meters;
        let turn = (axes.clockwise * copy.clockwise_degrees).rem_euclid(360.0);
        let age = species.map(|species| format!(", \"age\": {:.0}", species.age_years(placed, copy.height_meters)));
        format!("{{\"position\": {position:?}, \"turn\": {turn:.1}, \"height\": {height}{}}}", age.unwrap_or_default())
    })
}

pub fn write(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    write_with(file, export, |_, placed, species, add| copies(export, placed, species).try_for_each(|copy| add(&copy)))
}

/// `list` takes a scatter's number and what `placed` gives, and adds each copy as it comes, since there can be millions.
pub fn write_with(
    file: &mut impl Write,
    export: &BakedExport,
    list: impl Fn(usize, &Placed, Option<&Species>, &mut dyn FnMut(&str) -> io::Result<()>) -> io::Result<()>,
) -> io::Result<()> {
    let axes = engines::axes(export.plan.engine, &export.extent());
    write!(file, r#"{{"axes": {}, "scatters": ["#, json!(axes.description))?;
    for (index, (name, placed, species)) in placed(export).enumerate() {
        let (name, mesh, mut comma) = (json!(name), json!(placed.settings.mesh), "");
        write!(file, "{}\n{{\"name\": {name}, \"mesh\": {mesh}, \"copies\": [", if index == 0 { "" } else { "," })?;
        list(index, &placed, species, &mut |copy| write!(file, "{}\n{copy}", std::mem::replace(&mut comma, ",")))?;
        write!(file, "]}}")?;
    }
    writeln!(file, "]}}")
}
