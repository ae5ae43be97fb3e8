//! Running a scene's simulation to a time, for a host that has no runtime of its own.

use std::sync::Arc;
use std::time::Duration;

use talweg_fields::WaterBudget;
use talweg_graph::{BuildError, Context, Result, StageReport};
use talweg_runtime::{FrameUse, Runtime, RuntimeSetup};
use talweg_scene::Scene;
use talweg_water::RunningWater;

/// What a run came to.
#[derive(Clone)]
pub struct RunReport {
    /// The time reached. With running water, it is that of a whole tick.
    pub time_secs: f64,
    pub budget: Option<WaterBudget>,
    pub series: Arc<Series>,
    pub(crate) stage: StageReport,
}

const MAX_ROWS: f64 = 1e6;

/// A run's counts and sums, as time went on.
#[derive(Default)]
pub struct Series {
    /// The name of each column after the first, which is the time in seconds.
    pub names: Vec<String>,
    pub rows: Vec<Vec<f64>>,
}

impl Series {
    /// Runs a runtime that has just started, and notes its totals at each multiple of `every_secs` up to `end_secs`.
    fn record(runtime: &mut Runtime, end_secs: f64, every_secs: f64, context: Context) -> Result<Self> {
        // The end has been an `f32`, which may lie a hair before the multiple that was meant.
        let last_row = (end_secs / every_secs * (1.0 + 3e-7)).floor();
        if last_row > MAX_ROWS {
            return Err(BuildError::PastLimit(format!(
                "the series would have {last_row} rows, and the limit is {MAX_ROWS}"
            )));
        }
        let mut series = Self::default();
        for row in 0..=last_row as u32 {
            context.cancel.check()?;
            (context.progress)("simulate", row as f32 / last_row.max(1.0) as f32);
            runtime.run_until(f64::from(row) * every_secs, None, Context { progress: &|_, _| {}, ..context })?;
            let (names, totals): (_, Vec<_>) = runtime.frame(FrameUse::Export, None)?.totals()?.into_iter().unzip();
            series.names = names;
            series.rows.push([(runtime.time_secs() * 1e6).round() / 1e6].into_iter().chain(totals).collect());
        }
        Ok(series)
    }
}

#[derive(Default)]
pub struct Stepper {
    pub runtime: Option<Runtime>,
}

impl Stepper {
    /// Carries on from the last run if that gives what starting afresh would, as for the frames of a sequence. Returns
    /// `None` if there is nothing to simulate.
    pub fn run(
        &mut self,
        setup: &RuntimeSetup,
        time_secs: f64,
        every_secs: Option<f64>,
        context: Context,
    ) -> Result<Option<RunReport>> {
        let kept = self.runtime.take().filter(|_| every_secs.is_none());
        if setup.is_empty() {
            return Ok(None);
        }
        let start = context.clock.now();
        let mut runtime = match kept {
            Some(kept) if kept.setup().is_same_as(setup) && kept.can_reach(time_secs) => kept,
            _ => Runtime::new(context.gpu.get()?, setup)?,
        };
        let (ticks_before, steps_before) =
            runtime.part::<RunningWater>().map_or((0, 0), |running| (running.ticks, running.water.sub_steps));
        runtime.check_run(time_secs)?;
        let series =
            every_secs.map(|every_secs| Series::record(&mut runtime, time_secs, every_secs, context)).transpose()?;
        runtime.run_until(time_secs, None, context)?;

        let water = runtime.part::<RunningWater>();
        let counts = water.map(|running| {
            let ticks = running.ticks - ticks_before;
            [ticks as f64, (running.water.sub_steps - steps_before) as f64, running.budget().carried_off]
        });
        let stage = stage_of(context.clock.since(start), counts);
        let report = RunReport {
            time_secs: runtime.time_secs(),
            budget: water.map(RunningWater::budget),
            series: Arc::new(series.unwrap_or_default()),
            stage,
        };
        self.runtime = Some(runtime);
        Ok(Some(report))
    }
}

/// What a run to time 0 would report, for scripts that read it. `None` if the scene has nothing to simulate.
pub fn unstarted_stage(scene: &Scene) -> Option<StageReport> {
    let has_water = scene.has_running_water();
    let simulates =
        has_water || scene.shaders().has_systems() || scene.entities().any(|entity| scene.shaders().is_live(entity));
    simulates.then(|| stage_of(Duration::ZERO, has_water.then_some([0.0; 3])))
}

fn stage_of(time: Duration, water_counts: Option<[f64; 3]>) -> StageReport {
    StageReport::took("simulate", time)
        .with_counts(["ticks", "steps", "carried_off"].into_iter().zip(water_counts.into_iter().flatten()))
}
