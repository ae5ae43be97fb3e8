//! The sea, lakes and rivers as quads in an engine's axes, for its importer.

use std::io::{self, Write};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use talweg_core::Mesh;
use talweg_core::modelling::water_mesh;
use talweg_erosion::river::{RiverLine, RiverNetwork};
use talweg_fields::{Grid, LAKE, Land};

use crate::baked::Part;
use crate::lists::{Entries, List, write_entries};
use crate::{BakedExport, targets};

/// Four corners, anticlockwise from above.
type Quad = [Vec3; 4];

/// Neighbouring cells whose water levels differ by less than this share one quad.
const LEVEL_TOLERANCE_METERS: f32 = 0.02;

/// A river's ribbon lies this far above its level. A path tracer draws it black where it coincides with a lake.
const RIBBON_LIFT_METERS: f32 = 0.01;

fn rectangle(north_west: Vec2, south_east: Vec2, level: f32) -> Quad {
    let Vec2 { x: west, y: north } = north_west;
    let Vec2 { x: east, y: south } = south_east;
    [(west, north), (west, south), (east, south), (east, north)].map(|(x, z)| Vec3::new(x, level, z))
}

/// Covers every cell that has a wet corner, so that the shore is where the land rises through the water. `row` and
/// `columns` count cells from the map's corner.
fn lakes_in_row(land: &Land, depths: &Grid, row: usize, columns: std::ops::Range<usize>) -> Vec<Quad> {
    let place = |column, row| (land.lattice.dims.uv_of(column, row) - 0.5) * land.lattice.size_meters;
    let level_of = |column: usize| {
        let corners = [(column, row), (column + 1, row), (column, row + 1), (column + 1, row + 1)];
        let samples = corners.into_iter().map(|(column, row)| land.window.index_of(column, row));
        let wet = samples.filter(|&sample| depths.values()[sample] > 0.0);
        wet.map(|sample| land.heights.read_back().values()[sample] + depths.values()[sample]).reduce(f32::max)
    };
    let mut quads = Vec::new();
    let mut wet = columns.filter_map(|column| Some((column, level_of(column)?))).peekable();
    while let Some((first, level)) = wet.next() {
        let mut end = first + 1;
        while wet.next_if(|&(column, next)| column == end && (next - level).abs() < LEVEL_TOLERANCE_METERS).is_some() {
            end += 1;
        }
        quads.push(rectangle(place(first, row), place(end, row + 1), level));
    }
    quads
}

/// The coordinates of each lake quad, tile by tile. An export with a mesh has none, since the mesh holds the lakes.
pub fn lake_entries(export: &BakedExport) -> impl Iterator<Item = String> {
    let tiling = export.plan.tiling;
    let tiles: Vec<_> = match export.part {
        Part::All => tiling.windows().map(|(_, window)| window).collect(),
        Part::Tile(_, window) => vec![window],
        Part::Overview(_) => Vec::new(),
    };
    let depths = export.land.field(&LAKE).filter(|_| !export.plan.has_mesh());
    let quads = tiles.into_iter().flat_map(move |tile| {
        let samples = export.on_map(tiling.with_far_borders(tile));
        let columns = samples.first_column..samples.columns().end - 1;
        let rows = samples.first_row..samples.rows().end - 1;
        rows.filter_map(move |row| Some(lakes_in_row(&export.land, depths?, row, columns.clone()))).flatten()
    });
    entries(export, quads)
}

fn entries(export: &BakedExport, quads: impl Iterator<Item = Quad>) -> impl Iterator<Item = String> {
    let to_engine = export.to_engine();
    quads.map(move |quad| quad.map(&to_engine).map(|Vec3 { x, y, z }| format!("{x:?},{y:?},{z:?}")).join(","))
}

fn ribbon(line: &RiverLine) -> Vec<Quad> {
    let stations = &line.stations;
    let banks = |index: usize| {
        let station = &stations[index];
        let direction =
            stations[(index + 1).min(stations.len() - 1)].xz_meters - stations[index.saturating_sub(1)].xz_meters;
        let right = direction.normalize_or_zero().perp() * station.width_meters() / 2.0;
        [station.xz_meters - right, station.xz_meters + right]
            .map(|xz| Vec3::new(xz.x, station.level_meters + RIBBON_LIFT_METERS, xz.y))
    };
    let quad = |index: usize| {
        let [left, right] = banks(index - 1);
        let [next_left, next_right] = banks(index);
        [left, right, next_right, next_left]
    };
    (1..stations.len()).map(quad).collect()
}

/// Each river's surface, in Talweg's axes from the export's origin. `u` runs from its left bank to its right, and `v` counts
/// metres downstream.
pub fn river_meshes(export: &BakedExport) -> Vec<(String, Vec<Mesh>)> {
    let origin = Vec3::new(export.origin_meters().x, 0.0, export.origin_meters().y);
    let mesh_of = |line: &RiverLine| {
        let quads = ribbon(line);
        let indices = (0..quads.len() as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner));
        let mut mesh =
            water_mesh(&Vec::from_iter(quads.iter().flatten().map(|&corner| corner - origin)), indices.collect());
        let mut start_meters = 0.0;
        for (corners, ends) in mesh.vertices.chunks_mut(4).zip(line.stations.windows(2)) {
            let end_meters = start_meters + ends[0].xz_meters.distance(ends[1].xz_meters);
            for (corner, uv) in
                corners.iter_mut().zip([[0.0, start_meters], [1.0, start_meters], [1.0, end_meters], [0.0, end_meters]])
            {
                corner.uv = uv;
            }
            start_meters = end_meters;
        }
        mesh
    };
    let networks =
        export.plan.rivers.iter().filter_map(|id| Some((id.name(), export.maps.payload::<RiverNetwork>(id)?)));
    networks.map(|(name, network)| (name.to_owned(), network.0.iter().map(mesh_of).collect())).collect()
}

pub(crate) fn sea(export: &BakedExport) -> Option<Quad> {
    let (middle, size) = export.middle_and_size_meters();
    export.globals.sea_level_meters.map(|level| rectangle(middle - size / 2.0, middle + size / 2.0, level))
}

pub fn write(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let (middle, size) = export.middle_and_size_meters();
    let is_exported =
        |quad: &Quad| export.plan.window.is_none() || (quad[0].xz() - middle).abs().cmple(size / 2.0).all();
    let networks: Vec<_> = export.plan.rivers.iter().filter_map(|id| export.maps.payload::<RiverNetwork>(id)).collect();
    let rivers = networks.iter().flat_map(|network| &network.0).flat_map(ribbon).filter(is_exported);
    let surfaces: [(_, Entries); 3] = [
        ("sea", Box::new(entries(export, sea(export).into_iter()).map(Ok))),
        ("lakes", export.entries(List::Lakes, lake_entries(export))),
        ("rivers", Box::new(entries(export, rivers).map(Ok))),
    ];
    let axes = targets::axes(export.plan.engine, &export.extent());
    write!(file, r#"{{"axes": {}, "surfaces": ["#, json!(axes.description))?;
    let mut comma = "";
    for (name, quads) in surfaces {
        let mut quads = quads.peekable();
        if quads.peek().is_some() {
            write!(file, "{comma}\n{{\"name\": \"{name}\", \"corners\": [")?;
            write_entries(file, quads)?;
            write!(file, "]}}")?;
            comma = ",";
        }
    }
    writeln!(file, "]}}")
}
