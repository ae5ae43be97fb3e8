//! Turning the pointer's path into strokes.

use egui::{Color32, Event, Modifiers, PointerButton, Pos2, Response, Ui};
use glam::Vec3Swizzles;
use talweg_fields::Land;
use talweg_scene::components::{Mask, Sculpt};
use talweg_scene::schema::{ComponentKind, Described};
use talweg_scene::tip::{Falloff, Tip};
use talweg_scene::{Brush, Change, Edit, Eye, Scene, Stroke};

use super::navigation;
use super::projector::Projector;
use crate::{AppView, Command, UiState, adding, rounded};

/// At full strength a dab raises the land by this share of its relief, and a stroke by about four times as much.
const DAB_SHARE_OF_RELIEF: f32 = 0.08;
/// The least and greatest height of a dab, in radii, so that level land still rises and a small brush makes no spikes.
const DAB_HEIGHTS_RADII: [f32; 2] = [0.12, 0.4];
/// A path takes a new point once the pointer is this many radii from the last.
const POINT_SPACING: f32 = 0.25;
const MAX_POINTS: usize = 4000;

pub struct BrushState {
    /// The brush's radius as a share of the terrain's longer side, so that it suits any scene.
    pub radius_share: f32,
    pub strength: f32,
    /// The strength of paint. It starts full, since only a full mask keeps erosion or trees out.
    pub opacity: f32,
    pub shows_mask: bool,
    pub tip: Tip,
    pub stroke: Option<Stroke>,
}

impl Default for BrushState {
    fn default() -> Self {
        Self { radius_share: 0.05, strength: 0.5, opacity: 1.0, shows_mask: true, tip: Tip::default(), stroke: None }
    }
}

impl BrushState {
    pub fn radius_meters(&self, projector: &Projector) -> f32 {
        let radius_meters = self.radius_share * span_meters(projector.land, &projector.eye);
        rounded(radius_meters, radius_meters)
    }

    pub fn tip_controls(&mut self, ui: &mut Ui, folder: &std::path::Path) {
        let tip = &mut self.tip;
        let label = ui.weak("Shape");
        let current = if tip.image.is_empty() { tip.falloff.name() } else { &tip.image }.to_owned();
        let list =
            egui::ComboBox::from_id_salt("tip").width(76.0).truncate().selected_text(&current).show_ui(ui, |ui| {
                for &falloff in Falloff::ALL {
                    if ui.selectable_label(current == falloff.name(), falloff.name()).clicked() {
                        tip.falloff = falloff;
                        tip.image = String::new();
                    }
                }
                ui.separator();
                ui.weak("Images in the scene's folder");
                for image in crate::pickers::files_in(folder, &["png", "jpg", "jpeg"]) {
                    ui.selectable_value(&mut tip.image, image.clone(), image);
                }
            });
        list.response.labelled_by(label.id);
        let label = ui.weak("Noise");
        ui.add(egui::Slider::new(&mut tip.noise, 0.0..=1.0).max_decimals(2).show_value(false)).labelled_by(label.id);
    }

