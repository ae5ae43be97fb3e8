//! Presets: some entities of a scene, with all that they use, kept as a small scene in a folder of its own.

use std::collections::HashSet;
use std::path::Path;

use talweg_core::{Diagnostic, paths};
use talweg_fields::FieldInfo;
use talweg_platform::{disk, on_big_stack};
use talweg_scene::components::{Export, IMPLIED};
use talweg_scene::{Edit, Entity, Reference, Scene, Slot};
use talweg_scene_file::SceneFile;

use crate::Document;
use crate::hints::SceneShaders;
use crate::relocation::Relocation;

const FILE_NAME: &str = "preset.ron";

/// The names of the presets in `folder`, sorted.
pub fn preset_names(folder: &Path) -> Vec<String> {
    let storage = talweg_platform::storage();
    let presets = storage.list(folder).into_iter().filter(|entry| storage.is_file(&entry.join(FILE_NAME)));
    let mut names: Vec<_> = presets.filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())).collect();
    names.sort();
    names
}

/// Whether an entity is of a kind that every scene has already, such as the terrain, and so stays out of presets.
fn is_implied(scene: &Scene, entity: Entity) -> bool {
    IMPLIED.iter().any(|kind| scene.kinds(entity).has(kind))
}

impl Document {
    /// The entities whose fields an entity reads, and its parent.
    fn needed_by(&self, entity: Entity) -> Vec<Entity> {
        let scene = self.scene();
        let source = |Reference { name, .. }| scene.field_names().source(&name).or_else(|| scene.named(&name));
        self.shaders()
            .references_of(entity)
            .into_iter()
            .filter_map(source)
            .chain(scene.hierarchy().parent(entity))
            .collect()
    }

    /// Renames a preset's entities where they would clash with the scene's, or hide a built-in field that the scene
    /// reads.
    fn rename_clashes(&self, file: &SceneFile, preset: &mut Scene) -> Result<(), String> {
        let scene = self.scene();
        let references = scene.entities().flat_map(|reader| self.shaders().references_of(reader));
        let mut names_read: HashSet<_> = references.map(|reference| reference.name).collect();
        names_read.extend(scene.single::<Export>().unwrap_or_default().map_names().map(str::to_owned));
        let entities: Vec<_> = preset.entities().filter(|&entity| !is_implied(preset, entity)).collect();
        for entity in entities {
            let old = preset.name(entity);
            let is_field = preset.kinds(entity).field_maker().is_some();
            let would_hide = is_field && FieldInfo::named(&old).is_some() && names_read.contains(&old);
            let is_free = |new: &String| !scene.has_entity(new) && !preset.has_entity(new);
            if (would_hide || scene.has_entity(&old))
                && let Some(new) = (2..).map(|number| format!("{old}_{number}")).find(is_free)
            {
                let mut edits = SceneShaders { file, scene: preset, library: &self.library }.rebinding(&old, &new);
                edits.extend(preset.edits().rename(&old, &new));
                preset.apply(&edits)?;
            }
        }
        Ok(())
    }

    /// The edits that keep a preset reading the built-in fields that this scene's masks hide. An entity's name is
    /// case-sensitive and a built-in field's is not, so the edits change the letter case.
    fn reaching_built_in_fields(&self, file: &SceneFile, preset: &Scene) -> Vec<Edit> {
        let shaders = SceneShaders { file, scene: preset, library: &self.library };
        let is_hidden = |name: &str| self.scene().field_names().source(name).is_some();
        let mut edits = Vec::new();
        for reference in preset.entities().flat_map(|reader| shaders.references_of(reader)) {
            let name = &reference.name;
            if FieldInfo::named(name).is_none() || preset.field_names().source(name).is_some() || !is_hidden(name) {
                continue;
            }
            let mut spellings = (0..=name.len()).map(|at| name[..at].to_uppercase() + &name[at..].to_lowercase());
            let free =
                spellings.find(|spelling| !is_hidden(spelling) && preset.field_names().source(spelling).is_none());
            if let Some(spelling) = free {
                edits.push(reference.redirected(preset, &spelling));
            }
        }
        edits
    }

