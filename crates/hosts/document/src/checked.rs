//! Checking scenes and shaders without a GPU.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use talweg_assets::{Asset, AssetReader, ImageSetFiles, ModelFile, NamedField};
use talweg_core::{Diagnostic, Files, Key, limits};
use talweg_formats::{decode_image, decode_panorama, decode_picture};
use talweg_scatter::Scatter;
use talweg_scene::components::{Heightmap, Mask, Model, Raster, Sculpt};
use talweg_scene::schema::{Described, with_colour};
use talweg_scene::{Entity, Role, Scene, Slot, property};
use talweg_scene_file::SceneFile;
use talweg_shader::{Library, Program, ShaderSources, TextureParameter, TextureSource, UserShader};

#[derive(Default)]
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    pub scenes: Vec<PathBuf>,
    pub shader_count: usize,
    /// Each user's shader, joined to the pass that runs it.
    pub programs: Vec<(PathBuf, Program)>,
    linked: HashSet<Key>,
    process_files: HashSet<PathBuf>,
}

/// Whether a file is one of Talweg's own shaders, as a program in its checkout reads them.
pub(crate) fn is_shipped(library: &Library, path: &Path) -> bool {
    library.checkout().is_some_and(|root| path.starts_with(root.join("shaders")))
}

/// The users' files that each entity refers to, disabled ones included.
pub(crate) fn files_used(
    file: &SceneFile,
    scene: &Scene,
    library: &Library,
    new_files: &dyn Fn() -> Files,
) -> Vec<(Entity, Vec<PathBuf>)> {
    let of_entity = |entity| {
        let mut files = new_files();
        Checked::default().entity(&mut AssetReader { files: &mut files, library, file, scene }, entity);
        (entity, files.sweep().into_keys().filter(|path| !is_shipped(library, path)).collect())
    };
    scene.entities().map(of_entity).collect()
}

impl Checked {
    pub(crate) fn lone_shader(&mut self, files: &mut Files, library: &Library, path: &Path) -> Result<(), Diagnostic> {
        let content = files.read(path, limits::SHADER_BYTES).map_err(|cause| Diagnostic::in_file(path, cause))?;
        // A helper of a solver, of agents or of systems may use their names, and has been checked with them.
        if self.process_files.contains(&files.storage.identity(&content.path)) {
            return Ok(());
        }
        let sources = ShaderSources::read(files, library, &content)?;
        // A file named for a role is meant to have its function. Some roles' names are likely ones for helpers too.
        let stem = with_colour(&path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
        let named = Role::ALL
            .iter()
            .copied()
            .filter(|&role| !role.has_own_names() && role.marker.is_none() && role.name == stem);
        let mut roles = sources.roles();
        if roles.is_empty() {
            roles = named.collect();
        }
        if !roles.iter().any(|role| role.has_own_names()) {
            self.diagnostics.extend(sources.check_alone()?);
        }
        for role in roles {
            let sources = ShaderSources::read(files, library, &content)?.for_role(files, role)?;
            self.shader(files, sources, role)?;
        }
        Ok(())
    }

    fn shader(&mut self, files: &mut Files, sources: ShaderSources, role: Role) -> Result<UserShader, Diagnostic> {
        if role.has_own_names() {
            self.process_files.extend(sources.paths().map(|path| files.storage.identity(path)));
        }
        let shader = UserShader::new(sources, role)?;
        if self.linked.insert(shader.key) {
            let displacing = shader.usage.displaces().then_some(Role::DISPLACING_PASS);
            for pass in BTreeSet::from_iter([role.pass, role.baking_pass].into_iter().chain(displacing)) {
                self.programs.push((shader.path().to_owned(), shader.in_pass(files, pass)?.check()?));
            }
            self.diagnostics.extend(shader.warnings.iter().cloned());
            for texture in &shader.textures {
                self.diagnostics.extend(check_texture(files, texture).err());
            }
        }
        Ok(shader)
    }

    /// Checks an entity's files and shader. Returns the shader, if the entity has a good one.
    fn entity(&mut self, inputs: &mut AssetReader, entity: Entity) -> Option<UserShader> {
        self.diagnostics.extend(check_assets(inputs, entity).unwrap_or_else(|fault| vec![fault]));
        let role = inputs.scene.shaders().role(entity)?;
        let shader = inputs.sources(entity, role).and_then(|sources| self.shader(inputs.files, sources, role));
        match shader {
            Ok(shader) => {
                let (_, warnings) = inputs.values(entity, &shader);
                self.diagnostics.extend(warnings);
                Some(shader)
            }
            Err(fault) => {
                self.diagnostics.push(fault);
                None
            }
        }
    }

    pub(crate) fn scene(&mut self, inputs: &mut AssetReader) {
        let scene = inputs.scene;
        let shaders: HashMap<_, _> =
            scene.enabled_entities().filter_map(|entity| Some((entity, self.entity(inputs, entity)?))).collect();
        self.diagnostics.extend(inputs.sandbox_faults(|entity| shaders.get(&entity)));
        self.diagnostics.extend(talweg_assets::advice(inputs.file, scene));
        for entity in scene.enabled_entities() {
            let reader = scene.kinds(entity).step().map(|_| entity);
            let mut reads = Reads { inputs, shaders: &shaders, reader, chain: Vec::new(), followed: HashSet::new() };
            self.diagnostics.extend(reads.faults_of(entity));
        }
    }
}

fn check_texture(files: &mut Files, texture: &TextureParameter) -> Result<(), Diagnostic> {
    match &texture.source {
        TextureSource::Image { file, .. } => Asset::read(files, file, &texture.site)?.decode(decode_image).map(drop),
        TextureSource::ImageSet(folder) => {
            let set = ImageSetFiles::read(files, folder, &texture.site)?;
            set.decode().map(drop).map_err(|cause| set.error(&cause))
        }
        TextureSource::Map(_) => Ok(()),
    }
}

/// Reads and decodes the images, models and heightmap that an entity names. Returns the warnings about them.
fn check_assets(inputs: &mut AssetReader, entity: Entity) -> Result<Vec<Diagnostic>, Diagnostic> {
    let scene = inputs.scene;
    for kind in scene.kinds(entity).iter() {
        let mut read = |field: &str| {
            let written = scene.field::<String>(entity, &format!("{}.{field}", kind.name)).unwrap_or_default();
            (!written.is_empty()).then(|| inputs.asset((entity, kind, field), &written))
        };
        if let Some(asset) = property!(kind, PanoramaFile).and_then(&mut read) {
            asset?.decode(decode_panorama)?;
        }
        if let Some(asset) = property!(kind, PictureFile).and_then(&mut read) {
            asset?.decode(decode_picture)?;
        }
    }
    let of_mask = scene.get::<Mask>(entity).map(|mask| (Mask::KIND, mask.strokes));
    let of_sculpt = scene.get::<Sculpt>(entity).map(|sculpt| (Sculpt::KIND, sculpt.strokes));
    for (kind, strokes) in of_mask.into_iter().chain(of_sculpt) {
        let images: BTreeSet<_> =
            strokes.iter().map(|stroke| stroke.tip.image).filter(|image| !image.is_empty()).collect();
        for image in images {
            inputs.asset((entity, kind, "strokes"), &image)?.decode(talweg_assets::decode_brush_image)?;
        }
    }
    let scatter = scene.get::<Scatter>(entity);
    if let Some(scatter) = &scatter {
        inputs.check_spacing(entity, scatter)?;
    }
    let model = scene.get::<Model>(entity);
    let of_scatter =
        scatter.iter().flat_map(|scatter| talweg_scatter::kinds_in(&scatter.mesh)).map(|mesh| (Scatter::KIND, mesh));
    for (kind, mesh) in of_scatter.chain(model.iter().map(|model| (Model::KIND, &*model.mesh))) {
        let Some(asset) = inputs.mesh_asset(entity, kind, mesh)? else { continue };
        let parts = ModelFile::parts_of(&asset.content);
        let file = ModelFile::read(inputs.files, asset, parts);
        file.decode().map_err(|cause| file.asset.unusable(&cause))?;
    }
    let raster = scene.get::<Raster>(entity).map(|raster| raster.as_heightmap());
    let example =
        scene.field(entity, "amplify.example").map(|file| ("example", Heightmap { file, ..Heightmap::default() }));
    let placed = scene.get::<Heightmap>(entity).or(raster).map(|settings| ("file", settings));
    let Some((field, settings)) = placed.or(example) else { return Ok(Vec::new()) };
    let Some(file) = inputs.heightmap(entity, Heightmap::KIND, field, &settings.file)? else { return Ok(Vec::new()) };
    let dem = file.dem_for(&settings)?;
    Ok(file.warnings(&dem))
}

/// The fields that one entity reads, itself or through masks.
struct Reads<'a> {
    inputs: &'a AssetReader<'a>,
    shaders: &'a HashMap<Entity, UserShader>,
    /// The entity, if it is a step of the stack.
    reader: Option<Entity>,
    chain: Vec<String>,
    followed: HashSet<Entity>,
}

