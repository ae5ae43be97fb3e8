//! Running a scene's simulation to a time, for a host that has no runtime of its own.

use std::time::Duration;

use talweg_fields::WaterBudget;
use talweg_graph::{Context, Result, StageReport};
use talweg_runtime::{Runtime, RuntimeSetup};
use talweg_scene::Scene;
use talweg_water::RunningWater;

/// What a run came to.
#[derive(Clone)]
pub struct RunReport {
    /// The time reached. With running water, it is that of a whole tick.
    pub time_secs: f64,
    pub budget: Option<WaterBudget>,
    pub(crate) stage: StageReport,
}

#[derive(Default)]
pub struct Stepper {
    pub runtime: Option<Runtime>,
}

impl Stepper {
    /// Carries on from the last run if that gives what starting afresh would, as for the frames of a sequence. Returns
    /// `None` if there is nothing to simulate.
    pub fn run(&mut self, setup: &RuntimeSetup, time_secs: f64, context: Context) -> Result<Option<RunReport>> {
        let kept = self.runtime.take();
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
        runtime.run_until(time_secs, None, context)?;

        let water = runtime.part::<RunningWater>();
        let counts = water.map(|running| {
            let ticks = running.ticks - ticks_before;
            [ticks as f64, (running.water.sub_steps - steps_before) as f64, running.budget().carried_off]
        });
        let stage = stage_of(context.clock.since(start), counts);
        let report = RunReport { time_secs: runtime.time_secs(), budget: water.map(RunningWater::budget), stage };
        self.runtime = Some(runtime);
        Ok(Some(report))
    }
}

/// What a run to time 0 would report, for scripts that read it. `None` if the scene has nothing to simulate.
pub fn unstarted_stage(scene: &Scene) -> Option<StageReport> {
    let has_water = scene.has_running_water();
    let simulates = has_water || scene.entities().any(|entity| scene.shaders().is_live(entity));
    simulates.then(|| stage_of(Duration::ZERO, has_water.then_some([0.0; 3])))
}

fn stage_of(time: Duration, water_counts: Option<[f64; 3]>) -> StageReport {
    StageReport::took("simulate", time)
        .with_counts(["ticks", "steps", "carried_off"].into_iter().zip(water_counts.into_iter().flatten()))
}
