//! `talweg simulate`.

use std::time::Instant;

use anyhow::ensure;
use serde_json::json;
use talweg_core::{Budget, Diagnostic};
use talweg_export::ExportRequest;
use talweg_gpu::Gpu;
use talweg_graph::StageReport;
use talweg_session::{Goal, Session};
use talweg_shader::Library;
use talweg_sim::{Simulator, WaterSetup};

use super::Printer;
use super::batch::{Bar, Builder, Outcome};
use crate::cli::Simulate;

const MAX_TICKS: u64 = 10_000_000;

pub fn simulate(arguments: &Simulate, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let request = |output| ExportRequest {
        output: Some(output),
        maps: Vec::from_iter(arguments.map.clone()),
        ..ExportRequest::default()
    };
    let request = arguments.output.clone().map(request);
    request.iter().try_for_each(ExportRequest::check_output)?;
    let mut builder =
        Builder::start(&arguments.batch, library, (Goal::Simulation(request), arguments.seconds), printer)?;
    builder.write_each(|gpu, session| {
        let blame = |cause: anyhow::Error| {
            cause.downcast().unwrap_or_else(|other| Diagnostic::in_file(session.document().path(), other))
        };
        run(gpu, session, arguments.seconds.into(), printer).map_err(blame)
    })
}

fn run(gpu: &Gpu, session: &Session, seconds: f64, printer: Printer) -> anyhow::Result<Outcome> {
    let (status, mut kept) = (session.status(), None);
    // The session has already run the solvers and agents, which may be all that there is.
    let Some(water_setup) = &status.water_setup else {
        printer.note(format_args!("The live solvers and agents have run for {seconds:.1} s."));
        return status.export().map_or(Ok(Outcome::default()), |export| Ok(super::export::write(export, printer)?));
    };
    let (simulator, stage) = run_until(gpu, &mut kept, water_setup, seconds)?;
    let Budget { added, drained, evaporated, held, undelivered, .. } = simulator.budget();
    printer.note(format_args!(
        "After {:.1} s, {added:.1} m³ of water has been added: {drained:.1} drained, {evaporated:.1} evaporated and {held:.1} is held.",
        simulator.time_secs()
    ));
    let mut outcome = match status.export() {
        Some(export) => super::export::write(
            &export
                .of_fields(gpu, simulator.outcome_on(&export.inputs)?)
                .map_err(|error| error.located(session.document().path()))?,
            printer,
        )?,
        None => Outcome::default(),
    };
    if session.document().scene().simulation().is_none() {
        let cause = "the scene has no running water, or its `simulation` is disabled; the default settings were used";
        outcome.warnings.push(Diagnostic::in_file(session.document().path(), cause).into_warning());
    }
    outcome.warnings.extend(shortfall(simulator, session));
    outcome.stages.insert(0, stage);
    outcome.more = Some((
        "water",
        json!({ "added": added, "drained": drained, "evaporated": evaporated, "held": held, "undelivered": undelivered }),
    ));
    Ok(outcome)
}

pub fn shortfall(simulator: &Simulator, session: &Session) -> Option<Diagnostic> {
    simulator.budget().shortfall().map(|cause| Diagnostic::in_file(session.document().path(), cause).into_warning())
}

/// Carries on with the `kept` simulator if that gives what starting afresh would.
pub fn run_until<'a>(
    gpu: &Gpu,
    kept: &'a mut Option<Simulator>,
    water_setup: &WaterSetup,
    time_secs: f64,
) -> anyhow::Result<(&'a mut Simulator, StageReport)> {
    let (start, bar) = (Instant::now(), Bar::new());
    let usable = kept.take().filter(|own| {
        own.water_setup().is_same_as(water_setup) && own.time_secs() - own.step_secs() / 2.0 <= time_secs
    });
    let simulator = kept.insert(usable.map_or_else(|| Simulator::new(gpu, water_setup), Ok)?);
    let (ticks, sub_steps) = (simulator.ticks_until(time_secs), simulator.water.sub_steps);
    ensure!(
        ticks <= MAX_TICKS,
        "{time_secs} s is {ticks} ticks of the simulation's `step`, and the limit is {MAX_TICKS}"
    );
    for tick in 0..ticks {
        bar.show("simulate", tick as f32 / ticks as f32);
        simulator.tick()?;
    }
    let steps = (simulator.water.sub_steps - sub_steps) as f64;
    let counts = vec![("ticks", ticks as f64), ("steps", steps), ("carried_off", simulator.budget().carried_off)];
    Ok((simulator, StageReport { counts, ..StageReport::since("simulate", start) }))
}
