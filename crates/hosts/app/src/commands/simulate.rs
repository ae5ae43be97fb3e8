//! `talweg simulate`.

use serde_json::json;
use talweg_core::Diagnostic;
use talweg_engine::Goal;
use talweg_export::ExportRequest;
use talweg_fields::WaterBudget;
use talweg_session::Session;
use talweg_shader::Library;

use super::Printer;
use super::batch::{Builder, Outcome};
use crate::cli::Simulate;

pub fn simulate(arguments: &Simulate, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let request = |output| ExportRequest {
        output: Some(output),
        maps: Vec::from_iter(arguments.map.clone()),
        ..ExportRequest::default()
    };
    let request = arguments.output.clone().map(request);
    if let Some(request) = &request {
        request.check_output(&talweg_desktop::storage())?;
    }
    let mut builder = Builder::start(&arguments.batch, library, Goal::Simulation(request), arguments.seconds, printer)?;
    builder.write_each(|on_device| report(&on_device.session, printer))
}

fn report(session: &Session, printer: Printer) -> Result<Outcome, Diagnostic> {
    let run = session.status().run.as_ref().expect("a good build has run");
    printer.note(match run.budget {
        Some(WaterBudget { added, drained, evaporated, held, .. }) => format!(
            "After {:.1} s, {added:.1} m³ of water has been added: {drained:.1} drained, {evaporated:.1} evaporated and {held:.1} is held.",
            run.time_secs
        ),
        None => format!("The live solvers and agents have run for {:.1} s.", run.time_secs),
    });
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
