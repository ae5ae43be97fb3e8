//! Edits to all the selected entities at once, each of them one step of the history.

use talweg_core::{Change, Edit, Entity, Scene, Slot};

use crate::{UiState, adding};

/// Each entity's edits are made for the scene as those before it leave it, so that new names do not clash.
fn edit_each(
    scene: &Scene,
    entities: &[Entity],
    verb: &str,
    state: &mut UiState,
    mut edits_for: impl FnMut(&Scene, Entity) -> Vec<Edit>,
) {
    match entities {
        [] => {}
        &[entity] => state.edit(format!("{verb} {}", scene.name(entity)), edits_for(scene, entity)),
        _ => {
            let mut trial = scene.clone();
            let mut edits = Vec::new();
            for &entity in entities {
                let own = trial.named(&scene.name(entity)).map(|entity| edits_for(&trial, entity)).unwrap_or_default();
                // One that fails here fails in the document too, which says why.
                _ = trial.apply(&own);
                edits.extend(own);
            }
            state.edit(format!("{verb} {} entities", entities.len()), edits);
        }
    }
}

pub fn enable(scene: &Scene, entities: &[Entity], is_enabled: bool, state: &mut UiState) {
    edit_each(scene, entities, if is_enabled { "enabling" } else { "disabling" }, state, |scene, entity| {
        let others =
            scene.kinds(entity).iter().filter(|_| is_enabled).flat_map(|kind| adding::disabling_others(scene, kind));
        others.chain([Edit::enable(&scene.name(entity), is_enabled)]).collect()
    });
}

pub fn duplicate(scene: &Scene, state: &mut UiState) {
    let mut copies = Vec::new();
    edit_each(scene, &state.all_selected(scene), "duplicating", state, |scene, entity| {
        let name = scene.free_name(&scene.name(entity));
        let mut edits = scene.copying(entity, &name, scene.index_of(entity) + 1);
        edits.extend(scene.kinds(entity).iter().any(|kind| kind.is_single()).then(|| Edit::enable(&name, false)));
        copies.push(name);
        edits
    });
    state.selected = copies.last().cloned();
    state.group = if copies.len() > 1 { copies.into_iter().collect() } else { Default::default() };
}

/// Fields that name a mask are cleared along with it, and its children stay where they are.
pub fn delete(scene: &Scene, state: &mut UiState) {
    let entities = state.all_selected(scene);
    let Some(&last) = entities.last() else { return };
    edit_each(scene, &entities, "deleting", state, |scene, entity| {
        let name = scene.name(entity);
        let uses =
            scene.entities().flat_map(|user| scene.mask_fields(user).into_iter().map(move |field| (user, field)));
        let cleared = uses
            .filter(|(_, (_, mask))| *mask == name)
            .map(|(user, (field, _))| Edit::set(&scene.name(user), Slot::Field(field), None));
        let freed = scene.children(entity).flat_map(|child| scene.reparenting(child, scene.parent(entity)));
        cleared.chain(freed).chain([Edit::new(&name, Change::Remove)]).collect()
    });
    let neighbours = scene.entities().take(scene.index_of(last) + 2).filter(|other| !entities.contains(other));
    state.selected = neighbours.last().map(|other| scene.name(other));
}
