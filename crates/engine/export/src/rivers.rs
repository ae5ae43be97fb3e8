//! Rivers as lines with widths: splines in an engine's axes, or GeoJSON.

use std::io::{self, Write};
use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};
use talweg_erosion::river::{RiverLine, RiverNetwork, Station};

use crate::{BakedExport, targets};

/// The JSON of each river line. `geometry` takes the properties that both formats share, and adds the line's shape.
fn describe(export: &BakedExport, mut geometry: impl FnMut(Value, &RiverLine) -> Value) -> Vec<Value> {
    let mut all = Vec::new();
    for id in &export.plan.rivers {
        // The network is missing if `--no-erosion` has left the river's step out.
        let network = export.maps.payload::<RiverNetwork>(id).map(|network| Arc::clone(&network));
        let first = all.len();
        for line in network.iter().flat_map(|network| &network.0) {
            let kind = if line.is_oxbow { "oxbow" } else { "river" };
            let joins = line.joins.map(|index| first + index);
            all.push(geometry(json!({ "id": all.len(), "entity": id.name(), "kind": kind, "joins": joins }), line));
        }
    }
    all
}

fn decimal(number: f32) -> f64 {
    talweg_scene::Value::decimal(number)
}

pub fn write_splines(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let axes = targets::axes(export.plan.engine, &export.extent());
    let to_engine = export.to_engine();
    let scale = axes.units_per_meter as f32;
    let point = |station: &Station| {
        let position = to_engine(Vec3::new(station.xz_meters.x, station.level_meters, station.xz_meters.y));
        json!({
            "position": position.to_array().map(decimal),
            "width": decimal(scale * station.width_meters()),
            "depth": decimal(scale * station.depth_meters()),
            "discharge": decimal(station.cubic_meters_per_sec),
        })
    };
    let rivers = describe(export, |mut river, line| {
        river["points"] = line.stations.iter().map(point).collect();
        river
    });
    writeln!(file, "{}", json!({ "axes": axes.description, "rivers": rivers }))
}

/// Writes the rivers in the coordinates of the heightmap's map, as a GeoTIFF of the same export is.
pub fn write_geojson(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let place = export.place();
    let coordinates = |station: &Station| {
        let on_map = place.map_from_uv.transform_point2(export.land.uv_of(station.xz_meters).as_dvec2());
        [on_map.x, on_map.y, decimal(station.level_meters)]
    };
    let features = describe(export, |mut properties, line| {
        let per_station = |measure: fn(&Station) -> f32| {
            line.stations.iter().map(|station| decimal(measure(station))).collect::<Value>()
        };
        properties["widths"] = per_station(Station::width_meters);
        properties["depths"] = per_station(Station::depth_meters);
        properties["discharges"] = per_station(|station| station.cubic_meters_per_sec);
        let geometry =
            json!({ "type": "LineString", "coordinates": line.stations.iter().map(coordinates).collect::<Vec<_>>() });
        json!({ "type": "Feature", "properties": properties, "geometry": geometry })
    });
    // Standard GeoJSON has only longitude and latitude, and a file with no `crs` is read as those. GDAL and QGIS still
    // honour the older `crs` member.
    let crs = json!({ "type": "name", "properties": { "name": place.keys.gdal_name() } });
    writeln!(file, "{}", json!({ "type": "FeatureCollection", "crs": crs, "features": features }))
}
