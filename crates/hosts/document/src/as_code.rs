//! "Show as code": a shader in place of a `range_mask` or of `material`s.

use std::path::PathBuf;

use talweg_core::{Diagnostic, limits, paths, text};
use talweg_platform::disk;
use talweg_scene::components::{Mask, Terrain};
use talweg_scene::no_code::{Material, RangeMask, materials_as_code};
use talweg_scene::schema::Described;
use talweg_scene::{Change, Edit, Entity, Scene, ShaderFile, Slot};

use crate::Document;

fn is_alone(scene: &Scene, entity: Entity) -> bool {
    scene.kinds(entity).iter().count() == 1
}

impl Document {
    /// Writes a new shader, and returns it with the edits that put it to use. For a material, the shader also
    /// replaces the materials that come before it.
    pub fn write_as_code(&self, entity: Entity) -> Result<(PathBuf, Vec<Edit>), Diagnostic> {
        let scene = self.scene();
        let name = self.scene().name(entity);
        let refuse = |cause: String| self.file.error_at(&name, None, cause);
        let (owner, text, mut edits) = match scene.get::<RangeMask>(entity) {
            Some(_) if !is_alone(scene, entity) => {
                return Err(refuse("give the `range_mask` an entity of its own first".to_owned()));
            }
            Some(mask) => {
                let edits = vec![
                    Edit::new(&name, Change::Remove),
                    Edit::new(&name, Change::Add(Mask::KIND, scene.index_of(entity))),
                    Edit::enable(&name, scene.is_enabled(entity)),
                ];
                (name.clone(), mask.as_code(scene).map_err(refuse)?, edits)
            }
            None => self.materials_up_to(entity).map_err(refuse)?,
        };
        let path = disk::free_path(&self.resolve(&format!("{}.wgsl", paths::safe_stem(&name))));
        disk::write_bytes(&path, text.as_bytes())?;
        edits.push(Edit::set(
            &owner,
            Slot::Shader,
            Some(path.file_name().unwrap_or_default().to_string_lossy().as_ref().into()),
        ));
        Ok((path, edits))
    }

    /// The terrain's name, a colour shader that imports its current one, and the edits that remove the materials.
    fn materials_up_to(&self, last: Entity) -> Result<(String, String, Vec<Edit>), String> {
        let scene = self.scene();
        let materials: Vec<_> =
            scene.each::<Material>().filter(|(entity, _)| scene.index_of(*entity) <= scene.index_of(last)).collect();
        let is_enabled = materials.iter().any(|(entity, _)| *entity == last);
        let terrain = match scene.each::<Terrain>().next() {
            Some((terrain, _)) if is_enabled => terrain,
            _ => return Err("enable it first".to_owned()),
        };
        for (_, Material { mask, .. }) in &materials {
            if let Some(field) = scene.shaders().bound_map(terrain, &mask.0) {
                return Err(format!(
                    "in the terrain's shader, `@map({})` reads `{field}`; rename that mask first",
                    mask.0
                ));
            }
        }
        let (import, below) = match scene.get::<ShaderFile>(terrain) {
            None => (String::new(), "material(vec3f(0.35))"),
            Some(ShaderFile(written)) => {
                let module = written.replace('\\', "/").replace('/', "::");
                let module = module.rsplit_once('.').map_or(&*module, |(stem, _)| stem).replace("..", "super");
                let is_identifier = |part: &str| {
                    part.starts_with(char::is_alphabetic)
                        && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
                };
                if !module.split("::").all(is_identifier) {
                    return Err(format!(
                        "a shader cannot import `{written}`; name it with only letters, digits and `_`"
                    ));
                }
                let bytes = disk::read_at_most(&disk::in_any_case(&self.resolve(&written)), limits::SHADER_BYTES)
                    .unwrap_or_default();
                let function = if text::decode(&bytes).contains("fn color(") { "color" } else { "colour" };
                (format!("import super::{module}::{{{function} as below}};\n"), "below(s)")
            }
        };
        let text = materials_as_code(scene, &materials, Some((&import, below))).map_err(|(.., cause)| cause)?;
        let removal = |&(entity, _): &(Entity, _)| {
            let change = if is_alone(scene, entity) { Change::Remove } else { Change::Detach(Material::KIND) };
            Edit::new(&scene.name(entity), change)
        };
        Ok((scene.name(terrain), text, materials.iter().map(removal).collect()))
    }
}
