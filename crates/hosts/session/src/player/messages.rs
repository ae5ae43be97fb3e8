//! The commands that a player takes, and the state that it publishes.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use talweg_fields::{FieldId, WaterBudget};
use talweg_graph::BuildError;
use talweg_processes::Totals;
use talweg_runtime::{Frame, RuntimeSetup};
use talweg_scene::Stroke;

use crate::Changes;

pub enum PlayerCommand {
    Follow(Box<RuntimeSetup>),
    /// Sets the speed, in seconds of the scene for each real second. 0 pauses.
    Pace(f32),
    Step,
    Reset,
    /// Goes to the checkpoint that is nearest to this time.
    Seek(f32),
    Paint(FieldId, Box<Stroke>),
    /// Names the built-in field that the user is looking at, which frames are then to have.
    Show(Option<FieldId>),
    /// Sends the run as it stands, for an export, and plays on.
    Capture(Sender<Frame>),
    /// Pauses, and sends how far the land has moved since the last `CarvingKept`.
    KeepCarving(Sender<Changes>),
    /// Reports that what `KeepCarving` sent is part of the scene from `revision` on, as a heightmap that reads `file`.
    CarvingKept {
        revision: u64,
        file: String,
    },
}

#[derive(Clone, Default)]
pub struct Playback {
    pub frame: Frame,
    /// The history of the water's budget, as pairs of time in seconds and budget. The last pair is for now.
    pub budgets: Vec<(f64, WaterBudget)>,
    pub totals: Arc<Totals>,
    /// The times that `Seek` can go to, besides now.
    pub checkpoints_secs: Vec<f32>,
    /// The device error that ended the run, if any. The player starts afresh at the next command.
    pub failure: Option<Arc<BuildError>>,
}
