//! A scene, the file that it came from, and what has changed on either side since.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use talweg_core::{Diagnostic, Key, limits, paths, text};
use talweg_platform::on_big_stack;
use talweg_scene::components::Camera;
use talweg_scene::{Change, Conflict, Edit, History, Scene, Setting, Slot};
use talweg_scene_file::SceneFile;
use talweg_shader::Library;

use crate::hints::SceneShaders;
use crate::overrides::Overrides;
use crate::relocation::Relocation;

/// A scene's unsaved edits, in a form that outlasts the program.
pub struct UnsavedScene {
    /// What a save would have written.
    pub text: String,
    /// The file's text that the edits were made to. Autosaves from the first release lack it.
    pub base_text: Option<String>,
    /// The conflicts that were still to be settled, as they are displayed.
    pub conflicts: Vec<String>,
}

#[derive(Clone)]
pub struct Document {
    /// Tells this opening of a scene from any other. Saving under another name keeps it.
    pub(crate) id: Key,
    /// The scene file as it is on disk.
    pub file: Arc<SceneFile>,
    /// The scene file as something other than this document last wrote it. Every save starts from this text, so that
    /// undoing brings back comments too.
    origin: Arc<SceneFile>,
    scene: Scene,
    /// The file with the overrides applied: what the user has not touched.
    base: Scene,
    overrides: Overrides,
    history: History,
    pub(crate) library: Library,
    /// The hash of the file's content when it was last read or written.
    pub disk_key: Option<Key>,
    fault: Option<Diagnostic>,
    conflicts: Vec<Conflict>,
    has_unsaved_edits: bool,
}

impl Document {
    /// A file that is missing or broken opens as an empty scene with a `fault`, and recovers on `reload`.
    pub fn open(path: &Path, settings: &[Setting], library: &Library) -> Self {
        let (file, scene) = SceneFile::placeholder(path);
        let file = Arc::new(file);
        let mut document = Self {
            id: Key::unique(),
            origin: Arc::clone(&file),
            file,
            base: scene.clone(),
            scene,
            overrides: Overrides::new(settings),
            history: History::default(),
            library: library.clone(),
            disk_key: None,
            fault: None,
            conflicts: Vec::new(),
            has_unsaved_edits: false,
        };
        document.reload();
        Self { history: History::default(), ..document }
    }

    /// A copy for another thread to build from or save. It has no history.
    pub fn snapshot(&self) -> Self {
        Self {
            file: Arc::clone(&self.file),
            origin: Arc::clone(&self.origin),
            scene: self.scene.clone(),
            base: self.base.clone(),
            overrides: self.overrides.clone(),
            history: History::default(),
            library: self.library.clone(),
            fault: self.fault.clone(),
            conflicts: self.conflicts.clone(),
            ..*self
        }
    }

    /// Where a path written in this scene leads.
    pub fn resolve(&self, written: &str) -> PathBuf {
        self.file.resolve(written)
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub(crate) fn shaders(&self) -> SceneShaders<'_> {
        SceneShaders { file: &self.file, scene: &self.scene, library: &self.library }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// Why the file on disk cannot be used, if it cannot. The scene is then the last good one.
    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.as_ref()
    }

    /// Unsaved edits to things that have since changed on disk too.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// Whether to ask the user for a save. Moving the camera is saved with the scene, but does not count.
    pub fn has_unsaved_edits(&self) -> bool {
        self.has_unsaved_edits
    }

    fn is_camera_pose(&self, entity: &str, slot: Option<&Slot>) -> bool {
        let is_camera = self.scene.each::<Camera>().any(|(camera, _)| self.scene.name(camera) == entity);
        is_camera
            && matches!(slot, Some(Slot::Field(field)) if Camera::POSE.contains(&field.trim_start_matches("camera.")))
    }

    fn note_change(&mut self) {
        let edits = self.scene.edits_since(&self.base);
        self.has_unsaved_edits = edits.iter().any(|edit| !self.is_camera_pose(&edit.entity, edit.slot()));
    }

    /// Applies edits as one step of the history, or as part of the last step if that has the same `gesture`. Renaming
    /// an entity also rebinds the shaders' `@map` hints that name it.
    pub fn edit(&mut self, label: &str, edits: &[Edit], gesture: Option<u64>) -> Result<(), String> {
        let mut all = Vec::new();
        for edit in edits {
            if let Change::Rename(new_name) = &edit.change {
                all.extend(self.shaders().rebinding(&edit.entity, new_name));
            }
        }
        all.extend_from_slice(edits);
        self.history.record(label, self.scene.apply(&all)?, gesture);
        self.note_change();
        Ok(())
    }

    /// Applies edits without adding a step to the history, as for a move of the camera or a script's change.
    pub fn edit_without_undo(&mut self, edits: &[Edit]) -> Result<(), String> {
        self.scene.apply(edits).map(drop)
    }

    pub fn undo(&mut self) -> Result<(), String> {
        self.history.undo(&mut self.scene)?;
        self.note_change();
        Ok(())
    }

    pub fn redo(&mut self) -> Result<(), String> {
        self.history.redo(&mut self.scene)?;
        self.note_change();
        Ok(())
    }

    fn replace_scene(&mut self, label: &str, scene: Scene) {
        self.history.record(label, self.scene.edits_since(&scene), None);
        self.scene = scene;
        self.note_change();
    }

