//! One row of the inspector: a label, the widget that suits the value's shape, and a way back to the default.

use egui::{Align, Button, ComboBox, DragValue, Id, Label, Layout, Slider, SliderClamping, TextEdit, Ui, vec2};
use talweg_scene::schema::{Field, FieldType, Shape};
use talweg_scene::{Curve, Gradient, Scene, Srgb, Value, Waypoint, Waypoints};
use talweg_shader::Parameter;

use crate::pickers::{Picker, mask, text};
use crate::{named, ramps};

pub const LABEL_POINTS: f32 = 104.0;
const NUMBER_POINTS: f32 = 62.0;
const RESET_POINTS: f32 = 18.0;
/// The widest range of a field that gets a slider. A wider range would make the slider too coarse to use.
const WIDEST_FIELD_SLIDER: f64 = 720.0;

/// The layout of a row of numbers: how many share the row, and whether they are integers.
#[derive(Clone, Copy)]
struct NumberRow {
    count: usize,
    whole: bool,
}

pub struct Control<'a> {
    name: &'a str,
    tooltip: &'a str,
    unit: &'a str,
    shape: Shape,
    default: Value,
    /// The range of the slider. A typed value may lie beyond it.
    span: Option<(f64, f64)>,
    limits: Option<(f64, f64)>,
    picker: Option<Picker<'a>>,
}

pub fn section(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(egui::RichText::new(title).strong()).default_open(true).show_unindented(ui, body);
}

pub fn row_label(ui: &mut Ui, name: &str) -> egui::Response {
    let size = vec2(LABEL_POINTS, ui.spacing().interact_size.y);
    let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        ui.add(Label::new(name.replace('_', " ")).truncate().selectable(false))
    });
    label.inner
}

impl<'a> Control<'a> {
    pub fn of_field(field: &'a Field) -> Self {
        let span = field.range.filter(|(low, high)| high - low <= WIDEST_FIELD_SLIDER);
        let shape = (field.shape)();
        let default = (field.default)();
        Self {
            name: field.name,
            tooltip: field.doc,
            unit: field.unit,
            shape,
            default,
            span,
            limits: field.range,
            picker: None,
        }
    }

    pub fn of_parameter(parameter: &'a Parameter) -> Self {
        let Parameter { name, tooltip, shape, range, default, .. } = parameter;
        let shape = shape.clone();
        let default = default.clone();
        Self { name, tooltip, unit: "", shape, default, span: *range, limits: parameter.type_range(), picker: None }
    }

    pub fn with_picker(self, picker: Option<Picker<'a>>) -> Self {
        Self { picker, ..self }
    }

    /// The control that binds a name in a `@map` hint to a field.
    pub fn of_map(name: &'a str) -> Self {
        let tooltip = "The field that the shader's `@map` of this name reads in this scene.";
        Self { name, tooltip, shape: Shape::Mask, default: name.into(), ..Self::of_shader_file() }
    }

    pub fn of_shader_file() -> Self {
        let tooltip = "A WGSL file, relative to the scene.";
        let default = Value::Text(String::new());
        Self { name: "file", tooltip, unit: "", shape: Shape::Text, default, span: None, limits: None, picker: None }
    }

    /// Returns the new value if the user changed it. In `stored` and in the new value, `None` means the default.
    pub fn show(&self, ui: &mut Ui, scene: &Scene, stored: Option<Value>) -> Option<Option<Value>> {
        // Strokes are not checked again: they were checked when set, and there can be a great many.
        let value = match &stored {
            Some(value) if self.shape == Shape::Strokes => value.clone(),
            Some(value) => self.shape.conform(value, self.limits).unwrap_or_else(|_| self.default.clone()),
            None => self.default.clone(),
        };
        let row = |ui: &mut Ui| {
            let label = row_label(ui, self.name);
            let label = if self.tooltip.is_empty() { label } else { label.on_hover_text(self.tooltip) };
            let width = ui.available_width() - RESET_POINTS - 2.0 * ui.spacing().item_spacing.x;
            let changed =
                self.widget(ui, scene, &value, width, label.id).map(|new| Some(new).filter(|new| *new != self.default));
            let reset = |ui: &mut Ui| {
                let button = ui.add(Button::new("×").frame(false)).on_hover_text(if self.default.list().is_ok() {
                    "Reset".to_owned()
                } else {
                    format!("Reset to {}", self.default)
                });
                named(button, egui::Role::Button, || format!("Reset {}", self.name)).clicked()
            };
            let is_reset = stored.is_some()
                && (self.shape != Shape::Text || self.picker.is_some())
                && ui.with_layout(Layout::right_to_left(Align::Min), reset).inner;
            if is_reset { Some(None) } else { changed }
        };
        ui.push_id(self.name, |ui| ui.horizontal_top(row).inner).inner
    }

