//! `talweg simulate`.

use serde_json::json;
use talweg_core::Diagnostic;
use talweg_engine::{Goal, SimulationRequest};
use talweg_export::ExportRequest;
use talweg_fields::WaterBudget;
use talweg_session::Session;
use talweg_shader::Library;

use super::Printer;
use super::batch::{Builder, Outcome};
use super::table::Table;
use crate::cli::Simulate;

pub fn simulate(arguments: &Simulate, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let request = |output| ExportRequest {
        output: Some(output),
        maps: Vec::from_iter(arguments.map.clone()),
        ..ExportRequest::default()
    };
    let request = arguments.output.clone().map(request);
    if let Some(request) = &request {
        request.check_output(&talweg_platform::storage())?;
    }
    let goal = Goal::Simulation(SimulationRequest {
        export: request,
        every_secs: arguments.series.is_some().then_some(arguments.every),
    });
    let mut builder = Builder::start(&arguments.batch, library, goal, arguments.seconds, printer)?;
    builder.write_each(|on_device| report(&on_device.session, arguments, printer))
}

fn report(session: &Session, arguments: &Simulate, printer: Printer) -> Result<Outcome, Diagnostic> {
    let run = session.status().run.as_ref().expect("a good build has run");
    printer.note(match run.budget {
        Some(WaterBudget { added, drained, evaporated, held, .. }) => format!(
            "After {:.1} s, {added:.1} m³ of water has been added: {drained:.1} drained, {evaporated:.1} evaporated and {held:.1} is held.",
            run.time_secs
        ),
        None if session.document().scene().shaders().has_systems() => format!("The scene has run for {:.1} s.", run.time_secs),
        None => format!("The live solvers and agents have run for {:.1} s.", run.time_secs),
    });
    if let Some(path) = &arguments.series {
        let mut table = Table::default();
        table.add(&[], &run.series, &run.series.rows);
        table.write(path)?;
        printer.note(format_args!("Wrote {}", path.display()));
    }
    let mut outcome = match session.status().export() {
        Some(export) => super::export::write(export, printer)?,
        None => Outcome::default(),
    };
    if let Some(WaterBudget { added, drained, evaporated, held, undelivered, .. }) = run.budget {
        let scene = session.document().scene();
        if !scene.has_running_water() {
            let idle = scene.enabled_entities().find(|&entity| scene.shaders().has_process(entity));
            let hint =
                idle.map(|entity| format!(". `{}` follows the clock only with `live: true`", scene.name(entity)));
            let cause = format!(
                "the scene has no running water, or its `simulation` is disabled; the default settings were used{}",
                hint.unwrap_or_default()
            );
            outcome.warnings.push(Diagnostic::in_file(session.document().path(), cause).into_warning());
        }
        let water = json!({ "added": added, "drained": drained, "evaporated": evaporated, "held": held, "undelivered": undelivered });
        outcome.extra_json = Some(("water", water));
    }
    Ok(outcome)
}
