//! What the panels show of the running world: its agents, its spawned entities and its systems.

use egui::Ui;
use talweg_processes::{AgentPlace, LiveState, SystemsFrame};
use talweg_scene::Value;
use talweg_scene::schema::FieldType;

use crate::inspector::section;
use crate::{AppView, UiState, brief, controls};

/// One agent of an entity, or one copy that has been spawned of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    pub entity: String,
    pub id: u32,
    pub is_agent: bool,
    /// Whether the camera keeps it in the middle of the picture.
    pub is_followed: bool,
}

impl Individual {
    pub fn title(&self) -> String {
        let number = if self.is_agent { self.id } else { self.id - talweg_runtime::FIRST_SPAWNED_ID };
        format!("{} #{number}", self.entity)
    }

    /// Its place and its values now, unless it is gone.
    pub fn look_up(&self, app: &AppView) -> Option<(AgentPlace, Vec<(String, Value)>)> {
        if self.is_agent {
            return app.frame.part::<LiveState>()?.agent(&self.entity, self.id);
        }
        let values = app.frame.part::<SystemsFrame>()?.world.values(self.id);
        let (_, position) = values.iter().find(|(name, _)| name == "Place.pos")?;
        Some((AgentPlace { xz_meters: FieldType::from_value(position).ok()?, lift_meters: 0.0 }, values))
    }
}

/// The id of each spawned entity, by the index of its original.
pub fn spawned(app: &AppView) -> Vec<[u32; 2]> {
    let frame = app.frame.part::<SystemsFrame>();
    let mut spawned: Vec<_> = frame.into_iter().flat_map(|frame| frame.world.spawned()).collect();
    spawned.sort_by_key(|&[id, source]| [source, id]);
    spawned
}

/// How many agents or spawned copies an entity has now, or that it has despawned.
pub fn remark(app: &AppView, name: &str) -> Option<String> {
    if let Some(&[_, count]) = app.totals.get(&format!("{name}.count")).and_then(|points| points.last()) {
        return Some(format!("× {count}"));
    }
    let world = &app.frame.part::<SystemsFrame>()?.world;
    world.has_despawned(name).then(|| "despawned".to_owned())
}

/// The inspector's sections on what has become of an entity.
pub fn sections(ui: &mut Ui, app: &AppView, name: &str, state: &mut UiState) {
    if let Some(individual) = &mut state.individual {
        section(ui, &individual.title(), |ui| match individual.look_up(app) {
            Some((_, values)) => {
                ui.checkbox(&mut individual.is_followed, "Follow with the camera");
                list(ui, &values);
            }
            None => _ = ui.weak("It is not there at this time."),
        });
    }
    let Some(frame) = app.frame.part::<SystemsFrame>().filter(|_| app.frame.has_moved_on()) else { return };
    let values = frame.world.id_of(name).map(|id| frame.world.values(id)).unwrap_or_default();
    if !values.is_empty() {
        section(ui, "Now", |ui| list(ui, &values));
    }
    let reports: Vec<_> = frame.reports.iter().filter(|report| report.entity == name).collect();
    if !reports.is_empty() {
        section(ui, "Last tick", |ui| {
            for report in reports {
                row(ui, &report.name, format!("{} matched, {:.2} ms", report.matches, report.secs * 1e3));
            }
        });
    }
}

fn list(ui: &mut Ui, values: &[(String, Value)]) {
    for (name, value) in values {
        row(ui, name, shown(value));
    }
}

fn shown(value: &Value) -> String {
    match (value.list(), f32::from_value(value)) {
        (Ok(parts), _) => parts.iter().map(shown).collect::<Vec<_>>().join(", "),
        (_, Ok(number)) if number.fract() != 0.0 => brief(number, 4),
        _ => value.to_string(),
    }
}

fn row(ui: &mut Ui, name: &str, text: String) {
    ui.horizontal(|ui| {
        controls::row_label(ui, name);
        ui.label(text);
    });
}