    fn widget(&self, ui: &mut Ui, scene: &Scene, value: &Value, width: f32, label: Id) -> Option<Value> {
        match &self.shape {
            Shape::Toggle => {
                let mut is_on = value.bool().ok()?;
                ui.checkbox(&mut is_on, "").labelled_by(label).changed().then_some(Value::Bool(is_on))
            }
            Shape::Colour => {
                let Srgb(mut colour) = value.text().ok()?.parse().ok()?;
                let is_picked = ui.color_edit_button_srgb(&mut colour).changed();
                let typed = text(ui, value.text().ok()?, 70.0, label).and_then(|code| code.trim().parse::<Srgb>().ok());
                typed.or(is_picked.then_some(Srgb(colour))).map(|colour| Value::Text(colour.to_string()))
            }
            Shape::Choice(choices) => {
                let mut index = value.choice(choices).ok()?;
                let picker = ComboBox::from_id_salt("choice").width(width);
                let response = picker.show_index(ui, &mut index, choices.len(), |index| &choices[index]);
                response.labelled_by(label).changed().then(|| Value::Text(choices[index].clone()))
            }
            Shape::Text => match &self.picker {
                Some(picker) => picker.show(ui, value.text().ok()?, width, label).map(Value::Text),
                None => text(ui, value.text().ok()?, width, label).map(Value::Text),
            },
            Shape::Mask => mask(ui, scene, value.text().ok()?, width, label).map(Value::Text),
            Shape::Gradient => {
                ramps::gradient(ui, self.name, Gradient::from_value(value).ok()?, width).map(|new| new.to_value())
            }
            Shape::Curve => {
                ramps::curve(ui, self.name, Curve::from_value(value).ok()?, width).map(|new| new.to_value())
            }
            Shape::Points | Shape::Waypoints => {
                ui.vertical(|ui| self.points(ui, Waypoints::from_value(value).ok()?, width, label)).inner
            }
            Shape::Strokes => {
                ui.label(value.list().ok()?.len().to_string());
                None
            }
            &Shape::NumberOrAuto { whole } => match value.numbers(1).as_deref() {
                Ok(&[before]) => {
                    let mut number = before;
                    self.number(ui, &mut number, NumberRow { count: 1, whole }, width, label);
                    (number != before).then_some(Value::Number(number))
                }
                _ => {
                    let typed = text(ui, value.text().ok()?, width, label)?;
                    self.shape.conform(&Value::Number(typed.trim().parse().ok()?), self.limits).ok()
                }
            },
            &Shape::Numbers { count, whole } => {
                let before = value.numbers(count).ok()?;
                let mut numbers = before.clone();
                for number in &mut numbers {
                    self.number(ui, number, NumberRow { count, whole }, width, label);
                }
                (numbers != before).then(|| Value::from_numbers(numbers))
            }
        }
    }

    fn points(&self, ui: &mut Ui, before: Waypoints, width: f32, label: Id) -> Option<Value> {
        let Waypoints(mut points) = before.clone();
        let mut number = 0;
        points.retain_mut(|point| {
            number += 1;
            let row = ui.horizontal(|ui| {
                let mut parts = point.xz_meters.to_array().map(Value::decimal);
                for part in &mut parts {
                    self.number(ui, part, NumberRow { count: 2, whole: false }, width - 24.0, label);
                }
                point.xz_meters = glam::DVec2::from(parts).as_vec2();
                named(ui.small_button("−"), egui::Role::Button, || format!("Remove point {number}")).clicked()
            });
            if self.shape == Shape::Waypoints {
                ui.horizontal(|ui| fixed_height(ui, &mut point.height_meters, number));
            }
            !row.inner
        });
        if ui.button("Add point").clicked() {
            points.push(Waypoint::from(match points[..] {
                [.., before, last] => 2.0 * last.xz_meters - before.xz_meters,
                _ => points.last().map_or(glam::Vec2::ZERO, |last| last.xz_meters + glam::Vec2::X),
            }));
        }
        (points != before.0).then(|| Waypoints(points).to_value())
    }

    fn number(&self, ui: &mut Ui, number: &mut f64, row: NumberRow, width: f32, label: Id) {
        let NumberRow { count, whole } = row;
        let gap = ui.spacing().item_spacing.x;
        let mut width = (width + gap) / count as f32 - gap;
        if count == 1
            && let Some((low, high)) = self.span
        {
            ui.spacing_mut().slider_width = (width - NUMBER_POINTS - gap).max(20.0);
            let slider = Slider::new(number, low..=high).show_value(false).clamping(SliderClamping::Edits);
            ui.add(if whole { slider.integer() } else { slider }).labelled_by(label);
            width = NUMBER_POINTS;
        }
        let speed = self.span.map_or(number.abs().max(0.5) / 200.0, |(low, high)| (high - low) / 400.0);
        let (least, most) = self.limits.unwrap_or((f32::MIN.into(), f32::MAX.into()));
        let suffix = if matches!(self.unit, "" | "°") || count > 2 {
            self.unit.replace('m', "")
        } else {
            format!(" {}", self.unit)
        };
        let field = DragValue::new(number).range(least..=most).clamp_existing_to_range(false).suffix(suffix);
        // Typing 2049 must not build at 2, 20 and 204 on the way.
        let field = field.update_while_editing(false);
        let field = if whole { field.speed(speed.max(0.1)).fixed_decimals(0) } else { field.speed(speed) };
        let field = field.custom_formatter(|number, _| Value::Number(number).to_string());
        ui.add_sized(vec2(width, ui.spacing().interact_size.y), field).labelled_by(label);
        if whole {
            *number = number.round();
        }
    }
}

/// Shows a text field. If `is_new`, the field takes the keyboard, with all of its text selected.
pub fn focused(field: TextEdit, ui: &mut Ui, is_new: bool) -> egui::Response {
    let mut output = field.show(ui);
    let response = output.response.response.clone();
    if is_new {
        response.request_focus();
        output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), response.id);
    }
    response
}

fn fixed_height(ui: &mut Ui, height_meters: &mut Option<f32>, number: usize) {
    let mut is_fixed = height_meters.is_some();
    named(ui.checkbox(&mut is_fixed, "Fixed height"), egui::Role::CheckBox, || {
        format!("Fix the height of point {number}")
    });
    *height_meters = is_fixed.then(|| height_meters.unwrap_or(0.0));
    if let Some(meters) = height_meters {
        let field = egui::DragValue::new(meters).range(-1e5..=1e5).suffix(" m");
        named(ui.add(field), egui::Role::SpinButton, || format!("Height of point {number}"));
    }
}
