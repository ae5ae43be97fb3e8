//! Checking scenes and shaders without a GPU.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use talweg_assets::{Asset, Inputs, ModelFile, NamedField, baking_pass_of, pass_of};
use talweg_core::components::{Frame, Heightmap, Model, Scatter, Sky, Terrain};
use talweg_core::schema::{Described, with_colour};
use talweg_core::{Diagnostic, Entity, Key, Role, Scene, Slot, limits};
use talweg_formats::{decode_panorama, decode_picture};
use talweg_scene::SceneFile;
use talweg_shader::{Files, Library, Program, Sources, TextureSource, UserShader};

#[derive(Default)]
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    pub scenes: Vec<PathBuf>,
    pub shader_count: usize,
    /// Each user's shader, joined to the pass that runs it.
    pub programs: Vec<(PathBuf, Program)>,
    linked: HashSet<Key>,
}

/// The users' files that each entity refers to, disabled ones included.
pub(crate) fn files_used(file: &SceneFile, scene: &Scene, library: &Library) -> Vec<(Entity, Vec<PathBuf>)> {
    let is_shipped = |path: &PathBuf| library.checkout().is_some_and(|root| path.starts_with(root.join("shaders")));
    let of_entity = |entity| {
        let mut files = Files::default();
        Checked::default().entity(&mut Inputs { files: &mut files, library, file, scene }, entity);
        (entity, files.sweep().into_keys().filter(|path| !is_shipped(path)).collect())
    };
    scene.entities().map(of_entity).collect()
}

impl Checked {
    pub(crate) fn lone_shader(&mut self, files: &mut Files, library: &Library, path: &Path) -> Result<(), Diagnostic> {
        let content = files.read(path, limits::SHADER_BYTES).map_err(|cause| Diagnostic::in_file(path, cause))?;
        let sources = Sources::read(files, library, &content)?;
        // A file named for a role is meant to have its function.
        let stem = with_colour(&path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
        let named = Role::ALL.into_iter().filter(|role| format!("{role:?}").to_lowercase() == stem);
        let roles = Some(sources.roles()).filter(|roles| !roles.is_empty()).unwrap_or_else(|| named.collect());
        self.diagnostics.extend(sources.check_alone()?);
        roles.into_iter().try_for_each(|role| {
            let sources = Sources::read(files, library, &content)?;
            self.shader(files, sources, role).map(drop)
        })
    }

    fn shader(&mut self, files: &mut Files, sources: Sources, role: Role) -> Result<UserShader, Diagnostic> {
        let shader = UserShader::new(sources, role)?;
        if self.linked.insert(shader.key) {
            for pass in BTreeSet::from([pass_of(role), baking_pass_of(role)]) {
                self.programs.push((shader.path().to_owned(), shader.in_pass(files, pass)?.check()?));
            }
            self.diagnostics.extend(shader.warnings.iter().cloned());
            for texture in &shader.textures {
                if let TextureSource::Image { file, .. } = &texture.source {
                    let decoded =
                        Asset::read(files, file, &texture.site).and_then(|asset| asset.decode(decode_picture));
                    self.diagnostics.extend(decoded.err());
                }
            }
        }
        Ok(shader)
    }

    /// Returns the entity's shader, if it has a good one.
    fn entity(&mut self, inputs: &mut Inputs, entity: Entity) -> Option<UserShader> {
        for (field, name) in inputs.scene.mask_fields(entity) {
            let unknown = inputs.find_field(&name, &[]).err();
            self.diagnostics.extend(unknown.map(|cause| inputs.error(entity, &Slot::Field(field), cause)));
        }
        self.diagnostics.extend(check_assets(inputs, entity).unwrap_or_else(|fault| vec![fault]));
        let role = inputs.scene.role(entity)?;
        let shader = inputs.sources(entity, role).and_then(|sources| self.shader(inputs.files, sources, role));
        let shader = shader.map_err(|fault| self.diagnostics.push(fault)).ok()?;
        self.diagnostics.extend(inputs.values(entity, &shader).1);
        Some(shader)
    }

    pub(crate) fn scene(&mut self, inputs: &mut Inputs) {
        let scene = inputs.scene;
        let shaders =
            scene.enabled_entities().filter_map(|entity| Some((entity, self.entity(inputs, entity)?))).collect();
        self.diagnostics.extend(crate::advice::advice(inputs.file, scene));
        let mut followed = HashSet::new();
        for entity in scene.enabled_entities() {
            self.diagnostics.extend(follow_maps(inputs, &shaders, entity, &mut Vec::new(), &mut followed).err());
        }
    }
}

/// Returns warnings.
fn check_assets(inputs: &mut Inputs, entity: Entity) -> Result<Vec<Diagnostic>, Diagnostic> {
    let scene = inputs.scene;
    if let Some(sky) = scene.get::<Sky>(entity).filter(|sky| !sky.environment.is_empty()) {
        inputs.asset((entity, Sky::KIND, "environment"), &sky.environment)?.decode(decode_panorama)?;
    }
    if let Some(frame) = scene.get::<Frame>(entity).filter(|frame| !frame.texture.is_empty()) {
        inputs.asset((entity, Frame::KIND, "texture"), &frame.texture)?.decode(decode_picture)?;
    }
    let scatter = scene.get::<Scatter>(entity);
    scatter.iter().try_for_each(|scatter| inputs.check_spacing(entity, scatter))?;
    let meshes =
        [scatter.map(|own| (Scatter::KIND, own.mesh)), scene.get::<Model>(entity).map(|own| (Model::KIND, own.mesh))];
    for (kind, mesh) in meshes.into_iter().flatten() {
        let Some(asset) = inputs.mesh_asset(entity, kind, &mesh)? else { continue };
        let parts = ModelFile::parts_of(&asset.content);
        let file = ModelFile::read(inputs.files, asset, parts);
        file.decode().map_err(|cause| file.asset.unusable(&cause))?;
    }
    let Some(settings) = scene.get::<Heightmap>(entity) else { return Ok(Vec::new()) };
    let Some(file) = inputs.heightmap(entity, &settings)? else { return Ok(Vec::new()) };
    let (dem, terrain) = (file.dem_for(&settings)?, scene.single::<Terrain>().unwrap_or_default());
    let (_, misfit) = file.extent(&dem, &settings, terrain.size_meters);
    Ok(file.warnings(&dem).into_iter().chain(misfit).collect())
}

fn follow_maps(
    inputs: &Inputs,
    shaders: &HashMap<Entity, UserShader>,
    entity: Entity,
    chain: &mut Vec<String>,
    followed: &mut HashSet<Entity>,
) -> Result<(), Diagnostic> {
    let Some(shader) = shaders.get(&entity).filter(|_| followed.insert(entity)) else { return Ok(()) };
    chain.push(inputs.scene.name(entity));
    for texture in &shader.textures {
        if let TextureSource::Map(name) = &texture.source
            && let NamedField::Mask(mask) =
                inputs.find_field(name, chain).map_err(|cause| texture.site.saying(cause))?
        {
            follow_maps(inputs, shaders, mask, chain, followed)?;
        }
    }
    chain.pop();
    Ok(())
}
