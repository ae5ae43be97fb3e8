//! Running a scene's simulation to its time, for a build with nobody watching.

use std::time::Instant;

use talweg_core::Budget;
use talweg_graph::{Context, Result, StageReport};
use talweg_sim::{SimulationSetup, Simulator};

/// What a run came to.
#[derive(Clone)]
pub struct RunReport {
    /// With running water, that of a whole tick.
    pub time_secs: f64,
    pub budget: Option<Budget>,
    pub(crate) stage: StageReport,
}

/// Carries on with the `kept` simulator if that gives what starting afresh would, as for the frames of a sequence.
pub fn run(
    kept: Option<Simulator>,
    setup: &SimulationSetup,
    time_secs: f64,
    context: Context,
) -> Result<(Simulator, RunReport)> {
    let start = Instant::now();
    let usable = kept.filter(|own| own.setup().is_same_as(setup) && own.can_reach(time_secs));
    let mut simulator = usable.map_or_else(|| Simulator::new(context.gpu, setup), Ok)?;
    let work_done = |simulator: &Simulator| simulator.water.as_ref().map(|own| [own.ticks, own.water.sub_steps]);
    let before = work_done(&simulator);
    simulator.check_run(time_secs)?;
    simulator.run_until(time_secs, None, context)?;

    let mut stage = StageReport::since("simulate", start);
    let budget = simulator.budget();
    if let (Some(before), Some(after), Some(budget)) = (before, work_done(&simulator), budget) {
        let [ticks, steps] = [0, 1].map(|index| (after[index] - before[index]) as f64);
        stage.counts = vec![("ticks", ticks), ("steps", steps), ("carried_off", budget.carried_off)];
    }
    let report = RunReport { time_secs: simulator.time_secs(), budget, stage };
    Ok((simulator, report))
}
