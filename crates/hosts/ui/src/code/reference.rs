//! The library's reference, searchable.

use std::sync::LazyLock;

use egui::{Label, RichText, ScrollArea, TextEdit, TextStyle, Ui};
use talweg_shader::Chapter;

use super::highlight::highlighted;
use crate::named;

static CHAPTERS: LazyLock<Vec<Chapter>> = LazyLock::new(talweg_shader::reference);

pub fn show(ui: &mut Ui, query: &mut String) {
    let field = ui.add(TextEdit::singleline(query).hint_text("Search the library").desired_width(f32::INFINITY));
    named(field, egui::Role::TextInput, || "Search the library".to_owned());
    let query = query.to_lowercase();
    ScrollArea::vertical().id_salt("reference").auto_shrink(false).show(ui, |ui| {
        for Chapter { title, module, items, .. } in &*CHAPTERS {
            let is_found = |item: &&String| {
                query.split_whitespace().all(|word| item.to_lowercase().contains(word) || title.contains(word))
            };
            for (index, item) in items.iter().filter(is_found).enumerate() {
                if index == 0 {
                    ui.add_space(6.0);
                    ui.heading(title);
                }
                entry(ui, module.as_deref(), item);
            }
        }
    });
}

fn entry(ui: &mut Ui, module: Option<&str>, item: &str) {
    let doc: Vec<_> = item.lines().map_while(|line| line.strip_prefix("/// ")).collect();
    let declaration = item.lines().skip(doc.len()).collect::<Vec<_>>().join("\n");
    ui.separator();
    ui.add(Label::new(highlighted(&declaration, &TextStyle::Monospace.resolve(ui.style()))).wrap());
    ui.label(doc.join(" "));
    if let Some(module) = module
        && let Some(name) = declaration.split([' ', '(']).nth(1)
    {
        let import = format!("import talweg::{module}::{{{name}}};");
        if ui.link(RichText::new(&import).monospace().small()).on_hover_text("Copy").clicked() {
            ui.ctx().copy_text(import + "\n");
        }
    }
}
