//! The start screen: templates and recent scenes.

use egui::{Button, Grid, Id, Image, RichText, ScrollArea, TextureHandle, Ui, vec2};
use talweg_core::paths::folder_of;

use crate::{AppView, Command, FilePurpose, Layout, Prompt, Template, UiState, named, theme, title_of};

const PICTURE_POINTS: egui::Vec2 = vec2(176.0, 99.0);
const COLUMNS: usize = 5;
pub const WIDTH_POINTS: f32 = 932.0;

pub fn show(ui: &mut Ui, app: &AppView, layout: &Layout, state: &mut UiState) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Talweg").size(24.0).strong());
        ui.weak("Start from a template");
    });
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 150.0).show(ui, |ui| {
        Grid::new("templates").spacing([8.0, 8.0]).show(ui, |ui| {
            for (index, template) in app.templates.iter().enumerate() {
                if ui.vertical(|ui| template_button(ui, template)).inner {
                    state.prompt = Some(Prompt::Leave(Command::New(template.name)));
                }
                if index % COLUMNS == COLUMNS - 1 {
                    ui.end_row();
                }
            }
        });
        if !layout.recent_scenes.is_empty() {
            ui.separator();
            ui.weak("Recent scenes");
        }
        for path in &layout.recent_scenes {
            let named_path = if path.ends_with("scene.ron") { folder_of(path) } else { path };
            let name = named_path.file_name().unwrap_or_default().to_string_lossy();
            let button =
                Button::new(&*name).right_text(RichText::new(folder_of(path).to_string_lossy()).weak()).truncate();
            let response = ui.add(button.frame_when_inactive(false).min_size(vec2(ui.available_width(), 0.0)));
            if named(response, egui::Role::Button, || format!("Open {name}")).clicked() {
                state.prompt = Some(Prompt::Leave(Command::Open(path.clone())));
            }
        }
    });
    ui.separator();
    match super::buttons(ui, ["Open…", "Import a heightmap…", "Close"]) {
        [true, ..] => state.prompt = Some(Prompt::for_file(FilePurpose::Open, app)),
        [_, true, _] => state.prompt = Some(Prompt::Import(Box::default())),
        [_, _, true] => ui.close(),
        _ => {}
    }
}

/// Shows a template's picture and title. Returns whether the picture was clicked.
fn template_button(ui: &mut Ui, template: &Template) -> bool {
    let id = Id::unique(("template", template.name));
    let known = ui.data(|data| data.get_temp::<TextureHandle>(id));
    let texture = known.or_else(|| Some(theme::texture_of(ui.ctx(), template.picture.as_ref()?)));
    if let Some(texture) = &texture {
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
    }
    let image = texture.as_ref().map(|texture| Image::new(texture).fit_to_exact_size(PICTURE_POINTS).corner_radius(2));
    ui.spacing_mut().button_padding = vec2(2.0, 2.0);
    let response = ui.add(Button::opt_image_and_text(image, None).min_size(PICTURE_POINTS + vec2(4.0, 4.0)));
    ui.label(title_of(template.name));
    named(response, egui::Role::Button, || format!("New from {}", template.name))
        .on_hover_text(template.description)
        .clicked()
}
