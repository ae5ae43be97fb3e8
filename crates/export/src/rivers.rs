//! Rivers as lines with widths: splines in an engine's axes, or GeoJSON.

use std::io::{self, Write};
use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};
use talweg_erosion::river::{RiverLine, RiverNetwork, Station};

use crate::{BakedExport, engines};

/// What both formats say of each line, and the line.
fn describe(export: &BakedExport, mut geometry: impl FnMut(Value, &RiverLine) -> Value) -> Vec<Value> {
    let mut all = Vec::new();
    for id in &export.plan.rivers {
        // `--no-erosion` leaves the step out.
        let network = export.maps.payload::<RiverNetwork>(id).map(|own| Arc::clone(&own));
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
    talweg_core::Value::decimal(number)
}

pub fn write_splines(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let axes = engines::axes(export.plan.engine, &export.extent());
    let size = export.land.lattice.size_meters;
    let half_size = Vec3::new(size.x, 0.0, size.y) / 2.0;
    let scale = axes.units_per_meter as f32;
    let point = |station: &Station| {
        let position =
            (axes.position)(Vec3::new(station.xz_meters.x, station.level_meters, station.xz_meters.y), half_size);
        json!({
            "position": (scale * position).to_array().map(decimal),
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

/// In the coordinates of the heightmap's map, as a GeoTIFF of the same export is.
pub fn write_geojson(file: &mut impl Write, export: &BakedExport) -> io::Result<()> {
    let place = export.place();
    let coordinates = |station: &Station| {
        let on_map = place.map_from_uv.transform_point2(export.land.uv_of(station.xz_meters).as_dvec2());
        [on_map.x, on_map.y, decimal(station.level_meters)]
    };
    let features = describe(export, |mut properties, line| {
        let each =
            |measure: fn(&Station) -> f32| line.stations.iter().map(|own| decimal(measure(own))).collect::<Value>();
        properties["widths"] = each(Station::width_meters);
        properties["depths"] = each(Station::depth_meters);
        properties["discharges"] = each(|station| station.cubic_meters_per_sec);
        let geometry =
            json!({ "type": "LineString", "coordinates": line.stations.iter().map(coordinates).collect::<Vec<_>>() });
        json!({ "type": "Feature", "properties": properties, "geometry": geometry })
    });
    // The standard has only longitude and latitude, which a file with no `crs` is read as. GDAL and QGIS honour this
    // older member.
    let crs = json!({ "type": "name", "properties": { "name": place.keys.gdal_name() } });
    writeln!(file, "{}", json!({ "type": "FeatureCollection", "crs": crs, "features": features }))
}
