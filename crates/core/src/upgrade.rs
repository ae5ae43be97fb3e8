//! Moving a scene up to the newest version of the format.

use hecs::Entity;

use crate::components::Simulation;
use crate::schema::{ComponentKind, Described, Field};
use crate::{Change, Edit, Scene, Slot, VERSION};

#[derive(Clone, Debug, PartialEq)]
pub struct Upgrade {
    pub edits: Vec<Edit>,
    /// A sentence or two for each thing that will differ.
    pub changes: Vec<String>,
}

impl Scene {
    /// The upgrade to the newest format, or `None` if the scene has that format. Fields that were left at their
    /// defaults take the new defaults. `is_written` tells which fields the user has spelt out.
    pub fn upgrade(&self, is_written: impl Fn(Entity, &Slot) -> bool) -> Option<Upgrade> {
        if self.version == VERSION {
            return None;
        }
        let default_changes = |field: &Field| field.default_in(self.version) != field.default_in(VERSION);
        let describe = |owner: &str, field: &Field| {
            let old = field.default_in(self.version);
            let new = field.default_in(VERSION);
            format!("`{owner}.{}` goes from {old} to {new}. {}", field.name, field.doc)
        };
        let mut upgrade = Upgrade { edits: vec![Edit::new("", Change::Version(VERSION))], changes: Vec::new() };
        for entity in self.entities() {
            for (path, _, field) in self.kinds(entity).fields().filter(|(.., field)| default_changes(field)) {
                let name = self.name(entity);
                let slot = Slot::Field(path);
                if self.value(entity, &slot).is_none() && !is_written(entity, &slot) {
                    upgrade.changes.push(describe(&name, field));
                    upgrade.edits.push(Edit::set(&name, slot, None));
                }
            }
        }
        if self.simulation().is_some() {
            let ComponentKind { name, fields, .. } = Simulation::KIND;
            let implied = fields.iter().filter(|field| default_changes(field) && !self.has_any(Simulation::KIND));
            upgrade.changes.extend(implied.map(|field| describe(name, field)));
            let exports = "An export has the running water of its `--time`, and the land as that water has left it. As in a \
                           picture, lakes are in it only with `start_filled`.";
            upgrade.changes.push(exports.to_owned());
        }
        Some(upgrade)
    }

    /// Whether an export includes the simulated water, and not only the water that the scene starts with. With a live
    /// process it does in any format version, since the process may be sensing the water.
    pub fn exports_running_water(&self) -> bool {
        self.simulation().is_some() && (self.version >= 2 || self.entities().any(|entity| self.is_live(entity)))
    }
}
