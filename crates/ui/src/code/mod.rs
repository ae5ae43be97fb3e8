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
use talweg_core::{Diagnostic, ShaderFile, TextFile};

use talweg_language::{Definition, Home};

use crate::{AppView, Command, UiState, controls, named, theme};

#[derive(Default)]
pub struct CodeEditor {
    pub files: Vec<TextFile>,
    current: usize,
    page: page::Page,
    shows_library: bool,
    library_query: String,
    /// While the find bar is open: what is looked for, and which match is next.
    find: Option<(String, usize)>,
    jump: Option<(Range<usize>, bool)>,
    /// The shader of the selection, when that was last followed.
    followed: Option<String>,
}

impl CodeEditor {
    pub fn has_unsaved_edits(&self) -> bool {
        self.files.iter().any(TextFile::has_unsaved_edits)
    }

    /// Brings a file to the front. `place` is a line and a column, from 1.
    pub fn open(&mut self, path: &Path, place: Option<(usize, usize)>) -> Result<&mut TextFile, Diagnostic> {
        let file = TextFile::open(path)?;
        self.current = self.files.iter().position(|other| other.path == file.path).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        let file = &mut self.files[self.current];
        let index_of = |(line, column): (usize, usize)| {
            file.text.split_inclusive('\n').take(line - 1).map(|line| line.chars().count()).sum::<usize>() + column - 1
        };
        (self.shows_library, self.jump) = (false, place.map(index_of).map(|index| (index..index, true)));
        Ok(file)
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, app: &AppView, state: &mut UiState) {
        let shader = state.selection.and_then(|entity| app.scene.get::<ShaderFile>(entity));
        if let Some(ShaderFile(written)) =
            shader.filter(|file| self.followed.replace(file.0.clone()) != self.followed && self.jump.is_none())
        {
            let path = talweg_core::disk::in_any_case(&app.folder.join(written.replace('\\', "/")));
            state.send_if(path.is_file(), Command::OpenCode(path, None));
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
                    ui.button(label).clicked().then(|| file.resolve_conflict(keep_mine));
                }
            });
        }
        let marks = page::Marks { diagnostics: app.diagnostics, matches: &matches, jump: self.jump.take() };
        match self.page.show(ui, file, marks) {
            Some(Definition { home: Home::File(path), line, column, .. }) => {
                state.send(Command::OpenCode(path, Some((line, column))))
            }
            Some(Definition { home: Home::Library(module), name, .. }) => {
                (self.shows_library, self.library_query) =
                    (true, if name.is_empty() { module.replace('/', "::") } else { name });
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
            if ui
                .selectable_label(is_current, format!("{name}{}", if file.has_unsaved_edits() { " *" } else { "" }))
                .clicked()
            {
                (self.current, self.shows_library) = (index, false);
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

    /// Returns the matches of what is looked for, in characters.
    fn buttons(&mut self, ui: &mut Ui, state: &mut UiState) -> Vec<Range<usize>> {
        let file = &mut self.files[self.current];
        let save = ui.add_enabled(file.has_unsaved_edits(), Button::new("Save code"));
        state.send_if(save.on_hover_text("Rebuilds the land (Ctrl+S)").clicked(), Command::Save);
        ui.add_enabled(file.has_unsaved_edits(), Button::new("Revert")).clicked().then(|| file.resolve_conflict(false));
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
            self.jump = matches.get(*next).map(|chars| (chars.clone(), is_done));
        }
        self.find.take_if(|_| is_done);
        matches
    }
}

fn matches_of(query: &str, text: &str) -> Vec<Range<usize>> {
    let query = query.to_ascii_lowercase();
    let text = text.to_ascii_lowercase();
    let mut counted_bytes = 0;
    let mut start = 0;
    let in_characters = |(at, _)| {
        start += text[std::mem::replace(&mut counted_bytes, at)..at].chars().count();
        start..start + query.chars().count()
    };
    text.match_indices(&query).take_while(|_| !query.is_empty()).map(in_characters).collect()
}
