//! What all panels share.

use std::collections::BTreeSet;
use std::path::Path;

use talweg_core::components::{Export, Layer};
use talweg_core::{Edit, Entity, Scene, Upgrade};

use crate::{Command, FilePurpose, ImportChoice};

#[derive(Default)]
pub struct UiState {
    /// The entity to select from the next frame on. One that is being added or renamed is not in the scene till then.
    pub selected: Option<String>,
    /// What this frame shows as selected.
    pub(crate) selection: Option<Entity>,
    /// Several that were chosen together. They count while `selected` is among them.
    pub(crate) group: BTreeSet<String>,
    /// The step as of which the land is shown, if not the last.
    pub(crate) last_step: Option<String>,
    pub prompt: Option<Prompt>,
    /// What came of the last background job, until it is dismissed.
    pub notice: Option<String>,
    pub(crate) commands: Vec<Command>,
    /// While a button is held: which press of the run it is.
    pub(crate) gesture: Option<u64>,
}

impl UiState {
    pub(crate) fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub(crate) fn send_if(&mut self, is_asked: bool, command: Command) {
        self.commands.extend(is_asked.then_some(command));
    }

    pub(crate) fn edit(&mut self, label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        self.send(Command::Edit { label: label.into(), edits: edits.into_iter().collect(), gesture: self.gesture });
    }

    pub(crate) fn select_only(&mut self, name: String) {
        self.group.clear();
        self.selected = Some(name);
    }

    /// In the scene's order.
    pub(crate) fn all_selected(&self, scene: &Scene) -> Vec<Entity> {
        match self.group.is_empty() {
            true => Vec::from_iter(self.selection),
            false => scene.entities().filter(|&entity| self.group.contains(&scene.name(entity))).collect(),
        }
    }

    /// With nothing chosen, the first layer stands in, since that is what most people came to tune.
    pub(crate) fn find_selection(&mut self, scene: &Scene) {
        if self.selected.as_ref().is_none_or(|name| !self.group.contains(name)) {
            self.group.clear();
        }
        self.last_step.take_if(|name| !scene.has_entity(name));
        let chosen = self.selected.as_ref().and_then(|name| scene.named(name));
        self.selection =
            chosen.or_else(|| scene.each::<Layer>().map(|(entity, _)| entity).chain(scene.entities()).next());
    }
}

/// A question that must be answered before anything else.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Start,
    /// The path can be typed, since not every Linux desktop has a file dialog to offer.
    File {
        purpose: FilePurpose,
        path: String,
        is_new: bool,
    },
    Import(Box<ImportChoice>),
    Export(Export),
    /// A command that would drop unsaved edits. With none to drop, it is given at once.
    Leave(Command),
    /// Of the work that an editor left when it died: what scene it was.
    Recover(String),
    Upgrade(Upgrade),
    /// What to call a preset of the selected entities.
    Preset {
        name: String,
        is_new: bool,
    },
    Shortcuts,
    Failure(String),
}

impl Prompt {
    /// Takes what the system's file dialog gave.
    pub fn set_path(&mut self, chosen: &Path) {
        match self {
            Self::File { path, .. } | Self::Export(Export { path, .. }) => *path = chosen.display().to_string(),
            Self::Import(choice) => choice.path = chosen.display().to_string(),
            _ => {}
        }
    }
}
