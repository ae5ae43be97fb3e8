//! What all panels share.

use std::collections::BTreeSet;
use std::path::Path;

use talweg_scene::components::{Export, Layer};
use talweg_scene::{Edit, Entity, Scene};

use crate::{Command, FilePurpose, ImportChoice};

#[derive(Default)]
pub struct UiState {
    /// The entity to select from the next frame on. A new or renamed entity is not in the scene till then.
    pub selected: Option<String>,
    /// The entity that this frame shows as selected.
    pub(crate) selection: Option<Entity>,
    /// The names in a multiple selection. The set is cleared once `selected` is not in it.
    pub(crate) group: BTreeSet<String>,
    /// The step after which the land is shown. `None` shows the whole stack.
    pub(crate) last_step: Option<String>,
    /// The agent or spawned entity that has been picked.
    pub(crate) individual: Option<Individual>,
    pub prompt: Option<Prompt>,
    /// A message such as the last background job's result, shown until it is dismissed.
    pub notice: Option<String>,
    pub(crate) commands: Vec<Command>,
    /// The id of the press, while a pointer button is held. Edits with the same id are undone together.
    pub(crate) gesture: Option<u64>,
}

impl UiState {
    pub(crate) fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub(crate) fn send_if(&mut self, is_asked: bool, command: Command) {
        if is_asked {
            self.send(command);
        }
    }

    pub(crate) fn edit(&mut self, label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        self.send(Command::Edit { label: label.into(), edits: edits.into_iter().collect(), gesture: self.gesture });
    }

    pub(crate) fn select_only(&mut self, name: String) {
        self.group.clear();
        self.individual = None;
        self.selected = Some(name);
    }

    pub(crate) fn select_individual(&mut self, individual: Individual) {
        self.select_only(individual.entity.clone());
        self.individual = Some(individual);
    }

    /// The selected entities, in the scene's order.
    pub(crate) fn all_selected(&self, scene: &Scene) -> Vec<Entity> {
        if self.group.is_empty() {
            return Vec::from_iter(self.selection);
        }
        scene.entities().filter(|&entity| self.group.contains(&scene.name(entity))).collect()
    }

    /// Sets `selection` for this frame. It defaults to the first layer, which is what most people came to tune.
    pub(crate) fn find_selection(&mut self, scene: &Scene) {
        if self.selected.as_ref().is_none_or(|name| !self.group.contains(name)) {
            self.group.clear();
        }
        self.individual.take_if(|individual| self.selected.as_ref() != Some(&individual.entity));
        self.last_step.take_if(|name| !scene.has_entity(name));
        let chosen = self.selected.as_ref().and_then(|name| scene.named(name));
        self.selection =
            chosen.or_else(|| scene.each::<Layer>().map(|(entity, _)| entity).chain(scene.entities()).next());
    }
}

/// One agent of an entity, or one copy that has been spawned of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    pub entity: String,
    pub id: u32,
    pub is_agent: bool,
    /// Whether the camera keeps it in the middle of the picture.
    pub is_followed: bool,
}

/// A question that must be answered before anything else.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Start,
    /// Asks for a path. It can be typed, since not every Linux desktop has a file dialog to offer.
    File {
        purpose: FilePurpose,
        path: String,
        is_new: bool,
    },
    Import(Box<ImportChoice>),
    Export(Export),
    /// Confirms a command that would drop unsaved edits. With no such edits, the command is sent at once.
    Leave(Command),
    /// Offers to recover the unsaved work that a crashed editor left. Holds the scene's name.
    Recover(String),
    /// Asks what to call a preset of the selected entities.
    Preset {
        name: String,
        is_new: bool,
    },
    Shortcuts,
    Failure(String),
}

impl Prompt {
    /// Fills in the prompt's path with the result of the system's file dialog.
    pub fn set_path(&mut self, chosen: &Path) {
        match self {
            Self::File { path, .. } | Self::Export(Export { path, .. }) => *path = chosen.display().to_string(),
            Self::Import(choice) => choice.path = chosen.display().to_string(),
            _ => {}
        }
    }
}
