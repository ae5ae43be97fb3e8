//! The list of views and fields.

use egui::{ComboBox, Ui};

use crate::{AppView, Command, UiState};

pub fn view_picker(ui: &mut Ui, app: &AppView, title: &str, state: &mut UiState) {
    let label = ui.weak(title);
    let picker = ComboBox::from_id_salt(title).height(520.0).selected_text(app.view);
    let picker = picker.show_ui(ui, |ui| {
        for name in &app.view_names {
            state.send_if(ui.selectable_label(name == app.view, name).clicked(), Command::SetView(name.clone()));
        }
    });
    picker.response.labelled_by(label.id);
}
