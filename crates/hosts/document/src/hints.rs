//! What shaders' `@map` hints name. A rename never rewrites a shader, which other scenes may share: it binds the hint anew.

use talweg_assets::AssetReader;
use talweg_core::{Files, limits, text};
use talweg_fields::FieldInfo;
use talweg_platform::{disk, on_big_stack};
use talweg_scene::{Edit, Entity, Reference, Scene, ShaderFile, Slot};
use talweg_scene_file::SceneFile;
use talweg_shader::{Library, TextureSource, UserShader};

/// A scene, and where to find its shaders.
#[derive(Clone, Copy)]
pub struct SceneShaders<'a> {
    pub file: &'a SceneFile,
    pub scene: &'a Scene,
    pub library: &'a Library,
}

impl SceneShaders<'_> {
    /// Every field that an entity names, in the scene or in its shader.
    pub fn references_of(self, reader: Entity) -> Vec<Reference> {
        let mut references = self.scene.field_names().references_of(reader);
        references.extend(self.unbound_hints(reader));
        references
    }

    /// The edits that keep each hint reading the same field once an entity has `new_name`. Apply them before those
    /// of `Scene::renaming`.
    pub fn rebinding(self, name: &str, new_name: &str) -> Vec<Edit> {
        let scene = self.scene;
        let Some(renamed) = scene.named(name) else { return Vec::new() };
        let mut edits = Vec::new();
        for hint in scene.entities().flat_map(|reader| self.unbound_hints(reader)) {
            let names_entities = scene.shaders().names_entities(hint.reader);
            let of_entity = (names_entities && hint.name == name).then(|| new_name.to_owned());
            if let Some(field) = scene.field_names().after_renaming(&hint.name, renamed, new_name).or(of_entity) {
                edits.push(hint.redirected(scene, &field));
            }
        }
        edits
    }

    /// The hints that read whichever field has the name that is written in them.
    fn unbound_hints(self, reader: Entity) -> Vec<Reference> {
        let scene = self.scene;
        let is_natural = scene.shaders().natural_process(reader).is_some();
        let is_supplied = |name: &str| {
            is_natural && (scene.shaders().supplied_setting(reader, name).is_some() || FieldInfo::named(name).is_some())
        };
        let mut names = self.hinted_names(reader);
        names.retain(|name| !is_supplied(name) && scene.shaders().bound_map(reader, name).is_none());
        names.into_iter().map(|name| Reference { reader, slot: Slot::Map(name.clone()), name }).collect()
    }

    fn hinted_names(self, entity: Entity) -> Vec<String> {
        let Self { file, scene, library } = self;
        let Some(role) = scene.shaders().role(entity) else { return Vec::new() };
        if scene.get::<ShaderFile>(entity).is_none() {
            return Vec::new();
        }
        on_big_stack(|| {
            let mut files = talweg_platform::files();
            let sources = AssetReader { files: &mut files, library, file, scene }.sources(entity, role);
            let Ok(shader) = sources.and_then(|sources| UserShader::new(sources, role)) else {
                return names_in_broken_shader(&files, library);
            };
            let entities: Vec<_> = shader.named_entities().map(str::to_owned).collect();
            let of_user = shader.textures.into_iter().filter(|texture| !texture.is_of_library);
            let names = of_user.filter_map(|texture| match texture.source {
                TextureSource::Map(name) => Some(name),
                TextureSource::Image { .. } | TextureSource::ImageSet(_) => None,
            });
            names.chain(entities).collect()
        })
    }
}

/// Whatever looks like a hint in the user's files, so that the shader reads the right fields once it is mended.
fn names_in_broken_shader(files: &Files, library: &Library) -> Vec<String> {
    let name_in = |line: &str| {
        let after_hint = line.split_once("///")?.1.split_once("@map")?.1;
        let (inside, _) = after_hint.trim_start().strip_prefix('(')?.split_once(')')?;
        Some(inside.trim().trim_matches('"').to_owned())
    };
    let mut names = Vec::new();
    for path in files.paths().filter(|path| !crate::checked::is_shipped(library, path)) {
        let text = text::decode(&disk::read_at_most(path, limits::SHADER_BYTES).unwrap_or_default());
        names.extend(text.lines().filter_map(name_in));
    }
    names
}