    /// Reads the file again. Unsaved edits are kept, and those that the file contradicts become `conflicts`.
    pub fn reload(&mut self) {
        let path = self.path().to_owned();
        let content = talweg_platform::files()
            .read(&path, limits::SCENE_BYTES)
            .map_err(|cause| Diagnostic::in_file(&path, cause));
        let key = content.as_ref().ok().map(|content| content.key);
        let is_unchanged = key.is_some() && key == self.disk_key;
        self.disk_key = key;
        if is_unchanged && self.fault.is_none() {
            return;
        }
        let loaded = content
            .and_then(|content| SceneFile::parse(&path, &content.bytes, &talweg_platform::storage()))
            .and_then(|(file, scene)| Ok((self.overrides.apply(&file, scene, &self.library)?, Arc::new(file))));
        let (base, file) = match loaded {
            Ok(loaded) => loaded,
            Err(fault) => {
                self.fault = Some(fault);
                return;
            }
        };
        let (scene, conflicts) = self.scene.merged_into(&base, &self.base);
        self.set_base(file, base);
        self.fault = None;
        self.take_merge("the file's changes", scene, conflicts);
    }

    fn set_base(&mut self, file: Arc<SceneFile>, base: Scene) {
        self.origin = Arc::clone(&file);
        self.file = file;
        self.base = base;
    }

    /// Adopts a merged scene and its conflicts. A conflict over the camera's pose is settled in favour of the file.
    fn take_merge(&mut self, label: &str, mut scene: Scene, conflicts: Vec<Conflict>) {
        for conflict in conflicts {
            if self.is_camera_pose(&conflict.entity, conflict.slot.as_ref()) {
                scene.adopt(&self.base, &conflict);
            } else if !self.conflicts.contains(&conflict) {
                self.conflicts.push(conflict);
            }
        }
        self.replace_scene(label, scene);
    }

    /// Settles every conflict in favour of the unsaved edits, or of the file.
    pub fn resolve_conflicts(&mut self, keep_mine: bool) {
        let mut scene = self.scene.clone();
        let conflicts = std::mem::take(&mut self.conflicts);
        if !keep_mine {
            scene.adopt_all(&self.base, conflicts);
        }
        scene.make_consistent();
        self.replace_scene("taking the file's values", scene);
    }

    /// What a save would write.
    pub fn unsaved_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        self.origin.rewritten(&self.overrides.clone().withdrawn(&self.scene))
    }

    pub fn unsaved(&self) -> Result<UnsavedScene, Diagnostic> {
        Ok(UnsavedScene {
            text: text::decode(&self.unsaved_bytes()?),
            base_text: Some(self.file.text().to_owned()),
            conflicts: self.conflicts.iter().map(ToString::to_string).collect(),
        })
    }

    /// Restores an earlier run's edits as one step, merged as by `reload` with what has changed in the file since.
    /// Without a `base_text`, every difference from the file is a conflict.
    pub fn recover(&mut self, unsaved: &UnsavedScene) -> Result<(), Diagnostic> {
        self.reload();
        let parse = |text: &String| SceneFile::parse(self.path(), text.as_bytes(), &talweg_platform::storage());
        let (_, mine) = parse(&unsaved.text)?;
        let base = unsaved.base_text.as_ref().map(parse).transpose()?;
        let (scene, conflicts) = match base {
            Some((file, base)) => {
                // The merge with a file that cannot be read has to wait for the reload that finds it mended.
                if self.fault.is_some() {
                    self.set_base(Arc::new(file), base.clone());
                }
                let (scene, mut conflicts) = mine.merged_into(&self.base, &base);
                let is_unsettled = |conflict: &Conflict| unsaved.conflicts.contains(&conflict.to_string());
                conflicts.extend(scene.conflicts_with(&self.base).into_iter().filter(is_unsettled));
                (scene, conflicts)
            }
            None if self.fault.is_some() => (mine, Vec::new()),
            None => {
                let conflicts = mine.conflicts_with(&self.base);
                (mine, conflicts)
            }
        };
        self.take_merge("recovery", scene, conflicts);
        Ok(())
    }

    pub fn save(&mut self) -> Result<(), Diagnostic> {
        // The file watcher may not have fired yet, and saving must never overwrite what someone else wrote.
        self.reload();
        let path = self.path().to_owned();
        let refuse = |cause: &str| Err(Diagnostic::in_file(&path, format!("not saved: {cause}")));
        if self.fault.is_some() && talweg_platform::disk::is_taken(&path) {
            return refuse("the file on disk has an error; mend it, or save under another name");
        }
        if !self.conflicts.is_empty() {
            return refuse("the file has changed on disk; choose which values to keep");
        }
        self.write_to(&path)
    }

    /// Saves under a new name. The files that the scene uses from within its own folder are copied along, and its paths
    /// to others still lead to them. Returns the files in the old folder that the scene has to go on using from there.
    pub fn save_as(&mut self, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let relocation =
            on_big_stack(|| Relocation::plan(&self.file, &self.scene, &self.library, paths::folder_of(path)));
        let rebased = relocation.rebased(&self.scene).map_err(|cause| Diagnostic::in_file(path, cause))?;
        crate::new_files::write_new(&relocation.copies)?;
        let unmoved = std::mem::replace(&mut self.scene, rebased);
        if let Err(fault) = self.write_to(path) {
            self.scene = unmoved;
            return Err(fault);
        }
        for edit in self.history.edits_mut() {
            relocation.rebase(edit);
        }
        Ok(relocation.left_behind)
    }

    fn write_to(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let (file, key) = crate::save_scene(&self.origin, &self.overrides.withdrawn(&self.scene), path)?;
        self.file = Arc::new(file);
        self.disk_key = Some(key);
        self.base = self.scene.clone();
        self.fault = None;
        self.conflicts = Vec::new();
        self.has_unsaved_edits = false;
        Ok(())
    }
}
