//! Roads as lines in an engine's axes, and as meshes.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::{Value, json};
use talweg_core::Mesh;
use talweg_level::road::{Route, Station};

use crate::{BakedExport, targets};

pub fn write(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let axes = targets::axes(export.plan.engine, &export.extent());
    let to_engine = export.to_engine();
    let pan = export.land.offset_meters;
    let scale = axes.units_per_meter as f32;
    let decimal = talweg_scene::Value::decimal;
    let mut roads = Vec::new();
    for id in &export.plan.roads {
        let Some(route) = export.maps.payload::<Route>(id) else { continue };
        let point = |station: &Station| {
            let position = to_engine(station.position - Vec3::new(pan.x, 0.0, pan.y));
            json!({
                "position": position.to_array().map(decimal),
                "width": decimal(scale * route.width_meters),
                "on": station.footing.name(),
            })
        };
        roads.push(json!({ "entity": id.name(), "points": route.stations.iter().map(point).collect::<Value>() }));
    }
    writeln!(file, "{}", json!({ "axes": axes.description, "roads": roads }))
}

/// Each road's surface, bridges and portals, in Talweg's axes from the export's origin.
pub fn meshes(export: &BakedExport) -> Vec<(String, Vec<Mesh>)> {
    let offset_meters = export.land.offset_meters + export.origin_meters();
    let routes = export.plan.roads.iter().filter_map(|id| Some((id.name(), export.maps.payload::<Route>(id)?)));
    routes.map(|(name, route)| (name.to_owned(), vec![route.mesh(offset_meters)])).collect()
}
