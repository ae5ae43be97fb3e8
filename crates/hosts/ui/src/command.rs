//! What the panels ask for.

use std::path::PathBuf;

use glam::Vec2;
use talweg_scene::components::Heightmap;
use talweg_scene::{Edit, Role, Stroke};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// One step of the history; or part of one, if the step before had the same `gesture`.
    Edit {
        label: String,
        edits: Vec<Edit>,
        gesture: Option<u64>,
    },
    /// Applies edits as `Edit` does, and gives the entity a new shader file to start from.
    EditWithShader {
        label: String,
        edits: Vec<Edit>,
        entity: String,
        role: Role,
    },
    /// Turns the `range_mask` or `material` of this name into a shader.
    ShowAsCode(String),
    SavePreset {
        name: String,
        entities: Vec<String>,
    },
    AddPreset(String),
    /// Moves the camera, without recording the edits in the history.
    Look(Vec<Edit>),
    /// Previews the stroke that is being drawn. `None` ends the preview.
    PreviewStroke(Option<Stroke>),
    Undo,
    Redo,

    /// Starts a scene from the template of this name.
    New(&'static str),
    Open(PathBuf),
    /// Saves the code editor's files, and the scene unless it is a draft.
    Save,
    SaveAs(PathBuf),
    /// Fills the prompt's path from the system's file dialog.
    Browse(FilePurpose),
    Quit,
    ResolveConflicts {
        keep_mine: bool,
    },
    /// Restores (`true`) or discards (`false`) the unsaved work that a crashed editor left.
    Recover(bool),
    /// Opens a file in the code editor, at a line and column if they are given.
    OpenCode(PathBuf, Option<(usize, usize)>),

    Import(Box<ImportChoice>),
    Export,
    Screenshot(PathBuf),
    /// Copies a link that holds the scene, or writes it as one file if it is too large for that.
    Share,
    /// Draws a thumbnail of the scene with each of these edits. An empty list stops the drawing.
    Vary(Vec<Edit>),
    CancelJob(usize),
    Cancel,
    Resume,

    SetView(String),
    SetPlaying(bool),
    SetSpeed(f32),
    Step,
    Reset,
    /// Moves the simulation to the checkpoint that is nearest to this time, in seconds.
    Seek(f32),
    /// Paints a stroke on the live field of this name.
    PaintField(String, Stroke),
    /// Turns the simulation's changes to the land into a layer.
    Keep,
    /// Writes the shown field of this name to a file, and adds it to the scene.
    KeepField(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePurpose {
    Open,
    SaveAs,
    Screenshot,
    Import,
    ExportFolder,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportChoice {
    pub path: String,
    /// Whether the heightmap is added to the land as a stamp, instead of replacing the land.
    pub is_stamp: bool,
    /// The settings that say how to read the file.
    pub settings: Heightmap,
    pub cell_meters: Option<f32>,
    /// The heights of black and white.
    pub range_meters: Option<Vec2>,
    /// Why the last try failed.
    pub failure: Option<String>,
}
