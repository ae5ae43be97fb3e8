//! Models and cameras that travel along a spline.

use glam::Vec2;
use hecs::{Entity, World};
use talweg_exact::ExactAngle;
use talweg_scene::components::{Camera, Model};
use talweg_scene::{Advice, Scene, Transform, hook};

use crate::components::{Place, Route, Station};
use crate::{Tick, system};

/// The share of a spline's length, ahead and behind, over which a camera's turns are smoothed.
const CAMERA_SMOOTHING: f32 = 0.02;

pub fn route_of(scene: &Scene, entity: Entity) -> Option<Route> {
    let (speed_meters_per_sec, offset_meters, smoothing) = match scene.get::<Model>(entity) {
        Some(model) if model.speed_meters_per_sec == 0.0 => return None,
        Some(model) => (model.speed_meters_per_sec, scene.hierarchy().offset_meters(entity).unwrap_or_default(), 0.0),
        None if scene.hierarchy().parent(entity).is_none_or(|parent| scene.hierarchy().has_place(parent)) => {
            return None;
        }
        None => (scene.get::<Camera>(entity)?.speed_meters_per_sec, Vec2::ZERO, CAMERA_SMOOTHING),
    };
    let mut stations: Vec<Station> = Vec::new();
    for xz_meters in scene.hierarchy().route(entity)?.curve() {
        let distance_meters =
            stations.last().map_or(0.0, |last| last.distance_meters + last.xz_meters.distance(xz_meters));
        stations.push(Station { xz_meters, distance_meters });
    }
    stations.dedup_by_key(|station| station.distance_meters);
    let smoothing_meters = smoothing * stations.last()?.distance_meters;
    let travels =
        stations.len() > 1 && scene.is_enabled(entity) && !scene.kinds(entity).iter().any(|kind| kind.moves_itself());
    travels.then_some(Route { stations, offset_meters, speed_meters_per_sec, smoothing_meters })
}

impl Route {
    /// The point at `meters` from the start, and the curve's direction there, which is not normalised.
    fn at(&self, meters: f32) -> (Vec2, Vec2) {
        let stations = &self.stations;
        let ahead = stations.partition_point(|station| station.distance_meters <= meters).clamp(1, stations.len() - 1);
        let from = stations[ahead - 1];
        let to = stations[ahead];
        let share = (meters - from.distance_meters) / (to.distance_meters - from.distance_meters);
        (from.xz_meters.lerp(to.xz_meters, share), to.xz_meters - from.xz_meters)
    }
}

system!(Motion: follow_routes);

/// Moves entities along their routes. Each starts again at the end, so a spline that ends where it began is a circuit.
fn follow_routes(world: &mut World, tick: &mut Tick) {
    for (route, place) in world.query_mut::<(&Route, &mut Place)>() {
        let start = route.stations[0].xz_meters;
        let Station { xz_meters: end, distance_meters: length_meters } = route.stations[route.stations.len() - 1];
        let travel_meters = f64::from(route.offset_meters.x) + f64::from(route.speed_meters_per_sec) * tick.time_secs;
        let meters = travel_meters.rem_euclid(length_meters.into()) as f32;
        let (xz_meters, mut direction) = route.at(meters);
        if route.smoothing_meters > 0.0 {
            let is_circuit = start.distance(end) < 1e-3 * length_meters;
            let point = |meters: f32| route.at(if is_circuit { meters.rem_euclid(length_meters) } else { meters }).0;
            direction = point(meters + route.smoothing_meters) - point(meters - route.smoothing_meters);
        }
        let on_curve =
            Transform { xz_meters, heading_radians: (direction * route.speed_meters_per_sec.signum()).exact_angle() };
        place.transform = on_curve.moved_by(route.offset_meters.with_x(0.0));
    }
}

hook!(Model: Advises(advise));

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    let is_stranded =
        scene.get::<Model>(entity)?.speed_meters_per_sec != 0.0 && scene.hierarchy().route(entity).is_none();
    let message = "this `speed` does nothing, since neither the entity nor its parent has a `spline`";
    is_stranded.then(|| Advice::new("speed", message))
}
