//! Asking how to bring a heightmap in, and where to send the land.

use egui::{ComboBox, DragValue, Id, Key, TextEdit, Ui};
use glam::{UVec2, Vec2};
use talweg_scene::components::{Export, GameEngine, Heightmap};
use talweg_scene::schema::{Described, FieldType};
use talweg_scene::{Edit, Scene};

use super::{buttons, files};
use crate::controls::{Control, row_label};
use crate::pickers::Picker;
use crate::{AppView, Command, FilePurpose, ImportChoice, Prompt, UiState, adding, title_of};

/// Shows a path's text field and its Browse button. Returns whether Enter was pressed in the field.
fn path_field(ui: &mut Ui, label: &str, path: &mut String, purpose: FilePurpose, state: &mut UiState) -> bool {
    let label = ui.label(label);
    let row = ui.horizontal(|ui| {
        let field = TextEdit::singleline(path).desired_width(ui.available_width() - 84.0);
        let is_new = ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down());
        let response = crate::controls::focused(field, ui, is_new).labelled_by(label.id);
        state.send_if(ui.button("Browse…").clicked(), Command::Browse(purpose));
        response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    });
    row.inner
}

/// Shows the inspector's control for a value that is not in the scene yet.
fn field<T: Described, V: FieldType>(ui: &mut Ui, scene: &Scene, name: &str, value: &mut V) {
    picked_field::<T, V>(ui, scene, name, value, None);
}

fn picked_field<T: Described, V: FieldType>(
    ui: &mut Ui,
    scene: &Scene,
    name: &str,
    value: &mut V,
    picker: Option<Picker>,
) {
    let Ok(field) = T::KIND.field(name) else { return };
    let stored = Some(value.to_value()).filter(|value| *value != (field.default)());
    let control = Control::of_field(field).with_picker(picker);
    let Some(changed) = control.show(ui, scene, stored) else { return };
    let changed = changed.unwrap_or_else(field.default);
    if let Ok(new) = V::from_value(&changed) {
        *value = new;
    }
}

fn optional<T>(ui: &mut Ui, label: &str, value: &mut Option<T>, usual: T, fields: impl FnOnce(&mut Ui, &mut T, Id)) {
    ui.horizontal(|ui| {
        let mut is_given = value.is_some();
        let label = ui.checkbox(&mut is_given, label);
        *value = is_given.then(|| value.take().unwrap_or(usual));
        if let Some(value) = value.as_mut() {
            fields(ui, value, label.id);
        }
    });
}

pub fn import(ui: &mut Ui, choice: &mut ImportChoice, state: &mut UiState) {
    ui.heading("Import a heightmap");
    let has_enter = path_field(
        ui,
        "GeoTIFF, .asc, .bil, .flt, DTED, .hgt, .zip, PNG, EXR or raw file",
        &mut choice.path,
        FilePurpose::Import,
        state,
    );
    ui.horizontal(|ui| {
        ui.radio_value(&mut choice.is_stamp, false, "As the land")
            .on_hover_text("Fits the terrain to it, and disables the other layers");
        ui.radio_value(&mut choice.is_stamp, true, "As a stamp")
            .on_hover_text("Adds it to the land, where it can be moved and turned");
    });
    ui.separator();
    ui.weak("What the file does not say itself");
    optional(ui, "Metres between samples", &mut choice.cell_meters, 1.0, |ui, cell, label| {
        _ = ui.add(DragValue::new(cell).range(0.001..=1e5).speed(0.1)).labelled_by(label)
    });
    optional(ui, "Heights of black and white", &mut choice.range_meters, Vec2::new(0.0, 1000.0), |ui, range, label| {
        for end in range.as_mut() {
            ui.add(DragValue::new(end).range(-1e6..=1e6).suffix(" m")).labelled_by(label);
        }
    });
    let scene = &Scene::empty();
    let settings = &mut choice.settings;
    field::<Heightmap, _>(ui, scene, "height_unit", &mut settings.height_unit);
    field::<Heightmap, _>(ui, scene, "encoding", &mut settings.encoding);
    field::<Heightmap, _>(ui, scene, "smooth", &mut settings.smooth);
    field::<Heightmap, _>(ui, scene, "raw_size", &mut settings.raw_size);
    field::<Heightmap, _>(ui, scene, "raw_type", &mut settings.raw_type);
    field::<Heightmap, _>(ui, scene, "big_endian", &mut settings.big_endian);
    if let Some(failure) = &choice.failure {
        ui.colored_label(ui.visuals().error_fg_color, failure);
    }
    let [imports, cancels] = buttons(ui, ["Import", "Cancel"]);
    let imports = (imports || has_enter) && !choice.path.trim().is_empty();
    state.send_if(imports, Command::Import(Box::new(choice.clone())));
    if imports || cancels {
        ui.close();
    }
}

