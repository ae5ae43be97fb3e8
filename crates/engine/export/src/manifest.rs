//! `level.json`, which tells an importer what the folder has besides its maps.

use glam::Vec3;
use serde_json::{Value, json};
use talweg_scene::Srgb;

use crate::level::LevelPlan;
use crate::level::layers::TEXTURE_METERS;
use crate::setting::Setting;
use crate::{BakedExport, Content, scatter, targets};

/// The name of one of a layer's textures. `layer` counts from 0.
pub fn layer_file(layer: usize, map: &str) -> String {
    format!("layer_{}_{map}.png", layer + 1)
}

fn decimal(number: f32) -> f64 {
    talweg_scene::Value::decimal(number)
}

fn decimals(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(decimal)
}

/// Like `placement`, the JSON has only what Unity can read.
pub fn manifest(export: &BakedExport, level: &LevelPlan) -> Value {
    let axes = targets::axes(export.plan.engine, &export.extent());
    let to_engine = export.to_engine();
    let direction = |way: Vec3| decimals((axes.position)(way, Vec3::ZERO));
    let length = |meters: f32| decimal(axes.units_per_meter as f32 * meters);
    let Setting { sun, sky, fog, camera, eye, sites } = Setting::of(export, level);
    let sites = sites.iter().map(|site| {
        json!({
            "name": site.name,
            "position": decimals(to_engine(site.middle_meters)),
            "size": site.size_meters.to_array().map(length),
            "turn": decimal((axes.clockwise * site.clockwise_degrees).rem_euclid(360.0)),
        })
    });
    let fog = fog.iter().map(|fog| {
        json!({
            "floor": length(fog.floor_meters),
            "top": length(fog.top_meters),
            "visibility": length(fog.visibility_meters),
            "colour": decimals(fog.colour.linear()),
        })
    });
    let layers = export.layers.iter().map(|textures| {
        json!({
            "number": textures.layer + 1,
            "size": length(TEXTURE_METERS),
            "mean": decimals(textures.mean),
            "albedo": layer_file(textures.layer, "albedo"),
            "normal": layer_file(textures.layer, "normal"),
            "roughness": layer_file(textures.layer, "roughness"),
        })
    });
    let file_of = |mesh: &str, colour: Srgb| level.models.find(mesh, colour).map(|model| model.file_name());
    let models = scatter::looks(&export.plan)
        .filter_map(|look| Some(json!({ "scatter": look.name, "file": file_of(look.mesh, look.colour)? })));
    let covers = export.plan.items.iter().filter_map(|item| {
        let Content::Cover { cover, kind } = item.content else { return None };
        let (name, plan) = &export.plan.covers[cover];
        let settings = &plan.settings;
        Some(json!({
            "name": name,
            "density": item.name,
            "file": file_of(talweg_scatter::kinds_in(&settings.mesh)[kind], settings.colour)?,
            "spacing": length(settings.spacing_meters),
            "height": length(settings.size_meters),
            "distance": length(settings.distance_meters),
        }))
    });
    json!({
        "axes": axes.description,
        "models": models.collect::<Value>(),
        "covers": covers.collect::<Value>(),
        "layers": layers.collect::<Value>(),
        "sites": sites.collect::<Value>(),
        "fog": fog.collect::<Value>(),
        "haze": length(sky.haze_meters),
        "sky": decimal(sky.intensity * sky.light),
        "sun": {
            "toward": direction(sun.direction()),
            "colour": decimals(sun.colour.linear()),
            "intensity": decimal(sun.intensity),
            "width": decimal(sun.softness_degrees),
        },
        "camera": {
            "position": decimals(to_engine(eye.position)),
            "forward": direction(eye.forward),
            "up": direction(eye.up),
            "field_of_view": decimal(camera.field_of_view_degrees),
            "exposure": decimal(camera.exposure_stops),
        },
    })
}
