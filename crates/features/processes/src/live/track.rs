//! One live entity, and its steps on the clock.

use std::sync::Arc;

use talweg_core::{Key, Keyed};
use talweg_fields::Grid;
use talweg_graph::{Checkpoint, Result};

use super::DeviceFrame;
use crate::ProcessState;
use crate::state::moved_land;

/// Times and steps are `f32`, in which three steps of 0.1 s can be a hair more than 0.3 s.
const TIME_TOLERANCE: f64 = 3e-7;

/// A time on the clock, and the steps that were done by then. Later steps are timed from it.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub time_secs: f64,
    pub steps_done: u64,
}

/// One live entity.
#[derive(Clone)]
pub(super) struct Track {
    /// The state as the stack left it.
    pub start: Keyed<Arc<ProcessState>>,
    /// The state as it was last read back.
    pub latest: Keyed<Arc<ProcessState>>,
    /// A state that is later than `latest`, and is only on the GPU.
    pub on_device: Option<Keyed<Arc<DeviceFrame>>>,
    pub origin: Origin,
}

impl Track {
    pub fn starting(start: &Keyed<Arc<ProcessState>>, time_secs: f64) -> Self {
        Self {
            start: start.clone(),
            latest: start.clone(),
            on_device: None,
            origin: Origin { time_secs, steps_done: start.steps_done },
        }
    }

    pub fn has_moved_on(&self) -> bool {
        self.key() != self.start.key
    }

    pub fn key(&self) -> Key {
        self.on_device.as_ref().map_or(self.latest.key, |frame| frame.key)
    }

    pub fn steps_done(&self) -> u64 {
        self.on_device.as_ref().map_or(self.latest.steps_done, |frame| frame.state.steps_done)
    }

    pub fn size_bytes(&self) -> usize {
        self.on_device.as_ref().map_or(self.latest.size_bytes(), |frame| frame.size_bytes())
    }

    /// Brings `latest` up to date. If that fails, the track stays at the older state.
    pub fn read_back(&mut self) -> Result<()> {
        if let Some(frame) = self.on_device.take() {
            // The fields of a state in main memory are rounded otherwise, and so must not share the frame's key.
            self.latest = Keyed { key: Key::of(&frame.key), value: Arc::new(frame.state.read_back()?) };
        }
        Ok(())
    }

    pub fn step_secs(&self) -> f64 {
        self.start.plan.clock_secs.0.into()
    }

    pub fn steps_due(&self, time_secs: f64) -> u64 {
        let elapsed_secs = time_secs * (1.0 + TIME_TOLERANCE) - self.origin.time_secs;
        self.origin.steps_done.saturating_add((elapsed_secs / self.step_secs()) as u64)
    }

    /// The time on the clock when so many steps are done.
    pub fn time_of(&self, steps: u64) -> f64 {
        self.origin.time_secs + (steps - self.origin.steps_done) as f64 * self.step_secs()
    }

    pub fn move_land(&self, land: &Grid) -> Option<Grid> {
        let before = self.start.height()?;
        let after = self.latest.height()?;
        Some(moved_land(land, talweg_fields::Region::whole(land.dims()), Some(&before), &after))
    }
}
