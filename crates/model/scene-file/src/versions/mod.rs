//! Reading older versions of the format.
//!
//! A file is first read with today's defaults. Each step then spells out what its version left unsaid, so that the
//! scene keeps its land. A new version is one more file here, and one more entry in `STEPS`.

mod from_1;
mod from_2;

use talweg_core::{Diagnostic, Storage};
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Change, Edit, Entity, Scene, Slot, Value};

use crate::SceneFile;

type Step = fn(&mut OldScene) -> Result<(), String>;

/// The step that leaves version 1, then the step that leaves version 2, and so on.
const STEPS: &[Step] = &[from_1::migrate, from_2::migrate];

/// The version that is written, and the newest that this release reads.
pub const VERSION: u32 = STEPS.len() as u32 + 1;

/// What reading a file has done to bring it to the newest version.
#[derive(Clone, Debug)]
pub struct Migration {
    pub from_version: u32,
    /// A sentence for each setting that has been spelt out.
    pub changes: Vec<String>,
}

/// A scene on its way up through the versions.
struct OldScene<'a> {
    file: &'a SceneFile,
    scene: &'a mut Scene,
    storage: &'a Storage,
    changes: Vec<String>,
}

/// Runs the steps that `file` needs on its `scene`. Returns the `changes` of a `Migration`.
pub(crate) fn migrate(file: &SceneFile, scene: &mut Scene, storage: &Storage) -> Result<Vec<String>, Diagnostic> {
    let mut old = OldScene { file, scene, storage, changes: Vec::new() };
    for step in &STEPS[file.migration.from_version as usize - 1..] {
        step(&mut old).map_err(|cause| Diagnostic::in_file(file.path(), cause))?;
    }
    Ok(old.changes)
}

impl OldScene<'_> {
    /// The entities that have the component of this name, disabled ones included.
    fn entities_with(&self, component: &str) -> Vec<Entity> {
        let has_it = |&entity: &Entity| self.scene.kinds(entity).iter().any(|kind| kind.name == component);
        self.scene.entities().filter(has_it).collect()
    }

    /// Sets a field, which is named as `COMPONENT.FIELD`. `reason` ends the sentence that tells the user.
    fn set(&mut self, entity: Entity, field: &str, value: Value, reason: &str) -> Result<(), String> {
        self.scene.set(entity, &Slot::field(field), Some(&value))?;
        let (_, short_name) = field.split_once('.').unwrap_or(("", field));
        self.changes.push(format!("`{}.{short_name}` is set to {value}, {reason}.", self.scene.name(entity)));
        Ok(())
    }

    /// Gives a field its old default wherever the file leaves the field out.
    fn keep_default(&mut self, component: &str, field: &str, default: &Value) -> Result<(), String> {
        let field = format!("{component}.{field}");
        for entity in self.entities_with(component) {
            if !self.file.has_value(&self.scene.name(entity), &Slot::field(&field)) {
                self.set(entity, &field, default.clone(), "which was its default")?;
            }
        }
        Ok(())
    }

    /// Adds an entity with this component, after the entities that the file lists.
    fn add(&mut self, component: &str) -> Result<(), String> {
        let kind = ComponentKind::named(component).ok_or_else(|| format!("there is no component `{component}`"))?;
        let listed = self.file.tree.entry("entities").map_or(0, |list| list.value.entries.len());
        self.scene.change(&Edit::new(&self.scene.free_name(component), Change::Add(kind, listed)))?;
        Ok(())
    }
}
