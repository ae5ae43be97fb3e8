//! Solvers and agents that go on with the clock.

mod height_change;
mod live_state;
mod setup;
mod share;
mod totals;

use std::sync::Arc;
use std::time::Instant;

use height_change::HeightChange;
pub use live_state::LiveState;
use live_state::{Origin, Track};
pub use setup::{LivePlan, LiveSetup};
use share::SharedField;
use talweg_assets::TextureInput;
use talweg_core::{Key, Keyed, Stroke};
use talweg_fields::{Dims, FieldId, LAKE, WATER};
use talweg_gpu::Gpu;
use talweg_graph::{BuildError, Context, Result};
pub use totals::Totals;

use crate::{ProcessState, Runner};

const MAX_STEPS: u64 = 10_000_000;

/// Running water, as textures of depth and velocity that the water simulation keeps up to date.
pub struct WaterMaps {
    pub dims: Dims,
    pub running: wgpu::TextureView,
    pub with_sea: wgpu::TextureView,
}

/// A track on the GPU.
struct Running {
    runner: Runner,
    /// The fields that the track reads from other tracks, each with the index of its writer.
    reads: Vec<(usize, SharedField)>,
    /// Carries the track's change of height to the water's grid.
    height_change: Option<HeightChange>,
}

pub struct LiveProcesses {
    gpu: Gpu,
    setup: LiveSetup,
    water: Option<WaterMaps>,
    /// The state as it was last read back. The processes return to it after an error.
    state: LiveState,
    /// The GPU resources of each track. Empty until `upload` next needs them.
    running: Vec<Running>,
}

impl LiveProcesses {
    /// Starts the processes at `time_secs`, from the states that the stack left.
    pub fn new(gpu: &Gpu, setup: &LiveSetup, water: Option<WaterMaps>, time_secs: f64) -> Self {
        let state = LiveState { tracks: setup.starts.iter().map(|start| Track::starting(start, time_secs)).collect() };
        Self { gpu: gpu.clone(), setup: setup.clone(), water, state, running: Vec::new() }
    }

    /// The current state. This reads back the processes that have stepped since the last call.
    pub fn state(&mut self) -> Result<&LiveState> {
        for (track, Running { runner, .. }) in self.state.tracks.iter_mut().zip(&self.running) {
            if runner.steps_done != track.latest.steps_done {
                track.latest = unique(runner.state()?);
            }
        }
        Ok(&self.state)
    }

    /// Recovers from an error: goes back to the state that was last read, to go on from there at `time_secs`.
    pub fn recover(&mut self, time_secs: f64) {
        self.running.clear();
        for track in &mut self.state.tracks {
            track.origin = Origin { time_secs, steps_done: track.latest.steps_done };
        }
    }

    /// Switches to the code of `setup` and keeps the state. Returns false if a process had to start again, because its
    /// land or its grid has changed.
    pub fn follow(&mut self, setup: &LiveSetup, time_secs: f64) -> Result<bool> {
        if setup.is_same_as(&self.setup) {
            return Ok(true);
        }
        self.setup = setup.clone();
        // A state that cannot be read has blown up under the old code, so the new code starts from the last good one.
        let state = self.state().cloned().unwrap_or_else(|_| self.state.clone());
        self.restore(&state, time_secs)
    }

