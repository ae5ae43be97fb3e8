//! Solvers and agents that go on with the clock.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use talweg_assets::TextureInput;
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{FieldId, Grid, HEIGHT};
use talweg_gpu::Gpu;
use talweg_graph::{BuildError, Context, FieldSet, Planner, Result};

use crate::share::{self, SharedField};
use crate::state::moved_land;
use crate::{ProcessState, Runner, Totals, totals};

const MAX_STEPS: u64 = 10_000_000;
/// In the editor, steps that would take longer than this for one frame are put off, so that a slow process runs slowly. On a
/// software adapter it is longer than on a card, since each submission waits behind a frame that takes as long.
const LONGEST_FRAME: [Duration; 2] = [Duration::from_millis(700), Duration::from_millis(100)];
/// Times and steps are `f32`, in which three steps of 0.1 s can be a hair more than 0.3 s.
const TIME_TOLERANCE: f64 = 3e-7;

pub struct LivePlan {
    /// The `State` of each, which the stack has to give.
    pub states: Vec<FieldId>,
    pub shortest_step_secs: f32,
    share: Arc<wgpu::ComputePipeline>,
}

impl LivePlan {
    /// `None` if nothing is live.
    pub fn new(planner: &mut Planner) -> Result<Option<Self>, Diagnostic> {
        let scene = planner.scene();
        let live: Vec<_> =
            scene.entities().filter_map(|entity| Some((scene.name(entity), scene.live_step_secs(entity)?))).collect();
        let Some(shortest_step_secs) = live.iter().map(|(_, step_secs)| *step_secs).reduce(f32::min) else {
            return Ok(None);
        };
        for (name, _) in live.iter().filter(|_| scene.simulation().is_some()) {
            let layout = planner.loader.findings.shaders.get(name).and_then(|shader| shader.process.as_ref());
            if layout.is_some_and(|layout| layout.fields().iter().any(|part| part.name == "height")) {
                let cause = format!(
                    "`{name}` is live and has a `height`, but running water stays on the land as the stack left it"
                );
                let warning = planner.loader.inputs.file.error_at(name, None, cause).into_warning();
                planner.loader.findings.add(warning);
            }
        }
        let share = planner.loader.engine([share::SHADER], share::pipeline)?.value;
        Ok(Some(Self {
            states: live.into_iter().map(|(name, _)| FieldId::State(name.into())).collect(),
            shortest_step_secs,
            share,
        }))
    }
}

/// One live entity.
struct Track {
    /// As the stack left it.
    start: Keyed<Arc<ProcessState>>,
    /// As it was last read back, which is what it returns to after a fault.
    shown: Keyed<Arc<ProcessState>>,
    /// A time on the clock, and the steps that were done by then.
    origin: (f64, u64),
}

impl Track {
    fn step_secs(&self) -> f64 {
        self.start.plan.step_secs.0.into()
    }

    fn steps_due(&self, time_secs: f64) -> u64 {
        self.origin.1.saturating_add(((time_secs * (1.0 + TIME_TOLERANCE) - self.origin.0) / self.step_secs()) as u64)
    }

    /// The time on the clock when so many steps are done.
    fn time_of(&self, steps: u64) -> f64 {
        self.origin.0 + (steps - self.origin.1) as f64 * self.step_secs()
    }
}

/// A track on the GPU, with the fields that it reads of others, each by the writer's index.
struct Running {
    runner: Runner,
    reads: Vec<(usize, SharedField)>,
}

#[derive(Default)]
pub struct LiveProcesses {
    /// Whether state outlives a save, and the steps may fall behind the clock. If not, a time always gives the same result.
    is_interactive: bool,
    tracks: Vec<Track>,
    /// One for each track, or none until they are next needed.
    running: Vec<Running>,
    time_secs: f64,
    /// It holds them all still until one is changed or the clock goes back.
    pub fault: Option<Diagnostic>,
    /// Only for the editor.
    pub totals: Arc<Totals>,
    /// The land as the stack left it, once a live `height` has moved it.
    pub unmoved_heights: Option<Arc<Grid>>,
}

