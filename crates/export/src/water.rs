//! The sea, lakes and rivers as quads in an engine's axes, for its importer.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use talweg_erosion::river::{RiverLine, RiverNetwork};
use talweg_fields::{LAKE, Land};

use crate::{BakedExport, Content, engines};

/// Anticlockwise from above.
type Quad = [Vec3; 4];

/// Cells whose levels differ by less are one quad.
const LEVEL_METERS: f32 = 0.02;

fn rectangle(north_west: Vec2, south_east: Vec2, level: f32) -> Quad {
    let [(west, north), (east, south)] = [north_west, south_east].map(Into::into);
    [(west, north), (west, south), (east, south), (east, north)].map(|(x, z)| Vec3::new(x, level, z))
}

/// Every cell with a wet corner is covered, so that the shore is where the land rises through the water.
fn lakes(land: &Land) -> Vec<Quad> {
    let (Some(depths), dims, mut quads) = (land.field(&LAKE), land.window.dims, Vec::new()) else { return Vec::new() };
    let place = |column, row| (dims.uv_of(column, row) - 0.5) * land.lattice.size_meters;
    for row in 0..dims.rows - 1 {
        let level_of = |column: usize| {
            let corners = [(column, row), (column + 1, row), (column, row + 1), (column + 1, row + 1)];
            corners
                .into_iter()
                .filter(|&(x, y)| depths.at(x, y) > 0.0)
                .map(|(x, y)| land.heights.at(x, y) + depths.at(x, y))
                .reduce(f32::max)
        };
        let mut wet = (0..dims.columns - 1).filter_map(|column| Some((column, level_of(column)?))).peekable();
        while let Some((first, level)) = wet.next() {
            let mut end = first + 1;
            while wet.next_if(|&(column, own)| column == end && (own - level).abs() < LEVEL_METERS).is_some() {
                end += 1;
            }
            quads.push(rectangle(place(first, row), place(end, row + 1), level));
        }
    }
    quads
}

fn ribbon(line: &RiverLine) -> Vec<Quad> {
    let stations = &line.stations;
    let banks = |index: usize| {
        let (own, way) = (
            &stations[index],
            stations[(index + 1).min(stations.len() - 1)].xz_meters - stations[index.saturating_sub(1)].xz_meters,
        );
        let right = way.normalize_or_zero().perp() * own.width_meters() / 2.0;
        [own.xz_meters - right, own.xz_meters + right].map(|xz| Vec3::new(xz.x, own.level_meters, xz.y))
    };
    let quad = |index: usize| {
        let ([left, right], [next_left, next_right]) = (banks(index - 1), banks(index));
        [left, right, next_right, next_left]
    };
    (1..stations.len()).map(quad).collect()
}

pub fn surfaces(export: &BakedExport) -> Value {
    let (plan, half) = (&export.plan, export.land.lattice.size_meters / 2.0);
    let networks = plan.rivers.iter().filter_map(|id| export.maps.payload::<RiverNetwork>(id));
    let has_mesh = plan.items.iter().any(|item| item.content == Content::Mesh);
    let surfaces = [
        ("sea", Vec::from_iter(export.globals.sea_level_meters.map(|level| rectangle(-half, half, level)))),
        ("lakes", if has_mesh { Vec::new() } else { lakes(&export.land) }),
        ("rivers", networks.flat_map(|network| network.0.iter().flat_map(ribbon).collect::<Vec<_>>()).collect()),
    ];
    let axes = engines::axes(plan.engine, &export.extent());
    let numbers = |corner: &Vec3| {
        let position = (axes.position)(*corner, Vec3::new(half.x, 0.0, half.y)) * axes.units_per_meter as f32;
        position.to_array().map(talweg_core::Value::decimal)
    };
    let listed = surfaces.iter().filter(|(_, quads)| !quads.is_empty());
    let listed = listed.map(|(name, quads)| json!({ "name": name, "corners": quads.as_flattened().iter().flat_map(numbers).collect::<Vec<_>>() }));
    json!({ "axes": axes.description, "surfaces": listed.collect::<Vec<_>>() })
}
