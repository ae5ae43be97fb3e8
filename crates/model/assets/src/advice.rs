//! Warnings about settings that are within their ranges, and yet do not suit the scene.

use talweg_core::Diagnostic;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Entity, Scene, Slot, hook_of};
use talweg_scene_file::SceneFile;

pub fn advice(file: &SceneFile, scene: &Scene) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for entity in scene.enabled_entities() {
        for advise in scene.kinds(entity).iter().filter_map(|kind| hook_of!(kind, Advises)) {
            if let Some(advice) = advise(scene, entity) {
                let slot = Slot::field(advice.field);
                warnings.push(file.error_at(&scene.name(entity), Some(&slot), advice.message).into_warning());
            }
        }
    }
    warnings.extend(erosion_before_land(file, scene));
    for entity in scene.enabled_entities() {
        if scene.shaders().lacks_rule(entity) {
            let name = scene.name(entity);
            let message = format!("`{name}` does nothing, since it names no `shader`");
            warnings.push(file.error_at(&name, None, message).into_warning());
        }
    }
    warnings
}

fn erosion_before_land(file: &SceneFile, scene: &Scene) -> Vec<Diagnostic> {
    let steps: Vec<_> =
        scene.enabled_entities().filter_map(|entity| Some((entity, scene.kinds(entity).step()?))).collect();
    let makes_land = |&(entity, kind): &(Entity, &ComponentKind)| {
        !kind.erodes() || hook_of!(kind, MakesLand).is_some_and(|makes_land| makes_land(scene, entity))
    };
    let Some(first) = steps.iter().position(makes_land) else { return Vec::new() };
    let warning = |&(entity, _): &(Entity, _)| {
        let name = scene.name(entity);
        let land = scene.name(steps[first].0);
        file.error_at(&name, None, format!("`{name}` comes before there is any land; put it after `{land}`"))
            .into_warning()
    };
    steps[..first].iter().map(warning).collect()
}
