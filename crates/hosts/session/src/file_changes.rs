//! Watching a plan's files, and holding back the errors of a save that may not be over.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use talweg_core::{Diagnostic, FileVersion, limits};
use talweg_engine::Plan;
use talweg_platform::{ChangedFiles, Instant, Watcher};

use crate::Options;
use crate::messages::{Mailbox, Message, NumberedRequest};

/// How long an error in a file that has just changed is held back, in case the rest of the save is still to come.
const GRACE_FOR_ERRORS: Duration = Duration::from_millis(200);

pub struct FileChanges {
    watcher: Option<Watcher>,
    /// The files as the latest plan read them.
    planned: BTreeMap<PathBuf, FileVersion>,
    /// Since when an error in the latest save has been held back.
    error_held_since: Option<Instant>,
}

impl FileChanges {
    pub fn new(options: &Options, mailbox: Mailbox) -> std::io::Result<Self> {
        let watch = || Watcher::new(options.polls, move |changed| mailbox.send(Message::FilesChanged(changed)));
        Ok(Self { watcher: options.watches.then(watch).transpose()?, planned: BTreeMap::new(), error_held_since: None })
    }

    pub fn track(&mut self, plan: &Plan, asked: &NumberedRequest) {
        if let Some(watcher) = &self.watcher {
            self.planned.clone_from(&plan.files);
            let scene_file = FileVersion { key: asked.disk_key, limit_bytes: limits::SCENE_BYTES };
            self.planned.insert(asked.request.file.path().to_owned(), scene_file);
            watcher.track(self.planned.clone());
        }
    }

    /// The changes that the latest plan lacks. A plan may read a save before the watcher reports it.
    pub fn unplanned(&self, mut changed: ChangedFiles) -> Vec<PathBuf> {
        changed.retain(|path, key| self.planned.get(path).is_none_or(|planned| planned.key != *key));
        changed.into_keys().collect()
    }

    pub fn note_save(&mut self) {
        self.error_held_since = None;
    }

    /// How much longer to wait before showing a plan that follows a save, if it has errors.
    pub fn grace_left(&mut self, plan: &Plan) -> Option<Duration> {
        if !plan.findings.diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        GRACE_FOR_ERRORS.checked_sub(self.error_held_since.get_or_insert_with(Instant::now).elapsed())
    }
}