    /// Goes on from `saved`, which was the state at `time_secs`, under the current code. Returns false if a process
    /// had to start again, as `follow` does.
    pub fn restore(&mut self, saved: &LiveState, time_secs: f64) -> Result<bool> {
        let mut tracks = Vec::new();
        let mut all_inherited = true;
        for start in &self.setup.starts {
            let earlier = saved.tracks.iter().find(|track| track.start.plan.name == start.plan.name);
            let inheritable = earlier.filter(|earlier| start.can_inherit(&earlier.latest));
            all_inherited &= inheritable.is_some() == earlier.is_some();
            tracks.push(match inheritable {
                Some(earlier) if earlier.start.key == start.key => earlier.clone(),
                Some(earlier) if earlier.has_moved_on() => {
                    let fresh = Runner::start(&self.gpu, &start.plan, &start.surroundings, &|_| Ok(()))?.state()?;
                    let latest = unique(fresh.inheriting(&earlier.latest));
                    let keeps_pace = start.plan.clock_secs == earlier.start.plan.clock_secs;
                    let origin =
                        if keeps_pace { earlier.origin } else { Origin { time_secs, steps_done: latest.steps_done } };
                    Track { start: start.clone(), latest, origin }
                }
                _ => Track::starting(start, time_secs),
            });
        }
        self.state = LiveState { tracks };
        self.running = Vec::new();
        Ok(all_inherited)
    }

    /// Changes one field under a brush. It does nothing if no live process has the field.
    pub fn paint(&mut self, id: &FieldId, stroke: &Stroke) -> Result<()> {
        self.state()?;
        for (index, track) in self.state.tracks.iter_mut().enumerate() {
            let Some(painted) = track.latest.painted(id, stroke) else { continue };
            if let Some(running) = self.running.get_mut(index) {
                running.runner.load(&painted)?;
            }
            track.latest = unique(painted);
            break;
        }
        Ok(())
    }

    pub fn senses_water(&self) -> bool {
        let is_water = |id: &FieldId| [LAKE, WATER].contains(id);
        self.setup
            .starts
            .iter()
            .any(|start| start.plan.senses_water() || start.plan.kernel.mapped_fields().any(is_water))
    }

    pub fn has_height(&self) -> bool {
        self.setup.starts.iter().any(|start| start.plan.height_field().is_some())
    }

    /// The steps done by all of the processes together.
    pub fn steps_done(&self) -> u64 {
        (0..self.state.tracks.len()).map(|index| self.steps_of(index)).sum()
    }

    fn steps_of(&self, index: usize) -> u64 {
        self.running.get(index).map_or(self.state.tracks[index].latest.steps_done, |running| running.runner.steps_done)
    }

    /// When the earliest step that is not yet done ends.
    pub fn next_step_secs(&self) -> Option<f64> {
        let tracks = self.state.tracks.iter().enumerate();
        tracks.map(|(index, track)| track.time_of(self.steps_of(index) + 1)).reduce(f64::min)
    }

    fn steps_left(&self, time_secs: f64) -> impl Iterator<Item = (&Track, u64)> {
        let tracks = self.state.tracks.iter().enumerate();
        tracks.map(move |(index, track)| (track, track.steps_due(time_secs).saturating_sub(self.steps_of(index))))
    }

    /// Refuses a run that would all but never end.
    pub fn check_run(&self, time_secs: f64) -> Result<()> {
        let Some((track, steps)) = self.steps_left(time_secs).find(|(_, steps)| *steps > MAX_STEPS) else {
            return Ok(());
        };
        let plan = &track.start.plan;
        let limit = format!("the limit is {MAX_STEPS}");
        let message = format!("{time_secs} s is {steps} steps of the `dt` of `{}`, and {limit}", plan.name);
        Err(BuildError::Shader(plan.kernel.shader.error(message)))
    }

    /// Runs the processes up to `time_secs`, and reports their progress to `context`. Returns the time that they have
    /// reached, which is earlier only if the deadline has passed.
    pub fn run_until(&mut self, time_secs: f64, deadline: Option<Instant>, context: Context) -> Result<f64> {
        let mut stride_secs = 0.0;
        let mut reached_secs = None;
        while let Some(next_secs) = self.next_step_secs()
            && self.steps_left(time_secs).any(|(_, steps)| steps > 0)
        {
            if let Some(reached_secs) = reached_secs
                && deadline.is_some_and(|at| at < Instant::now())
            {
                return Ok(reached_secs);
            }
            self.upload()?;
            let until_secs = time_secs.min(next_secs + stride_secs);
            self.run_steps(until_secs, time_secs, context)?;
            reached_secs = Some(until_secs);
            // Processes that read each other advance one step at a time. Otherwise the stride keeps doubling.
            if self.running.iter().all(|running| running.reads.is_empty()) {
                stride_secs =
                    2.0 * stride_secs + self.state.tracks.iter().map(Track::step_secs).fold(f64::MAX, f64::min);
            }
        }
        Ok(time_secs)
    }

