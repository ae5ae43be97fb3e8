//! One step of all the live agents that meet. Each sees the others as they were before any of them moved.

use std::collections::BTreeMap;

use talweg_core::CancelFlag;
use talweg_graph::Result;
use talweg_runtime::Live;

use super::LiveProcesses;
use super::running::LiveRunner;
use crate::meeting::settle;
use crate::senses::Senses;

impl LiveProcesses {
    fn index_of(&self, name: &str) -> Option<usize> {
        self.state.tracks.iter().position(|track| track.start.plan.name == name)
    }

    /// Gives the agents that meet, and have a step due, their neighbours and their senses. Returns their indices.
    pub(super) fn meet(&mut self, time_secs: f64) -> Result<Vec<usize>> {
        let is_due = |&index: &usize| {
            self.state.tracks[index].start.plan.layout().meets
                && self.state.tracks[index].steps_due(time_secs) > self.steps_of(index)
        };
        let due: Vec<_> = (0..self.running.len()).filter(is_due).collect();
        let mut crowds = BTreeMap::new();
        for name in due.iter().flat_map(|&index| &self.state.tracks[index].start.plan.near_targets) {
            if let Some(target) = self.index_of(name).filter(|_| !crowds.contains_key(name)) {
                crowds.insert(name.clone(), self.running[target].runner.crowd()?);
            }
        }
        for &index in &due {
            let start = self.state.tracks[index].start.clone();
            let senses = Senses::live(&start.plan.kernel, &start.surroundings, &self.gpu, self.water.as_ref(), |id| {
                self.read_field(id)
            })?;
            let crowd_of =
                |name| Some((crowds.get(name).or(start.surroundings.crowds.get(name))?, *name == start.plan.name));
            if let LiveRunner::Cpu(runner, _) = &mut self.running[index].runner {
                runner.senses = senses;
                runner.meet(&start.plan.near_targets.iter().map(crowd_of).collect::<Vec<_>>());
            }
        }
        Ok(due)
    }

    /// Steps the agents that `meet` has prepared, and settles their claims.
    pub(super) fn step_met(&mut self, due: &[usize], cancel: &CancelFlag) -> Result<()> {
        let mut claims = Vec::new();
        for &index in due {
            let targets: Vec<_> =
                self.state.tracks[index].start.plan.near_targets.iter().map(|name| self.index_of(name)).collect();
            if let LiveRunner::Cpu(runner, traces) = &mut self.running[index].runner {
                claims.extend(runner.step(index, &targets, 0, &|| cancel.check().is_err())?);
                self.gpu.queue.write_buffer(traces, 0, bytemuck::cast_slice(&runner.traces));
            }
        }
        let mut populations = Vec::new();
        for running in &mut self.running {
            populations.push(if let LiveRunner::Cpu(runner, _) = &mut running.runner {
                Some(&mut runner.population)
            } else {
                None
            });
        }
        settle(claims, &mut populations);
        Ok(())
    }
}
