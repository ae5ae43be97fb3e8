//! Solvers and agents that go on with the clock.

mod device_frame;
mod device_overlay;
mod height_change;
mod inspection;
mod live_state;
mod meeting;
mod running;
mod setup;
mod share;
mod totals;
mod track;

use std::sync::Arc;

use height_change::HeightChange;
use talweg_graph::Checkpoint;
use talweg_runtime::{
    Continuity, FieldsRequest, FrameUse, Live, LiveFields, LiveSetup, Now, Step, WaterMaps, downcast,
};

pub use device_frame::DeviceFrame;
pub use live_state::LiveState;
use running::LiveRunner;
pub use setup::{LivePlan, ProcessSetup};
use share::SharedField;
use talweg_core::{Key, Keyed};
use talweg_fields::{FieldId, Grid, LAKE, WATER};
use talweg_gpu::Gpu;
use talweg_graph::{BuildError, Context, Result};
use talweg_loader::TextureInput;
use talweg_scene::Stroke;
pub use totals::{Totals, add_to_totals};
use track::{Origin, Track};

use crate::senses::senses_water;
use crate::{CpuRunner, Runner};

const MAX_STEPS: u64 = 10_000_000;

/// A track under way.
struct Running {
    runner: LiveRunner,
    /// The fields that the track reads from other tracks, each with the index of its writer.
    reads: Vec<(usize, SharedField)>,
    /// Carries the track's change of height to the water's grid.
    height_change: Option<HeightChange>,
}

pub struct LiveProcesses {
    gpu: Gpu,
    setup: ProcessSetup,
    water: Option<WaterMaps>,
    /// The state of the last frame. The processes return to it after an error.
    state: LiveState,
    /// The GPU resources of each track. Empty until `upload` next needs them.
    running: Vec<Running>,
}

impl LiveProcesses {
    /// Starts the processes at `time_secs`, from the states that the stack left.
    fn new(gpu: &Gpu, setup: &ProcessSetup, water: Option<WaterMaps>, time_secs: f64) -> Self {
        let state = LiveState { tracks: setup.starts.iter().map(|start| Track::starting(start, time_secs)).collect() };
        Self { gpu: gpu.clone(), setup: setup.clone(), water, state, running: Vec::new() }
    }

    /// The state of the last frame.
    pub fn last_state(&self) -> &LiveState {
        &self.state
    }

    /// Brings the state up to date, in main memory.
    pub fn read_back(&mut self) -> Result<&LiveState> {
        for (index, track) in self.state.tracks.iter_mut().enumerate() {
            match self.running.get(index) {
                Some(Running { runner, .. })
                    if runner.steps_done() != track.steps_done() || runner.has_news_since(&track.latest) =>
                {
                    track.latest = unique(runner.state()?);
                    track.on_device = None;
                }
                _ => track.read_back()?,
            }
        }
        Ok(&self.state)
    }

    /// Brings the state up to date, with copies that stay on the GPU.
    fn copy_on_device(&mut self) -> Result<&LiveState> {
        let ProcessSetup { device, frame_kernels, .. } = &self.setup;
        if !self.setup.starts.iter().all(|start| device.holds(start.plan.dims)) {
            return self.read_back();
        }
        for (track, Running { runner, .. }) in self.state.tracks.iter_mut().zip(&self.running) {
            let LiveRunner::Device(runner) = runner else {
                if runner.steps_done() != track.steps_done() || runner.has_news_since(&track.latest) {
                    track.latest = unique(runner.state()?);
                }
                continue;
            };
            if runner.steps_done != track.steps_done() {
                let frame = DeviceFrame {
                    state: runner.buffers().copied()?,
                    device: device.clone(),
                    kernels: Arc::clone(frame_kernels),
                };
                device_overlay::check_height(&frame)?;
                track.on_device = Some(unique(frame));
            }
        }
        Ok(&self.state)
    }

