//! Converting between positions in the window and places on the land.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_fields::Land;
use talweg_scene::Eye;

/// Maps between the window and the land. A place is x and z as a scene gives them, pan included.
#[derive(Clone, Copy)]
pub struct Projector<'a> {
    pub eye: Eye,
    pub rect: Rect,
    pub land: &'a Land,
}

impl Projector<'_> {
    pub fn hit(&self, at: Pos2) -> Option<Vec3> {
        let offset = (at - self.rect.center()) / (self.rect.size() / 2.0);
        self.land.hit(self.eye.position, self.eye.ray(Vec2::new(offset.x, -offset.y)))
    }

    /// The place under a window position, rounded to about a tenth of what a point of the window covers there.
    pub fn place_under(&self, at: Pos2) -> Option<Vec2> {
        let hit = self.hit(at)?;
        let step_meters = self.meters_per_point(hit.distance(self.eye.position));
        Some((hit.xz() + self.land.offset_meters).map(|part| crate::rounded(part, 3.0 * step_meters)))
    }

    pub fn meters_per_point(&self, distance_meters: f32) -> f32 {
        2.0 * distance_meters * self.eye.half_extent.y / self.rect.height()
    }

    pub fn ground(&self, place_meters: Vec2) -> Vec3 {
        self.land.ground_at(place_meters - self.land.offset_meters)
    }

    pub fn on_screen(&self, place_meters: Vec2) -> Option<Pos2> {
        self.project(self.ground(place_meters))
    }

    pub fn project(&self, position_meters: Vec3) -> Option<Pos2> {
        let point = self.eye.project(position_meters)?;
        Some(self.rect.center() + vec2(point.x, -point.y) * self.rect.size() / 2.0)
    }

    /// Draws a line that lies on the land, over a dark one so that it shows on any colour.
    pub fn drape(&self, painter: &Painter, places_meters: impl Iterator<Item = Vec2>, colour: Color32) {
        let near = self.rect.expand2(self.rect.size());
        let points: Vec<_> =
            places_meters.map(|place| self.on_screen(place).filter(|&point| near.contains(point))).collect();
        for run in points.split(Option::is_none) {
            for stroke in [Stroke::new(3.0, Color32::from_black_alpha(90)), Stroke::new(1.5, colour)] {
                painter.add(Shape::line(run.iter().flatten().copied().collect(), stroke));
            }
        }
    }

    pub fn drape_ring(&self, painter: &Painter, centre_meters: Vec2, radius_meters: f32, colour: Color32) {
        let around = (0..=64).map(|step| Vec2::from_angle(step as f32 * std::f32::consts::TAU / 64.0));
        self.drape(painter, around.map(|outward| centre_meters + outward * radius_meters), colour);
    }

    /// Draws a line on the land that runs straight from each corner to the next, as seen from above.
    pub fn drape_path(&self, painter: &Painter, corners_meters: &[Vec2], colour: Color32) {
        let side = |ends: &[Vec2]| {
            let from = ends[0];
            let to = ends[1];
            (0..=96).map(move |step| from.lerp(to, step as f32 / 96.0))
        };
        self.drape(painter, corners_meters.windows(2).flat_map(side), colour);
    }
}
