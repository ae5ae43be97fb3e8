//! Reading what a scene refers to, with every fault placed in the file that is to blame. None of it needs a GPU.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use talweg_core::{Diagnostic, FileContent, Files, Mesh, limits, paths, suggestion};
use talweg_fields::{FieldId, FieldInfo};
use talweg_formats::HeightmapFile;
use talweg_scatter::{Scatter, built_in_meshes, check_spacing, is_built_in};
use talweg_scene::components::Terrain;
use talweg_scene::no_code::{Material, materials_as_code};
use talweg_scene::schema::{ComponentKind, Described, same_name};
use talweg_scene::{Entity, MapBindings, Parameters, Role, Scene, ShaderFile, Slot, property};
use talweg_scene_file::SceneFile;
use talweg_shader::{
    Library, MAX_PARAMETERS, ParameterBits, ShaderSources, TextureParameter, TextureSource, UserShader,
};

use crate::ImageSetFiles;

pub struct AssetReader<'a> {
    pub files: &'a mut Files,
    pub library: &'a Library,
    pub file: &'a SceneFile,
    pub scene: &'a Scene,
}

/// A texture, environment or mesh file, and where it is named.
pub struct Asset {
    pub content: FileContent,
    site: Diagnostic,
}

impl Asset {
    pub fn read(files: &mut Files, path: &Path, site: &Diagnostic) -> Result<Self, Diagnostic> {
        let content = files.read(path, limits::ASSET_BYTES).map_err(|cause| site.with_message(cause))?;
        Ok(Self { content, site: site.clone() })
    }

    pub fn decode<T>(&self, decode: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, Diagnostic> {
        decode(&self.content.bytes).map_err(|cause| self.unusable(&cause))
    }

    pub fn unusable(&self, cause: &str) -> Diagnostic {
        self.site.with_message(format!("cannot use `{}`: {cause}", self.content.path.display()))
    }
}

/// A glTF file, and the files beside it that it names.
pub struct ModelFile {
    pub asset: Asset,
    parts: Vec<(PathBuf, Result<FileContent, String>)>,
}

impl Hash for ModelFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.asset.content, &self.parts).hash(state);
    }
}

impl ModelFile {
    pub fn parts_of(content: &FileContent) -> Vec<PathBuf> {
        talweg_formats::gltf_parts(&content.bytes)
    }

    /// Reads the files that a model names. The caller supplies `parts` because `parts_of` is slow for a large file.
    pub fn read(files: &mut Files, asset: Asset, parts: Vec<PathBuf>) -> Self {
        let folder = paths::folder_of(&asset.content.path);
        let contents: Vec<_> = parts.iter().map(|part| files.read(&folder.join(part), limits::ASSET_BYTES)).collect();
        Self { parts: parts.into_iter().zip(contents).collect(), asset }
    }

    pub fn decode(&self) -> Result<Vec<Mesh>, String> {
        talweg_formats::decode_gltf(&self.asset.content.bytes, &mut |path| {
            let (_, part) = self
                .parts
                .iter()
                .find(|(part_path, _)| part_path == path)
                .ok_or("it names a file that was not read")?;
            part.clone().map(|part| part.bytes.to_vec())
        })
    }
}

