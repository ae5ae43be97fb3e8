//! The checkpoints that a simulation can go back to.

use talweg_graph::Result;

use crate::Runtime;
use crate::runtime::Snapshot;

/// The memory that checkpoints may take: a quarter of what the stack's cache may hold.
pub const TIMELINE_BUDGET_BYTES: usize = 512 << 20;
const MAX_CHECKPOINTS: usize = 256;
const FIRST_INTERVAL_SECS: f64 = 0.25;

/// The checkpoints of one run. When the timeline is full, every other checkpoint is dropped and the interval grows, so
/// that the checkpoints always span the whole run.
pub struct Timeline {
    /// The checkpoints, earliest first.
    checkpoints: Vec<Snapshot>,
    interval_secs: f64,
    budget_bytes: usize,
}

impl Timeline {
    pub fn new(budget_bytes: usize) -> Self {
        Self { checkpoints: Vec::new(), interval_secs: FIRST_INTERVAL_SECS, budget_bytes }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.budget_bytes);
    }

    pub fn times_secs(&self) -> Vec<f32> {
        self.checkpoints.iter().map(|checkpoint| checkpoint.time_secs as f32).collect()
    }

    pub fn size_bytes(&self) -> usize {
        self.checkpoints.iter().map(Snapshot::size_bytes).sum()
    }

    /// Drops the checkpoints from `time_secs` on. Call it when the state at that time has changed.
    pub fn forget_from(&mut self, time_secs: f64) {
        self.checkpoints.retain(|checkpoint| checkpoint.time_secs < time_secs);
    }

    /// Replaces the checkpoint at time 0, if there is one, with the runtime's state. The runtime must be at time 0.
    pub fn replace_start(&mut self, runtime: &mut Runtime) -> Result<()> {
        if let Some(start) = self.checkpoints.first_mut()
            && start.time_secs == 0.0
        {
            *start = runtime.snapshot()?;
        }
        Ok(())
    }

    /// Adds a checkpoint if one is due. Call it before the runtime runs on: it also drops any later checkpoints,
    /// since the new run may differ from the one that made them.
    pub fn record(&mut self, runtime: &mut Runtime) -> Result<()> {
        self.forget_from(runtime.time_secs().next_up());
        self.add(runtime, self.interval_secs)
    }

    /// Goes to the checkpoint that is nearest to a time. The latest state is saved first, so that there is a way back.
    pub fn seek(&mut self, runtime: &mut Runtime, time_secs: f64) -> Result<()> {
        self.add(runtime, 0.0)?;
        let distance = |checkpoint: &Snapshot| (checkpoint.time_secs - time_secs).abs();
        let nearest = self.checkpoints.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        match nearest {
            Some(nearest) if nearest.time_secs != runtime.time_secs() => runtime.restore(nearest),
            _ => Ok(()),
        }
    }

    fn add(&mut self, runtime: &mut Runtime, least_gap_secs: f64) -> Result<()> {
        let last_secs = self.checkpoints.last().map_or(f64::MIN, |last| last.time_secs);
        if self.interval_secs.is_infinite() || runtime.time_secs() <= last_secs + least_gap_secs {
            return Ok(());
        }
        self.checkpoints.push(runtime.snapshot()?);
        while self.checkpoints.len() > MAX_CHECKPOINTS || self.size_bytes() > self.budget_bytes {
            self.thin_out();
        }
        Ok(())
    }

    /// Drops every other checkpoint, but keeps the first and the last. If there is no room even for those two, the
    /// timeline keeps no checkpoints from then on.
    fn thin_out(&mut self) {
        let [first, _, .., last] = &self.checkpoints[..] else {
            self.checkpoints = Vec::new();
            self.interval_secs = f64::INFINITY;
            return;
        };
        let span_secs = last.time_secs - first.time_secs;
        let count = self.checkpoints.len();
        for (index, checkpoint) in std::mem::take(&mut self.checkpoints).into_iter().enumerate() {
            if index % 2 == 0 || index + 1 == count {
                self.checkpoints.push(checkpoint);
            }
        }
        self.interval_secs = span_secs / (self.checkpoints.len() - 1) as f64;
    }
}
