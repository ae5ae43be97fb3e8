//! Turning a scene's files into pipelines and textures, once for each version of them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use talweg_assets::{Asset, AssetReader, ImageSetFiles, NamedField};
use talweg_core::{Diagnostic, Files, Keyed, Picture};
use talweg_fields::COVERS;
use talweg_formats::{HeightmapFile, PlacedHeightmap, decode_image};
use talweg_gpu::{Gpu, LazyGpu};
use talweg_scene::components::{Heightmap, Terrain};
use talweg_scene::schema::{ComponentKind, Described};
use talweg_scene::{Entity, Role};
use talweg_shader::{
    Library, Program, ShaderSources, TextureParameter, TextureSource, Unchecked, UserShader, engine_shader,
};

use crate::{Memo, UserImage};

/// What loading found out on the way.
#[derive(Clone, Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an error means that the result would not be what the scene says. A missing texture does not.
    pub is_broken: bool,
    /// The shader in use by each entity that has one.
    pub shaders: HashMap<String, Arc<UserShader>>,
    /// The extent of each heightmap, which its file may have a say in.
    pub heightmap_sizes_meters: HashMap<String, glam::Vec2>,
    /// How many pipelines were built for users' shaders.
    pub compiled_count: usize,
}

impl Findings {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn fail(&mut self, diagnostic: Diagnostic) {
        self.is_broken = true;
        self.add(diagnostic);
    }
}

/// An engine pass that runs users' shaders.
pub trait ShaderPass: 'static {
    type Pipeline: Clone + Send;

    /// The pass's file for a role, relative to `shaders/`.
    fn file(role: Role) -> &'static str;
    fn pipeline(gpu: &LazyGpu, shader: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic>;
}

/// Turns a scene's files into GPU resources, and memoises them. Failures are memoised too, so that dragging a slider
/// does not compile a broken shader again at every step.
pub struct Loader<'a> {
    pub gpu: &'a LazyGpu,
    pub inputs: AssetReader<'a>,
    pub memo: &'a mut Memo,
    pub findings: Findings,
}

