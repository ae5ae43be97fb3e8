//! A scene, the file that it came from, and what has changed on either side since.

use std::path::{Component, Path};
use std::sync::Arc;

use talweg_core::components::Camera;
use talweg_core::file::SceneFile;
use talweg_core::{Diagnostic, Edit, Key, Scene, Setting, disk, limits};
use talweg_shader::{Files, Library, UserShader, on_big_stack};

use crate::inputs::Inputs;

#[derive(Clone)]
pub struct Document {
    pub(crate) file: Arc<SceneFile>,
    scene: Scene,
    /// The file with the settings applied: what the user has not touched. Settings last for one run, and this keeps
    /// them out of a save.
    base: Scene,
    settings: Vec<Setting>,
    library: Library,
    /// The file's content when it was last read or written.
    pub(crate) disk_key: Option<Key>,
    fault: Option<Diagnostic>,
    /// Unsaved edits to values that have since changed on disk too.
    conflicts: Vec<Edit>,
}

impl Document {
    /// A file that is missing or broken opens as an empty scene with a `fault`, and recovers on `reload`.
    pub fn open(path: &Path, settings: &[Setting], library: &Library) -> Self {
        let (file, scene) = SceneFile::placeholder(path);
        let (file, base, settings, library) = (Arc::new(file), scene.clone(), settings.to_vec(), library.clone());
        let mut document =
            Self { file, scene, base, settings, library, disk_key: None, fault: None, conflicts: Vec::new() };
        document.reload();
        document
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Why the file on disk cannot be used, if it cannot. The scene is then the last good one.
    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.as_ref()
    }

    pub fn conflicts(&self) -> &[Edit] {
        &self.conflicts
    }

    pub(crate) fn apply(&mut self, edit: &Edit) -> Result<(), String> {
        let before = self.scene.value(self.scene.find(&edit.entity)?, &edit.slot);
        self.scene.apply(edit)?;
        match self.scene.rival() {
            Some((_, cause)) => self.scene.apply(&Edit { value: before, ..edit.clone() }).and(Err(cause)),
            None => Ok(()),
        }
    }

    /// Looking around is saved with the scene, but is no reason to ask for a save.
    pub fn has_unsaved_edits(&self) -> bool {
        self.scene.edits_since(&self.base).iter().any(|edit| !self.moves_camera(edit))
    }

    pub(crate) fn moves_camera(&self, edit: &Edit) -> bool {
        self.scene.find(&edit.entity).is_ok_and(|entity| self.scene.get::<Camera>(entity).is_some())
    }

    /// Reads the file again. Unsaved edits are kept, and those that the file contradicts become `conflicts`.
    pub(crate) fn reload(&mut self) {
        let path = self.path().to_owned();
        let content =
            Files::default().read(&path, limits::SCENE_BYTES).map_err(|cause| Diagnostic::in_file(&path, cause));
        self.disk_key = content.as_ref().ok().map(|content| content.key);
        let loaded = content.and_then(|content| SceneFile::parse(&path, &content.bytes));
        let (file, base) =
            match loaded.and_then(|(file, scene)| self.with_settings(&file, scene).map(|scene| (file, scene))) {
                Ok(loaded) => loaded,
                Err(fault) => return self.fault = Some(fault),
            };

        let theirs = base.edits_since(&self.base);
        let mut scene = base.clone();
        let earlier = std::mem::take(&mut self.conflicts);
        for mine in self.scene.edits_since(&self.base) {
            let same_slot = |other: &Edit| (&other.entity, &other.slot) == (&mine.entity, &mine.slot);
            let is_contested =
                earlier.iter().any(same_slot) || theirs.iter().any(|edit| same_slot(edit) && *edit != mine);
            if self.moves_camera(&mine) {
                _ = (!is_contested).then(|| scene.apply(&mine));
            } else if scene.apply(&mine).is_err() || is_contested {
                self.conflicts.push(mine);
            }
        }
        (self.file, self.base, self.scene, self.fault) = (Arc::new(file), base, scene, None);
    }

