//! Reading what a scene refers to, with every fault placed in the file that is to blame. None of it needs a GPU.

use std::path::Path;

use hecs::Entity;
use talweg_core::components::{Heightmap, Layer, Mask, Scatter, Terrain};
use talweg_core::schema::same_name;
use talweg_core::{Diagnostic, Key, Mesh, Parameters, Role, Scene, ShaderFile, Slot, disk, limits, suggestion};
use talweg_scene::SceneFile;
use talweg_shader::{FileContent, Files, Library, MAX_PARAMETERS, ParameterBits, Sources, UserShader};

use crate::heightmap_file::HeightmapFile;

pub struct Inputs<'a> {
    pub files: &'a mut Files,
    pub library: &'a Library,
    pub file: &'a SceneFile,
    pub scene: &'a Scene,
}

/// The file under `shaders/` that runs a user's shader of this role.
pub fn pass_of(role: Role) -> &'static str {
    match role {
        Role::Elevation => "stack/elevation",
        Role::Mask => "stack/mask",
        Role::Colour => "render/colour",
        Role::Water => "render/water_surface",
    }
}

/// The same, for a pass that runs it once for each sample of a grid.
pub fn baking_pass_of(role: Role) -> &'static str {
    match role {
        Role::Colour => "stack/paint",
        Role::Water => "stack/water",
        _ => pass_of(role),
    }
}

/// A texture, environment or mesh file, and where it is named.
pub struct Asset {
    pub content: FileContent,
    site: Diagnostic,
}

impl Asset {
    pub fn read(files: &mut Files, path: &Path, site: &Diagnostic) -> Result<Self, Diagnostic> {
        let content = files.read(path, limits::ASSET_BYTES).map_err(|cause| site.saying(cause))?;
        Ok(Self { content, site: site.clone() })
    }

    pub fn decode<T>(&self, decode: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, Diagnostic> {
        let cannot_use = |cause| self.site.saying(format!("cannot use `{}`: {cause}", self.content.path.display()));
        decode(&self.content.bytes).map_err(cannot_use)
    }

    /// Decodes a glTF model, and lists the other files that it is made of.
    pub fn decode_model(&self, files: &mut Files) -> Result<(Vec<Mesh>, Vec<FileContent>), Diagnostic> {
        let mut parts = Vec::new();
        let mut read_beside = |path: &Path| {
            let part = files.read(&disk::folder_of(&self.content.path).join(path), limits::ASSET_BYTES)?;
            parts.push(part.clone());
            Ok(part.bytes.to_vec())
        };
        let meshes = self.decode(|bytes| talweg_formats::decode_gltf(bytes, &mut read_beside))?;
        Ok((meshes, parts))
    }

    pub fn key(&self) -> Key {
        self.content.key
    }
}

impl Inputs<'_> {
    pub fn role(&self, entity: Entity) -> Option<Role> {
        self.scene.role(entity)
    }

    pub fn error(&self, entity: Entity, slot: &Slot, message: impl std::fmt::Display) -> Diagnostic {
        self.file.error_at(&self.scene.name(entity), Some(slot), message)
    }

    pub fn sources(&mut self, entity: Entity, role: Role) -> Result<Sources, Diagnostic> {
        let Some(ShaderFile(written)) = self.scene.get(entity) else {
            return Sources::read_default(self.files, self.library, role);
        };
        let content = self.files.read(&self.file.resolve(&written), limits::SHADER_BYTES);
        let content = content.map_err(|cause| self.error(entity, &Slot::Shader, cause))?;
        Sources::read(self.files, self.library, &content)
    }

    /// The file that a field names.
    pub fn asset(&mut self, entity: Entity, field: &str, written: &str) -> Result<Asset, Diagnostic> {
        let site = self.error(entity, &Slot::field(field), "");
        Asset::read(self.files, &self.file.resolve(written), &site)
    }

    /// The file of a scatter's mesh, unless it is a built-in one.
    pub fn mesh_asset(&mut self, entity: Entity, scatter: &Scatter) -> Result<Option<Asset>, Diagnostic> {
        let (built_in, mesh) = (talweg_render::Model::BUILT_IN, &scatter.mesh);
        let size_meters = self.scene.single::<Terrain>().unwrap_or_default().size_meters;
        talweg_render::InstanceBatch::check(scatter, size_meters)
            .map_err(|cause| self.error(entity, &Slot::field("spacing"), cause))?;
        match built_in.iter().any(|name| name.eq_ignore_ascii_case(mesh)) {
            true => Ok(None),
            false if mesh.contains('.') => self.asset(entity, "mesh", mesh).map(Some),
            false => Err(self.error(
                entity,
                &Slot::field("mesh"),
                format!("no mesh is named `{mesh}`{}", suggestion(mesh, built_in)),
            )),
        }
    }

    pub fn seed(&self, entity: Entity) -> u32 {
        let of_layer = self.scene.get::<Layer>(entity).map(|layer| layer.seed);
        of_layer.or(self.scene.get::<Mask>(entity).map(|mask| mask.seed)).unwrap_or(0)
    }

    /// The value of each of a shader's parameters: the scene's if it has one that fits, and otherwise the default.
    pub fn values(&self, entity: Entity, shader: &UserShader) -> (Vec<ParameterBits>, Vec<Diagnostic>) {
        let defaults = shader.parameters.iter().map(|parameter| parameter.default.clone());
        let (mut values, mut warnings): (Vec<_>, Vec<_>) = (defaults.collect(), Vec::new());
        let names = || shader.parameters.iter().map(|parameter| &parameter.name);
        for (name, value) in self.scene.get::<Parameters>(entity).unwrap_or_default().0 {
            let slot =
                names().position(|other| *other == name).or_else(|| names().position(|other| same_name(other, &name)));
            let message = match slot.map(|slot| (slot, shader.parameters[slot].encode(&value, &mut Vec::new()))) {
                Some((slot, Ok(_))) => {
                    values[slot] = value;
                    continue;
                }
                Some((_, Err(cause))) => format!("`{name}`: {cause}; the shader's default is used"),
                None => format!("the shader has no parameter `{name}`{}", suggestion(&name, names())),
            };
            warnings.push(self.error(entity, &Slot::Parameter(name), message).into_warning());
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

    /// A heightmap's file, unless it names none yet.
    pub fn heightmap(&mut self, entity: Entity, settings: &Heightmap) -> Result<Option<HeightmapFile>, Diagnostic> {
        let read =
            (!settings.file.is_empty()).then(|| HeightmapFile::read(self.files, &self.file.resolve(&settings.file)));
        read.transpose().map_err(|cause| self.error(entity, &Slot::field("file"), cause))
    }

    /// The mask entity of this name, or `None` if it is disabled. `chain` is the masks that led here.
    pub fn find_mask(&self, name: &str, chain: &[String]) -> Result<Option<Entity>, String> {
        let is_mask = |entity: &Entity| self.scene.get::<Mask>(*entity).is_some();
        if let Some(start) = chain.iter().position(|link| link == name) {
            return Err(format!("masks read each other in a cycle: {} -> {name}", chain[start..].join(" -> ")));
        }
        match self.scene.named(name).filter(is_mask) {
            Some(entity) => Ok(self.scene.is_enabled(entity).then_some(entity)),
            None => {
                let masks = self.scene.entities().filter(is_mask).map(|entity| self.scene.name(entity));
                Err(format!("the scene has no mask named `{name}`{}", suggestion(name, masks)))
            }
        }
    }
}
