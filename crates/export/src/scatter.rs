//! Where each scattered copy and each plant stands, as JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use talweg_core::plants::{SPECIES, Species, plant};
use talweg_core::scatter::{Placed, Style};

use crate::baked::Part;
use crate::{BakedExport, engines};

/// Each kind of each scatter, and each species, by name.
pub fn placed(export: &BakedExport) -> impl Iterator<Item = (String, Cow<'_, Placed>, Option<&'static Species>)> {
    let scatters = export.plan.scatters.iter().zip(&export.scatters).flat_map(|((name, _), kinds)| {
        let name_of = move |index: usize| if kinds.len() == 1 { name.clone() } else { format!("{name}.{index}") };
        kinds.iter().enumerate().map(move |(index, placed)| (name_of(index), Cow::Borrowed(placed), None))
    });
    let plants = export.plan.vegetation.iter().flat_map(|(name, settings, maps)| {
        let maps = maps.each_ref().map(|id| export.maps.get_or_zeros(id));
        let placed = plant(settings, &export.land, maps.each_ref().map(|map| &**map)).into_iter().zip(&SPECIES);
        placed.map(move |(placed, species)| (format!("{name}.{}", species.name), Cow::Owned(placed), Some(species)))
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
        .placements()
        .filter(move |copy| (copy.foot_meters.xz().cmpge(first) & copy.foot_meters.xz().cmplt(end)).all());
    own.map(move |copy| {
        let position = (axes.units_per_meter as f32 * (axes.position)(copy.foot_meters, half_size)).to_array();
        let height = axes.units_per_meter as f32 * copy.height_meters;
        let turn = (axes.clockwise * copy.clockwise_degrees).rem_euclid(360.0);
        let age = species.map(|species| format!(", \"age\": {:.0}", species.age_years(placed, copy.height_meters)));
        let style = (copy.style != Style::plain(1.0, 0.0)).then(|| {
            let up = (axes.position)(copy.style.up(), Vec3::ZERO) - (axes.position)(Vec3::ZERO, Vec3::ZERO);
            let (up, tint, leaves, snow) =
                (up.to_array(), copy.style.tint().to_array(), copy.style.leaves(), copy.style.snow());
            format!(", \"up\": {up:.3?}, \"tint\": {tint:.2?}, \"leaves\": {leaves:.2}, \"snow\": {snow:.2}")
        });
        let extras: String = age.into_iter().chain(style).collect();
        format!("{{\"position\": {position:?}, \"turn\": {turn:.1}, \"height\": {height}{extras}}}")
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
