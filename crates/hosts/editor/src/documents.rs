//! Opening, saving, leaving and recovering scenes.

use std::path::{Path, PathBuf};

use talweg_core::{Key, paths};
use talweg_document::{Document, RecoveredWork};
use talweg_platform::disk;
use talweg_platform::disk::identity;
use talweg_scene::{Edit, Role, Slot};
use talweg_shader::Library;
use talweg_ui::{Panels, Prompt};

use crate::open_scene::OpenScene;
use crate::workspace::{RecoveryScope, Workspace};
use crate::{drafts, places};

impl Workspace {
    /// Adds the open scene to the recent ones, and offers to recover work that a crashed editor left behind.
    pub fn offer_recovery(&mut self, scope: RecoveryScope) {
        self.note_recent();
        self.recovered = None;
        let mut all_recovered = RecoveredWork::all_in(&places::autosaves()).into_iter();
        self.recovered =
            all_recovered.find(|recovered| scope == RecoveryScope::AnyScene || self.has_open(&recovered.scene_path));
        if let Some(RecoveredWork { scene_path, .. }) = &self.recovered {
            let name = if drafts::is_draft(scene_path) {
                "an untitled scene".to_owned()
            } else {
                scene_path.display().to_string()
            };
            self.panels.state.prompt = Some(Prompt::Recover(name));
        }
    }

    /// Whether `scene_path` is the open scene, even if its file has been deleted.
    fn has_open(&self, scene_path: &Path) -> bool {
        identity(scene_path) == identity(self.document().path())
    }

    fn note_recent(&mut self) {
        let path = disk::absolute(self.document().path());
        if self.has_home() && disk::is_taken(&path) {
            self.panels.layout.note_recent(&path.components().collect::<PathBuf>());
            places::write_layout(&self.panels.layout);
        }
    }

    /// Opens the scene at `path`, and discards the previous scene with any unsaved edits.
    pub fn open(&mut self, path: &Path) -> anyhow::Result<()> {
        let old_path = self.document().path().to_owned();
        let document = Document::open(path, &[], &self.jobs.options.library);
        self.losses.forget_all(&mut self.jobs.options);
        let old = std::mem::replace(&mut self.open_scene, OpenScene::new(document, &self.jobs)?);
        self.jobs.dispose(old);
        self.jobs.cancel_titled(crate::apply_command::VARIATIONS_JOB);
        let layout = std::mem::take(&mut self.panels.layout);
        self.panels = Panels::default();
        self.autosaved_key = Some(Key::default());
        self.panels.layout = layout;
        if paths::folder_of(&old_path) != paths::folder_of(path) {
            self.leave_draft(&old_path);
        }
        Ok(())
    }

    pub fn quit(&mut self) {
        self.wants_to_quit = true;
        self.autosave.note(None);
        self.leave_draft(&PathBuf::from(self.document().path()));
        places::write_layout(&self.panels.layout);
    }

    /// Deletes `scene` if it is an unchanged draft. A changed draft stays, and is listed with the recent scenes.
    fn leave_draft(&mut self, scene: &Path) {
        if drafts::is_draft(scene)
            && !drafts::remove_if_unchanged(&self.jobs.options.library, scene)
            && disk::is_taken(scene)
        {
            self.panels.layout.note_recent(scene);
            places::write_layout(&self.panels.layout);
        }
    }

    fn save_code(&mut self) -> anyhow::Result<()> {
        for file in self.panels.code.files.iter_mut().filter(|file| file.has_unsaved_edits()) {
            file.save()?;
        }
        Ok(())
    }

    /// Saves the code and the scene. If only code has edits, the scene's file is left alone, even after a camera move.
    pub fn save(&mut self) -> anyhow::Result<()> {
        let is_for_code = self.panels.code.has_unsaved_edits() && !self.document().has_unsaved_edits();
        self.save_code()?;
        if self.has_home() && !is_for_code {
            self.open_scene.session.change(Document::save)?;
        }
        Ok(())
    }

    /// Saves the scene under a new path. Unsaved code goes to the copied files, and the originals stay as they were.
    pub fn save_as(&mut self, path: &Path) -> anyhow::Result<()> {
        let old_path = self.document().path().to_owned();
        let was_sound = self.document().fault().is_none() && self.document().conflicts().is_empty();
        let left_behind = self.open_scene.session.change(|document| document.save_as(path))?;
        if left_behind.is_empty() && was_sound {
            drafts::move_to(&self.jobs.options.library, &old_path, paths::folder_of(path));
        }
        let names =
            left_behind.iter().map(|file| file.display().to_string()).reduce(|all, next| format!("{all}, {next}"));
        self.panels.state.notice = names
            .map(|names| format!("These use files outside the old folder, and so are used where they are: {names}"));
        for file in &mut self.panels.code.files {
            if left_behind.contains(&file.path) {
                continue;
            }
            let Ok(relative) = file.path.strip_prefix(paths::folder_of(&old_path)) else { continue };
            let copy = paths::folder_of(path).join(relative);
            if disk::is_taken(&copy) {
                file.path = copy;
            }
        }
        self.note_recent();
        self.save_code()
    }

    /// Restores or discards the recovered work. Changes made on disk since the autosave are merged in or raised as
    /// conflicts, as when a file changes under unsaved edits.
    pub fn recover(&mut self, is_wanted: bool) -> anyhow::Result<()> {
        let Some(recovered) = self.recovered.take() else { return Ok(()) };
        let is_open = self.has_open(&recovered.scene_path);
        if !is_wanted {
            if !is_open {
                self.leave_draft(&recovered.scene_path);
            }
            recovered.discard();
            return Ok(());
        }
        if !is_open {
            self.open(&recovered.scene_path)?;
            self.note_recent();
        }
        self.open_scene.session.change(|document| document.recover(&recovered.scene))?;
        let mut conflicted = None;
        for code in &recovered.code {
            // The path is rebuilt from the open scene's folder, so that it is recognised as the same file.
            let within = code.path.strip_prefix(paths::folder_of(&recovered.scene_path));
            let path = self.folder().join(within.unwrap_or(&code.path));
            if !disk::is_taken(&disk::in_any_case(&path)) {
                disk::write_bytes(&path, code.text.as_bytes())?;
            }
            let file = self.panels.code.open(&path, Some((1, 1)))?;
            file.recover(&code.text, code.base_text.as_deref());
            if file.has_conflict() {
                conflicted = Some(path);
            }
            self.panels.layout.reveal(talweg_ui::Pane::Code);
        }
        // Only the file in front shows its conflict prompt.
        if let Some(path) = conflicted {
            self.panels.code.open(&path, Some((1, 1)))?;
        }
        self.autosave.take_over(recovered);
        self.autosaved_key = Some(Key::default());
        Ok(())
    }

    /// Writes a starter shader for `entity`, and opens it. Returns the edit that assigns the shader to the entity.
    pub fn new_shader(&mut self, entity: &str, role: Role) -> anyhow::Result<Edit> {
        let path = disk::free_path(&self.document().resolve(&format!("{}.wgsl", paths::safe_stem(entity))));
        let scene = self.document().scene();
        let text = match scene.named(entity).and_then(|entity| scene.shaders().natural_process(entity)) {
            Some(kind) => Library::text_of(&format!("nature/{}", kind.name)),
            None => Library::starter(role.name),
        };
        disk::write_bytes(&path, text.as_bytes())?;
        self.panels.code.open(&path, None)?;
        Ok(Edit::set(
            entity,
            Slot::Shader,
            Some(path.file_name().unwrap_or_default().to_string_lossy().as_ref().into()),
        ))
    }
}
