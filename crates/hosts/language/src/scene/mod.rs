//! Scene files.

mod keys;
mod outline;

use std::path::Path;

use outline::{Mark, Outline};
use talweg_core::{Files, TextPosition, limits, paths, text};
use talweg_fields::FieldInfo;
use talweg_platform::disk;
use talweg_scene::schema::{ComponentKind, Shape};

use crate::wgsl::Shader;
use crate::{Completion, Completions, Definition, Home, Hover, Kind};

/// The keys whose text is a path.
const FILE_KEYS: [&str; 7] = ["shader", "file", "example", "mesh", "texture", "environment", "output"];

pub struct SceneText<'a> {
    path: &'a Path,
    outline: Outline<'a>,
}

impl<'a> SceneText<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, outline: Outline::new(text) }
    }

    fn resolve(&self, written: &str) -> std::path::PathBuf {
        paths::folder_of(self.path).join(written.replace('\\', "/"))
    }

    pub fn completions(&self, byte: usize, files: &mut Files) -> Completions {
        let Some(mark) = self.outline.mark_at(byte) else { return Completions::default() };
        let mut items = match mark.key {
            Some(key) => self.values_of(key, &mark),
            None => self.keys_at(&mark, files),
        };
        let needs_quotes = |item: &Completion| {
            item.kind != Kind::Keyword && (mark.key.is_some() || mark.parents.last() == Some(&"parameters"))
        };
        for item in &mut items {
            if !mark.is_in_quotes && needs_quotes(item) {
                item.name = format!("{:?}", item.name);
            }
        }
        let written = self.outline.keys_beside(&mark);
        items.retain(|item| mark.key.is_some() || !written.contains(&item.name.trim_matches('"')));
        Completions { typed: mark.bytes.start..byte, items }
    }

    fn keys_at(&self, mark: &Mark, files: &mut Files) -> Vec<Completion> {
        match mark.parents[..] {
            [] => keys::of_scene(),
            ["entities"] => keys::of_entity()
                .into_iter()
                .chain(self.user_components(files).into_iter().map(|(component, _)| component))
                .collect(),
            ["entities", "parameters"] => {
                let Some((path, text)) = self.shader_of(mark, files) else { return Vec::new() };
                let parameters = Shader::new(&path, &text, files).parameters();
                parameters.into_iter().map(|(completion, _)| completion).collect()
            }
            ["entities", component] => match ComponentKind::named(component) {
                Some(kind) => keys::of_component(kind),
                None => {
                    let declared = self.user_components(files).into_iter().find(|(other, _)| other.name == component);
                    declared.map(|(_, members)| members).unwrap_or_default()
                }
            },
            _ => Vec::new(),
        }
    }

    /// The components that the shaders of the scene's systems declare, each with its members.
    fn user_components(&self, files: &mut Files) -> Vec<(Completion, Vec<Completion>)> {
        let mut components = Vec::new();
        for (_, name) in self.outline.entities().filter(|&(entity, _)| self.outline.has_key(entity, "systems")) {
            if let Some((path, text)) = self.shader_of(name, files) {
                components.extend(Shader::new(&path, &text, files).components());
            }
        }
        components
    }

    /// The path and text of the shader of the entity that `mark` is in.
    fn shader_of(&self, mark: &Mark, files: &mut Files) -> Option<(std::path::PathBuf, String)> {
        let written = self.outline.value_in(mark.entity?, "shader")?;
        let content = files.read(&self.resolve(written), limits::SHADER_BYTES).ok()?;
        Some((content.path, text::decode(&content.bytes)))
    }

    fn values_of(&self, key: &str, mark: &Mark) -> Vec<Completion> {
        let field = mark.parents.get(1).and_then(|&component| ComponentKind::named(component)?.field(key).ok());
        let entities = self.outline.entities().filter(|&(entity, _)| Some(entity) != mark.entity);
        let named =
            |(_, name): (usize, &Mark)| Completion::bare(&self.outline.text[name.bytes.clone()], Kind::Variable);
        let is_binding = mark.parents == ["entities", "maps"];
        let key = if is_binding { "" } else { key };
        match (key, field.map(|field| (field.shape)()).or(is_binding.then_some(Shape::Mask))) {
            ("enabled", _) | (_, Some(Shape::Toggle)) => {
                ["true", "false"].map(|word| Completion::bare(word, Kind::Keyword)).into()
            }
            ("parent", _) => entities.map(named).collect(),
            (_, Some(Shape::Choice(choices))) => {
                choices.into_iter().map(|choice| Completion::bare(choice, Kind::Constant)).collect()
            }
            (_, Some(Shape::Mask)) => {
                let makers = ComponentKind::all().iter().filter(|kind| kind.gives_field());
                let makes_field =
                    |&(entity, _): &(usize, &Mark)| makers.clone().any(|kind| self.outline.has_key(entity, kind.name));
                let built_in = FieldInfo::all()
                    .iter()
                    .map(|field| Completion::new(field.name, Kind::Constant, field.unit, field.doc));
                entities.filter(makes_field).map(named).chain(built_in).collect()
            }
            _ if FILE_KEYS.contains(&key) => self.files_for(key, &self.outline.text[mark.bytes.clone()]),
            _ => Vec::new(),
        }
    }

    /// The files that suit `key` in the folder that has been typed, after the built-in meshes if `key` is `mesh`.
    fn files_for(&self, key: &str, typed: &str) -> Vec<Completion> {
        let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
        let storage = talweg_platform::storage();
        let paths = storage.list(&self.resolve(folder)).into_iter();
        let fitting = paths.filter(|path| {
            storage.is_folder(path)
                || (!paths::has_extension(path, "ron") && paths::has_extension(path, "wgsl") == (key == "shader"))
        });
        let mut names: Vec<_> = fitting
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
            .filter(|name| !name.starts_with('.'))
            .collect();
        names.sort();
        let meshes = talweg_scatter::built_in_meshes()
            .filter(|_| key == "mesh")
            .map(|name| Completion::bare(name, Kind::Constant));
        meshes.chain(names.into_iter().map(|name| Completion::bare(format!("{folder}{name}"), Kind::File))).collect()
    }

    pub fn hover(&self, byte: usize, files: &mut Files) -> Option<Hover> {
        let mark = self.outline.mark_at(byte)?;
        let word = &self.outline.text[mark.bytes.clone()];
        let items = match mark.key {
            Some(key) => self.values_of(key, &mark),
            None => self.keys_at(&mark, files),
        };
        let item =
            items.into_iter().find(|item| talweg_scene::schema::same_name(&item.name, word) && !item.doc.is_empty())?;
        Some(Hover {
            bytes: mark.bytes,
            code: if item.detail.is_empty() { item.name } else { item.detail },
            doc: item.doc,
        })
    }

    pub fn definition(&self, byte: usize, files: &mut Files) -> Option<Definition> {
        let mark = self.outline.mark_at(byte).filter(|mark| mark.is_in_quotes)?;
        let name = &self.outline.text[mark.bytes.clone()];
        let at = |path: &Path, TextPosition { line, column, .. }| Definition {
            home: Home::File(path.to_owned()),
            name: name.to_owned(),
            line,
            column,
        };
        match mark.key {
            Some(key) if FILE_KEYS.contains(&key) => {
                let path = disk::in_any_case(&self.resolve(name));
                talweg_platform::storage().is_file(&path).then(|| at(&path, TextPosition::of("", 0..0)))
            }
            Some(_) => {
                // A solver's member is `ENTITY.MEMBER`.
                let is_meant = |entity: &str| {
                    name.strip_prefix(entity).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                };
                let (_, found) =
                    self.outline.entities().find(|(_, word)| is_meant(&self.outline.text[word.bytes.clone()]))?;
                Some(at(self.path, TextPosition::of(self.outline.text, found.bytes.clone())))
            }
            None => {
                let (path, text) = self.shader_of(&mark, files)?;
                let parameters = Shader::new(&path, &text, files).parameters();
                let (_, definition) = parameters.into_iter().find(|(parameter, _)| parameter.name == name)?;
                Some(definition)
            }
        }
    }
}