    /// Goes on from `saved`, which was the state at `time_secs`, under the current code. A process starts again if its
    /// land or its grid has changed.
    fn resume(&mut self, mut saved: LiveState, time_secs: f64) -> Result<Continuity> {
        for track in &mut saved.tracks {
            track.read_back()?;
        }
        let mut tracks = Vec::new();
        let mut all_inherited = true;
        for start in &self.setup.starts {
            let earlier = saved.tracks.iter().find(|track| track.start.plan.name == start.plan.name);
            let inheritable = earlier.filter(|earlier| start.can_inherit(&earlier.latest));
            all_inherited &= inheritable.is_some() == earlier.is_some();
            tracks.push(match inheritable {
                Some(earlier) if earlier.start.key == start.key => earlier.clone(),
                Some(earlier) if earlier.has_moved_on() => {
                    let fresh = if start.plan.layout().meets {
                        let population = Some(earlier.latest.as_population());
                        CpuRunner::start(&start.plan, &start.surroundings, population, &|| false)?.state()?
                    } else {
                        Runner::start(&self.gpu, &start.plan, &start.surroundings, &|_| Ok(()))?.state()?
                    };
                    let latest = unique(fresh.inheriting(&earlier.latest));
                    let keeps_pace = start.plan.clock_secs == earlier.start.plan.clock_secs;
                    let origin =
                        if keeps_pace { earlier.origin } else { Origin { time_secs, steps_done: latest.steps_done } };
                    Track { start: start.clone(), latest, on_device: None, origin }
                }
                _ => Track::starting(start, time_secs),
            });
        }
        self.state = LiveState { tracks };
        self.running = Vec::new();
        Ok(if all_inherited { Continuity::Continued } else { Continuity::Restarted })
    }

    fn steps_of(&self, index: usize) -> u64 {
        self.running.get(index).map_or(self.state.tracks[index].steps_done(), |running| running.runner.steps_done())
    }

    fn steps_left(&self, time_secs: f64) -> impl Iterator<Item = (&Track, u64)> {
        let tracks = self.state.tracks.iter().enumerate();
        tracks.map(move |(index, track)| (track, track.steps_due(time_secs).saturating_sub(self.steps_of(index))))
    }

    /// Runs each process up to `time_secs`. Each reads the others as they were before any of them moved.
    fn run_steps(
        &mut self,
        time_secs: f64,
        end_secs: f64,
        Context { gpu, cancel, progress, .. }: Context,
    ) -> Result<()> {
        let shared = self.running.iter().flat_map(|running| &running.reads);
        let share = &self.setup.kernels.share;
        let gpu = gpu.get()?;
        gpu.scoped(|| {
            for (writer, field) in shared {
                field.refresh(gpu, share, self.running[*writer].runner.field_buffer());
            }
        })?;
        let met = self.meet(time_secs)?;
        for (track, Running { runner, .. }) in self.state.tracks.iter().zip(&mut self.running) {
            progress(&track.start.plan.name, (time_secs / end_secs) as f32);
            let LiveRunner::Device(runner) = runner else { continue };
            let report = |steps_done: u64| {
                progress(&track.start.plan.name, (track.time_of(steps_done) / end_secs) as f32);
                Ok(cancel.check()?)
            };
            runner.run(track.steps_due(time_secs).saturating_sub(runner.steps_done), &report)?;
        }
        self.step_met(&met, cancel)
    }

    /// Puts the processes on the GPU, unless they are there already.
    fn upload(&mut self) -> Result<()> {
        if self.running.is_empty() {
            self.running = self.state.tracks.iter().map(|track| self.upload_track(track)).collect::<Result<_>>()?;
        }
        Ok(())
    }

    fn upload_track(&self, Track { start, latest, .. }: &Track) -> Result<Running> {
        let gpu = &self.gpu;
        let height_change = gpu.scoped(|| HeightChange::new(gpu, start, self.water.as_ref()?.dims))?;
        if latest.plan.layout().meets {
            return Ok(Running { runner: LiveRunner::on_cpu(gpu, latest)?, reads: Vec::new(), height_change });
        }
        let mut user = latest.surroundings.upload(gpu, &latest.plan)?;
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
        let runner = Runner::resume(gpu, latest, &user, self.water.as_ref().map(|water| &water.with_sea))?;
        Ok(Running { runner: LiveRunner::Device(runner), reads, height_change })
    }
}

impl Live for LiveProcesses {
    fn step(&mut self, Step { end_secs: time_secs, deadline, context, .. }: Step) -> Result<f64> {
        let mut stride_secs = 0.0;
        let mut reached_secs = None;
        while let Some(next_secs) = self.next_step_secs()
            && self.steps_left(time_secs).any(|(_, steps)| steps > 0)
        {
            if let Some(reached_secs) = reached_secs
                && deadline.is_some_and(|at| at < context.clock.now())
            {
                return Ok(reached_secs);
            }
            self.upload()?;
            let until_secs = time_secs.min(next_secs + stride_secs);
            self.run_steps(until_secs, time_secs, context)?;
            reached_secs = Some(until_secs);
            // Processes that read or meet each other advance one step at a time. Otherwise the stride keeps doubling.
            if self
                .running
                .iter()
                .all(|running| running.reads.is_empty() && matches!(running.runner, LiveRunner::Device(_)))
            {
                stride_secs =
                    2.0 * stride_secs + self.state.tracks.iter().map(Track::step_secs).fold(f64::MAX, f64::min);
            }
        }
        Ok(time_secs)
    }

