//! `talweg bench`: figures and faults that anyone with a graphics card can report.

mod comparisons;
mod times;

use std::path::Path;

use anyhow::bail;
use serde_json::json;
use talweg_core::Diagnostic;
use talweg_document::{Document, templates};
use talweg_engine::Goal;
use talweg_gpu::{Gpu, LazyGpu};
use talweg_graph::Backend;
use talweg_session::{Options, Session};
use talweg_shader::Library;

use super::Printer;

/// A copy of `alpine`, and what is needed to build it.
struct Bench<'a> {
    gpu: &'a Gpu,
    library: &'a Library,
    folder: &'a Path,
}

impl Bench<'_> {
    /// Opens the file `scene` in the folder, and waits for it to build.
    fn open(&self, scene: &str, settings: &[String], backend: Backend, goal: Goal) -> anyhow::Result<Session> {
        let settings: Vec<_> =
            settings.iter().map(|text| text.parse()).collect::<Result<_, _>>().map_err(anyhow::Error::msg)?;
        let document = Document::open(&self.folder.join(scene), &settings, self.library);
        let options = Options { backend, ..Options::batch(self.library) };
        let mut session = Session::start(&LazyGpu::from(self.gpu), document, &options, goal, 0.0, || {})?;
        settle(&mut session)?;
        Ok(session)
    }
}

fn settle(session: &mut Session) -> anyhow::Result<()> {
    match session.settle().diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(fault) => bail!("{}", fault.message),
        None => Ok(()),
    }
}

pub fn bench(library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let gpu = talweg_adapters::headless()?;
    let folder = tempfile::tempdir()?;
    let bench = Bench { gpu: &gpu, library, folder: folder.path() };
    let adapter = gpu.adapter.get_info();
    templates::create(library, "alpine", bench.folder)?;
    let api = adapter.backend.to_string();
    let driver = format!("{} {}", adapter.driver, adapter.driver_info);
    printer.answer(format_args!("{}, through {api} with {}", adapter.name, driver.trim()));

    printer.answer(format_args!("\n{:<28}{:>12}{:>12}", "Kernel", "Off by", "At most"));
    let mut kernels = Vec::new();
    let mut faults = Vec::new();
    for check in &comparisons::ALL {
        let comparison = check.compare(&bench);
        let fault = match &comparison {
            Ok(found) => found.fault(check),
            Err(cause) => Some(format!("{cause:#}")),
        };
        let difference = comparison.ok().map(|found| found.difference);
        let verdict = if fault.is_some() { "FAILS" } else { "agrees with the CPU" };
        printer.answer(format_args!(
            "{:<28}{:>12.6}{:>12.6}  {verdict}",
            check.name,
            difference.unwrap_or(f64::NAN),
            check.tolerance
        ));
        kernels.push(json!({ "name": check.name, "agrees": fault.is_none(), "difference": difference, "tolerance": check.tolerance }));
        if let Some(cause) = fault {
            faults.push(Diagnostic::in_file(Path::new(&adapter.name), format!("{}: {cause}", check.name)));
        }
    }

    let mut timings = Vec::new();
    for measure in [times::rebuild, times::frame] {
        let timing = measure(&bench)?;
        printer.answer(&timing);
        timings.push(timing.json());
    }
    let adapter = json!({ "name": adapter.name, "api": api, "driver": driver.trim(), "software": gpu.is_software() });
    Ok(printer.build_with(
        &faults,
        &[],
        Some(("bench", json!({ "adapter": adapter, "kernels": kernels, "timings": timings }))),
    ))
}