impl<'a> Loader<'a> {
    /// Opens the device, for a plan that cannot do without one.
    pub fn gpu(&self) -> Result<&'a Gpu, Diagnostic> {
        self.gpu.get().map_err(|cause| Diagnostic::in_file(self.inputs.file.path(), cause))
    }

    /// Compiles an entity's shader or, with no entity, the role's default. A colour shader that reads none of the
    /// scene's snow, ice and sand gets them painted on.
    pub fn shader(&mut self, entity: Option<Entity>, role: Role) -> Result<Arc<UserShader>, Diagnostic> {
        let sources = match entity {
            Some(entity) => self.inputs.sources(entity, role)?,
            None => ShaderSources::read_default(self.inputs.files, self.inputs.library, role)?,
        };
        let scene = self.inputs.scene;
        let lays_cover = |entity| {
            scene.kinds(entity).iter().any(|kind| kind.lays_cover())
                || scene.get::<Heightmap>(entity).is_some_and(|layer| layer.part.cover().is_some())
        };
        if role != Role::COLOUR || !scene.enabled_entities().any(lays_cover) {
            return self.compiled(sources, role);
        }
        let plain = self.compiled(sources.clone(), role)?;
        let reads_cover = |texture: &TextureParameter| {
            let TextureSource::Map(name) = &texture.source else { return false };
            let (name, _) = self.inputs.mapped(entity, texture, name);
            texture.is_of_library
                || matches!(self.inputs.find_field(&name, &[]), Ok(NamedField::BuiltIn(info)) if COVERS.contains(&info.id()))
        };
        if plain.textures.iter().any(reads_cover) {
            return Ok(plain);
        }
        let covered = sources.covered(self.inputs.files)?;
        // The shader may have too many textures of its own to take those of the covers as well.
        Ok(self.compiled(covered, role).unwrap_or(plain))
    }

    /// Compiles a shader under `shaders/` that is written like a user's shader.
    pub fn shipped_shader(&mut self, name: &str, role: Role) -> Result<Arc<UserShader>, Diagnostic> {
        let sources = ShaderSources::read_shipped(self.inputs.files, self.inputs.library, name, role)?;
        self.compiled(sources, role)
    }

    fn compiled(&mut self, sources: ShaderSources, role: Role) -> Result<Arc<UserShader>, Diagnostic> {
        self.memo.compute((sources, role), |(sources, role)| UserShader::new(sources, role).map(Arc::new)).value
    }

    /// Reports on every shader without building pipelines. A shader that is not run still gives the editor controls.
    pub fn check_shaders(&mut self) {
        let scene = self.inputs.scene;
        for entity in scene.enabled_entities() {
            let Some(role) = scene.shaders().role(entity) else { continue };
            match self.shader(Some(entity), role) {
                Ok(shader) => {
                    let (_, warnings) = self.inputs.values(entity, &shader);
                    for warning in shader.warnings.iter().cloned().chain(warnings) {
                        self.findings.add(warning);
                    }
                    self.findings.shaders.insert(scene.name(entity), shader);
                }
                Err(fault) => self.findings.fail(fault),
            }
        }
        let shaders = &self.findings.shaders;
        let shader_of = |entity| {
            scene.shaders().role(entity).and_then(|_| shaders.get(&scene.name(entity))).map(|shader| &**shader)
        };
        for fault in self.inputs.sandbox_faults(shader_of) {
            self.findings.fail(fault);
        }
    }

    /// Like `AssetReader::find_field`, but also checks that a solver's shader has the member, if the shader compiled.
    pub fn find_field(&self, name: &str, chain: &[String]) -> Result<NamedField, String> {
        let named = self.inputs.find_field(name, chain)?;
        if let NamedField::Member(entity, _) = named
            && let Some(shader) = self.findings.shaders.get(&self.inputs.scene.name(entity))
        {
            self.inputs.check_member(entity, shader, name)?;
        }
        Ok(named)
    }

    pub fn pipeline<P: ShaderPass>(&mut self, shader: &UserShader) -> Result<Keyed<P::Pipeline>, Diagnostic> {
        let joined = shader.in_pass(self.inputs.files, P::file(shader.role))?;
        let made_before = self.memo.made_count;
        let pipeline =
            self.memo.get_lazily((joined, shader), |gpu, (joined, shader)| P::pipeline(gpu, shader, joined.check()?));
        self.findings.compiled_count += self.memo.made_count - made_before;
        pipeline.transpose()
    }

    /// Compiles files under `shaders/` that call no user's code, and memoises what `build` makes of their modules.
    pub fn engine<T: Send + Sync + 'static, const N: usize>(
        &mut self,
        paths: [&str; N],
        build: fn(&Gpu, &[wgpu::ShaderModule; N]) -> T,
    ) -> Result<Keyed<Arc<T>>, Diagnostic> {
        self.gpu()?;
        let sources = read_all(self.inputs.files, self.inputs.library, paths)?;
        let built = self.memo.get((sources, Builder(build)), |gpu, (sources, Builder(build))| {
            let built = gpu.scoped(|| modules(gpu, &sources).map(|modules| Arc::new(build(gpu, &modules))));
            built.map_err(|refusal| Diagnostic::in_file(Path::new("shaders"), refusal))?
        });
        built.transpose()
    }

    pub fn image(&mut self, asset: &Asset, is_srgb: bool) -> Result<Keyed<Arc<UserImage>>, Diagnostic> {
        let image = self.memo.compute((&asset.content, is_srgb), |(content, is_srgb)| {
            let label = content.path.to_string_lossy();
            decode_image(&content.bytes).map(|pixels| Arc::new(UserImage::new(&label, pixels, is_srgb)))
        });
        image.transpose().map_err(|cause| asset.unusable(&cause))
    }

    pub fn image_set(&mut self, files: &ImageSetFiles) -> Result<Keyed<Arc<UserImage>>, Diagnostic> {
        let image = self.memo.compute(files, |files| {
            files.decode().map(|levels| Arc::new(UserImage::of_mip_levels("image set", &levels)))
        });
        image.transpose().map_err(|cause| files.error(&cause))
    }

    /// One grey pixel that stands in for a missing image or field.
    pub fn plain_image(&mut self, level: u8) -> Keyed<Arc<UserImage>> {
        self.memo.compute(level, |level| {
            let picture = Picture { width: 1, height: 1, pixels: vec![[level, level, level, u8::MAX]] };
            Arc::new(UserImage::of_picture("plain image", &picture, false))
        })
    }

    /// Loads a heightmap and places it on the terrain. Returns `None` if `settings` names no file yet.
    pub fn heightmap(&mut self, entity: Entity, settings: Heightmap) -> Result<Option<PlacedHeightmap>, Diagnostic> {
        self.heightmap_in(entity, Heightmap::KIND, "file", settings)
    }

    /// Like `heightmap`, for a file that another field names.
    pub fn heightmap_in(
        &mut self,
        entity: Entity,
        kind: &ComponentKind,
        field: &str,
        mut settings: Heightmap,
    ) -> Result<Option<PlacedHeightmap>, Diagnostic> {
        let Some(file) = self.inputs.heightmap(entity, kind, field, &settings.file)? else { return Ok(None) };
        let inputs = (&file, HeightmapFile::without_placement(&settings));
        let dem = self.memo.compute(inputs, |(file, settings)| file.dem_for(&settings).map(Arc::new)).transpose()?;
        let terrain = self.inputs.scene.single::<Terrain>().unwrap_or_default();
        settings.size_meters = dem.extent_meters(&settings, terrain.size_meters);
        for warning in file.warnings(&dem) {
            self.findings.add(warning);
        }
        self.findings.heightmap_sizes_meters.insert(self.inputs.scene.name(entity), settings.size_meters);
        Ok(Some(PlacedHeightmap { dem, settings }))
    }
}

/// Wraps a function so that it adds nothing to a key, since its address differs from run to run. The type that the
/// function builds is in the key anyway.
struct Builder<F>(F);

impl<F> std::hash::Hash for Builder<F> {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

fn read_all<'a, const N: usize>(
    files: &mut Files,
    library: &Library,
    paths: [&'a str; N],
) -> Result<Vec<(&'a str, Unchecked)>, Diagnostic> {
    paths.iter().map(|&path| Ok((path, engine_shader(files, library, path)?))).collect()
}

fn modules<const N: usize>(gpu: &Gpu, sources: &[(&str, Unchecked)]) -> Result<[wgpu::ShaderModule; N], Diagnostic> {
    let module = |(path, source): &(&str, Unchecked)| Ok(gpu.shader_module(path, source.check()?.module));
    let modules = sources.iter().map(module).collect::<Result<Vec<_>, Diagnostic>>()?;
    Ok(std::array::from_fn(|index| modules[index].clone()))
}

/// The modules of some of the engine's own shaders, for using its parts without a scene.
pub fn engine_modules<const N: usize>(gpu: &Gpu, paths: [&str; N]) -> Result<[wgpu::ShaderModule; N], Diagnostic> {
    modules(gpu, &read_all(&mut Files::empty(), &Library::EMBEDDED, paths)?)
}
