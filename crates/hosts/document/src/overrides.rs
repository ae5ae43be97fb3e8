//! `--set`: values that hold for one run, and stay out of a save.

use talweg_assets::AssetReader;
use talweg_core::Diagnostic;
use talweg_platform::on_big_stack;
use talweg_scene::{Change, Edit, Scene, Setting, Value};
use talweg_scene_file::SceneFile;
use talweg_shader::Library;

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
            let Edit { entity: name, change } = on_big_stack(|| {
                AssetReader { files: &mut talweg_platform::files(), library, file, scene: &scene }
                    .edit_for(setting, setting)
            })?;
            let Change::Set(slot, value) = change else { unreachable!("a setting sets a slot") };
            let entity = scene.find(&name).map_err(refuse)?;
            let undo = Edit::set(&name, slot.clone(), scene.value(entity, &slot));
            scene.set(entity, &slot, value.as_ref()).map_err(refuse)?;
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
