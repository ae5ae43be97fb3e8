//! Models and cameras that travel along a spline.

use glam::Vec2;
use hecs::{Entity, World};
use talweg_core::components::{Camera, Floater, Model};
use talweg_core::{Scene, Tick, Transform};

use crate::components::{Place, Route};

/// A camera's turns are spread over this share of its spline, each way.
const CAMERA_SMOOTHING: f32 = 0.02;

pub fn route_of(scene: &Scene, entity: Entity) -> Option<Route> {
    let (speed_meters_per_sec, offset_meters, smoothing) = match scene.get::<Model>(entity) {
        Some(model) if model.speed_meters_per_sec == 0.0 => return None,
        Some(model) => (model.speed_meters_per_sec, scene.offset_meters(entity).unwrap_or_default(), 0.0),
        None if scene.parent(entity).is_none_or(|parent| scene.has_place(parent)) => return None,
        None => (scene.get::<Camera>(entity)?.speed_meters_per_sec, Vec2::ZERO, CAMERA_SMOOTHING),
    };
    let mut stations: Vec<(Vec2, f32)> = Vec::new();
    for point in scene.route(entity)?.curve() {
        stations.push((point, stations.last().map_or(0.0, |(last, meters)| meters + last.distance(point))));
    }
    stations.dedup_by_key(|(_, meters)| *meters);
    let smoothing_meters = smoothing * stations.last()?.1;
    let travels = stations.len() > 1 && scene.is_enabled(entity) && scene.get::<Floater>(entity).is_none();
    travels.then_some(Route { stations, offset_meters, speed_meters_per_sec, smoothing_meters })
}

impl Route {
    /// The point at so many metres from the start, and the way that the curve runs there.
    fn at(&self, meters: f32) -> (Vec2, Vec2) {
        let stations = &self.stations;
        let ahead = stations.partition_point(|station| station.1 <= meters).clamp(1, stations.len() - 1);
        let [(from, from_meters), (to, to_meters)] = [stations[ahead - 1], stations[ahead]];
        (from.lerp(to, (meters - from_meters) / (to_meters - from_meters)), to - from)
    }
}

/// At the end it starts again, so a spline that ends where it began is a circuit.
pub fn follow_routes(world: &mut World, tick: &mut Tick) {
    for (route, place) in world.query_mut::<(&Route, &mut Place)>() {
        let (start, _) = route.stations[0];
        let (end, length_meters) = route.stations[route.stations.len() - 1];
        let travel_meters = f64::from(route.offset_meters.x) + f64::from(route.speed_meters_per_sec) * tick.time_secs;
        let meters = travel_meters.rem_euclid(length_meters.into()) as f32;
        let (xz_meters, mut way) = route.at(meters);
        if route.smoothing_meters > 0.0 {
            let is_circuit = start.distance(end) < 1e-3 * length_meters;
            let point = |meters: f32| route.at(if is_circuit { meters.rem_euclid(length_meters) } else { meters }).0;
            way = point(meters + route.smoothing_meters) - point(meters - route.smoothing_meters);
        }
        let on_curve = Transform { xz_meters, heading_radians: (way * route.speed_meters_per_sec.signum()).to_angle() };
        place.transform = on_curve.moved_by(route.offset_meters.with_x(0.0));
    }
}
