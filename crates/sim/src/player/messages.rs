//! What a player is told, and what it tells.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use talweg_core::{Budget, Stroke};
use talweg_fields::FieldId;
use talweg_graph::BuildError;
use talweg_processes::Totals;

use crate::{Changes, SimulationFrame, SimulationSetup};

pub enum PlayerCommand {
    Follow(Box<SimulationSetup>),
    /// Seconds of the scene for each real one. 0 pauses.
    Pace(f32),
    Step,
    Reset,
    /// To the checkpoint that is nearest to this time.
    Seek(f32),
    Paint(FieldId, Box<Stroke>),
    /// Whether frames are to have the water's depths as a grid.
    ReadDepths(bool),
    /// Sends the run as it stands, for an export, and plays on.
    Capture(Sender<SimulationFrame>),
    /// Pauses, and sends how far the land has moved since the last `CarvingKept`.
    KeepCarving(Sender<Changes>),
    /// What `KeepCarving` sent is part of the scene from this revision on, as a heightmap of this file.
    CarvingKept {
        revision: u64,
        file: String,
    },
}

#[derive(Clone, Default)]
pub struct Playback {
    pub frame: SimulationFrame,
    /// At each of some times, the last being now.
    pub budgets: Vec<(f64, Budget)>,
    pub totals: Arc<Totals>,
    /// The times that `Seek` can go to, besides now.
    pub checkpoints_secs: Vec<f32>,
    /// The device has failed it, and it starts afresh at the next command.
    pub failure: Option<Arc<BuildError>>,
}
