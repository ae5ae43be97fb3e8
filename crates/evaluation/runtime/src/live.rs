//! What runs under the clock. Running water is one such part of a scene, and live solvers and agents are another.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use talweg_core::Key;
use talweg_fields::{Dims, FieldId, Grid, SharedGrid};
use talweg_gpu::Gpu;
use talweg_graph::{Checkpoint, Context, FieldSet, Result};
use talweg_loader::Memo;
use talweg_scene::Stroke;

use crate::{RuntimeWorld, Schema, Tick};

/// All that a part needs in order to run. Its type is the part's kind, and a scene has one part of each kind at most.
pub trait LiveSetup: Any + Send + Sync {
    /// `water` is the running water, if another part has any.
    fn start(&self, gpu: &Gpu, now: Now, water: Option<WaterMaps>) -> Result<Box<dyn Live>>;

    fn is_same_as(&self, other: &dyn LiveSetup) -> bool;

    /// Whether the part moves the clock in whole ticks. The clock starts again when such a part comes or goes.
    fn sets_ticks(&self) -> bool {
        false
    }

    /// What users' systems work on, for the part that runs them. It steps after the parts whose fields it reads.
    fn schema(&self) -> Option<&Arc<Schema>> {
        None
    }

    /// Whether the clock can go on, when this setup takes the place of `older`.
    fn keeps_clock(&self, _older: &dyn LiveSetup) -> bool {
        true
    }
}

/// The clock and the world, as a part sees them.
pub struct Now<'a> {
    pub time_secs: f64,
    pub world: &'a mut RuntimeWorld,
}

/// A part is asked to run up to a time.
pub struct Step<'a> {
    pub end_secs: f64,
    /// When, on the context's clock, to stop early. A part always makes some progress.
    pub deadline: Option<Duration>,
    /// What the systems ask for. It is given only to the part that sets the ticks.
    pub tick: Option<&'a Tick>,
    pub world: &'a mut RuntimeWorld,
    /// The parts that have already made this tick's step.
    pub earlier: &'a [&'a dyn Live],
    pub context: Context<'a>,
}

/// Whether a part has kept its past through a change of the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuity {
    Continued,
    /// Earlier checkpoints are void.
    Restarted,
}

/// Running water, as textures of depth and velocity that other parts can sense.
#[derive(Clone)]
pub struct WaterMaps {
    pub dims: Dims,
    pub running: wgpu::TextureView,
    pub with_sea: wgpu::TextureView,
}

/// Adds changes of height to a buffer that has two floats for each sample of the water's grid, the height first.
pub type AddHeights<'a> = &'a dyn Fn(&mut wgpu::CommandEncoder, &wgpu::Buffer);

/// A part that is running. Its state stays on the GPU.
pub trait Live: Any + Send {
    /// Runs up to the step's end. Returns the time reached, which is earlier only if the deadline has passed.
    fn step(&mut self, step: Step) -> Result<f64>;

    /// The part as it is now. Later steps leave the result alone.
    fn fields(&mut self, request: &FieldsRequest) -> Result<Arc<dyn LiveFields>>;

    fn checkpoint(&mut self) -> Result<Arc<dyn Checkpoint>>;

    /// Goes back to one of this kind's checkpoints. The scene and the code stay those of now.
    fn restore(&mut self, saved: &dyn Checkpoint, now: Now) -> Result<()>;

    /// Takes in a changed scene, and keeps as much as it can. `setup` is of this part's kind.
    fn follow(&mut self, setup: &dyn LiveSetup, now: Now) -> Result<Continuity>;

    /// Refuses a run that would all but never end.
    fn check_run(&self, from_secs: f64, to_secs: f64) -> Result<()>;

    /// The length of a tick, for the part that sets the ticks.
    fn tick_secs(&self) -> Option<f64> {
        None
    }

    /// When the next step ends, for a part that keeps its own pace.
    fn next_step_secs(&self) -> Option<f64> {
        None
    }

    /// After a shader's error, goes back to the last state that was sound.
    fn recover(&mut self, _time_secs: f64) -> Result<()> {
        Ok(())
    }

    /// One of the part's fields as it is now, in main memory, if it has that field.
    fn read_field(&self, _field: &FieldId) -> Result<Option<Arc<Grid>>> {
        Ok(None)
    }

    /// Changes a field under a brush, if the part has that field.
    fn paint(&mut self, _field: &FieldId, _stroke: &Stroke) -> Result<()> {
        Ok(())
    }

    // Parts meet in the water and in the ground.

    /// The part's water as it is now, if it has any. The textures are the same ones each time.
    fn share_water(&mut self) -> Result<Option<WaterMaps>> {
        Ok(None)
    }

    fn senses_water(&self) -> bool {
        false
    }

    /// Counts up whenever a step changes the heights that `add_height_changes` gives. `None` if it gives none.
    fn height_revision(&self) -> Option<u64> {
        None
    }

    /// Called before `add_height_changes`.
    fn prepare_height_changes(&mut self) -> Result<()> {
        Ok(())
    }

    /// An `AddHeights` for this part.
    fn add_height_changes(&self, _encoder: &mut wgpu::CommandEncoder, _bed: &wgpu::Buffer) {}

    /// Runs from now on over the land as the other parts have moved it.
    fn shift_bed(&mut self, _add_heights: AddHeights) -> Result<()> {
        Ok(())
    }
}

/// What a frame is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUse {
    /// One picture of many. Nothing is read back that the picture can do without.
    Playing,
    /// A picture that stays, and whose fields may be looked at.
    Still,
    /// Fields in main memory, which another device can use.
    Export,
}

pub struct FieldsRequest<'a> {
    pub frame_use: FrameUse,
    /// The built-in field that the user is looking at, if any.
    pub shown: Option<&'a FieldId>,
    pub time_secs: f64,
    pub world: &'a RuntimeWorld,
    /// The fields of the parts that step before this one.
    pub earlier: &'a [Arc<dyn LiveFields>],
}

/// What an overlay has done to `height`, apart from what it has already seen to.
#[derive(Clone, Copy)]
pub enum LandChange {
    None,
    InMemory,
    /// The new heights are on the GPU. They differ from the old by no less and no more than this.
    OnDevice {
        least_meters: f32,
        most_meters: f32,
    },
}

/// One part at one moment.
pub trait LiveFields: Any + Send + Sync {
    /// The key of all that `overlay` depends on.
    fn key(&self) -> Option<Key>;

    /// Whether the part has run or been painted since it started.
    fn has_moved_on(&self) -> bool;

    fn has_moved_land(&self) -> bool;

    /// Puts the part's own values in place of the `wanted` fields of the finished land.
    fn overlay(&self, fields: &mut FieldSet, wanted: &BTreeSet<FieldId>, memo: &mut Memo) -> Result<LandChange>;

    /// The counts and sums that a series has of this part, by name.
    fn totals(&self) -> Result<Vec<(String, f64)>> {
        Ok(Vec::new())
    }

    /// Adds the part's change of height to `heights`, which may be on any grid, for a later part to stand on.
    fn move_land(&self, heights: SharedGrid) -> SharedGrid {
        heights
    }
}

/// Views a setup, a checkpoint or fields as the type that they are known to have.
pub fn downcast<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("the runtime gives a part only what is of its own kind")
}
