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
    let downpours =
        scene.each::<Droplets>().filter(|(_, droplets)| droplets.would_flatten(dims)).map(|(entity, droplets)| {
            let count = droplets.count_on(dims);
            let suited = Droplets::suited_count(dims);
            (entity, "droplets", format!("{count} droplets will flatten a grid of {dims}; about {suited} suit it"))
        });

    let places = |scatter: &Scatter| (terrain.size_meters / scatter.spacing_meters).element_product() as usize;
    let scatters = scene.each::<Scatter>().map(|(entity, scatter)| (entity, scatter.size_meters, places(&scatter)));
    let floaters =
        scene.each::<Floater>().map(|(entity, floater)| (entity, floater.size_meters, floater.count as usize));
    let agents = scene
        .each::<Agents>()
        .filter_map(|(entity, agents)| Some((entity, scene.get::<Model>(entity)?.size_meters, agents.count as usize)));
    let crowds = scatters.chain(floaters).chain(agents).filter_map(|(entity, size_meters, count)| {
        let drawn = Some(max_drawn(size_meters, terrain.size_meters)).filter(|&drawn| drawn < count)?;
        Some((
            entity,
            "size",
            format!("{count} copies of {size_meters} m would bury the land, so at most {drawn} are drawn"),
        ))
    });

    let is_stranded =
        |(entity, model): &(Entity, Model)| model.speed_meters_per_sec != 0.0 && scene.route(*entity).is_none();
    let stranded = scene.each::<Model>().filter(is_stranded).map(|(entity, _)| {
        (
            entity,
            "speed",
            "this `speed` does nothing, since neither the entity nor its parent has a `spline`".to_owned(),
        )
    });

    let without_beds = scene.each::<Cliffs>().filter(|_| scene.single::<Strata>().is_none());
    let without_beds =
        without_beds.map(|(entity, _)| (entity, "retreat", "`cliffs` do nothing without `strata`".to_owned()));
    let without_sea = scene.each::<Coast>().filter(|_| scene.single::<Sea>().is_none());
    let without_sea =
        without_sea.map(|(entity, _)| (entity, "retreat", "a `coast` does nothing without a `sea`".to_owned()));
    let pointlike = scene.each::<River>().filter(|(_, river)| river.points.0.len() == 1);
    let pointlike = pointlike.map(|(entity, _)| {
        (entity, "points", "a river needs two `points`, or none to be found from the flow".to_owned())
    });
    let placed = |(entity, field, message)| {
        file.error_at(&scene.name(entity), Some(&Slot::field(field)), message).into_warning()
    };
    let without_rule = |entity| {
        let name = scene.name(entity);
        file.error_at(&name, None, format!("`{name}` does nothing, since it names no `shader`")).into_warning()
    };
    downpours
        .chain(crowds)
        .chain(stranded)
        .chain(without_beds)
        .chain(without_sea)
        .chain(pointlike)
        .map(placed)
        .chain(erosion_before_land(file, scene))
        .chain(scene.enabled_entities().filter(|&entity| scene.lacks_rule(entity)).map(without_rule))
        .collect()
}

fn erosion_before_land(file: &SceneFile, scene: &Scene) -> Vec<Diagnostic> {
    let steps: Vec<_> =
        scene.enabled_entities().filter_map(|entity| Some((entity, scene.kinds(entity).step()?))).collect();
    // Dunes and uplift make land of their own.
    let makes_land = |&(entity, kind): &(Entity, &ComponentKind)| {
        !kind.erodes() || kind == Dunes::KIND || scene.get::<Fluvial>(entity).is_some_and(|own| own.uplift_meters > 0.0)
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
