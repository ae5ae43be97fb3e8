//! Opening, saving, leaving and recovering scenes.

use std::path::{Path, PathBuf};

use talweg_core::{Edit, Key, Role, Slot, disk};
use talweg_document::{Document, RecoveredWork};
use talweg_shader::{Library, identity};
use talweg_ui::{Panels, Prompt};

use super::live::Live;
use super::workspace::Workspace;
use super::{drafts, places};

impl Workspace {
    /// Notes the scene as recent, and offers what a dead editor left of it, or with `offers_any`, of any scene.
    pub fn offer_recovery(&mut self, offers_any: bool) {
        self.note_recent();
        self.recovered = None;
        let mut all_recovered = RecoveredWork::all_in(&places::autosaves()).into_iter();
        self.recovered = all_recovered.find(|recovered| offers_any || self.has_open(&recovered.scene_path));
        if let Some(RecoveredWork { scene_path, .. }) = &self.recovered {
            let name = if drafts::is_draft(scene_path) {
                "an untitled scene".to_owned()
            } else {
                scene_path.display().to_string()
            };
            self.panels.state.prompt = Some(Prompt::Recover(name));
        }
    }

    /// Also if the file has gone.
    fn has_open(&self, scene_path: &Path) -> bool {
        identity(scene_path) == identity(self.document().path())
    }

    fn note_recent(&mut self) {
        if let Some(path) =
            std::path::absolute(self.document().path()).ok().filter(|path| self.has_home() && path.exists())
        {
            self.panels.layout.note_recent(&path.components().collect::<std::path::PathBuf>());
            places::write_layout(&self.panels.layout);
        }
    }

    /// Drops the open scene, unsaved edits and all.
    pub fn open(&mut self, path: &Path) -> anyhow::Result<()> {
        let old_path = self.document().path().to_owned();
        let document = Document::open(path, &[], &self.jobs.options.library);
        self.losses.forget_all(&mut self.jobs.options);
        let old = std::mem::replace(&mut self.live, Live::new(document, &self.jobs)?);
        self.jobs.dispose(old);
        self.jobs.cancel_titled(super::apply_command::VARYING);
        let layout = std::mem::take(&mut self.panels.layout);
        (self.panels, self.noted) = (Panels::default(), Some(Default::default()));
        self.panels.layout = layout;
        if disk::folder_of(&old_path) != disk::folder_of(path) {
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

    /// A draft whose files have been changed stays, and is listed with the recent scenes.
    fn leave_draft(&mut self, scene: &Path) {
        if drafts::is_draft(scene) && !drafts::remove_if_unchanged(&self.jobs.options.library, scene) && scene.exists()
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

    /// Saving code alone leaves the scene's file as it is, even if the camera has moved.
    pub fn save(&mut self) -> anyhow::Result<()> {
        let is_for_code = self.panels.code.has_unsaved_edits() && !self.document().has_unsaved_edits();
        self.save_code()?;
        if self.has_home() && !is_for_code {
            self.live.session.change(Document::save)?;
        }
        Ok(())
    }

    /// Unsaved code goes to the copies, and the files that are left behind stay as they were.
    pub fn save_as(&mut self, path: &Path) -> anyhow::Result<()> {
        let old_path = self.document().path().to_owned();
        let was_sound = self.document().fault().is_none() && self.document().conflicts().is_empty();
        let left_behind = self.live.session.change(|document| document.save_as(path))?;
        if left_behind.is_empty() && was_sound {
            drafts::move_to(&self.jobs.options.library, &old_path, disk::folder_of(path));
        }
        let names =
            left_behind.iter().map(|file| file.display().to_string()).reduce(|all, next| format!("{all}, {next}"));
        self.panels.state.notice = names
            .map(|names| format!("These use files outside the old folder, and so are used where they are: {names}"));
        for file in &mut self.panels.code.files {
            let within =
                file.path.strip_prefix(disk::folder_of(&old_path)).ok().filter(|_| !left_behind.contains(&file.path));
            if let Some(copy) = within.map(|within| disk::folder_of(path).join(within)).filter(|copy| copy.exists()) {
                file.path = copy;
            }
        }
        self.note_recent();
        self.save_code()
    }

    /// What has changed on disk since is merged in or asked about, as when it changes under unsaved edits.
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
        self.live.session.change(|document| document.recover(&recovered.scene))?;
        let mut contested = None;
        for code in &recovered.code {
            // Spelt as this run spells it, so that it is known for the same file.
            let within = code.path.strip_prefix(disk::folder_of(&recovered.scene_path));
            let path = self.folder().join(within.unwrap_or(&code.path));
            if !disk::in_any_case(&path).exists() {
                disk::write_bytes(&path, code.text.as_bytes())?;
            }
            let file = self.panels.code.open(&path, Some((1, 1)))?;
            file.recover(&code.text, code.base_text.as_deref());
            if file.has_conflict() {
                contested = Some(path);
            }
            self.panels.layout.reveal(talweg_ui::Pane::Code);
        }
        // Only the file in front shows its question.
        if let Some(path) = contested {
            self.panels.code.open(&path, Some((1, 1)))?;
        }
        self.autosave.take_over(recovered);
        self.noted = Some(Key::default());
        Ok(())
    }

    /// Writes a starter for `entity`, and opens it. Returns the edit that gives it to the entity.
    pub fn new_shader(&mut self, entity: &str, role: Role) -> anyhow::Result<Edit> {
        let path = disk::free_path(&self.document().resolve(&format!("{}.wgsl", disk::safe_stem(entity))));
        let scene = self.document().scene();
        let text = match scene.named(entity).and_then(|entity| scene.natural_process(entity)) {
            Some(kind) => Library::text_of(&format!("nature/{}", kind.name)),
            None => Library::starter(talweg_shader::stem_of(role)),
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
