//! Edits to all the selected entities at once, each of them one step of the history.

use talweg_scene::{Change, Edit, Entity, Scene, Slot};

use crate::{UiState, adding};

/// Sends the edits of several entities as one step. Each entity sees the scene as the earlier edits leave it,
/// so that new names do not clash.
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
                let entity_edits = match trial.named(&scene.name(entity)) {
                    Some(entity) => edits_for(&trial, entity),
                    None => Vec::new(),
                };
                // An edit that fails here also fails in the document, which reports the error.
                _ = trial.apply(&entity_edits);
                edits.extend(entity_edits);
            }
            state.edit(format!("{verb} {} entities", entities.len()), edits);
        }
    }
}

pub fn enable(scene: &Scene, entities: &[Entity], is_enabled: bool, state: &mut UiState) {
    edit_each(scene, entities, if is_enabled { "enabling" } else { "disabling" }, state, |scene, entity| {
        let mut edits = Vec::new();
        if is_enabled {
            for kind in scene.kinds(entity).iter() {
                edits.extend(adding::disabling_others(scene, kind));
            }
        }
        edits.push(Edit::enable(&scene.name(entity), is_enabled));
        edits
    });
}

pub fn duplicate(scene: &Scene, state: &mut UiState) {
    let mut copies = Vec::new();
    edit_each(scene, &state.all_selected(scene), "duplicating", state, |scene, entity| {
        let name = scene.free_name(&scene.name(entity));
        let mut edits = scene.edits().copy(entity, &name, scene.index_of(entity) + 1);
        if scene.kinds(entity).iter().any(|kind| kind.is_single()) {
            edits.push(Edit::enable(&name, false));
        }
        copies.push(name);
        edits
    });
    state.selected = copies.last().cloned();
    state.group = if copies.len() > 1 { copies.into_iter().collect() } else { Default::default() };
}

/// Deletes the selected entities, and clears the fields that name them as masks. Their children stay in place.
pub fn delete(scene: &Scene, state: &mut UiState) {
    let entities = state.all_selected(scene);
    let Some(&last) = entities.last() else { return };
    edit_each(scene, &entities, "deleting", state, |scene, entity| {
        let name = scene.name(entity);
        let mut edits = Vec::new();
        for user in scene.entities() {
            for (field, mask) in scene.field_names().mask_fields(user) {
                if mask == name {
                    edits.push(Edit::set(&scene.name(user), Slot::Field(field), None));
                }
            }
        }
        for child in scene.hierarchy().children(entity) {
            edits.extend(scene.edits().reparent(child, scene.hierarchy().parent(entity)));
        }
        edits.push(Edit::new(&name, Change::Remove));
        edits
    });
    let neighbours = scene.entities().take(scene.index_of(last) + 2).filter(|other| !entities.contains(other));
    state.selected = neighbours.last().map(|other| scene.name(other));
}
