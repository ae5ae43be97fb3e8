//! Turning the pointer's path into strokes.

use egui::{Color32, Event, Modifiers, PointerButton, Pos2, Response, Ui};
use talweg_core::components::{Mask, Sculpt};
use talweg_core::schema::Described;
use talweg_core::{Brush, Change, Edit, Scene, Stroke};

use super::lens::Lens;
use super::navigation;
use crate::{Command, Desk, adding, rounded};

/// At full strength a dab raises the land by this share of its radius.
const DAB_HEIGHT: f32 = 0.12;
/// A path takes a new point once the pointer is this many radii from the last.
const POINT_SPACING: f32 = 0.25;
const MOST_POINTS: usize = 4000;

pub struct Hand {
    /// Of the terrain's longer side, so that it suits any scene.
    pub radius_share: f32,
    pub strength: f32,
    /// The strength of paint. It starts full, since only a full mask keeps erosion or trees out.
    pub opacity: f32,
    pub shows_mask: bool,
    pub stroke: Option<Stroke>,
}

impl Default for Hand {
    fn default() -> Self {
        Self { radius_share: 0.05, strength: 0.5, opacity: 1.0, shows_mask: true, stroke: None }
    }
}

impl Hand {
    fn radius_meters(&self, lens: &Lens) -> f32 {
        let radius_meters = self.radius_share * lens.land.lattice.size_meters.max_element();
        rounded(radius_meters, radius_meters)
    }

    /// Goes through the events in order, so that a slow frame loses none of the path.
    pub fn work(
        &mut self,
        ui: &Ui,
        viewport: &Response,
        (scene, lens): (&Scene, &Lens),
        brush: Option<Brush>,
        desk: &mut Desk,
    ) {
        let is_ours = viewport.contains_pointer() || viewport.dragged() || viewport.drag_stopped();
        let before = self.stroke.clone();
        for event in ui.input(|input| input.events.clone()) {
            match (event, brush) {
                (
                    Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers },
                    Some(brush),
                ) if is_ours && lens.rect.contains(pos) && !modifiers.alt => {
                    self.stroke = self.begun(lens, pos, modified(brush, modifiers));
                    // A camera that takes in the whole terrain would move as the land grew under the brush.
                    navigation::look(scene, &navigation::camera_of(scene, lens), desk);
                }
                (Event::PointerMoved(pos), _) => self.extend(lens, pos),
                (Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }, _) => {
                    self.end(scene, desk)
                }
                _ => {}
            }
        }
        // The release may have gone to another window.
        if !ui.input(|input| input.pointer.primary_down()) {
            self.end(scene, desk);
        }
        desk.send_if(self.stroke.is_some() && self.stroke != before, Command::Sketch(self.stroke.clone()));
        if let Some(place) = viewport.hover_pos().and_then(|at| lens.place_under(at)).filter(|_| brush.is_some()) {
            lens.drape_ring(&ui.painter_at(lens.rect), place, self.radius_meters(lens), Color32::WHITE);
        }
    }

    fn begun(&self, lens: &Lens, at: Pos2, brush: Brush) -> Option<Stroke> {
        let (place, radius_meters) = (lens.place_under(at)?, self.radius_meters(lens));
        let amount = match brush {
            Brush::Raise | Brush::Lower => rounded(self.strength * DAB_HEIGHT * radius_meters, radius_meters / 100.0),
            Brush::Flatten => rounded(lens.ground(place).y, radius_meters / 100.0),
            Brush::Smooth => rounded(self.strength, 0.1),
            _ => rounded(self.opacity, 0.1),
        };
        Some(Stroke { brush, radius_meters, amount, path_meters: vec![place] })
    }

    fn extend(&mut self, lens: &Lens, at: Pos2) {
        let Some(Stroke { radius_meters, path_meters, .. }) =
            self.stroke.as_mut().filter(|stroke| stroke.path_meters.len() < MOST_POINTS)
        else {
            return;
        };
        let is_far = |place: &glam::Vec2| {
            path_meters.last().is_some_and(|last| last.distance(*place) >= POINT_SPACING * *radius_meters)
        };
        let place = lens.place_under(at).filter(is_far);
        path_meters.extend(place);
    }

    /// The stroke goes to the selected entity if that can take it, and otherwise to the last sculpt or to a new entity.
    fn end(&mut self, scene: &Scene, desk: &mut Desk) {
        let Some(stroke) = self.stroke.take() else { return };
        let is_paint = stroke.brush.is_for_masks();
        let kind = if is_paint { Mask::KIND } else { Sculpt::KIND };
        let selected = desk.selection.filter(|&entity| scene.kind(entity) == kind);
        let last_sculpt = scene.each::<Sculpt>().map(|(entity, _)| entity).last().filter(|_| !is_paint);
        let (name, mut edits) = match selected.or(last_sculpt) {
            Some(entity) => (scene.name(entity), vec![Edit::enable(&scene.name(entity), true)]),
            None if is_paint => {
                let (name, edits) = adding::adding(scene, kind, "painted");
                (name.clone(), edits.into_iter().chain([Edit::field(&name, "base", &0.0_f32)]).collect())
            }
            None => adding::adding(scene, kind, kind.name),
        };
        edits.push(Edit::new(&name, Change::Push("strokes", stroke.to_value())));
        let label = format!("a {} stroke", stroke.brush.name());
        desk.send(Command::Sketch(Some(stroke)));
        desk.send(Command::Edit { label, edits, gesture: None });
        desk.send(Command::Sketch(None));
        desk.selected = Some(name);
    }
}

fn modified(brush: Brush, modifiers: Modifiers) -> Brush {
    match (brush, modifiers.command) {
        (Brush::Paint, true) => Brush::Erase,
        (Brush::Paint, false) => Brush::Paint,
        _ if modifiers.shift => Brush::Smooth,
        (Brush::Raise, true) => Brush::Lower,
        (Brush::Lower, true) => Brush::Raise,
        _ => brush,
    }
}
