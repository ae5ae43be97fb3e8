//! What the panels show of the running world: its agents, its spawned entities and its systems.

use egui::Ui;
use talweg_scene::Value;
use talweg_scene::running::{AgentPlace, Members};
use talweg_scene::schema::FieldType;

use crate::controls::section;
use crate::state::Individual;
use crate::{AppView, UiState, brief, controls};

impl Individual {
    pub fn title(&self) -> String {
        format!("{} #{}", self.entity, self.id)
    }

    /// Its place and its values now, unless it is gone.
    pub fn look_up(&self, app: &AppView) -> Option<(AgentPlace, Members)> {
        if self.is_agent {
            return app.running.agent(&self.entity, self.id);
        }
        let values = app.running.members_of_copy(self.id);
        let (_, position) = values.iter().find(|(name, _)| name == "Place.pos")?;
        Some((AgentPlace { xz_meters: FieldType::from_value(position).ok()?, lift_meters: 0.0 }, values))
    }
}

/// How many agents or spawned copies an entity has now, or that it has despawned.
pub fn remark(app: &AppView, name: &str) -> Option<String> {
    if let Some(&[_, count]) = app.totals.get(&format!("{name}.count")).and_then(|points| points.last()) {
        return Some(format!("× {count}"));
    }
    app.running.has_despawned(name).then(|| "despawned".to_owned())
}

/// The inspector's section on the agent or spawned entity that has been clicked.
pub fn chosen_individual(ui: &mut Ui, app: &AppView, state: &mut UiState) {
    if let Some(individual) = &mut state.individual {
        section(ui, &individual.title(), |ui| match individual.look_up(app) {
            Some((_, values)) => {
                ui.checkbox(&mut individual.is_followed, "Follow with the camera");
                list(ui, &values);
            }
            None => _ = ui.weak("It is not there at this time."),
        });
    }
}

/// The inspector's sections on what has become of an entity.
pub fn entity_sections(ui: &mut Ui, app: &AppView, name: &str) {
    let values = app.running.members_of(name);
    if !values.is_empty() {
        section(ui, "Now", |ui| list(ui, &values));
    }
    let reports: Vec<_> = app.running.reports().iter().filter(|report| report.entity == name).collect();
    if !reports.is_empty() {
        section(ui, "Last tick", |ui| {
            for report in reports {
                row(ui, &report.name, format!("{} matched, {:.2} ms", report.matches, report.secs * 1e3));
            }
        });
    }
}

fn list(ui: &mut Ui, values: &[(String, Value)]) {
    let mut heading = None;
    for (path, value) in values {
        let Some((component, member)) = path.split_once('.') else {
            row(ui, path, shown(value));
            continue;
        };
        if heading.replace(component) != Some(component) {
            ui.weak(component);
        }
        row(ui, member, shown(value));
    }
}

fn shown(value: &Value) -> String {
    let shown_number = |&number: &f64| if number.fract() == 0.0 { number.to_string() } else { brief(number as f32, 4) };
    match value {
        Value::Number(number) => shown_number(number),
        Value::Vector(numbers) => numbers.iter().map(shown_number).collect::<Vec<_>>().join(", "),
        _ => value.to_string(),
    }
}

fn row(ui: &mut Ui, name: &str, text: String) {
    ui.horizontal(|ui| {
        controls::row_label(ui, name);
        ui.label(text);
    });
}