    /// Runs each process up to `time_secs`. Each reads the others as they were before any of them moved.
    fn run_steps(&mut self, time_secs: f64, end_secs: f64, Context { gpu, cancel, progress }: Context) -> Result<()> {
        let shared = self.running.iter().flat_map(|running| &running.reads);
        let share = &self.setup.kernels.share;
        gpu.scoped(|| {
            for (writer, field) in shared {
                field.refresh(gpu, share, &self.running[*writer].runner);
            }
        })?;
        for (track, Running { runner, .. }) in self.state.tracks.iter().zip(&mut self.running) {
            let report = |steps_done: u64| {
                progress(&track.start.plan.name, (track.time_of(steps_done) / end_secs) as f32);
                Ok(cancel.check()?)
            };
            runner.run(track.steps_due(time_secs).saturating_sub(runner.steps_done), &report)?;
        }
        Ok(())
    }

    /// Puts the processes on the GPU, unless they are there already.
    pub fn upload(&mut self) -> Result<()> {
        if self.running.is_empty() {
            self.running = self.state.tracks.iter().map(|track| self.upload_track(track)).collect::<Result<_>>()?;
        }
        Ok(())
    }

    fn upload_track(&self, Track { start, latest, .. }: &Track) -> Result<Running> {
        let gpu = &self.gpu;
        let mut user = latest.surroundings.user.clone();
        let mut reads = Vec::new();
        for (view, input) in user.textures.iter_mut().zip(&latest.plan.kernel.textures) {
            let TextureInput::Field(id) = input else { continue };
            // A process that lays snow, say, reads only the snow that was there before it.
            let is_own_cover = |track: &Track| id.info().is_some() && track.start.plan.name == start.plan.name;
            let mut writers = self.state.tracks.iter().enumerate().filter(|(_, track)| !is_own_cover(track));
            let share =
                |(writer, track): (usize, &Track)| Some((writer, SharedField::new(gpu, &track.start.plan, id)?));
            if let Some((writer, shared)) = gpu.scoped(|| writers.find_map(share))? {
                view.value = talweg_gpu::whole_view(id.name(), &shared.texture);
                reads.push((writer, shared));
            } else if let Some(water) = &self.water
                && [LAKE, WATER].contains(id)
            {
                view.value = if *id == LAKE { water.running.clone() } else { water.with_sea.clone() };
            }
        }
        let runner = Runner::resume_with(gpu, latest, &user, self.water.as_ref().map(|water| &water.with_sea))?;
        let height_change = gpu.scoped(|| HeightChange::new(gpu, start, self.water.as_ref()?.dims))?;
        Ok(Running { runner, reads, height_change })
    }

    /// Adds the processes' changes of height to the water's `bed`, which is laid out as `HeightChange::add_to` says.
    /// Call `upload` first.
    pub fn add_height_changes(&self, encoder: &mut wgpu::CommandEncoder, bed: &wgpu::Buffer) {
        let mut pass = talweg_gpu::begin_compute("height changes", encoder);
        pass.set_pipeline(&self.setup.kernels.height_change);
        for Running { runner, height_change, .. } in &self.running {
            if let Some(change) = height_change {
                change.add_to(&self.gpu, &mut pass, runner, bed);
            }
        }
    }
}

fn unique(state: ProcessState) -> Keyed<Arc<ProcessState>> {
    Keyed { key: Key::unique(), value: Arc::new(state) }
}
