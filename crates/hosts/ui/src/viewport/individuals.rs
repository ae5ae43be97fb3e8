//! Picking, marking and following one agent or spawned entity.

use egui::{Painter, Pos2, Stroke};
use glam::Vec3;
use talweg_scene::components::Camera;
use talweg_scene::running::AgentPlace;

use super::projector::Projector;
use super::{look, navigation};
use crate::state::Individual;
use crate::{AppView, UiState, theme};

/// The radius of the ring around the one that is picked, and how near to an agent a click must be.
const RING_POINTS: f32 = 12.0;

fn position_of(place: AgentPlace, projector: &Projector) -> Vec3 {
    projector.ground(place.xz_meters) + Vec3::Y * place.lift_meters
}

/// The drawn agent that is nearest to a click.
pub fn pick(app: &AppView, projector: &Projector, click: Pos2) -> Option<Individual> {
    let miss_points = |place| {
        Some(projector.project(position_of(place, projector))?.distance(click)).filter(|&points| points < RING_POINTS)
    };
    let (entity, id) = app.running.best_agent(&miss_points)?;
    Some(Individual { entity, id, is_agent: true, is_followed: false })
}

pub fn mark_and_follow(painter: &Painter, app: &AppView, projector: &Projector, state: &mut UiState) {
    let Some(individual) = &state.individual else { return };
    let Some((place, _)) = individual.look_up(app) else { return };
    let target_meters = position_of(place, projector);
    if let Some(point) = projector.project(target_meters) {
        painter.circle_stroke(point, RING_POINTS, Stroke::new(1.5, theme::HANDLE));
    }
    let camera = navigation::camera_of(app, projector);
    // The camera's target is rounded, so it never lies exactly on one that stands still.
    if individual.is_followed && camera.target_meters.distance(target_meters) > camera.distance_meters / 1000.0 {
        look(app, &Camera { target_meters, ..camera }, state);
    }
}
