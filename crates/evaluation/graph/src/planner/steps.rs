//! Putting steps and local edits in their order, with their masks.

use std::hash::Hash;
use std::sync::Arc;

use talweg_core::{Bits, Diagnostic};
use talweg_fields::{FieldId, HEIGHT};
use talweg_scene::components::Terrain;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Entity, Outline, property};

use super::Planner;
use crate::cover::{WithCover, disturbed_by, regrow_plants};
use crate::graph::LocalEdit;
use crate::local::EditPlace;
use crate::masked::Masked;
use crate::wrapped::Wrapped;
use crate::{Node, Operator};

/// Where a local edit works.
#[derive(Clone, Default)]
pub struct Placing {
    pub outline: Outline,
    /// Whether the edit itself shapes land past its outline, as banks do. It must stay within half its reach.
    pub has_banks: bool,
    /// Whether water passes under the edit, which so dams no lake.
    pub has_culverts: bool,
    /// The share of each height that the edit sets outright, and not from the height below, is 1 on this ground.
    pub replaced: Option<Outline>,
    /// The `FieldId::State` of a step that has surveyed the land for the edit.
    pub survey: Option<FieldId>,
}

/// What is put around all the operators of one entity.
struct Decoration {
    name: String,
    kind: &'static str,
    mask: Option<FieldId>,
    disturbed: Vec<FieldId>,
}

impl Decoration {
    fn around(&self, mut node: Arc<Node>) -> Arc<Node> {
        // Cover comes second, so that it follows only what the mask lets through.
        if let Some(mask) = self.mask.clone() {
            node = Node::new(&self.name, self.kind, Masked { step: node, mask });
        }
        if !self.disturbed.is_empty() {
            node = Node::new(&self.name, self.kind, WithCover { step: node, disturbed: self.disturbed.clone() });
        }
        node
    }
}

impl Planner<'_> {
    pub fn add_step(&mut self, entity: Entity, operator: impl Operator + Hash) {
        let decoration = self.decoration(entity, &operator);
        let mut node = Node::new(&decoration.name, decoration.kind, operator);
        if self.scene_grid().wraps && node.access.writes.contains(&HEIGHT) && !node.simulates() {
            node = Node::new(&decoration.name, decoration.kind, Wrapped(node));
        }
        let node = decoration.around(node);
        self.graph.steps.push(node);
    }

    /// Adds a step that only looks at the land, and so has no mask.
    pub fn add_survey(&mut self, entity: Entity, operator: impl Operator + Hash) {
        let kind = self.kind_of(entity).name;
        self.graph.steps.push(Node::new(&self.scene().name(entity), kind, operator));
    }

    /// Whether an entity's step is to be a local edit. A live process starts from its land on a grid of its own, where
    /// only the stack's steps apply.
    pub fn is_local(&self, entity: Entity) -> bool {
        let scene = self.scene();
        let is_set = scene.field(entity, &format!("{}.local", self.kind_of(entity).name)) == Some(true);
        is_set && !scene.entities().skip(scene.index_of(entity)).any(|later| scene.shaders().is_live(later))
    }

    /// How far past `outline` an entity's step may change the land, if it is local.
    pub fn reach_meters(&self, entity: Entity, outline: &Outline) -> f32 {
        let setting_meters = self.scene().field(entity, &format!("{}.reach", self.kind_of(entity).name));
        outline.reach_meters(
            setting_meters.unwrap_or(0.0),
            self.scene().single::<Terrain>().unwrap_or_default().size_meters,
        )
    }

    /// Adds a step that has a place: as a local edit if it `is_local`, and otherwise as `add_step` does.
    pub fn add_placed(&mut self, entity: Entity, placing: Placing, operator: impl Operator + Hash) {
        if self.is_local(entity) {
            self.add_edits(entity, vec![(placing, operator)]);
        } else {
            self.add_step(entity, operator);
        }
    }

    /// Adds local edits that all write the same fields.
    pub fn add_edits(&mut self, entity: Entity, edits: Vec<(Placing, impl Operator + Hash)>) {
        let Some((_, first)) = edits.first() else { return };
        let decoration = self.decoration(entity, first);
        let terrain_meters = self.scene().single::<Terrain>().unwrap_or_default().size_meters;
        let setting_meters = self.scene().field(entity, &format!("{}.reach", decoration.kind)).unwrap_or(0.0);
        for (Placing { outline, has_banks, has_culverts, replaced, survey }, operator) in edits {
            let reach_meters = outline.reach_meters(setting_meters, terrain_meters);
            let spare_meters = if has_banks { reach_meters / 2.0 } else { reach_meters };
            let place = Arc::new(EditPlace {
                entity: decoration.name.clone(),
                reach_meters: Bits(reach_meters),
                widest_cell_meters: Bits(spare_meters.min(outline.reach_meters(0.0, terrain_meters))),
                outline,
                has_culverts,
                replaced,
                survey,
            });
            let node = decoration.around(Node::new(&decoration.name, decoration.kind, operator));
            self.graph.edits.push(LocalEdit { node, position: self.graph.steps.len(), place });
        }
    }

    /// The mask that multiplies the work of an entity's step: its `mask` and its region.
    pub fn mask_of_step(&mut self, entity: Entity) -> Option<FieldId> {
        if self.kind_of(entity).masks_itself() {
            self.confined_or_reported(entity, Ok(None))
        } else {
            self.mask_of(entity)
        }
    }

    /// A step's `mask` times its region, whatever the step makes of them.
    pub fn mask_of(&mut self, entity: Entity) -> Option<FieldId> {
        let own = self.field_in_kind(entity, self.kind_of(entity), "mask");
        self.confined_or_reported(entity, own)
    }

    fn confined_or_reported(&mut self, entity: Entity, own: Result<Option<FieldId>, Diagnostic>) -> Option<FieldId> {
        own.and_then(|own| self.confined(entity, own)).map_err(|fault| self.loader.findings.fail(fault)).ok()?
    }

    fn kind_of(&self, entity: Entity) -> &'static ComponentKind {
        self.scene().kinds(entity).step().expect("the entity is a step")
    }

    fn decoration(&mut self, entity: Entity, operator: &impl Operator) -> Decoration {
        let earlier = self.graph.steps.iter().chain(self.graph.edits.iter().map(|edit| &edit.node));
        Decoration {
            disturbed: disturbed_by(&operator.access(), earlier),
            name: self.scene().name(entity),
            kind: self.kind_of(entity).name,
            mask: self.mask_of_step(entity),
        }
    }

    pub(super) fn plan_steps(&mut self) -> Result<(), Diagnostic> {
        let scene = self.scene();
        let steps = scene.enabled_entities().filter_map(|entity| Some((entity, scene.kinds(entity).step()?)));
        let (mut last, others): (Vec<_>, Vec<_>) = steps.partition(|(_, kind)| kind.is_built_last());
        for (entity, kind) in others {
            self.plan_component(entity, kind)?;
        }
        regrow_plants(&mut self.graph.steps);

        // Local edits, and then what is built last, come before the steps that only grow plants or the like.
        let after_steps = self.graph.steps.iter().rposition(|step| step.access.writes.contains(&HEIGHT));
        let after_steps = after_steps.map_or(0, |index| index + 1);
        let plants = self.graph.steps.split_off(after_steps);
        for edit in self.graph.edits.iter_mut().filter(|edit| edit.position > after_steps) {
            edit.position = after_steps;
        }
        last.sort_by_key(|(_, kind)| property!(kind, BuiltLast));
        for (entity, kind) in last {
            self.plan_component(entity, kind)?;
        }
        self.graph.steps.extend(plants);
        Ok(())
    }
}