/// What a name in a `@map` hint, a setting such as `rain`, or a flag refers to.
#[derive(Clone)]
pub enum NamedField {
    /// A mask, or another entity that gives a field.
    Entity(Entity),
    /// A member of this entity's solver or agents. Whether its shader has such a member is checked separately.
    Member(Entity, FieldId),
    /// A mask, field or member of an entity that is disabled.
    Disabled,
    BuiltIn(&'static FieldInfo),
}

impl AssetReader<'_> {
    /// An error about the scene as a whole.
    pub fn scene_error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::in_file(self.file.path(), message)
    }

    pub fn error(&self, entity: Entity, slot: &Slot, message: impl std::fmt::Display) -> Diagnostic {
        self.file.error_at(&self.scene.name(entity), Some(slot), message)
    }

    pub fn sources(&mut self, entity: Entity, role: Role) -> Result<ShaderSources, Diagnostic> {
        let sources = self.sources_without_materials(entity, role)?;
        let materials = Vec::from_iter(self.scene.each::<Material>());
        if role != Role::COLOUR || materials.is_empty() {
            return Ok(sources);
        }
        let mask_error = |entity: Entity, cause: String| self.field_error(entity, Material::KIND, "mask", &cause);
        for (entity, material) in materials.iter().filter(|(_, material)| !material.mask.0.is_empty()) {
            self.find_field(&material.mask.0, &[]).map_err(|cause| mask_error(*entity, cause))?;
        }
        let text = materials_as_code(self.scene, &materials, None)
            .map_err(|(entity, field, cause)| self.field_error(entity, Material::KIND, field, &cause))?;
        for (entity, material) in materials.iter().filter(|(_, material)| !material.images.is_empty()) {
            let site = self.field_error(*entity, Material::KIND, "images", "");
            ImageSetFiles::read(self.files, &self.file.resolve(&material.images), &site)?;
        }
        sources.painted(self.files, &paths::with_suffix(self.file.path(), " (materials)"), &text)
    }

    fn sources_without_materials(&mut self, entity: Entity, role: Role) -> Result<ShaderSources, Diagnostic> {
        let Some(ShaderFile(written)) = self.scene.get(entity) else {
            let owner = self.scene.shaders().owner(entity);
            return match owner.and_then(|kind| property!(kind, ShippedShader)) {
                Some(path) => ShaderSources::read_shipped(self.files, self.library, path, role),
                None => ShaderSources::read_default(self.files, self.library, role),
            };
        };
        let content = self.files.read(&self.file.resolve(&written), limits::SHADER_BYTES);
        let content = content.map_err(|cause| self.error(entity, &Slot::Shader, cause))?;
        ShaderSources::read(self.files, self.library, &content)?.for_role(self.files, role)
    }

    /// The file that a field of a component names.
    pub fn asset(&mut self, site: (Entity, &ComponentKind, &str), written: &str) -> Result<Asset, Diagnostic> {
        let (entity, kind, field) = site;
        Asset::read(self.files, &self.file.resolve(written), &self.field_error(entity, kind, field, ""))
    }

    fn field_error(&self, entity: Entity, kind: &ComponentKind, field: &str, message: &str) -> Diagnostic {
        self.error(entity, &self.scene.slot_of(entity, kind, field), message)
    }

    /// The file that a component's `mesh` names, unless it names a built-in one.
    pub fn mesh_asset(
        &mut self,
        entity: Entity,
        kind: &ComponentKind,
        mesh: &str,
    ) -> Result<Option<Asset>, Diagnostic> {
        if is_built_in(mesh) {
            return Ok(None);
        }
        if mesh.contains('.') {
            return self.asset((entity, kind, "mesh"), mesh).map(Some);
        }
        let cause = format!("no mesh is named `{mesh}`{}", suggestion(mesh, built_in_meshes()));
        Err(self.field_error(entity, kind, "mesh", &cause))
    }

    pub fn check_spacing(&self, entity: Entity, scatter: &Scatter) -> Result<(), Diagnostic> {
        check_spacing(scatter, self.scene.single::<Terrain>().unwrap_or_default().size_meters)
            .map_err(|cause| self.field_error(entity, Scatter::KIND, "spacing", &cause))
    }

    pub fn seed(&self, entity: Entity) -> u32 {
        let Some(kind) = self.scene.shaders().owner(entity) else { return 0 };
        self.scene.field(entity, &format!("{}.seed", kind.name)).unwrap_or(0)
    }

    /// The value of each of a shader's parameters: the scene's if it has one that fits, and otherwise the default.
    pub fn values(&self, entity: Entity, shader: &UserShader) -> (Vec<ParameterBits>, Vec<Diagnostic>) {
        let setting = |name: &str| self.scene.shaders().supplied_setting(entity, name);
        let mut values: Vec<_> = shader
            .parameters
            .iter()
            .map(|parameter| setting(&parameter.name).unwrap_or_else(|| parameter.default.clone()))
            .collect();
        let mut warnings = Vec::new();
        let names = || shader.parameters.iter().map(|parameter| &parameter.name);
        for (name, value) in self.scene.get::<Parameters>(entity).unwrap_or_default().0 {
            let slot =
                names().position(|other| *other == name).or_else(|| names().position(|other| same_name(other, &name)));
            let message = match slot {
                Some(slot) => match shader.parameters[slot].encode(&value, &mut Vec::new()) {
                    Ok(_) => {
                        values[slot] = value;
                        continue;
                    }
                    Err(cause) => format!("`{name}`: {cause}; the shader's default is used"),
                },
                None => format!("the shader has no parameter `{name}`{}", suggestion(&name, names())),
            };
            warnings.push(self.error(entity, &Slot::Parameter(name), message).into_warning());
        }
        for name in self.scene.get::<MapBindings>(entity).unwrap_or_default().0.into_keys() {
            let is_of_map = shader.textures.iter().any(|texture| texture.source == TextureSource::Map(name.clone()));
            if !is_of_map && !shader.named_entities().any(|entity| entity == name) {
                let slot = Slot::Map(name);
                warnings.push(self.error(entity, &slot, format!("the shader has no `{slot}`")).into_warning());
            }
        }
        let mut stops = Vec::new();
        let encoded =
            shader.parameters.iter().zip(&values).map(|(parameter, value)| parameter.encode(value, &mut stops));
        let mut bits: Vec<_> = encoded.map(Result::unwrap_or_default).collect();
        if !stops.is_empty() {
            bits.resize(MAX_PARAMETERS, [0; 4]);
            bits.extend(stops);
        }
        (bits, warnings)
    }

    /// The built-in field that a `@map` names in a shader that comes with Talweg, or in a copy of one. In such a
    /// shader, a mask of the same name does not shadow the built-in field.
    pub fn built_in_map(&self, entity: Option<Entity>, texture: &TextureParameter) -> Option<&'static FieldInfo> {
        let is_shipped = texture.is_of_library
            || entity.is_some_and(|entity| self.scene.shaders().natural_process(entity).is_some());
        match &texture.source {
            TextureSource::Map(name) if is_shipped => FieldInfo::named(name),
            _ => None,
        }
    }

    /// The name of the field that `@map(written)` reads, and the place to blame if there is no such field.
    pub fn mapped(&self, entity: Option<Entity>, texture: &TextureParameter, written: &str) -> (String, Diagnostic) {
        if let Some(entity) = entity
            && let Some(field) = self.scene.shaders().bound_map(entity, written)
        {
            return (field, self.error(entity, &Slot::Map(written.to_owned()), ""));
        }
        (written.to_owned(), texture.site.clone())
    }

    /// Reads the heightmap at the `path` that a field gives. Returns `None` if that is empty.
    pub fn heightmap(
        &mut self,
        entity: Entity,
        kind: &ComponentKind,
        field: &str,
        path: &str,
    ) -> Result<Option<HeightmapFile>, Diagnostic> {
        if path.is_empty() {
            return Ok(None);
        }
        let file = HeightmapFile::read(self.files, &self.file.resolve(path));
        file.map(Some).map_err(|cause| self.field_error(entity, kind, field, &cause))
    }

    /// The entity with a solver or agents that a field named `ENTITY.MEMBER` belongs to.
    fn process_of(&self, field: &str) -> Option<Entity> {
        let mut entities = field.rmatch_indices('.').filter_map(|(at, _)| self.scene.named(&field[..at]));
        entities.find(|&entity| self.scene.shaders().has_process(entity))
    }

    /// Refuses `ENTITY.MEMBER` if the entity's shader has no such member.
    pub fn check_member(&self, entity: Entity, shader: &UserShader, field: &str) -> Result<(), String> {
        let name = self.scene.name(entity);
        let fields: Vec<_> = shader.process.iter().flat_map(|layout| layout.field_names(&name)).collect();
        if fields.iter().any(|declared| declared == field) {
            return Ok(());
        }
        if self.scene.shaders().lacks_rule(entity) {
            return Err(format!("`{name}` names no `shader`, so there is no `{field}`"));
        }
        Err(format!("the shader of `{name}` has no field `{field}`{}", suggestion(field, fields)))
    }

    /// Refuses a step that reads `ENTITY.MEMBER` before that entity has run. Two live entities may read each other,
    /// since their steps alternate.
    pub fn check_order(&self, reader: Entity, field: &str) -> Result<(), String> {
        let scene = self.scene;
        let Some(writer) = self.process_of(field) else { return Ok(()) };
        if scene.index_of(writer) < scene.index_of(reader)
            || (scene.shaders().is_live(reader) && scene.shaders().is_live(writer))
        {
            return Ok(());
        }
        if reader == writer {
            return Err(format!("`{}` reads its own `{field}` as a map, which is a cycle", scene.name(reader)));
        }
        Err(format!(
            "`{}` reads `{field}`, which a later step writes; move it below `{}`, or if each reads the other, make both `live`",
            scene.name(reader),
            scene.name(writer)
        ))
    }

    /// Finds the field that `name` refers to. An entity shadows a built-in field, so that a new built-in field never
    /// changes a scene. `chain` names the masks whose reads led here, for finding cycles.
    pub fn find_field(&self, name: &str, chain: &[String]) -> Result<NamedField, String> {
        let is_field = |entity: &Entity| self.scene.kinds(*entity).field_maker().is_some();
        if let Some(entity) = self.scene.named(name).filter(is_field) {
            if let Some(start) = chain.iter().position(|link| link == name) {
                return Err(format!("masks read each other in a cycle: {} -> {name}", chain[start..].join(" -> ")));
            }
            return Ok(if self.scene.is_enabled(entity) { NamedField::Entity(entity) } else { NamedField::Disabled });
        }
        if let Some(info) = FieldInfo::named(name) {
            return Ok(NamedField::BuiltIn(info));
        }
        if let Some(entity) = self.process_of(name) {
            let member = NamedField::Member(entity, FieldId::Member(name.into()));
            return Ok(if self.scene.is_enabled(entity) { member } else { NamedField::Disabled });
        }
        let masks = self.scene.entities().filter(is_field).map(|entity| self.scene.name(entity));
        let names = masks.chain(FieldInfo::all().iter().map(|info| info.name.to_owned()));
        Err(format!(
            "the scene has no mask named `{name}`, and no field has that name{}",
            self.scene.field_names().suggestion(name, names)
        ))
    }
}