    fn fields(&mut self, request: &FieldsRequest) -> Result<Arc<dyn LiveFields>> {
        let state = match request.frame_use {
            FrameUse::Playing => self.copy_on_device()?,
            FrameUse::Still | FrameUse::Export => self.read_back()?,
        };
        Ok(Arc::new(state.clone()))
    }

    fn checkpoint(&mut self) -> Result<Arc<dyn Checkpoint>> {
        Ok(Arc::new(self.copy_on_device()?.clone()))
    }

    fn restore(&mut self, saved: &dyn Checkpoint, now: Now) -> Result<()> {
        self.resume(downcast::<LiveState>(saved).clone(), now.time_secs)?;
        Ok(())
    }

    fn follow(&mut self, setup: &dyn LiveSetup, now: Now) -> Result<Continuity> {
        if self.setup.is_same_as(setup) {
            return Ok(Continuity::Continued);
        }
        self.setup = downcast::<ProcessSetup>(setup).clone();
        // A state that cannot be read has blown up under the old code, so the new code starts from the last good one.
        _ = self.read_back();
        self.resume(self.state.clone(), now.time_secs)
    }

    fn check_run(&self, _: f64, time_secs: f64) -> Result<()> {
        let Some((track, steps)) = self.steps_left(time_secs).find(|(_, steps)| *steps > MAX_STEPS) else {
            return Ok(());
        };
        let plan = &track.start.plan;
        let limit = format!("the limit is {MAX_STEPS}");
        let message = format!("{time_secs} s is {steps} steps of the `dt` of `{}`, and {limit}", plan.name);
        Err(BuildError::Shader(plan.kernel.shader.error(message)))
    }

    fn next_step_secs(&self) -> Option<f64> {
        let tracks = self.state.tracks.iter().enumerate();
        tracks.map(|(index, track)| track.time_of(self.steps_of(index) + 1)).reduce(f64::min)
    }

    fn recover(&mut self, time_secs: f64) -> Result<()> {
        self.running.clear();
        for track in &mut self.state.tracks {
            track.read_back()?;
            track.origin = Origin { time_secs, steps_done: track.latest.steps_done };
        }
        Ok(())
    }

    fn paint(&mut self, id: &FieldId, stroke: &Stroke) -> Result<()> {
        self.read_back()?;
        for (index, track) in self.state.tracks.iter_mut().enumerate() {
            let Some(painted) = track.latest.painted(id, stroke) else { continue };
            if let Some(running) = self.running.get_mut(index) {
                running.runner.load(&self.gpu, &painted)?;
            }
            track.latest = unique(painted);
            break;
        }
        Ok(())
    }

    fn read_field(&self, id: &FieldId) -> Result<Option<Arc<Grid>>> {
        let Some(index) = self.state.tracks.iter().position(|track| track.start.plan.locate(id).is_some()) else {
            return Ok(None);
        };
        let Track { start, latest, .. } = &self.state.tracks[index];
        match self.running.get(index) {
            Some(running) => running.runner.field(&self.gpu, &start.plan, id),
            None => Ok(latest.field(id, start.plan.dims)),
        }
    }

    fn senses_water(&self) -> bool {
        self.setup.starts.iter().any(|start| senses_water(&start.plan.kernel))
    }

    fn height_revision(&self) -> Option<u64> {
        let has_height = self.setup.starts.iter().any(|start| start.plan.height_field().is_some());
        has_height.then(|| (0..self.state.tracks.len()).map(|index| self.steps_of(index)).sum())
    }

    fn prepare_height_changes(&mut self) -> Result<()> {
        self.upload()
    }

    fn add_height_changes(&self, encoder: &mut wgpu::CommandEncoder, bed: &wgpu::Buffer) {
        let mut pass = talweg_gpu::begin_compute("height changes", encoder);
        pass.set_pipeline(&self.setup.kernels.height_change);
        for Running { runner, height_change, .. } in &self.running {
            if let Some(change) = height_change {
                change.add_to(&self.gpu, &mut pass, runner.field_buffer(), bed);
            }
        }
    }
}

fn unique<T>(state: T) -> Keyed<Arc<T>> {
    Keyed { key: Key::unique(), value: Arc::new(state) }
}