impl Reads<'_> {
    fn follow(&mut self, name: &str, site: &Diagnostic) -> Result<(), Diagnostic> {
        let inputs = self.inputs;
        match inputs.find_field(name, &self.chain).map_err(|cause| site.with_message(cause))? {
            NamedField::Entity(entity) => self.follow_entity(entity),
            NamedField::Member(writer, _) => {
                if let Some(shader) = self.shaders.get(&writer) {
                    inputs.check_member(writer, shader, name).map_err(|cause| site.with_message(cause))?;
                }
                if let Some(reader) = self.reader {
                    inputs.check_order(reader, name).map_err(|cause| site.with_message(cause))?;
                }
                Ok(())
            }
            NamedField::Disabled | NamedField::BuiltIn(_) => Ok(()),
        }
    }

    fn follow_entity(&mut self, entity: Entity) -> Result<(), Diagnostic> {
        match self.faults_of(entity).into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok(()),
        }
    }

    /// The faults in the fields that an entity's settings and its shader's `@map` hints name.
    fn faults_of(&mut self, entity: Entity) -> Vec<Diagnostic> {
        if !self.followed.insert(entity) {
            return Vec::new();
        }
        let inputs = self.inputs;
        let shader = self.shaders.get(&entity);
        let of_settings = inputs.scene.field_names().mask_fields(entity).into_iter();
        let of_settings = of_settings.map(|(field, name)| (name, inputs.error(entity, &Slot::Field(field), "")));
        let of_shader =
            shader.into_iter().flat_map(|shader| &shader.textures).filter_map(|texture| match &texture.source {
                TextureSource::Map(name) => {
                    let is_setting = inputs.scene.shaders().supplied_setting(entity, name).is_some();
                    (!is_setting && inputs.built_in_map(Some(entity), texture).is_none())
                        .then(|| inputs.mapped(Some(entity), texture, name))
                }
                TextureSource::Image { .. } | TextureSource::ImageSet(_) => None,
            });
        let depth = self.chain.len();
        // Only an entity's field can be read by others, and so be part of a cycle.
        if inputs.scene.kinds(entity).field_maker().is_some() {
            self.chain.push(inputs.scene.name(entity));
        }
        let faults = of_settings.chain(of_shader).filter_map(|(name, site)| self.follow(&name, &site).err()).collect();
        self.chain.truncate(depth);
        faults
    }
}