    /// Saves `entities` under a name that is still free in `folder`, and returns that name.
    pub fn save_preset(&self, entities: &[Entity], folder: &Path, wish: &str) -> Result<String, Diagnostic> {
        let scene = self.scene();
        let mut kept = HashSet::new();
        let mut pending = entities.to_vec();
        // A region that is chosen brings all that it holds.
        let is_held = |&entity: &Entity| {
            scene
                .hierarchy()
                .ancestors(entity)
                .any(|above| scene.hierarchy().is_region(above) && entities.contains(&above))
        };
        pending.extend(scene.entities().filter(is_held));
        while let Some(entity) = pending.pop() {
            if !is_implied(scene, entity) && kept.insert(entity) {
                pending.extend(self.needed_by(entity));
            }
        }
        let preset_folder = disk::free_path(&folder.join(paths::safe_stem(wish)));
        let path = preset_folder.join(FILE_NAME);
        if kept.is_empty() {
            return Err(Diagnostic::in_file(
                self.path(),
                "a preset cannot hold the terrain, the sun, the sky or a camera",
            ));
        }
        let (blank, mut preset) = SceneFile::placeholder(&path);
        let copies = scene.entities().filter(|entity| kept.contains(entity)).enumerate();
        let edits: Vec<_> =
            copies.flat_map(|(index, entity)| scene.edits().copy(entity, &scene.name(entity), index)).collect();
        let in_preset = |cause| Diagnostic::in_file(&path, cause);
        preset.apply(&edits).map_err(in_preset)?;
        let relocation = on_big_stack(|| Relocation::plan(&self.file, &preset, &self.library, &preset_folder));
        crate::new_files::write_new(&relocation.copies)?;
        crate::save_scene(&blank, &relocation.rebased(&preset).map_err(in_preset)?, &path)?;
        Ok(preset_folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// Copies a preset's files to a new folder beside the scene, and returns the edits that add its entities.
    pub fn adding_preset(&self, folder: &Path, name: &str) -> Result<Vec<Edit>, Diagnostic> {
        let (file, mut preset) = SceneFile::open(&folder.join(name).join(FILE_NAME), &talweg_platform::storage())?;
        let mut scene = self.scene().clone();
        let in_preset = |cause| Diagnostic::in_file(file.path(), cause);
        let preset_folder = disk::free_path(&self.resolve(name));
        let relocation = on_big_stack(|| Relocation::plan(&file, &preset, &self.library, &preset_folder));
        let entities: Vec<_> = preset.entities().filter(|&entity| !is_implied(&preset, entity)).collect();
        preset.apply(&self.reaching_built_in_fields(&file, &preset)).map_err(in_preset)?;
        self.rename_clashes(&file, &mut preset).map_err(in_preset)?;
        let mut edits = Vec::new();
        let mut links = Vec::new();
        let mut after_last_step = 0;
        for &entity in &entities {
            let kinds = preset.kinds(entity);
            let rivals = scene
                .enabled_entities()
                .filter(|&other| kinds.iter().any(|kind| kind.is_single() && scene.kinds(other).has(kind)));
            let mut entity_edits: Vec<_> = rivals.map(|other| Edit::enable(&scene.name(other), false)).collect();
            let mut index = kinds.iter().map(|kind| scene.place_for(kind)).min().unwrap_or(0);
            // The preset's steps keep their order.
            if kinds.step().is_some() {
                index = index.max(after_last_step);
                after_last_step = index + 1;
            } else if index < after_last_step {
                after_last_step += 1;
            }
            entity_edits.extend(preset.edits().copy(entity, &preset.name(entity), index));
            // Parents are set last, since a parent may come later in the preset.
            links.extend(entity_edits.extract_if(.., |edit| edit.slot() == Some(&Slot::Parent)));
            for edit in &mut entity_edits {
                relocation.rebase_within(edit, paths::folder_of(self.path()));
            }
            scene.apply(&entity_edits).map_err(in_preset)?;
            edits.extend(entity_edits);
        }
        crate::new_files::write_new(&relocation.copies)?;
        Ok(edits.into_iter().chain(links).collect())
    }
}