impl LiveProcesses {
    pub fn new(is_interactive: bool) -> Self {
        Self { is_interactive, ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.is_interactive);
    }

    /// `land` with the `wanted` fields as they are at this time.
    pub fn advance(
        &mut self,
        plan: &LivePlan,
        (land, wanted): (&FieldSet, &BTreeSet<FieldId>),
        time_secs: f32,
        context: Context,
    ) -> Result<FieldSet> {
        if f64::from(time_secs) < self.time_secs {
            self.clear();
        }
        self.time_secs = time_secs.into();
        let followed = self.follow(plan.states.iter().filter_map(|id| land.payload(id)).collect(), context);
        if let Err(error) =
            followed.and_then(|()| if self.fault.is_none() { self.catch_up(plan, context) } else { Ok(()) })
        {
            self.running.clear();
            let BuildError::Shader(fault) = error else { return Err(error) };
            self.fault = Some(fault);
        }
        let mut fields = land.clone();
        self.tracks
            .iter()
            .filter(|track| track.shown.key != track.start.key)
            .for_each(|track| overlay(&mut fields, track, wanted));
        self.unmoved_heights =
            Some(land.get_or_zeros(&HEIGHT)).filter(|_| fields.keyed(&HEIGHT).key != land.keyed(&HEIGHT).key);
        Ok(fields)
    }

    /// Takes up what the stack has built anew.
    fn follow(&mut self, starts: Vec<Keyed<Arc<ProcessState>>>, context: Context) -> Result<()> {
        if starts.iter().map(|start| start.key).eq(self.tracks.iter().map(|track| track.start.key)) {
            return Ok(());
        }
        let track = |start: Keyed<Arc<ProcessState>>| {
            let has_moved_on = |track: &&Track| {
                self.is_interactive && track.start.plan.name == start.plan.name && track.shown.key != track.start.key
            };
            let Some(earlier) =
                self.tracks.iter().find(has_moved_on).filter(|earlier| start.can_inherit(&earlier.shown))
            else {
                return Ok(Track { shown: start.clone(), origin: (0.0, start.steps_done), start });
            };
            let fresh =
                Runner::start(context.gpu, &start.plan, &start.surroundings, &|_| Ok(context.cancel.check()?))?
                    .state()?;
            let shown = Keyed { key: Key::unique(), value: Arc::new(fresh.inheriting(&earlier.shown)) };
            Ok(Track { origin: (self.time_secs, shown.steps_done), shown, start })
        };
        (self.tracks, self.running, self.fault) =
            (starts.into_iter().map(track).collect::<Result<_>>()?, Vec::new(), None);
        Ok(())
    }

    fn upload(&self, gpu: &Gpu, Track { shown, .. }: &Track) -> Result<Running> {
        let (mut user, mut reads) = (shown.surroundings.user.clone(), Vec::new());
        for (view, input) in user.textures.iter_mut().zip(&shown.plan.kernel.textures) {
            let TextureInput::Field(id) = input else { continue };
            let share =
                |(writer, track): (usize, &Track)| Some((writer, SharedField::new(gpu, &track.start.plan, id)?));
            if let Some((writer, shared)) = gpu.scoped(|| self.tracks.iter().enumerate().find_map(share))? {
                view.value = talweg_gpu::whole_view(id.name(), &shared.texture);
                reads.push((writer, shared));
            }
        }
        Ok(Running { runner: Runner::resume_with(gpu, shown, &user)?, reads })
    }

