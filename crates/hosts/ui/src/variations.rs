//! A grid of thumbnails over seeds, or over one value.

use egui::{Align2, Button, ComboBox, Context, Grid, Image, TextureHandle, Ui, Window, vec2};
use talweg_core::Picture;
use talweg_scene::schema::Shape;
use talweg_scene::{Change, Edit, Entity, Slot, Value};

use crate::{AppView, Command, UiState, named, rounded, theme};

pub const THUMBNAIL_PIXELS: [u32; 2] = [320, 200];
const THUMBNAIL_POINTS: egui::Vec2 = vec2(184.0, 115.0);
const SIDE: usize = 3;
/// The widest range of a field that is varied. A wider range is only a limit, and mostly not worth seeing.
const WIDEST_FIELD: f64 = 720.0;

/// A value that can be varied from one thumbnail to the next.
struct Axis {
    entity: String,
    slot: Slot,
    /// The values that the thumbnails span. `None` for a seed.
    range: Option<AxisRange>,
}

#[derive(Clone, Copy)]
struct AxisRange {
    low: f64,
    high: f64,
    whole: bool,
}

enum Thumbnail {
    Awaited,
    Arrived(Picture),
    Ready(TextureHandle),
    Failed,
}

pub struct Variations {
    axes: Vec<Axis>,
    chosen: usize,
    first_seed: usize,
    cells: Vec<(Edit, Thumbnail)>,
}

impl Variations {
    /// Offers to vary the selected entity's seed, any of its numbers, or another entity's seed.
    pub(crate) fn of(app: &AppView, selected: Entity, state: &mut UiState) -> Option<Self> {
        let scene = app.scene;
        let name = app.scene.name(selected);
        let seed = |entity| {
            scene.field::<u32>(entity, "seed").map(|_| Axis {
                entity: scene.name(entity),
                slot: Slot::field("seed"),
                range: None,
            })
        };
        let number = |(slot, shape, range): (Slot, Shape, Option<(f64, f64)>)| match (shape, range) {
            (Shape::Numbers { count: 1, whole }, Some((low, high))) => {
                Some(Axis { entity: name.clone(), slot, range: Some(AxisRange { low, high, whole }) })
            }
            _ => None,
        };
        let parameters = app.shaders.get(&name).into_iter().flat_map(|shader| &shader.parameters);
        let parameters = parameters
            .map(|parameter| (Slot::Parameter(parameter.name.clone()), parameter.shape.clone(), parameter.range));
        let fields = scene.kinds(selected).fields().map(|(path, _, field)| {
            (Slot::Field(path), (field.shape)(), field.range.filter(|(low, high)| high - low <= WIDEST_FIELD))
        });
        let others = scene.enabled_entities().filter(|&entity| entity != selected).filter_map(seed);
        let axes: Vec<_> =
            seed(selected).into_iter().chain(parameters.chain(fields).filter_map(number)).chain(others).collect();
        if axes.is_empty() {
            state.notice = Some(format!("Neither a seed nor a number of {name} can be varied."));
            return None;
        }
        let mut variations = Self { axes, chosen: 0, first_seed: 1, cells: Vec::new() };
        variations.request_thumbnails(state);
        Some(variations)
    }

    fn request_thumbnails(&mut self, state: &mut UiState) {
        let Axis { entity, slot, range } = &self.axes[self.chosen];
        let value = |cell: usize| match *range {
            None => (self.first_seed + cell) as f64,
            Some(AxisRange { low, high, whole }) => {
                let number = low + (high - low) * cell as f64 / (SIDE * SIDE - 1) as f64;
                if whole {
                    number.round()
                } else {
                    Value::decimal(rounded(number as f32, (high - low) as f32 / 10.0)).clamp(low, high)
                }
            }
        };
        let mut edits: Vec<_> =
            (0..SIDE * SIDE).map(|cell| Edit::set(entity, slot.clone(), Some(Value::Number(value(cell))))).collect();
        edits.dedup();
        self.cells = edits.iter().map(|edit| (edit.clone(), Thumbnail::Awaited)).collect();
        state.send(Command::Vary(edits));
    }

    /// Stores the thumbnail for an edit. `picture` is `None` if the scene did not build with that edit.
    pub fn deliver(&mut self, edit: &Edit, picture: Option<Picture>) {
        if let Some((_, thumbnail)) = self.cells.iter_mut().find(|(requested, _)| requested == edit) {
            *thumbnail = picture.map_or(Thumbnail::Failed, Thumbnail::Arrived);
        }
    }

    /// Returns whether the window stays open.
    pub(crate) fn show(&mut self, context: &Context, app: &AppView, state: &mut UiState) -> bool {
        let mut is_open = app.scene.has_entity(&self.axes[self.chosen].entity);
        let window = Window::new("Variations").open(&mut is_open).resizable(false).collapsible(false);
        window.pivot(Align2::LEFT_TOP).default_pos([12.0, 66.0]).show(context, |ui| {
            ui.horizontal(|ui| self.choices(ui, state));
            Grid::new("thumbnails").spacing([4.0, 10.0]).show(ui, |ui| {
                for (index, (edit, thumbnail)) in self.cells.iter_mut().enumerate() {
                    ui.vertical(|ui| cell(ui, app, edit, thumbnail, state));
                    if index % SIDE == SIDE - 1 {
                        ui.end_row();
                    }
                }
            });
        });
        state.send_if(!is_open, Command::Vary(Vec::new()));
        is_open
    }

    fn choices(&mut self, ui: &mut Ui, state: &mut UiState) {
        let label = ui.label("Vary");
        let axes = &self.axes;
        let picker = ComboBox::from_id_salt("axis").width(220.0);
        let picker = picker.show_index(ui, &mut self.chosen, axes.len(), |index| {
            format!("{}.{}", axes[index].entity, axes[index].slot)
        });
        let wants_more = axes[self.chosen].range.is_none() && ui.button("More seeds").clicked();
        if wants_more {
            self.first_seed += SIDE * SIDE;
        }
        if picker.labelled_by(label.id).changed() || wants_more {
            self.request_thumbnails(state);
        }
    }
}

fn cell(ui: &mut Ui, app: &AppView, edit: &Edit, thumbnail: &mut Thumbnail, state: &mut UiState) {
    let Change::Set(slot, Some(value)) = &edit.change else { return };
    if let Thumbnail::Arrived(picture) = thumbnail {
        *thumbnail = Thumbnail::Ready(theme::texture_of(ui.ctx(), picture));
    }
    let button = match thumbnail {
        Thumbnail::Ready(texture) => Button::image(Image::new(&*texture).fit_to_exact_size(THUMBNAIL_POINTS)),
        Thumbnail::Failed => Button::new("Does not build"),
        _ => Button::new("…"),
    };
    let is_current =
        app.scene.named(&edit.entity).is_some_and(|entity| app.scene.value(entity, slot).as_ref() == Some(value));
    ui.spacing_mut().button_padding = vec2(3.0, 3.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    let response = ui.add(button.selected(is_current).min_size(THUMBNAIL_POINTS + vec2(6.0, 6.0)));
    if named(response, egui::Role::Button, || format!("Adopt {slot} {value}")).clicked() {
        state.edit(format!("{}.{slot}", edit.entity), [edit.clone()]);
    }
    ui.weak(format!("{slot} {value}"));
}