    fn with_settings(&self, file: &SceneFile, mut scene: Scene) -> Result<Scene, Diagnostic> {
        for setting in &self.settings {
            let refuse = |cause: String| Diagnostic::in_file(file.path(), format!("{setting}: {cause}"));
            let (entity, _) = setting.entity(&scene).map_err(refuse)?;
            let shader = on_big_stack(|| {
                let mut inputs = Inputs { files: &mut Files::default(), library: &self.library, file, scene: &scene };
                inputs.role(entity).map(|role| UserShader::new(inputs.sources(entity, role)?, role))
            });
            let parameters = shader.iter().flatten().flat_map(|shader| &shader.parameters);
            let shapes: Vec<_> =
                parameters.clone().map(|parameter| (parameter.name.as_str(), &parameter.shape)).collect();
            let edit = match (setting.to_edit(&scene, &shapes), &shader) {
                // The name may well be a parameter of the shader that cannot be read.
                (Err(_), Some(Err(broken))) => return Err(broken.clone()),
                (edit, _) => edit.map_err(refuse)?,
            };
            let mut parameters =
                parameters.filter(|parameter| edit.slot == talweg_core::Slot::Parameter(parameter.name.clone()));
            if let (Some(parameter), Some(value)) = (parameters.next(), &edit.value) {
                parameter.encode(value).map_err(refuse)?;
            }
            scene.apply(&edit).map_err(refuse)?;
        }
        scene.rival().map_or(Ok(scene), |(_, cause)| Err(Diagnostic::in_file(file.path(), cause)))
    }

    /// Settles every conflict in favour of the unsaved edits, or of the file.
    pub(crate) fn resolve_conflicts(&mut self, keep_mine: bool) {
        for Edit { entity, slot, .. } in std::mem::take(&mut self.conflicts).into_iter().filter(|_| !keep_mine) {
            let value = self.base.find(&entity).ok().and_then(|found| self.base.value(found, &slot));
            _ = self.scene.apply(&Edit { entity, slot, value });
        }
    }

    pub(crate) fn save(&mut self) -> Result<(), Diagnostic> {
        // The watcher may not have spoken yet, and saving must never bury what someone else wrote.
        self.reload();
        let path = self.path().to_owned();
        let refuse = |cause: &str| Err(Diagnostic::in_file(&path, format!("not saved: {cause}")));
        match (&self.fault, &self.conflicts[..]) {
            (Some(_), _) if path.exists() => {
                refuse("the file on disk has an error; mend it, or save under another name")
            }
            (_, [_, ..]) => refuse("the file has changed on disk; choose which values to keep"),
            _ => self.write_to(&path),
        }
    }

    /// Saves under a new name. The files that the scene uses from within its own folder are copied along.
    pub(crate) fn save_as(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let companions = on_big_stack(|| crate::check::files_used(&self.file, &self.scene, &self.library));
        let (from, to) = (disk::folder_of(self.path()), disk::folder_of(path));
        let copies = companions.iter().filter_map(|companion| {
            let relative = companion.strip_prefix(from).ok()?;
            let is_within = relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            let (target, bytes) = (to.join(relative), std::fs::read(disk::in_any_case(companion)).ok()?);
            (is_within && std::fs::read(&target).ok().as_ref() != Some(&bytes)).then_some((target, bytes))
        });
        crate::templates::write_new(&copies.collect::<Vec<_>>())?;
        self.write_to(path)
    }

    fn write_to(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let (_, mut on_disk) = SceneFile::parse(path, self.file.text().as_bytes())?;
        for edit in self.scene.edits_since(&self.base) {
            on_disk.apply(&edit).map_err(|cause| Diagnostic::in_file(path, cause))?;
            // A value that the user has since tuned is no longer the command line's to set.
            self.settings.retain(|setting| !setting.names(&edit));
        }
        let (file, key) = self.file.save(&on_disk, path)?;
        (self.file, self.disk_key, self.base) = (Arc::new(file), Some(key), self.scene.clone());
        (self.fault, self.conflicts) = (None, Vec::new());
        Ok(())
    }
}
