//! Where each scattered copy, each plant and each placed model stands, as JSON.

use std::io::{self, Write};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use talweg_land::ScatterPlan;
use talweg_scatter::plants::{SPECIES, Species, plant};
use talweg_scatter::{Placed, Placement, Style, kinds_in};
use talweg_scene::Srgb;

use crate::baked::Part;
use crate::lists::{List, write_entries};
use crate::{BakedExport, ExportPlan, targets};

/// What a group is called, and what its copies are drawn with.
pub struct Look<'a> {
    pub name: String,
    pub mesh: &'a str,
    pub colour: Srgb,
}

/// The copies of one mesh.
pub struct Group<'a> {
    pub look: Look<'a>,
    copies: Copies<'a>,
}

enum Copies<'a> {
    Scattered(&'a Placed),
    Planted(Placed, &'static Species),
    One(Placement),
    /// The copies are in the tiles' lists, since an overview has none of its own.
    InTiles,
}

/// One for each kind of each scatter, each species, and each model.
pub fn looks(plan: &ExportPlan) -> impl Iterator<Item = Look<'_>> {
    let scatters = plan.scatters.iter().flat_map(|(name, ScatterPlan { settings, .. })| {
        let kinds = kinds_in(&settings.mesh);
        let is_alone = kinds.len() == 1;
        kinds.into_iter().enumerate().map(move |(index, mesh)| Look {
            name: if is_alone { name.clone() } else { format!("{name}.{index}") },
            mesh,
            colour: settings.colour,
        })
    });
    let plants = plan.vegetation.iter().flat_map(|(name, settings, _)| {
        SPECIES.iter().map(move |species| Look {
            name: format!("{name}.{}", species.name),
            mesh: species.mesh(settings),
            colour: species.colour,
        })
    });
    let models = plan.models.iter().map(|model| Look {
        name: model.name.clone(),
        mesh: &model.settings.mesh,
        colour: model.settings.colour,
    });
    scatters.chain(plants).chain(models)
}

/// The copies of each of `looks`. Plants are placed only when the iterator reaches them.
pub fn groups(export: &BakedExport) -> impl Iterator<Item = Group<'_>> {
    let scatters = export.scatters.iter().flatten().map(Copies::Scattered);
    let plants = export.plan.vegetation.iter().flat_map(|(_, settings, maps)| {
        let maps = maps.each_ref().map(|id| export.maps.get_or_zeros(id));
        let floors = export.solids.as_ref().map(|painted| &*painted.solids as &dyn talweg_scatter::Floors);
        let planted =
            (!export.is_overview()).then(|| plant(settings, &export.land, floors, maps.each_ref().map(|map| &**map)));
        let mut planted = planted.into_iter().flatten();
        SPECIES
            .iter()
            .map(move |species| planted.next().map_or(Copies::InTiles, |placed| Copies::Planted(placed, species)))
    });
    let models = export.plan.models.iter().map(|model| Copies::One(model.on(&export.land)));
    looks(&export.plan).zip(scatters.chain(plants).chain(models)).map(|(look, copies)| Group { look, copies })
}

impl Group<'_> {
    /// The copies that `export` lists, measured from the terrain's middle.
    pub fn placements(&self, export: &BakedExport) -> impl Iterator<Item = Placement> {
        let placed = match &self.copies {
            Copies::Scattered(placed) => Some(*placed),
            Copies::Planted(placed, _) => Some(placed),
            Copies::One(_) | Copies::InTiles => None,
        };
        let single = if let Copies::One(placement) = &self.copies { Some(*placement) } else { None };
        let [first, end] = listed_bounds_meters(export);
        let is_listed =
            move |copy: &Placement| (copy.foot_meters.xz().cmpge(first) & copy.foot_meters.xz().cmplt(end)).all();
        placed.into_iter().flat_map(Placed::placements).chain(single).filter(is_listed)
    }

    /// The JSON of each copy, on one line.
    pub fn entries<'a>(&'a self, export: &'a BakedExport) -> impl Iterator<Item = String> + 'a {
        let axes = targets::axes(export.plan.engine, &export.extent());
        let to_engine = export.to_engine();
        self.placements(export).map(move |copy| {
            let position = to_engine(copy.foot_meters).to_array();
            let height = axes.units_per_meter as f32 * copy.height_meters;
            let turn = (axes.clockwise * copy.clockwise_degrees).rem_euclid(360.0);
            let age = match &self.copies {
                Copies::Planted(placed, species) => {
                    format!(", \"age\": {:.0}", species.age_years(placed, copy.height_meters))
                }
                _ => String::new(),
            };
            let style = style_members(copy.style, &axes);
            format!("{{\"position\": {position:?}, \"turn\": {turn:.1}, \"height\": {height}{age}{style}}}")
        })
    }
}

fn style_members(style: Style, axes: &targets::Axes) -> String {
    if style == Style::plain(1.0, 0.0) {
        return String::new();
    }
    let up = ((axes.position)(style.up(), Vec3::ZERO) - (axes.position)(Vec3::ZERO, Vec3::ZERO)).to_array();
    let tint = style.tint().to_array();
    format!(
        ", \"up\": {up:.3?}, \"tint\": {tint:.2?}, \"leaves\": {:.2}, \"snow\": {:.2}",
        style.leaves(),
        style.snow()
    )
}

/// The corners of the ground whose copies `export` lists. A tile's ground reaches to its neighbours', and is unbounded
/// at the map's edge.
fn listed_bounds_meters(export: &BakedExport) -> [Vec2; 2] {
    let (window, spacing) = match export.part {
        Part::Tile(_, window) => (window, Vec2::from(export.plan.tiling.spacing().map(|samples| samples as f32))),
        _ if export.plan.window.is_some() => (export.exported(), export.plan.dims().cells()),
        _ => return [Vec2::MIN, Vec2::MAX],
    };
    let lattice = export.land.lattice;
    let meters_of = |sample: Vec2| (sample / lattice.dims.cells() - 0.5) * lattice.size_meters;
    let first = window.corner();
    let next = first + spacing;
    let is_last = (first + window.dims.cells()).cmpge(lattice.dims.cells());
    [
        Vec2::select(first.cmpeq(Vec2::ZERO), Vec2::MIN, meters_of(first)),
        Vec2::select(is_last, Vec2::MAX, meters_of(next)),
    ]
}

pub fn write(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let axes = targets::axes(export.plan.engine, &export.extent());
    write!(file, r#"{{"axes": {}, "scatters": ["#, json!(axes.description))?;
    for (index, group) in groups(export).enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(
            file,
            "{comma}\n{{\"name\": {}, \"mesh\": {}, \"copies\": [",
            json!(group.look.name),
            json!(group.look.mesh)
        )?;
        write_entries(file, export.entries(List::Copies(index), group.entries(export)))?;
        write!(file, "]}}")?;
    }
    writeln!(file, "]}}")
}
