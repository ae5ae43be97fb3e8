//! What differs between two scenes, and merging two sets of changes to one.

use std::collections::HashMap;
use std::fmt;

use hecs::Entity;

use crate::{Change, Edit, Scene, Slot};

/// Something that both sides of a merge have changed, each in its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The entity's name.
    pub entity: String,
    /// The slot in dispute. `None` if the sides disagree on whether the entity exists.
    pub slot: Option<Slot>,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.entity)?;
        if let Some(slot) = &self.slot {
            write!(f, ".{slot}")?;
        }
        Ok(())
    }
}

impl Scene {
    /// Maps each of this scene's entities to the entity of `base` that it comes from. A name that has gone and a name
    /// that is new count as a rename, if their entities have the same components and shader.
    pub fn origins_in(&self, base: &Self) -> HashMap<Entity, Entity> {
        let signature = |scene: &Self, entity: Entity| (scene.kinds(entity), scene.value(entity, &Slot::Shader));
        let mut gone: Vec<_> = base.entities().filter(|&old| !self.has_entity(&base.name(old))).collect();
        let mut origins = HashMap::new();
        for entity in self.entities() {
            if let Some(namesake) = base.named(&self.name(entity)) {
                if base.kinds(namesake).overlaps(self.kinds(entity)) {
                    origins.insert(entity, namesake);
                }
            } else if let Some(index) = gone.iter().position(|&old| signature(base, old) == signature(self, entity)) {
                origins.insert(entity, gone.remove(index));
            }
        }
        origins
    }

    /// The edits that give `old`, in `base`, the values that `entity` has in this scene. They use `entity`'s name.
    pub fn values_since(&self, entity: Entity, base: &Self, old: Entity) -> Vec<Edit> {
        if self.kinds(entity) != base.kinds(old) {
            return self.components_since(entity, base, old);
        }
        let has_same_fields =
            self.kinds(entity).iter().all(|kind| (kind.is_alike)([(&self.world, entity), (&base.world, old)]));
        let mut slots = self.slots(entity);
        slots.retain(|slot| !(has_same_fields && matches!(slot, Slot::Field(_))));
        let dropped = base
            .slots(old)
            .into_iter()
            .filter(|slot| matches!(slot, Slot::Parameter(_) | Slot::Map(_) | Slot::Component(_) | Slot::Member(..)));
        slots.extend(dropped.filter(|slot| self.value(entity, slot).is_none()));
        let edit = |slot: Slot| {
            let value = self.value(entity, &slot);
            (value != base.value(old, &slot)).then(|| Edit::set(&self.name(entity), slot, value))
        };
        slots.into_iter().filter_map(edit).collect()
    }

    /// `values_since`, for an entity that has gained or lost components.
    fn components_since(&self, entity: Entity, base: &Self, old: Entity) -> Vec<Edit> {
        let name = self.name(entity);
        let kinds = self.kinds(entity);
        let old_kinds = base.kinds(old);
        let detached = old_kinds.without(kinds).iter().flat_map(|kind| base.edits().detach(old, kind));
        let changes = detached.map(|edit| edit.change).chain(kinds.without(old_kinds).iter().map(Change::Attach));
        let mut edits: Vec<_> = changes.map(|change| Edit::new(&name, change)).collect();
        let mut scratch = Self::default();
        for edit in base.edits().copy(old, &name, 0).iter().chain(&edits) {
            _ = scratch.change(edit);
        }
        if let Some(changed) = scratch.named(&name)
            && scratch.kinds(changed) == kinds
        {
            edits.extend(self.values_since(entity, &scratch, changed));
        }
        // A file may have had the position written in a component that is gone.
        if old_kinds.without(kinds).is_placed()
            && let Some(field) = self.hierarchy().position_field(entity)
        {
            let slot = Slot::Field(field);
            let value = self.value(entity, &slot);
            edits.push(Edit::set(&name, slot, value));
        }
        edits
    }

    /// The edits that turn `base` into this scene.
    pub fn edits_since(&self, base: &Self) -> Vec<Edit> {
        let origins = self.origins_in(base);
        let successors: HashMap<_, _> = origins.iter().map(|(&new, &old)| (old, new)).collect();
        let removed = base.entities().filter(|old| !successors.contains_key(old));
        let mut edits: Vec<_> = removed.map(|old| Edit::new(&base.name(old), Change::Remove)).collect();
        // The survivors that are yet to be placed, last first.
        let mut waiting: Vec<_> = base.order.iter().rev().filter_map(|old| successors.get(old).copied()).collect();
        for (index, entity) in self.entities().enumerate() {
            let name = self.name(entity);
            let Some(&old) = origins.get(&entity) else {
                edits.extend(self.edits().copy(entity, &name, index));
                continue;
            };
            if base.name(old) != name {
                edits.push(Edit::new(&base.name(old), Change::Rename(name.clone())));
            }
            if waiting.pop_if(|next| *next == entity).is_none() {
                waiting.retain(|&other| other != entity);
                edits.push(Edit::new(&name, Change::Move(index)));
            }
            edits.extend(self.values_since(entity, base, old));
        }
        edits
    }

