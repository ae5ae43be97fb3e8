//! What the panels ask for.

use std::path::PathBuf;

use glam::Vec2;
use talweg_core::components::Heightmap;
use talweg_core::{Edit, Role, Stroke};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// One step of the history; or part of one, if the step before had the same `gesture`.
    Edit {
        label: String,
        edits: Vec<Edit>,
        gesture: Option<u64>,
    },
    /// The same, and gives the entity a new shader file to start from.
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
    /// Moves the camera, which the history passes over.
    Look(Vec<Edit>),
    /// The stroke under the hand, or `None` once it has ended.
    PreviewStroke(Option<Stroke>),
    Undo,
    Redo,

    /// From the template of this name.
    New(&'static str),
    Open(PathBuf),
    /// The code editor's files, and the scene if it has a home.
    Save,
    SaveAs(PathBuf),
    /// Fill the prompt's path from the system's file dialog.
    Browse(FilePurpose),
    Quit,
    ResolveConflicts {
        keep_mine: bool,
    },
    /// Take back, or else discard, the work that an editor left when it died.
    Recover(bool),
    /// A file, and a line and column to go to.
    OpenCode(PathBuf, Option<(usize, usize)>),

    Import(Box<ImportChoice>),
    Export,
    Screenshot(PathBuf),
    /// Draw a thumbnail with each of these edits. With none, stop.
    Vary(Vec<Edit>),
    CancelJob(usize),
    Cancel,
    Resume,

    SetView(String),
    SetPlaying(bool),
    SetSpeed(f32),
    Step,
    Reset,
    /// To the checkpoint that is nearest to this time.
    Seek(f32),
    /// On the live field of this name.
    PaintField(String, Stroke),
    /// What the simulation has done to the land.
    Keep,
    /// The field of this name, which is being shown.
    KeepField(String),
    /// Say what moving the scene to the newest version would change, and ask.
    OfferUpgrade,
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
    /// Or else it takes the place of the land.
    pub is_stamp: bool,
    /// The fields that say how to read it.
    pub settings: Heightmap,
    pub cell_meters: Option<f32>,
    /// The heights of black and white.
    pub range_meters: Option<Vec2>,
    /// Why the last try failed.
    pub failure: Option<String>,
}