impl Prompt {
    pub(crate) fn for_export(app: &AppView) -> Self {
        let mut usual = Export { engine: GameEngine::Unreal, ..Export::default() };
        if !app.has_home {
            usual.path = files::usual_folder(app).join(&usual.path).display().to_string();
        }
        Self::Export(app.scene.single().unwrap_or(usual))
    }
}

fn resolution_list(ui: &mut Ui, listed: &[UVec2], resolution: &mut UVec2) {
    let title = |size: UVec2| {
        if size == UVec2::ZERO { "nearest to the terrain's".to_owned() } else { format!("{} × {}", size.x, size.y) }
    };
    ui.horizontal(|ui| {
        let label = row_label(ui, "resolution");
        let list =
            ComboBox::from_id_salt("resolution").height(320.0).selected_text(title(*resolution)).show_ui(ui, |ui| {
                for &size in [UVec2::ZERO].iter().chain(listed) {
                    ui.selectable_value(resolution, size, title(size));
                }
            });
        list.response.labelled_by(label.id);
    });
}

pub fn export(ui: &mut Ui, app: &AppView, settings: &mut Export, state: &mut UiState) {
    let scene = app.scene;
    ui.heading("Export");
    ui.horizontal(|ui| {
        for &engine in GameEngine::ALL[1..].iter().chain([&GameEngine::None]) {
            let label = match engine {
                GameEngine::None => "One file".to_owned(),
                GameEngine::Usd => "USD".to_owned(),
                GameEngine::Unreal4 => "Unreal 4".to_owned(),
                _ => title_of(engine.name()),
            };
            ui.selectable_value(&mut settings.engine, engine, label);
        }
    });
    let wanted = if settings.engine == GameEngine::None {
        "A .png, .r16, .r32, .exr, .tif, .glb or .json file"
    } else {
        "Folder"
    };
    let has_enter = path_field(ui, wanted, &mut settings.path, FilePurpose::ExportFolder, state);
    let outline = (app.outline_export)(scene, settings);
    if outline.resolutions.is_empty() {
        field::<Export, _>(ui, scene, "resolution", &mut settings.resolution);
    } else {
        resolution_list(ui, &outline.resolutions, &mut settings.resolution);
    }
    field::<Export, _>(ui, scene, "tiles", &mut settings.tiles);
    let picker = app.maps_picker(settings);
    picked_field::<Export, _>(ui, scene, "maps", &mut settings.maps, Some(picker));
    if outline.has_mesh {
        field::<Export, _>(ui, scene, "mesh_error", &mut settings.mesh_error_meters);
    }
    ui.separator();
    match &outline.summary {
        Ok(summary) => ui.label(summary),
        Err(cause) => ui.colored_label(ui.visuals().error_fg_color, format!("This cannot be written: {cause}.")),
    };
    ui.weak("A path is relative to the scene, which keeps these settings for the next export.");
    let [exports, cancels] = buttons(ui, ["Export", "Cancel"]);
    if exports || has_enter {
        let (name, edits) = match scene.each::<Export>().next() {
            Some((entity, _)) => (scene.name(entity), Vec::new()),
            None => adding::adding(scene, Export::KIND, "export"),
        };
        state.edit("the export's settings", edits.into_iter().chain(Edit::fields(&name, settings)));
        state.send(Command::Export);
    }
    if exports || has_enter || cancels {
        ui.close();
    }
}