    fn catch_up(&mut self, plan: &LivePlan, context: Context) -> Result<()> {
        let steps_left = |track: &Track| track.steps_due(self.time_secs).saturating_sub(track.shown.steps_done);
        let Some(busiest) =
            self.tracks.iter().max_by_key(|track| steps_left(track)).filter(|track| steps_left(track) > 0)
        else {
            return Ok(());
        };
        if steps_left(busiest) > MAX_STEPS && !self.is_interactive {
            let (name, steps) = (&busiest.start.plan.name, steps_left(busiest));
            let message =
                format!("{} s is {steps} steps of the `dt` of `{name}`, and the limit is {MAX_STEPS}", self.time_secs);
            return Err(busiest.start.plan.kernel.shader.error(message).into());
        }
        if self.running.is_empty() {
            self.running = self.tracks.iter().map(|track| self.upload(context.gpu, track)).collect::<Result<_>>()?;
        }
        // Those that read each other take turns step by step. Others take ever more steps at once.
        let (start, is_coupled) = (Instant::now(), self.running.iter().any(|running| !running.reads.is_empty()));
        let mut stride_secs = 0.0;
        while let Some(next_secs) = self.next_step_secs() {
            self.run_until(self.time_secs.min(next_secs + stride_secs), plan, context)?;
            if self.is_interactive && start.elapsed() > LONGEST_FRAME[usize::from(!context.gpu.is_software())] {
                let late_secs = self.next_step_secs().map_or(0.0, |next_secs| (self.time_secs - next_secs).max(0.0));
                self.tracks.iter_mut().for_each(|track| track.origin.0 += late_secs);
                break;
            }
            stride_secs = if is_coupled { 0.0 } else { 2.0 * stride_secs + f64::from(plan.shortest_step_secs) };
        }
        let read =
            |(track, Running { runner, .. }): (&Track, &Running)| match runner.steps_done == track.shown.steps_done {
                true => Ok(track.shown.clone()),
                false => runner.state().map(|state| Keyed { key: Key::unique(), value: Arc::new(state) }),
            };
        let states = self.tracks.iter().zip(&self.running).map(read).collect::<Result<Vec<_>>>()?;
        for (track, state) in self.tracks.iter_mut().zip(states) {
            if self.is_interactive && state.key != track.shown.key {
                totals::record(Arc::make_mut(&mut self.totals), &state);
            }
            track.shown = state;
        }
        Ok(())
    }

    /// When the earliest step that is due and not yet done ends.
    fn next_step_secs(&self) -> Option<f64> {
        let behind = self
            .tracks
            .iter()
            .zip(&self.running)
            .filter(|(track, running)| running.runner.steps_done < track.steps_due(self.time_secs));
        behind.map(|(track, running)| track.time_of(running.runner.steps_done + 1)).reduce(f64::min)
    }

    /// Each reads the others as they were before any of them moved.
    fn run_until(&mut self, time_secs: f64, plan: &LivePlan, Context { gpu, cancel, progress }: Context) -> Result<()> {
        let shared = self.running.iter().flat_map(|running| &running.reads);
        gpu.scoped(|| {
            shared.for_each(|(writer, field)| field.refresh(gpu, &plan.share, &self.running[*writer].runner))
        })?;
        for (track, Running { runner, .. }) in self.tracks.iter().zip(&mut self.running) {
            let report = |steps_done: u64| {
                if !self.is_interactive {
                    progress(&track.start.plan.name, (track.time_of(steps_done) / self.time_secs) as f32);
                }
                Ok(cancel.check()?)
            };
            runner.run(track.steps_due(time_secs).saturating_sub(runner.steps_done), &report)?;
        }
        Ok(())
    }
}

fn overlay(fields: &mut FieldSet, Track { start, shown, .. }: &Track, wanted: &BTreeSet<FieldId>) {
    for (id, grid) in
        wanted.iter().filter_map(|id| Some((id, shown.field(id, fields.domain.dims())?))).collect::<Vec<_>>()
    {
        fields.replace(id.clone(), Keyed { key: Key::of(&(shown.key, id)), value: grid });
    }
    if let Some((before, after)) = start.height().zip(shown.height()) {
        let land = fields.keyed(&HEIGHT);
        let moved = Arc::new(moved_land(&land, (Some(&before), &after)));
        fields.replace(HEIGHT, Keyed { key: Key::of(&(land.key, shown.key)), value: moved });
    }
    fields.replace_payload(start.plan.state_id(), shown.clone());
}
