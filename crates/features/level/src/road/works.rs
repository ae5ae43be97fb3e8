//! What has been built before a road.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use super::Route;
use crate::lake::Basin;
use crate::site::Pad;

#[derive(Clone, Default)]
pub struct Works {
    pub lakes: Vec<Arc<Basin>>,
    pub sites: Vec<Arc<Pad>>,
    pub roads: Vec<Arc<Route>>,
}

impl Works {
    pub fn count(&self) -> usize {
        self.lakes.len() + self.sites.len() + self.roads.len()
    }

    /// Those that shape the land within `margin_meters` of any of `places`.
    pub fn near(&self, places: &[Vec2], margin_meters: f32) -> Self {
        let any =
            |distance_meters: &dyn Fn(Vec2) -> f32| places.iter().any(|&place| distance_meters(place) <= margin_meters);
        let to_road = |road: &Route, place: Vec2| {
            let distances = road.stations.iter().map(|station| station.position.xz().distance(place));
            distances.fold(f32::MAX, f32::min) - 2.0 * road.width_meters
        };
        let mut near = self.clone();
        near.lakes.retain(|lake| any(&|place| lake.distance_to_works_meters(place)));
        near.sites.retain(|site| any(&|place| site.distance_to_works_meters(place)));
        near.roads.retain(|road| any(&|place| to_road(road, place)));
        near
    }
}
