//! The built-in shader editor.

mod caret;
mod completion;
mod highlight;
mod indentation;
mod insight;
mod page;
mod reference;
mod tweaks;

use std::ops::Range;
use std::path::Path;

use egui::{Button, Key, Modifiers, TextEdit, Ui};
use talweg_core::Diagnostic;
use talweg_language::{Definition, Home};
use talweg_platform::TextFile;
use talweg_scene::ShaderFile;

use crate::{AppView, Command, UiState, controls, named, theme};

#[derive(Default)]
pub struct CodeEditor {
    pub files: Vec<TextFile>,
    current: usize,
    page: page::Page,
    shows_library: bool,
    library_query: String,
    /// While the find bar is open: the query, and the index of the current match.
    find: Option<(String, usize)>,
    jump: Option<page::Jump>,
    /// The shader path of the last selected entity that had one, so that each selection opens its shader only once.
    followed: Option<String>,
}

impl CodeEditor {
    pub fn has_unsaved_edits(&self) -> bool {
        self.files.iter().any(TextFile::has_unsaved_edits)
    }

    /// Brings a file to the front. `place` is a line and a column, from 1.
    pub fn open(&mut self, path: &Path, place: Option<(usize, usize)>) -> Result<&mut TextFile, Diagnostic> {
        let file = TextFile::open(path)?;
        self.current = match self.files.iter().position(|other| other.path == file.path) {
            Some(index) => index,
            None => {
                self.files.push(file);
                self.files.len() - 1
            }
        };
        let file = &mut self.files[self.current];
        let index_of = |(line, column): (usize, usize)| {
            file.text.split_inclusive('\n').take(line - 1).map(|line| line.chars().count()).sum::<usize>() + column - 1
        };
        self.shows_library = false;
        self.jump = place.map(index_of).map(|index| page::Jump { chars: index..index, takes_focus: true });
        Ok(file)
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) {
        let shader = state.selection.and_then(|entity| app.scene.get::<ShaderFile>(entity));
        if let Some(ShaderFile(written)) = shader
            && self.followed.as_ref() != Some(&written)
        {
            if self.jump.is_none() {
                let path = talweg_platform::disk::in_any_case(&app.folder.join(written.replace('\\', "/")));
                state.send_if(talweg_platform::storage().is_file(&path), Command::OpenCode(path, None));
            }
            self.followed = Some(written);
        }
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| self.tabs(ui));
        if self.shows_library || self.files.is_empty() {
            return reference::show(ui, &mut self.library_query);
        }
        let matches = ui.horizontal(|ui| self.buttons(ui, state)).inner;
        let file = &mut self.files[self.current];
        if file.has_conflict() {
            ui.colored_label(theme::WARNING, "This file has changed on disk, and has unsaved edits here.");
            ui.horizontal(|ui| {
                for (label, keep_mine) in [("Keep this text", true), ("Load the file", false)] {
                    if ui.button(label).clicked() {
                        file.resolve_conflict(keep_mine);
                    }
                }
            });
        }
        let marks = page::Marks { diagnostics: app.diagnostics, matches: &matches, jump: self.jump.take() };
        match self.page.show(ui, file, marks) {
            Some(Definition { home: Home::File(path), line, column, .. }) => {
                state.send(Command::OpenCode(path, Some((line, column))))
            }
            Some(Definition { home: Home::Library(module), name, .. }) => {
                self.shows_library = true;
                self.library_query = if name.is_empty() { module.replace('/', "::") } else { name };
                ui.ctx().request_repaint();
            }
            _ => {}
        }
    }

    fn tabs(&mut self, ui: &mut Ui) {
        let mut closed = None;
        for (index, file) in self.files.iter().enumerate() {
            let name = file.path.file_name().unwrap_or_default().display();
            let is_current = index == self.current && !self.shows_library;
            let star = if file.has_unsaved_edits() { " *" } else { "" };
            if ui.selectable_label(is_current, format!("{name}{star}")).clicked() {
                self.current = index;
                self.shows_library = false;
            }
            if is_current
                && !file.has_unsaved_edits()
                && named(ui.add(Button::new("×").frame(false)), egui::Role::Button, || format!("Close {name}"))
                    .clicked()
            {
                closed = Some(index);
            }
        }
        if let Some(index) = closed {
            self.files.remove(index);
            self.current = index.saturating_sub(1);
        }
        self.shows_library |= ui.selectable_label(self.shows_library || self.files.is_empty(), "Library").clicked();
    }

    /// Shows the buttons and the find bar. Returns the query's matches, as ranges of characters.
    fn buttons(&mut self, ui: &mut Ui, state: &mut UiState) -> Vec<Range<usize>> {
        let file = &mut self.files[self.current];
        let save = ui.add_enabled(file.has_unsaved_edits(), Button::new("Save code"));
        state.send_if(save.on_hover_text("Rebuilds the land (Ctrl+S)").clicked(), Command::Save);
        if ui.add_enabled(file.has_unsaved_edits(), Button::new("Revert")).clicked() {
            file.resolve_conflict(false);
        }
        ui.toggle_value(&mut self.page.wraps, "Wrap");
        let is_asked =
            ui.button("Find").clicked() || ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F));
        if self.find.is_none() && !is_asked {
            return Vec::new();
        }
        let (query, next) = self.find.get_or_insert_default();
        let field = TextEdit::singleline(query).desired_width((ui.available_width() - 84.0).max(40.0)).return_key(None);
        let field = named(controls::focused(field, ui, is_asked), egui::Role::TextInput, || "Text to find".to_owned());
        let matches = matches_of(query, &file.text);
        let goes_on = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        *next = if field.changed() { 0 } else { (*next + usize::from(goes_on)) % matches.len().max(1) };
        ui.weak(if matches.is_empty() { "no match".to_owned() } else { format!("{} of {}", *next + 1, matches.len()) });
        let is_done = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape));
        if field.changed() || goes_on || is_done {
            self.jump = matches.get(*next).map(|chars| page::Jump { chars: chars.clone(), takes_focus: is_done });
        }
        if is_done {
            self.find = None;
        }
        matches
    }
}

fn matches_of(query: &str, text: &str) -> Vec<Range<usize>> {
    let query = query.to_ascii_lowercase();
    let text = text.to_ascii_lowercase();
    if query.is_empty() {
        return Vec::new();
    }
    let mut matches = Vec::new();
    let mut counted_bytes = 0;
    let mut start = 0;
    for (byte, _) in text.match_indices(&query) {
        start += text[counted_bytes..byte].chars().count();
        counted_bytes = byte;
        matches.push(start..start + query.chars().count());
    }
    matches
}
