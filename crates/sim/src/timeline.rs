//! The checkpoints that a simulation can go back to.

use talweg_graph::Result;

use crate::Simulator;
use crate::simulator::TimelineSnapshot;

/// A quarter of what the stack's cache may hold.
pub const TIMELINE_BUDGET_BYTES: usize = 512 << 20;
const MAX_CHECKPOINTS: usize = 256;
const FIRST_INTERVAL_SECS: f64 = 0.25;

/// When it is full, every other checkpoint goes and the interval grows, so that it always spans the whole run.
pub struct Timeline {
    /// In order of time.
    checkpoints: Vec<TimelineSnapshot>,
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
        self.checkpoints.iter().map(TimelineSnapshot::size_bytes).sum()
    }

    /// For when the state at this time has changed, and so all that followed from it is void.
    pub fn forget_from(&mut self, time_secs: f64) {
        self.checkpoints.retain(|checkpoint| checkpoint.time_secs < time_secs);
    }

    /// Puts the simulator's state, which must be that of time 0, in the place of the checkpoint there, if there is one.
    pub fn replace_start(&mut self, simulator: &mut Simulator) -> Result<()> {
        if let Some(start) = self.checkpoints.first_mut().filter(|first| first.time_secs == 0.0) {
            *start = simulator.checkpoint()?;
        }
        Ok(())
    }

    /// Call it before the simulator runs on, which makes another future than any that it has come back from.
    pub fn record(&mut self, simulator: &mut Simulator) -> Result<()> {
        self.forget_from(simulator.time_secs().next_up());
        self.add(simulator, self.interval_secs)
    }

    /// Goes to the checkpoint that is nearest to a time. The latest state is saved first, so that there is a way back.
    pub fn seek(&mut self, simulator: &mut Simulator, time_secs: f64) -> Result<()> {
        self.add(simulator, 0.0)?;
        let distance = |checkpoint: &TimelineSnapshot| (checkpoint.time_secs - time_secs).abs();
        let nearest = self.checkpoints.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest
            .filter(|nearest| nearest.time_secs != simulator.time_secs())
            .map_or(Ok(()), |own| simulator.restore(own))
    }

    fn add(&mut self, simulator: &mut Simulator, least_gap_secs: f64) -> Result<()> {
        let last_secs = self.checkpoints.last().map_or(f64::MIN, |last| last.time_secs);
        if self.interval_secs.is_infinite() || simulator.time_secs() <= last_secs + least_gap_secs {
            return Ok(());
        }
        self.checkpoints.push(simulator.checkpoint()?);
        while self.checkpoints.len() > MAX_CHECKPOINTS || self.size_bytes() > self.budget_bytes {
            self.thin_out();
        }
        Ok(())
    }

    /// The first and the last stay. If there is no room even for those, it keeps none from then on.
    fn thin_out(&mut self) {
        let (count, span_secs) = match &self.checkpoints[..] {
            [first, _, .., last] => (self.checkpoints.len(), last.time_secs - first.time_secs),
            _ => return (self.checkpoints, self.interval_secs) = (Vec::new(), f64::INFINITY),
        };
        let numbered = self.checkpoints.drain(..).enumerate();
        let kept = numbered.filter(|(index, _)| index % 2 == 0 || index + 1 == count).map(|(_, own)| own).collect();
        self.checkpoints = kept;
        self.interval_secs = span_secs / (self.checkpoints.len() - 1) as f64;
    }
}
