//! Warnings about settings that are within their ranges, and yet do not suit the scene.

use talweg_core::components::{
    Agents, Cliffs, Coast, Droplets, Dunes, Floater, Fluvial, Model, River, Scatter, Sea, Strata, Terrain,
};
use talweg_core::scatter::max_drawn;
use talweg_core::schema::{ComponentKind, Described};
use talweg_core::{Diagnostic, Entity, Scene, Slot};
use talweg_scene::SceneFile;

pub fn advice(file: &SceneFile, scene: &Scene) -> Vec<Diagnostic> {
    let terrain = scene.single::<Terrain>().unwrap_or_default();
    let dims = terrain.lattice().dims;
    let mut warnings = Vec::new();
    let mut warn = |entity: Entity, field: &str, message: String| {
        warnings.push(file.error_at(&scene.name(entity), Some(&Slot::field(field)), message).into_warning());
    };

    for (entity, droplets) in scene.each::<Droplets>() {
        if droplets.would_flatten(dims) {
            let count = droplets.count_on(dims);
            let suited = Droplets::suited_count(dims);
            warn(entity, "droplets", format!("{count} droplets will flatten a grid of {dims}; about {suited} suit it"));
        }
    }

    let mut warn_if_crowded = |entity: Entity, size_meters: f32, count: usize| {
        let drawn = max_drawn(size_meters, terrain.size_meters);
        if drawn < count {
            let message =
                format!("{count} copies of {size_meters} m would bury the land, so at most {drawn} are drawn");
            warn(entity, "size", message);
        }
    };
    for (entity, scatter) in scene.each::<Scatter>() {
        let places = (terrain.size_meters / scatter.spacing_meters).element_product() as usize;
        warn_if_crowded(entity, scatter.size_meters, places);
    }
    for (entity, floater) in scene.each::<Floater>() {
        warn_if_crowded(entity, floater.size_meters, floater.count as usize);
    }
    for (entity, agents) in scene.each::<Agents>() {
        if let Some(model) = scene.get::<Model>(entity) {
            warn_if_crowded(entity, model.size_meters, agents.count as usize);
        }
    }

    for (entity, model) in scene.each::<Model>() {
        if model.speed_meters_per_sec != 0.0 && scene.route(entity).is_none() {
            let message = "this `speed` does nothing, since neither the entity nor its parent has a `spline`";
            warn(entity, "speed", message.to_owned());
        }
    }
    if scene.single::<Strata>().is_none() {
        for (entity, _) in scene.each::<Cliffs>() {
            warn(entity, "retreat", "`cliffs` do nothing without `strata`".to_owned());
        }
    }
    if scene.single::<Sea>().is_none() {
        for (entity, _) in scene.each::<Coast>() {
            warn(entity, "retreat", "a `coast` does nothing without a `sea`".to_owned());
        }
    }
    for (entity, river) in scene.each::<River>() {
        if river.points.0.len() == 1 {
            warn(entity, "points", "a river needs two `points`, or none to be found from the flow".to_owned());
        }
    }

    warnings.extend(erosion_before_land(file, scene));
    for entity in scene.enabled_entities() {
        if scene.lacks_rule(entity) {
            let name = scene.name(entity);
            let message = format!("`{name}` does nothing, since it names no `shader`");
            warnings.push(file.error_at(&name, None, message).into_warning());
        }
    }
    warnings
}

fn erosion_before_land(file: &SceneFile, scene: &Scene) -> Vec<Diagnostic> {
    let steps: Vec<_> =
        scene.enabled_entities().filter_map(|entity| Some((entity, scene.kinds(entity).step()?))).collect();
    // Dunes and uplift make land of their own.
    let makes_land = |&(entity, kind): &(Entity, &ComponentKind)| {
        !kind.erodes()
            || kind == Dunes::KIND
            || scene.get::<Fluvial>(entity).is_some_and(|fluvial| fluvial.uplift_meters > 0.0)
    };
    let Some(first) = steps.iter().position(makes_land) else { return Vec::new() };
    let warning = |&(entity, _): &(Entity, _)| {
        let name = scene.name(entity);
        let land = scene.name(steps[first].0);
        file.error_at(&name, None, format!("`{name}` comes before there is any land; put it after `{land}`"))
            .into_warning()
    };
    steps[..first].iter().map(warning).collect()
}
