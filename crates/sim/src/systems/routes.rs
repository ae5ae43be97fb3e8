//! Models that travel along a spline.

use glam::Vec2;
use hecs::{Entity, World};
use talweg_core::components::{Floater, Model};
use talweg_core::{Scene, Tick, Transform};

use crate::components::{Place, Route};

pub fn route_of(scene: &Scene, entity: Entity) -> Option<Route> {
    let travels = |model: &Model| {
        model.speed_meters_per_sec != 0.0 && scene.is_enabled(entity) && scene.get::<Floater>(entity).is_none()
    };
    scene.get::<Model>(entity).filter(travels)?;
    let mut stations: Vec<(Vec2, f32)> = Vec::new();
    for point in scene.route(entity)?.curve() {
        stations.push((point, stations.last().map_or(0.0, |(last, meters)| meters + last.distance(point))));
    }
    stations.dedup_by_key(|(_, meters)| *meters);
    (stations.len() > 1).then(|| Route { stations, offset_meters: scene.offset_meters(entity).unwrap_or_default() })
}

/// At the end it starts again, so a spline that ends where it began is a circuit.
pub fn follow_routes(world: &mut World, tick: &mut Tick) {
    for (model, Route { stations, offset_meters }, place) in world.query_mut::<(&Model, &Route, &mut Place)>() {
        let travel_meters = f64::from(offset_meters.x) + f64::from(model.speed_meters_per_sec) * tick.time_secs;
        let meters = travel_meters.rem_euclid(stations[stations.len() - 1].1.into()) as f32;
        let ahead = stations.partition_point(|station| station.1 <= meters).clamp(1, stations.len() - 1);
        let [(from, from_meters), (to, to_meters)] = [stations[ahead - 1], stations[ahead]];
        let on_curve = Transform {
            xz_meters: from.lerp(to, (meters - from_meters) / (to_meters - from_meters)),
            heading_radians: ((to - from) * model.speed_meters_per_sec).to_angle(),
        };
        place.transform = on_curve.moved_by(offset_meters.with_x(0.0));
    }
}
