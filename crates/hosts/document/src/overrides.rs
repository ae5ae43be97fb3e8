//! `--set`: values that hold for one run, and stay out of a save.

use talweg_assets::{AssetReader, declared_components};
use talweg_core::Diagnostic;
use talweg_desktop::on_big_stack;
use talweg_scene::{Change, Edit, Scene, Setting, Slot, UserComponents, Value};
use talweg_scene_file::SceneFile;
use talweg_shader::{Library, UserShader};

#[derive(Clone)]
struct Override {
    setting: Setting,
    /// The edit that restores the file's value, and the value that replaced it. `None` until the setting is applied.
    effect: Option<(Edit, Option<Value>)>,
}

#[derive(Clone)]
pub struct Overrides(Vec<Override>);

impl Overrides {
    pub fn new(settings: &[Setting]) -> Self {
        Self(settings.iter().map(|setting| Override { setting: setting.clone(), effect: None }).collect())
    }

    pub fn apply(&mut self, file: &SceneFile, mut scene: Scene, library: &Library) -> Result<Scene, Diagnostic> {
        for Override { setting, effect } in &mut self.0 {
            let refuse = |cause: String| Diagnostic::in_file(file.path(), format!("{setting}: {cause}"));
            let (entity, path) = setting.entity(&scene).map_err(refuse)?;
            let shader_of = |entity| {
                let mut inputs = AssetReader { files: &mut talweg_desktop::files(), library, file, scene: &scene };
                scene.shaders().role(entity).map(|role| UserShader::new(inputs.sources(entity, role)?, role))
            };
            let shader = on_big_stack(|| shader_of(entity));
            let mut members = Vec::new();
            if path.contains('.') && UserComponents::is_name(path) {
                let shaders =
                    on_big_stack(|| scene.shaders().of_systems().filter_map(shader_of).collect::<Result<Vec<_>, _>>())?;
                for component in declared_components(&shaders)? {
                    members.extend(
                        component
                            .members
                            .into_iter()
                            .map(|member| (format!("{}.{}", component.name, member.name), member)),
                    );
                }
            }
            let parameters = shader.iter().flatten().flat_map(|shader| &shader.parameters);
            let parameters =
                parameters.filter(|parameter| scene.shaders().supplied_setting(entity, &parameter.name).is_none());
            let shapes: Vec<_> = parameters
                .clone()
                .map(|parameter| (parameter.name.as_str(), &parameter.shape))
                .chain(members.iter().map(|(path, member)| (path.as_str(), &member.shape)))
                .collect();
            let (slot, value) = match (setting.meaning(&scene, &shapes), &shader) {
                // The name may well be a parameter of the shader that cannot be read.
                (Err(_), Some(Err(broken))) => return Err(broken.clone()),
                (meaning, _) => meaning.map_err(refuse)?,
            };
            for parameter in parameters {
                if slot == Slot::Parameter(parameter.name.clone()) {
                    parameter.encode(&value, &mut Vec::new()).map_err(refuse)?;
                }
            }
            for (_, member) in members.iter().filter(|(path, _)| *path == slot.to_string()) {
                member.encode(&value, &mut Vec::new()).map_err(refuse)?;
            }
            if matches!(&slot, Slot::Member(component, _) if scene.value(entity, &Slot::Component(component.clone())).is_none())
            {
                return Err(refuse(format!("`{}` does not have that component", scene.name(entity))));
            }
            if let (Slot::Shader, Value::Text(written)) = (&slot, &value) {
                talweg_desktop::files()
                    .read(&file.resolve(written), talweg_core::limits::SHADER_BYTES)
                    .map_err(refuse)?;
            }
            let undo = Edit::set(&scene.name(entity), slot.clone(), scene.value(entity, &slot));
            scene.set(entity, &slot, Some(&value)).map_err(refuse)?;
            *effect = Some((undo, scene.value(entity, &slot)));
        }
        if let Some((.., cause)) = scene.inconsistency() {
            return Err(Diagnostic::in_file(file.path(), cause));
        }
        Ok(scene)
    }

    /// The scene with the file's own values back. A value that the user has since changed is no longer overridden.
    pub fn withdrawn(&mut self, scene: &Scene) -> Scene {
        let mut bare = scene.clone();
        self.0.reverse();
        self.0.retain(|Override { effect, .. }| {
            let Some((Edit { entity, change: Change::Set(slot, original) }, given)) = effect else { return false };
            let Some(entity) = bare.named(entity) else { return false };
            let is_untouched = bare.value(entity, slot) == *given;
            is_untouched && bare.set(entity, slot, original.as_ref()).is_ok()
        });
        self.0.reverse();
        bare
    }
}