    /// Applies this scene's changes since `base` to a copy of `theirs`. In a conflict, this scene's change wins.
    pub fn merged_into(&self, theirs: &Self, base: &Self) -> (Self, Vec<Conflict>) {
        let their_edits = theirs.edits_since(base);
        let mut merged = theirs.clone();
        let mut conflicts = Vec::new();
        let mut old_names = HashMap::new();
        for mine in self.edits_since(base) {
            if let Change::Rename(new_name) = &mine.change {
                old_names.insert(new_name.clone(), mine.entity.clone());
            }
            let old_name = old_names.get(&mine.entity);
            let mut rivals =
                their_edits.iter().filter(|other| other.entity == mine.entity || Some(&other.entity) == old_name);
            let is_agreed = rivals.clone().any(|other| other.change == mine.change);
            let is_contested = rivals.any(|other| match &mine.change {
                Change::Set(slot, _) => other.slot() == Some(slot),
                Change::Remove => other.slot().is_some(),
                _ => false,
            });
            let is_refused = merged.change(&mine).is_err() && !is_agreed;
            if is_refused {
                let name = if let Change::Rename(new_name) = &mine.change { new_name } else { &mine.entity };
                merged.adopt(self, &Conflict { entity: name.clone(), slot: None });
                conflicts.push(Conflict { entity: name.clone(), slot: None });
            } else if is_contested && !is_agreed {
                conflicts.push(Conflict { entity: mine.entity.clone(), slot: mine.slot().cloned() });
            }
        }
        conflicts.extend(merged.make_consistent());
        (merged, conflicts)
    }

    /// Every difference from `other`, for when there is no telling which side has changed.
    pub fn conflicts_with(&self, other: &Self) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for Edit { entity, change } in self.edits_since(other) {
            let whole = Conflict { entity, slot: None };
            if conflicts.contains(&whole) {
                continue;
            }
            match change {
                Change::Set(slot, _) => conflicts.push(Conflict { slot: Some(slot), ..whole }),
                Change::Rename(new_name) => conflicts.extend([whole, Conflict { entity: new_name, slot: None }]),
                _ => conflicts.push(whole),
            }
        }
        conflicts
    }

    /// Repairs a merged scene. Both sides may have added a sea, or one may have deleted what the other made a parent.
    pub fn make_consistent(&mut self) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        while let Some((entity, slot, _)) = self.inconsistency() {
            _ = self.set(entity, &slot, (slot == Slot::Enabled).then_some(&crate::Value::Bool(false)));
            conflicts.push(Conflict { entity: self.name(entity), slot: Some(slot) });
        }
        self.add_implied();
        conflicts
    }

    /// Calls `adopt` for several conflicts, and leaves their entities in the order that `other` has.
    pub fn adopt_all(&mut self, other: &Self, mut conflicts: Vec<Conflict>) {
        let place_of = |name: &str| other.named(name).map(|entity| other.index_of(entity));
        conflicts.sort_by_key(|conflict| (conflict.slot.is_some(), place_of(&conflict.entity)));
        for conflict in conflicts.iter().filter(|conflict| conflict.slot.is_none()) {
            _ = self.change(&Edit::new(&conflict.entity, Change::Remove));
        }
        for conflict in &conflicts {
            self.adopt(other, conflict);
        }
    }

    /// Resolves a conflict in favour of `other`, by copying the disputed slot or entity.
    pub fn adopt(&mut self, other: &Self, Conflict { entity: name, slot }: &Conflict) {
        let before_renaming = || self.origins_in(other).get(&self.named(name)?).copied().filter(|_| slot.is_some());
        let edits = match (slot, other.named(name).or_else(before_renaming)) {
            (Some(slot), Some(entity)) => vec![Edit::set(name, slot.clone(), other.value(entity, slot))],
            (_, found) => {
                let copy =
                    found.into_iter().flat_map(|entity| other.edits().copy(entity, name, other.index_of(entity)));
                [Edit::new(name, Change::Remove)].into_iter().chain(copy).collect()
            }
        };
        for edit in &edits {
            _ = self.change(edit);
        }
    }
}