    /// Builds strokes from every pointer event in order, so that a slow frame loses none of the path.
    pub fn handle_input(
        &mut self,
        ui: &Ui,
        viewport: &Response,
        app: &AppView,
        projector: &Projector,
        brush: Option<Brush>,
        state: &mut UiState,
    ) {
        let scene = app.scene;
        let has_pointer = viewport.contains_pointer() || viewport.dragged() || viewport.drag_stopped();
        let before = self.stroke.clone();
        for event in ui.input(|input| input.events.clone()) {
            match (event, brush) {
                (
                    Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers },
                    Some(brush),
                ) if has_pointer && projector.rect.contains(pos) && !modifiers.alt => {
                    self.stroke = self.new_stroke(projector, pos, modified(brush, modifiers));
                    // Pin the camera: one that frames the whole terrain would move as the land grew under the brush.
                    navigation::look(app, &navigation::camera_of(app, projector), state);
                }
                (Event::PointerMoved(pos), _) => self.extend(projector, pos),
                (Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }, _) => {
                    self.end(scene, projector.land, state)
                }
                _ => {}
            }
        }
        // The release may have gone to another window.
        if !ui.input(|input| input.pointer.primary_down()) {
            self.end(scene, projector.land, state);
        }
        state.send_if(self.stroke.is_some() && self.stroke != before, Command::PreviewStroke(self.stroke.clone()));
        if brush.is_some()
            && let Some(pointer) = viewport.hover_pos()
            && let Some(place) = projector.place_under(pointer)
        {
            projector.drape_ring(&ui.painter_at(projector.rect), place, self.radius_meters(projector), Color32::WHITE);
        }
    }

    fn new_stroke(&self, projector: &Projector, at: Pos2, brush: Brush) -> Option<Stroke> {
        let place = projector.place_under(at)?;
        let radius_meters = self.radius_meters(projector);
        let amount = match brush {
            Brush::Raise | Brush::Lower => {
                let (low, high) = projector.land.heights.read_back().range();
                let [least, most] = DAB_HEIGHTS_RADII.map(|radii| radii * radius_meters);
                rounded(
                    self.strength * (DAB_SHARE_OF_RELIEF * (high - low)).max(least).min(most),
                    radius_meters / 100.0,
                )
            }
            Brush::Flatten => rounded(projector.ground(place).y, radius_meters / 100.0),
            Brush::Smooth => rounded(self.strength, 0.1),
            _ => rounded(self.opacity, 0.1),
        };
        Some(Stroke { brush, radius_meters, amount, path_meters: vec![place], tip: self.tip.clone() })
    }

    fn extend(&mut self, projector: &Projector, at: Pos2) {
        let Some(stroke) = &mut self.stroke else { return };
        if stroke.path_meters.len() >= MAX_POINTS {
            return;
        }
        let Some(place) = projector.place_under(at) else { return };
        let spacing_meters = POINT_SPACING * stroke.radius_meters;
        if stroke.path_meters.last().is_some_and(|last| last.distance(place) >= spacing_meters) {
            stroke.path_meters.push(place);
        }
    }

    /// Ends the stroke. It goes to the selected entity if that can take it, or else to the last sculpt or a new entity.
    fn end(&mut self, scene: &Scene, land: &Land, state: &mut UiState) {
        let Some(stroke) = self.stroke.take() else { return };
        let is_paint = stroke.brush.is_for_masks();
        let kind = if is_paint { Mask::KIND } else { Sculpt::KIND };
        let selected = state.selection.filter(|&entity| scene.kinds(entity).has(kind));
        let last_sculpt = scene.each::<Sculpt>().map(|(entity, _)| entity).last().filter(|_| !is_paint);
        let is_fine = !is_paint && !land.close_ups.is_empty() && stroke.is_finer_than(land.lattice);
        let (name, mut edits) = match selected.or(last_sculpt) {
            _ if is_fine => last_step_for(&stroke, scene),
            Some(entity) => (scene.name(entity), vec![Edit::enable(&scene.name(entity), true)]),
            None if is_paint => {
                let (name, mut edits) = adding::adding(scene, kind, "painted");
                edits.push(Edit::field(&name, "base", &0.0_f32));
                (name, edits)
            }
            None => adding::adding(scene, kind, kind.name),
        };
        edits.push(Edit::new(
            &name,
            Change::Push(if is_paint { "mask.strokes" } else { "sculpt.strokes" }, stroke.to_value()),
        ));
        let label = format!("a {} stroke", stroke.brush.name());
        state.send(Command::PreviewStroke(Some(stroke)));
        state.send(Command::Edit { label, edits, gesture: None });
        state.send(Command::PreviewStroke(None));
        state.selected = Some(name);
    }
}

/// The sculpt that ends the stack, and the edits that add one if none does. Erosion would wipe out a fine stroke that came
/// before it.
fn last_step_for(stroke: &Stroke, scene: &Scene) -> (String, Vec<Edit>) {
    let is_step = |kind: &ComponentKind| kind.is_in_stack() && !kind.is_built_last();
    let last = scene.enabled_entities().filter(|&entity| scene.kinds(entity).iter().any(is_step)).last();
    if let Some(entity) = last.filter(|&entity| scene.kinds(entity).has(Sculpt::KIND)) {
        return (scene.name(entity), Vec::new());
    }
    let name = scene.free_name("touches");
    let index = last.map_or(0, |entity| scene.index_of(entity) + 1);
    let edits =
        vec![Edit::new(&name, Change::Add(Sculpt::KIND, index)), Edit::field(&name, "reach", &stroke.radius_meters)];
    (name, edits)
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

/// What a brush's radius is a share of: the terrain's longer side or, among close-ups, about what the eye has in view.
pub fn span_meters(land: &Land, eye: &Eye) -> f32 {
    let size_meters = land.lattice.size_meters.max_element();
    let clearance_meters = (eye.position.y - land.ground_at(eye.position.xz()).y).abs();
    if land.close_ups.is_empty() { size_meters } else { size_meters.min(8.0 * clearance_meters.max(2.0)) }
}
